"""TorchRL's MAPPO in self-play: one actor for all seats, and a critic that sees `state()`."""

import torch
from tensordict import TensorDictBase
from tensordict.nn import TensorDictModule
from torch import Tensor, nn
from torchrl.collectors import Collector
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import kozmaca_env
from networks import mlp, movers_scores
from run import Run, options, run_main

TABLES, MOVES = 160, 52  # for each update
EPOCHS, MINIBATCH = 2, 832
SEATS = "agents"  # the group of all four


class Scores(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:
        return movers_scores(self.network, observations, masks)


def make_actor(network: nn.Module, *group: str) -> ProbabilisticActor:
    seen = [(*group, "observation"), (*group, "action_mask")]
    return ProbabilisticActor(
        TensorDictModule(Scores(network), seen, [(*group, "logits")]),
        in_keys={"logits": (*group, "logits"), "mask": (*group, "action_mask")},
        out_keys=[(*group, "action")],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )


def build(run: Run) -> tuple[nn.Module, nn.Module, Collector]:
    env = kozmaca_env.torchrl_env(run.game, TABLES, run.seed, reward="margin", illegal="raise")
    network = run.network(kozmaca_env.GAMES[run.game].action_count)
    critic = mlp(env.observation_spec["state"].shape[-1], 4, 64)  # a value for each seat
    collector = Collector(
        env,
        make_actor(network, SEATS),
        frames_per_batch=TABLES * MOVES,
        auto_register_policy_transforms=False,
    )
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
    moves = seats.exclude("next", "logits")[seats["mask"]]
    moves["state"] = batch["state"].flatten(0, 1)
    moves["values"] = seats["value_target"].reshape(len(moves), -1)
    return moves


def train(run: Run, network: nn.Module, critic: nn.Module, collector: Collector) -> nn.Module:
    policy_loss = ClipPPOLoss(
        make_actor(network),
        None,
        entropy_coeff=0.05,
        critic_coeff=None,
        normalize_advantage=True,
        functional=False,
    )
    groups = [{"params": network.parameters()}, {"params": critic.parameters(), "lr": 1e-3}]
    optimizer = torch.optim.Adam(groups, lr=run.learning_rate, fused=True)
    falling = torch.optim.lr_scheduler.LambdaLR(optimizer, run.falling(1.0))
    batches, steps = iter(collector), 0
    while run.goes_on(network, steps):
        moves = movers(next(batches), critic, lmbda=0.9)
        steps += len(moves)
        for _ in range(EPOCHS):
            for part in moves[torch.randperm(len(moves))].split(MINIBATCH):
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
    run_main(main)
