import pickle

import pytest

from kozmaca_env import Game, KozmacaError, load_bot, solve
from kozmaca_env.arena.duplicate import margin
from tests.playing import played, positions


def late_views(name, seed, **rules):
    game = Game(name, seed=seed, **rules)
    views = [each.view(each.turn) for each in positions(game, seed) if not each.is_over]
    return [view for view in views if view.phase != "play" or len(view.plays) >= 28]


@pytest.mark.parametrize(
    ("name", "rules"),
    [("kozmaca", {}), ("batak_partners", {}), ("batak_partners", {"dummy": "closed"})],
)
def test_its_legal_move_depends_only_on_the_seed_and_the_view(name, rules):
    bot, views = load_bot("pimc:4", name, seed=3), late_views(name, 5, **rules)
    moves = bot.act_many(views)
    assert all(move in view.legal_actions() for move, view in zip(moves, views, strict=True))
    twin = pickle.loads(pickle.dumps(bot))
    assert [twin.act(view) for view in reversed(views)] == moves[::-1]
    assert [bot.candidates(view)[0].action for view in views] == moves


def test_its_points_are_the_mean_of_the_solved_deals():
    game = played("kozmaca", 40, seed=2)
    view, solved = game.view(game.turn), []
    for deal in view.sample_deals(400, seed=0):
        guess = Game(deal=deal, dealer=game.dealer)
        for action in game.actions:
            guess.play(action)
        solved.append(solve(guess))
    candidates = load_bot("pimc:2048", seed=0).candidates(view)
    assert len(candidates) == len(view.legal_actions()) > 1
    for each in candidates:
        mean = sum(tricks[each.action] for tricks in solved) / len(solved)
        assert each.expected_points == pytest.approx(mean, abs=0.12)


def test_it_values_a_contract_by_its_points():
    game = Game("batak_partners", seed=0, dealer=3)
    for action in ("bid 13", "pass", "pass", "pass", "trump clubs"):
        game.play(action)
    view = next(
        view
        for each in positions(game)
        if (view := each.view(each.turn)).seat == 0 and sum(view.tricks) > 8
    )
    candidates = load_bot("pimc:4", "batak_partners", seed=0).candidates(view)
    assert {each.expected_points for each in candidates} == {-13}


@pytest.mark.slow
def test_it_beats_the_heuristic():
    found = margin("pimc:16", "heuristic", "kozmaca", deals=600, seed=0, ranks=7)
    assert found.mean - found.interval > 0


def test_it_refuses_games_without_two_sides_and_bad_budgets():
    game = Game("batak", seed=0)
    with pytest.raises(KozmacaError, match="two sides"):
        load_bot("pimc", "batak").act(game.view(game.turn))
    with pytest.raises(KozmacaError, match="samples"):
        load_bot("pimc:0")
