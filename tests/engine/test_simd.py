import numpy as np
import pytest

from kozmaca_env import VectorGame
from kozmaca_env.encoding import observation
from kozmaca_env.encoding.observation import observe_views
from tests.playing import ALL_GAMES


@pytest.mark.parametrize("game", ALL_GAMES)
def test_a_batch_written_past_the_cache_equals_small_ones(game):
    tables = VectorGame(game, 4099, seed=0, threads=2)
    tables.reset()
    for _ in range(23):
        step = tables.step(tables.random_actions())
    assert step.observation.nbytes > observation.CACHE_BYTES
    views = tables.views()
    small = [observe_views(views[start : start + 500])[0] for start in range(0, len(views), 500)]
    np.testing.assert_array_equal(step.observation, np.concatenate(small))
    np.testing.assert_array_equal(observe_views(views)[0], step.observation)


@pytest.mark.parametrize("offset", range(16))
def test_writing_past_the_cache_stays_inside_its_rows_at_any_alignment(offset):
    tables = VectorGame("kozmaca", 4000, seed=1)
    step = tables.reset()
    memory = np.full(step.observation.size + 16, -9, np.float32)
    out = memory[offset : offset + step.observation.size].reshape(step.observation.shape)
    observation.write_observations(tables.views().rows, step.seat, out, 3, 14)
    np.testing.assert_array_equal(out[3:14], step.observation[3:14])
    assert np.count_nonzero(memory != -9) == out[3:14].size
