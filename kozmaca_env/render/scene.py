"""What there is to show, worked out once for both text and frames."""

from collections.abc import Sequence
from dataclasses import dataclass

from kozmaca_env.base.cards import CARDS, RANKS, SEATS, SUIT_NAMES, action_text
from kozmaca_env.core.game import Hand
from kozmaca_env.core.view import View

Trick = tuple[tuple[int, int], ...]  # (seat, card) in the order played


@dataclass(frozen=True)
class Place:
    """One seat at the table."""

    cards: tuple[int, ...]
    playable: tuple[int, ...]
    calls: str
    tricks: int
    score: int


@dataclass(frozen=True)
class Scene:
    title: str
    places: tuple[Place, ...]
    turn: int | None
    dealer: int
    dummy: int | None
    # The trick in play, or the one just taken until the next lead.
    trick: Trick
    winning_seat: int | None
    # A trick that has left the table before the watcher saw it.
    missed_trick: Trick
    notes: tuple[str, ...]

    @classmethod
    def of(cls, views: Sequence[View], since: int | None, previous: Hand | None) -> "Scene":
        public = views[0]
        turn, player = (None, None) if public.phase == "over" else (public.turn, public.player)
        playable = views[turn].legal_actions() if turn is not None else []
        return cls(
            title=public.rules.spec.title["en"],
            places=tuple(_place(view, playable) for view in views),
            turn=turn,
            dealer=public.dealer,
            dummy=public.dummy,
            trick=tuple(public.trick or public.plays[-SEATS:]),
            winning_seat=public.winning[0] if public.winning else player if public.plays else None,
            missed_trick=_missed_trick(public, since, previous),
            notes=_notes(public),
        )


def _missed_trick(view: View, since: int | None, previous: Hand | None) -> Trick:
    """The last trick, if others have moved on from it and the watcher has not moved since."""
    finished = len(view.plays) - len(view.trick)
    moves = view.trick if finished else view.calls + view.trick
    if any(since in (None, seat) for seat, _ in moves):
        return ()
    if finished:
        return view.plays[finished - SEATS : finished] if moves else ()
    if previous is None:
        return ()
    holder = {card: seat for seat, cards in enumerate(previous.deal) for card in cards}
    return tuple((holder[card], card) for card in previous.actions[-SEATS:] if card < CARDS)


def _place(view: View, playable: list[int]) -> Place:
    calls = [call for seat, call in view.calls if seat == view.seat]
    return Place(
        cards=tuple(view.cards),
        playable=tuple(card for card in view.cards if card in playable),
        calls=", ".join(action_text(call) for call in calls),
        tricks=view.tricks[view.seat],
        score=view.scores[view.seat],
    )


def _notes(view: View) -> tuple[str, ...]:
    notes = []
    if view.phase == "over":
        notes.append("game over")
    elif view.rules.match:
        notes.append(f"hand {view.hands_played + 1}")
    if view.rules.ranks < RANKS:
        notes.append(f"{view.rules.ranks} ranks")
    if view.phase in ("auction", "declaration"):
        notes.append(view.phase)
    elif view.declarer is not None:
        notes.append(f"player_{view.declarer} declares {view.bid}")
    if view.trump is not None:
        notes.append(f"{SUIT_NAMES[view.trump]} are trumps")
    if view.phase == "play" and view.rules.trump_lead == "after_broken":
        notes.append("trumps broken" if view.trumps_broken else "trumps unbroken")
    return tuple(notes)
