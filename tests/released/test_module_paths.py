"""The private names that the first release's recipes import: users were told to copy those."""

import argparse
import subprocess
import sys
from importlib import import_module

import gymnasium
import pytest

import kozmaca_env
from kozmaca_env import KozmacaError, _released


def test_the_names_of_cards_and_games():
    from kozmaca_env.cards import CARDS, RANKS, SPADES, SUITS
    from kozmaca_env.rules import GAMES

    from kozmaca_env.envs.registry import ENV_IDS

    assert (CARDS, RANKS, SPADES, SUITS) == (52, 13, 3, 4)
    parser = argparse.ArgumentParser()
    parser.add_argument("--game", choices=GAMES)
    for game in ("kozmaca", "kozmaca_solo", "batak"):
        assert parser.parse_args(["--game", game]).game == game
        assert gymnasium.make(ENV_IDS[game]).spec.kwargs["game"] == game


def test_the_layout():
    from kozmaca_env.layout import layout, observation_size

    assert [observation_size(game) for game in ("kozmaca", "batak")] == [602, 663]
    fields = {field.name: field for field in layout("batak")}
    assert (fields["turn"].start, fields["trump"].start) == (572, 605)
    assert "trump" not in {field.name for field in layout("kozmaca")}


def test_checks_and_files(tmp_path):
    from kozmaca_env.checks import whole_number
    from kozmaca_env.files import write_atomic

    from kozmaca_env.arena.duplicate import MOST_DEALS

    assert whole_number("--deals", 4000, 2, MOST_DEALS) == 4000
    with pytest.raises(KozmacaError, match="--deals must be a whole number from 2 to 1000000"):
        whole_number("--deals", 1, 2, MOST_DEALS)
    for content in ("text", b"text"):
        write_atomic(tmp_path / "new" / "file", content)
        assert (tmp_path / "new" / "file").read_text() == "text"


def test_a_recipes_own_kind_of_result(tmp_path):
    from typing import Literal

    from kozmaca_env.arena.results import Result, read_result
    from kozmaca_env.arena.statistics import Estimate

    class RecipeResult(Result):
        format: Literal["kozmaca-recipe"] = "kozmaca-recipe"
        version: Literal[1] = 1
        margins: dict[str, Estimate]

    result = RecipeResult(margins={"random": Estimate(0.5, 0.25, 4000)})
    (tmp_path / "result.json").write_text(result.to_json())
    margin = read_result(RecipeResult, tmp_path / "result.json").margins["random"]
    assert (str(margin), margin.mean, margin.interval) == ("+0.500 ± 0.250", 0.5, 0.25)


def test_the_trainers_config():
    pytest.importorskip("torch")
    from kozmaca_training.config import read_config

    config = read_config("kozmaca")
    assert config.game == "kozmaca"
    assert config.evaluation_deals > 0


@pytest.mark.slow
def test_a_copied_recipe_ends_on_bad_input_with_one_line():
    script = (
        "from kozmaca_env.console import run_app\n"
        "from kozmaca_env import KozmacaError\n"
        "def main(): raise KozmacaError('no good')\n"
        "run_app(main)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "error: no good\n")


def test_a_held_out_partner_keeps_its_module_path():
    assert kozmaca_env.load_bot("kozmaca_env.arena.strangers:EagerBot").act(
        kozmaca_env.Game(seed=1, dealer=3).view(0)
    ) in range(52)


@pytest.mark.parametrize("old", _released.MOVED)
def test_every_moved_module_leads_somewhere(old):
    module = import_module(f"kozmaca_env.{old}")
    assert [name for name in dir(module) if not name.startswith("_")]
    assert not hasattr(module, "no_such_name")


@pytest.mark.parametrize("old", _released.RENAMED)
def test_every_renamed_class_leads_somewhere(old):
    module, _, name = old.rpartition(".")
    assert isinstance(getattr(import_module(f"kozmaca_env.{module}"), name), type)
