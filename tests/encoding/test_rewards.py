import numpy as np
import pytest

from kozmaca_env import Game
from kozmaca_env.encoding.rewards import game_returns
from tests.playing import GAMES, played, positions, short_match


def less_opponents_mean(values, name):
    distances = (1, 3) if name == "kozmaca" else (1, 2, 3)
    return [
        values[seat] - np.mean([values[(seat + distance) % 4] for distance in distances])
        for seat in range(4)
    ]


@pytest.mark.parametrize("name", GAMES)
def test_points_and_margin_follow_the_scores_and_win_waits_for_the_end(name):
    for game in positions(Game(name, seed=0, **short_match(name))):
        assert list(game_returns(game, "points")) == game.scores
        assert game_returns(game, "margin") == pytest.approx(less_opponents_mean(game.scores, name))
        assert game.is_over or game_returns(game, "win") == (0, 0, 0, 0)


@pytest.mark.parametrize("name", GAMES)
def test_the_winning_sides_share_one_win(name):
    shares = set()
    for seed in range(40):
        game = played(name, seed=seed, **short_match(name))
        sides = len(game.winners) // (2 if name == "kozmaca" else 1)
        wins = [1 / sides if seat in game.winners else 0 for seat in range(4)]
        assert game_returns(game, "win") == pytest.approx(less_opponents_mean(wins, name))
        shares.add(sides)
    assert {1, 2} <= shares
    assert (0 in shares) == (name == "batak")  # a truncated match has no winner
