"""Deals and steps for the worked examples. Seat 3 deals, so seat 0 starts."""

import pytest

from kozmaca_env import Game, IllegalAction, action_text
from kozmaca_env.base.notation import parse_actions

DEAL = [
    "♠AJ4 ♥T63 ♦A72 ♣A965",
    "♠K82 ♥KQ2 ♦K9854 ♣K4",
    "♠T6 ♥AJ987 ♦- ♣QJT873",
    "♠Q9753 ♥54 ♦QJT63 ♣2",
]
CLUBS, DIAMONDS, HEARTS, SPADES = (list(range(first, first + 13)) for first in (0, 13, 26, 39))
SUIT_EACH = [SPADES, HEARTS, DIAMONDS, CLUBS]
# Seats 2 and 3 have no diamonds; in the second deal seat 3 has no trumps either.
TWO_VOIDS = [
    "♠A ♥T63 ♦AJT762 ♣A96",
    "♠K8 ♥KQ2 ♦KQ98543 ♣K",
    "♠JT62 ♥AJ9 ♣QJT873",
    "♠Q97543 ♥8754 ♣542",
]
NO_TRUMPS = [TWO_VOIDS[0], TWO_VOIDS[1], "♠QJT9765432 ♥AJ9", "♥8754 ♣QJT875432"]


def after(actions="", deal=DEAL, name="kozmaca", **rules):
    game = Game(name, deal=deal, dealer=3, seed=0, **rules)
    for action in parse_actions(actions, game.rules.declaring):
        game.play(action)
    return game


def batak(actions="", deal=DEAL, **rules):
    return after(actions, deal, "batak", **rules)


def assert_legal(game, actions):
    assert set(map(action_text, game.legal_actions())) == set(
        map(action_text, parse_actions(actions))
    )


def assert_refused(game, action, rule, words):
    before = game.__getstate__()
    with pytest.raises(IllegalAction, match=words) as caught:
        game.play(action)
    assert caught.value.rule == rule
    assert game.__getstate__() == before


def finish_hand(game):
    finished = len(game.history)
    while len(game.history) == finished:
        game.play(game.legal_actions()[0])
    return game


def sweep(game, seat, calls=""):
    """Play a hand in which `seat` holds every spade, and so takes every trick."""
    game.set_deal(SUIT_EACH[-seat:] + SUIT_EACH[:-seat])
    for call in parse_actions(calls):
        game.play(call)
    return finish_hand(game)


def declare(game, seat, bid=4):
    """Play a Batak hand in which `seat` bids, names spades and takes every trick."""
    calls = ["pass"] * 4
    calls[(seat - game.dealer - 1) % 4] = f"bid {bid}"
    return sweep(game, seat, [*calls, "trump spades"])


def ruled_out(game, observer, seat):
    """The unseen cards that the observer knows `seat` does not hold."""
    unseen = {card for other in range(4) if other != observer for card in game.cards(other)}
    return unseen - set(game.view(observer).may_hold(seat))
