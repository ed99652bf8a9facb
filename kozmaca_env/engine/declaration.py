"""Each seat in turn declares the tricks that it will take."""

from kozmaca_env.base.cards import NIL, PASS, SEATS
from kozmaca_env.engine.bits import only_if
from kozmaca_env.engine.jit import inner
from kozmaca_env.engine.state import PLAY, Table


@inner
def legal_declarations(table: Table) -> int:
    """The legal bids, as a set in which bit n is action PASS + n."""
    numbers = ((2 << table.max_bid) - 1) & (-1 << table.min_bid)
    return numbers & ~1 | (numbers & 1) << (NIL - PASS)


@inner
def declare(table: Table, action: int) -> None:
    seat = table.turn
    table.calls[table.call_count], table.callers[table.call_count] = action, seat
    table.call_count += 1
    table.bids[seat] = only_if(action != NIL, action - PASS)
    table.turn = table.player = (seat + 1) % SEATS
    if table.call_count == SEATS:
        table.phase = PLAY
