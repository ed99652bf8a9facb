"""Self-play that asks the critic about every option, not only the one that was played.

At each real choice the engine plays each likely option on a copy of the table, and a critic that
sees all four hands values the result. The policy learns from all of these values, so the luck of
which option was drawn drops out of its gradient and out of the critic's targets.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kozmaca_env.base.cards import SEATS
from kozmaca_env.bots.base import Bot
from kozmaca_env.bots.features import COMMON, critic_inputs, policy_inputs
from kozmaca_env.bots.lookahead import expected_points, following, from_mover, margin_weights, par
from kozmaca_env.bots.slots import FULL_MEMORY, options_of
from kozmaca_env.bots.trained import draw_columns
from kozmaca_env.core.batch import Batch as Tables
from kozmaca_env.engine.state import AUCTION, HAND_OVER, NONE, Rows
from kozmaca_env.games.rules import Rules
from kozmaca_training.config import Learning
from kozmaca_training.hardware import Hardware
from kozmaca_training.network import Network, masked

# A call swings several times the points that a card does. At full weight the bidding sets hard
# before the cards are played well enough to make any contract but the lowest.
_CALL_SCALE = 0.15


class Batch(NamedTuple):
    """One row for each choice. The suits' inputs have their rows on the second axis."""

    policy_suits: Tensor
    policy_common: Tensor
    critic_suits: Tensor
    critic_common: Tensor
    offered: Tensor  # by option
    advantages: Tensor  # by option: the critic's margin for the mover, less the policy's mean
    played: Tensor
    played_chance: Tensor
    learning: Tensor  # false where a frozen bot moved
    surprise: Tensor  # how much better the played option turned out than the critic said
    targets: Tensor  # for the critic

    def take(self, rows: Tensor) -> "Batch":
        return Batch(*(field.index_select(_row_axis(field), rows) for field in self))


def _row_axis(field: Tensor) -> int:
    return 1 if field.ndim == 3 else 0


@dataclass
class _Turn:
    """One choice at each unfinished table."""

    tables: np.ndarray
    rows: Rows
    expected: np.ndarray  # points by seat, over the policy's options
    promised: np.ndarray  # points by seat, after the played option
    fields: tuple[Tensor, ...]  # a Batch up to `surprise`


def first_choices(rules: Rules, hands: int, random: np.random.Generator) -> Rows:
    """Fresh deals, each at its first real choice."""
    rows = Tables(rules, hands, int(random.integers(2**63))).rows
    rows = following(rows, np.arange(hands), np.full(hands, NONE))
    return rows.take(np.flatnonzero(rows["phase"] != HAND_OVER))


@dataclass
class SelfPlay:
    rules: Rules
    settings: Learning
    hardware: Hardware
    policy: Network
    critic: Network
    opponent: Bot | None = None  # a frozen bot for every seat but one side's

    def play(self, hands: int, random: np.random.Generator, trace: float) -> Batch:
        """`trace` is the share of each surprise that is passed back to the choice before."""
        if self.opponent:
            self.opponent.reseed(int(random.integers(2**63)))
        rows, turns = first_choices(self.rules, hands, random), []
        tables = np.arange(len(rows))
        with torch.no_grad(), self.hardware.autocast():
            while len(rows):
                turn, rows = self._choose(tables, rows, random)
                turns.append(turn)
                unfinished = np.flatnonzero(rows["phase"] != HAND_OVER)
                tables, rows = tables[unfinished], rows.take(unfinished)
        columns = zip(*(turn.fields for turn in turns), strict=True)
        fields = [torch.cat(column, _row_axis(column[0])) for column in columns]
        return Batch(*fields, *map(self.hardware.tensor, self._look_back(turns, trace)))

    def _frozen(self, tables: np.ndarray, rows: Rows) -> np.ndarray:
        """Shape (n, 4), seats from the mover. The learning side goes round with the table."""
        sides = 2 if self.rules.partnership else SEATS
        return (from_mover(rows) % sides != tables[:, None] % sides) & (self.opponent is not None)

    def _stakes(self, rows: Rows) -> np.ndarray:
        """Shape (n, 4): what a point for each seat is worth to the mover's policy."""
        scale = np.where(rows["phase"] == AUCTION, _CALL_SCALE, 1).astype(np.float32)
        return margin_weights(self.rules)[rows["turn"]] * scale[:, None]

    def _critic_inputs(self, tables: np.ndarray, rows: Rows) -> tuple[Tensor, Tensor]:
        inputs = critic_inputs(rows)
        if self.opponent:
            inputs.common[:, COMMON.frozen : COMMON.frozen + SEATS] = self._frozen(tables, rows)
        return self.hardware.inputs(inputs)

    def _points(self, tables: np.ndarray, rows: Rows) -> np.ndarray:
        def above_par(live: np.ndarray) -> np.ndarray:
            inputs = self._critic_inputs(tables[live], rows.take(live))
            return self.hardware.infer(self.critic, *inputs).cpu().numpy()

        return expected_points(rows, above_par)

    def _choose(
        self, tables: np.ndarray, rows: Rows, random: np.random.Generator
    ) -> tuple[_Turn, Rows]:
        hardware, everyone = self.hardware, np.arange(len(rows))
        inputs = hardware.inputs(policy_inputs(rows, FULL_MEMORY))
        options = options_of(rows, FULL_MEMORY)
        offered = hardware.tensor(options != NONE)
        chances = masked(hardware.infer(self.policy, *inputs), offered).softmax(1).cpu().numpy()
        learning = ~self._frozen(tables, rows)[:, 0]
        if self.opponent and len(frozen := np.flatnonzero(~learning)):
            # Its action need not be one of the options, so it takes the first one's place.
            views = Tables.from_rows(self.rules, rows).views(frozen)
            chances[frozen] = 0
            chances[frozen, 0], options[frozen, 0] = 1, self.opponent.act_many(views)
        played = draw_columns(chances, random)

        # An option too unlikely to be tried counts as average, until entropy lifts it again.
        tried = chances > self.settings.least_chance
        tried[everyone, played] = True
        parent, option = np.nonzero(tried)
        after = following(rows, parent, options[parent, option])
        points = self._points(tables[parent], after)

        weight, starts = chances[parent, option][:, None], np.searchsorted(parent, everyone)
        expected = np.add.reduceat(weight * points, starts) / np.add.reduceat(weight, starts)
        movers = self._stakes(rows)[parent]
        advantages = np.zeros_like(chances)
        advantages[parent, option] = ((points - expected[parent]) * movers).sum(axis=1)

        taken = np.flatnonzero(option == played[parent])
        arrays = advantages, played, chances[everyone, played], learning
        fields = *inputs, *self._critic_inputs(tables, rows), offered, *map(hardware.tensor, arrays)
        return _Turn(tables, rows, expected, points[taken], fields), after.take(taken)

    def _look_back(self, turns: list[_Turn], trace: float) -> tuple[np.ndarray, np.ndarray]:
        """Each choice's surprise and critic's target, from the last choice to the first."""
        later = np.full((len(turns[0].tables), SEATS), np.nan, np.float32)
        surprises, targets = [], []
        for turn in reversed(turns):
            # A hand's last choice has nothing later: its promised points were exact.
            surprise = np.nan_to_num(later[turn.tables] - turn.promised)
            later[turn.tables] = points = turn.expected + trace * surprise
            surprises.append((surprise * self._stakes(turn.rows)).sum(axis=1))
            targets.append(np.take_along_axis(points - par(turn.rows), from_mover(turn.rows), 1))
        return np.concatenate(surprises[::-1]), np.concatenate(targets[::-1])
