"""The question "what would a bot do here?", which the move API and `kozmaca hint` both answer."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, WithJsonSchema

from kozmaca_env.base.cards import action_text
from kozmaca_env.base.errors import BadFile, KozmacaError
from kozmaca_env.bots.base import Bot
from kozmaca_env.core.view import View
from kozmaca_env.games.rules import ALL_PASS, GAMES, HOUSE_RULES, Rules
from kozmaca_env.storage.files import check_house_rules

RULE_CHOICES: dict[str, list[Any]] = {  # the other house rules are counts
    "tie": ["share", "play_on"],
    "trump_lead": ["after_broken", "free"],
    "min_bid": [4, 5],
    "all_pass": list(ALL_PASS),
    "auction": ["once", "until_passed"],
    "no_trick_penalty": [False, True],
}

_RULES_SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        name: {"description": f"For {', '.join(games)}."}
        | ({"enum": RULE_CHOICES[name]} if name in RULE_CHOICES else {"type": "integer"})
        for name, games in HOUSE_RULES.items()
    },
}
_EXAMPLE: dict[str, Any] = {
    "game": "kozmaca",
    "bot": "hard",
    "seat": 0,
    "dealer": 1,
    "cards": ["AS", "QS", "7S", "3S", "KH", "9H", "4H", "JD", "8D", "2D", "AC", "6C", "5C"],
    "actions": ["QH", "5H"],
}

# The card parser checks these, and its messages say more than a failed union's would.
_Actions = SkipValidation[list[int | str] | str]


class NotOnTurn(KozmacaError):
    """After these actions it is another seat's move, or nobody's."""


def match_rules(game: str, house_rules: dict[str, Any]) -> Rules:
    """Rules from keys that came from outside, and so might name some other parameter."""
    try:
        check_house_rules(house_rules, "rules")
    except BadFile as error:
        raise KozmacaError(str(error)) from None
    return Rules.of(game, True, **house_rules)


class Question(BaseModel):
    """One seat's cards and the public history of the deal."""

    model_config = ConfigDict(
        extra="forbid", strict=True, json_schema_extra={"examples": [_EXAMPLE]}
    )

    game: str = Field("kozmaca", json_schema_extra={"enum": [*GAMES]})
    bot: str = Field("hard", description="One of the names that /api/bots lists for the game.")
    seat: int = Field(ge=0, le=3, description="The seat to move. Play goes to seat + 1.")
    dealer: int = Field(ge=0, le=3)
    cards: _Actions = Field(description="The seat's 13 cards as dealt, as numbers or text.")
    actions: _Actions = Field([], description="Every call and card of this deal so far, in order.")
    rules: Annotated[dict[str, Any], WithJsonSchema(_RULES_SCHEMA)] = Field(
        {}, description="House rules."
    )
    scores: list[int] | None = Field(None, description="In a match, four totals before this hand.")
    hands_played: int | None = Field(None, description="In a match, the hands finished so far.")
    seed: int | None = Field(None, ge=0, lt=2**64, description="Repeats a bot's random choices.")

    def view(self) -> View:
        rules = match_rules(self.game, self.rules)
        view = View.from_history(
            rules.game,
            seat=self.seat,
            cards=self.cards,
            dealer=self.dealer,
            actions=self.actions,
            match=self.scores is not None or self.hands_played is not None,
            scores=self.scores,
            hands_played=self.hands_played or 0,
            **rules.house_rules,
        )
        if view.turn is None:
            raise NotOnTurn("the deal is over, so there is no move to make")
        if view.turn != self.seat:
            raise NotOnTurn(f"seat {self.seat} is not on turn: seat {view.turn} is")
        return view


class Candidate(BaseModel):
    action: int
    text: str
    probability: float
    expected_points: float | None = Field(description="For this hand, from a bot that searches.")


class Answer(BaseModel):
    action: int = Field(description="0-51 a card, 52 pass, 53-65 a bid of 1-13, 66-69 trumps.")
    text: str = Field(description='Such as "KH", "pass", "bid 5" or "trump hearts".')
    candidates: list[Candidate] = Field(description="Best first.")


def answer(view: View, bot: Bot, seed: int | None) -> Answer:
    bot.reseed(seed)
    candidates = bot.candidates(view)
    # A search, or a choice that was certain, is not made twice. Any other bot makes its own
    # choice, because a weak level is weak by not always taking its best candidate.
    settled = len(candidates) == 1 or candidates[0].expected_points is not None
    action = candidates[0].action if settled else bot.act(view)
    return Answer(
        action=action,
        text=action_text(action),
        candidates=[Candidate(**candidate._asdict()) for candidate in candidates],
    )
