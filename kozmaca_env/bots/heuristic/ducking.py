"""Playing to lose tricks, and to be rid of the cards that would win later ones."""

from kozmaca_env.base.cards import RANKS, SUITS
from kozmaca_env.bots.heuristic.reading import others_cards, threats_to
from kozmaca_env.engine.bits import above, highest, lowest, size, suit_of, suit_set
from kozmaca_env.engine.jit import inner
from kozmaca_env.engine.state import NONE, Table
from kozmaca_env.engine.tricks import beaters

_A_TRUMP, _MAKES_A_RUFF, _COVER = 8, 6, 2


@inner
def _danger(view: Table, card: int) -> int:
    """How good it is to be rid of a card. The last of a suit keeps a hand from having to ruff."""
    held, suit = view.held[view.player], suit_set(suit_of(card))
    danger = RANKS - size(others_cards(view) & above(card))
    if suit_of(card) == view.trump:
        return danger + _A_TRUMP
    if held & suit_set(view.trump):
        return danger - _MAKES_A_RUFF // size(held & suit)
    return danger


@inner
def _most_dangerous(view: Table, cards: int) -> int:
    choice = NONE
    for suit in range(SUITS):
        card = highest(cards & suit_set(suit))
        if card != NONE and (choice == NONE or _danger(view, card) > _danger(view, choice)):
            choice = card
    return choice


@inner
def lead_to_lose(view: Table, legal: int) -> int:
    """Whoever holds a higher card must beat the lead, so any card but a suit's best will lose."""
    losers = 0
    for suit in range(SUITS):
        threats, mine = threats_to(view, suit), legal & suit_set(suit)
        if threats & ~suit_set(suit):
            losers |= mine
        elif threats:
            losers |= mine & ~above(highest(threats))
    return _most_dangerous(view, losers or legal)


@inner
def follow_to_lose(view: Table, legal: int) -> int:
    """Shed the worst card that loses. When the trick cannot be escaped, win it with the highest."""
    if legal & ~beaters(view):
        return _most_dangerous(view, legal & ~beaters(view))
    threats, suit = threats_to(view, view.led_suit), suit_of(lowest(legal))
    if suit != view.trump and threats & suit_set(view.trump):
        return highest(legal)
    if threats & above(lowest(legal)) == 0:
        return highest(legal)
    card, rest = lowest(legal), legal
    cover = min(_COVER, size(threats & above(card)))
    while rest and size(threats & above(lowest(rest))) >= cover:
        card = lowest(rest)
        rest &= rest - 1
    return card


@inner
def play_under(view: Table, legal: int) -> int:
    """The card that leaves a later seat the most to beat it with, or NONE if it has no bearing."""
    if view.led_suit != NONE:
        return lowest(legal) if legal & beaters(view) else NONE
    best, choice = 0, NONE
    for suit in range(SUITS):
        card = lowest(legal & suit_set(suit))
        if legal & suit_set(suit) and size(others_cards(view) & above(card)) > best:
            best, choice = size(others_cards(view) & above(card)), card
    return choice
