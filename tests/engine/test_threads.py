import loky

from kozmaca_env import VectorGame


def test_a_containers_quota_limits_the_threads(monkeypatch):
    """A quota cannot be set here, so the library that reads it is mocked."""
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr(loky, "cpu_count", lambda: 3)
    assert VectorGame(tables=16_384)._threads == 3
