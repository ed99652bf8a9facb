"""Deals whose play is known in advance, and simple players, for the environments' tests."""

import numpy as np

from kozmaca_env import policy_bot
from tests.playing import choose

# Seat s holds all of suit s, so seat 3 has the spades and in Koz Maça takes every trick.
SUIT_EACH = [list(range(13 * seat, 13 * seat + 13)) for seat in range(4)]
SPADES_TO_SEAT_0 = SUIT_EACH[::-1]

ACTION_FORMS = [
    int,
    np.int64,
    np.int32,
    np.uint8,
    np.array,
    lambda action: np.array([action]),
    lambda action: np.array([action], np.int16),
]
NOT_ACTIONS = [
    *(-1, 71, 10**30, 10**5000, 2.0, True, None, "QS", [3], np.float32(3), np.bool_(True)),
    *(np.array([1, 2]), np.array([], int), np.array(2.0), np.uint64(2**63)),
]


def lowest(observations, masks):
    """In an auction this is to pass."""
    return masks.argmax(axis=1)


def highest(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def always_passes():
    return policy_bot(lowest)


def random_action(mask, rng):
    """Bids lean low, so that deals are passed out and contracts made."""
    return choose(np.flatnonzero(mask).tolist(), rng)


class OwnSeatOnly:
    """A bot with a memory, which fails if it is shown another seat's or episode's cards."""

    def __init__(self):
        self.dealt = self.seat = None
        self.moves = 0

    def act(self, view):
        self.dealt, self.seat = self.dealt or view.dealt, self.seat or view.seat
        assert (self.dealt, self.seat) == (view.dealt, view.seat)
        assert self.moves == len(view.dealt) - len(view.cards)
        self.moves += 1
        return view.legal_actions()[-(self.moves % 2)]
