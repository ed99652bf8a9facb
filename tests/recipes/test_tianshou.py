import numpy as np
import pytest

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
