"""The auction, the naming of trumps, and the laying down of the dummy."""

from kozmaca_env.base.cards import NAME_TRUMP, PASS, SEATS
from kozmaca_env.engine.jit import inner
from kozmaca_env.engine.state import (
    DEALER,
    HAND_OVER,
    NAMING_TRUMP,
    NONE,
    PLAY,
    REDEAL,
    Table,
)

_EVERYONE = (1 << SEATS) - 1


@inner
def legal_calls(table: Table) -> int:
    """The legal calls, as a set in which bit 0 is the pass and bit n a bid of n."""
    least = max(table.min_bid, table.bid + 1)
    return 1 | (((2 << table.max_bid) - 1) & (-1 << least))


@inner
def call(table: Table, action: int) -> None:
    seat = table.turn
    table.calls[table.call_count], table.callers[table.call_count] = action, seat
    table.call_count += 1
    if action == PASS:
        table.passed |= 1 << seat
    else:
        table.bid, table.declarer = action - PASS, seat

    if table.passed == _EVERYONE:
        if table.all_pass == REDEAL:
            table.phase = HAND_OVER
            return
        table.bid = table.forced_bid
        table.declarer = table.dealer if table.all_pass == DEALER else (table.dealer + 1) % SEATS

    if table.until_passed:
        closed = table.declarer != NONE and table.passed | (1 << table.declarer) == _EVERYONE
    else:
        closed = table.call_count == SEATS
    if closed:
        table.phase, seat = NAMING_TRUMP, table.declarer
    else:
        seat = (seat + 1) % SEATS
        while table.passed >> seat & 1:
            seat = (seat + 1) % SEATS
    table.turn = table.player = seat


@inner
def name_trump(table: Table, action: int) -> None:
    table.trump, table.phase = action - NAME_TRUMP, PLAY
    if table.open_dummy:
        table.dummy = (table.declarer + 2) % SEATS
