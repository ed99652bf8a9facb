import hashlib

import numpy as np
import pytest

from kozmaca_env import View, action_text, load_bot
from kozmaca_env.arena.deals import evaluation_deals
from kozmaca_env.arena.duplicate import margin
from kozmaca_env.core.batch import Batch
from kozmaca_env.games.rules import Rules
from tests.playing import ALL_GAMES, rule_combinations


def choice(game, cards, actions="", dealer=3, **rules):
    view = View.from_history(game, 0, cards, dealer, actions, **rules)
    return action_text(load_bot("heuristic", game).act(view))


@pytest.mark.parametrize(
    ("cards", "card"),
    [
        pytest.param("♣A52 ♦852 ♥9642 ♠743", "AC", id="cashes a top card"),
        pytest.param("♣A52 ♦6 ♥J96432 ♠743", "6D", id="makes a void"),
        pytest.param("♣A5432 ♦6 ♥J965432", "AC", id="wants no void without trumps"),
        pytest.param("♣KQ2 ♦852 ♥9642 ♠743", "KC", id="forces out the ace"),
        pytest.param("♣K432 ♦852 ♥964 ♠743", "2D", id="does not lead away from a king"),
        pytest.param("♣52 ♦A52 ♥964 ♠AK743", "AS", id="draws trumps from strength"),
        pytest.param("♣852 ♦852 ♥9642 ♠AK3", "2H", id="but not from weakness"),
    ],
)
def test_leads(cards, card):
    assert choice("kozmaca", cards, trump_lead="free") == card


@pytest.mark.parametrize(
    ("dealer", "trick", "card"),
    [
        pytest.param(1, "AH 3H", "2H", id="throws low under a winning partner"),
        pytest.param(0, "3C 4C 6C", "9C", id="wins cheaply in the last seat"),
        pytest.param(2, "3C", "AC", id="makes sure with an opponent to come"),
        pytest.param(2, "AD", "3S", id="ruffs low"),
    ],
)
def test_follows(dealer, trick, card):
    assert choice("kozmaca", "♣AQ92 ♥K8642 ♠AJ73", trick, dealer) == card


def test_a_discard_keeps_the_guard_of_a_king():
    assert choice("kozmaca", "♣K2 ♥AQJT9876543", "AD", dealer=2) == "3H"


@pytest.mark.parametrize(
    ("cards", "calls", "dealer", "rules", "call"),
    [
        ("♣852 ♦852 ♥9642 ♠Q43", "", 3, {}, "pass"),
        ("♣A5 ♦K52 ♥AKQ642 ♠43", "", 3, {}, "bid 6"),
        ("♣A5 ♦K52 ♥AKQ642 ♠43", "", 3, {"auction": "until_passed", "min_bid": 5}, "bid 5"),
        ("♣A5 ♦K52 ♥AKQ642 ♠43", "pass pass pass", 0, {}, "bid 4"),
        ("♣A5 ♦K52 ♥AKQ642 ♠43", "bid 8", 2, {}, "pass"),
        ("♣A5 ♦K52 ♥AKQ642 ♠43", "bid 6, pass, pass, pass", 3, {}, "trump hearts"),
        ("♠AKQJT98765432", "bid 13", 2, {}, "pass"),
    ],
)
def test_calls(cards, calls, dealer, rules, call):
    assert choice("batak", cards, calls, dealer, **rules) == call


@pytest.mark.parametrize(
    ("cards", "calls", "dealer", "rules", "call"),
    [
        ("♣8532 ♦852 ♥9642 ♠43", "", 3, {}, "bid 0"),
        ("♣8532 ♦852 ♥9642 ♠43", "", 3, {"min_bid": 1}, "bid 1"),
        ("♣8532 ♦852 ♥9642 ♠A3", "", 3, {}, "bid 1"),
        ("♣A5 ♦K52 ♥A642 ♠AK73", "", 3, {}, "bid 5"),
        ("♣A5 ♦K52 ♥A642 ♠AK73", "bid 6, bid 6, bid 5", 0, {}, "bid 4"),
        ("♠AKQJT98765432", "", 3, {"max_bid": 8}, "bid 8"),
    ],
)
def test_declarations(cards, calls, dealer, rules, call):
    assert choice("kozmaca_declared", cards, calls, dealer, **rules) == call


def test_it_ducks_to_keep_a_bid_of_0():
    cards = "♣8532 ♦852 ♥K962 ♠43"
    for bid, card in (("bid 0", "KH"), ("bid 2", "2H")):
        assert (
            choice("kozmaca_declared", cards, f"bid 3, bid 3, bid 3, {bid}, 3H, 4H, AH", 0) == card
        )


@pytest.mark.parametrize(
    ("cards", "calls", "dealer", "call"),
    [
        ("♣852 ♦K52 ♥A642 ♠Q43", "", 3, "pass"),
        ("♣A5 ♦AK2 ♥AKQ6432 ♠4", "", 3, "bid 8"),
        ("♣A5 ♦AK2 ♥AKQ6432 ♠4", "bid 8", 2, "bid 9"),
        ("♣A5 ♦AK2 ♥AKQ6432 ♠4", "bid 8, pass", 1, "pass"),
    ],
)
def test_calls_beside_a_partner(cards, calls, dealer, call):
    assert choice("batak_partners", cards, calls, dealer) == call


@pytest.mark.parametrize("game", ALL_GAMES)
@pytest.mark.slow
def test_it_plays_legally_under_all_house_rules_and_beats_random(game):
    for rules in rule_combinations(game):
        if rules["tie"] == "share":  # the other value plays the same hands
            found = margin("heuristic", "random", game, deals=100, seed=2, **rules)
            assert found.mean - found.interval > 0.4, rules


@pytest.mark.parametrize(
    ("game", "digest"),
    [
        ("kozmaca", "5e984651"),
        ("kozmaca_solo", "d408cc86"),
        ("batak", "a2aed6df"),
        ("kozmaca_declared", "221a01cd"),
        ("batak_partners", "4bf80f3d"),
    ],
)
def test_its_play_is_frozen_with_its_version(game, digest):
    bot, tables = load_bot("heuristic", game), Batch(Rules.of(game, max_deals=1), 500, seed=0)
    tables.set_deals(*evaluation_deals("frozen", range(500)))
    moves = []
    while len(live := np.flatnonzero(~tables.is_over)):
        moves.append(bot.act_many(tables.views(live)))
        tables.play(moves[-1], live)
    assert (bot.version, hashlib.sha256(str(moves).encode()).hexdigest()[:8]) == ("1", digest)
