"""Gymnasium's and PettingZoo's stock wrappers."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.wrappers import vector
from pettingzoo.utils import wrappers as zoo

from kozmaca_env import env

ID = "kozmaca/KozMaca-v0"


@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.FlattenObservation,
        wrappers.TimeAwareObservation,
        wrappers.Autoreset,
        wrappers.OrderEnforcing,
        wrappers.PassiveEnvChecker,
        partial(wrappers.FrameStackObservation, stack_size=2),
        partial(wrappers.FilterObservation, filter_keys=["observation"]),
        lambda table: wrappers.NormalizeObservation(wrappers.FlattenObservation(table)),
    ],
)
def test_a_wrapped_single_environment_plays_a_hand(wrap):
    table = gymnasium.make(ID, illegal="raise", max_episode_steps=20)
    table = wrappers.RecordEpisodeStatistics(wrap(table))
    table.reset(seed=0)
    for _ in range(13):
        observation, *_, info = table.step(table.get_wrapper_attr("action_masks")().argmax())
        assert observation in table.observation_space
    assert (info["episode"]["r"], info["episode"]["l"]) == (info["score"], 13)


@pytest.mark.parametrize(
    "wrap",
    [
        vector.FlattenObservation,
        vector.NormalizeObservation,
        vector.NormalizeReward,
        partial(vector.ClipReward, min_reward=0, max_reward=1),
    ],
)
def test_a_wrapped_vector_environment_plays_two_hands(wrap):
    options = {"autoreset_mode": "NextStep", "observation": "flat", "illegal": "raise"}
    tables = wrap(vector.RecordEpisodeStatistics(gymnasium.make_vec(ID, 2, **options)))
    _, infos = tables.reset(seed=0)
    for _ in range(27):
        *_, infos = tables.step(infos["action_mask"].argmax(axis=1))
    np.testing.assert_array_equal(infos["episode"]["r"], infos["score"])
    assert infos["episode"]["l"].tolist() == [13, 13]


@pytest.mark.parametrize(
    "wrap",
    [
        zoo.OrderEnforcingWrapper,
        zoo.AssertOutOfBoundsWrapper,
        partial(zoo.TerminateIllegalWrapper, illegal_reward=-1),
    ],
)
def test_a_wrapped_aec_environment_plays_a_hand(wrap):
    table, earned = wrap(env()), 0
    table.reset(seed=0)
    for _ in table.agent_iter():
        observation, reward, terminated, _, _ = table.last()
        earned += reward
        table.step(None if terminated else observation["action_mask"].argmax())
    assert earned == 26


def test_pettingzoos_wrapper_for_illegal_moves_ends_the_episode():
    table, earned = zoo.TerminateIllegalWrapper(env(), illegal_reward=-1), []
    table.reset(seed=0)
    table.step(table.last()[0]["action_mask"].argmin())
    for _ in table.agent_iter():
        earned.append(table.last()[1])
        table.step(None)
    assert sorted(earned) == [-1, 0, 0, 0]
