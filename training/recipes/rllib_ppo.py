"""RLlib's PPO in self-play on the AEC environment: one policy plays all four seats.

Start it with `on_loopback.sh`: by default Ray listens on this machine's outward address and asks
cloud metadata addresses which provider it is on.
"""

import ray
from ray.rllib.algorithms import Algorithm
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env import PettingZooEnv
from ray.tune import register_env
from torch import nn

import kozmaca_env
from networks import masked, mlp
from run import Run, options, run_main

TABLES, MOVES = 40, 52  # for each update


def build(run: Run) -> Algorithm:
    class MaskedModule(TorchRLModule, ValueFunctionAPI):
        def setup(self):
            self.actor = run.network(self.action_space.n)
            self.critic = mlp(self.observation_space["observation"].shape[0], 1, 64)

        def _forward(self, batch, **kwargs):
            seen = batch[Columns.OBS]
            scores = masked(self.actor(seen["observation"]), seen["action_mask"])
            return {Columns.ACTION_DIST_INPUTS: scores}

        def compute_values(self, batch, embeddings=None):
            return self.critic(batch[Columns.OBS]["observation"])[:, 0]

    ray.init(num_cpus=1, include_dashboard=False, object_store_memory=100_000_000)
    register_env(
        "kozmaca",
        lambda _: PettingZooEnv(kozmaca_env.env(run.game, reward="margin", illegal="raise")),
    )
    return (
        PPOConfig()
        .environment("kozmaca", disable_env_checking=True)  # the check ignores masks
        .env_runners(num_env_runners=0, num_envs_per_env_runner=TABLES)
        .multi_agent(policies={"player"}, policy_mapping_fn=lambda *_, **__: "player")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        .training(
            train_batch_size_per_learner=TABLES * MOVES,
            minibatch_size=560,
            num_epochs=4,
            gamma=1.0,
            lambda_=0.6,
            clip_param=0.2,
            entropy_coeff=0.04,
            use_kl_loss=False,
            vf_clip_param=float("inf"),  # the default of 10 drops every error above 3.2
        )
        .debugging(seed=run.seed)
        .build_algo()
    )


def train(run: Run, algorithm: Algorithm) -> nn.Module:
    network, steps = algorithm.get_module("player").actor, 0

    def lower_rate(learner):  # RLlib's own schedules go by steps, not by CPU time
        settings = learner.get_optimizer("player").param_groups[0]
        settings["lr"] = run.learning_rate * (1 - run.progress)

    while run.goes_on(network, steps):
        algorithm.learner_group.foreach_learner(lower_rate)
        steps = algorithm.train()["num_env_steps_sampled_lifetime"]
    return network


def main() -> None:
    run = Run("rllib", "ray", options(__doc__).parse_args())
    try:
        network = train(run, build(run))
    finally:
        ray.shutdown()
    run.finish(network)


if __name__ == "__main__":
    run_main(main)
