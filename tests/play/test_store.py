import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kozmaca_env.base.errors import BadFile
from kozmaca_env.play import store as store_module
from kozmaca_env.play.refusals import NoSuchMatch, Refused, StaleStep
from kozmaca_env.play.store import Store, read_match
from kozmaca_env.play.web.snapshots import snapshot
from tests.play.sitting import ID, match_at, steps, until
from tests.playing import TURKISH

SAMPLE = Path(__file__).parents[1] / "samples" / "match-v1.json"


def test_the_sample_of_version_1_opens():
    match = read_match(SAMPLE)
    assert (match.bot, match.game.rules.house_rules) == ("normal", {"min_bid": 5})
    assert (match.step, match.paused, match.game.scores) == (70, False, [2, 8, 1, 2])


def test_a_match_of_the_first_release_is_listed_and_goes_on(store, client):
    store.folder.mkdir()
    (store.folder / f"match-{ID}.json").write_bytes(SAMPLE.read_bytes())
    [listed] = client.get("/table/lobby").json()["matches"]
    assert (listed["id"], listed["rules"]["hands"], "refusal" in listed) == (ID, None, False)
    path = f"/table/matches/{ID}"
    shown = client.get(path).json()
    for step in range(70, 78):
        move = {"action": shown["legal"][0]} if shown["legal"] else {}
        shown = client.post(
            f"{path}/{'move' if move else 'bot'}", json={"step": step} | move
        ).json()
    assert (store.load(ID).step, store.load(ID).game.history) == (
        78,
        read_match(SAMPLE).game.history,
    )


def test_a_stored_match_comes_back_as_it_was_with_the_same_deals_to_come(store):
    match = match_at(game="batak", target=9, **TURKISH)
    for _ in steps(match):
        if match.paused or match.step % 19 == 0:
            kept = store.add(match)
            assert snapshot(ID, store.load(kept)) == snapshot(ID, match)
        if match.step == 19:
            early = store.load(kept)
    assert len(match.game.history) > 1
    assert until(early, lambda match: match.game.is_over).game.history == match.game.history


def test_of_many_moves_for_one_step_one_is_made(store):
    store.save(ID, match_at())

    def move(_):
        try:
            return store.change(ID, 0, lambda m: m.game.play(m.game.legal_actions()[0])).step
        except StaleStep:
            return None

    with ThreadPoolExecutor(8) as pool:
        assert [step for step in pool.map(move, range(8)) if step] == [1]
    assert store.load(ID).step == 1


def test_a_writer_waits_for_the_lock_of_another_process(store, monkeypatch):
    store.save(ID, match_at("QH", "5H"))
    hold = "import filelock, sys\nwith filelock.FileLock(sys.argv[1]): print(flush=True); input()"
    command = [sys.executable, "-c", hold, store.folder / ".lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        monkeypatch.setattr(store_module, "_LOCK_SECONDS", 0.02)
        for write in (
            lambda: store.change(ID, 2, lambda match: match.play("KH")),
            lambda: store.add(match_at()),
            lambda: store.remove(ID),
        ):
            with pytest.raises(Refused) as refused:
                write()
            assert refused.value.code == "busy"
        other.communicate(b"\n")
    assert store.change(ID, 2, lambda match: match.play("KH")).step == 3


def test_saving_never_replaces_a_match(store):
    store.save(ID, match_at("QH"))
    with pytest.raises(StaleStep):
        store.save(ID, match_at())
    assert store.load(ID).step == 1


def test_a_match_goes_on_once_its_folder_is_back(store, tmp_path):
    store.save(ID, match_at("QH", "5H"))
    away = store.folder.rename(tmp_path / "away")
    with pytest.raises(NoSuchMatch):
        store.change(ID, 2, lambda match: match.play("KH"))
    assert (store.matches(), store.folder.exists()) == ([], False)
    away.rename(store.folder)
    assert store.change(ID, 2, lambda match: match.play("KH")).step == 3


def test_the_list_has_every_match_as_it_stands_and_any_can_be_removed(store):
    finished = until(match_at(hands=1, bot="random"), lambda match: match.paused)
    ids = [store.add(match) for match in (finished, match_at(), match_at("QH", "5H"))]
    (store.folder / f"match-{ids[1]}.json").write_text("{")
    for day, match_id in enumerate(ids):
        os.utime(store.folder / f"match-{match_id}.json", (0, day * 86400))
    newest, damaged, oldest = store.matches()
    assert [kept.played.day for kept in (newest, damaged, oldest)] == [3, 2, 1]
    assert (damaged.match, oldest.match.bot) == (None, "random")
    assert oldest.match.game.scores == finished.game.scores

    newest.match.play("KH")  # in a copy
    assert store.matches()[0].match.step == 2
    store.change(newest.id, 2, lambda match: match.play("KH"))
    assert store.matches()[0].match.step == 3
    store.remove(damaged.id)
    assert [kept.id for kept in store.matches()] == [newest.id, oldest.id]
    with pytest.raises(NoSuchMatch):
        store.remove(damaged.id)


def test_one_owners_matches_push_out_no_others(tmp_path):
    store = Store(tmp_path, most=1)
    stores = [store, store.of("one"), store.of("../other")]
    ids = [each.add(match_at()) for each in stores]
    assert [[kept.id for kept in each.matches()] for each in stores] == [[each] for each in ids]


def test_a_failed_write_leaves_the_match_as_it_was(store, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    store.save(ID, match_at("QH", "5H"))
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(BadFile, match="no space left"):
        store.change(ID, 2, lambda match: match.play("KH"))
    assert store.load(ID).step == 2


def test_at_the_cap_finished_matches_go_first_then_the_oldest_and_no_other_file(tmp_path):
    store, finished = Store(tmp_path, most=3), until(match_at(hands=1), lambda m: m.paused)
    (tmp_path / "match-notes.json").write_text("mine")
    foretold = []

    def add(number, match):
        foretold.append("".join(kept.id[0] for kept in store.to_be_dropped()))
        store.save(str(number) * 16, match)
        os.utime(tmp_path / f"match-{str(number) * 16}.json", (number, number))
        return "".join(sorted(path.name[6] for path in tmp_path.glob("match-*")))

    kept = [add(number, finished if number == 2 else match_at()) for number in range(1, 6)]
    assert kept == ["1n", "12n", "123n", "134n", "345n"]
    assert foretold == ["", "", "", "2", "1"]


def test_the_latest_unfinished_match_skips_finished_damaged_and_unplayable_ones(store):
    matches = [match_at(), match_at("QH"), match_at(bot="gone"), match_at()]
    for number, match in enumerate([*matches, until(match_at(hands=1), lambda m: m.paused)]):
        store.save(str(number) * 16, match)
        path = store.folder / f"match-{str(number) * 16}.json"
        if number == 3:
            path.write_text("{")
        os.utime(path, (number, number))
    assert store.latest_unfinished(lambda bot, game: bot == "heuristic")[0] == "1" * 16


@pytest.mark.parametrize(
    "match_id", ["f" * 16, "", "../match-" + ID, ID.upper(), ID + "\0", "a" * 999]
)
def test_only_a_stored_id_names_a_match(store, match_id):
    store.save(ID, match_at())
    with pytest.raises(NoSuchMatch):
        store.load(match_id)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer kozmaca"),
        ({"deals_seen": 0}, "deals_seen is 0 after 1"),
        ({"deals_seen": 2}, "deals_seen is 2 after 1"),
        ({"format": "kozmaca-record"}, "format"),
        ({"record": {}}, "not a game record"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, change, cause):
    path = tmp_path / "match.json"
    path.write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(BadFile, match=cause) as refused:
        read_match(path)
    assert refused.value.code == ("newer_file" if "version" in change else "unusable_file")
    assert "match.json" in str(refused.value)
    assert "match.json" not in refused.value.public
