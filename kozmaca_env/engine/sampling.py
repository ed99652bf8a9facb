"""Exactly uniform deals of the unseen cards.

All that play gives away is which cards a seat cannot hold. So the deals that fit a view can be
counted card by card, and one uniform number below their count picks one, with no rejection. The
count is at most 39! / 13!^3, about 8e16, which fits an int64.
"""

import numpy as np

from kozmaca_env.base.cards import RANKS
from kozmaca_env.engine.bits import highest, lowest, only_if, round_table, size
from kozmaca_env.engine.jit import hot, inner
from kozmaca_env.engine.knowledge import dummy_cards, hidden_count, may_hold, unseen
from kozmaca_env.engine.rng import draw
from kozmaca_env.engine.state import Table

_COUNTS = RANKS + 2  # from -1 cards, for which there is no way, to a whole hand


@hot
def _place(n: int, r: int, a: int) -> int:
    return (n * _COUNTS + r + 1) * _COUNTS + a + 1


@inner
def count_deals(view: Table) -> np.ndarray:
    """At `_place(n, r, a)`: the legal ways to deal the lowest n unseen cards, r right, a across."""
    me = view.observer
    right, across, left = round_table(me + 1), round_table(me + 2), round_table(me + 3)
    rest = unseen(view, me)
    ways = np.zeros(_place(size(rest) + 1, -1, -1), np.int64)
    ways[_place(0, 0, 0)] = 1
    for n in range(size(rest)):
        card = lowest(rest)
        rest &= rest - 1
        to_right = may_hold(view, me, right) >> card & 1
        to_across = may_hold(view, me, across) >> card & 1
        to_left = may_hold(view, me, left) >> card & 1
        for r in range(hidden_count(view, right) + 1):
            for a in range(hidden_count(view, across) + 1):
                if n + 1 - r - a <= hidden_count(view, left):
                    ways[_place(n + 1, r, a)] = (
                        to_left * ways[_place(n, r, a)]
                        + to_right * ways[_place(n, r - 1, a)]
                        + to_across * ways[_place(n, r, a - 1)]
                    )
    return ways


@hot
def _whole(view: Table) -> int:
    """The place of the ways to deal all the unseen cards."""
    me = view.observer
    r, a = hidden_count(view, round_table(me + 1)), hidden_count(view, round_table(me + 2))
    return _place(size(unseen(view, me)), r, a)


@hot
def deals_that_fit(view: Table, ways: np.ndarray) -> int:
    return ways[_whole(view)]


@hot
def fill_hands(table: Table, ways: np.ndarray, stream: np.uint64) -> np.uint64:
    """Give the other seats of a copied view a uniform deal; returns the advanced stream."""
    me, at = table.observer, _whole(table)
    right, across, left = round_table(me + 1), round_table(me + 2), round_table(me + 3)
    stream, number = draw(stream, ways[at])
    rest = hidden = unseen(table, me)
    not_right, not_across, rights, acrosses = table.ruled_out[right], table.ruled_out[across], 0, 0
    while rest:  # with no branch on where a card goes, which would be mispredicted
        bit = 1 << highest(rest)
        rest ^= bit
        at -= _COUNTS * _COUNTS
        to_right = only_if(not_right & bit == 0, ways[np.uint64(at - _COUNTS)])
        to_across = only_if(not_across & bit == 0, ways[np.uint64(at - 1)])
        # Each is all ones if the number lies among those ways.
        is_right, not_left = (number - to_right) >> 63, (number - to_right - to_across) >> 63
        is_across = is_right ^ not_left
        number -= (to_right & ~is_right) + (to_across & ~not_left)
        at -= (_COUNTS & is_right) + (1 & is_across)
        rights, acrosses = rights | bit & is_right, acrosses | bit & is_across
    shown = dummy_cards(table)
    table.held[right] = table.held[right] & shown | rights
    table.held[across] = table.held[across] & shown | acrosses
    table.held[left] = table.held[left] & shown | hidden ^ rights ^ acrosses
    return stream
