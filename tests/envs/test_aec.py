import random
import warnings

import numpy as np
import pytest

from kozmaca_env import Game, IllegalAction, KozmacaError, env
from kozmaca_env.base.cards import PASS
from kozmaca_env.encoding.observation import game_state, observe_game
from kozmaca_env.encoding.rewards import REWARDS
from tests.envs.deals import ACTION_FORMS, NOT_ACTIONS, SUIT_EACH, random_action
from tests.playing import ALL_GAMES, CALL_BREAK, TURKISH, short_match, slow

AGENTS = [f"player_{seat}" for seat in range(4)]
SETTINGS = [
    *((name, {}) for name in ALL_GAMES),
    ("batak", TURKISH),
    ("kozmaca_declared", {rule: CALL_BREAK[rule] for rule in CALL_BREAK if rule != "hands"}),
    ("kozmaca", {"ranks": 2}),
]


def play_out(table, choose):
    """Each agent's reward, summed from `rewards` and summed from `last`, and how each ended."""
    stepwise, by_last, endings = dict.fromkeys(AGENTS, 0.0), dict.fromkeys(AGENTS, 0.0), {}
    for agent in table.agent_iter():
        observation, reward, terminated, truncated, _ = table.last()
        by_last[agent] += reward
        if terminated or truncated:
            endings[agent] = terminated, truncated
            assert not observation["action_mask"].any()
        table.step(None if agent in endings else choose(observation["action_mask"]))
        for each, paid in table.rewards.items():
            stepwise[each] += paid
    return list(stepwise.values()), list(by_last.values()), [endings[agent] for agent in AGENTS]


def expected_returns(game, reward):
    stakes = np.array(game.scores) / game.rules.spec.unit
    if reward == "points":
        return stakes
    if reward == "win":
        sides = len(game.winners) / (2 if game.rules.partnership else 1)
        stakes = np.array([1 / sides if seat in game.winners else 0.0 for seat in range(4)])
    if not game.rules.partnership:
        return stakes - (stakes.sum() - stakes) / 3
    halved = reward == "margin" and game.rules.game != "kozmaca"
    return (stakes - np.roll(stakes, 1)) / (2 if halved else 1)


@pytest.mark.parametrize(("name", "rules"), SETTINGS, ids=str)
@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("match", [False, *slow(True)])
def test_both_ways_of_reading_rewards_give_the_return(name, rules, reward, match):
    table = env(name, reward=reward, **rules, **(short_match(name) if match else {}))
    rng = random.Random(0)
    for seed in range(4):
        table.reset(seed=seed)
        stepwise, by_last, endings = play_out(table, lambda mask: random_action(mask, rng))
        game = table.unwrapped.game
        assert stepwise == pytest.approx(expected_returns(game, reward))
        assert by_last == pytest.approx(stepwise)
        assert endings == [(not game.truncated, game.truncated)] * 4


@pytest.mark.parametrize(
    ("name", "reward", "returns"),
    [
        ("kozmaca", "points", [0, 13, 0, 13]),
        ("kozmaca", "margin", [-13, 13, -13, 13]),
        ("kozmaca", "win", [-1, 1, -1, 1]),
        ("kozmaca_solo", "points", [0, 0, 0, 13]),
        ("kozmaca_solo", "margin", [-13 / 3, -13 / 3, -13 / 3, 13]),
        ("kozmaca_solo", "win", [-1 / 3, -1 / 3, -1 / 3, 1]),
    ],
)
def test_the_returns_of_a_known_deal(name, reward, returns):
    table = env(name, reward=reward)
    table.reset(options={"deal": SUIT_EACH, "dealer": 3})
    assert play_out(table, np.argmax)[0] == pytest.approx(returns)


def test_koz_maca_pays_at_each_trick_and_batak_at_the_end():
    for name, calls, paying in [
        ("kozmaca", [], list(range(4, 53, 4))),
        ("batak", [PASS + 4, PASS, PASS, PASS, 69], [52]),
    ]:
        table = env(name)
        table.reset(seed=0, options={"dealer": 3})
        for call in calls:
            table.step(call)
        paid = []
        for card in range(1, 53):
            table.step(table.game.legal_actions()[0])
            paid += [card] * any(table.rewards.values())
        assert paid == paying


@pytest.mark.parametrize("name", ALL_GAMES)
@pytest.mark.parametrize("form", ["dict", "flat"])
def test_it_shows_the_game_with_the_same_seed(name, form):
    table = env(name, observation=form, **short_match(name))
    game, rng = Game(name, seed=8, **short_match(name)), random.Random(1)
    table.reset(seed=8)
    while True:
        for seat, agent in enumerate(AGENTS):
            seen = table.observe(agent)
            vector = seen if form == "flat" else seen["observation"]
            mask = (table.infos[agent] if form == "flat" else seen)["action_mask"]
            assert vector.tobytes() == observe_game(game, seat)[0].tobytes()
            assert np.flatnonzero(mask).tolist() == game.view(seat).legal_actions()
        assert table.state().tobytes() == game_state(game).tobytes()
        if game.is_over:
            break
        assert table.agent_selection == AGENTS[game.turn]
        action = random_action(observe_game(game, game.turn)[1], rng)
        table.step(action)
        game.play(action)


def test_seats_that_always_pass_are_truncated_at_max_deals():
    table = env("batak", max_deals=3)
    table.reset(seed=0)
    stepwise, _, endings = play_out(table, np.argmax)
    assert (stepwise, endings) == ([0] * 4, [(False, True)] * 4)
    assert len(table.game.history) == 3


def test_an_illegal_action_is_replaced_counted_and_warned_of_once():
    table = env()
    table.reset(options={"deal": SUIT_EACH, "dealer": 3})
    before = table.infos["player_0"]
    with pytest.warns(UserWarning, match="does not hold that card"):
        table.step(51)
    with warnings.catch_warnings(action="error"):
        table.step(51)
    assert table.game.actions == (0, 13)
    assert [table.infos[agent]["illegal_actions"] for agent in AGENTS] == [1, 1, 0, 0]
    assert before == {"illegal_actions": 0}
    table.reset()
    assert table.infos["player_0"] == {"illegal_actions": 0}


def test_raise_names_the_rule_and_keeps_the_turn_and_the_reward():
    table = env(illegal="raise")
    table.reset(options={"deal": SUIT_EACH, "dealer": 3})
    for card in (0, 13, 26, 39):
        table.step(card)
    with pytest.raises(IllegalAction) as refusal:
        table.step(1)
    assert refusal.value.rule == "not_held"
    assert (table.agent_selection, table.last()[1]) == ("player_3", 1.0)


@pytest.mark.parametrize("form", ACTION_FORMS)
def test_action_forms(form):
    table = env(illegal="raise")
    table.reset(options={"deal": SUIT_EACH, "dealer": 3})
    table.step(form(7))
    assert table.game.actions == (7,)


def test_an_action_outside_the_space_always_raises():
    table = env()
    table.reset(seed=0)
    for action in [*NOT_ACTIONS, PASS]:
        with pytest.raises(KozmacaError, match="whole number from 0 to 51"):
            table.step(action)
    assert table.game.actions == ()


def test_calls_out_of_order_are_refused():
    table = env()
    for early in (table.last, lambda: list(table.agent_iter()), lambda: table.observe("player_0")):
        with pytest.raises(KozmacaError, match="reset"):
            early()
    table.reset(seed=0)
    with pytest.raises(KozmacaError, match="call step"):
        list(table.agent_iter())
    with pytest.raises(KozmacaError, match="not 'north'"):
        table.observe("north")
    for _ in table.agent_iter(52):
        table.step(table.game.legal_actions()[0])
    with pytest.raises(KozmacaError, match="only action is None"):
        table.step(0)
    for _ in table.agent_iter():
        table.step(None)
    with pytest.raises(KozmacaError, match="reset"):
        table.step(None)


def test_an_observation_is_not_overwritten_by_later_steps():
    table = env()
    table.reset(seed=0)
    kept = table.last()[0]
    values = {key: array.copy() for key, array in kept.items()}
    play_out(table, np.argmax)
    np.testing.assert_equal(kept, values)


def test_the_declarer_plays_two_hands_and_the_dummy_is_paid_without_a_move():
    table = env("batak_partners", illegal="raise")
    table.reset(options={"deal": SUIT_EACH, "dealer": 3})
    for call in (PASS + 8, PASS, PASS, PASS, 66):  # seat 0 names its own clubs
        table.step(call)
    cards, earned = {agent: [] for agent in AGENTS}, {}
    for agent in table.agent_iter():
        observation, reward, terminated, _, _ = table.last()
        earned[agent] = earned.get(agent, 0) + reward
        action = None if terminated else int(observation["action_mask"].argmax())
        cards[agent] += [] if terminated else [action]
        table.step(action)
    assert (sorted(cards["player_0"]), cards["player_2"]) == (SUIT_EACH[0] + SUIT_EACH[2], [])
    assert [earned[agent] for agent in AGENTS] == [13, -8, 13, -8]


def test_max_cycles_truncates_after_four_moves_each():
    table = env(max_cycles=2)
    for seed in (0, None):
        table.reset(seed=seed)
        by_last, endings = {}, []
        for agent in table.agent_iter():
            _, reward, terminated, truncated, _ = table.last()
            by_last[agent] = by_last.get(agent, 0) + reward
            endings += [(terminated, truncated)] * (terminated or truncated)
            table.step(None if endings else table.game.legal_actions()[0])
        assert (len(table.game.actions), endings) == (8, [(False, True)] * 4)
        assert [by_last[agent] for agent in AGENTS] == table.game.scores != [0] * 4
    table = env(max_cycles=13)
    table.reset(seed=0)
    assert play_out(table, np.argmax)[2] == [(True, False)] * 4


def test_the_tianshou_form_also_answers_to_the_keys_that_its_pettingzoo_wrapper_reads():
    table = env(observation="tianshou")
    table.reset(seed=0)
    seen = table.last()[0]
    assert list(seen) == ["obs", "mask"] and seen in table.observation_space("player_0")
    assert "action_mask" in seen and "state" not in seen
    assert seen["action_mask"] is seen["mask"] and seen["observation"] is seen["obs"]
