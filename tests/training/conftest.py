import shutil
from importlib.util import find_spec

import pytest

collect_ignore_glob = [] if find_spec("torch") and find_spec("tensorboard") else ["test_*.py"]


@pytest.fixture(scope="session")
def whole(tmp_path_factory):
    """A run of the tiny config that nothing interrupted. Tests leave it as it is."""
    from tests.training import tiny

    folder = tmp_path_factory.mktemp("whole")
    tiny.train(tiny.config(folder), "--out", folder / "run")
    return folder / "run"


@pytest.fixture
def finished(whole, tmp_path):
    """A copy of that run, to change."""
    return shutil.copytree(whole, tmp_path / "runs/kozmaca-finished")
