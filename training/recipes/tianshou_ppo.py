"""Tianshou's PPO on the single-seat environment, with `heuristic` in the other three seats."""

import gymnasium
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory, LRSchedulerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.torch_utils import policy_within_training_step
from torch import nn

from kozmaca_env import GAMES
from networks import masked, mlp
from run import Run, options, run_main

TABLES, MOVES = 64, 26  # for each update


class Actor(nn.Module):
    """Tianshou's PPO ignores masks, so the actor applies them.

    They must come from the observation: in an update, `info` is the one after the step.
    """

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, obs, state=None, info=None):
        return masked(self.network(torch.as_tensor(obs.obs)), torch.as_tensor(obs.mask)), state


class Critic(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.network = mlp(inputs, 1, 64)

    def forward(self, obs):
        return self.network(torch.as_tensor(obs.obs))


def build(run: Run) -> tuple[PPO, Collector]:
    class Falling(LRSchedulerFactory):
        def create_scheduler(self, optim):
            return torch.optim.lr_scheduler.LambdaLR(optim, run.falling(1.0))

    def make_env() -> gymnasium.Env:
        return gymnasium.make(
            GAMES[run.game].env_id,
            opponent="heuristic",
            reward="margin",
            illegal="raise",
            observation="tianshou",
        )

    envs = DummyVectorEnv([make_env] * TABLES)
    envs.seed(run.seed * TABLES)  # table i gets this seed + i
    actions, observations = envs.action_space[0], envs.observation_space[0]
    algorithm = PPO(
        policy=DiscreteActorPolicy(actor=Actor(run.network(actions.n)), action_space=actions),
        critic=Critic(observations["obs"].shape[0]),
        optim=AdamOptimizerFactory(run.learning_rate).with_lr_scheduler_factory(Falling()),
        gamma=1.0,
        gae_lambda=0.5,
        ent_coef=0.04,
        max_grad_norm=0.5,
        max_batchsize=1024,
    )
    collector = Collector(algorithm, envs, VectorReplayBuffer(TABLES * MOVES, TABLES))
    collector.reset()
    return algorithm, collector


def train(run: Run, algorithm: PPO, collector: Collector) -> nn.Module:
    network = algorithm.policy.actor.network
    with policy_within_training_step(algorithm.policy):
        while run.goes_on(network, collector.collect_step):
            collector.reset_buffer(keep_statistics=True)
            collector.collect(n_step=TABLES * MOVES)
            algorithm.update(collector.buffer, batch_size=416, repeat=4)
    return network


def main() -> None:
    run = Run("tianshou", "tianshou", options(__doc__).parse_args())
    run.finish(train(run, *build(run)))


if __name__ == "__main__":
    run_main(main)
