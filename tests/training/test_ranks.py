import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.training import tiny

ISOLATED = Path(__file__).parents[2] / "training/recipes/on_loopback.sh"


def test_two_ranks_share_weights_not_deals_and_resume_after_one_is_killed(tmp_path):
    if sys.platform != "linux" or subprocess.run([ISOLATED, "true"]).returncode:
        pytest.skip("torchrun listens on every interface, and no network namespace can be made")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--max-restarts=1", "--master-addr=127.0.0.1", "--master-port=29500"]
    words = [tiny.config(tmp_path), "--updates", "4", "--out", tmp_path / "run"]
    done = subprocess.run(
        [ISOLATED, *torchrun, tiny.PROBE, *words],
        env=os.environ | {"NOTES": str(tmp_path), "SIGNAL": "SIGKILL", "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert done.returncode == 0, done.stderr
    assert "Resuming from update 2" in done.stderr
    first, second = (
        [line.split() for line in (tmp_path / f"rank{rank}").read_text().splitlines()]
        for rank in range(2)
    )
    assert [line[0] for line in first] == ["0", "1", "2", "3"]
    assert [line[2] for line in first] == [line[2] for line in second]
    assert len({line[1] for line in first + second}) == 8
    assert tiny.spent(tmp_path / "run").hands == 4 * 2 * 8
    assert (tmp_path / "run/bots/hard.safetensors").exists()
