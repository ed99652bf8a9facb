"""The options that all environments share, and the spaces that follow from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from kozmaca_env.base.checks import as_number, one_of, spelled, whole_number
from kozmaca_env.encoding.layout import Field, layout, state_layout
from kozmaca_env.encoding.rewards import REWARDS
from kozmaca_env.games.rules import Rules
from kozmaca_env.render import RENDER_MODES

# The keys of the vector and the mask. `observation="flat"` is the bare vector.
OBSERVATION_KEYS = {"dict": ("observation", "action_mask"), "tianshou": ("obs", "mask")}
RENDERING: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 2}
_WORDS: dict[str, tuple[Any, ...]] = {  # the default first
    "reward": REWARDS,
    "illegal": ("replace", "raise"),
    "observation": (*OBSERVATION_KEYS, "flat"),
    "render_mode": (None, *RENDER_MODES),
}


@dataclass(frozen=True)
class Options:
    rules: Rules
    reward: str
    illegal: str
    observation: str
    render_mode: str | None
    max_steps: int | None = None  # so many steps truncate an episode

    @classmethod
    def of(cls, rules: Rules, *, max_steps: int | None = None, **words: str | None) -> "Options":
        """Checked options. The `words` are `reward`, `illegal`, `observation` and `render_mode`."""
        clean = {
            name: one_of(name, spelled(words.get(name, known[0]), known), known)
            for name, known in _WORDS.items()
        }
        return cls(rules, max_steps=max_steps, **clean)

    def observation_space(self, action_count: int) -> spaces.Space:
        vector = _box(layout(self.rules.game))
        if self.observation == "flat":
            return vector
        return spaces.Dict(self.package(vector, spaces.Box(0, 1, (action_count,), np.int8)))

    def state_space(self) -> spaces.Box:
        return _box(state_layout(self.rules.game))

    def package(self, vector: Any, mask: Any) -> Any:
        """The observation in the chosen form."""
        keys = OBSERVATION_KEYS.get(self.observation)
        return vector if keys is None else {keys[0]: vector, keys[1]: mask}

    def info(self, mask: np.ndarray, **counts: Any) -> dict[str, Any]:
        """An info, with the mask if the observation has no place for it."""
        return {**counts, "action_mask": mask} if self.observation == "flat" else counts


def step_limit(name: str, steps: Any) -> int | None:
    """A library's `max_cycles` or `max_episode_steps`. Both write -1 or None for no limit."""
    steps = as_number(steps)
    unlimited = steps is None or (isinstance(steps, int) and steps == -1)
    return None if unlimited else whole_number(name, steps, 1, 2**60)


def _box(fields: Iterable[Field]) -> spaces.Box:
    bounds = [(field.low, field.high) for field in fields for _ in range(field.size)]
    low, high = np.array(bounds, np.float32).T.copy()
    return spaces.Box(low, high, dtype=np.float32)
