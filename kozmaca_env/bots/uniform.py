"""The bot named "random"."""

import numpy as np

from kozmaca_env.bots.base import Bot
from kozmaca_env.core.view import Views
from kozmaca_env.engine import api


class RandomBot(Bot):
    """Makes each legal action equally often."""

    name = "random"
    _draws = True

    def _choose(self, views: Views) -> np.ndarray:
        streams = self._random.integers(0, 2**64, len(views), np.uint64)
        actions = np.empty(len(views), np.int64)
        api.write_random_actions(views.rows, streams, actions)
        return actions

    def _probabilities(self, views: Views) -> np.ndarray:
        masks = views.masks()
        return masks / masks.sum(axis=1, keepdims=True)
