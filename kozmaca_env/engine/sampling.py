"""Exactly uniform deals of the unseen cards.

All that play gives away is which cards a seat cannot hold. So the deals that fit a view can be
counted card by card, and one uniform number below their count picks one, with no rejection. The
count is at most 39! / 13!^3, about 8e16, which fits an int64.
"""

import numpy as np

from kozmaca_env.base.cards import RANKS, SEATS
from kozmaca_env.engine.bits import highest, lowest, size
from kozmaca_env.engine.jit import inner
from kozmaca_env.engine.knowledge import dummy_cards, hidden_count, may_hold, unseen
from kozmaca_env.engine.rng import draw
from kozmaca_env.engine.state import Table


@inner
def count_deals(view: Table) -> np.ndarray:
    """`ways[n, r, a]`: the legal ways to deal the lowest n unseen cards, r right and a across."""
    me = view.observer
    right, across, left = (me + 1) % SEATS, (me + 2) % SEATS, (me + 3) % SEATS
    rest = unseen(view, me)
    ways = np.zeros((size(rest) + 1, RANKS + 1, RANKS + 1), np.int64)
    ways[0, 0, 0] = 1
    for n in range(size(rest)):
        card = lowest(rest)
        rest &= rest - 1
        to_right = may_hold(view, me, right) >> card & 1
        to_across = may_hold(view, me, across) >> card & 1
        to_left = may_hold(view, me, left) >> card & 1
        for r in range(hidden_count(view, right) + 1):
            for a in range(hidden_count(view, across) + 1):
                if n + 1 - r - a <= hidden_count(view, left):
                    count = to_left * ways[n, r, a]
                    count += to_right * ways[n, r - 1, a] if r else 0
                    count += to_across * ways[n, r, a - 1] if a else 0
                    ways[n + 1, r, a] = count
    return ways


@inner
def deals_that_fit(view: Table, ways: np.ndarray) -> int:
    me = view.observer
    return ways[-1, hidden_count(view, (me + 1) % SEATS), hidden_count(view, (me + 2) % SEATS)]


@inner
def fill_hands(table: Table, ways: np.ndarray, stream: np.uint64) -> np.uint64:
    """Give the other seats of a copied view a uniform deal; returns the advanced stream."""
    me = table.observer
    right, across, left = (me + 1) % SEATS, (me + 2) % SEATS, (me + 3) % SEATS
    stream, number = draw(stream, deals_that_fit(table, ways))
    rest, r, a = unseen(table, me), hidden_count(table, right), hidden_count(table, across)
    for seat in (right, across, left):
        table.held[seat] &= dummy_cards(table)
    for n in range(size(rest) - 1, -1, -1):
        bit = 1 << highest(rest)
        rest ^= bit
        to_right = ways[n, r - 1, a] if r and not table.ruled_out[right] & bit else 0
        to_across = ways[n, r, a - 1] if a and not table.ruled_out[across] & bit else 0
        if number < to_right:
            table.held[right] |= bit
            r -= 1
        elif number < to_right + to_across:
            table.held[across] |= bit
            number, a = number - to_right, a - 1
        else:
            table.held[left] |= bit
            number -= to_right + to_across
    return stream
