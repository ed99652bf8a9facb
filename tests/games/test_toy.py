"""The game in CONTRIBUTING.md, which nothing else knows of, is whole from its one short file."""

import re
from pathlib import Path

import gymnasium
import pytest
from pettingzoo.test import api_test

from kozmaca_env import GAMES, Game, KozmacaError, env, load_bot, run_arena
from kozmaca_env.games import register, registry
from tests.playing import played

GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text("utf-8")
SOURCE = re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1]
SUITS = ["♣AKQJT98765432", "♦AKQJT98765432", "♥AKQJT98765432", "♠AKQJT98765432"]


@pytest.fixture(scope="module")
def toy():
    module = {}
    exec(SOURCE, module)
    spec = register(module["SPEC"])
    yield spec.name
    del registry._SPECS[spec.name], gymnasium.registry[spec.env_id]


def test_it_is_short_and_of_a_kind_that_is_not_shipped(toy):
    assert len(SOURCE.splitlines()) < 40
    kinds = [(spec.sides, spec.phases) for spec in GAMES.values()]
    assert kinds.count(kinds[-1]) == 1


def test_it_plays_by_its_own_spec(toy):
    game = Game(toy, deal=SUITS, dealer=3)
    for call in ("bid 1", "bid 5", "bid 2", "bid 7"):
        game.play(call)
    while not game.is_over:
        game.play(game.legal_actions()[0])
    assert (game.scores, game.winners) == ([-30, 121, -30, 121], [1, 3])
    assert len(played(toy, match=True).history) == 3
    with pytest.raises(KozmacaError, match=f"'max_bid' does not apply to {toy}"):
        Game(toy, max_bid=8)


@pytest.mark.filterwarnings("ignore")
def test_it_has_environments(toy):
    api_test(env(toy), num_cycles=20)
    seat = gymnasium.make(GAMES[toy].env_id, illegal="raise")
    (seen, info), total, over = seat.reset(seed=0), 0.0, False
    while not over:
        seen, reward, over, _, info = seat.step(seen["action_mask"].argmax())
        total += reward
    assert total == pytest.approx(info["score"] / 10) != 0


def test_the_arena_measures_it(toy):
    result = run_arena(["heuristic", "random"], toy, deals=50, matches=4, workers=1)
    margin = result.pairings[0].margin
    assert margin.mean > margin.interval


@pytest.mark.slow
def test_one_update_trains_a_bot_that_plays_it(toy, tmp_path):
    pytest.importorskip("torch")
    pytest.importorskip("tensorboard")
    from tests.training import tiny

    tiny.train(tiny.config(tmp_path, toy), "--updates", 1, "--out", tmp_path / "run")
    bot, game = load_bot(tmp_path / "run/bots/hard.safetensors", toy), Game(toy, seed=0)
    while not game.is_over:
        game.play(bot.act(game.view(game.turn)))
    assert sum(game.history[0].tricks) == 13
