"""What a game is made of: sides, phases, a way of scoring and house rules."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from kozmaca_env.base.cards import CARDS, NAME_TRUMP, NIL, SUITS
from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.games.house_rules import HouseRule

ALONE, PAIRS = (0, 1, 2, 3), (0, 1, 0, 1)  # each seat's side


class Phase(StrEnum):
    AUCTION = "auction"  # rising bids for one contract
    CHOOSE_TRUMP = "trump"  # by the auction's winner; without it spades are trumps
    OPEN_DUMMY = "dummy"  # the declarer's partner lays its cards down, which takes no action
    DECLARATION = "declaration"  # each seat names its own number of tricks
    PLAY = "play"


class Scoring(StrEnum):
    TRICKS = "tricks"  # a point a trick, paid as it is taken
    CONTRACT = "contract"  # a point a trick, but minus the bid for a declarer who falls short
    DECLARED = "declared"  # ten points a declared trick, won or lost


# The runs of phases that the engine has, each with the scoring that goes with it.
_RUNS = {
    (Phase.PLAY,): Scoring.TRICKS,
    (Phase.DECLARATION, Phase.PLAY): Scoring.DECLARED,
    (Phase.AUCTION, Phase.CHOOSE_TRUMP, Phase.PLAY): Scoring.CONTRACT,
    (Phase.AUCTION, Phase.CHOOSE_TRUMP, Phase.OPEN_DUMMY, Phase.PLAY): Scoring.CONTRACT,
}
_ACTIONS_UP_TO = {
    Phase.PLAY: CARDS,
    Phase.CHOOSE_TRUMP: NAME_TRUMP + SUITS,
    Phase.DECLARATION: NIL + 1,
}
LOWEST_CONTRACT = 4  # the row has room for the calls of an auction that starts here


@dataclass(frozen=True, kw_only=True)
class GameSpec:
    """One game. `register` makes it known to the engine and to everything built on it."""

    name: str
    env_id: str
    title: Mapping[str, str] = field(hash=False)  # by language
    sides: tuple[int, ...]
    phases: tuple[Phase, ...]
    scoring: Scoring
    house_rules: tuple[HouseRule, ...]
    unit: int = 1  # the points that make one unit of reward and of margin
    forced_bid: int = LOWEST_CONTRACT  # what a seat is made to declare after four passes
    slam_wins: bool = False  # a bid of 13 that is made wins the match at once
    margin_reward_factor: int = 1  # the "margin" reward is the margin times this
    first_layout: bool = False  # observed as in the first release, without fields for later rules

    def __post_init__(self) -> None:
        for sound, fault in (
            (re.fullmatch("[a-z][a-z0-9_]*", self.name), "a name has only a-z, 0-9 and _"),
            (self.sides in (ALONE, PAIRS), f"sides must be {ALONE} or {PAIRS}"),
            (_RUNS.get(self.phases) == self.scoring, f"the engine plays only {_listed_runs()}"),
            (self.partnership or Phase.OPEN_DUMMY not in self.phases, "a dummy needs pairs"),
            (
                (Phase.OPEN_DUMMY in self.phases) == bool(self.rule("dummy")),
                "the phase of the dummy and the house rule `dummy` go together",
            ),
            (self.phases == (Phase.PLAY,) or not self.rule("ranks"), "bids need all 13 ranks"),
            (self._bids_fit(), f"bids run up to 13, in an auction from {LOWEST_CONTRACT}"),
            (not (self.first_layout and self.declaring), "the first layout has no declarations"),
            (1 <= self.unit <= 100, "unit must be from 1 to 100"),
        ):
            if not sound:
                raise KozmacaError(f"game {self.name!r}: {fault}")

    def _bids_fit(self) -> bool:
        rules = [rule for rule in map(self.rule, ("min_bid", "max_bid")) if rule]
        bids = [self.forced_bid, *(n for rule in rules for n in (rule.low, rule.high))]
        return (LOWEST_CONTRACT if self.bidding else 0) <= min(bids) and max(bids) <= 13

    def rule(self, name: str) -> HouseRule | None:
        """This game's form of a house rule, if it has the rule."""
        return next((rule for rule in self.house_rules if rule.name == name), None)

    @property
    def partnership(self) -> bool:
        return self.sides == PAIRS

    @property
    def bidding(self) -> bool:
        """Whether there is an auction."""
        return Phase.AUCTION in self.phases

    @property
    def declaring(self) -> bool:
        """Whether each seat declares its own tricks."""
        return Phase.DECLARATION in self.phases

    @property
    def action_count(self) -> int:
        return max(_ACTIONS_UP_TO.get(phase, 0) for phase in self.phases)

    def row_fields(self) -> dict[str, int]:
        """The spec as the engine's row holds it."""
        names = ("partnership", "bidding", "declaring", "unit", "forced_bid", "slam_wins")
        return {
            name: int(getattr(self, name))
            for name in (*names, "margin_reward_factor", "first_layout")
        }


def _listed_runs() -> str:
    return "; ".join(f"{', '.join(run)} scored as {scoring}" for run, scoring in _RUNS.items())
