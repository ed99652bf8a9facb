import numpy as np
import pytest
import torch

from kozmaca_env import KozmacaError, load_bot
from kozmaca_env.bots.features import policy_inputs
from kozmaca_env.bots.file import read_bot
from kozmaca_env.bots.loading import LEVELS, bot_path
from kozmaca_env.bots.slots import MEMORIES, options_of
from kozmaca_env.games.rules import Rules
from kozmaca_training.config import Config
from kozmaca_training.descent import Descent
from kozmaca_training.export import check_twin, sample_positions
from kozmaca_training.hardware import Hardware
from kozmaca_training.learner import Learner
from kozmaca_training.network import Network, masked
from kozmaca_training.ranks import Ranks
from kozmaca_training.soap import Soap
from tests.playing import GAMES


def learner(game="kozmaca", ranks=None, opponent=None, **learning):
    config = Config.model_validate({"game": game, "learning": {"hands": 32, **learning}})
    return Learner(config, Hardware("float32", 1), ranks or Ranks(), opponent)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("level", LEVELS)
def test_exported_bots_equal_the_torch_policy(game, level):
    file = read_bot(bot_path(level, game))
    policy = Network(file.about.policy, MEMORIES.index(file.about.memory), 0)
    policy.load(file.policy)
    views = sample_positions(Rules.of(game)).views()
    options = options_of(views.rows, policy.memory)
    with torch.no_grad():
        logits = policy(*map(torch.from_numpy, policy_inputs(views.rows, policy.memory)))
    best = masked(logits, torch.from_numpy(options >= 0)).argmax(1).numpy()
    bot = load_bot(level, game)
    firsts = [bot.candidates(view)[0].action for view in views]
    assert firsts == options[np.arange(len(best)), best].tolist()


def test_export_notices_a_numpy_pass_that_differs(monkeypatch):
    critic, rows = learner().critic, sample_positions(Rules.of()).rows
    critic["points"].weight.data *= 100
    check_twin(critic, critic.weights(), rows)
    monkeypatch.setattr("kozmaca_env.bots.network.SIDE_SUIT_SCALE", 1.0)
    with pytest.raises(AssertionError):
        check_twin(critic, critic.weights(), rows)


def test_with_a_full_trace_the_critics_targets_are_the_real_results():
    one_line = learner("kozmaca_solo", trace=1.0, least_chance=1.0)  # tries only what it plays
    targets = one_line.play(0)[0].targets[:32]
    tricks = targets + 13 / 4  # a target is what a seat takes above an even share
    assert torch.allclose(tricks, tricks.round(), atol=1e-4)
    assert tricks.round().sum(1).tolist() == [13] * 32


def test_every_stored_choice_is_a_real_one_and_was_offered():
    batch, _ = learner("batak").play(0)
    assert (batch.offered.sum(1) > 1).all()
    assert batch.offered.gather(1, batch.played[:, None]).all()
    assert not batch.advantages[~batch.offered].any()


@pytest.mark.parametrize(("game", "share"), [("kozmaca", 1 / 2), ("kozmaca_solo", 1 / 4)])
def test_against_a_frozen_bot_only_one_side_learns(game, share):
    batch, _ = learner(game, opponent=load_bot("random", game)).play(0)
    assert batch.learning.float().mean() == pytest.approx(share, abs=0.05)
    assert not batch.advantages[~batch.learning].any()


def test_ranks_and_updates_get_different_deals():
    def first_hands(rank, update):
        batch, _ = learner(ranks=Ranks(rank, 2)).play(update)
        return {hand.numpy().tobytes() for hand in batch.critic_suits[:, :32].unbind(1)}

    assert first_hands(0, 0) == first_hands(0, 0)
    assert not first_hands(0, 0) & (first_hands(1, 0) | first_hands(0, 1))


@pytest.mark.parametrize("game", GAMES)
def test_an_update_takes_steps_of_about_the_minibatch(game):
    trained = learner(game, hands=64, minibatch=256)
    choices = trained.update(0, 0.0)["choices"]
    state = trained.state()
    assert state["optimiser.policy.steps"] == state["optimiser.critic.steps"]
    assert choices / int(state["optimiser.policy.steps"]) == pytest.approx(256, rel=0.25)


def test_a_step_waits_for_the_other_ranks_gradients():
    class Outvoted(Ranks):
        def average_gradients(self, network):
            return network.bias.grad.neg_

    layer = torch.nn.Linear(1, 1)
    descent, before = Descent(layer, torch.float32, 0.1, 0, Outvoted()), layer.bias.item()
    descent.start_step(layer(torch.ones(1)).sum())
    assert layer.bias.item() == before
    descent.finish_step(0.0)
    assert layer.bias.item() > before


def test_a_diverged_run_says_so():
    diverged = learner()
    diverged.critic["points"].bias.data.fill_(torch.inf)
    with np.errstate(invalid="ignore"), pytest.raises(KozmacaError, match="lower learning_rate"):
        diverged.update(0, 0.0)


def test_soap_solves_a_badly_scaled_problem_and_leaves_unused_inputs_alone():
    torch.manual_seed(0)
    inputs = torch.randn(256, 8) * torch.logspace(-1, 1, 8) @ torch.linalg.qr(torch.randn(8, 8))[0]
    inputs = torch.cat([inputs, torch.zeros(256, 1)], 1)
    wanted, layer = torch.randn(4, 9), torch.nn.Linear(9, 4)
    unused, optimiser = layer.weight[:, 8].tolist(), Soap(layer, torch.float32)
    for step in range(300):
        (layer(inputs) - inputs @ wanted.T).square().mean().backward()
        optimiser.step(0.1 * (1 - step / 300))
    assert (layer.weight - wanted)[:, :8].abs().max() < 0.01
    assert layer.weight[:, 8].tolist() == unused
