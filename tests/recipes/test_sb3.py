import os
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from kozmaca_env import IllegalAction, KozmacaError, sb3_vec_env
from tests.recipes.accounts import check_finish, check_masks, check_returns

pytest.importorskip("sb3_contrib")

ROOT = Path(__file__).parents[2]
QUICK_START, MY_BOT = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/recipes.md").read_text("utf-8"), re.DOTALL
)


def test_the_learner_gets_true_masks_and_returns(short_run):
    from sb3_ppo import MOVES, TABLES, build

    model, scores = build(short_run("sb3-contrib", 1)), []
    model.rollout_buffer.gae_lambda = 1.0

    def note_scores(names, _):
        scores.extend(info["score"] for info in names["infos"] if info)
        return True

    model.learn(TABLES * MOVES, callback=note_scores)
    buffer = model.rollout_buffer  # after an update its rows go table by table
    check_masks(buffer.observations, buffer.action_masks, buffer.actions)
    check_returns(buffer.observations, buffer.returns[:, 0], 2 * np.repeat(scores, MOVES) - 13)


def test_it_learns_to_beat_random(short_run):
    from sb3_ppo import build, train

    run = short_run("sb3-contrib", 150_000, "--deals", "400")
    margin = check_finish(run, train(run, build(run))).margins["random"]
    assert margin.mean - margin.interval > 0.2


def test_the_docs_quick_start_beats_random(capsys):
    exec(QUICK_START, {})
    mean, interval = map(float, capsys.readouterr().out.split("±"))
    assert mean > interval


def test_the_docs_way_leads_from_a_recipe_to_the_benchmark_and_the_table(tmp_path):
    (tmp_path / "my_bot.py").write_text(MY_BOT)
    recipes = ROOT / "training/recipes"
    kozmaca = Path(sys.executable).with_name("kozmaca")

    def run(*words, typed=""):
        env = os.environ | {"PYTHONPATH": str(recipes)}
        return subprocess.check_output(words, cwd=tmp_path, env=env, input=typed, encoding="utf-8")

    run(sys.executable, recipes / "sb3_ppo.py", "--steps=1", "--deals=8")
    assert "overall" in run(kozmaca, "benchmark", "my_bot:trained", "--deals=4", "--workers=1")
    table = ["play", "--terminal", "--bot=my_bot:trained", "--seed=0", "--matches=matches"]
    shown = run(kozmaca, *table, typed="quit\n")
    assert "against my_bot-trained" in shown
    assert "On the table: Left" in shown


@pytest.mark.parametrize("options", [{}, {"match": True, "max_deals": 2}])
def test_the_vec_env_steps_as_the_gymnasium_one(options):
    theirs = gymnasium.make_vec("kozmaca/Batak-v0", 5, observation="flat", **options)
    ours = sb3_vec_env("batak", 5, **options)
    ours.seed(3)
    np.testing.assert_array_equal(ours.reset(), theirs.reset(seed=3)[0])
    earned, ends = np.zeros(5), []
    for _ in range(40):
        masks = np.stack(ours.env_method("action_masks"))
        np.testing.assert_array_equal(masks, theirs.action_masks())
        observations, rewards, dones, infos = ours.step(masks.argmax(1))
        expected, _, terminated, truncated, batch = theirs.step(masks.argmax(1))
        np.testing.assert_array_equal(observations, expected)
        np.testing.assert_array_equal(dones, terminated | truncated)
        earned += rewards
        for table in np.flatnonzero(dones):
            info = infos[table]
            np.testing.assert_array_equal(info["terminal_observation"], batch["final_obs"][table])
            assert (info["score"], info["illegal_actions"]) == (earned[table], 0)
            ends.append(info["TimeLimit.truncated"])
        earned[dones] = 0
    assert set(ends) == {bool(options)}


def test_the_stock_policy_monitor_and_evaluation_work():
    from sb3_contrib import MaskablePPO
    from sb3_contrib.common.maskable.evaluation import evaluate_policy
    from stable_baselines3.common.vec_env import VecMonitor

    env = VecMonitor(sb3_vec_env("kozmaca", 8, illegal="raise", render_mode="rgb_array"))
    model = MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=0).learn(128)
    assert [episode["l"] for episode in model.ep_info_buffer] == [13] * 8
    assert 3 < evaluate_policy(model, env, n_eval_episodes=16)[0] < 10
    assert env.render().shape[2] == 3


def test_reset_options_reach_every_table():
    env = sb3_vec_env("kozmaca", 3)
    deal = [list(range(13 * seat, 13 * seat + 13)) for seat in range(4)]
    env.set_options({"deal": deal, "dealer": 3})
    assert env.reset()[:, :13].all()
    assert not env.reset()[:, :13].all()
    env.set_options([{"dealer": 0}, {"dealer": 1}, {"dealer": 0}])
    with pytest.raises(KozmacaError, match="same reset options"):
        env.reset()


def test_what_cannot_be_done_is_refused():
    with pytest.raises(KozmacaError, match="observation cannot be chosen"):
        sb3_vec_env(observation="dict")
    env = sb3_vec_env("kozmaca", 2, illegal="raise")
    env.reset()
    with pytest.raises(IllegalAction):
        env.step(env.action_masks().argmin(1))
    with pytest.raises(KozmacaError, match="all tables at once"):
        env.set_attr("render_mode", "ansi", indices=0)
    with pytest.raises(KozmacaError, match="not reset"):
        env.env_method("reset")
