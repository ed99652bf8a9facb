import re

import pytest
from fastapi.testclient import TestClient

from kozmaca_env import load_record, parse_action
from tests.play.sitting import ID, match_at, table_app, until

PATH = f"/table/matches/{ID}"


def test_a_move_sent_twice_is_made_once(client, store):
    store.save(ID, match_at("QH", "5H"))
    move = {"step": 2, "action": parse_action("KH")}
    assert [client.post(f"{PATH}/move", json=move).status_code for _ in "ab"] == [200, 409]
    assert [client.post(f"{PATH}/bot", json={"step": 3}).status_code for _ in "ab"] == [200, 409]
    assert store.load(ID).game.actions[2:] == (parse_action("KH"), parse_action("AH"))


@pytest.mark.parametrize(
    ("actions", "verb", "details", "cause"),
    [
        (["QH", "5H"], "move", {"action": 28}, "must beat the queen of hearts"),
        (["QH", "5H"], "bot", {}, "no bot is on turn"),
        (["QH", "5H"], "next", {}, "not over"),
        # Out of turn, a card the mover holds and one it lacks must be refused alike.
        ([], "move", {"action": 36}, "^it is not your turn$"),
        ([], "move", {"action": 38}, "^it is not your turn$"),
    ],
)
def test_a_refused_request_changes_nothing(client, store, actions, verb, details, cause):
    store.save(ID, match_at(*actions))
    response = client.post(f"{PATH}/{verb}", json={"step": len(actions), **details})
    assert response.status_code == 422
    assert re.search(cause, response.json()["detail"])
    assert store.load(ID).step == len(actions)


@pytest.mark.parametrize("route", ["hint", "deals/0", "record"])
def test_nothing_else_shows_the_cards_of_the_deal_in_play(client, store, route):
    store.save(ID, match_at())
    response = client.get(f"{PATH}/{route}")
    assert (response.status_code, set(response.json())) == (422, {"error", "detail"})


def test_the_download_is_a_record_of_the_finished_hands(client, store, tmp_path):
    match = until(match_at(), lambda match: match.step == 60)
    store.save(ID, match)
    response = client.get(f"{PATH}/record")
    assert response.headers["content-disposition"] == 'attachment; filename="kozmaca-012345.json"'
    assert (len(response.json()["deals"]), {"seed", "stream"} & set(response.json())) == (1, set())
    (tmp_path / "got.json").write_bytes(response.content)
    assert load_record(tmp_path / "got.json").history == match.game.history


def test_a_failing_bot_is_reported_without_its_cards(store, caplog):
    store.save(ID, match_at("QH", bot="cheat"))
    app = table_app(store.folder, ["cheat=tests.arena.players:Cheat"])
    with TestClient(app, "http://localhost") as client:
        response = client.post(f"{PATH}/bot", json={"step": 1})
    detail = "bot cheat failed; the server's console says why"
    assert (response.status_code, response.json()["detail"]) == (502, detail)
    assert "must follow suit" in caplog.text


def test_a_match_against_a_bot_that_is_not_here_says_so(client, store):
    store.save(ID, match_at(bot="mine"))
    assert "no bot 'mine'" in client.get(PATH).json()["detail"]
    assert client.get("/table/lobby").json()["unfinished"] is None


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"bot": "tests.arena.players:lowest"}, "no bot"),
        ({"rules": {"seed": 1}}, "unknown house rule 'seed'"),
        ({"rules": {"target": 51}}, "'target' does not apply"),
        ({"rules": {"hands": 0}}, "hands must be"),
    ],
)
def test_a_bad_new_match_is_refused_and_not_stored(client, store, wanted, cause):
    response = client.post("/table/matches", json={"game": "kozmaca", "bot": "random"} | wanted)
    assert (response.status_code, store.folder.exists()) == (422, False)
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    "path", [PATH, "/docs", "/js/../../store.py", "/js/%2e%2e/%2e%2e/store.py"]
)
def test_what_is_not_there_is_a_404(client, path):
    response = client.get(path)
    assert (response.status_code, response.json()["error"]) == (404, "not_found")
