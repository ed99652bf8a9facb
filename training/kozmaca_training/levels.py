"""Making the easy and normal bots: small networks that imitate the trained one, knowing less.

Their mistakes are plausible because they come from forgetting, and from drawing among the moves
that the teacher rates as nearly equal.
"""

import numpy as np
import torch

from kozmaca_env.bots.features import policy_inputs
from kozmaca_env.bots.lookahead import following
from kozmaca_env.bots.options import FULL_MEMORY, options_of
from kozmaca_env.bots.trained import draw_columns
from kozmaca_env.cards import ACTIONS
from kozmaca_env.engine.state import HAND_OVER, NONE, Rows
from kozmaca_training.config import Config, Level
from kozmaca_training.hardware import Hardware, minibatches
from kozmaca_training.learner import learning_rate
from kozmaca_training.network import Network, log_chances
from kozmaca_training.rollout import first_choices
from kozmaca_training.soap import Soap

_MINIBATCH = 512
_LEARNING_RATE = 1e-2


def taught(
    teacher: Network, level: Level, memory: int, config: Config, hardware: Hardware
) -> Network:
    random = np.random.default_rng([config.seed, memory])
    pupil = Network(level.shape, memory, config.seed).to(hardware.device)
    optimiser = Soap(pupil, hardware.dtype)
    for update in range(level.updates):
        rows, wanted = _lessons(teacher, config, hardware, random)
        options = options_of(rows, memory)
        targets, offered = map(hardware.tensor, (_as_options(wanted, options), options != NONE))
        suits, common = hardware.inputs(policy_inputs(rows, memory))
        for part in minibatches(len(rows), max(1, len(rows) // _MINIBATCH), random):
            picked = hardware.tensor(part)
            with hardware.autocast():
                logits = pupil(suits[:, picked], common[picked])
            (-(targets[picked] * log_chances(logits, offered[picked])).sum(1).mean()).backward()
            optimiser.step(learning_rate(_LEARNING_RATE, optimiser.steps, update / level.updates))
    return pupil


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
            chances = log_chances(logits, hardware.tensor(options != NONE)).exp().cpu().numpy()
            by_action = np.zeros((len(rows), ACTIONS + 1), np.float32)  # the last takes NONE
            by_action[everyone[:, None], options] = chances
            positions.append(rows)
            lessons.append(by_action[:, :ACTIONS])
            rows = following(rows, everyone, options[everyone, draw_columns(chances, random)])
            rows = rows.take(np.flatnonzero(rows["phase"] != HAND_OVER))
    return np.concatenate(positions, dtype=positions[0].dtype), np.concatenate(lessons)


def _as_options(by_action: np.ndarray, options: np.ndarray) -> np.ndarray:
    """The teacher's probabilities on the pupil's options.

    A forgetful pupil has more options than its teacher, for it cannot tell that two cards touch.
    The teacher's weight stays on the lower card, as it plays itself.
    """
    return np.take_along_axis(by_action, options.astype(np.int64), 1) * (options != NONE)
