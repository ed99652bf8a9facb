"""The PettingZoo AEC environment.

It checks the order of calls itself, as PettingZoo's `OrderEnforcingWrapper` would take most of
the time of a step.
"""

from collections.abc import Iterator
from typing import Any

from pettingzoo import AECEnv

from kozmaca_env.envs.episode import NO_REWARDS
from kozmaca_env.envs.four_seats import AGENTS, SEAT_OF, FourSeats, unknown_agent
from kozmaca_env.envs.steps import NoEpisode, action_number
from kozmaca_env.errors import KozmacaError
from kozmaca_env.observation import observe_game


class TurnEnv(FourSeats, AECEnv):  # type: ignore[misc]
    """Four agents who act in turn."""

    _steps = 0
    _rewarded = False

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start an episode. `options` may choose the `deal` and the `dealer`."""
        self._episode.start(seed, options)
        self._steps += 1
        self.agents = list(AGENTS)
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos = {agent: self._info(seat) for agent, seat in SEAT_OF.items()}
        self.agent_selection = AGENTS[self.game.turn or 0]
        self._episode.show()

    def observe(self, agent: str) -> Any:
        if agent not in SEAT_OF:
            raise unknown_agent(agent)
        return self._options.package(*observe_game(self._episode.game, SEAT_OF[agent]))

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise NoEpisode
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        if not self.agents:
            raise NoEpisode
        agent, episode = self.agent_selection, self._episode
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            self._steps += 1
            return
        seat = SEAT_OF[agent]
        legal = episode.play(seat, action_number(action, self._action_count))
        self._steps += 1

        self._cumulative_rewards[agent] = 0.0
        rewards = episode.collect()
        # Most steps pay nothing, and leave the zeros of the step before.
        if rewards is not NO_REWARDS or self._rewarded:
            self._rewarded = rewards is not NO_REWARDS
            self.rewards = dict(zip(AGENTS, rewards, strict=True))
            self._accumulate_rewards()

        turn = episode.game.turn
        if turn is None:
            self.terminations, self.truncations = (
                dict.fromkeys(AGENTS, ending) for ending in episode.endings()
            )
            turn = 0
        self.agent_selection = AGENTS[turn]
        if not legal or self._options.observation == "flat":
            self.infos = self.infos | {agent: self._info(seat), AGENTS[turn]: self._info(turn)}
        if self.render_mode is not None:
            episode.show()

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:  # type: ignore[override]
        if not self._episode.started:
            raise NoEpisode
        for _ in range(max_iter):
            if not self.agents:
                return
            steps = self._steps
            yield self.agent_selection
            if self._steps == steps:
                raise KozmacaError("call step() or reset() in each turn of an agent_iter() loop")

    def _info(self, seat: int) -> dict[str, Any]:
        info: dict[str, Any] = {"illegal_actions": self._episode.illegal_actions[seat]}
        if self._options.observation == "flat":
            info["action_mask"] = observe_game(self.game, seat)[1]
        return info


def env(
    game: str = "kozmaca",
    match: bool = False,
    reward: str = "points",
    illegal: str = "replace",
    render_mode: str | None = None,
    *,
    observation: str = "dict",
    **house_rules: Any,
) -> TurnEnv:
    """The PettingZoo AEC environment. An episode is one hand, or with `match=True` a match.

    reward: "points", "margin" or "win".
    illegal: "replace" makes the lowest legal action in its place, or "raise".
    render_mode: None, "ansi", "human" or "rgb_array".
    observation: "dict", "flat" (the mask is in the info) or "tianshou" (keys `obs` and `mask`).
    Other keywords are house rules.
    """
    return TurnEnv(
        game, match, reward, illegal, render_mode, observation=observation, **house_rules
    )
