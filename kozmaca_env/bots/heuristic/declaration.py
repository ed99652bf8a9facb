"""Declaring one's own tricks, and then playing to take just enough."""

from kozmaca_env.base.cards import NIL, PASS, SEATS, SUITS
from kozmaca_env.bots.heuristic.reading import others_cards
from kozmaca_env.bots.heuristic.valuation import Count, worth_of
from kozmaca_env.engine.bits import above, highest, size, suit_set
from kozmaca_env.engine.jit import inner
from kozmaca_env.engine.state import NONE, Table

_COUNT = Count(-19, 7, (10, 7, 5, 3), (9, 6, 3), (9, 6, 2))
_RESERVE = 0
_NIL_UP_TO = 8
_HEARD = 2
_SURE_TRUMP, _OTHER_TRUMP, _TOP_CARD = 10, 5, 7
_ROOM, _EARLY = 5, 15
_CHASE = 1


@inner
def declare(view: Table) -> int:
    worth = worth_of(view.held[view.turn], view.trump, _COUNT)
    for seat in range(SEATS):
        if view.bids[seat] != NONE:
            worth -= _HEARD * (2 * view.bids[seat] - 5) // 2
    if view.min_bid == 0 and worth <= _NIL_UP_TO:
        return NIL
    return PASS + min(max(1, view.min_bid, (worth - _RESERVE) // 10), view.max_bid)


@inner
def _still_to_come(view: Table) -> int:
    """The tricks that the hand is likely to take yet, in tenths."""
    held, others, tenths = view.held[view.player], others_cards(view), 0
    for suit in range(SUITS):
        mine, theirs = held & suit_set(suit), others & suit_set(suit)
        best = size(mine & above(highest(theirs))) if theirs else size(mine)
        if suit == view.trump:
            tenths += _SURE_TRUMP * best + _OTHER_TRUMP * (size(mine) - best)
        else:
            tenths += _TOP_CARD * min(best, (size(theirs) + 1) // 3)
    return tenths


@inner
def wants_tricks(view: Table) -> bool:
    """A seat with nothing left to lose takes all that it can, so that others fall short."""
    bid, taken = view.bids[view.player], view.tricks[view.player]
    if bid == 0:
        return taken > 0
    too_many = bid + view.overtrick_limit
    if view.overtrick_limit == 0 or taken >= too_many:
        return True
    likely = 10 * taken + _still_to_come(view)
    return likely < 10 * too_many - (10 + _ROOM if taken >= bid else 10 - _EARLY)


@inner
def nil_to_break(view: Table) -> bool:
    """Whether a seat that declared 0 and has no trick is yet to play to this one."""
    for distance in range(1, SEATS - view.play_count % SEATS):
        seat = (view.player + distance) % SEATS
        if view.bids[seat] == 0 and view.tricks[seat] == 0:
            return view.tricks[view.player] + _CHASE >= view.bids[view.player] > 0
    return False
