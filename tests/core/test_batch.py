import pickle
import random

import numpy as np
import pytest

from kozmaca_env import Game, IllegalAction, KozmacaError
from kozmaca_env.core.batch import Batch
from kozmaca_env.encoding.observation import game_state, table_states
from kozmaca_env.encoding.rewards import REWARDS, game_returns, table_returns
from kozmaca_env.games.rules import Rules
from tests.playing import SETTINGS, choose, short_match

DEALS = np.tile(np.arange(52).reshape(4, 13), (3, 1, 1))


def lowest(tables, index=None):
    return tables.views(index).masks().argmax(axis=1)


@pytest.mark.parametrize(("name", "rules"), SETTINGS)
def test_tables_stepped_in_any_subsets_equal_single_games(name, rules):
    rng, games = (
        random.Random(0),
        [Game(name, seed=n, **rules | short_match(name)) for n in range(3)],
    )
    tables = Batch.from_rows(games[0].rules, np.concatenate([game._rows for game in games]))
    while playing := [row for row, game in enumerate(games) if not game.is_over]:
        index = rng.sample(playing, rng.randint(1, len(playing)))
        assert list(tables.views(index)) == [games[row].view(games[row].turn) for row in index]
        actions = [choose(games[row].legal_actions(), rng) for row in index]
        tables.play(actions, index)
        for row, action in zip(index, actions, strict=True):
            games[row].play(action)
        assert tables.scores.tolist() == [game.scores for game in games]
    assert tables.turn.tolist() == [-1] * 3
    assert tables.truncated.tolist() == [game.truncated for game in games]
    assert np.array_equal(table_states(tables), [game_state(game) for game in games])
    for reward in REWARDS:
        assert np.allclose(table_returns(tables, reward), [game_returns(g, reward) for g in games])
    with pytest.raises(IllegalAction, match="table 2: the game is over"):
        tables.play([0], [2])
    with pytest.raises(KozmacaError, match="no mover"):
        tables.views()


def test_a_table_s_deals_depend_only_on_the_seed_and_its_number():
    few, many = Batch(Rules.of(), 3, seed=9), Batch(Rules.of(), 500, seed=9)
    assert few.views(seats=[0] * 3)[0] == Game(seed=9).view(0)
    for _ in range(2):
        assert list(few.views()) == list(many.views([0, 1, 2]))
        few.restart()
        many.restart([2, 0, 1, 77])
    assert len({view.dealt for view in many.views()}) == 500


def test_chosen_deals_and_pickling():
    tables = Batch(Rules.of(), 3, seed=0)
    tables.set_deals(DEALS, [3, 0, 1])
    tables.play([0, 13, 26])
    twin = pickle.loads(pickle.dumps(tables))
    twin.play([13, 26, 39])
    assert (tables.turn.tolist(), twin.turn.tolist()) == ([1, 2, 3], [2, 3, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.play([0], [3]), "a table number must be from 0 to 2, not 3"),
        (lambda t: t.play([0], [-1]), "a table number"),
        (lambda t: t.play(lowest(t)[[1, 1]], [1, 1]), "names a table twice"),
        (lambda t: t.play(lowest(t), [True, True, True]), "index must be whole numbers"),
        (lambda t: t.play(lowest(t), [0, 1]), "actions must have shape"),
        (lambda t: t.views(seats=[0, 1, 4]), "a seat must be from 0 to 3"),
        (lambda t: t.views(index=0), "index must have shape"),
        (lambda t: t.restart([0, 2**40]), "a table number"),
        (lambda t: t.set_deals(DEALS[:2], [0] * 3), "deals must have shape"),
        (lambda t: t.set_deals(DEALS + 1, [0] * 3), "a card must be from 0 to 51, not 52"),
        (lambda t: t.set_deals(DEALS.clip(1), [0] * 3), "3C twice"),
        (lambda t: t.set_deals(DEALS, [0, 0, 4]), "a dealer must be"),
    ],
)
def test_bad_input_is_refused_and_changes_no_table(call, message):
    tables = Batch(Rules.of(), 3, seed=0)
    before = tables.rows.tobytes()
    with pytest.raises(KozmacaError, match=message):
        call(tables)
    assert tables.rows.tobytes() == before
