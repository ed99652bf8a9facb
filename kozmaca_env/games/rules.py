"""The three games and their house rules, checked and frozen."""

from dataclasses import dataclass
from typing import Any

from kozmaca_env.base.checks import did_you_mean, flag, one_of, whole_number
from kozmaca_env.base.errors import KozmacaError

GAMES = ("kozmaca", "kozmaca_solo", "batak")
ALL_PASS = ("redeal", "first_speaker", "dealer")
LONGEST_MATCH = 1_000_000  # keeps totals within 32 bits

_KOZ_MACA, _BATAK = GAMES[:2], GAMES[2:]
HOUSE_RULES = {  # keyword: the games that have it
    "hands": _KOZ_MACA,
    "target": _BATAK,
    "tie": GAMES,
    "trump_lead": GAMES,
    "min_bid": _BATAK,
    "all_pass": _BATAK,
    "auction": _BATAK,
    "no_trick_penalty": _BATAK,
    "max_deals": GAMES,
}


@dataclass(frozen=True)
class Rules:
    """A game and its settings. Make one with `Rules.of`, which checks them."""

    game: str
    match: bool
    hands: int
    target: int
    tie: str
    trump_lead: str
    min_bid: int
    all_pass: str
    auction: str
    no_trick_penalty: bool
    max_deals: int

    @classmethod
    def of(cls, game: str = "kozmaca", match: bool = False, **house_rules: Any) -> "Rules":
        game = one_of("game", game, GAMES)
        for name in house_rules:
            if name not in HOUSE_RULES:
                hint = did_you_mean(name, list(HOUSE_RULES))
                raise KozmacaError(f"unknown option or house rule {name!r}{hint}")
            if game not in HOUSE_RULES[name]:
                games = " and ".join(HOUSE_RULES[name])
                raise KozmacaError(f"house rule {name!r} does not apply to {game}, only to {games}")

        def number(name: str, default: int, low: int = 1, high: int = LONGEST_MATCH) -> int:
            return whole_number(name, house_rules.get(name, default), low, high)

        def word(name: str, *options: str) -> str:
            return one_of(name, house_rules.get(name, options[0]), options)

        hands = number("hands", 10)
        leads = ("free", "after_broken") if game == "batak" else ("after_broken", "free")
        return cls(
            game=game,
            match=flag("match", match),
            hands=hands,
            target=number("target", 51),
            tie=word("tie", "share", "play_on"),
            trump_lead=word("trump_lead", *leads),
            min_bid=number("min_bid", 4, 4, 5),
            all_pass=word("all_pass", *ALL_PASS),
            auction=word("auction", "once", "until_passed"),
            no_trick_penalty=flag("no_trick_penalty", house_rules.get("no_trick_penalty", False)),
            max_deals=number("max_deals", _default_max_deals(hands), high=2 * LONGEST_MATCH),
        )

    @property
    def partnership(self) -> bool:
        return self.game == "kozmaca"

    @property
    def bidding(self) -> bool:
        return self.game == "batak"

    @property
    def action_count(self) -> int:
        return 70 if self.bidding else 52

    @property
    def house_rules(self) -> dict[str, Any]:
        """The keywords that differ from the game's defaults."""
        usual = vars(Rules.of(self.game)) | {"max_deals": _default_max_deals(self.hands)}
        return {name: vars(self)[name] for name in HOUSE_RULES if vars(self)[name] != usual[name]}


def _default_max_deals(hands: int) -> int:
    """200, or more where that would cut short a long match that was asked for."""
    return max(200, 2 * hands)
