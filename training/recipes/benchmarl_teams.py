"""BenchMARL's MAPPO or QMIX in self-play on `torchrl_env`, a group for each team."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from benchmarl.algorithms import MappoConfig, QmixConfig
from benchmarl.environments.pettingzoo.common import PettingZooClass
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.experiment.callback import Callback
from benchmarl.models import MlpConfig, Model, ModelConfig
from torch import nn
from torchrl.data import Composite
from torchrl.objectives.value.functional import reward2go

import kozmaca_env
from networks import make_network, movers_scores
from run import Run, options, run_main

TABLES, MOVES = 80, 52  # for each update
shared_network = cache(make_network)  # both teams play and train the same weights


class CardTask(PettingZooClass):
    """The environment has the keys of TorchRL's PettingZoo wrapper, so that task's specs serve."""

    def get_env_fun(self, num_envs, continuous_actions, seed, device):
        return lambda: kozmaca_env.torchrl_env(
            self.name, num_envs, seed, reward="margin", illegal="raise", teams=True, device=device
        )

    def supports_discrete_actions(self):
        return True

    def has_state(self):
        return True

    def max_steps(self, env):
        return 100

    # BenchMARL wants the specs of one table.
    def observation_spec(self, env):
        return super().observation_spec(env)[0]

    def action_mask_spec(self, env):
        return super().action_mask_spec(env)[0]

    def action_spec(self, env):
        return env.full_action_spec_unbatched

    def state_spec(self, env):
        return Composite(state=env.observation_spec["state"][0])

    def info_spec(self, env):
        return None


class Player(Model):
    def __init__(self, network: str, game: str, **kwargs) -> None:
        super().__init__(**kwargs)
        self.network = shared_network(network, game, kozmaca_env.GAMES[game].action_count)

    def _forward(self, tensordict):
        # Centred, as in a duelling network: else QMIX credits an ace for being in a good hand.
        legal = tensordict[self.agent_group, "action_mask"]
        scores = movers_scores(self.network, tensordict[self.in_key], legal)
        mean = (scores * legal).sum(-1, keepdim=True) / legal.sum(-1, keepdim=True)
        return tensordict.set(self.out_key, scores - mean)


@dataclass
class PlayerConfig(ModelConfig):
    network: str
    game: str

    @staticmethod
    def associated_class():
        return Player


class WholeReturns(Callback):
    """Gives QMIX the rest of the hand's rewards as its target (`gamma` must be 0)."""

    def on_batch_collected(self, batch):
        for team in self.experiment.group_map:
            after = batch["next", team]
            after["reward"] = reward2go(after["reward"], after["done"], gamma=1.0, time_dim=1)


def build(run: Run, algorithm: str) -> Experiment:
    config = ExperimentConfig.get_from_yaml()
    config.lr, config.max_n_frames = run.learning_rate / 2, 10**6 * TABLES * MOVES
    config.evaluation, config.loggers, config.create_json = False, [], False
    config.save_folder = str(run.out)
    if algorithm == "mappo":
        method, callbacks, config.gamma = MappoConfig.get_from_yaml(), [], 1.0
        method.lmbda, method.entropy_coef = 0.9, 0.05
        config.on_policy_n_envs_per_worker = TABLES
        config.on_policy_collected_frames_per_batch = TABLES * MOVES
        config.on_policy_n_minibatch_iters, config.on_policy_minibatch_size = 2, TABLES * MOVES // 4
    else:
        method, callbacks, config.gamma = QmixConfig.get_from_yaml(), [WholeReturns()], 0.0
        config.off_policy_n_envs_per_worker = TABLES
        config.off_policy_collected_frames_per_batch = TABLES * MOVES
        config.off_policy_n_optimizer_steps, config.off_policy_train_batch_size = 12, 1024
        config.off_policy_memory_size = 50_000
        config.exploration_eps_init, config.exploration_eps_end = 1.0, 0.5
        config.exploration_anneal_frames = 100_000
    return Experiment(
        task=CardTask(run.game, {}),
        algorithm_config=method,
        model_config=PlayerConfig(run.network_kind, run.game),
        critic_model_config=MlpConfig([64, 64], nn.Linear, nn.ReLU),
        seed=run.seed,
        config=config,
        callbacks=callbacks,
    )


def train(run: Run, experiment: Experiment) -> nn.Module:
    network = next(part for part in experiment.policy.modules() if isinstance(part, Player)).network

    class Spent(BaseException):
        """An experiment can only be stopped by an exception, and reports an ordinary one."""

    class Budget(Callback):
        def on_train_end(self, training_td, group):
            for optimizer in experiment.optimizers[group].values():
                optimizer.param_groups[0]["lr"] = experiment.config.lr * (1 - run.progress)
            last = group == list(experiment.group_map)[-1]
            if last and not run.goes_on(network, experiment.total_frames):
                raise Spent

    experiment.callbacks.append(Budget())
    run.goes_on(network, 0)
    with suppress(Spent):
        experiment.run()
    experiment.close()
    return network


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("algorithm", choices=("mappo", "qmix"))
    arguments = parser.parse_args()
    if arguments.algorithm == "qmix" and not kozmaca_env.GAMES[arguments.game].partnership:
        parser.error(f"qmix mixes the values of partners, and {arguments.game} has none")
    run = Run(f"benchmarl-{arguments.algorithm}", "benchmarl", arguments)
    run.finish(train(run, build(run, arguments.algorithm)))


if __name__ == "__main__":
    run_main(main)
