import numpy as np
import pytest

from kozmaca_env import Game, View, load_bot
from kozmaca_env.bots.belief import likely_deals
from kozmaca_env.bots.lookahead import following, par
from kozmaca_env.bots.slots import FULL_MEMORY, OPTIONS
from kozmaca_env.core.view import Views
from tests.playing import GAMES, played


def played_by_hard(name, seed, actions):
    game, bot = Game(name, seed=seed), load_bot("hard", name)
    for _ in range(actions):
        game.play(bot.act(game.view(game.turn)))
    return game


def test_a_seed_repeats_the_search_and_another_does_not():
    game = played("kozmaca", 8)
    first, again, other = (
        load_bot("expert:8", seed=seed).candidates(game.view(game.turn)) for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("name", GAMES)
def test_at_the_last_trick_but_one_expected_points_lie_among_the_possible_results(name):
    game = played_by_hard(name, 1, 44 + 5 * (name == "batak"))
    view = game.view(game.turn)
    for candidate in load_bot("expert:16", name, seed=0).candidates(view):
        results = set()
        for deal in view.sample_deals(60, seed=0):
            line = Game(name, deal=deal, dealer=view.dealer)
            for action in (*view.actions, candidate.action):
                line.play(action)
            results |= set(endings(line, view.seat))
        assert min(results) - 0.5 <= candidate.expected_points <= max(results) + 0.5


def endings(game, seat):
    if game.is_over:
        yield game.scores[seat]
    for action in game.legal_actions():
        line = game.copy()
        line.play(action)
        yield from endings(line, seat)


def test_it_searches_bids_and_trumps():
    bot, hand = load_bot("expert:16", "batak", seed=0), "AH KH QH JH TH 9H 8H AS KS AD 2D 2C 3C"
    bidding = View.from_history("batak", 3, hand, 3, "pass pass pass")
    assert bot.candidates(bidding)[0].text.startswith("bid")
    naming = bot.candidates(View.from_history("batak", 3, hand, 3, ["pass"] * 3 + ["bid 4"]))
    assert naming[0].text == "trump hearts"
    assert naming[0].expected_points > max(9, naming[1].expected_points + 1)


def test_weighed_deals_are_nearer_the_truth_than_uniform_ones():
    reader, random, gains = load_bot("expert")._reader, np.random.default_rng(0), []
    for seed in range(25):
        game = played_by_hard("kozmaca", seed, 28)
        view = game.view(game.turn)
        tables, weights = likely_deals(Views.of([view]).rows, reader, 512, 64, random)
        truth = game._rows["held"][0]
        right = [sum(int(held).bit_count() for held in row & truth) for row in tables["held"]]
        uniform = [
            sum(len(set(game.cards(seat)) & set(deal[seat])) for seat in range(4))
            for deal in view.sample_deals(200, seed=0)
        ]
        gains.append(weights @ right - np.mean(uniform))
    assert np.mean(gains) > 2 * np.std(gains) / 5


class Indifferent:
    memory = FULL_MEMORY

    def logits(self, rows):
        return np.zeros((len(rows), OPTIONS), np.float32)


def test_weighed_deals_come_back_to_the_views_position():
    game = played("batak", 30, match=True)
    view = Views.of([game.view(game.turn)]).rows
    tables, weights = likely_deals(view, Indifferent(), 200, 10, np.random.default_rng(0))
    assert weights.sum() == pytest.approx(1)
    assert len({row.tobytes() for row in tables["held"]}) == 10
    tables["held"] *= np.arange(4) == game.turn
    assert {row.tobytes() for row in tables} == {view.tobytes()}


def test_lookahead_plays_the_forced_ending_and_counts_its_points():
    game = played("batak", 53)
    finished = following(game._rows, [0], [-1])
    assert par(finished)[0].tolist() == played("batak").scores
