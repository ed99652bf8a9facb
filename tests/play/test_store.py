import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kozmaca_env.base.errors import BadFile
from kozmaca_env.play.refusals import NoSuchMatch, StaleStep
from kozmaca_env.play.store import Store, read_match
from kozmaca_env.play.web.snapshots import snapshot
from tests.play.sitting import ID, match_at, steps, until
from tests.playing import TURKISH

SAMPLE = Path(__file__).parents[1] / "samples" / "match-v1.json"


def test_the_sample_of_version_1_opens():
    match = read_match(SAMPLE)
    assert (match.bot, match.game.rules.house_rules) == ("normal", {"min_bid": 5})
    assert (match.step, match.paused, match.game.scores) == (70, False, [2, 8, 1, 2])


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

    def add(number, match):
        store.save(str(number) * 16, match)
        os.utime(tmp_path / f"match-{str(number) * 16}.json", (number, number))
        return "".join(sorted(path.name[6] for path in tmp_path.glob("match-*")))

    kept = [add(number, finished if number == 2 else match_at()) for number in range(1, 6)]
    assert kept == ["1n", "12n", "123n", "134n", "345n"]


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
    with pytest.raises(BadFile, match=cause):
        read_match(path)
