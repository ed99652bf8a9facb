"""What the recipes share, and the baseline page. None of it needs an outside RL library."""

import numpy as np
import pytest

from kozmaca_env import KozmacaError, VectorGame, sb3_vec_env

torch = pytest.importorskip("torch")
pytest.importorskip("matplotlib")


@pytest.mark.parametrize(("game", "actions"), [("kozmaca", 52), ("kozmaca", 53), ("batak", 70)])
def test_the_card_network_treats_side_suits_alike(game, actions):
    from networks import CardNetwork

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
        assert sorted(run.seed for run in runs) == [0, 1, 2]
        assert np.allclose([run.curve[-1].cpu_seconds for run in runs], 120, rtol=0.06)


def test_a_missing_sb3_is_answered_with_its_install_command(monkeypatch):
    monkeypatch.setattr("kozmaca_env.envs.sb3.find_spec", lambda _: None)
    with pytest.raises(KozmacaError, match="pip install sb3-contrib"):
        sb3_vec_env()
