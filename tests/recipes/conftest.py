import sys
from pathlib import Path

import pytest

# The recipes are scripts that import their neighbours, not a package.
sys.path.append(str(Path(__file__).parents[2] / "training" / "recipes"))


@pytest.fixture
def short_run(tmp_path):
    from run import Run, options

    def make(library, steps, *more):
        words = ["--steps", str(steps), "--deals", "8", "--out", str(tmp_path), *more]
        return Run("test", library, options("").parse_args(words))

    return make
