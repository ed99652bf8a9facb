"""Pickles and `EnvSpec`s that the first release wrote open, and play on as they did there."""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

from tests.released import playing_on

FOLDER = Path(__file__).parents[1] / "samples" / "release-1"
LINES = json.loads((FOLDER / "lines.json").read_text())


def opened(name):
    if name.endswith(".json"):
        return EnvSpec.from_json((FOLDER / name).read_text())
    if np.lib.NumpyVersion(np.__version__) < "2.0.0":
        pytest.skip("NumPy 1 cannot unpickle NumPy 2's random generators")
    if name.startswith("sb3"):
        pytest.importorskip("stable_baselines3")
    return pickle.loads(gzip.decompress((FOLDER / name).read_bytes()))


def lines_of(name, stored):
    return list(getattr(playing_on, name.partition("-")[0])(stored))


@pytest.mark.parametrize("name", LINES)
def test_it_plays_on_as_in_the_release(name):
    assert lines_of(name, opened(name)) == LINES[name]


@pytest.mark.parametrize("name", LINES)
def test_it_is_pickled_again_whole(name):
    assert lines_of(name, pickle.loads(pickle.dumps(opened(name)))) == LINES[name]
