"""What every bot offers."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from kozmaca_env.base.cards import action_text
from kozmaca_env.base.checks import seed_or_fresh
from kozmaca_env.base.errors import BotError, KozmacaError
from kozmaca_env.base.notation import parse_action
from kozmaca_env.core.view import View, Views


class Candidate(NamedTuple):
    action: int
    text: str
    probability: float
    expected_points: float | None = None  # for this hand; only a bot that searches has them


class Bot:
    """A player. One bot serves any seat, but only one thread at a time.

    A user's subclass defines `act` or `act_many`; the package's own define `_choose`.
    """

    name = "bot"
    version = "1"
    _draws = False  # whether its moves are drawn from its probabilities, or fixed by the view

    def __init__(self, seed: int | None = None) -> None:
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        """Restart the bot's random choices. Shallow copies of the bot are not affected."""
        self._random = np.random.default_rng(seed_or_fresh(seed))

    def act(self, view: View) -> int:
        """The action for a view whose seat is on turn."""
        return self.act_many([view])[0]

    def act_many(self, views: Iterable[View]) -> list[int]:
        """One action for each view: far quicker than `act` on each."""
        batches = _batches(views)
        return [action for batch in batches for action in self._choose(on_turn(batch)).tolist()]

    def candidates(self, view: View) -> list[Candidate]:
        """The actions that the bot considers, best first."""
        shares = self._probabilities(on_turn(Views.of([view])))[0]
        ranked = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)].tolist()
        return [Candidate(action, action_text(action), float(shares[action])) for action in ranked]

    def probabilities(self, views: Iterable[View]) -> np.ndarray:
        """Shape (n, actions), each row summing to 1. A bot with none puts all on its choice."""
        batch = on_turn(Views.of(views))
        return self._probabilities(batch) if batch else np.zeros((0, batch.rules.action_count))

    def beliefs(self, views: Iterable[View]) -> np.ndarray:
        """Shape (n, 4, 52): the probability that each seat holds each card."""
        raise self._lacks("beliefs")

    def likely_deals(self, view: View, count: int) -> tuple[Any, np.ndarray]:
        """A `VectorGame` of deals that fit the view and the others' play, and their weights."""
        raise self._lacks("beliefs", "; VectorGame.from_view draws deals uniformly")

    def values(self, tables: Any) -> np.ndarray:
        """Shape (n, 4): the points that each seat can expect at each table of a `VectorGame`."""
        raise self._lacks("critic", "; tables.playout(bot) plays the tables out")

    def _lacks(self, what: str, advice: str = "") -> BotError:
        return BotError(f'bot {self.name} has no {what}, as "hard" and "expert" have{advice}')

    def _choose(self, views: Views) -> np.ndarray:
        """One legal action for each of these views, which are all on turn."""
        if type(self).act is Bot.act:
            raise BotError(f"{type(self).__name__} must define `act(view)` or `act_many(views)`")
        return np.array([parse_action(self.act(view)) for view in views])

    def _probabilities(self, views: Views) -> np.ndarray:
        return np.eye(views.rules.action_count)[[parse_action(a) for a in self.act_many(views)]]

    def __repr__(self) -> str:
        return f"<bot {self.name}>"


def _batches(views: Iterable[View]) -> list[Views]:
    if isinstance(views, Views):
        return [views] if views else []
    if not isinstance(views, Iterable):
        raise KozmacaError("act_many takes a list of views; `act` takes one")
    runs = groupby(views, key=lambda view: getattr(view, "rules", None))
    return [Views.of(run) for _, run in runs]


def on_turn(views: Views) -> Views:
    waiting = views.rows["turn"] != views.rows["observer"]
    if waiting.any():
        view = views[int(waiting.argmax())]
        if view.turn is None:
            raise KozmacaError("the game is over, so there is no move to make")
        raise KozmacaError(f"seat {view.seat} is not on turn: seat {view.turn} is")
    return views
