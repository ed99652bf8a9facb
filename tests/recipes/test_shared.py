"""What the recipes share, and the baseline page. None of it needs an outside RL library."""

import re
from pathlib import Path

import numpy as np
import pytest

import kozmaca_env
from kozmaca_env import GAMES, KozmacaError, VectorGame, sb3_vec_env

torch = pytest.importorskip("torch")
pytest.importorskip("matplotlib")

RECIPES = Path(__file__).parents[2] / "training" / "recipes"


@pytest.mark.parametrize("script", sorted(RECIPES.glob("*.py")), ids=lambda path: path.name)
def test_a_recipe_uses_public_names_only(script):
    code = script.read_text("utf-8")
    assert not re.search(r"(from|import) kozmaca_(env|training)\.|from kozmaca_training", code)
    names = set(re.findall(r"kozmaca_env\.(\w+)", code))
    for imported in re.findall(r"from kozmaca_env import (.*)", code):
        names.update(imported.split(", "))
    assert names <= {*kozmaca_env.__all__, "__version__"}


def test_the_card_network_scores_the_dummys_cards_too():
    from networks import CardNetwork

    network, tables = CardNetwork("batak_partners", 70), VectorGame("batak_partners", 8, seed=0)
    torch.nn.init.normal_(network.score[-1].weight)
    for _ in range(30):
        step = tables.step(tables.random_actions())
        scores = network(torch.from_numpy(step.observation))
        assert (scores[torch.from_numpy(step.action_mask) == 1] != 0).all()


@pytest.mark.parametrize("game", ["kozmaca", "batak", "kozmaca_declared"])
def test_the_card_network_treats_side_suits_alike(game):
    from networks import CardNetwork

    actions = GAMES[game].action_count
    torch.manual_seed(0)
    network = CardNetwork(game, actions)
    torch.nn.init.normal_(network.score[-1].weight)
    seen = torch.from_numpy(VectorGame(game, 6, seed=0).reset().observation)
    swap = torch.cat([torch.arange(13, 26), torch.arange(13), torch.arange(26, 52)])
    swapped = seen.clone()
    planes = network.planes
    swapped[:, : 52 * planes] = seen[:, : 52 * planes].view(6, planes, 52)[..., swap].flatten(1)
    scores = network(seen)
    assert scores.shape == (6, actions)
    assert torch.equal(scores[:, :52] != 0, seen[:, :52] == 1)
    torch.testing.assert_close(network(swapped)[:, swap], scores[:, :52])
    torch.testing.assert_close(network(seen.view(2, 3, -1)), scores.view(2, 3, -1))


def test_the_budget_counts_cpu_time_but_not_scoring(tmp_path, monkeypatch):
    import run

    clock, score = [100.0], run.curve_point

    def slow_score(*arguments):
        clock[0] += 1000
        return score(*arguments)

    monkeypatch.setattr(run.time, "process_time", lambda: clock[0])
    monkeypatch.setattr(run, "curve_point", slow_score)
    words = ["--cpu-minutes=1", "--deals=8", f"--out={tmp_path}", "--network=mlp"]
    budget = run.Run("test", "numpy", run.options("").parse_args(words))
    network, updates = budget.network(52), 0
    while budget.goes_on(network, 7 * updates):
        updates, clock[0] = updates + 1, clock[0] + 10
    result = budget.finish(network)
    curve = [(point.cpu_seconds, point.steps) for point in result.curve]
    assert curve == [(10, 7), (20, 14), (30, 21), (50, 35), (60, 42)]
    with pytest.raises(KozmacaError, match="already holds a run"):
        run.Run("test", "numpy", run.options("").parse_args(words))


@pytest.mark.parametrize("option", ["--cpu-minutes=nan", "--steps=0", "--seed=-1", "--deals=1"])
def test_absurd_options_are_refused_by_name(tmp_path, option):
    from run import Run, options

    with pytest.raises(KozmacaError, match=option.split("=")[0]):
        Run("test", "numpy", options("").parse_args([option, f"--out={tmp_path}"]))


def test_the_baseline_page_shows_the_measured_results():
    import baselines

    results = baselines.measured()
    assert baselines.page(results) == baselines.PAGE.read_text(encoding="utf-8")
    rows = baselines.at_equal_budget(results)
    assert rows.keys() == baselines.ROWS.keys()
    for runs in rows.values():
        assert sorted(run.seed for run in runs) == list(range(len(runs)))
        assert np.allclose([run.curve[-1].cpu_seconds for run in runs], 120, rtol=0.06)


@pytest.mark.parametrize(
    ("make", "package"), [(sb3_vec_env, "sb3-contrib"), (kozmaca_env.torchrl_env, "torchrl")]
)
def test_a_missing_library_is_answered_with_its_install_command(monkeypatch, make, package):
    monkeypatch.setattr(f"{make.__module__}.find_spec", lambda _: None)
    with pytest.raises(KozmacaError, match=f"pip install {package}"):
        make()
