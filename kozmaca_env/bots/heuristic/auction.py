"""Bidding for a contract, alone or with a partner, and naming trumps."""

from kozmaca_env.base.cards import NAME_TRUMP, PASS, SEATS, SUITS
from kozmaca_env.bots.heuristic.valuation import Count, worth_of
from kozmaca_env.engine.jit import inner
from kozmaca_env.engine.state import NAMING_TRUMP, NONE, TRICKS, Table

_ALONE = Count(-19, 7, (12, 9, 6, 4), (10, 8, 4), (13, 8, 3), 0)
_TO_COMPETE, _TO_JUMP = 1, 11  # what a hand must have in reserve above its bid

_PAIRED = Count(28, 5, (8, 6, 4, 3), (7, 5, 2), (9, 5, 2), 0)  # with an unknown partner's tricks
_PARTNER_BID, _PARTNER_PASSED, _OPPONENT_BID, _OPPONENT_PASSED = 8, -2, -6, 2
_TO_OPEN = 10  # in reserve for the first bid


@inner
def _bid_alone(view: Table, bid: int, worth: int) -> int:
    """A higher bid scores no more: it only shuts others out."""
    if bid > min(TRICKS, (worth - _TO_COMPETE) // 10):
        return PASS
    if not view.until_passed and view.call_count < SEATS - 1:  # no second chance, and some to come
        bid = max(bid, min(TRICKS, (worth - _TO_JUMP) // 10))
    return PASS + bid


@inner
def _heard(view: Table) -> int:
    """What the other seats' first calls add to a side's worth."""
    worth = 0
    for place in range(min(view.call_count, SEATS)):
        distance, passed = (view.callers[place] - view.turn) % SEATS, view.calls[place] == PASS
        if distance == 2:
            worth += _PARTNER_PASSED if passed else _PARTNER_BID
        elif distance:
            worth += _OPPONENT_PASSED if passed else _OPPONENT_BID
    return worth


@inner
def _bid_paired(view: Table, bid: int, worth: int) -> int:
    """The lowest bid, if the side can expect to make it. A partner's contract is left alone."""
    if view.declarer == (view.turn + 2) % SEATS:
        return PASS
    reserve = _TO_OPEN if view.declarer == NONE else 0
    return PASS if bid > min(TRICKS, (worth + _heard(view) - reserve) // 10) else PASS + bid


@inner
def call(view: Table) -> int:
    """A bid, a pass or the trump suit."""
    held, count = view.held[view.turn], _PAIRED if view.partnership else _ALONE
    trump, worth = 0, worth_of(held, 0, count)
    for suit in range(1, SUITS):
        other = worth_of(held, suit, count)
        if other > worth:
            trump, worth = suit, other
    if view.phase == NAMING_TRUMP:
        return NAME_TRUMP + trump
    bid = max(view.min_bid, view.bid + 1)
    return _bid_paired(view, bid, worth) if view.partnership else _bid_alone(view, bid, worth)
