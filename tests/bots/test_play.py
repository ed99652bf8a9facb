import pickle
import warnings
from itertools import pairwise

import pytest

from kozmaca_env import Game, KozmacaError, load_bot
from kozmaca_env.arena.duplicate import margin
from kozmaca_env.bots.loading import LEVELS
from kozmaca_env.core.batch import Batch
from kozmaca_env.games.rules import Rules
from tests.playing import GAMES, TURKISH, played, positions, rule_combinations

BOTS = ("random", "heuristic", *LEVELS, "expert:4")
other_rules = pytest.mark.filterwarnings("ignore:.*trained under other rules")


def movers_views(name, seed, **rules):
    games = positions(Game(name, seed=seed, **rules), seed)
    return [game.view(game.turn) for game in games if not game.is_over]


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("bot_name", BOTS)
def test_moving_hidden_cards_changes_no_move(name, bot_name):
    bot = load_bot(bot_name, name)
    views = movers_views(name, 3)
    for view in views[-57:-51] + views[-51::6]:  # in Batak the auction and the trump choice too
        answers = set()
        for deal in view.sample_deals(2, seed=0):
            game = Game(name, deal=deal, dealer=view.dealer)
            for action in view.actions:
                game.play(action)
            bot.reseed(1)
            answers.add((bot.act(game.view(view.seat)), *bot.candidates(game.view(view.seat))))
        assert len(answers) == 1


@other_rules
@pytest.mark.parametrize("name", GAMES)
def test_bots_play_legally_under_every_house_rule(name):
    bots = [load_bot(bot, name, seed=0) for bot in LEVELS]
    for number, rules in enumerate(rule_combinations(name)):
        tables = Batch(Rules.of(name, max_deals=1, **rules), 3, seed=number)
        while len(index := (~tables.is_over).nonzero()[0]):
            tables.play(bots[number % 3].act_many(tables.views(index)), index)  # raises if illegal
        assert (tables.truncated | (tables.rows["play_count"] == 52)).all()


def test_a_bot_says_once_that_it_was_trained_under_other_rules():
    bot = load_bot("hard", "batak")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        bot.act_many(movers_views("batak", 0, match=True, target=5, max_deals=2))
        assert not caught
        for view in movers_views("batak", 0, **TURKISH)[:3]:
            bot.act(view)
    assert ["min_bid=4" in str(warning.message) for warning in caught] == [True]


@other_rules
def test_hard_beats_heuristic_at_the_turkish_table():
    result = margin("hard", "heuristic", "batak", deals=600, seed=0, **TURKISH)
    assert result.mean > result.interval


@pytest.mark.parametrize("name", GAMES)
def test_easy_is_below_normal_is_below_hard(name):
    for weaker, stronger in pairwise(("random", *LEVELS)):
        result = margin(stronger, weaker, name, deals=400, seed=0)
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


def test_easy_never_makes_an_absurd_bid():
    tables = Batch(Rules.of("batak"), 2000, seed=0)
    bids = [action - 52 for action in load_bot("easy", "batak", seed=0).act_many(tables.views())]
    assert sum(bid >= 9 for bid in bids) < 10 < sum(bid >= 4 for bid in bids)
