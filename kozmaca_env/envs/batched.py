"""The Gymnasium vector environment: many single-seat tables in one array."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from kozmaca_env.base.cards import SEATS
from kozmaca_env.base.checks import one_of, seed_or_fresh, whole_number, whole_numbers, within
from kozmaca_env.base.errors import IllegalAction, KozmacaError
from kozmaca_env.core.batch import MOST_TABLES, Batch
from kozmaca_env.core.rows import deal_sets, seat_number
from kozmaca_env.encoding.observation import observe_views, table_states
from kozmaca_env.encoding.rewards import table_returns
from kozmaca_env.engine import api
from kozmaca_env.envs.opponents import LEARNER, Company
from kozmaca_env.envs.options import RENDERING, Options, reset_options
from kozmaca_env.envs.steps import NoEpisode, warn_replaced
from kozmaca_env.games.rules import Rules
from kozmaca_env.render import render

Infos = dict[str, Any]


class BatchedSeatEnv(VectorEnv):
    """`num_envs` single-seat environments, with their options, and no Python loop over them.

    By default a finished table starts its next episode in the same step, so that the policy never
    meets an all-zero mask.
    """

    def __init__(
        self,
        num_envs: int = 1,
        game: str = "kozmaca",
        *,
        opponent: Any = "heuristic",
        partner: Any = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        match: bool = False,
        reward: str = "points",
        illegal: str = "replace",
        render_mode: str | None = None,
        observation: str = "dict",
        **house_rules: Any,
    ) -> None:
        self.num_envs = count = whole_number("num_envs", num_envs, 1, MOST_TABLES)
        rules = Rules.of(game, match, **house_rules)
        self._options = Options(rules, reward, illegal, observation, render_mode)
        self._company = Company(rules, opponent, partner)
        if not isinstance(autoreset_mode, AutoresetMode):
            values = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(one_of("autoreset_mode", autoreset_mode, values))
        self.autoreset_mode = autoreset_mode
        self.metadata = {**RENDERING, "autoreset_mode": autoreset_mode}
        self.render_mode = render_mode
        self.single_observation_space = self._options.observation_space(rules.action_count)
        self.single_action_space = spaces.Discrete(rules.action_count)
        self.single_state_space = self._options.state_space()
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)

        self._started: Batch | None = None
        self._everyone = np.arange(count)
        self._masks = np.zeros((count, rules.action_count), bool)
        self._paid = np.zeros(count, np.float32)
        self._illegal_actions = np.zeros(count, np.int64)
        self._warned = False

    @property
    def _tables(self) -> Batch:
        if self._started is None:
            raise NoEpisode
        return self._started

    def reset(
        self,
        *,
        seed: int | Sequence[int] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Infos]:
        """Start episodes. `options` may hold a `deal`, a `dealer` and a `reset_mask`.

        With a list of seeds, table i is dealt as the single environment is with seed i of it.
        """
        chosen = reset_options(options)
        index = self._chosen_tables(chosen.get("reset_mask"))
        arrangement = _arrangement(chosen)
        if seed is None and self._started is not None:
            self._started.restart(index)
        else:
            self._seed(seed, index)
        if arrangement:
            rows = self._tables.rows[index]
            for field, value in arrangement.items():
                rows[field] = value
            api.open_hands(rows)
            self._tables.rows[index] = rows
        self._open(index)
        return self._report()

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, Infos]:
        """Make one action at each table, or raise and change none."""
        tables, mode = self._tables, self.autoreset_mode
        resting = tables.is_over
        # A bot that raised leaves the turn with its own seat.
        if (tables.turn > LEARNER).any():
            raise NoEpisode
        if mode is not AutoresetMode.NEXT_STEP and resting.any():
            raise NoEpisode(f"table {resting.argmax()} is over: reset it with a `reset_mask`")
        playing = np.flatnonzero(~resting)
        tables.play(self._legal(actions, playing), playing)
        self._company.play_to_learner(tables)

        earned = table_returns(tables, self._options.reward)[:, LEARNER]
        rewards, self._paid = earned - self._paid, earned.copy()
        done = tables.is_over & ~resting
        truncated = tables.truncated & done
        same_step = mode is AutoresetMode.SAME_STEP
        finals = self._finals(done) if same_step and done.any() else {}
        restarting = np.flatnonzero(done if same_step else resting)
        if restarting.size:
            tables.restart(restarting)
            self._open(restarting)
        observations, infos = self._report()
        return observations, rewards, done & ~truncated, truncated, infos | finals

    def action_masks(self) -> np.ndarray:
        """The learner's legal actions at each table, as booleans."""
        if self._started is None:
            raise NoEpisode
        return self._masks.copy()

    def state(self) -> np.ndarray:
        """Each table's four hands and everything public, for a centralised critic."""
        return table_states(self._tables)

    def render(self) -> Any:
        """One frame or text for each table."""
        by_seat = [self._tables.views(None, np.full(self.num_envs, s)) for s in range(SEATS)]
        frames = tuple(render(views, self.render_mode) for views in zip(*by_seat, strict=True))
        return None if frames[0] is None else frames

    def _chosen_tables(self, reset_mask: Any) -> np.ndarray:
        if reset_mask is None:
            return self._everyone
        reset_mask = np.asarray(reset_mask)
        if reset_mask.dtype != bool or reset_mask.shape != (self.num_envs,):
            raise KozmacaError(f"reset_mask must be {self.num_envs} booleans")
        if self._started is None and not reset_mask.all():
            raise NoEpisode("the first reset() must start every table")
        return np.flatnonzero(reset_mask)

    def _seed(self, seed: Any, index: np.ndarray) -> None:
        rules = self._options.rules
        if isinstance(seed, list | tuple):
            if len(seed) != self.num_envs:
                raise KozmacaError(f"expected one seed or {self.num_envs}, not {len(seed)}")
            seeds = [seed_or_fresh(each) for each in seed]
            rows = np.concatenate([Batch(rules, 1, each).rows for each in seeds])
            fresh, seed = Batch.from_rows(rules, rows), seeds[0]
        else:
            seed = int(self.np_random.integers(2**53)) if seed is None else seed_or_fresh(seed)
            fresh = Batch(rules, self.num_envs, seed)
        if self._started is None:
            self._started = fresh
        else:
            self._started.rows[index] = fresh.rows[index]
        super().reset(seed=seed)
        self._company.reseed(self.np_random)

    def _open(self, index: np.ndarray) -> None:
        """Bring freshly dealt tables to the learner's first turn, which every deal has."""
        self._paid[index] = self._illegal_actions[index] = 0
        self._company.play_to_learner(self._tables)

    def _legal(self, actions: Any, playing: np.ndarray) -> np.ndarray:
        """The actions of the tables in play, with illegal ones replaced if that is the option."""
        column = getattr(actions, "shape", None) == (self.num_envs, 1)
        actions = whole_numbers("actions", actions[:, 0] if column else actions, (self.num_envs,))
        actions = within("an action", actions, self._options.rules.action_count)[playing]
        illegal = ~self._masks[playing, actions]
        if self._options.illegal == "replace" and illegal.any():
            if not self._warned:
                try:
                    self._tables.legal(actions, playing)
                except IllegalAction as foul:
                    warn_replaced(foul)
                self._warned = True
            actions[illegal] = self._masks[playing[illegal]].argmax(axis=1)
            self._illegal_actions[playing[illegal]] += 1
        return actions

    def _observe(self, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return observe_views(self._tables.views(index, np.full(len(index), LEARNER)))

    def _infos(self, masks: np.ndarray, present: np.ndarray) -> Infos:
        """Gymnasium's form: under "_key", which tables have a value for "key"."""
        infos = self._options.info(
            masks,
            illegal_actions=self._illegal_actions * present,
            score=self._tables.scores[:, LEARNER] * present,
        )
        return infos | {f"_{key}": present.copy() for key in infos}

    def _report(self) -> tuple[Any, Infos]:
        vectors, masks = self._observe(self._everyone)
        self._masks = masks.astype(bool)
        if self.render_mode == "human":
            self.render()
        infos = self._infos(masks, np.ones(self.num_envs, bool))
        return self._options.package(vectors, masks), infos

    def _finals(self, done: np.ndarray) -> Infos:
        """The last observations and infos of the episodes that ended, in Gymnasium's form."""
        index = np.flatnonzero(done)
        last = np.full(self.num_envs, None, object)
        packaged = map(self._options.package, *self._observe(index))
        last[index] = np.fromiter(packaged, object, len(index))
        return {
            "final_obs": last,
            "_final_obs": done.copy(),
            "final_info": self._infos(np.zeros(self._masks.shape, np.int8), done),
            "_final_info": done.copy(),
        }


def _arrangement(options: Mapping[str, Any]) -> dict[str, Any]:
    """The chosen deal and dealer, checked, by the fields of a row that they set."""
    fields: dict[str, Any] = {}
    if options.get("deal") is not None:
        fields["held"] = deal_sets(options["deal"])
    if options.get("dealer") is not None:
        fields["dealer"] = seat_number("dealer", options["dealer"])
    return fields
