import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from kozmaca_env import KozmacaError, View, load_bot, load_record, policy_bot, run_arena
from kozmaca_env.arena.duplicate import Outcome, Piece, margin
from kozmaca_env.arena.results import ArenaResult, read_result
from kozmaca_env.base.errors import BotError
from kozmaca_env.games.rules import Rules
from tests.arena.players import Cheat, Thrower, lowest
from tests.playing import TURKISH

PLAYERS = "tests.arena.players"
SAMPLES = Path(__file__).parents[1] / "samples"


def arena(bots, game="kozmaca", **keywords):
    return run_arena(bots, game, **{"deals": 8, "matches": 0, "workers": 1, **keywords})


def test_the_number_of_workers_changes_no_result(capsys):
    bots = ["random", f"{PLAYERS}:Dice", policy_bot(lambda _, masks: masks.argmax(axis=1))]
    alone = arena(bots, matches=4, hands=2)
    shared = arena(bots, matches=4, hands=2, workers=2, progress=True)
    assert shared.pairings == alone.pairings
    # Each bot makes half the moves of two pairings, in two seatings of 8 deals and 4 x 2 hands.
    assert [bot.moves for bot in shared.bots] == [26 * 2 * 2 * (8 + 4 * 2)] * 3
    assert all(bot.cpu_seconds_a_move > 0 for bot in shared.bots)
    assert "Played 100%" in capsys.readouterr().err


def test_a_bot_trained_under_other_rules_says_so_once():
    with pytest.warns(UserWarning, match="trained under other rules") as given:
        arena(["hard", "random"], deals=6, trump_lead="free")
    assert len(given) == 1


def test_the_arena_and_margin_play_the_same_deals():
    (pairing,) = arena(["heuristic", lowest()], seed=4, partner=lowest()).pairings
    assert pairing.margin == margin(
        "heuristic", lowest(), "kozmaca", deals=8, seed=4, partner=lowest()
    )


@pytest.mark.parametrize(("game", "even"), [("kozmaca", 0.5), ("batak", 0.25)])
def test_a_deterministic_bot_wins_exactly_its_share_of_matches_against_itself(game, even):
    (pairing,) = arena(["heuristic", "heuristic"], game, matches=2).pairings
    assert (pairing.bot, pairing.opponent) == ("heuristic", "heuristic (2)")
    assert pairing.win_rate.mean == pytest.approx(even)
    assert (pairing.win_rate.count, pairing.margin.mean) == (2, 0)


def test_a_shared_win_is_split_and_an_unfinished_match_is_not_won():
    seatings = Piece(Rules.of("batak"), (0, 1), "", range(1)).seatings
    scores = np.array([[[52, 9, 8, 7], [52, 52, 8, 7], [52, 9, 8, 7], [1, 2, 3, 40]]])
    stopped = np.array([[False, False, False, True]])
    assert Outcome(seatings, scores, stopped, None, None, None).wins() == [(1 + 0.5 + 0 + 0) / 4]


def test_bots_that_never_bid_finish_no_match():
    result = arena([lowest(), lowest()], "batak", matches=2, max_deals=3)
    (pairing,) = result.pairings
    assert (pairing.win_rate.mean, pairing.unfinished_matches, pairing.passed_out) == (0, 8, 32)
    assert pairing.bot_contracts.mean_bid is None
    assert "max_deals stopped" in str(result)


def test_three_bots_give_a_cross_table_and_a_picture(tmp_path):
    picture = tmp_path / "çapraz tablo.png"
    bots = ["heuristic", "random", lowest()]
    result = arena(bots, deals=40, matches=2, hands=1, picture=picture)
    by_names = {(pairing.bot, pairing.opponent): pairing for pairing in result.pairings}
    assert len(by_names) == 6
    for (bot, opponent), pairing in by_names.items():
        assert pairing.margin.mean == -by_names[opponent, bot].margin.mean
        assert pairing.win_rate.mean + by_names[opponent, bot].win_rate.mean == 1
    assert by_names["heuristic", "random"].margin.mean > 0.5
    assert "margin against" in str(result)
    assert len(Image.open(picture).getcolors(10**6)) > 100


def test_in_a_solo_game_each_bot_of_three_sits_alone_against_each_other():
    result = arena(["heuristic", "random", lowest()], "kozmaca_solo", deals=2)
    assert [bot.moves for bot in result.bots] == [2 * 4 * 52 * 2] * 3
    assert len(result.pairings) == 6


def test_the_records_replay_to_the_reported_swings_and_contracts(tmp_path):
    bots = ["heuristic", lowest()]
    (pairing,) = arena(bots, "batak", records=tmp_path, swings=8, **TURKISH).pairings
    sizes = [abs(swing.margin) for swing in pairing.swings]
    assert sizes == sorted(sizes, reverse=True)
    assert np.mean([swing.margin for swing in pairing.swings]) == pytest.approx(pairing.margin.mean)
    own_bids, made, their_bids = [], 0, []
    for swing in pairing.swings:
        gains = []
        for seat, path in enumerate(swing.records):
            game = load_record(path)
            view = game.view(seat)
            assert game.rules.min_bid == 5
            gains.append((4 * game.scores[seat] - sum(game.scores)) / 3)
            (own_bids if view.declarer == seat else their_bids).append(view.bid)
            made += view.declarer == seat and view.tricks[seat] >= view.bid
        assert np.mean(gains) == pytest.approx(swing.margin)
    assert pairing.bot_contracts.model_dump() == {
        "hands": 32,
        "declared": len(own_bids),
        "made": made,
        "down": len(own_bids) - made,
        "mean_bid": pytest.approx(np.mean(own_bids)),
    }
    assert pairing.opponent_contracts.declared == len(their_bids)

    with pytest.raises(KozmacaError, match="records of another run"):
        arena(bots, records=tmp_path)


def position_in(error):
    return eval(str(error).partition("Position: ")[2], {"View": View})


@pytest.mark.parametrize("matches", [0, 2])
def test_a_bot_that_throws_is_named_with_a_position_that_throws_again(matches):
    with pytest.raises(BotError, match="Thrower failed: RuntimeError: out of ideas") as caught:
        arena(["heuristic", f"{PLAYERS}:Thrower"], "batak", matches=matches, **TURKISH)
    with pytest.raises(RuntimeError, match="out of ideas"):
        Thrower().act(position_in(caught.value))


def test_an_illegal_move_is_named_with_its_position():
    with pytest.raises(BotError, match=r"Cheat failed: .*illegal move") as caught:
        arena([Cheat(), "random"])
    view = position_in(caught.value)
    assert Cheat().act(view) not in view.legal_actions()


def test_a_bot_that_fails_only_on_batches_is_named():
    single = policy_bot(lambda _, masks: [masks.argmax(axis=1).item()], "single")
    with pytest.raises(BotError, match="single failed on a batch of 2 but on no position alone"):
        arena([single, "random"])


def test_a_worker_that_dies_is_reported():
    with pytest.raises(BotError, match=r"worker process died while .*Quitter"):
        arena([f"{PLAYERS}:Quitter", "random"], workers=2)


def test_a_bot_that_cannot_travel_to_workers_is_told_what_to_do():
    bot = load_bot("random")
    bot.lock = threading.Lock()
    with pytest.raises(BotError, match="use workers=1"):
        arena([bot, "random"], workers=2)


@pytest.mark.parametrize(
    ("bots", "keywords", "message"),
    [
        (["random"], {}, "two or more bots"),
        ("random", {}, "two or more bots"),
        (["random", "heurstic"], {}, "did you mean 'heuristic'"),
        (["random"] * 2, {"matches": -1}, "matches must be"),
        (["random"] * 2, {"workers": 0}, "workers must be"),
        (["random"] * 2, {"target": 61}, "'target' does not apply to kozmaca"),
        (["random"] * 2, {"picture": "table.gif"}, "ends in .png"),
        (["random"] * 2, {"records": __file__}, "cannot make the folder"),
    ],
)
def test_bad_options_are_refused_by_name(bots, keywords, message):
    with pytest.raises(KozmacaError, match=message):
        arena(bots, **keywords)


def test_the_stored_sample_still_opens_and_is_played_the_same_today():
    stored = read_result(ArenaResult, SAMPLES / "arena-v1.json")
    today = arena(["heuristic", f"{PLAYERS}:lowest"], "batak", deals=20, matches=2, seed=1)
    assert today.pairings[0].margin == stored.pairings[0].margin
    assert today.pairings[0].bot_contracts == stored.pairings[0].bot_contracts
    assert today.model_dump().keys() == stored.model_dump().keys()
