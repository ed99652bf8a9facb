"""PettingZoo's and Gymnasium's own checkers, and their registries."""

import gymnasium
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import (
    api_test,
    parallel_api_test,
    parallel_seed_test,
    render_test,
    seed_test,
    state_test,
)

from kozmaca_env import env, parallel_env
from kozmaca_env.envs.batched import BatchedSeatEnv
from tests.playing import GAMES, TURKISH, short_match

IDS = {
    "kozmaca/KozMaca-v0": "kozmaca",
    "kozmaca/KozMacaSolo-v0": "kozmaca_solo",
    "kozmaca/Batak-v0": "batak",
}
SETTINGS = [
    *({"game": game} for game in GAMES),
    *({"game": game, "reward": "margin", **short_match(game)} for game in GAMES),
    {"game": "batak", "observation": "flat", **TURKISH},
]

# Any other warning from a checker is a failure.
pytestmark = pytest.mark.filterwarnings(
    "error",
    "ignore:an illegal action was replaced",  # some checkers ignore the mask
    # PettingZoo says these of every dict observation but those of its own card games.
    "ignore:Observation space for each agent probably should be",
    "ignore:Observation is not a NumPy array",
    "ignore:Action mask numpy array is all zeros",  # a finished game's
)


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_pettingzoo_checkers(settings):
    api_test(env(**settings), num_cycles=120)
    seed_test(lambda: env(**settings), num_cycles=60)
    state_test(env(**settings), parallel_env(**settings), num_cycles=30)
    parallel_api_test(parallel_env(**settings), num_cycles=120)
    parallel_seed_test(lambda: parallel_env(**settings), num_cycles=60)


@pytest.mark.parametrize("game", GAMES)
def test_pettingzoo_render_checker(game):
    render_test(lambda **settings: env(game, **settings))


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize(
    "settings", [{}, {"opponent": "random", "match": True, "observation": "flat"}], ids=str
)
def test_gymnasium_checker(env_id, settings):
    check_env(gymnasium.make(env_id, **settings))


@pytest.mark.parametrize(("env_id", "game"), IDS.items())
def test_gymnasium_registry(env_id, game):
    single = gymnasium.make(f"kozmaca_env:{env_id}", trump_lead="free")
    single.reset(seed=0)
    assert (single.game.rules.game, single.game.rules.trump_lead) == (game, "free")
    batch = gymnasium.make_vec(env_id, num_envs=3)
    assert type(batch) is BatchedSeatEnv
    assert batch.single_observation_space == single.observation_space


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="the registry came with 1.27")
@pytest.mark.parametrize(("env_id", "game"), IDS.items())
@pytest.mark.parametrize("kind", ["aec", "parallel"])
def test_pettingzoo_registry(kind, env_id, game):
    made = pettingzoo.make(kind, env_id, match=True)
    made.reset(seed=0)
    assert isinstance(made, pettingzoo.AECEnv if kind == "aec" else pettingzoo.ParallelEnv)
    assert (made.game.rules.game, made.game.rules.match) == (game, True)
