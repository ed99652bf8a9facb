"""One table's episodes: the bookkeeping that the AEC, parallel and single-seat envs share."""

import multiprocessing
import warnings
from collections import deque
from typing import Any

import numpy as np

from kozmaca_env.base.cards import SEATS
from kozmaca_env.base.errors import IllegalAction
from kozmaca_env.core.game import Game
from kozmaca_env.encoding.rewards import game_returns
from kozmaca_env.envs.options import Options
from kozmaca_env.envs.resets import reset_options
from kozmaca_env.envs.steps import NoEpisode, warn_replaced
from kozmaca_env.render import render

_NO_REWARDS = (0.0,) * SEATS
# The latest games with which copies of an environment began, by a reset without a seed.
_STARTED_BY_COPIES: deque[tuple[Any, ...]] = deque(maxlen=64)


class Episode:
    _copied_at: tuple[int, ...] | None = None  # in a copy, the actions made before the copying

    def __init__(self, options: Options) -> None:
        self.options = options
        self._game: Game | None = None
        self.illegal_actions = [0] * SEATS
        self._paid: tuple[float, ...] = _NO_REWARDS
        self._warned = False

    def fields(self) -> dict[str, Any]:
        return {
            "options": dict(vars(self.options)),
            "game": self._game,
            "illegal_actions": self.illegal_actions,
            "paid": self._paid,
            "warned": self._warned,
        }

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Episode":
        episode = cls(Options(**fields["options"]))
        episode._game, episode.illegal_actions = fields["game"], fields["illegal_actions"]
        episode._paid, episode._warned = fields["paid"], fields["warned"]
        episode._copied_at = episode.game.actions if episode.started else None
        return episode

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
            copied = self._copied_at is not None and self._copied_at == self._game.actions
            if copied and deal is None:
                _warn_of_twins(game)
        else:
            game = Game(rules.game, rules.match, seed, deal, dealer, **rules.house_rules)
        self._game, self.illegal_actions, self._paid = game, [0] * SEATS, _NO_REWARDS
        self._copied_at = None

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

    def endings(self, out_of_steps: bool = False) -> tuple[bool, bool]:
        """Terminated and truncated."""
        if not self.game.is_over:
            return False, out_of_steps
        truncated = self.game.truncated
        return not truncated, truncated

    def render(self, since: int | None = None) -> str | np.ndarray | None:
        """With `since`, the trick that holds that seat's last card is shown too."""
        views = [self.game.view(seat) for seat in range(SEATS)]
        previous = next(reversed(self.game.history), None)
        return render(views, self.options.render_mode, since, previous)

    def show(self) -> None:
        """In "human" mode every change is shown without a call of `render`."""
        if self.options.render_mode == "human":
            self.render()


def _warn_of_twins(game: Game) -> None:
    """A copy that is reset before it has moved is one of a vector environment's tables."""
    start = game.seed, game.dealer, game.deal
    in_a_worker = multiprocessing.parent_process() is not None  # its twins are out of sight
    if start in _STARTED_BY_COPIES or in_a_worker:
        warnings.warn(
            "all copies of an environment that was already reset play the same deal in every"
            " episode. Copy it before its first reset(), as for SuperSuit's concat_vec_envs_v1,"
            " or reset each copy with a seed of its own.",
            stacklevel=4,
        )
    _STARTED_BY_COPIES.append(start)
