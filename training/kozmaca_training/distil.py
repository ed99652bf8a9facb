"""Small networks that imitate the trained one: easy, normal, and the reader that search uses.

Easy's and normal's mistakes are plausible because they come from forgetting, and from drawing
among the moves that the teacher rates as nearly equal.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from kozmaca_env.base.cards import ACTIONS
from kozmaca_env.bots.features import policy_inputs
from kozmaca_env.bots.lookahead import following
from kozmaca_env.bots.slots import FULL_MEMORY, options_of
from kozmaca_env.bots.trained import draw_columns
from kozmaca_env.engine.state import HAND_OVER, NONE, Rows
from kozmaca_training.config import Config, Pupil
from kozmaca_training.descent import Descent
from kozmaca_training.hardware import Hardware, minibatches
from kozmaca_training.network import Network, masked
from kozmaca_training.ranks import Ranks
from kozmaca_training.rollout import first_choices

_MINIBATCH = 512
_LEARNING_RATE = 1e-2


def taught(
    teacher: Network, pupils: dict[int, Pupil], config: Config, hardware: Hardware
) -> list[Network]:
    """A network for each memory. They share the teacher's hands, which are the larger cost."""
    networks = [
        Network(pupil.shape, memory, config.seed).to(hardware.device)
        for memory, pupil in pupils.items()
    ]
    descents = [Descent(each, hardware.dtype, _LEARNING_RATE, 0, Ranks()) for each in networks]
    for update in range(max(pupil.updates for pupil in pupils.values())):
        rows, wanted = _lessons(teacher, config, hardware, _random(config, update))
        for pupil, network, descent in zip(pupils.values(), networks, descents, strict=True):
            if update < pupil.updates:
                for loss in _losses(network, rows, wanted, hardware, _random(config, update)):
                    descent.start_step(loss)
                    descent.finish_step(update / pupil.updates)
    return networks


def _random(config: Config, update: int) -> np.random.Generator:
    """A fresh generator for each use, so that one pupil's settings do not change another."""
    return np.random.default_rng([config.seed, update])


def _losses(
    pupil: Network, rows: Rows, wanted: np.ndarray, hardware: Hardware, random: np.random.Generator
) -> Iterator[Tensor]:
    """The pupil's loss on each minibatch in turn."""
    assert pupil.memory is not None
    options = options_of(rows, pupil.memory)
    # A forgetful pupil may not know that two cards touch; the teacher's weight is on the lower.
    targets = hardware.tensor(np.take_along_axis(wanted, options.astype(np.int64), 1))
    offered = hardware.tensor(options != NONE)
    suits, common = hardware.inputs(policy_inputs(rows, pupil.memory))
    for part in minibatches(len(rows), max(1, len(rows) // _MINIBATCH), random):
        picked = hardware.tensor(part)
        with hardware.autocast():
            logs = masked(pupil(suits[:, picked], common[picked]), offered[picked]).log_softmax(1)
        yield -(targets[picked] * offered[picked] * logs).sum(1).mean()


def _lessons(
    teacher: Network, config: Config, hardware: Hardware, random: np.random.Generator
) -> tuple[Rows, np.ndarray]:
    """Positions from the teacher's own play, with its probability for each action."""
    rows = first_choices(config.hand_rules, min(config.learning.hands, 512), random)
    positions, lessons = [], []
    with torch.no_grad(), hardware.autocast():
        while len(rows):
            everyone, options = np.arange(len(rows)), options_of(rows, FULL_MEMORY)
            logits = hardware.infer(teacher, *hardware.inputs(policy_inputs(rows, FULL_MEMORY)))
            chances = masked(logits, hardware.tensor(options != NONE)).softmax(1).cpu().numpy()
            by_action = np.zeros((len(rows), ACTIONS + 1), np.float32)  # the last takes NONE
            by_action[everyone[:, None], options] = chances
            positions.append(rows)
            lessons.append(by_action[:, :ACTIONS])
            rows = following(rows, everyone, options[everyone, draw_columns(chances, random)])
            rows = rows.take(np.flatnonzero(rows["phase"] != HAND_OVER))
    return np.concatenate(positions, dtype=positions[0].dtype), np.concatenate(lessons)
