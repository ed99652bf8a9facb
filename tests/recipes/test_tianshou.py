import numpy as np
import pytest

from kozmaca_env import env
from tests.recipes.accounts import check_finish, check_masks, check_returns

pytest.importorskip("tianshou")


def test_the_learner_gets_true_masks_and_returns(short_run):
    from tianshou_ppo import MOVES, TABLES, build, train

    run = short_run("tianshou", 2 * TABLES * MOVES)
    algorithm, collector = build(run)
    check_finish(run, train(run, algorithm, collector))

    batch, indices = collector.buffer.sample(0)
    algorithm.gae_lambda = 1.0
    batch = algorithm._preprocess_batch(batch, collector.buffer, indices)
    check_masks(batch.obs.obs, batch.obs.mask, batch.act)
    finals = 2 * batch.info.score[batch.done] - 13
    check_returns(batch.obs.obs, batch.returns, np.repeat(finals, 13))

    chances = algorithm.policy(batch).dist.probs.detach().numpy()
    assert chances[batch.obs.mask == 0].max() == 0


@pytest.mark.parametrize("form", ["dict", "tianshou"])
def test_its_pettingzoo_wrapper_finds_the_mask(form):
    from tianshou.env import PettingZooEnv

    table = env(observation=form, illegal="raise")
    wrapped = PettingZooEnv(table)
    seen = wrapped.reset(seed=0)[0]
    while not table.game.is_over:
        assert np.flatnonzero(seen["mask"]).tolist() == table.game.legal_actions()
        assert seen["obs"].shape == (602,)
        seen = wrapped.step(np.argmax(seen["mask"]))[0]


@pytest.mark.parametrize("game", ["batak_partners", "kozmaca_declared"])
def test_it_trains_on_the_games_with_calls(short_run, game):
    from tianshou_ppo import build, train

    run = short_run("tianshou", 1, "--game", game)
    check_finish(run, train(run, *build(run)))
