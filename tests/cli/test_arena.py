import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from kozmaca_env import KozmacaError, run_arena
from kozmaca_env.arena import pictures
from kozmaca_env.cli import app

SAMPLE = Path(__file__).parents[1] / "samples" / "benchmark-v1.json"
SMALL = ["--deals", "2", "--workers", "1", "--quiet"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def kozmaca(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_json_is_the_result_from_python_under_the_same_rules_and_seed(folder):
    (folder / "ev.toml").write_text("min_bid = 5\ntarget = 10\n")
    words = "arena heuristic random -g batak --rules ev.toml --seed 3 --matches 1 --json"
    printed = json.loads(kozmaca(*words.split(), *SMALL).stdout)
    rules = {"min_bid": 5, "target": 10}
    result = run_arena(
        ["heuristic", "random"], "batak", deals=2, matches=1, seed=3, workers=1, **rules
    )
    assert printed["pairings"] == result.model_dump(mode="json")["pairings"]
    assert printed["house_rules"] == rules


def test_a_rules_file_cannot_set_the_arenas_own_options(folder):
    (folder / "ev.toml").write_text("deals = 5\n")
    with pytest.raises(KozmacaError, match="deals"):
        kozmaca("arena", "random", "random", "--rules", "ev.toml")


def test_three_bots_draw_a_picture_that_replaces_no_file(folder):
    (folder / "arena-kozmaca.png").write_text("mine")
    run = kozmaca("arena", "heuristic", "random", "random", "--matches", 0, *SMALL)
    assert "margin against" in run.stdout
    assert (folder / "arena-kozmaca.png").read_text() == "mine"
    assert (folder / "arena-kozmaca-2.png").read_bytes().startswith(b"\x89PNG")


def test_without_matplotlib_the_tables_come_with_what_to_install(monkeypatch):
    monkeypatch.setattr(pictures, "find_spec", lambda name: None)
    run = kozmaca("arena", "heuristic", "random", "random", "--matches", 0, *SMALL)
    assert "margin against" in run.stdout
    assert "pip install matplotlib" in run.stderr
    with pytest.raises(KozmacaError, match="pip install matplotlib"):
        kozmaca("arena", "random", "random", "--picture", "table.png")


def test_results_are_written_and_then_compared_as_seeds(folder):
    assert "against hard" in kozmaca("benchmark", "heuristic", *SMALL).stdout
    printed = kozmaca("benchmark", "random", "--out", "r.json", "--json", *SMALL).stdout
    assert printed == (folder / "r.json").read_text()
    files = ["benchmark-kozmaca-heuristic.json", "r.json"]
    apart = json.loads(kozmaca("benchmark", *files, "--json").stdout)
    assert sorted(method["label"] for method in apart["methods"]) == ["heuristic", "random"]
    kozmaca("benchmark", *files, "--label", "both", "--out", "both.json")
    (method,) = json.loads((folder / "both.json").read_text())["methods"]
    assert (method["label"], method["seeds"]) == ("both", 2)
    assert (folder / "benchmark-kozmaca.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["random", "heuristic"], "give one bot to score"),
        (["a.json", "--out", "./a.json"], "is an input"),
        (["random", "--out", "."], "is a folder"),
        (["missing.json"], "cannot read missing.json"),
    ],
)
def test_the_benchmark_refuses_before_any_work(words, message):
    with pytest.raises(KozmacaError, match=message):
        kozmaca("benchmark", *words)
