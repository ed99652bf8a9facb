import pickle
import warnings
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from kozmaca_env import Game, KozmacaError, load_bot
from kozmaca_env.arena.duplicate import margin
from kozmaca_env.bots.loading import LEVELS
from kozmaca_env.core.batch import Batch
from kozmaca_env.games.rules import Rules
from tests.playing import ALL_GAMES, CALL_BREAK, TURKISH, played, positions, rule_combinations

BOTS = ("random", "heuristic", *LEVELS, "expert:4")


def movers_views(name, seed, **rules):
    games = positions(Game(name, seed=seed, **rules), seed)
    return [game.view(game.turn) for game in games if not game.is_over]


@pytest.mark.parametrize("name", ALL_GAMES)
@pytest.mark.parametrize("bot_name", [*BOTS, "level:35"])
def test_moving_hidden_cards_changes_no_move(name, bot_name):
    bot = load_bot(bot_name, name)
    views = movers_views(name, 3)
    for view in views[-57:-51] + views[-51::6]:  # the calls and the trump choice too
        answers = set()
        for deal in view.sample_deals(2, seed=0):
            game = Game(name, deal=deal, dealer=view.dealer)
            for action in view.actions:
                game.play(action)
            bot.reseed(1)
            answers.add((bot.act(game.view(view.seat)), *bot.candidates(game.view(view.seat))))
        assert len(answers) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ALL_GAMES)
def test_bots_play_legally_and_with_no_warning_under_every_house_rule(name):
    bots = [load_bot(bot, name, seed=0) for bot in LEVELS]
    for number, rules in enumerate(rule_combinations(name)[:: 5 if name == "batak" else 1]):
        tables = Batch(Rules.of(name, max_deals=1, **rules), 3, seed=number)
        while len(index := (~tables.is_over).nonzero()[0]):
            tables.play(bots[number % 3].act_many(tables.views(index)), index)  # raises if illegal
        assert (tables.truncated | (tables.rows["play_count"] == 4 * tables.rules.ranks)).all()


def test_a_bot_says_once_that_it_was_trained_under_other_rules():
    bot = load_bot("hard@1", "batak")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        bot.act_many(movers_views("batak", 0, match=True, target=5, max_deals=2))
        assert not caught
        for view in movers_views("batak", 0, **TURKISH)[:3]:
            bot.act(view)
    assert ["min_bid=4" in str(warning.message) for warning in caught] == [True]


@pytest.mark.parametrize(("name", "rules"), [("batak", TURKISH), ("kozmaca_declared", CALL_BREAK)])
def test_hard_beats_heuristic_under_the_presets(name, rules):
    result = margin("hard", "heuristic", name, deals=300, seed=0, **rules)
    assert result.mean > result.interval


@pytest.mark.slow
@pytest.mark.parametrize("name", ALL_GAMES)
def test_easy_is_below_normal_is_below_hard(name):
    for weaker, stronger in pairwise(("random", *LEVELS)):
        result = margin(stronger, weaker, name, deals=500, seed=0)
        assert result.mean > result.interval, f"{stronger} against {weaker}"


@pytest.mark.parametrize("bot_name", BOTS)
def test_candidates_are_legal_and_their_probabilities_sum_to_one(bot_name):
    bot = load_bot(bot_name, "batak", seed=0)
    for view in movers_views("batak", 2)[::4]:
        candidates = bot.candidates(view)
        assert {each.action for each in candidates} <= set(view.legal_actions())
        assert sum(each.probability for each in candidates) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("bot_name", ["heuristic", "hard", "expert:4"])
def test_a_batch_gets_the_moves_of_single_views_and_the_first_candidates(bot_name):
    bot, views = load_bot(bot_name, seed=0), movers_views("kozmaca", 4)[::3]
    assert bot.act_many(views) == [bot.act(view) for view in views]
    assert bot.act_many(views) == [bot.candidates(view)[0].action for view in views]
    assert bot.act_many([]) == []


def test_a_seed_repeats_easy_and_a_pickled_copy_goes_on_alike():
    views = movers_views("kozmaca", 5) * 4
    bot = load_bot("easy", seed=7)
    copy, moves = pickle.loads(pickle.dumps(bot)), bot.act_many(views)
    assert moves == copy.act_many(views) == load_bot("easy", seed=7).act_many(views)
    assert moves != load_bot("easy", seed=8).act_many(views)


def test_a_bot_refuses_a_view_that_it_cannot_answer():
    bot, game = load_bot("hard"), played("kozmaca", 3)
    for view, cause in [
        (game.view((game.turn + 1) % 4), "not on turn"),
        (played("kozmaca").view(0), "game is over"),
        (movers_views("batak", 0)[0], "loaded for kozmaca, not batak"),
        (game, "expected views"),
    ]:
        with pytest.raises(KozmacaError, match=cause):
            bot.act(view)


@pytest.mark.parametrize("name", ["kozmaca", "batak", "kozmaca_declared"])
def test_probabilities_cover_only_legal_actions_and_peak_at_the_move(name):
    bot, views = load_bot("hard", name), movers_views(name, 6)
    for view, row in zip(views, bot.probabilities(views), strict=True):
        assert set(np.flatnonzero(row)) <= set(view.legal_actions())
        assert row.sum() == pytest.approx(1)
        best = bot.candidates(view)[0]
        touching = np.isclose(row, row[best.action], rtol=1e-9, atol=0)
        assert row[touching].sum() == pytest.approx(best.probability, abs=1e-4)


def test_a_temperature_draws_in_proportion_but_never_a_move_under_two_percent_of_the_best():
    cold, warm = load_bot("hard"), load_bot("hard", seed=0, temperature=1.0)
    view = min(movers_views("kozmaca", 7), key=lambda view: cold.candidates(view)[0].probability)
    odds = {each.action: each.probability for each in cold.candidates(view)}
    odds = {action: p for action, p in odds.items() if p >= 0.02 * max(odds.values())}
    drawn = Counter(warm.act_many([view] * 2000))
    assert len(drawn) > 1 and drawn.keys() <= odds.keys()
    for action, p in odds.items():
        assert drawn[action] / 2000 == pytest.approx(p / sum(odds.values()), abs=0.04)
