"""The bots that play from a trained policy: easy, normal, hard, and any exported file."""

import warnings

import numpy as np

from kozmaca_env.base.errors import BotError
from kozmaca_env.bots.base import Bot
from kozmaca_env.bots.file import BotFile
from kozmaca_env.bots.network import Policy
from kozmaca_env.bots.slots import MEMORIES, options_of
from kozmaca_env.core.view import Views
from kozmaca_env.engine.state import NONE, PLAY, Rows
from kozmaca_env.games.rules import Rules

# A bot that draws its move never takes one this much less likely than its best: such moves are
# the absurd ones.
LEAST_SHARE = 0.02

# The rules that change play within a hand. These bots do not look at the match standing.
_RULES_OF_PLAY = ("trump_lead", "min_bid", "all_pass", "auction", "no_trick_penalty")


def option_chances(policy: Policy, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each mover's options and their probabilities. A forced move skips the network."""
    options = options_of(rows, policy.memory)
    offered = options != NONE
    chances = offered.astype(np.float32)
    choosing = np.flatnonzero(offered.sum(axis=1) > 1)
    if len(choosing):
        logits = np.where(offered[choosing], policy.logits(rows.take(choosing)), -np.inf)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances[choosing] = odds / odds.sum(axis=1, keepdims=True)
    return options, chances


def draw_columns(chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One column of each row, in proportion to its entry."""
    running = chances.cumsum(axis=1, dtype=np.float64)
    return (running <= random.random((len(chances), 1)) * running[:, -1:]).sum(axis=1)


class TrainedBot(Bot):
    def __init__(
        self, name: str, file: BotFile, seed: int | None, temperature: float | None = None
    ) -> None:
        super().__init__(seed)
        about = file.about
        self.name, self.version = name, file.digest
        self._temperature = about.temperature if temperature is None else temperature
        self._policy = Policy(about.policy, file.policy, MEMORIES.index(about.memory))
        self._trained_under = Rules.of(about.game, **about.rules)
        self._warned = False

    def _check_rules(self, rules: Rules) -> None:
        trained = self._trained_under
        if rules.game != trained.game:
            raise BotError(
                f"bot {self.name} was loaded for {trained.game}, not {rules.game}:"
                f" use load_bot(..., game={rules.game!r})"
            )
        changed = [name for name in _RULES_OF_PLAY if vars(rules)[name] != vars(trained)[name]]
        if changed and not self._warned:
            self._warned = True
            theirs = ", ".join(f"{name}={vars(trained)[name]!r}" for name in changed)
            message = f"bot {self.name} was trained under other rules ({theirs})"
            warnings.warn(f"{message}; it plays legally, but may be weaker", stacklevel=1)

    def _option_chances(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        self._check_rules(views.rules)
        options, chances = option_chances(self._policy, views.rows)
        if self._temperature:
            # Calls are never loosened: a loose card costs a trick, but a loose bid is absurd.
            playing = views.rows["phase"][:, None] == PLAY
            temperature = np.where(playing, self._temperature, min(self._temperature, 1))
            odds = (chances / chances.max(axis=1, keepdims=True)) ** (1 / temperature)
            odds *= odds >= LEAST_SHARE
            chances = odds / odds.sum(axis=1, keepdims=True)
        return options, chances

    def _choose(self, views: Views) -> np.ndarray:
        options, chances = self._option_chances(views)
        drawn = self._temperature > 0
        columns = draw_columns(chances, self._random) if drawn else chances.argmax(axis=1)
        return options[np.arange(len(options)), columns]

    def _probabilities(self, views: Views) -> np.ndarray:
        options, chances = self._option_chances(views)
        rows, columns = np.nonzero(options != NONE)
        by_action = np.zeros((len(views), views.rules.action_count))
        by_action[rows, options[rows, columns]] = chances[rows, columns]
        return by_action
