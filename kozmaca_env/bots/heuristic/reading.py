"""What the mover can tell of the other hands. The mover is `player`; the eyes are `turn`'s."""

from kozmaca_env.base.cards import SEATS
from kozmaca_env.engine.bits import suit_set
from kozmaca_env.engine.jit import inner
from kozmaca_env.engine.knowledge import may_hold, unplayed
from kozmaca_env.engine.state import Table


@inner
def partner_of(view: Table) -> int:
    return (view.player + 2) % SEATS


@inner
def _is_open(view: Table, seat: int) -> bool:
    return seat == view.turn or seat == view.dummy


@inner
def could_hold(view: Table, seat: int) -> int:
    return view.held[seat] if _is_open(view, seat) else may_hold(view, view.turn, seat)


@inner
def partners_open_cards(view: Table) -> int:
    """For a declarer with a dummy, the hand of the two that is not to play; otherwise none."""
    return view.held[partner_of(view)] if _is_open(view, partner_of(view)) else 0


@inner
def others_cards(view: Table) -> int:
    return unplayed(view) & ~view.held[view.player]


@inner
def may_ruff(view: Table, seat: int, suit: int) -> bool:
    """Whether the seat is known to be out of a side suit, but not out of trumps."""
    cards = could_hold(view, seat)
    return cards & suit_set(suit) == 0 and cards & suit_set(view.trump) != 0


@inner
def threats_to(view: Table, suit: int) -> int:
    """What the opponents still to play may put on this suit: its cards, or trumps if out of it."""
    threats = 0
    for distance in range(1, SEATS - view.play_count % SEATS):
        seat = (view.player + distance) % SEATS
        if not (view.partnership and distance == 2):
            owed = view.trump if may_ruff(view, seat, suit) else suit
            threats |= could_hold(view, seat) & suit_set(owed)
    return threats
