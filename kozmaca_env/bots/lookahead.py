"""Playing on copies of tables, up to the next real choice, and counting the points there."""

from collections.abc import Callable

import numpy as np

from kozmaca_env.base.cards import SEATS
from kozmaca_env.bots.slots import play_forced
from kozmaca_env.engine.jit import kernel
from kozmaca_env.engine.scoring import hand_points
from kozmaca_env.engine.state import HAND_OVER, NONE, TABLE, TRICKS, Rows
from kozmaca_env.engine.step import apply
from kozmaca_env.games.rules import Rules


@kernel
def _write_following(rows: Rows, index: np.ndarray, actions: np.ndarray, out: Rows) -> None:
    for place in range(len(index)):
        out[place] = rows[index[place]]
        if actions[place] != NONE:
            apply(out[place], actions[place])
        play_forced(out[place])


@kernel
def _write_par(rows: Rows, out: np.ndarray) -> None:
    for row in range(len(rows)):
        table = rows[row]
        share = (TRICKS - table.play_count // SEATS) / SEATS
        for seat in range(SEATS):
            if table.phase == HAND_OVER:
                out[row, seat] = hand_points(table, seat)
            elif table.partnership:
                out[row, seat] = hand_points(table, seat) + 2 * share
            else:
                out[row, seat] = table.tricks[seat] + share


def following(rows: Rows, index: np.ndarray, actions: np.ndarray) -> Rows:
    """Copies of `rows[index]` after a legal action (or NONE) and the forced moves that follow."""
    out = np.empty(len(index), TABLE)
    _write_following(rows, np.array(index, np.int64), np.array(actions, np.int64), out)
    return out


def par(rows: Rows) -> np.ndarray:
    """Shape (n, 4): a finished hand's points, or else the tricks taken plus an even share of
    the rest. A critic predicts the difference from this."""
    out = np.empty((len(rows), SEATS), np.float32)
    _write_par(rows, out)
    return out


def from_mover(rows: Rows) -> np.ndarray:
    """Shape (n, 4): the seat numbers, starting with each table's mover."""
    return (rows["turn"][:, None] + np.arange(SEATS)) % SEATS


def expected_points(rows: Rows, critic: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Shape (n, 4), by seat. `critic(index)` is asked about the hands that are not over."""
    points, live = par(rows), np.flatnonzero(rows["phase"] != HAND_OVER)
    if len(live):
        points[live[:, None], from_mover(rows)[live]] += critic(live)
    return points


def margin_weights(rules: Rules) -> np.ndarray:
    """`points @ weights[seat]` is the seat's margin, in the units that the arena reports."""
    if rules.partnership:
        return np.array([[1, -1, 1, -1], [-1, 1, -1, 1]] * 2, np.float32) / 4
    return (4 * np.eye(SEATS, dtype=np.float32) - 1) / 3
