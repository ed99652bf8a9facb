"""Deals of the unseen cards, weighed by how well they explain the others' bids and play."""

import numpy as np

from kozmaca_env.bots.network import Policy
from kozmaca_env.bots.trained import option_chances
from kozmaca_env.core.rows import actions_of
from kozmaca_env.engine import api
from kozmaca_env.engine.state import NONE, TABLE, Rows

# The others may not play as the network does, so no legal action rules a deal out.
_LEAST_LIKELIHOOD = 0.02
# The network plays the lowest of touching cards; anyone else may not.
_HIGHER_OF_TOUCHING = 0.1
_KEPT_AN_ACTION = 0.8  # the share of the deals that goes on to be tested against the next action


def likely_deals(
    view: Rows, policy: Policy, drawn: int, kept: int, random: np.random.Generator
) -> tuple[Rows, np.ndarray]:
    """At most `kept` of `drawn` uniform deals, as tables in the view's position, and weights."""
    sampled = np.empty(drawn, TABLE)
    api.write_sampled_tables(view, random.integers(0, 2**64, 1, np.uint64), sampled)
    hands = np.ascontiguousarray(sampled["held"]).view("V32")[:, 0]
    _, distinct, counts = np.unique(hands, return_index=True, return_counts=True)
    tables, weights = sampled.take(distinct), counts / drawn

    # Each deal is played again from the start, which brings it back to the view's position.
    tables["held"] |= tables["played"]
    api.open_hands(tables)
    for action in actions_of(view[0]):
        if tables[0]["turn"] != view[0]["observer"] and len(tables) > 1:
            weights = weights * _likelihood(policy, tables, action)
            most = max(2 * kept, int(_KEPT_AN_ACTION * len(tables)))
            tables, weights = _thinned(tables, weights, most, random)
        everyone = np.arange(len(tables), dtype=np.int64)
        api.play_all(tables, everyone, np.full(len(tables), action, np.int64))
    return _thinned(tables, weights, kept, random)


def _likelihood(policy: Policy, tables: Rows, action: int) -> np.ndarray:
    options, chances = option_chances(policy, tables)
    # An option stands for itself and for the touching cards above it.
    column = np.where(options <= action, options, NONE).argmax(axis=1)
    at = np.arange(len(tables)), column
    chance = chances[at] * np.where(options[at] == action, 1, _HIGHER_OF_TOUCHING)
    return np.maximum(chance, _LEAST_LIKELIHOOD)


def _thinned(
    tables: Rows, weights: np.ndarray, most: int, random: np.random.Generator
) -> tuple[Rows, np.ndarray]:
    """Priority sampling: drops light deals at random, and leaves every weighted mean unbiased."""
    if len(tables) > most:
        priority = weights / (1 - random.random(len(tables)))
        order = np.argpartition(-priority, most)
        tables = tables.take(order[:most])
        weights = np.maximum(weights[order[:most]], priority[order[most]])
    return tables, weights / weights.sum()
