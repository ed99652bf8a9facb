"""What there is to show, worked out once for both text and frames."""

from collections.abc import Sequence
from dataclasses import dataclass

from kozmaca_env.base.cards import NAME_TRUMP, SEATS, SUIT_NAMES, action_text
from kozmaca_env.core.view import View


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
    game: str
    places: tuple[Place, ...]
    turn: int | None
    dealer: int
    # The trick in play, or the one just taken until the next lead.
    trick: tuple[tuple[int, int], ...]
    winning_seat: int | None
    notes: tuple[str, ...]

    @classmethod
    def of(cls, views: Sequence[View]) -> "Scene":
        public = views[0]
        turn = None if public.phase == "over" else public.turn
        return cls(
            game=public.rules.game,
            places=tuple(_place(view) for view in views),
            turn=turn,
            dealer=public.dealer,
            trick=tuple(public.trick or public.plays[-SEATS:]),
            winning_seat=public.winning[0] if public.winning else turn if public.plays else None,
            notes=_notes(public),
        )


def _place(view: View) -> Place:
    calls = [call for seat, call in view.calls if seat == view.seat and call < NAME_TRUMP]
    return Place(
        cards=tuple(view.cards),
        playable=tuple(view.legal_actions()) if view.phase == "play" else (),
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
    if view.phase == "auction":
        notes.append("auction")
    elif view.declarer is not None:
        notes.append(f"player_{view.declarer} declares {view.bid}")
    if view.trump is not None:
        notes.append(f"{SUIT_NAMES[view.trump]} are trumps")
    if view.phase == "play" and view.rules.trump_lead == "after_broken":
        notes.append("trumps broken" if view.trumps_broken else "trumps unbroken")
    return tuple(notes)
