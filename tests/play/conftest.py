import pytest
from fastapi.testclient import TestClient

from kozmaca_env.play.store import Store
from tests.play.sitting import table_app


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "Maçlarım şu klasörde")


@pytest.fixture
def client(store):
    with TestClient(table_app(store.folder), "http://127.0.0.1:8451") as client:
        yield client
