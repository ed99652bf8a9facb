"""One update: play a batch of hands, then improve the policy and the critic on it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from kozmaca_env.bots.base import Bot
from kozmaca_env.bots.file import prefixed
from kozmaca_env.bots.options import FULL_MEMORY
from kozmaca_env.errors import KozmacaError
from kozmaca_training.config import Config
from kozmaca_training.hardware import Hardware, minibatches
from kozmaca_training.network import Network, log_chances
from kozmaca_training.ranks import Ranks
from kozmaca_training.rollout import Batch, SelfPlay
from kozmaca_training.soap import Soap

_WARM_UP_STEPS = 20
_LAST_RATE = 0.02  # of the first
_MEASURES = ("entropy", "critic_error")


def learning_rate(peak: float, steps: int, progress: float) -> float:
    return peak * min(1, (steps + 1) / _WARM_UP_STEPS) * max(_LAST_RATE, 1 - progress)


class Learner:
    def __init__(
        self, config: Config, hardware: Hardware, ranks: Ranks, opponent: Bot | None
    ) -> None:
        self.config, self.hardware, self.ranks = config, hardware, ranks
        self.policy = Network(config.policy, FULL_MEMORY, config.seed).to(hardware.device)
        self.critic = Network(config.critic, None, config.seed + 1).to(hardware.device)
        self._networks = torch.nn.ModuleDict({"policy": self.policy, "critic": self.critic})
        self._optimiser = Soap(self._networks, hardware.dtype, config.learning.weight_decay)
        self._self_play = SelfPlay(
            config.hand_rules, config.learning, hardware, self.policy, self.critic, opponent
        )

    def state(self) -> dict[str, Tensor]:
        """Every tensor that the next update depends on. They are not copies."""
        return self._networks.state_dict() | prefixed("optimiser.", self._optimiser.state)

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        state = self.state()
        for name, array in arrays.items():
            state[name].copy_(torch.from_numpy(array))

    def warm_up(self) -> None:
        """Compile the kernels, so that a cold cache costs none of the budget."""
        few = self.config.learning.model_copy(update={"hands": 8})
        replace(self._self_play, settings=few).play(np.random.default_rng(0), 1.0)

    def play(self, number: int) -> tuple[Batch, np.random.Generator]:
        """An update's luck depends on the seed, its number and the rank alone, so a resumed run
        goes on exactly as it would have."""
        key = np.random.SeedSequence(self.config.seed, spawn_key=(self.ranks.rank, number))
        random = np.random.default_rng(key)
        # A new critic has not heard of going down in Batak, and would egg the bidders on. So its
        # first targets are the hands' real results.
        settings = self.config.learning
        trust = min(1, number / settings.trust_after) if settings.trust_after else 1
        return self._self_play.play(random, 1 - trust * (1 - settings.trace)), random

    def update(self, number: int, progress: float) -> dict[str, float]:
        batch, random = self.play(number)
        choices = len(batch.played)
        [everyones] = self.ranks.total([choices])
        steps = max(1, round(everyones / self.ranks.count / self.config.learning.minibatch))
        measured = torch.zeros(len(_MEASURES), device=self.hardware.device)
        for rows in minibatches(choices, steps, random):
            part = batch.take(self.hardware.tensor(rows))
            entropy = self._fit_policy(part, self.config.entropy(progress))
            measured += torch.stack([entropy, self._fit_critic(part)]) / steps
            self.ranks.average_gradients(self._networks)
            rate = learning_rate(self.config.learning_rate, self._optimiser.steps, progress)
            if not measured.isfinite().all():
                raise KozmacaError("training diverged: start again with a lower learning_rate")
            self._optimiser.step(rate)
        return dict(zip(_MEASURES, measured.tolist(), strict=True)) | {"choices": everyones}

    def _fit_policy(self, batch: Batch, entropy_weight: float) -> Tensor:
        settings = self.config.learning
        with self.hardware.autocast():
            logits = self.policy(batch.policy_suits, batch.policy_common)
        logs = log_chances(logits, batch.offered)
        chances = logs.exp()
        entropy = -(chances * logs).sum(1)
        gain = (chances * batch.advantages).sum(1) + entropy_weight * entropy

        # What the critic missed is known for the played option only. PPO's clipped ratio adds it.
        ratio = chances.gather(1, batch.played[:, None])[:, 0] / batch.played_chance
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        missed = torch.minimum(ratio * batch.surprise, clipped * batch.surprise)

        share = batch.learning / batch.learning.sum().clamp(min=1)
        (-(gain + settings.correction * missed) * share).sum().backward()
        return (entropy.detach() * share).sum()

    def _fit_critic(self, batch: Batch) -> Tensor:
        with self.hardware.autocast():
            points = self.critic(batch.critic_suits, batch.critic_common)
        loss = torch.nn.functional.mse_loss(points, batch.targets)
        loss.backward()
        return loss.detach().sqrt()
