"""Checks on what a library's learner was given, in Partnership Koz Maça with reward="margin"."""

import numpy as np

from kozmaca_env import Game, observation_layout
from kozmaca_env.base.cards import SPADES
from tests.reference import legal_cards

FIELDS = observation_layout("kozmaca")


def tricks_ahead(observations):
    """How many tricks the observer's team leads by, as the observation shows and not the reward."""
    return np.rint(13 * np.asarray(observations)[..., FIELDS["tricks"]]) @ [1, -1, 1, -1]


def check_returns(observations, returns, final_margins):
    """Each move's return is all that the hand still paid, also while the seat was waiting."""
    final_margins = np.asarray(final_margins)
    assert (final_margins % 2 == 1).all()  # whole hands: 13 tricks
    assert len(np.unique(final_margins)) > 3  # and not the same deal at every table
    np.testing.assert_allclose(returns, final_margins - tricks_ahead(observations), atol=1e-3)


def _legal(observation):
    def cards(name, offset=0):
        return np.flatnonzero(observation[FIELDS[name]][52 * offset : 52 * (offset + 1)]).tolist()

    played = set(cards("trick"))
    trick = [(seat, card) for seat in (1, 2, 3) for card in played & set(cards("played_by", seat))]
    return legal_cards(cards("hand"), trick, SPADES, bool(cards("trumps_broken")))


def check_masks(observations, masks, actions):
    """Each mask is what the plain rules allow in that observation, and each action is in it."""
    assert len(actions) >= 200
    rows = (np.asarray(observations), np.asarray(masks), np.asarray(actions).ravel())
    for observation, mask, action in zip(*rows, strict=True):
        assert np.flatnonzero(mask).tolist() == _legal(observation)
        assert mask[int(action)]


def check_finish(run, network):
    """The policy moved from its start, and the saved one plays as the trained one."""
    from networks import greedy_bot, recipe_bot

    assert network.score[-1].weight.abs().sum() > 0
    result = run.finish(network)
    assert result.curve[-1].steps >= run.most_steps
    game, trained, loaded = Game(run.game, seed=5), greedy_bot(network, ""), recipe_bot(run.out)
    while not game.is_over:
        view = game.view(game.turn)
        assert loaded.act(view) == trained.act(view)
        game.play(trained.act(view))
    return result
