import socket
from types import SimpleNamespace

import psutil
import pytest
from fastapi.testclient import TestClient

from kozmaca_env.play.web.listening import urls_of
from tests.play.sitting import ASK, ID, match_at, table_app

SECRET = "0123abcd"
NEW = {"game": "kozmaca", "bot": "random"}


@pytest.fixture
def app(store):
    return table_app(store.folder, secret=SECRET)


def browser(app, link=f"/?key={SECRET}"):
    client = TestClient(app, "http://192.0.2.7:8451")
    assert str(client.get(link).url) == "http://192.0.2.7:8451/"
    return client


def test_without_the_secret_nothing_is_served(app):
    stranger = TestClient(app, "http://127.0.0.1:8451")
    for path in ("/", "/?key=", "/?key=0123abce", "/?key=ş", "/js/main.js", "/openapi.json"):
        assert stranger.get(path).status_code == 401
    assert stranger.post("/table/matches", json=NEW).json()["error"] == "no_secret"
    assert stranger.post("/api/move", json=ASK).status_code == 401
    bearer = {"authorization": f"Bearer {SECRET}"}
    assert stranger.post("/api/move", json=ASK, headers=bearer).status_code == 200
    assert stranger.get("/table/lobby", headers=bearer).status_code == 401


def test_the_secret_does_not_let_in_another_site(app):
    phone = browser(app, f"/?key={SECRET.upper()}")
    for headers in ({"host": "cards.example"}, {"origin": "http://192.0.2.7:3000"}):
        assert phone.get("/table/lobby", headers=headers).status_code == 403


def test_each_browser_has_its_own_matches_and_keeps_them_over_a_restart(app, store):
    store.save(ID, match_at())
    one, other = browser(app), browser(app)
    path = f"/table/matches/{one.post('/table/matches', json=NEW).json()['id']}"
    assert [each.get(path).status_code for each in (one, other)] == [200, 404]
    assert one.get(f"/table/matches/{ID}").status_code == 404
    assert [kept.id for kept in store.matches()] == [ID]

    again = TestClient(table_app(store.folder, secret="another"), one.base_url, cookies=one.cookies)
    assert again.get(path).status_code == 401
    again.get("/?key=another")
    assert again.get(path).status_code == 200


def test_the_link_has_the_address_that_a_phone_would_reach(monkeypatch):
    interfaces = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "eth0": "10.0.0.9",
        "eth1": "169.254.3.3",
        "wlan0": "192.168.1.23",
    }
    entries = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address)]
        for name, address in interfaces.items()
    }
    stats = {name: SimpleNamespace(isup=name != "eth0") for name in interfaces}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: stats)
    listener = SimpleNamespace(family=socket.AF_INET, getsockname=lambda: ("0.0.0.0", 8451))
    assert urls_of(listener) == ["http://192.168.1.23:8451/", "http://172.17.0.1:8451/"]
    stats.clear()
    assert urls_of(listener) == ["http://127.0.0.1:8451/"]
