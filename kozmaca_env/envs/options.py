"""The options that all environments share, and the spaces that follow from them."""

import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from kozmaca_env.base.checks import one_of
from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.encoding.layout import Field, layout, state_layout
from kozmaca_env.encoding.rewards import REWARDS
from kozmaca_env.games.rules import Rules
from kozmaca_env.render import RENDER_MODES

# For each `observation=`, the keys of the vector and the mask. "flat" is the bare vector.
OBSERVATION_KEYS = {
    "dict": ("observation", "action_mask"),
    "tianshou": ("obs", "mask"),
    "flat": None,
}
RENDERING: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 2}


@dataclass(frozen=True)
class Options:
    rules: Rules
    reward: str
    illegal: str
    observation: str
    render_mode: str | None

    def __post_init__(self) -> None:
        one_of("reward", self.reward, REWARDS)
        one_of("illegal", self.illegal, ("replace", "raise"))
        one_of("observation", self.observation, tuple(OBSERVATION_KEYS))
        one_of("render_mode", self.render_mode, (None, *RENDER_MODES))

    def observation_space(self, action_count: int) -> spaces.Space:
        vector = _box(layout(self.rules.game))
        if self.observation == "flat":
            return vector
        return spaces.Dict(self.package(vector, spaces.Box(0, 1, (action_count,), np.int8)))

    def state_space(self) -> spaces.Box:
        return _box(state_layout(self.rules.game))

    def package(self, vector: Any, mask: Any) -> Any:
        """The observation in the chosen form."""
        keys = OBSERVATION_KEYS[self.observation]
        return vector if keys is None else {keys[0]: vector, keys[1]: mask}

    def info(self, mask: np.ndarray, **counts: Any) -> dict[str, Any]:
        """An info, with the mask if the observation has no place for it."""
        return {**counts, "action_mask": mask} if self.observation == "flat" else counts


def reset_options(options: Any) -> Mapping[str, Any]:
    """What `reset` was given. Unknown keys are let through: PettingZoo's checker sends one."""
    if options is not None and not isinstance(options, Mapping):
        raise KozmacaError(f"options must be a dict, not {reprlib.repr(options)}")
    return options or {}


def _box(fields: Iterable[Field]) -> spaces.Box:
    bounds = [(field.low, field.high) for field in fields for _ in range(field.size)]
    low, high = np.array(bounds, np.float32).T.copy()
    return spaces.Box(low, high, dtype=np.float32)
