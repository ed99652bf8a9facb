"""SuperSuit's wrappers, and PettingZoo's SB3 tutorial, which rests on them."""

import warnings

import numpy as np
import pytest

from kozmaca_env import env, parallel_env

supersuit = pytest.importorskip("supersuit")
pytest.importorskip("stable_baselines3")


def tutorial(table):
    tables = supersuit.pettingzoo_env_to_vec_env_v1(table)
    return supersuit.concat_vec_envs_v1(tables, 8, num_cpus=1, base_class="stable_baselines3")


def deals(tables):
    return len(np.unique(tables.reset()["observation"][::4], axis=0))


def test_tables_that_share_their_deals_are_warned_of_and_the_advice_helps():
    table = parallel_env()
    with warnings.catch_warnings(action="error"):
        assert deals(tutorial(table)) == 8
    table.reset(seed=0)
    with pytest.warns(UserWarning, match="same deal.*before its first reset"):
        assert deals(tutorial(table)) == 1


@pytest.mark.filterwarnings("ignore:an illegal action was replaced")  # its PPO ignores masks
def test_the_tutorials_ppo_trains():
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", tutorial(parallel_env(observation="flat")), n_steps=56, n_epochs=1)
    model.learn(1)
    assert model.rollout_buffer.rewards.sum() == 8 * (2 * 13 + 2)  # a hand and a trick, by seat


@pytest.mark.parametrize(
    "wrap",
    [
        lambda table: supersuit.frame_stack_v1(table, 2),
        lambda table: supersuit.dtype_v0(table, np.float64),
        lambda table: supersuit.clip_reward_v0(table),
        lambda table: supersuit.normalize_obs_v0(table),
        supersuit.flatten_v0,
        supersuit.pad_observations_v0,
    ],
)
def test_its_wrappers_take_the_flat_observation(wrap):
    table, earned = wrap(env(observation="flat", illegal="raise")), 0
    table.reset(seed=0)
    for agent in table.agent_iter():
        observation, reward, terminated, _, info = table.last()
        assert observation in table.observation_space(agent)
        earned += reward
        table.step(None if terminated else info["action_mask"].argmax())
    assert earned == 26
