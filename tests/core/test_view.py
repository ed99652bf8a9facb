import pickle
import random
from collections import Counter

import numpy as np
import pytest

from kozmaca_env import Game, KozmacaError, View
from kozmaca_env.base.errors import ImpossibleHistory
from kozmaca_env.core.view import Views
from kozmaca_env.encoding.observation import observe_game, observe_views
from tests import reference
from tests.playing import GAMES, SETTINGS, SPECS, played, positions, rule_combinations, short_match

EVERY_SETTING = [(name, rules) for name in GAMES for rules in rule_combinations(name)]
SPADES = "♠AKQJT98765432"


def plain_rules(game):
    return reference.rules_of(game.rules.game, **game.rules.house_rules)


def ending(name, cards_left, seed, **rules):
    """A game with this many cards still to play."""
    games = positions(Game(name, seed=seed, **rules), seed)
    return next(game for game in games if len(game.view(0).plays) == 52 - cards_left)


@pytest.mark.parametrize(("name", "rules"), SETTINGS)
def test_a_view_agrees_with_the_reference(name, rules):
    for game in positions(Game(name, seed=1, **rules)):
        hand = reference.replay(plain_rules(game), game.deal, game.dealer, game.actions)
        for seat in range(4):
            view = game.view(seat)
            assert (view.seat, view.turn, view.dealer) == (seat, hand.turn, hand.dealer)
            assert (view.phase, view.trump, view.declarer) == (
                hand.phase,
                hand.trump,
                hand.declarer,
            )
            assert (view.bid, view.scores) == (hand.bid or 0, tuple(hand.points()))
            assert (list(view.cards), list(view.dealt)) == (hand.held[seat], game.deal[seat])
            assert (list(view.calls), list(view.plays)) == (hand.calls, hand.plays)
            assert (list(view.trick), list(view.tricks)) == (hand.trick, hand.tricks)
            assert view.winning == (
                reference.winning_play(hand.trick, hand.trump) if hand.trick else None
            )
            assert view.legal_actions() == (hand.legal_actions() if seat == hand.turn else [])
            assert hand.trick or view.trumps_broken == hand.trumps_broken()


@pytest.mark.parametrize(("name", "rules"), SETTINGS)
def test_from_history_rebuilds_the_view(name, rules):
    for count, game in enumerate(positions(Game(name, seed=2, **rules | short_match(name)))):
        if count % 7 and not game.is_over:
            continue
        seat, earlier = count % 4, game.history[: -1 if game.is_over else None]
        view = game.view(seat)
        rebuilt = View.from_history(
            name,
            seat=seat,
            cards=game.deal[seat],
            dealer=game.dealer,
            actions=game.actions,
            scores=[sum(hand.points[other] for hand in earlier) for other in range(4)],
            hands_played=sum(len(hand.actions) > 4 for hand in earlier),
            dummy_cards=view.dummy_cards or (None if view.dummy is None else []),
            **rules | short_match(name),
        )
        assert (rebuilt.scores, rebuilt.actions) == (view.scores, view.actions)
        # A history does not say how many deals were passed out before it.
        assert rebuilt == view or any(len(hand.actions) == 4 for hand in earlier)


@pytest.mark.slow
def test_from_history_accepts_exactly_the_histories_that_some_deal_allows():
    verdicts = Counter()
    for seed in range(24):
        game = ending(GAMES[seed % 3], 7, seed)
        rules, seat = plain_rules(game), (game.turn + 1) % 4
        fits = reference.deals_that_fit(rules, game.deal, game.dealer, game.actions, seat)
        hands = [reference.replay(rules, deal, game.dealer, game.actions) for deal in fits]
        possible = {card for hand in hands for card in hand.legal_actions()}
        for card in (card for other in range(4) for card in game.cards(other)):
            try:
                actions = [*game.actions, card]
                View.from_history(game.rules.game, seat, game.deal[seat], game.dealer, actions)
            except ImpossibleHistory:
                verdicts["refused"] += 1
                assert card not in possible
            else:
                verdicts["accepted"] += 1
                assert card in possible
    assert min(verdicts["accepted"], verdicts["refused"]) > 20


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ("AS", "action 1: seat 1 cannot play AS: seat 0 holds that card"),
        ("2H 2H", "action 2: .* already played"),
        ("KH 2H 3H 2S 3S 4H AH", "action 7: seat 2 cannot play AH: holding it would have made"),
        ("2H 2C 2D 2S 3S 3C", "action 6: no deal of the unseen cards"),
        ("2H 3H 4H 5H", "action 4: seat 0 cannot play 5H: it does not hold"),
        ("pass", "must play a card"),
    ],
)
def test_an_impossible_history_names_the_action_and_the_cause(actions, message):
    with pytest.raises(ImpossibleHistory, match=message):
        View.from_history("kozmaca", seat=0, cards=SPADES, dealer=0, actions=actions)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"scores": [1, 2, 3]}, "scores must have shape"),
        ({"scores": [1, 2, 3, 4]}, "partners must both show"),
        ({"scores": [2**40] * 4}, "a score must be"),
        ({"scores": np.full(4, 2**64 - 1, np.uint64)}, "score"),
        ({"hands_played": -1}, "hands_played must be"),
    ],
)
def test_a_bad_standing_is_refused(keywords, message):
    with pytest.raises(KozmacaError, match=message):
        View.from_history("kozmaca", 0, SPADES, 0, match=True, **keywords)


def swap_hidden_cards(game, seat, rng):
    """Another deal that `seat` cannot tell from the game's, found without the engine's sampler."""
    deal, rules = game.deal, plain_rules(game)
    seen = reference.replay(rules, deal, game.dealer, game.actions).seen_by(seat)
    holders = [other for other in range(4) if other not in seen and game.cards(other)]
    for _ in range(4 if len(holders) > 1 else 0):
        one, other = rng.sample(holders, 2)
        give, take = rng.choice(game.cards(one)), rng.choice(game.cards(other))
        swapped = [[{give: take, take: give}.get(card, card) for card in cards] for cards in deal]
        if reference.replay(rules, swapped, game.dealer, game.actions):
            return swapped
    return None


@pytest.mark.parametrize(("name", "rules"), SETTINGS)
def test_moving_hidden_cards_changes_no_view_observation_or_mask(name, rules):
    rng, phases = random.Random(0), Counter()
    for count, game in enumerate(positions(Game(name, seed=5, **rules), seed=5)):
        for seat in range(4) if count < 12 else [count % 4]:
            deal = swap_hidden_cards(game, seat, rng)
            if deal is None or game.history:
                continue
            twin = Game(name, seed=999, deal=deal, dealer=game.dealer, **rules)
            for action in game.actions:
                twin.play(action)
            assert pickle.dumps(twin.view(seat)) == pickle.dumps(game.view(seat))
            for ours, theirs in zip(
                observe_game(game, seat), observe_game(twin, seat), strict=True
            ):
                assert np.array_equal(ours, theirs)
            phases[game.view(seat).phase] += 1
    assert set(phases) == set(SPECS[name].phases) - {"dummy"}
    assert phases["play"] > 2 * game.rules.ranks


@pytest.mark.slow
def test_every_sampled_deal_replays_its_history_under_every_combination_of_house_rules():
    for seed, (name, rules) in enumerate(EVERY_SETTING):
        for count, game in enumerate(positions(Game(name, seed=seed, **rules), seed)):
            if count % 13 != seed % 13:
                continue
            seat = (seed + count) % 4
            for deal in game.view(seat).sample_deals(3, seed=count):
                assert deal[seat] == game.deal[seat]
                assert sorted(card for cards in deal for card in cards) == list(range(52))
                assert reference.replay(plain_rules(game), deal, game.dealer, game.actions)


@pytest.mark.slow
def test_on_small_endings_the_samples_are_uniform_over_all_deals_that_fit():
    chi_square = freedom = constrained = 0
    for seed, (name, rules) in enumerate(EVERY_SETTING[:8] * 3 + EVERY_SETTING[8::4]):
        game, seat = ending(name, 8 + seed % 2, seed, **rules), seed % 4
        fits = reference.deals_that_fit(
            plain_rules(game), game.deal, game.dealer, game.actions, seat
        )
        samples = game.view(seat).sample_deals(40 * len(fits), seed=seed)
        counts = Counter(tuple(map(tuple, deal)) for deal in samples)
        assert set(counts) == set(fits)
        chi_square += sum((count - 40) ** 2 / 40 for count in counts.values())
        freedom += len(fits) - 1
        constrained += 1 < len(fits) < 90
    assert constrained > 20
    assert abs(chi_square - freedom) < 4 * (2 * freedom) ** 0.5


def test_before_play_each_unseen_card_is_equally_likely_in_each_hand():
    deals = np.array(View.from_history("kozmaca", 0, SPADES, 0).sample_deals(6000, seed=0))
    for seat in (1, 2, 3):
        counts = np.bincount(deals[:, seat].ravel(), minlength=39)
        assert np.abs(counts - 2000).max() < 4.5 * (6000 * 2 / 9) ** 0.5


def test_a_seed_repeats_the_samples():
    view = played("batak", 20).view(1)
    assert view.sample_deals(5, seed=1) == view.sample_deals(5, seed=1) != view.sample_deals(5, 2)
    assert view.sample_deals(0) == []
    for count in (-1, 10**9, 2.0):
        with pytest.raises(KozmacaError, match="count must be"):
            view.sample_deals(count)


def test_a_view_is_an_immutable_value():
    game = played("kozmaca", 6)
    view = game.view(2)
    assert {view, game.view(2), pickle.loads(pickle.dumps(view))} == {view}
    game.play(game.legal_actions()[0])
    assert len(view.actions) == 6
    with pytest.raises(AttributeError):
        view.rules = None


@pytest.mark.parametrize(("name", "rules"), SETTINGS)
def test_earlier_gives_the_views_that_the_seat_had_on_its_turns(name, rules):
    had = [[] for _ in range(4)]
    for count, game in enumerate(positions(Game(name, seed=3, max_deals=1, **rules), 3)):
        if count % 5 == 0 or game.is_over:
            assert [game.view(seat).earlier() for seat in range(4)] == had
        if not game.is_over:
            had[game.turn].append(game.view(game.turn))


def test_dummy_cards_must_be_given_once_they_lie_open_and_not_before():
    calls, hearts = "8 pass pass pass", "♥AKQJT98765432"
    for actions, cards, message in [
        (f"{calls} spades", None, "dummy_cards must give its 13 cards"),
        (f"{calls} spades", SPADES, "is both seat 0's card and the dummy's"),
        (calls, hearts, "no dummy lies open until trumps are named"),
    ]:
        with pytest.raises(ImpossibleHistory, match=message):
            View.from_history("batak_partners", 0, SPADES, 3, actions, dummy_cards=cards)


@pytest.mark.parametrize(("name", "rules"), SETTINGS)
def test_the_arrays_of_a_batch_say_what_its_views_say(name, rules):
    listed, vectors = [], []
    for count, game in enumerate(positions(Game(name, seed=0, **rules))):
        listed.append(game.view(count % 4))
        vectors.append(observe_game(game, count % 4)[0])
    views = Views.of(listed)
    assert np.array_equal(views.observations(), vectors)
    assert np.array_equal([view.observation() for view in listed], vectors)
    assert views.history().shape == (len(listed), Views.of(listed[:1]).history().shape[1], 2)
    for view, history in zip(listed, views.history().tolist(), strict=True):
        named = [(view.declarer, 66 + view.trump)] if view.bid and view.trump is not None else []
        made = [[(seat - view.seat) % 4, act] for seat, act in (*view.calls, *named, *view.plays)]
        assert history == made + [[-1, -1]] * (len(history) - len(made))


@pytest.mark.parametrize("index", [3, -4, [3], [0.5], [[0]], [True], "0", None, 2**70])
def test_a_bad_index_is_refused(index):
    with pytest.raises(KozmacaError):
        Views.of([Game().view(0)] * 3)[index]


def test_a_batch_of_views_equals_its_views():
    listed = [game.view(seat) for game in positions(Game("batak", seed=0)) for seat in (0, 1)]
    views = Views.of(listed)
    assert list(views) == listed
    assert list(views[np.array([5, 2])]) == [listed[5], listed[2]]
    assert list(views[1:6:2]) == listed[1:6:2]
    assert list(views[np.arange(len(views)) < 2]) == listed[:2]
    assert [np.flatnonzero(mask).tolist() for mask in views.masks()] == [
        view.legal_actions() for view in listed
    ]
    assert np.array_equal(views.masks(), observe_views(views)[1])
    for bad in ([listed[0], Game().view(0)], [Game()], listed[0]):
        with pytest.raises(KozmacaError, match="views"):
            Views.of(bad)
