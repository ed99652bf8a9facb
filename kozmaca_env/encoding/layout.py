"""Where each field lies in the observation and the state. Code and docs both read this."""

from typing import NamedTuple

from kozmaca_env.base.cards import CARDS, SEATS, SUITS
from kozmaca_env.base.checks import one_of
from kozmaca_env.games.rules import GAMES

LOWEST_BID, BIDS = 4, 10
STANDING_LIMIT = 4.0


class Field(NamedTuple):
    name: str
    start: int
    size: int
    low: float
    high: float
    meaning: str


# The state shows all four hands in the place that these take in an observation.
_PRIVATE = (
    ("hand", CARDS, "the observer's cards"),
    ("may_hold", 3 * CARDS, "for seats 1 to 3, the unseen cards that its play has not ruled out"),
)
_OPEN = (("hands", SEATS * CARDS, "each seat's cards"),)
_PUBLIC = (
    ("trick", CARDS, "the cards of the unfinished trick"),
    ("winning", CARDS, "the card that is winning it"),
    ("played_by", SEATS * CARDS, "for each seat, the cards it has played in this hand"),
    ("played_in", CARDS, "for each played card, the number of its trick / 13"),
    ("turn", SEATS, "the seat to move"),
    ("leader", SEATS, "the seat that led the unfinished trick, or is about to lead"),
    ("dealer", SEATS, "the dealer"),
    ("led_suit", SUITS, "the suit led"),
    ("trumps_broken", 1, "a trump has been played"),
    ("free_lead", 1, 'rule: `trump_lead="free"`'),
    ("match", 1, "rule: `match=True`"),
    ("play_on", 1, 'rule: `tie="play_on"`'),
    ("tricks", SEATS, "each seat's tricks in this hand / 13"),
    ("totals", SEATS, "each seat's total from finished hands / (13 × `hands`), or / `target`"),
    ("progress", 1, "hands played / `hands`; in Batak, deals played / `max_deals`"),
    ("match_length", 1, "rule: `hands` / 10, or `target` / 51"),
)
_AUCTION = (
    ("phase", 3, "auction, naming trumps, card play"),
    ("trump", SUITS, "the trump suit"),
    ("bids", SEATS * BIDS, "for each seat, which of the bids 4 to 13 it made"),
    ("passed", SEATS, "the seats that have passed"),
    ("declarer", SEATS, "the declarer, or the best bidder so far"),
    ("min_bid_5", 1, "rule: `min_bid=5`"),
    ("all_pass", 2, 'rule: `all_pass="first_speaker"`, `all_pass="dealer"`'),
    ("until_passed", 1, 'rule: `auction="until_passed"`'),
    ("no_trick_penalty", 1, "rule: `no_trick_penalty=True`"),
    ("bid", 1, "the best bid / 13"),
)
_RANGES = {
    "totals": (-STANDING_LIMIT, STANDING_LIMIT),
    "progress": (0.0, STANDING_LIMIT),
    "match_length": (0.0, STANDING_LIMIT),
}


def _fields(game: str, first: tuple[tuple[str, int, str], ...]) -> tuple[Field, ...]:
    auction = _AUCTION if one_of("game", game, GAMES) == "batak" else ()
    fields, start = [], 0
    for name, size, meaning in (*first, *_PUBLIC, *auction):
        fields.append(Field(name, start, size, *_RANGES.get(name, (0.0, 1.0)), meaning))
        start += size
    return tuple(fields)


def layout(game: str) -> tuple[Field, ...]:
    """The observation's fields. Seats are counted from the observer, who is 0."""
    return _fields(game, _PRIVATE)


def state_layout(game: str) -> tuple[Field, ...]:
    """The fields of `state()`. Seats have their own numbers."""
    return _fields(game, _OPEN)


def observation_size(game: str) -> int:
    return sum(field.size for field in layout(game))


def state_size(game: str) -> int:
    return sum(field.size for field in state_layout(game))
