from pathlib import Path

import numpy as np
import pytest

from kozmaca_env import KozmacaError, View, action_text, load_bot, run_benchmark
from kozmaca_env.arena.duplicate import Piece, hand_rules, play_piece
from kozmaca_env.arena.held_out import EagerBot, StubbornBot
from kozmaca_env.arena.results import BenchmarkResult, read_result
from kozmaca_env.arena.roster import Roster
from tests.arena.players import lowest

SAMPLE = Path(__file__).parents[1] / "samples" / "benchmark-v1.json"
AGAINST = [f"against {name}" for name in ("random", "heuristic", "easy", "normal", "hard")]


@pytest.fixture(scope="module")
def scored():
    return run_benchmark("heuristic", deals=4, workers=1)


def test_the_result_names_protocol_environment_and_opponent_versions(scored):
    assert (scored.protocol, scored.environment) == (1, "kozmaca/KozMaca-v0")
    assert (scored.bot.name, scored.label, scored.bot.version) == ("heuristic", "heuristic", "1")
    beside = ["beside eager", "beside stubborn", "beside hard"]
    assert [trial.title for trial in scored.trials] == AGAINST + beside
    for trial in scored.trials[:5]:
        assert trial.opponent_version == load_bot(trial.opponent).version
    assert "A quick look" in str(scored)


def test_overall_is_the_mean_over_opponents_and_a_bot_ties_with_itself(scored):
    margins = [trial.margin.mean for trial in scored.trials]
    assert scored.overall.mean == pytest.approx(np.mean(margins[:5]))
    assert margins[1] == 0


def test_a_beside_row_seats_the_stranger_across_and_against(scored):
    piece = Piece(hand_rules("kozmaca", {}), (0, 1, 1), "kozmaca-benchmark/1", range(4))
    outcome = play_piece(piece, Roster(["heuristic", EagerBot()], "kozmaca"), lambda moves: None)
    assert scored.trials[5].margin.mean == outcome.margins(piece.rules).mean()


def test_a_solo_game_has_no_partners_and_a_rerun_gives_the_same_scores(tmp_path):
    first, again = (run_benchmark(lowest(), "batak", label="low", deals=2, workers=1) for _ in "12")
    assert [trial.title for trial in first.trials] == AGAINST
    assert (first.trials, first.label, first.environment) == (
        again.trials,
        "low",
        "kozmaca/Batak-v0",
    )
    first.save(tmp_path / "low.json")
    assert read_result(BenchmarkResult, tmp_path / "low.json") == first


@pytest.mark.parametrize(
    ("stranger", "trick", "card"),
    [
        (EagerBot(), "", "AC"),
        (EagerBot(), "3H", "KH"),
        (EagerBot(), "3D", "3S"),
        (StubbornBot(), "", "2H"),
        (StubbornBot(), "3C", "AC"),
    ],
)
def test_the_strangers_have_their_habits_and_no_name(stranger, trick, card):
    view = View.from_history("kozmaca", 0, "♣AQ92 ♥K8642 ♠AJ73", 2 if trick else 3, trick)
    assert action_text(stranger.act(view)) == card
    with pytest.raises(KozmacaError):
        load_bot(stranger.name)


def test_no_more_deals_than_the_protocol_has():
    with pytest.raises(KozmacaError, match="deals must be a whole number from 2 to 2000"):
        run_benchmark("random", deals=2001)


def test_the_stored_sample_still_opens_and_its_fixed_rows_score_the_same_today():
    stored = read_result(BenchmarkResult, SAMPLE)
    assert (stored.protocol, stored.deals, stored.bot.name) == (1, 2000, "heuristic")
    for trial, stranger in zip(stored.trials[5:7], (EagerBot(), StubbornBot()), strict=True):
        piece = Piece(hand_rules("kozmaca", {}), (0, 1, 1), "kozmaca-benchmark/1", range(2000))
        outcome = play_piece(piece, Roster(["heuristic", stranger], "kozmaca"), lambda moves: None)
        assert outcome.margins(piece.rules).mean() == pytest.approx(trial.margin.mean)
