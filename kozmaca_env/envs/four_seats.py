"""What the AEC and parallel environments have in common."""

from typing import Any

import numpy as np
from gymnasium import spaces

from kozmaca_env.base.cards import SEATS
from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.core.game import Game
from kozmaca_env.encoding.observation import game_state
from kozmaca_env.envs.episode import Episode
from kozmaca_env.envs.options import RENDERING, Options
from kozmaca_env.games.rules import Rules

AGENTS = tuple(f"player_{seat}" for seat in range(SEATS))
SEAT_OF = {agent: seat for seat, agent in enumerate(AGENTS)}


def unknown_agent(agent: Any) -> KozmacaError:
    return KozmacaError(f"the agents are {', '.join(AGENTS)}, not {agent!r}")


class FourSeats:
    metadata = RENDERING
    _extra_actions = 0

    def __init__(
        self,
        game: str = "kozmaca",
        match: bool = False,
        reward: str = "points",
        illegal: str = "replace",
        render_mode: str | None = None,
        *,
        observation: str = "dict",
        **house_rules: Any,
    ) -> None:
        rules = Rules.of(game, match, **house_rules)
        self._options = Options(rules, reward, illegal, observation, render_mode)
        self._episode = Episode(self._options)
        self._action_count = count = rules.action_count + self._extra_actions
        self.metadata = {**RENDERING, "name": f"{game}_v0", "is_parallelizable": False}
        self.render_mode = render_mode
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self.observation_spaces = dict.fromkeys(AGENTS, self._options.observation_space(count))
        # A space each, so that seeding one agent's leaves the others' alone.
        self.action_spaces: dict[str, spaces.Space] = {
            agent: spaces.Discrete(count) for agent in AGENTS
        }
        self.state_space = self._options.state_space()

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    @property
    def game(self) -> Game:
        """The episode's game, to read: `game.view(seat)` is what a bot takes."""
        return self._episode.game

    @property
    def teams(self) -> dict[str, list[str]]:
        """The agents of each side, in the form of TorchRL's `group_map`."""
        sides = 2 if self._options.rules.partnership else SEATS
        return {f"team_{side}": list(AGENTS[side::sides]) for side in range(sides)}

    def state(self) -> np.ndarray:
        """All four hands and everything public, for a centralised critic."""
        return game_state(self.game)

    def render(self) -> str | np.ndarray | None:
        return self._episode.render()

    def close(self) -> None:
        """There is nothing to release."""
