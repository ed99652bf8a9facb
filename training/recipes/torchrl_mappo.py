"""TorchRL's MAPPO in self-play: one actor for all seats, and a critic that sees `state()`."""

import torch
from tensordict import TensorDictBase
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import MarlGroupMapType, PettingZooWrapper, SerialEnv
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import kozmaca_env
from kozmaca_env.cli.console import run_app
from networks import mlp
from run import Run, options

TABLES, MOVES = 20, 52  # for each update
SEATS = "agents"  # TorchRL's name for a group of all


def make_actor(network: nn.Module, *group: str) -> ProbabilisticActor:
    return ProbabilisticActor(
        TensorDictModule(network, [(*group, "observation")], [(*group, "logits")]),
        in_keys={"logits": (*group, "logits"), "mask": (*group, "action_mask")},
        out_keys=[(*group, "action")],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )


def build(run: Run) -> tuple[nn.Module, nn.Module, Collector]:
    def make_env() -> PettingZooWrapper:
        return PettingZooWrapper(
            kozmaca_env.env(run.game, reward="margin", illegal="raise", observation="flat"),
            group_map=MarlGroupMapType.ALL_IN_ONE_GROUP,
            use_mask=True,
            categorical_actions=True,
            return_state=True,
        )

    env = SerialEnv(TABLES, make_env)
    env.set_seed(run.seed)
    network = run.network(env.full_action_spec[SEATS, "action"].n)
    critic = mlp(env.observation_spec["state"].shape[-1], 4, 64)  # a value for each seat
    collector = Collector(env, make_actor(network, SEATS), frames_per_batch=TABLES * MOVES)
    return network, critic, collector


@torch.no_grad()
def movers(batch: TensorDictBase, critic: nn.Module, lmbda: float) -> TensorDictBase:
    """The moves that were made, with their advantages.

    Most of a seat's reward arrives while it waits. So the returns are computed along the whole
    timeline, and only then are the rows of waiting seats dropped.
    """
    seats = batch[SEATS].clone(False)
    seats["next"] = batch["next", SEATS].select("reward", "done", "terminated")
    seats["state_value"] = critic(batch["state"])[..., None]
    seats["next", "state_value"] = critic(batch["next", "state"])[..., None]
    GAE(gamma=1.0, lmbda=lmbda, value_network=None, time_dim=1)(seats)
    moves = seats[seats["mask"]]
    moves["state"] = batch["state"].flatten(0, 1)
    moves["values"] = seats["value_target"].reshape(len(moves), -1)
    return moves


def train(run: Run, network: nn.Module, critic: nn.Module, collector: Collector) -> nn.Module:
    policy_loss = ClipPPOLoss(
        make_actor(network), None, entropy_coeff=0.04, critic_coeff=None, normalize_advantage=True
    )
    groups = [{"params": network.parameters()}, {"params": critic.parameters(), "lr": 1e-3}]
    optimizer = torch.optim.Adam(groups, lr=run.learning_rate)
    falling = torch.optim.lr_scheduler.LambdaLR(optimizer, run.falling(1.0))
    batches, steps = iter(collector), 0
    while run.goes_on(network, steps):
        moves = movers(next(batches), critic, lmbda=0.94)
        steps += len(moves)
        for _ in range(3):
            for part in moves[torch.randperm(len(moves))].chunk(2):
                losses = policy_loss(part)
                critic_loss = (critic(part["state"]) - part["values"]).square().mean()
                optimizer.zero_grad()
                (losses["loss_objective"] + losses["loss_entropy"] + critic_loss).backward()
                optimizer.step()
        falling.step()
    collector.shutdown()
    return network


def main() -> None:
    run = Run("torchrl", "torchrl", options(__doc__).parse_args())
    run.finish(train(run, *build(run)))


if __name__ == "__main__":
    run_app(main)
