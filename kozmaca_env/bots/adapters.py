"""Making bots of users' functions and objects. Their answers are checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kozmaca_env.base.checks import whole_numbers
from kozmaca_env.base.errors import BotError, KozmacaError
from kozmaca_env.base.notation import parse_action
from kozmaca_env.bots.base import Bot, Candidate
from kozmaca_env.core.illegal import foul
from kozmaca_env.core.view import View, Views
from kozmaca_env.encoding.observation import observe_views
from kozmaca_env.engine import api
from kozmaca_env.engine.state import NONE

Policy = Callable[[np.ndarray, np.ndarray], Any]


class _OutsideBot(Bot):
    version = "unversioned"

    def __init__(self, player: Any, name: str) -> None:
        super().__init__(0)
        self._player, self.name = player, name

    def _answers(self, views: Views) -> Any:
        raise NotImplementedError

    def _choose(self, views: Views) -> np.ndarray:
        answers = self._answers(views)
        try:
            actions = whole_numbers("its actions", answers, (len(views),))
        except KozmacaError as error:
            raise BotError(f"bot {self.name} answered badly: {error}") from None
        place = api.first_illegal(views.rows, np.arange(len(views), dtype=np.int64), actions)
        if place != NONE:
            reason = foul(views.rows[place : place + 1], int(actions[place]))
            raise BotError(f"bot {self.name} made an illegal move: {reason}, at {views[place]}")
        return actions


class _PolicyBot(_OutsideBot):
    def _answers(self, views: Views) -> Any:
        return self._player(*observe_views(views))


class ObjectBot(_OutsideBot):
    """Wraps any object that has `act(view)` or `act_many(views)`."""

    def _answers(self, views: Views) -> Any:
        player = self._player
        many = hasattr(player, "act_many")
        answers = player.act_many(views) if many else [player.act(view) for view in views]
        if isinstance(answers, list):
            return [parse_action(a) if isinstance(a, str) else a for a in answers]
        return answers

    def reseed(self, seed: int | None) -> None:
        if hasattr(player := getattr(self, "_player", None), "reseed"):
            player.reseed(seed)  # type: ignore[union-attr]

    def candidates(self, view: View) -> list[Candidate]:
        own = isinstance(self._player, Bot) and type(self._player).candidates is not Bot.candidates
        return self._player.candidates(view) if own else super().candidates(view)


def policy_bot(function: Policy, name: str = "policy") -> Bot:
    """A bot from `function(observations, masks) -> actions`.

    The function gets the environments' observations as float32 (n, size) and masks as int8
    (n, actions), and returns n integers.
    """
    if not callable(function):
        raise BotError("policy_bot takes a function (observations, masks) -> actions")
    return _PolicyBot(function, name)
