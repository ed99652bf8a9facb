"""What one seat knows. These read no card that the seat has not seen."""

from kozmaca_env.base.cards import DECK, RANKS, SEATS
from kozmaca_env.engine.bits import size
from kozmaca_env.engine.jit import inner
from kozmaca_env.engine.state import Table


@inner
def unplayed(table: Table) -> int:
    return DECK ^ (table.played[0] | table.played[1] | table.played[2] | table.played[3])


@inner
def unseen(table: Table, observer: int) -> int:
    """The cards in the other three hands."""
    return unplayed(table) & ~table.held[observer]


@inner
def cards_left(table: Table, seat: int) -> int:
    return RANKS - size(table.played[seat])


@inner
def may_hold(table: Table, observer: int, seat: int) -> int:
    """The unseen cards that another seat's play has not ruled out for it."""
    return unseen(table, observer) & ~table.ruled_out[seat] if cards_left(table, seat) else 0


@inner
def hide(table: Table, observer: int) -> None:
    """Turn a copy of a table into the observer's view."""
    table.stream, table.observer = 0, observer
    for seat in range(SEATS):
        if seat != observer:
            table.held[seat] = 0
