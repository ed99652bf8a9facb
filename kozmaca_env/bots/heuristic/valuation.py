"""What a hand is worth before play."""

from typing import NamedTuple

from kozmaca_env.base.cards import RANKS, SUITS
from kozmaca_env.engine.bits import size, suit_set
from kozmaca_env.engine.jit import inner


class Count(NamedTuple):
    """A way to count, in tenths of a trick: rounded from a fit to this bot's own results."""

    base: int
    each_trump: int
    trump_honours: tuple[int, ...]  # ace, king, queen, jack
    side_honours: tuple[int, ...]  # ace, king, queen; each needs a guard for every card above it
    short_suit: tuple[int, ...]  # void, singleton, doubleton
    long_trump: int  # more for each after the third


@inner
def worth_of(held: int, trump: int, count: Count) -> int:
    worth = count.base
    for suit in range(SUITS):
        length, ace = size(held & suit_set(suit)), RANKS * (suit + 1) - 1
        if suit == trump:
            worth += count.each_trump * length + count.long_trump * max(0, length - 3)
            for place in range(len(count.trump_honours)):
                worth += count.trump_honours[place] * (held >> (ace - place) & 1)
        else:
            for place in range(min(length, len(count.side_honours))):
                worth += count.side_honours[place] * (held >> (ace - place) & 1)
            if length < len(count.short_suit):
                worth += count.short_suit[length]
    return worth
