import numpy as np
import pytest

from kozmaca_env import Game
from kozmaca_env.core.batch import Batch
from kozmaca_env.core.view import Views
from kozmaca_env.encoding.layout import layout, state_layout
from kozmaca_env.encoding.observation import game_state, observe_game, observe_views, table_states
from kozmaca_env.games.rules import Rules
from tests import reference
from tests.playing import (
    ALL_GAMES,
    GAMES,
    SETTINGS,
    SPECS,
    played,
    positions,
    rule_combinations,
    short_match,
)


def split(values, fields):
    return {field.name: values[field.start : field.start + field.size] for field in fields}


def ones(values):
    return np.flatnonzero(values).tolist()


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.slow
def test_every_feature_varies_and_stays_in_its_range(name):
    rng, observations, states = np.random.default_rng(0), [], []
    settings = [(False, {})] + [
        (True, rules | {"max_deals": 3, "target" if name == "batak" else "hands": 3})
        for rules in rule_combinations(name)[:: 5 if name == "batak" else 1]
    ]
    for seed, (match, rules) in enumerate(settings):
        tables = Batch(Rules.of(name, match, **rules), 16, seed)
        for _ in range(64):
            index = np.flatnonzero(~tables.is_over)
            masks = tables.views(index).masks()
            tables.play((masks * rng.uniform(1, 2, masks.shape)).argmax(axis=1), index)
            observations.append(observe_views(tables.views(seats=rng.integers(4, size=16)))[0])
            states.append(table_states(tables))
    for rows, fields in ((observations, layout(name)), (states, state_layout(name))):
        rows = np.concatenate(rows)
        assert (rows.dtype, rows.shape[1]) == (np.float32, fields[-1].start + fields[-1].size)
        lows, highs = split(rows.min(axis=0), fields), split(rows.max(axis=0), fields)
        for field in fields:
            assert (lows[field.name] < highs[field.name]).all(), field.name
            assert field.low <= lows[field.name].min() <= highs[field.name].max() <= field.high


def rebuild_actions(parts, spec):
    """The public history from an observation alone, by walking round the table."""
    actions, seat = [], (ones(parts["dealer"])[0] + 1) % 4
    bidding = spec.bidding
    if spec.declaring:
        bids = np.roll(parts["bids"].reshape(4, 14), -seat, axis=0)
        actions += [52 + bid if bid else 70 for row in bids for bid in ones(row)]
    if bidding:
        bids, passed = [ones(row) for row in parts["bids"].reshape(4, 10)], ones(parts["passed"])
        while any(bids) or passed:
            if bids[seat]:
                actions.append(56 + bids[seat].pop(0))
            elif seat in passed:
                actions.append(52)
                passed.remove(seat)
            seat = (seat + 1) % 4
        actions += [66 + suit for suit in ones(parts["trump"])]
        seat = [*ones(parts["declarer"]), None][0]
    trump = [*ones(parts["trump"]), None][0] if bidding else 3
    player = parts["played_by"].reshape(4, 52).argmax(axis=0)
    for number in range(1, 14):
        cards = ones(np.rint(parts["played_in"] * 13) == number)
        trick = sorted(cards, key=lambda card: (player[card] - seat) % 4)
        actions += trick
        if trick:
            seat = player[reference.winning_play(list(enumerate(trick)), trump)[1]]
    return tuple(actions)


@pytest.mark.parametrize(("name", "rules"), SETTINGS)
def test_the_public_history_can_be_rebuilt_from_the_observation(name, rules):
    for seed in range(2):
        for count, game in enumerate(positions(Game(name, seed=seed, **rules), seed)):
            parts = split(observe_game(game, count % 4)[0], layout(name))
            assert rebuild_actions(parts, SPECS[name]) == game.actions


@pytest.mark.parametrize(("name", "rules"), SETTINGS)
def test_each_field_means_what_the_layout_says(name, rules):
    for count, game in enumerate(positions(Game(name, seed=7, **rules | short_match(name)))):
        if count % 3:
            continue
        view = game.view(count % 4)
        observation, mask = observe_game(game, view.seat)
        parts, seats = split(observation, layout(name)), [(view.seat + n) % 4 for n in range(4)]
        assert (mask.dtype, ones(mask)) == (np.int8, view.legal_actions())
        assert ones(parts["hand"]) == list(view.cards)
        assert [tuple(ones(row)) for row in parts["may_hold"].reshape(3, 52)] == [
            view.may_hold(seat) for seat in seats[1:]
        ]
        assert ones(parts["trick"]) == sorted(card for _, card in view.trick)
        assert ones(parts["winning"]) == list((view.winning or ())[1:])
        assert ones(parts["led_suit"]) == [card // 13 for _, card in view.trick[:1]]
        assert parts["trumps_broken"] == view.trumps_broken
        leader = view.trick[0][0] if view.trick else view.player if view.phase == "play" else None
        for field in parts.keys() & {"turn", "dealer", "leader", "declarer", "dummy", "player"}:
            seat = leader if field == "leader" else getattr(view, field)
            assert [seats[n] for n in ones(parts[field])] == ([] if seat is None else [seat])
        assert np.rint(parts["tricks"] * 13).tolist() == [view.tricks[seat] for seat in seats]
        totals = [sum(hand.points[seat] for hand in game.history) for seat in seats]
        scale = 9 if SPECS[name].bidding else 260 if name == "kozmaca_declared" else 26
        assert parts["totals"] == pytest.approx(np.clip(np.array(totals) / scale, -4, 4))
        assert ones(parts.get("dummy_cards", [])) == list(view.dummy_cards)
        if SPECS[name].declaring:
            bids = [view.bids[seat] for seat in seats]
            assert [[*ones(row), None][0] for row in parts["bids"].reshape(4, 14)] == bids
            assert np.rint(parts["overtricks"] * 13).tolist() == [
                0 if bid is None else view.tricks[seat] - bid
                for seat, bid in zip(seats, bids, strict=True)
            ]
        batched = observe_views(Views.of([view]))
        assert np.array_equal(batched[0][0], observation)


@pytest.mark.parametrize("name", ALL_GAMES)
def test_seats_are_counted_from_the_observer(name):
    game = played(name, 30, seed=5)
    turned = Game(name, deal=game.deal[-1:] + game.deal[:-1], dealer=(game.dealer + 1) % 4)
    for action in game.actions:
        turned.play(action)
    for seat in range(4):
        ours, theirs = observe_game(game, seat)[0], observe_game(turned, (seat + 1) % 4)[0]
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("name", ALL_GAMES)
def test_the_state_is_all_four_hands_and_the_public_fields(name):
    game = played(name, 30)
    state = split(game_state(game), state_layout(name))
    hands = [ones(row) for row in state.pop("hands").reshape(4, 52)]
    assert hands == [game.cards(seat) for seat in range(4)]
    seen = split(observe_game(game, 0)[0], layout(name))
    assert all(np.array_equal(values, seen[field]) for field, values in state.items())


@pytest.mark.parametrize("name", [name for name in ALL_GAMES if name not in GAMES])
def test_a_later_games_observation_shows_each_house_rule(name):
    for seed, mix in enumerate(rule_combinations(name)):
        game = played(name, 9, seed, match=True, **mix | ({"hands": 4} if seed % 2 else {}))
        rules, vector = game.rules, game.view(0).observation()
        parts = split(vector, layout(name))
        expected = {
            "free_lead": rules.trump_lead == "free",
            "play_on": rules.tie == "play_on",
            "optional_under_ruff": rules.under_ruff == "optional",
            "match_length": rules.hands / 10 if rules.hands else 1,
        }
        if rules.declaring:
            expected |= {"min_bid": rules.min_bid / 13, "max_bid": rules.max_bid / 13}
            expected["overtrick_limit"] = np.eye(4)[rules.overtrick_limit]
        if rules.bidding:
            expected |= {
                "higher_min_bid": rules.min_bid == 8,
                "all_pass": [rules.all_pass == "first_speaker", rules.all_pass == "dealer"],
                "until_passed": rules.auction == "until_passed",
                "no_trick_penalty": rules.no_trick_penalty,
                "open_dummy": rules.dummy == "open",
                "to_target": rules.hands is None,
            }
        for field, value in expected.items():
            assert np.allclose(parts[field], value), field
        assert all(
            f.low <= min(parts[f.name]) <= max(parts[f.name]) <= f.high for f in layout(name)
        )
