"""Many tables stepped at once, all four seats, for self-play."""

from typing import Any, NamedTuple

import numpy as np

from kozmaca_env.base.cards import CARDS, SEATS
from kozmaca_env.base.checks import seed_or_fresh, whole_number, whole_numbers
from kozmaca_env.core.batch import Batch
from kozmaca_env.core.rows import RANDOM_PLAY, streams
from kozmaca_env.core.view import Views
from kozmaca_env.encoding.observation import (
    SIZES,
    observe_views,
    table_states,
    write_choices,
    write_observations,
)
from kozmaca_env.encoding.rewards import earned, reward_mode
from kozmaca_env.engine.bits import nth, size
from kozmaca_env.engine.deal import open_game
from kozmaca_env.engine.jit import kernel
from kozmaca_env.engine.rng import next_word
from kozmaca_env.engine.state import NONE, TRUNCATED, Rows
from kozmaca_env.engine.step import choices, step
from kozmaca_env.engine.threads import core_count, in_slices
from kozmaca_env.games.rules import Rules

_NOTHING = (0.0,) * SEATS
_TABLES_A_THREAD = 2048  # with fewer, waking a thread costs more than it saves


class Step(NamedTuple):
    """The tables after a step. Where `done`, the first three already show the next game."""

    observation: np.ndarray  # float32 (n, size), each mover's
    action_mask: np.ndarray  # int8 (n, actions)
    seat: np.ndarray  # int64 (n,), the mover
    rewards: np.ndarray  # float32 (n, 4), by seat
    done: np.ndarray  # bool (n,): the action ended a game
    truncated: np.ndarray  # bool (n,): it ended at `max_deals`, without a result


# A `menus` array keeps each table's `choices`, which the mask, the check of the action and the
# random action would otherwise each work out again.


@kernel
def _write_menus(rows: Rows, menus: np.ndarray) -> None:
    for row in range(len(rows)):
        menus[row, 0], menus[row, 1] = choices(rows[row])


@kernel
def _on_the_menu(menus: np.ndarray, actions: np.ndarray) -> bool:
    legal = True
    for row in range(len(menus)):
        place = actions[row] - menus[row, 0]
        legal &= (place >= 0) & (place < CARDS) & (menus[row, 1] >> (place & 63) & 1 == 1)
    return legal


@kernel
def _draw_actions(menus: np.ndarray, streams: np.ndarray, actions: np.ndarray) -> None:
    flat = menus.reshape(-1)
    for row in range(len(actions)):
        first, bits = flat[2 * row], flat[2 * row + 1]
        streams[row], word = next_word(streams[row])
        # Uniform to within 2 ** -52, and unlike `draw` the compiler can vectorise it.
        place = np.int64(word >> np.uint64(8)) * size(bits) >> 56
        actions[row] = first + nth(bits, place)


@kernel
def _step_tables(
    rows: Rows,
    menus: np.ndarray,
    actions: np.ndarray,
    mode: int,
    start: int,
    stop: int,
    *out: np.ndarray,
) -> None:
    masks, seats, rewards, done, truncated = out
    for row in range(start, stop):
        table = rows[row]
        pays = table.play_count % SEATS == SEATS - 1  # only a trick's last card earns anything
        before = earned(table, mode) if pays else _NOTHING
        step(table, actions[row])
        after = earned(table, mode) if pays else _NOTHING
        for seat in range(SEATS):
            rewards[row, seat] = after[seat] - before[seat]
        done[row], truncated[row] = table.turn == NONE, table.phase == TRUNCATED
        if done[row]:
            open_game(table)
        seats[row] = table.turn
        menus[row, 0], menus[row, 1] = first, bits = choices(table)
        write_choices(table, first, bits, masks, row * masks.shape[1])


class VectorGame:
    """`tables` games side by side. A finished table deals again in the same step.

    Each table has its own random stream, so neither the number of tables nor of `threads`
    changes its deals. Other keywords are house rules.
    """

    def __init__(
        self,
        game: str = "kozmaca",
        tables: int = 1024,
        seed: int | None = None,
        *,
        match: bool = False,
        reward: str = "points",
        threads: int | None = None,
        **house_rules: Any,
    ) -> None:
        self.rules = Rules.of(game, match, **house_rules)
        self._mode = reward_mode(reward)
        self._seed(tables, seed)
        most = core_count() if threads is None else whole_number("threads", threads, 1, 1024)
        self._threads = max(1, min(most, len(self) // _TABLES_A_THREAD))

    def _seed(self, count: int, seed: int | None) -> None:
        seed = seed_or_fresh(seed)
        self._tables = Batch(self.rules, count, seed)
        self._play_streams = streams(seed, RANDOM_PLAY, len(self))
        self._menus = np.empty((len(self), 2), np.int64)
        _write_menus(self._tables.rows, self._menus)
        self._fresh = True

    def __len__(self) -> int:
        return len(self._tables)

    def reset(self, seed: int | None = None) -> Step:
        """Start a new game at every table. Without a seed the streams continue."""
        if seed is not None:
            self._seed(len(self), seed)
        elif not self._fresh:
            self._tables.restart()
            _write_menus(self._tables.rows, self._menus)
        self._fresh = False
        count = len(self)
        rewards = np.zeros((count, SEATS), np.float32)
        flags = np.zeros(count, bool), np.zeros(count, bool)
        return Step(*observe_views(self.views()), self._tables.turn, rewards, *flags)

    def step(self, actions: Any) -> Step:
        """Make one action at each table, or raise and change none. The arrays are new ones."""
        rows, count = self._tables.rows, len(self)
        actions = whole_numbers("actions", actions, (count,))
        if not _on_the_menu(self._menus, actions):
            self._tables.legal(actions)  # raises, naming the table and the rule
        self._fresh = False
        out = Step(
            np.empty((count, SIZES[self.rules.game]), np.float32),
            np.empty((count, self.rules.action_count), np.int8),
            np.empty(count, np.int64),
            np.empty((count, SEATS), np.float32),
            np.empty(count, bool),
            np.empty(count, bool),
        )

        def work(start: int, stop: int) -> None:
            _step_tables(rows, self._menus, actions, self._mode, start, stop, *out[1:])
            write_observations(rows, out.seat, out.observation, start, stop)

        in_slices(work, count, self._threads)
        return out

    def random_actions(self) -> np.ndarray:
        """A uniform legal action for each table. Drawing them does not change the deals."""
        actions = np.empty(len(self), np.int64)
        _draw_actions(self._menus, self._play_streams, actions)
        return actions

    def views(self) -> Views:
        """The movers' views, for `bot.act_many`."""
        return self._tables.views()

    def state(self) -> np.ndarray:
        """Each table's `state()`, with all four hands, for a centralised critic."""
        return table_states(self._tables)
