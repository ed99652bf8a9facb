"""The batched single-seat environment as a Stable-Baselines3 `VecEnv`. Imports that library."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.envs.batched import BatchedSeatEnv

_COUNTS = ("score", "illegal_actions")


class SB3SeatEnv(VecEnv):
    """Flat observations, and `action_masks` where MaskablePPO looks for them.

    The tables are one environment, so attributes and reset options are the same for all.
    """

    def __init__(self, game: str, num_envs: int, **options: Any) -> None:
        for name in options.keys() & {"observation", "autoreset_mode"}:
            raise KozmacaError(f"{name} cannot be chosen: Stable-Baselines3 needs its own form")
        self._env = env = BatchedSeatEnv(num_envs, game, observation="flat", **options)
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> np.ndarray:
        options = self._options[0]
        if any(
            not np.array_equal(each.get(key), options.get(key))
            for each in self._options
            for key in ("deal", "dealer")
        ):
            raise KozmacaError("all tables take the same reset options")
        observations, _ = self._env.reset(seed=self._seeds[0], options=options)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, batch = self._env.step(self._actions)
        dones = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for table in np.flatnonzero(dones).tolist():
            infos[table] = {
                **{key: int(batch["final_info"][key][table]) for key in _COUNTS},
                "terminal_observation": batch["final_obs"][table],
                "TimeLimit.truncated": bool(truncated[table]),
            }
        return observations, rewards, dones, infos

    def action_masks(self) -> np.ndarray:
        return self._env.action_masks()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self._env.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        own = attr_name in ("observation_space", "action_space")  # one table's, not the batch's
        value = getattr(self if own else self._env, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise KozmacaError(f"{attr_name} can only be set for all tables at once")
        setattr(self._env, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in ("action_masks", "state", "render"):
            raise KozmacaError(f"env_method takes action_masks, state or render, not {method_name}")
        by_table = getattr(self._env, method_name)(*args, **kwargs)
        return [None if by_table is None else by_table[i] for i in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._env.close()
