"""Ray is only ever started where nothing but loopback can be reached."""

import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from tests.recipes.accounts import check_finish, check_masks, check_returns, tricks_ahead

ROOT = Path(__file__).parents[2]
RECIPES = ROOT / "training" / "recipes"
ON_LOOPBACK = ["sh", str(RECIPES / "on_loopback.sh")]


@pytest.mark.skipif(find_spec("ray") is None, reason="RLlib is not installed")
def test_the_learner_gets_true_masks_and_returns(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_raylet_start_wait_time_s", "180")  # a busy machine needs over 30
    if subprocess.run([*ON_LOOPBACK, "true"], capture_output=True).returncode:
        pytest.skip("no network namespace can be made here, and Ray is not started without one")
    inside = f"from tests.recipes.test_rllib import check_rllib; check_rllib({str(tmp_path)!r})"
    subprocess.run([*ON_LOOPBACK, sys.executable, "-c", inside], cwd=ROOT, check=True, timeout=600)
    assert (tmp_path / "result.json").exists()


def check_rllib(out):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    sys.path.append(str(RECIPES))
    import ray

    from rllib_ppo import build, train
    from run import Run, options

    run = Run("test", "ray", options("").parse_args(["--steps=4000", "--deals=8", f"--out={out}"]))
    try:
        algorithm = build(run)
        network = train(run, algorithm)
        hands = algorithm.env_runner.sample(num_episodes=12)
    finally:
        ray.shutdown()
    seats = [seat for hand in hands for seat in hand.agent_episodes.values()]
    assert [len(seat) for seat in seats] == [13] * 4 * len(hands)
    seen = [seat.get_observations() for seat in seats]
    observations = np.concatenate([each["observation"][:-1] for each in seen])
    masks = np.concatenate([each["action_mask"][:-1] for each in seen])
    check_masks(observations, masks, np.concatenate([seat.get_actions() for seat in seats]))
    returns = np.concatenate([np.cumsum(seat.get_rewards()[::-1])[::-1] for seat in seats])
    finals = np.repeat([tricks_ahead(each["observation"][-1]) for each in seen], 13)
    check_returns(observations, returns, finals)
    check_finish(run, network)
