"""The choices that a network is offered, and how they are numbered.

Cards are ranked from the top among those still live, so "the best heart left" is always the same
slot, and suits are turned so that trumps come first. Touching legal cards are one choice.
"""

import numpy as np

from kozmaca_env.base.cards import DECK, NAME_TRUMP, PASS, RANKS, SUITS
from kozmaca_env.encoding.layout import BIDS, LOWEST_BID
from kozmaca_env.engine.bits import above, highest, lowest, size, suit_set
from kozmaca_env.engine.jit import hot, inner, kernel
from kozmaca_env.engine.knowledge import unplayed
from kozmaca_env.engine.state import AUCTION, NONE, PLAY, Rows, Table
from kozmaca_env.engine.step import apply, choices

# What a bot remembers: only the trick on the table; the cards played; also who played them and
# what that gave away.
MEMORIES = ("none", "cards", "full")
NO_MEMORY, CARD_MEMORY, FULL_MEMORY = range(3)

SUIT_OPTIONS = RANKS + 1  # a suit's cards from the top, then naming it as trumps
CALL_OPTIONS = 1 + BIDS  # the pass, then the bids from the lowest
FIRST_CALL = SUITS * SUIT_OPTIONS
OPTIONS = FIRST_CALL + CALL_OPTIONS


@inner
def live_cards(table: Table, memory: int) -> int:
    """The cards believed still in play, and the one now winning."""
    live = DECK ^ table.trick if memory == NO_MEMORY else unplayed(table)
    return live if table.winning_card == NONE else live | 1 << table.winning_card


@inner
def first_suit(table: Table, seat: int) -> int:
    """Trumps, or until they are named, the seat's longest and then strongest suit."""
    if table.trump != NONE:
        return table.trump
    first, best = 0, 0
    for suit in range(SUITS):
        ranks = (table.held[seat] & suit_set(suit)) >> RANKS * suit
        if (size(ranks) << RANKS | ranks) > best:
            first, best = suit, size(ranks) << RANKS | ranks
    return first


@inner
def distinct(legal: int, live: int) -> int:
    """The lowest card of each run of legal cards with no live card between them."""
    kept = rest = legal
    while rest:
        card = lowest(rest)
        rest &= rest - 1
        higher = live & above(card)
        kept &= ~(higher & -higher)
    return kept


@inner
def only_choice(table: Table, memory: int) -> int:
    """The mover's action if it has no real choice, or else NONE."""
    first, bits = choices(table)
    if table.phase == PLAY:
        bits = distinct(bits, live_cards(table, memory))
    return first + highest(bits) if size(bits) == 1 else NONE


@inner
def play_forced(table: Table) -> None:
    """Play on until a seat has a real choice or the hand is over."""
    action = only_choice(table, FULL_MEMORY)
    while action != NONE:
        apply(table, action)
        action = only_choice(table, FULL_MEMORY)


@hot
def _write_choices(table: Table, memory: int, options: np.ndarray, row: int) -> None:
    """Put the mover's actions at their options' places in a row that is full of NONE."""
    first, live = first_suit(table, table.turn), live_cards(table, memory)
    bits = choices(table)[1]
    if table.phase == PLAY:
        bits = distinct(bits, live)
    while bits:
        number = lowest(bits)
        bits &= bits - 1
        if table.phase == PLAY:
            place = (number // RANKS - first) % SUITS * SUIT_OPTIONS
            options[row, place + size(live & above(number))] = number
        elif table.phase == AUCTION:
            options[row, FIRST_CALL + max(0, number - LOWEST_BID + 1)] = PASS + number
        else:
            options[row, (number - first) % SUITS * SUIT_OPTIONS + RANKS] = NAME_TRUMP + number


@kernel
def _write_options(rows: Rows, memory: int, options: np.ndarray) -> None:
    for row in range(len(rows)):
        _write_choices(rows[row], memory, options, row)


def options_of(rows: Rows, memory: int) -> np.ndarray:
    """Shape (n, OPTIONS): the action that each option stands for, or NONE."""
    options = np.full((len(rows), OPTIONS), NONE, np.int8)
    _write_options(rows, memory, options)
    return options
