"""Writing a run's three bots, each checked against torch and measured."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from kozmaca_env.arena.duplicate import margin
from kozmaca_env.arena.statistics import Estimate
from kozmaca_env.bots.features import critic_inputs, policy_inputs
from kozmaca_env.bots.file import About, write_bot
from kozmaca_env.bots.network import Critic, Policy, Weights
from kozmaca_env.bots.options import CARD_MEMORY, FULL_MEMORY, MEMORIES, NO_MEMORY
from kozmaca_env.bots.trained import TrainedBot
from kozmaca_env.bots.uniform import RandomBot
from kozmaca_env.engine.state import Rows
from kozmaca_env.tables import Tables
from kozmaca_training.checkpoint import Progress
from kozmaca_training.config import Config
from kozmaca_training.learner import Learner
from kozmaca_training.levels import taught
from kozmaca_training.network import Network

_CURVE_SEED, _FINAL_SEED = 1_000_001, 1_000_002  # the arena's, for two separate sets of deals
_FINAL_DEALS_FACTOR = 5


def rival(config: Config) -> str:
    """The bot that the learning curve is measured against."""
    return config.against or "heuristic"


def _about(config: Config, policy: Network, temperature: float) -> About:
    assert policy.memory is not None
    return About.model_validate(
        {
            "game": config.game,
            "rules": config.hand_rules.house_rules,
            "memory": MEMORIES[policy.memory],
            "temperature": temperature,
            "policy": policy.shape,
        }
    )


def _stored(network: Network) -> Weights:
    return {name: array.astype(np.float16) for name, array in network.weights().items()}


def _margin(about: About, weights: Weights, opponent: str, deals: int, seed: int) -> Estimate:
    policy = Policy(about.policy, weights, MEMORIES.index(about.memory))
    bot = TrainedBot("the trained bot", about, policy, "", seed)
    return margin(bot, opponent, about.game, deals=deals, seed=seed, **about.rules)


def strength(config: Config, policy: Network) -> Estimate:
    about, deals = _about(config, policy, 0.0), config.evaluation_deals
    return _margin(about, policy.weights(), rival(config), deals, _CURVE_SEED)


def export(folder: Path, progress: Progress, learner: Learner) -> dict[str, dict[str, Estimate]]:
    """Write the bots; returns each one's margin against each opponent."""
    config, hard = progress.config, learner.policy
    bots = {"hard": (hard, 0.0)}
    for name, level, memory in (
        ("normal", config.normal, CARD_MEMORY),
        ("easy", config.easy, NO_MEMORY),
    ):
        bots[name] = taught(hard, level, memory, config, learner.hardware), level.temperature

    positions, scores = _positions(config), {}
    deals = _FINAL_DEALS_FACTOR * config.evaluation_deals
    for name, (policy, temperature) in reversed(bots.items()):
        about, weights = _about(config, policy, temperature), _stored(policy)
        critic = learner.critic if policy.memory == FULL_MEMORY else None
        for network in filter(None, (policy, critic)):
            check_twin(network, _stored(network), positions)
        scores[name] = {
            opponent: _margin(about, weights, opponent, deals, _FINAL_SEED)
            for opponent in dict.fromkeys(("random", "heuristic", rival(config)))
        }
        details = {
            "critic": critic.shape if critic else None,
            "training": {"config": _shareable(config), **progress.spent.model_dump()},
            "strength": {Path(k).name: asdict(score) for k, score in scores[name].items()},
        }
        path = folder / "bots" / f"{name}.safetensors"
        critics = _stored(critic) if critic else {}
        write_bot(path, about.model_copy(update=details), weights, critics)
    return scores


def _shareable(config: Config) -> dict[str, object]:
    """The config without the folders of its author's machine."""
    names = {key: Path(path).name for key in ("init", "against") if (path := getattr(config, key))}
    return config.model_dump(exclude_none=True) | names


def _positions(config: Config) -> Rows:
    """A table at each depth of a random hand."""
    tables, bot = Tables(config.hand_rules, 48, seed=0), RandomBot(0)
    for depth in range(1, len(tables)):
        index = np.arange(depth, len(tables))
        index = index[~tables.is_over[index]]
        tables.play(bot.act_many(tables.views(index)), index)
    return tables.rows.take(np.flatnonzero(~tables.is_over))


def check_twin(network: Network, weights: Weights, rows: Rows) -> None:
    """Fail unless NumPy gives what torch gives, from the weights as stored."""
    twin = Network(network.shape, network.memory, 0)
    twin.load(weights)
    if network.memory is None:
        inputs, ours = critic_inputs(rows), Critic(network.shape, weights).above_par(rows)
    else:
        inputs = policy_inputs(rows, network.memory)
        ours = Policy(network.shape, weights, network.memory).logits(rows)
    with torch.no_grad():
        theirs = twin(*map(torch.from_numpy, inputs)).numpy()
    np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3, equal_nan=False)
