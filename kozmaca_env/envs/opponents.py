"""The bots that sit with a learner in the Gymnasium environments."""

import copy
from typing import Any

import numpy as np

from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.bots.loading import load_bot
from kozmaca_env.core.batch import Batch
from kozmaca_env.core.game import Game
from kozmaca_env.games.rules import Rules

# The first dealer is random and observations count seats from the observer, so no seat differs.
LEARNER, PARTNER = 0, 2


class Company:
    def __init__(self, rules: Rules, opponent: Any, partner: Any) -> None:
        if partner is not None and not rules.partnership:
            raise KozmacaError(f"{rules.game} has no partner: `opponent` takes all three seats")
        # Copies, so that reseeding touches neither the caller's bot nor another environment's.
        self._opponent = copy.copy(load_bot(opponent, rules.game))
        self._partner = (
            self._opponent if partner is None else copy.copy(load_bot(partner, rules.game))
        )

    def reseed(self, random: np.random.Generator) -> None:
        for bot in (self._partner, self._opponent):
            bot.reseed(int(random.integers(2**63)))

    def move(self, game: Game, seat: int) -> None:
        bot = self._partner if seat == PARTNER else self._opponent
        game.play(bot.act(game.view(seat)))

    def play_to_learner(self, tables: Batch) -> None:
        """Play on until every table is the learner's to move, or over."""
        while (waiting := np.flatnonzero((turn := tables.turn) > LEARNER)).size:
            shares = [(self._opponent, waiting)]
            if self._partner is not self._opponent:
                partners = turn[waiting] == PARTNER
                shares = [(self._opponent, waiting[~partners]), (self._partner, waiting[partners])]
            for bot, index in shares:
                if index.size:
                    tables.play(bot.act_many(tables.views(index)), index)
