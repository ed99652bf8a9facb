import json
import re
import signal
import subprocess
import sys

import httpx
import pytest
from typer.testing import CliRunner

from kozmaca_env import KozmacaError, load_record
from kozmaca_env.base.cards import action_text
from kozmaca_env.cli import app
from kozmaca_env.play.store import Store
from kozmaca_env.play.web.server import listen
from tests.play.sitting import ID, match_at
from tests.playing import TURKISH


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Store(tmp_path / "kept")


def play(options, typed=""):
    words = ["play", "--matches", "kept", *options.split()]
    result = CliRunner().invoke(app, words, input=typed, catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def answer_prompts(monkeypatch, call="pas"):
    """Type the first card on offer."""

    def answer(prompt):
        if prompt.startswith("Your card"):
            return re.search(r"\((..)", prompt)[1]
        return {"Your call": call, "Name trum": "KUPA", "File for ": "maç 1.json"}[prompt[:9]]

    monkeypatch.setattr("builtins.input", answer)


@pytest.mark.parametrize(
    ("game", "sides"),
    [("kozmaca", ["Us", "Them"]), ("kozmaca_solo", ["You", "Right", "Across", "Left"])],
)
def test_a_whole_match_in_the_terminal(monkeypatch, game, sides):
    answer_prompts(monkeypatch)
    printed = play(f"--terminal --game {game} --hands 2 --seed 1")
    record = load_record("maç 1.json")
    assert (record.rules.game, record.is_over, len(record.history)) == (game, True, 2)
    totals = ", ".join(f"{side} {n}" for side, n in zip(sides, record.scores, strict=False))
    assert re.findall(r"Totals: (.*)", printed)[-1] == totals
    assert printed.count("Won by") == 26
    assert re.search("wins? the match|A shared win", printed)


def test_batak_in_the_terminal_under_a_rules_file(monkeypatch, tmp_path):
    rules = TURKISH | {"target": 5}
    lines = [f"{name} = {json.dumps(value)}" for name, value in rules.items()]
    (tmp_path / "masa.toml").write_text("\n".join(lines))
    answer_prompts(monkeypatch, call="13")
    printed = play("--terminal --rules masa.toml --bot heuristic --seed 1")
    record = load_record("maç 1.json")
    assert (record.rules.house_rules, record.scores[0]) == (rules, -13 * len(record.history))
    assert "Trumps: hearts (not broken). Contract: You 13, 13 more needed." in printed
    assert "You played for 13 and went down." in printed


def test_a_mistake_asks_again_and_the_end_of_input_keeps_the_match(store):
    store.save(ID, match_at("QH", "5H"))
    typed = ["", "KX", "9h", "AH", "hint", "last", "save r.json", "help", "KUPA PAPAZI", "last"]
    printed = play("--terminal --resume", "\n".join(typed) + "\n")
    for line in (
        "Your cards: ♠AQ73  ♥K94  ♦J82  ♣A65",
        "On the table: Partner Q♥, Left 5♥.",
        "cannot read 'KX'",
        "You cannot play 9H: you must beat the queen of hearts, even your partner's.",
        "You cannot play AH: you do not hold that card.",
        "heuristic suggests:\n  KH ",
        "No trick has been taken yet.",
        "no deal is finished yet",
        "Trick 1: Partner Q♥, Left 5♥, You K♥, Right A♥. Won by Right.",
        "Goodbye. Carry on with: kozmaca play --terminal --resume",
    ):
        assert line in printed
    assert [*map(action_text, store.load(ID).game.actions[:4])] == ["QH", "5H", "KH", "AH"]


def test_ctrl_c_leaves_cleanly(monkeypatch):
    def interrupt(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupt)
    assert play("--terminal --bot random").endswith("--resume\n")


def test_saving_a_record_overwrites_nothing(store, tmp_path):
    store.save(ID, match_at("QH", "5H"))
    (tmp_path / "mine.json").write_text("mine")
    assert "exists already" in play("--terminal --resume", "save mine.json\nquit\n")
    assert (tmp_path / "mine.json").read_text() == "mine"


def test_a_match_that_cannot_be_kept_is_still_played(tmp_path):
    (tmp_path / "file").write_text("")
    printed = play("--terminal --bot random --matches file/kept", "quit\n")
    assert printed.count("will not be kept") == 1
    assert printed.endswith("Goodbye.\n")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--terminal --game batak --hands 5", "'hands' does not apply to batak"),
        ("--terminal --game kozmaca --rules turkish", "does not apply to kozmaca"),
        ("--terminal --game poker", "poker"),
        ("--terminal --hands 0", "hands must be"),
        ("--terminal --port 9", "no server"),
        ("--terminal --resume", "no unfinished match"),
        ("--resume --seed 1", "keeps the match's own"),
    ],
)
def test_options_that_cannot_work_are_refused(options, cause):
    with pytest.raises(KozmacaError, match=cause):
        play(options)


def test_a_port_in_use_is_named():
    with listen(0) as taken, pytest.raises(KozmacaError, match=r"port \d+: it is in use"):
        play(f"--no-browser --port {taken.getsockname()[1]}")


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_serves_until_ctrl_c():
    command = [sys.executable, "-m", "kozmaca_env.cli", "play", "--no-browser", "--port", "0"]
    command += ["--matches", "kept", "--rules", "turkish", "--bot", "mine=random"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", run.stdout.readline())[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                assert "<title>Koz Maça</title>" in client.get("").text
                preset = client.get("table/lobby").json()["preset"]
        finally:
            run.send_signal(signal.SIGINT)
        errors = run.communicate(timeout=60)[1]
    assert (preset["game"], preset["bot"]) == ("batak", "mine")
    assert preset["rules"]["batak"].items() >= TURKISH.items()
    assert (run.returncode, "Traceback" in errors) == (0, False)
