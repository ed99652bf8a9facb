"""The expert: hard's best choices, each played out on deals that fit what the others have done."""

import hashlib
from typing import NamedTuple

import numpy as np

from kozmaca_env.base.cards import CARDS, SEATS, action_text
from kozmaca_env.base.errors import BadFile
from kozmaca_env.bots.base import Candidate, on_turn
from kozmaca_env.bots.belief import likely_deals
from kozmaca_env.bots.file import BotFile
from kozmaca_env.bots.lookahead import expected_points, following, margin_weights
from kozmaca_env.bots.network import Critic, Policy
from kozmaca_env.bots.slots import FULL_MEMORY
from kozmaca_env.bots.trained import TrainedBot, option_chances
from kozmaca_env.core.view import View, Views
from kozmaca_env.engine.state import HAND_OVER, MOST_CALLS, NONE, PLAY, Rows

SAMPLES = 128
MOST_SAMPLES = 2048

_DRAWN_A_SAMPLE = 64  # uniform deals drawn for each one that is played out
_MOST_CHOICES = 3
# A move that the policy rates lower is never made. Calls are few and weighty, so get more doubt.
_LEAST_CARD, _LEAST_CALL = 0.02, 0.001
_WHOLE_HAND = MOST_CALLS + 1 + CARDS
_DEPTH = 4  # choices played out; playing to the end adds more luck than it removes error
# The points that a unit of the policy's log-probability is worth.
_TRUST, _TRUST_IN_CALLS = 0.012, 0.08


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
        worth_it = chances >= _least_chance(views.rows)[:, None]
        for row in np.flatnonzero(worth_it.sum(axis=1) > 1):
            found = self._search(views[row : row + 1], options[row], chances[row], worth_it[row])
            actions[row] = found.actions[0]
        return actions

    def candidates(self, view: View) -> list[Candidate]:
        """Up to three choices, best first, with hard's probabilities among them."""
        views = on_turn(Views.of([view]))
        [options], [chances] = self._option_chances(views)
        found = self._search(views, options, chances, options != NONE)
        shares = found.chances / found.chances.sum()
        return [
            Candidate(int(action), action_text(action), float(share), float(points))
            for action, share, points in zip(found.actions, shares, found.points, strict=True)
        ]

    def _search(
        self, view: Views, options: np.ndarray, chances: np.ndarray, wanted: np.ndarray
    ) -> _Searched:
        """Play out the likeliest of the wanted options."""
        likeliest = np.flatnonzero(wanted)[np.argsort(-chances[wanted], kind="stable")]
        actions, chances = options[likeliest[:_MOST_CHOICES]], chances[likeliest[:_MOST_CHOICES]]
        seat, key = view.rows[0]["observer"], hashlib.sha256(self._salt + view.rows.tobytes())
        random = np.random.default_rng(list(key.digest()))
        drawn = _DRAWN_A_SAMPLE * self._samples
        deals, weights = likely_deals(view.rows, self._reader, drawn, self._samples, random)
        every_deal = np.tile(np.arange(len(deals)), len(actions))
        lines = following(deals, every_deal, np.repeat(actions, len(deals)))
        playing, unlikely = view.rows[0]["phase"] == PLAY, chances < _least_chance(view.rows)
        if not playing:  # the critic has never seen where such calls lead, so it is not asked
            self._play_on(lines, np.repeat(unlikely, len(deals)), _WHOLE_HAND)
        points = weights @ self._valued(lines).reshape(len(actions), len(deals), SEATS)
        trust = _TRUST if playing else _TRUST_IN_CALLS
        merit = points @ margin_weights(view.rules)[seat] + trust * np.log(chances + 1e-30)
        order = np.lexsort((-merit, unlikely))
        return _Searched(actions[order], chances[order], points[order, seat])

    def _valued(self, lines: Rows) -> np.ndarray:
        """Each line's expected points by seat: the critic's mean now and a few choices later."""
        now = self._points(lines)
        self._play_on(lines, True, _DEPTH)
        return (now + self._points(lines)) / 2

    def _play_on(self, lines: Rows, which: np.ndarray | bool, choices: int) -> None:
        """Make hard's choices in these lines. Each seat plays from its own view of the deal."""
        for _ in range(choices):
            live = np.flatnonzero(which & (lines["phase"] != HAND_OVER))
            if not len(live):
                return
            options, chances = option_chances(self._policy, lines.take(live))
            best = options[np.arange(len(live)), chances.argmax(axis=1)]
            lines[live] = following(lines, live, best)

    def _points(self, lines: Rows) -> np.ndarray:
        return expected_points(lines, lambda live: self._critic.above_par(lines.take(live)))


def _least_chance(rows: Rows) -> np.ndarray:
    return np.where(rows["phase"] == PLAY, _LEAST_CARD, _LEAST_CALL)
