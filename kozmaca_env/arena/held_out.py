"""The benchmark's own partners. `load_bot` has no name for them, so nobody trains beside them."""

import numpy as np

from kozmaca_env.base.cards import CARDS, RANKS, SPADES, SUITS
from kozmaca_env.bots.base import Bot
from kozmaca_env.bots.heuristic import HeuristicBot
from kozmaca_env.core.view import Views
from kozmaca_env.engine.state import NONE

_SUIT, _RANK = np.divmod(np.arange(CARDS), RANKS)


class EagerBot(Bot):
    """Plays its highest card whenever it leads or follows suit, and otherwise its lowest."""

    name = "eager"

    def _choose(self, views: Views) -> np.ndarray:
        led = views.rows["led_suit"][:, None]
        wish = np.where((led == NONE) | (led == _SUIT), _RANK, -_RANK)
        return np.where(views.masks(), wish, -RANKS).argmax(axis=1)


class StubbornBot(HeuristicBot):
    """Follows like `heuristic`, but always leads the lowest card of its longest side suit."""

    name = "stubborn"

    def _choose(self, views: Views) -> np.ndarray:
        masks = views.masks()
        lengths = masks.reshape(-1, SUITS, RANKS).sum(axis=2)
        lengths[:, SPADES] = 0
        leads = np.where(masks, RANKS * lengths[:, _SUIT] - _RANK, -RANKS).argmax(axis=1)
        return np.where(views.rows["led_suit"] == NONE, leads, super()._choose(views))
