"""The three rewards, each as what a seat has earned so far. A step pays the difference."""

import numpy as np

from kozmaca_env.base.cards import SEATS
from kozmaca_env.base.checks import one_of
from kozmaca_env.core.batch import Batch
from kozmaca_env.core.game import Game
from kozmaca_env.engine.jit import Direct, hot, kernel
from kozmaca_env.engine.scoring import best_total, leading_seats, score
from kozmaca_env.engine.state import FINISHED, Rows, Table

REWARDS = ("points", "margin", "win")
POINTS, MARGIN, WIN = range(3)

_MODES = {name: mode for mode, name in enumerate(REWARDS)}


def reward_mode(reward: str) -> int:
    return _MODES[one_of("reward", reward, REWARDS)]


@hot
def _stake(table: Table, seat: int, mode: int) -> float:
    """The seat's score, or for "win" its side's share of the win."""
    if mode != WIN:
        return float(score(table, seat))
    if table.phase != FINISHED or table.totals[seat] != best_total(table):
        return 0.0
    return (2.0 if table.partnership else 1.0) / leading_seats(table)


@hot
def earned(table: Table, mode: int) -> tuple[float, float, float, float]:
    """Each seat's reward so far. "margin" and "win" subtract the opponents' mean."""
    a, b = _stake(table, 0, mode), _stake(table, 1, mode)
    c, d = _stake(table, 2, mode), _stake(table, 3, mode)
    if mode == POINTS:
        return a, b, c, d
    if table.partnership:
        return a - b, b - a, a - b, b - a
    total = a + b + c + d
    return (4 * a - total) / 3, (4 * b - total) / 3, (4 * c - total) / 3, (4 * d - total) / 3


@kernel
def _first_returns(rows: Rows, mode: int) -> tuple[float, float, float, float]:
    return earned(rows[0], mode)


@kernel
def _write_returns(rows: Rows, mode: int, out: np.ndarray) -> None:
    for row in range(len(rows)):
        out[row, 0], out[row, 1], out[row, 2], out[row, 3] = earned(rows[row], mode)


_FIRST_RETURNS = Direct(_first_returns)


def game_returns(game: Game, reward: str) -> tuple[float, float, float, float]:
    return _FIRST_RETURNS.call(game._rows, _MODES[reward])


def table_returns(tables: Batch, reward: str) -> np.ndarray:
    out = np.empty((len(tables), SEATS), np.float32)
    _write_returns(tables.rows, _MODES[reward], out)
    return out
