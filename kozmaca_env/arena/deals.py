"""Evaluation deals, from SHAKE-128.

The engine shuffles with a generator of its own, so no training seed leads to these deals, and a
standard hash cannot change with a release of NumPy or Python. Published benchmark results depend
on every byte here.
"""

from hashlib import shake_128

import numpy as np

from kozmaca_env.base.cards import CARDS, RANKS, SEATS


def _digest(words: tuple[object, ...], size: int) -> bytes:
    return shake_128("/".join(map(str, words)).encode()).digest(size)


def derived_seed(*words: object) -> int:
    """A 63-bit seed that depends on nothing but these words."""
    return int.from_bytes(_digest(words, 8), "little") >> 1


def evaluation_deals(
    series: str, numbers: range, ranks: int = RANKS
) -> tuple[np.ndarray, np.ndarray]:
    """These deals of an endless series, (n, 4, ranks), and their dealers.

    Each card draws a 64-bit key, and the deck's cards go out by key, a seat's share at a time.
    """
    stream = b"".join(_digest((series, number), 8 * CARDS) for number in numbers)
    keys = np.frombuffer(stream, dtype="<u8").reshape(-1, CARDS)
    order = np.argsort(keys, axis=1, kind="stable")
    deals = order[order % RANKS >= RANKS - ranks].reshape(-1, SEATS, ranks)
    return np.sort(deals, axis=2), np.array(numbers) % SEATS
