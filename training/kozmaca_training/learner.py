"""One update: play a batch of hands, then improve the policy and the critic on it."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from kozmaca_env.bots.base import Bot
from kozmaca_env.bots.file import prefixed
from kozmaca_env.bots.slots import FULL_MEMORY
from kozmaca_training.config import FEWEST_HANDS, Config
from kozmaca_training.descent import Descent
from kozmaca_training.hardware import Hardware, minibatches
from kozmaca_training.network import Network, masked
from kozmaca_training.ranks import Ranks
from kozmaca_training.rollout import Batch, SelfPlay

_MEASURES = ("entropy", "critic_error")
# Roughly. With fixed figures the ranks agree on their number of steps without waiting to confer.
_CHOICES_A_HAND = {"kozmaca": 28, "kozmaca_solo": 29, "batak": 34}


class Learner:
    def __init__(
        self, config: Config, hardware: Hardware, ranks: Ranks, opponent: Bot | None
    ) -> None:
        self.config, self.hardware, self.ranks = config, hardware, ranks
        self.policy = Network(config.policy, FULL_MEMORY, config.seed).to(hardware.device)
        self.critic = Network(config.critic, None, config.seed + 1).to(hardware.device)
        rate, decay = config.learning_rate, config.learning.weight_decay
        self._descents = {
            name: Descent(network, hardware.dtype, rate, decay, ranks)
            for name, network in (("policy", self.policy), ("critic", self.critic))
        }
        self._self_play = SelfPlay(
            config.hand_rules, config.learning, hardware, self.policy, self.critic, opponent
        )

    def state(self) -> dict[str, Tensor]:
        """Every tensor that the next update depends on. They are not copies."""
        state: dict[str, Tensor] = {}
        for name, descent in self._descents.items():
            state |= prefixed(f"{name}.", descent.network.state_dict())
            state |= prefixed(f"optimiser.{name}.", descent.optimiser.state)
        return state

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        state = self.state()
        for name, array in arrays.items():
            state[name].copy_(torch.from_numpy(array))

    def warm_up(self) -> None:
        """Compile the kernels, so that a cold cache costs none of the budget."""
        self._self_play.play(FEWEST_HANDS, np.random.default_rng(0), 1.0)

    def play(self, number: int) -> tuple[Batch, np.random.Generator]:
        """An update's luck depends on the seed, its number and the rank alone, so a resumed run
        goes on exactly as it would have."""
        key = np.random.SeedSequence(self.config.seed, spawn_key=(self.ranks.rank, number))
        random = np.random.default_rng(key)
        # A new critic has not heard of going down in Batak, and would egg the bidders on. So its
        # first targets are the hands' real results.
        settings = self.config.learning
        trust = min(1, number / settings.trust_after) if settings.trust_after else 1
        trace = 1 - trust * (1 - settings.trace)
        return self._self_play.play(settings.hands, random, trace), random

    def update(self, number: int, progress: float) -> dict[str, float]:
        batch, random = self.play(number)
        choices, settings = len(batch.played), self.config.learning
        usual = settings.hands * _CHOICES_A_HAND[self.config.game]
        steps = max(1, round(usual / settings.minibatch))
        policy, critic = self._descents.values()
        measured = torch.zeros(len(_MEASURES), device=self.hardware.device)
        for rows in minibatches(choices, steps, random):
            part = batch.take(self.hardware.tensor(rows))
            # One network's gradients travel between the ranks while the other's are worked out.
            policy.finish_step(progress)
            loss, entropy = self._policy_loss(part, self.config.entropy(progress))
            policy.start_step(loss)
            critic.finish_step(progress)
            loss = self._critic_loss(part)
            critic.start_step(loss)
            measured += torch.stack([entropy, loss.detach().sqrt()]) / steps
        policy.finish_step(progress)
        critic.finish_step(progress)
        self.ranks.take_leaders_weights(self.policy, self.critic)
        return dict(zip(_MEASURES, measured.tolist(), strict=True)) | {"choices": choices}

    def _policy_loss(self, batch: Batch, entropy_weight: float) -> tuple[Tensor, Tensor]:
        """The loss, and the mean entropy."""
        settings = self.config.learning
        with self.hardware.autocast():
            logits = masked(self.policy(batch.policy_suits, batch.policy_common), batch.offered)
        chances = logits.softmax(1)
        entropy = -(chances * logits.log_softmax(1)).sum(1)
        gain = (chances * batch.advantages).sum(1) + entropy_weight * entropy

        # What the critic missed is known for the played option only. PPO's clipped ratio adds it.
        ratio = chances.gather(1, batch.played[:, None])[:, 0] / batch.played_chance
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        missed = torch.minimum(ratio * batch.surprise, clipped * batch.surprise)

        share = batch.learning / batch.learning.sum().clamp(min=1)
        loss = -((gain + settings.correction * missed) * share).sum()
        return loss, (entropy.detach() * share).sum()

    def _critic_loss(self, batch: Batch) -> Tensor:
        with self.hardware.autocast():
            points = self.critic(batch.critic_suits, batch.critic_common)
        return torch.nn.functional.mse_loss(points, batch.targets)
