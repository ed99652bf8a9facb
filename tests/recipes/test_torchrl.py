import numpy as np
import pytest

from tests.recipes.accounts import check_finish, check_masks, check_returns, tricks_ahead

pytest.importorskip("torchrl", minversion="0.15")


@pytest.fixture
def recipe(monkeypatch):
    import torchrl_mappo

    monkeypatch.setattr(torchrl_mappo, "TABLES", 10)
    return torchrl_mappo


def test_the_learner_gets_true_masks_and_returns(short_run, recipe):
    _, critic, collector = recipe.build(short_run("torchrl", 1))
    batch = next(iter(collector))
    moves = recipe.movers(batch, critic, lmbda=1.0)
    check_masks(moves["observation"], moves["action_mask"], moves["action"])

    seats = batch[recipe.SEATS, "mask"].int().argmax(-1).numpy()
    finals = tricks_ahead(batch["next", recipe.SEATS, "observation"][:, -1])
    finals = np.take_along_axis(finals, seats, 1).ravel()
    check_returns(moves["observation"], moves["value_target"][:, 0], finals)
    assert (moves["state"][:, :208].sum(1).numpy() == np.tile(np.arange(52, 0, -1), 10)).all()


@pytest.mark.parametrize("game", ["kozmaca", "batak_partners", "kozmaca_declared"])
def test_it_trains_and_leaves_a_bot(short_run, recipe, game):
    run = short_run("torchrl", 1000, "--game", game)
    check_finish(run, recipe.train(run, *recipe.build(run)))
