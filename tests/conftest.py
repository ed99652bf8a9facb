import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, and no limit that a busy machine could trip.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite tests/golden/*.txt")
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow") and not config.getoption("-m"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture
def golden(request):
    """Compare lines with a checked-in file."""

    def compare(path, lines):
        lines = list(lines)
        if request.config.getoption("--update-golden"):
            path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
        advice = "if the change is meant, run: scripts/test tests/golden --update-golden"
        assert lines == path.read_text(encoding="utf-8").splitlines(), advice

    return compare
