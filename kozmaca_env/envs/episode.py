"""One table's episodes: the bookkeeping that the AEC, parallel and single-seat envs share."""

from typing import Any

import numpy as np

from kozmaca_env.base.cards import SEATS
from kozmaca_env.base.errors import IllegalAction
from kozmaca_env.core.game import Game
from kozmaca_env.encoding.rewards import game_returns
from kozmaca_env.envs.options import Options, reset_options
from kozmaca_env.envs.steps import NoEpisode, warn_replaced
from kozmaca_env.render import render

_NO_REWARDS = (0.0,) * SEATS


class Episode:
    def __init__(self, options: Options) -> None:
        self.options = options
        self._game: Game | None = None
        self.illegal_actions = [0] * SEATS
        self._paid: tuple[float, ...] = _NO_REWARDS
        self._warned = False

    @property
    def started(self) -> bool:
        return self._game is not None

    @property
    def game(self) -> Game:
        if self._game is None:
            raise NoEpisode
        return self._game

    def start(self, seed: int | None, options: Any) -> None:
        """Begin an episode, or raise and change nothing. Without a seed the stream continues."""
        chosen, rules = reset_options(options), self.options.rules
        deal, dealer = chosen.get("deal"), chosen.get("dealer")
        if seed is None and self._game is not None:
            game = self._game.copy()  # the caller may have kept the last episode's game
            game.restart(deal, dealer)
        else:
            game = Game(rules.game, rules.match, seed, deal, dealer, **rules.house_rules)
        self._game, self.illegal_actions, self._paid = game, [0] * SEATS, _NO_REWARDS

    def play(self, seat: int, action: int) -> None:
        """Make the action of the seat on turn."""
        try:
            self.game.play(action)
        except IllegalAction as foul:
            self.play_instead(seat, foul)

    def play_instead(self, seat: int, foul: IllegalAction) -> None:
        self.excuse(seat, foul)
        self.game.play(self.game.legal_actions()[0])

    def excuse(self, seat: int, foul: IllegalAction) -> None:
        """Count an illegal action that is about to be replaced, unless the option is to raise."""
        if self.options.illegal == "raise":
            raise foul
        if not self._warned:
            warn_replaced(foul)
            self._warned = True
        self.illegal_actions[seat] += 1

    def collect(self) -> tuple[float, ...]:
        """What each seat has earned since the last call."""
        paid = self._paid
        self._paid = a, b, c, d = game_returns(self.game, self.options.reward)
        return a - paid[0], b - paid[1], c - paid[2], d - paid[3]

    def endings(self) -> tuple[bool, bool]:
        """Terminated and truncated."""
        if not self.game.is_over:
            return False, False
        truncated = self.game.truncated
        return not truncated, truncated

    def render(self) -> str | np.ndarray | None:
        return render([self.game.view(seat) for seat in range(SEATS)], self.options.render_mode)

    def show(self) -> None:
        """In "human" mode every change is shown without a call of `render`."""
        if self.options.render_mode == "human":
            self.render()
