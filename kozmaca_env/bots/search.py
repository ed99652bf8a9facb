"""The expert: hard's best choices, each played out on deals that fit what the others have done."""

import hashlib
from typing import NamedTuple

import numpy as np

from kozmaca_env.bots.base import Candidate, on_turn
from kozmaca_env.bots.belief import likely_deals
from kozmaca_env.bots.file import BotFile
from kozmaca_env.bots.lookahead import following, from_mover, margin_weights, par
from kozmaca_env.bots.network import Critic, Policy
from kozmaca_env.bots.options import FULL_MEMORY
from kozmaca_env.bots.trained import TrainedBot, option_chances
from kozmaca_env.cards import SEATS, action_text
from kozmaca_env.engine.state import HAND_OVER, Rows
from kozmaca_env.errors import BadFile
from kozmaca_env.view import View, Views

SAMPLES = 128
MOST_SAMPLES = 4096

_DRAWN_A_SAMPLE = 16  # uniform deals drawn for each one that is played out
_MOST_CHOICES = 3
_LEAST_CHANCE = 0.01  # a choice that the policy rates lower is not worth the time
# The critic values a line after this many further choices. Playing to the end adds more luck than
# it removes error.
_DEPTHS = (4, 8)
_TRUST = 0.01  # the points that a unit of the policy's log-probability is worth


class _Searched(NamedTuple):
    """Choices, best first."""

    actions: np.ndarray
    chances: np.ndarray
    points: np.ndarray


class ExpertBot(TrainedBot):
    """Its move depends only on its seed and the view, so batches and repeats agree."""

    def __init__(self, name: str, file: BotFile, samples: int, seed: int | None) -> None:
        super().__init__(name, file, seed)
        if file.about.critic is None or file.about.reader is None:
            raise BadFile(f"{name} needs the file of a hard bot")
        self._critic = Critic(file.about.critic, file.critic)
        self._reader = Policy(file.about.reader, file.reader, FULL_MEMORY)
        self._samples, self.version = samples, f"{file.digest}-{samples}"

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._salt = self._random.bytes(16)

    def _choose(self, views: Views) -> np.ndarray:
        options, chances = self._option_chances(views)
        actions = options[np.arange(len(views)), chances.argmax(axis=1)]
        for row in np.flatnonzero((chances >= _LEAST_CHANCE).sum(axis=1) > 1):
            choices = _shortlist(chances[row], _LEAST_CHANCE)
            found = self._search(views[row : row + 1], options[row, choices], chances[row, choices])
            actions[row] = found.actions[0]
        return actions

    def candidates(self, view: View) -> list[Candidate]:
        """The searched choices, best first, with hard's probabilities among them."""
        views = on_turn(Views.of([view]))
        [options], [chances] = self._option_chances(views)
        choices = _shortlist(chances, 0)
        found = self._search(views, options[choices], chances[choices])
        shares = found.chances / found.chances.sum()
        return [
            Candidate(int(action), action_text(action), float(share), float(points))
            for action, share, points in zip(found.actions, shares, found.points, strict=True)
        ]

    def _search(self, view: Views, actions: np.ndarray, chances: np.ndarray) -> _Searched:
        seat, key = view.rows[0]["observer"], hashlib.sha256(self._salt + view.rows.tobytes())
        random = np.random.default_rng(list(key.digest()))
        drawn = _DRAWN_A_SAMPLE * self._samples
        deals, weights = likely_deals(view.rows, self._reader, drawn, self._samples, random)
        every_deal = np.tile(np.arange(len(deals)), len(actions))
        lines = following(deals, every_deal, np.repeat(actions, len(deals)))
        points = weights @ self._played_out(lines).reshape(len(actions), len(deals), SEATS)
        merit = points @ margin_weights(view.rules)[seat] + _TRUST * np.log(chances)
        order = np.lexsort((-merit, chances < _LEAST_CHANCE))
        return _Searched(actions[order], chances[order], points[order, seat])

    def _played_out(self, lines: Rows) -> np.ndarray:
        """Each line's expected points by seat. Every seat plays from its own view of the deal."""
        points = np.zeros((len(lines), SEATS))
        for depth in range(1, max(_DEPTHS) + 1):
            live = np.flatnonzero(lines["phase"] != HAND_OVER)
            options, chances = option_chances(self._policy, lines.take(live))
            best = options[np.arange(len(live)), chances.argmax(axis=1)]
            lines[live] = following(lines, live, best)
            if depth in _DEPTHS:
                points += par(lines)
                live = np.flatnonzero(lines["phase"] != HAND_OVER)
                unfinished = lines.take(live)
                points[live[:, None], from_mover(unfinished)] += self._critic.above_par(unfinished)
        return points / len(_DEPTHS)


def _shortlist(chances: np.ndarray, least: float) -> np.ndarray:
    likeliest = np.argsort(-chances, kind="stable")[:_MOST_CHOICES]
    return likeliest[(chances[likeliest] >= least) & (chances[likeliest] > 0)]
