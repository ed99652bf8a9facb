import os
import re
import subprocess
import sys
from copy import deepcopy
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from kozmaca_env import IllegalAction, KozmacaError, policy_bot, sb3_vec_env
from tests.envs.deals import lowest
from tests.recipes.accounts import check_finish, check_masks, check_returns

pytest.importorskip("sb3_contrib")

ROOT = Path(__file__).parents[2]
QUICK_START, MY_BOT, *_ = re.findall(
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


@pytest.mark.slow
def test_it_learns_to_beat_random(short_run):
    from sb3_ppo import build, train

    run = short_run("sb3-contrib", 150_000, "--deals", "400")
    margin = check_finish(run, train(run, build(run))).margins["random"]
    assert margin.mean - margin.interval > 0.2


def test_the_docs_quick_start_beats_random(capsys):
    exec(QUICK_START, {})
    mean, interval = map(float, capsys.readouterr().out.split("±"))
    assert mean > interval


@pytest.mark.slow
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


def twins(count=3, **options):
    """Ours and SB3's own loop over single environments, with the same deals."""
    from stable_baselines3.common.vec_env import DummyVecEnv

    ours = sb3_vec_env("kozmaca", count, **options)
    single = partial(gymnasium.make, "kozmaca/KozMaca-v0", observation="flat", **options)
    theirs = DummyVecEnv([single] * count)
    for env in (ours, theirs):
        env.reset()
        for table in range(count):
            env.env_method("reset", seed=table, indices=table)
    return ours, theirs


@pytest.mark.parametrize("indices", [None, 1, -1, [2, 0], []], ids=str)
def test_attributes_and_methods_answer_as_in_a_dummy_vec_env(indices):
    def answers(env):
        env.set_attr("level", 0)
        env.set_attr("level", 7, indices)
        env.env_method("set_wrapper_attr", "stage", 2)
        names = ("observation_space", "action_space", "state_space", "render_mode", "opponent")
        return (
            [env.get_attr(name, indices) for name in (*names, "stage")],
            env.get_attr("level"),
            env.env_method("get_wrapper_attr", "level", indices=indices),
            [method() for method in env.get_attr("action_masks", indices)],
            [env.env_method(name, indices=indices) for name in ("action_masks", "state", "render")],
            env.env_method("reset", options={"dealer": 1}, indices=indices),
            [env.has_attr(name) for name in ("action_masks", "level", "nothing")],
            env.env_is_wrapped(gymnasium.wrappers.TimeLimit, indices),
        )

    ours, theirs = twins(render_mode="ansi")
    np.testing.assert_equal(answers(ours), answers(theirs))


@pytest.mark.parametrize("limit", [2, 3, None])
def test_resets_and_endings_are_told_as_in_a_dummy_vec_env(limit):
    def told(env):
        env.set_options([{"dealer": 0}, {}, {"deal": ["♣AKQ", "♦AKQ", "♥AKQ", "♠AKQ"]}])
        said = [env.reset(), deepcopy(env.reset_infos)]
        for _ in range(7):
            *step, infos = env.step(np.stack(env.env_method("action_masks")).argmax(1))
            ended = [info for info, done in zip(infos, step[2], strict=True) if done]
            said += [step, ended, [info["opponent"] for info in infos], deepcopy(env.reset_infos)]
        return said

    pool = ["heuristic", policy_bot(lowest)]
    np.testing.assert_equal(*map(told, twins(ranks=3, opponent=pool, max_episode_steps=limit)))


@pytest.mark.parametrize(
    "seat",
    [
        lambda env, bot: env.set_attr("opponent", bot, indices=1),
        lambda env, bot: env.env_method("set_players", opponent=bot, indices=[1]),
        lambda env, bot: env.set_players(opponent=bot, indices=1),
    ],
)
def test_a_new_opponent_plays_from_the_next_episode(seat):
    from stable_baselines3.common.vec_env import VecMonitor

    asked = []
    bot = policy_bot(lambda observations, masks: asked.append(len(masks)) or masks.argmax(1))
    env = VecMonitor(sb3_vec_env("kozmaca", 2, opponent="random"))
    env.set_options({"dealer": 3})
    env.reset()
    seat(env, bot)
    assert env.get_attr("opponent") == ["random", bot]
    for step in range(26):
        assert step > 12 or not asked
        env.step(env.action_masks().argmax(1))
    assert 39 <= sum(asked) <= 42 and set(asked) == {1}


def test_sb3s_first_tutorials_and_stock_wrappers_run():
    from stable_baselines3 import PPO
    from stable_baselines3.common import vec_env
    from stable_baselines3.common.env_checker import check_env
    from stable_baselines3.common.env_util import make_vec_env

    with pytest.warns(UserWarning, match="illegal action was replaced"):  # they ignore masks
        check_env(gymnasium.make("kozmaca/BatakPartners-v0", observation="flat"))
        PPO("MultiInputPolicy", make_vec_env("kozmaca/KozMaca-v0", 2), n_steps=32).learn(64)
    env = vec_env.VecNormalize(vec_env.VecCheckNan(sb3_vec_env("batak", 2, illegal="raise")))
    env = vec_env.VecFrameStack(env, 2)
    env.reset()
    for _ in range(20):
        observations = env.step(env.action_masks().argmax(1))[0]
    assert observations.shape == (2, 2 * 663)


def test_what_cannot_be_done_is_refused():
    with pytest.raises(KozmacaError, match="observation cannot be chosen"):
        sb3_vec_env(observation="dict")
    env = sb3_vec_env("kozmaca", 2, illegal="raise")
    env.reset()
    with pytest.raises(IllegalAction):
        env.step(env.action_masks().argmin(1))
    with pytest.raises(KozmacaError, match="all tables at once"):
        env.set_attr("render_mode", "ansi", indices=0)
    for setting in ("reward", "trump_lead"):
        with pytest.raises(KozmacaError, match=f"{setting} cannot be changed"):
            env.set_attr(setting, "other")
    with pytest.raises(KozmacaError, match="no attribute 'step'"):
        env.env_method("step", 0)


@pytest.mark.parametrize("game", ["batak_partners", "kozmaca_declared"])
def test_it_trains_on_the_games_with_calls(short_run, game):
    from sb3_ppo import build, train

    run = short_run("sb3-contrib", 1, "--game", game)
    check_finish(run, train(run, build(run)))
