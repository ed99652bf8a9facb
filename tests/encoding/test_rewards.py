import numpy as np
import pytest

from kozmaca_env import Game
from kozmaca_env.encoding.margin import margin_weights
from kozmaca_env.encoding.rewards import game_returns
from tests.playing import ALL_GAMES, SPECS, played, positions, short_match


def less_opponents_mean(values, name):
    distances = (1, 3) if SPECS[name].partnership else (1, 2, 3)
    return [
        values[seat] - np.mean([values[(seat + distance) % 4] for distance in distances])
        for seat in range(4)
    ]


@pytest.mark.parametrize("name", ALL_GAMES)
def test_points_and_margin_follow_the_scores_and_win_waits_for_the_end(name):
    unit, halved = (10 if name == "kozmaca_declared" else 1), name == "batak_partners"
    for game in positions(Game(name, seed=0, **short_match(name))):
        points = [score / unit for score in game.scores]
        assert list(game_returns(game, "points")) == points
        margins = np.array(less_opponents_mean(points, name)) / (2 if halved else 1)
        assert game_returns(game, "margin") == pytest.approx(margins)
        arenas = margin_weights(game.rules, float) @ game.scores
        assert margins == pytest.approx(arenas * (2 if name == "kozmaca" else 1))
        assert game.is_over or game_returns(game, "win") == (0, 0, 0, 0)


@pytest.mark.parametrize("name", ALL_GAMES)
def test_the_winning_sides_share_one_win(name):
    shares = set()
    for seed in range(40):
        game = played(name, seed=seed, **short_match(name))
        sides = len(game.winners) // (2 if SPECS[name].partnership else 1)
        wins = [1 / sides if seat in game.winners else 0 for seat in range(4)]
        assert game_returns(game, "win") == pytest.approx(less_opponents_mean(wins, name))
        shares.add(sides)
    assert 1 in shares and (2 in shares or name == "batak_partners")
    assert (0 in shares) == SPECS[name].bidding  # a truncated match has no winner
