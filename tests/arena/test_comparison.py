import json
import math
from pathlib import Path

import pytest

from kozmaca_env import KozmacaError, compare_benchmarks
from kozmaca_env.arena.results import BenchmarkResult, Comparison, read_result
from kozmaca_env.arena.statistics import Estimate
from kozmaca_env.base.errors import BadFile

SAMPLES = Path(__file__).parents[1] / "samples"
SAMPLE = SAMPLES / "benchmark-v1.json"


def result(label, score, **changes):
    """The sample, with `score` ± 0.03 in every row."""
    sample, found = read_result(BenchmarkResult, SAMPLE), Estimate(score, 0.03, 2000)
    trials = [trial.model_copy(update={"margin": found}) for trial in sample.trials]
    return sample.model_copy(update={"label": label, "overall": found, "trials": trials, **changes})


def test_seeds_are_averaged_by_label_and_the_best_method_comes_first(tmp_path):
    results = [result("ppo", 0.1), result("_$a$", 0.5), result("ppo", 0.2), result("ppo", 0.3)]
    comparison = compare_benchmarks(results, picture=tmp_path / "seeds.svg")
    single, ppo = comparison.methods
    assert (single.label, single.seeds, single.overall) == ("_$a$", 1, Estimate(0.5, 0.03, 1))
    assert (ppo.seeds, ppo.overall.mean) == (3, pytest.approx(0.2))
    assert ppo.overall.interval == pytest.approx(math.hypot(4.3027 * 0.1 / 3**0.5, 0.03), rel=1e-4)
    assert ppo.margins["beside hard"] == ppo.overall
    assert "+0.200 ± 0.250" in str(comparison)
    drawn = (tmp_path / "seeds.svg").read_text(encoding="utf-8")
    assert "ppo (3 seeds)" in drawn
    assert "(1 seed)" in drawn


@pytest.mark.parametrize(
    ("changes", "what"),
    [({"game": "batak"}, "game"), ({"protocol": 2}, "protocol"), ({"deals": 50}, "deals")],
)
def test_results_from_other_conditions_are_refused(changes, what):
    with pytest.raises(KozmacaError, match=f"differ in {what}"):
        compare_benchmarks([SAMPLE, result("other", 0.1, **changes)])


def test_a_result_against_another_version_of_an_opponent_is_refused():
    other = result("other", 0.1)
    other.trials[2] = other.trials[2].model_copy(update={"opponent_version": "older"})
    with pytest.raises(KozmacaError, match="differ in the version of easy"):
        compare_benchmarks([SAMPLE, other])


def test_one_result_does_not_count_as_two_seeds():
    with pytest.raises(KozmacaError, match="one bot is not two seeds"):
        compare_benchmarks([SAMPLE, str(SAMPLE)])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "from a newer kozmaca"),
        ({"format": "kozmaca-arena"}, "is a kozmaca-arena file, not a kozmaca-benchmark result"),
        ({"trials": []}, "trials"),
        ({"overall": {"mean": "high"}}, "overall.mean"),
        ({"overall": {"mean": 1, "interval": -1, "count": 5}}, "interval"),
        ({"overall": {"mean": 1e308, "interval": 1, "count": 5}}, "mean"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, changes, message):
    path = tmp_path / "bad.json"
    path.write_text(json.dumps(json.loads(SAMPLE.read_text(encoding="utf-8")) | changes))
    with pytest.raises(BadFile, match=message):
        compare_benchmarks([path])


def test_a_file_saved_by_a_windows_shell_reads_the_same(tmp_path):
    path = tmp_path / "sonuç 1.json"
    path.write_text(SAMPLE.read_text(encoding="utf-8"), encoding="utf-16", newline="\r\n")
    assert compare_benchmarks([path]) == compare_benchmarks([SAMPLE])


def test_a_games_name_reads_the_same_however_it_is_spelt(tmp_path):
    path = tmp_path / "edited.json"
    path.write_text(json.dumps(json.loads(SAMPLE.read_text("utf-8")) | {"game": " KozMaca "}))
    assert compare_benchmarks([path]) == compare_benchmarks([SAMPLE])


def test_the_stored_sample_still_opens():
    assert read_result(Comparison, SAMPLES / "comparison-v1.json") == compare_benchmarks([SAMPLE])
