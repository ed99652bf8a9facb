"""The expert: hard's best choices, each played out on deals that fit what the others have done."""

import hashlib
from typing import NamedTuple

import numpy as np

from kozmaca_env.base.cards import CARDS, SEATS, action_text
from kozmaca_env.base.errors import BadFile
from kozmaca_env.bots.base import Candidate, on_turn
from kozmaca_env.bots.belief import likely_deals
from kozmaca_env.bots.file import BotFile
from kozmaca_env.bots.lookahead import POINTS, following, stakes_of
from kozmaca_env.bots.trained import TrainedBot
from kozmaca_env.core.released_rows import to_released
from kozmaca_env.core.view import View, Views
from kozmaca_env.engine.state import HAND_OVER, MOST_CALLS, NONE, PLAY, Rows

MOST_SAMPLES = 2048

_MOST_CHOICES = 3
# A move that the policy rates lower is never made. Calls are few and weighty, so get more doubt.
_LEAST_CARD, _LEAST_CALL = 0.02, 0.001
_WHOLE_HAND = MOST_CALLS + 1 + CARDS


class _Settings(NamedTuple):
    samples: int
    depth: int  # choices played out; playing to the end adds more luck than it removes error
    trust: float  # the points that a unit of the policy's log-probability is worth
    trust_in_calls: float


_SETTINGS = {  # by feature version
    1: _Settings(samples=128, depth=4, trust=0.012, trust_in_calls=0.08),
    2: _Settings(samples=64, depth=2, trust=0.012, trust_in_calls=0.08),
}


class _Searched(NamedTuple):
    """Choices, best first."""

    actions: np.ndarray
    chances: np.ndarray
    points: np.ndarray


class ExpertBot(TrainedBot):
    """Its move depends only on its seed and the view, so batches and repeats agree."""

    def __init__(self, name: str, file: BotFile, samples: int | None, seed: int | None) -> None:
        super().__init__(name, file, seed)
        if self._critic is None or self._reader is None:
            raise BadFile(f"{name} needs the file of a hard bot")
        self._samples = samples or self._settings.samples
        self.version = f"{file.digest}-{self._samples}"

    @property
    def _settings(self) -> _Settings:
        return _SETTINGS[self._policy.kind.features]

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._salt = self._random.bytes(16)

    def _choose(self, views: Views) -> np.ndarray:
        slots, chances = self._slot_chances(views)
        actions = slots[np.arange(len(views)), chances.argmax(axis=1)]
        worth_it = chances >= _least_chance(views.rows)[:, None]
        for row in np.flatnonzero(worth_it.sum(axis=1) > 1):
            found = self._search(views[row : row + 1], slots[row], chances[row], worth_it[row])
            actions[row] = found.actions[0]
        return actions

    def candidates(self, view: View) -> list[Candidate]:
        """Up to three choices, best first, with hard's probabilities among them."""
        views = on_turn(Views.of([view]))
        [slots], [chances] = self._slot_chances(views)
        found = self._search(views, slots, chances, slots != NONE)
        shares = found.chances / found.chances.sum()
        return [
            Candidate(int(action), action_text(action), float(share), float(points))
            for action, share, points in zip(found.actions, shares, found.points, strict=True)
        ]

    def _search(
        self, view: Views, slots: np.ndarray, chances: np.ndarray, wanted: np.ndarray
    ) -> _Searched:
        """Play out the likeliest of the wanted slots."""
        assert self._reader is not None and self._critic is not None
        likeliest = np.flatnonzero(wanted)[np.argsort(-chances[wanted], kind="stable")]
        actions, chances = slots[likeliest[:_MOST_CHOICES]], chances[likeliest[:_MOST_CHOICES]]
        key = hashlib.sha256(self._salt + to_released(view.rows))
        random, belief = np.random.default_rng(list(key.digest())), self._policy.belief
        deals, weights = likely_deals(view.rows, belief, self._reader, self._samples, random)
        every_deal, features = (
            np.tile(np.arange(len(deals)), len(actions)),
            self._policy.kind.features,
        )
        lines = following(deals, every_deal, np.repeat(actions, len(deals)), features)
        playing, unlikely = view.rows[0]["phase"] == PLAY, chances < _least_chance(view.rows)
        if not playing and not self._critic.kind.contracts:
            # Such a critic has never seen where unlikely calls lead, so it is not asked.
            self._play_on(lines, np.repeat(unlikely, len(deals)), _WHOLE_HAND)
        expected = weights @ self._valued(lines).reshape(len(actions), len(deals), -1)
        trust = self._settings.trust if playing else self._settings.trust_in_calls
        stakes = stakes_of(view.rows, self._critic.kind, view.rules).ravel()
        order = np.lexsort((-(expected @ stakes + trust * np.log(chances + 1e-30)), unlikely))
        points = expected[order, POINTS * SEATS + view.rows[0]["observer"]] * view.rules.spec.unit
        return _Searched(actions=actions[order], chances=chances[order], points=points)

    def _valued(self, lines: Rows) -> np.ndarray:
        """Each line's expected outcomes: the critic's mean now and a few choices later."""
        now = self._outcomes(lines)
        self._play_on(lines, True, self._settings.depth)
        return (now + self._outcomes(lines)) / 2

    def _play_on(self, lines: Rows, which: np.ndarray | bool, choices: int) -> None:
        """Make hard's choices in these lines. Each seat plays from its own view of the deal."""
        for _ in range(choices):
            live = np.flatnonzero(which & (lines["phase"] != HAND_OVER))
            if not len(live):
                return
            slots, chances = self._policy.chances(lines.take(live))
            best = slots[np.arange(len(live)), chances.argmax(axis=1)]
            lines[live] = following(lines, live, best, self._policy.kind.features)


def _least_chance(rows: Rows) -> np.ndarray:
    return np.where(rows["phase"] == PLAY, _LEAST_CARD, _LEAST_CALL)
