"""What the command line chose before the first match."""

from dataclasses import dataclass, field
from typing import Any

from kozmaca_env.base.checks import one_of
from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.games.rules import GAMES, Rules
from kozmaca_env.play.catalogue import Lineup
from kozmaca_env.play.move_request import match_rules


@dataclass(frozen=True)
class Preset:
    game: str | None = None
    bot: str | None = None
    house_rules: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None

    @classmethod
    def of(
        cls, lineup: Lineup, game: str | None, house_rules: dict[str, Any], seed: int | None
    ) -> "Preset":
        """With no game named, rules or a bot file that suit only some games choose the first."""
        bot = lineup.given[0] if lineup.given else None
        games = GAMES if game is None else [one_of("game", game, GAMES)]
        refusals = {}
        for each in games:
            try:
                match_rules(each, house_rules)
                lineup.check(bot or "normal", each)
            except KozmacaError as refusal:
                refusals[each] = refusal
        if len(refusals) == len(games):
            # "Does not apply to this game" says least, so another game's refusal is preferred.
            raise min(refusals.values(), key=lambda refusal: "does not apply" in str(refusal))
        if refusals:
            game = next(each for each in games if each not in refusals)
        return cls(game, bot, house_rules, seed)

    def rules(self, game: str) -> Rules | None:
        """The chosen house rules, if there are any and this game has them."""
        try:
            return match_rules(game, self.house_rules) if self.house_rules else None
        except KozmacaError:
            return None
