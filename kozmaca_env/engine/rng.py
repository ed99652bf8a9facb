"""Random streams: SplitMix64, whose whole state is one word in the table."""

import numpy as np

from kozmaca_env.engine.jit import inner

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@inner
def next_word(stream: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The advanced stream, and 64 random bits."""
    stream += _STEP
    word = (stream ^ (stream >> np.uint64(30))) * _FIRST
    word = (word ^ (word >> np.uint64(27))) * _SECOND
    return stream, word ^ (word >> np.uint64(31))


@inner
def draw(stream: np.uint64, bound: int) -> tuple[np.uint64, int]:
    """The advanced stream, and an exactly uniform number from 0 to `bound` - 1."""
    limit = np.uint64(bound)
    while True:
        stream, word = next_word(stream)
        number = word % limit
        # Words in the last, incomplete run of `bound` values would favour small numbers.
        if word - number <= np.uint64(0) - limit:
            return stream, np.int64(number)  # type: ignore[return-value]
