"""Playing for tricks."""

from kozmaca_env.base.cards import RANKS, SEATS, SUITS
from kozmaca_env.bots.heuristic.reading import (
    may_ruff,
    others_cards,
    partner_of,
    partners_open_cards,
    threats_to,
)
from kozmaca_env.engine.bits import above, highest, lowest, or_else, size, suit_of, suit_set
from kozmaca_env.engine.jit import inner
from kozmaca_env.engine.state import NONE, Table
from kozmaca_env.engine.tricks import beaters

# Reasons to lead a suit, worst first. Under the must-beat rule a top card keeps its trick until
# its suit runs short, so voids and ruffs come before cashing it.
(
    TRUMP_FROM_WEAKNESS,
    AWAY_FROM_SECOND_BEST,
    LOW_CARD,
    TRUMP_FROM_LENGTH,
    TOP_OF_SEQUENCE,
    CASH,
    PARTNER_WINS,
    DOUBLETON,
    SHORTEN_PARTNER,
    FORCE_A_RUFF,
    SINGLETON,
    PARTNER_RUFFS,
    DRAW_TRUMPS,
) = range(13)


@inner
def _forces_out_the_best(mine: int, threats: int) -> bool:
    """Whether the top two cards both lose to one card only, like king and queen to the ace."""
    top = highest(mine)
    second = highest(mine ^ (1 << top))
    return second != NONE and size(threats & above(top)) == size(threats & above(second)) == 1


@inner
def _trump_lead(view: Table, mine: int, theirs: int) -> tuple[int, int]:
    """The reason to lead a trump, and the card. Strength is more than half of what is out."""
    top, partners = highest(mine), partners_open_cards(view) & suit_set(view.trump)
    master = theirs & above(highest(mine | partners)) == 0
    high = (master or _forces_out_the_best(mine, theirs)) and top > highest(partners)
    card = top if high else lowest(mine)
    if theirs == 0 or 2 * max(size(mine), size(partners)) <= size(theirs):
        return TRUMP_FROM_WEAKNESS, card
    return (DRAW_TRUMPS if master else TRUMP_FROM_LENGTH), card


@inner
def _side_lead(view: Table, mine: int, their_trumps: int) -> tuple[int, int]:
    """The reason to lead this side suit, and the card."""
    top, low, suit = highest(mine), lowest(mine), lowest(mine) // RANKS
    threats = threats_to(view, suit)
    if view.partnership and may_ruff(view, partner_of(view), suit):
        return (FORCE_A_RUFF if threats & their_trumps else PARTNER_RUFFS), low
    if threats & their_trumps:
        return FORCE_A_RUFF, low
    partners = partners_open_cards(view)
    if highest(partners & suit_set(suit)) > max(top, highest(threats)):
        return PARTNER_WINS, low
    better = size(threats & above(top))
    if better == 0:
        return CASH, top
    sequence = _forces_out_the_best(mine, threats)
    card = top if sequence else low
    if size(mine) <= 2 and their_trumps and view.held[view.player] & suit_set(view.trump):
        return (SINGLETON if size(mine) == 1 else DOUBLETON), card
    if size(partners & suit_set(suit)) < min(3, size(mine)) and partners & suit_set(view.trump):
        return SHORTEN_PARTNER, card
    if sequence:
        return TOP_OF_SEQUENCE, card
    return (AWAY_FROM_SECOND_BEST if better == 1 else LOW_CARD), card


@inner
def lead_to_win(view: Table, legal: int) -> int:
    """The card with the best reason; between equal reasons, the longer suit's."""
    their_trumps = threats_to(view, view.trump)
    best, choice = -1, NONE
    for suit in range(SUITS):
        mine = legal & suit_set(suit)
        if mine == 0:
            continue
        if suit == view.trump:
            reason, card = _trump_lead(view, mine, their_trumps)
        else:
            reason, card = _side_lead(view, mine, their_trumps)
        merit = reason * (RANKS + 1) + size(mine)
        if merit > best:
            best, choice = merit, card
    return choice


@inner
def _discard(view: Table, legal: int) -> int:
    """The card furthest from winning a trick, sparing the last guard of an honour."""
    out = others_cards(view)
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
def _partner_takes_it(view: Table, threats: int) -> bool:
    """Whether an open partner, last to play, will beat these cards or ruff them."""
    partners = partners_open_cards(view)
    owed = or_else(partners & suit_set(view.led_suit), partners & suit_set(view.trump))
    ruffs = owed & suit_set(view.trump) != 0 and threats & suit_set(view.trump) == 0
    beats = owed & suit_set(suit_of(highest(threats))) & above(highest(threats)) if threats else 0
    return view.play_count % SEATS == 1 and (ruffs or beats != 0)


@inner
def follow_to_win(view: Table, legal: int) -> int:
    """Win as cheaply as is safe, and otherwise go low: under a winning partner too."""
    low, suit = lowest(legal), lowest(legal) // RANKS
    plain = legal & ~suit_set(view.trump)
    if plain and not plain & suit_set(view.led_suit):
        return _discard(view, plain)  # which also spares a trump, where that is allowed
    if legal & beaters(view) == 0 or view.led_suit == view.trump:
        return low  # a top trump cannot be ruffed, so it can wait
    threats = threats_to(view, view.led_suit)
    if suit != view.trump and threats & suit_set(view.trump):
        return low
    threats &= suit_set(suit)
    if _partner_takes_it(view, threats):
        return low
    safe = legal & above(highest(threats)) if threats else legal
    if safe:
        return lowest(safe)
    if suit != view.trump and _forces_out_the_best(legal, threats):
        return highest(legal ^ (1 << highest(legal)))
    return low
