"""The bot named "heuristic": a card player's rules of thumb, with no chance and no search.

Published scores are measured against it, so a change to its play needs a new `version`.
"""

import numpy as np

from kozmaca_env.base.cards import NAME_TRUMP, PASS, RANKS, SEATS, SUITS
from kozmaca_env.bots.base import Bot
from kozmaca_env.core.view import Views
from kozmaca_env.engine.bits import above, highest, lowest, size, suit_set
from kozmaca_env.engine.jit import inner, kernel
from kozmaca_env.engine.knowledge import may_hold, unseen
from kozmaca_env.engine.state import NAMING_TRUMP, NONE, PLAY, TRICKS, Rows, Table
from kozmaca_env.engine.tricks import beaters, legal_cards

# Reasons to lead a suit, worst first. Under the must-beat rule a top card keeps its trick until
# its suit runs short, so voids and ruffs come before cashing it.
(
    TRUMP_FROM_WEAKNESS,
    AWAY_FROM_SECOND_BEST,
    LOW_CARD,
    TRUMP_FROM_LENGTH,
    TOP_OF_SEQUENCE,
    CASH,
    DOUBLETON,
    FORCE_A_RUFF,
    SINGLETON,
    PARTNER_RUFFS,
    DRAW_TRUMPS,
) = range(11)

# What a hand is worth to a declarer, in tenths of a trick: rounded from a least-squares fit to
# this bot's own contracts.
_BASE, _EACH_TRUMP = -19, 7
_TRUMP_HONOURS = (12, 9, 6, 4)  # ace, king, queen, jack
_SIDE_HONOURS = (10, 8, 4)  # ace, king, queen; each needs a guard for every card above it
_SHORT_SUIT = (13, 8, 3)  # void, singleton, doubleton
_TO_COMPETE, _TO_JUMP = 1, 11  # what a hand must have in reserve above its bid


@inner
def _is_opponent(view: Table, seat: int) -> bool:
    distance = (seat - view.turn) % SEATS
    return distance != 0 and not (view.partnership and distance == 2)


@inner
def _may_ruff(view: Table, seat: int, suit: int) -> bool:
    """Whether the seat is known to be out of a side suit, but not out of trumps."""
    cards = may_hold(view, view.turn, seat)
    return cards & suit_set(suit) == 0 and cards & suit_set(view.trump) != 0


@inner
def _threats(view: Table, suit: int) -> int:
    """What the opponents still to play may put on this suit: its cards, or trumps if out of it."""
    threats = 0
    for distance in range(1, SEATS - view.play_count % SEATS):
        seat = (view.turn + distance) % SEATS
        if _is_opponent(view, seat):
            owed = view.trump if _may_ruff(view, seat, suit) else suit
            threats |= may_hold(view, view.turn, seat) & suit_set(owed)
    return threats


@inner
def _forces_out_the_best(mine: int, threats: int) -> bool:
    """Whether the top two cards both lose to one card only, like king and queen to the ace."""
    top = highest(mine)
    second = highest(mine ^ (1 << top))
    return second != NONE and size(threats & above(top)) == size(threats & above(second)) == 1


@inner
def _trump_lead(mine: int, theirs: int) -> tuple[int, int]:
    """The reason to lead a trump, and the card. Strength is more than half of what is out."""
    top = highest(mine)
    master = theirs & above(top) == 0
    card = top if master or _forces_out_the_best(mine, theirs) else lowest(mine)
    if theirs == 0 or 2 * size(mine) <= size(theirs):
        return TRUMP_FROM_WEAKNESS, card
    return (DRAW_TRUMPS if master else TRUMP_FROM_LENGTH), card


@inner
def _side_lead(view: Table, mine: int, their_trumps: int) -> tuple[int, int]:
    """The reason to lead this side suit, and the card."""
    top, low, suit = highest(mine), lowest(mine), lowest(mine) // RANKS
    threats = _threats(view, suit)
    if view.partnership and _may_ruff(view, (view.turn + 2) % SEATS, suit):
        return (FORCE_A_RUFF if threats & their_trumps else PARTNER_RUFFS), low
    if threats & their_trumps:
        return FORCE_A_RUFF, low
    better = size(threats & above(top))
    if better == 0:
        return CASH, top
    sequence = _forces_out_the_best(mine, threats)
    card = top if sequence else low
    if size(mine) <= 2 and their_trumps and view.held[view.turn] & suit_set(view.trump):
        return (SINGLETON if size(mine) == 1 else DOUBLETON), card
    if sequence:
        return TOP_OF_SEQUENCE, card
    return (AWAY_FROM_SECOND_BEST if better == 1 else LOW_CARD), card


@inner
def _lead(view: Table, legal: int) -> int:
    """The card with the best reason; between equal reasons, the longer suit's."""
    their_trumps = _threats(view, view.trump)
    best, choice = -1, NONE
    for suit in range(SUITS):
        mine = legal & suit_set(suit)
        if mine == 0:
            continue
        if suit == view.trump:
            reason, card = _trump_lead(mine, their_trumps)
        else:
            reason, card = _side_lead(view, mine, their_trumps)
        merit = reason * (RANKS + 1) + size(mine)
        if merit > best:
            best, choice = merit, card
    return choice


@inner
def _discard(view: Table, legal: int) -> int:
    """The card furthest from winning a trick, sparing the last guard of an honour."""
    out = unseen(view, view.turn)
    best, choice = -RANKS, NONE
    for suit in range(SUITS):
        mine = legal & suit_set(suit)
        if mine == 0:
            continue
        useless = size(out & above(lowest(mine)))
        if size(out & above(highest(mine))) == size(mine) - 1 <= 2:
            useless -= RANKS - 1
        if useless > best:
            best, choice = useless, lowest(mine)
    return choice


@inner
def _follow(view: Table, legal: int) -> int:
    """Win as cheaply as is safe, and otherwise go low: under a winning partner too."""
    low, suit = lowest(legal), lowest(legal) // RANKS
    if legal & (suit_set(view.led_suit) | suit_set(view.trump)) == 0:
        return _discard(view, legal)
    if legal & beaters(view) == 0 or view.led_suit == view.trump:
        return low  # a top trump cannot be ruffed, so it can wait
    threats = _threats(view, view.led_suit)
    if suit != view.trump and threats & suit_set(view.trump):
        return low
    threats &= suit_set(suit)
    safe = legal & above(highest(threats)) if threats else legal
    if safe:
        return lowest(safe)
    if suit != view.trump and _forces_out_the_best(legal, threats):
        return highest(legal ^ (1 << highest(legal)))
    return low


@inner
def _worth(held: int, trump: int) -> int:
    worth = _BASE
    for suit in range(SUITS):
        length, ace = size(held & suit_set(suit)), RANKS * (suit + 1) - 1
        if suit == trump:
            worth += _EACH_TRUMP * length
            for place in range(len(_TRUMP_HONOURS)):
                worth += _TRUMP_HONOURS[place] * (held >> (ace - place) & 1)
        else:
            for place in range(min(length, len(_SIDE_HONOURS))):
                worth += _SIDE_HONOURS[place] * (held >> (ace - place) & 1)
            if length < len(_SHORT_SUIT):
                worth += _SHORT_SUIT[length]
    return worth


@inner
def _call(view: Table) -> int:
    """A bid, a pass or the trump suit. A higher bid scores no more: it only shuts others out."""
    trump, worth = 0, _worth(view.held[view.turn], 0)
    for suit in range(1, SUITS):
        other = _worth(view.held[view.turn], suit)
        if other > worth:
            trump, worth = suit, other
    if view.phase == NAMING_TRUMP:
        return NAME_TRUMP + trump
    bid = max(view.min_bid, view.bid + 1)
    if bid > min(TRICKS, (worth - _TO_COMPETE) // 10):
        return PASS
    if not view.until_passed and view.call_count < SEATS - 1:  # no second chance, and some to come
        bid = max(bid, min(TRICKS, (worth - _TO_JUMP) // 10))
    return PASS + bid


@inner
def _action(view: Table) -> int:
    if view.phase != PLAY:
        return _call(view)
    legal = legal_cards(view, view.held[view.turn])
    return _lead(view, legal) if view.led_suit == NONE else _follow(view, legal)


@kernel
def _write_actions(views: Rows, actions: np.ndarray) -> None:
    for row in range(len(views)):
        actions[row] = _action(views[row])


class HeuristicBot(Bot):
    """Cashes top cards, makes voids, wins cheaply, and draws trumps only from strength."""

    name = "heuristic"
    version = "1"

    def _choose(self, views: Views) -> np.ndarray:
        actions = np.empty(len(views), np.int64)
        _write_actions(views.rows, actions)
        return actions
