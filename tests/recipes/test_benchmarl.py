import pytest

from tests.recipes.accounts import check_finish, check_masks, check_returns, tricks_ahead

pytest.importorskip("benchmarl")


@pytest.mark.parametrize("algorithm", ["mappo", "qmix"])
def test_the_learner_gets_true_masks_and_returns(short_run, monkeypatch, algorithm):
    import benchmarl_teams

    monkeypatch.setattr(benchmarl_teams, "TABLES", 10)
    benchmarl_teams.shared_network.cache_clear()
    run = short_run("benchmarl", 520)
    experiment = benchmarl_teams.build(run, algorithm)
    if algorithm == "mappo":
        for loss in experiment.losses.values():
            loss.value_estimator.lmbda.fill_(1.0)
    check_finish(run, benchmarl_teams.train(run, experiment))

    for team, buffer in experiment.replay_buffers.items():
        rows = buffer[:520]
        seats, after = rows[team], rows["next", team]
        moving = ~seats["action_mask"][..., -1]
        moves = seats[moving]
        check_masks(moves["observation"], moves["action_mask"], moves["action"])
        finals = tricks_ahead(after["observation"][51::52]).repeat(52, 0)
        targets = seats["value_target"] if algorithm == "mappo" else after["reward"]
        check_returns(seats["observation"], targets[..., 0], finals)


def test_it_trains_where_each_seat_is_a_team_and_there_are_calls(short_run, monkeypatch):
    import benchmarl_teams

    monkeypatch.setattr(benchmarl_teams, "TABLES", 4)
    benchmarl_teams.shared_network.cache_clear()
    run = short_run("benchmarl", 1, "--game", "kozmaca_declared")
    check_finish(run, benchmarl_teams.train(run, benchmarl_teams.build(run, "mappo")))
