"""sb3-contrib's MaskablePPO in one seat of many tables, with `heuristic` in the other three."""

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from torch import nn

import kozmaca_env
from run import Run, options, run_main

TABLES, MOVES = 320, 13  # for each update


def build(run: Run) -> MaskablePPO:
    class Policy(MaskableActorCriticPolicy):
        """The stock policy, with the shared network as its actor."""

        def _build(self, lr_schedule):
            super()._build(lr_schedule)
            self.action_net = run.network(self.action_space.n)
            self.optimizer.add_param_group({"params": self.action_net.parameters()})

    env = kozmaca_env.sb3_vec_env(
        run.game, TABLES, opponent="heuristic", reward="margin", illegal="raise"
    )
    model = MaskablePPO(
        Policy,
        env,
        learning_rate=run.falling(run.learning_rate),
        n_steps=MOVES,
        batch_size=520,
        n_epochs=2,
        gamma=1.0,
        gae_lambda=0.65,
        ent_coef=0.06,
        policy_kwargs={"net_arch": {"pi": [], "vf": [64, 64]}, "activation_fn": nn.ReLU},
        seed=run.seed,
        device="cpu",
    )
    model.set_logger(Logger(None, []))
    return model


def train(run: Run, model: MaskablePPO) -> nn.Module:
    network = model.policy.action_net
    while run.goes_on(network, model.num_timesteps):
        model.learn(TABLES * MOVES, reset_num_timesteps=False)
    return network


def main() -> None:
    run = Run("sb3", "sb3-contrib", options(__doc__).parse_args())
    run.finish(train(run, build(run)))


if __name__ == "__main__":
    run_main(main)
