"""The engine and the plain reference, side by side, under every combination of house rules."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kozmaca_env import Game, IllegalAction
from tests import reference
from tests.playing import GAMES, choose, rule_combinations, short_match


def play_both(name, seed, rules):
    """Play one game on both, comparing at every action. Gives the finished game."""
    rng, game = random.Random(seed), Game(name, seed=seed, **rules)
    plain = reference.Match(name, game.dealer, **rules)
    while not plain.is_over:
        if plain.hand is None:
            assert sorted(card for cards in game.deal for card in cards) == list(range(52))
            plain.deal(game.deal)
        hand, legal = plain.hand, plain.hand.legal_actions()
        assert (game.turn, game.dealer) == (hand.turn, hand.dealer)
        assert game.legal_actions() == legal
        assert game.scores == plain.scores()
        wrong = rng.choice(hand.held[hand.turn] + [rng.randrange(70)])
        if wrong not in legal:
            with pytest.raises(IllegalAction):
                game.play(wrong)
        action = choose(legal, rng)
        game.play(action)
        plain.play(action)
        if plain.hand is None:
            last = game.history[-1]
            assert (list(last.tricks), list(last.points)) == (hand.tricks, hand.points())
    assert (game.is_over, game.truncated) == (True, plain.truncated)
    assert (game.scores, len(game.history)) == (plain.scores(), plain.deals)
    assert game.winners == ([] if plain.truncated else plain.leaders())
    return game


@pytest.mark.parametrize("name", GAMES)
def test_single_hands_agree(name):
    for seed in range(100):
        play_both(name, seed, {})


@pytest.mark.parametrize("name", GAMES)
def test_matches_agree_under_every_combination_of_house_rules(name):
    combinations, seen = rule_combinations(name), Counter()
    for seed in range(2 * 96 if name == "batak" else 64):
        rules = combinations[seed % len(combinations)]
        game = play_both(name, seed, rules | short_match(name))
        seen["truncated"] += game.truncated
        seen["shared"] += len(game.winners) > (2 if name == "kozmaca" else 1)
        seen["played on"] += name != "batak" and len(game.history) > 2
        for hand in game.history:
            seen["passed out"] += len(hand.actions) == 4
            seen["forced"] += hand.actions[:4] == (52,) * 4 and len(hand.actions) > 4
            seen["long auction"] += len(hand.actions) > 57
            seen["penalty"] += sum(points < 0 for points in hand.points) > 1
    rare = ["truncated", "passed out", "forced", "long auction", "penalty"]
    for event in ["shared", *(rare if name == "batak" else ["played on"])]:
        assert seen[event], f"no game had the case: {event}"


@pytest.mark.parametrize("name", GAMES)
def test_full_length_matches_agree(name):
    play_both(name, 0, {"match": True, "max_deals": 60})


@settings(max_examples=40)
@given(st.sampled_from(GAMES), st.integers(0, 2**64), st.data())
def test_any_seed_and_match_length_agrees(name, seed, data):
    length = ("target", 20) if name == "batak" else ("hands", 3)
    rules = data.draw(st.sampled_from(rule_combinations(name))) | {
        "match": data.draw(st.booleans()),
        length[0]: data.draw(st.integers(1, length[1])),
        "max_deals": data.draw(st.integers(1, 5)),
    }
    play_both(name, seed, rules)
