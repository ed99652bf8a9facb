"""One table, with every input checked."""

from typing import Any, NamedTuple

import numpy as np

from kozmaca_env.base.cards import ACTIONS, SEATS, cards_in
from kozmaca_env.base.checks import seed_or_fresh
from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.base.notation import parse_action
from kozmaca_env.core.illegal import foul
from kozmaca_env.core.rows import (
    FIRST_ROW,
    Deal,
    actions_of,
    deal_sets,
    dealt_rows,
    from_bytes,
    scores_of,
    seat_number,
)
from kozmaca_env.core.view import View
from kozmaca_env.engine import api
from kozmaca_env.engine.jit import Direct
from kozmaca_env.engine.state import FINISHED, NONE, TABLE, TRUNCATED, Rows
from kozmaca_env.games.rules import Rules

_TRY_ACTION = Direct(api.try_action)
_SEAT_ARRAYS = [np.array([seat], np.int64) for seat in range(SEATS)]


class Hand(NamedTuple):
    """A finished deal. One that was passed out has four passes, no tricks and no points."""

    deal: tuple[tuple[int, ...], ...]
    dealer: int
    actions: tuple[int, ...]
    tricks: tuple[int, ...]
    points: tuple[int, ...]


class Game:
    """One hand, or with `match=True` a whole match. Other keywords are house rules."""

    def __init__(
        self,
        game: str = "kozmaca",
        match: bool = False,
        seed: int | None = None,
        deal: Deal | None = None,
        dealer: int | None = None,
        **house_rules: Any,
    ) -> None:
        self.rules = Rules.of(game, match, **house_rules)
        self.seed = seed_or_fresh(seed)
        self._attach(dealt_rows(self.rules, 1, self.seed))
        # Each finished deal as the row before it was scored and the row after.
        self._finished: tuple[tuple[bytes, bytes], ...] = ()
        self._arrange(*_checked(deal, dealer))

    def _attach(self, rows: Rows) -> None:
        self._rows = rows
        # Far quicker to read than fields of the row.
        self._turn, self._led_suit = rows["turn"].data, rows["led_suit"].data

    def _arrange(self, held: list[int] | None, dealer: int | None) -> None:
        if held is not None:
            self._rows["held"] = held
        if dealer is not None:
            self._rows["dealer"] = dealer
            api.open_hands(self._rows)

    def restart(self, deal: Deal | None = None, dealer: int | None = None) -> None:
        """Start a new game under the same rules, continuing the random stream."""
        chosen = _checked(deal, dealer)
        api.open_games(self._rows, FIRST_ROW)
        self._finished = ()
        self._arrange(*chosen)

    def set_deal(self, deal: Deal) -> None:
        """Replace this deal's cards before its first action. Later deals stay as they were."""
        if self.actions:
            raise KozmacaError("the cards can be set only before the first action of a deal")
        self._arrange(deal_sets(deal), None)

    @property
    def turn(self) -> int | None:
        """The seat to move, or None when the game is over."""
        seat = self._turn[0]
        return None if seat == NONE else seat

    @property
    def is_over(self) -> bool:
        return self._turn[0] == NONE

    @property
    def _mid_trick(self) -> bool:
        """Whether a trick has been led and not yet taken."""
        return self._led_suit[0] != NONE

    @property
    def truncated(self) -> bool:
        """Whether `max_deals` stopped the game before it had a result."""
        return bool(self._rows[0]["phase"] == TRUNCATED)

    @property
    def scores(self) -> list[int]:
        """Four totals, by seat. Partners both show their team's."""
        return scores_of(self._rows)[0].tolist()

    @property
    def winners(self) -> list[int]:
        """The seats with the highest total, once the game has a result."""
        if self._rows[0]["phase"] != FINISHED:
            return []
        scores = self.scores
        return [seat for seat in range(SEATS) if scores[seat] == max(scores)]

    @property
    def dealer(self) -> int:
        return int(self._rows[0]["dealer"])

    @property
    def deal(self) -> list[list[int]]:
        """The current deal, as dealt."""
        return _deal_of(self._rows)

    @property
    def actions(self) -> tuple[int, ...]:
        """The actions of the current deal."""
        return actions_of(self._rows[0])

    @property
    def history(self) -> tuple[Hand, ...]:
        """The finished deals, passed-out ones included."""
        return tuple(_hand_of(*stored) for stored in self._finished)

    def cards(self, seat: int) -> list[int]:
        """The cards that a seat still holds."""
        return cards_in(int(self._rows[0]["held"][seat_number("seat", seat)]))

    def legal_actions(self) -> list[int]:
        first, bits = api.first_choices(self._rows)
        return cards_in(bits << first)

    def play(self, action: int | str) -> None:
        """Make the mover's action, or raise `IllegalAction` and change nothing.

        The last action of a deal moves a match straight on to the next one.
        """
        number = action if type(action) is int and 0 <= action < ACTIONS else parse_action(action)
        outcome = _TRY_ACTION.call(self._rows, number)
        if outcome == api.PLAYED:
            return
        if outcome == api.REFUSED:
            raise foul(self._rows, number)
        last = self._rows.tobytes()
        api.next_hand(self._rows)
        self._finished += ((last, self._rows.tobytes()),)

    def view(self, seat: int) -> View:
        """What this seat knows now."""
        view = np.empty(1, TABLE)
        api.write_views(self._rows, FIRST_ROW, _SEAT_ARRAYS[seat_number("seat", seat)], view)
        return View(self.rules, view.tobytes())

    def copy(self) -> "Game":
        """An independent game in the same position, with the same deals to come."""
        twin = Game.__new__(type(self))
        twin.__setstate__(self.__getstate__())
        return twin

    def __getstate__(self) -> tuple[Any, ...]:
        return self.rules, self.seed, self._rows.tobytes(), self._finished

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.rules, self.seed, data, self._finished = state
        self._attach(from_bytes(data))

    def __repr__(self) -> str:
        status = "over" if self.is_over else f"seat {self.turn} to move"
        return f"<Game {self.rules.game}: {status}, scores {self.scores}>"


def _checked(deal: Deal | None, dealer: int | None) -> tuple[list[int] | None, int | None]:
    return (
        None if deal is None else deal_sets(deal),
        None if dealer is None else seat_number("dealer", dealer),
    )


def _deal_of(rows: Rows) -> list[list[int]]:
    return [cards_in(cards) for cards in (rows[0]["held"] | rows[0]["played"]).tolist()]


def _hand_of(last: bytes, following: bytes) -> Hand:
    rows = from_bytes(last)
    points = from_bytes(following)[0]["totals"] - rows[0]["totals"]
    return Hand(
        deal=tuple(map(tuple, _deal_of(rows))),
        dealer=int(rows[0]["dealer"]),
        actions=actions_of(rows[0]),
        tricks=tuple(rows[0]["tricks"].tolist()),
        points=tuple(points.tolist()),
    )
