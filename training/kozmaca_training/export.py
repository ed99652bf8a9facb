"""Writing a run's three bots, each checked against torch and measured."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from kozmaca_env.arena.duplicate import margin
from kozmaca_env.arena.statistics import Estimate
from kozmaca_env.bots.features import critic_inputs, policy_inputs
from kozmaca_env.bots.file import About, BotFile, write_bot
from kozmaca_env.bots.network import Critic, Policy, Weights
from kozmaca_env.bots.slots import CARD_MEMORY, FULL_MEMORY, MEMORIES, NO_MEMORY
from kozmaca_env.bots.trained import TrainedBot
from kozmaca_env.bots.uniform import RandomBot
from kozmaca_env.core.batch import Batch
from kozmaca_env.engine.state import Rows
from kozmaca_env.games.rules import Rules
from kozmaca_training.checkpoint import Progress
from kozmaca_training.config import Config
from kozmaca_training.distil import taught
from kozmaca_training.learner import Learner
from kozmaca_training.network import Network

_CURVE_SEED, _FINAL_SEED = 1_000_001, 1_000_002  # the arena's, for two separate sets of deals
_MORE_DEALS = 5  # the bots are scored on this many times the curve's deals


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


def _margin(file: BotFile, opponent: str, deals: int, seed: int) -> Estimate:
    bot = TrainedBot("the trained bot", file, seed)
    return margin(bot, opponent, file.about.game, deals=deals, seed=seed, **file.about.rules)


def strength(config: Config, policy: Network) -> Estimate:
    file = BotFile(_about(config, policy, 0.0), policy.weights())
    return _margin(file, rival(config), config.evaluation_deals, _CURVE_SEED)


def export(folder: Path, progress: Progress, learner: Learner) -> dict[str, dict[str, Estimate]]:
    """Write the bots; returns each one's margin against each opponent."""
    config = progress.config
    pupils = {NO_MEMORY: config.easy, CARD_MEMORY: config.normal, FULL_MEMORY: config.reader}
    easy, normal, reader = taught(learner.policy, pupils, config, learner.hardware)
    bots = {
        "easy": (config.easy.temperature, {"policy": easy}),
        "normal": (config.normal.temperature, {"policy": normal}),
        "hard": (0.0, {"policy": learner.policy, "critic": learner.critic, "reader": reader}),
    }
    return {
        name: _export_bot(folder / "bots" / f"{name}.safetensors", progress, *bot)
        for name, bot in bots.items()
    }


def _export_bot(
    path: Path, progress: Progress, temperature: float, networks: dict[str, Network]
) -> dict[str, Estimate]:
    config = progress.config
    stored = {name: _stored(network) for name, network in networks.items()}
    positions = sample_positions(config.hand_rules).rows
    for name, network in networks.items():
        check_twin(network, stored[name], positions)
    file = BotFile(_about(config, networks["policy"], temperature), stored["policy"])
    scores = {
        opponent: _margin(file, opponent, _MORE_DEALS * config.evaluation_deals, _FINAL_SEED)
        for opponent in dict.fromkeys(("random", "heuristic", rival(config)))
    }
    details = {name: network.shape for name, network in networks.items()} | {
        "training": {"config": _shareable(config), **progress.spent.model_dump()},
        "strength": {Path(name).name: asdict(score) for name, score in scores.items()},
    }
    write_bot(path, file.about.model_copy(update=details), stored)
    return scores


def _shareable(config: Config) -> dict[str, object]:
    """The config without the folders of its author's machine."""
    names = {key: Path(path).name for key in ("init", "against") if (path := getattr(config, key))}
    return config.model_dump(exclude_none=True) | names


def sample_positions(rules: Rules) -> Batch:
    """A table at each depth of a random hand."""
    tables, bot = Batch(rules, 48, seed=0), RandomBot(0)
    for depth in range(1, len(tables)):
        index = np.arange(depth, len(tables))
        index = index[~tables.is_over[index]]
        tables.play(bot.act_many(tables.views(index)), index)
    return Batch.from_rows(rules, tables.rows.take(np.flatnonzero(~tables.is_over)))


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
