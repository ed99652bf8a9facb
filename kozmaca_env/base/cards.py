"""The numbering of cards and calls, and their canonical text."""

from collections.abc import Iterable

SEATS = 4
SUITS = 4
RANKS = 13
CARDS = 52
CLUBS, DIAMONDS, HEARTS, SPADES = range(SUITS)

PASS = 52  # a bid of n tricks is PASS + n
NAME_TRUMP = 66  # naming suit s as trumps is NAME_TRUMP + s
ACTIONS = 70

# A set of cards is an integer with bit `card` set for each member.
ONE_SUIT = (1 << RANKS) - 1
DECK = (1 << CARDS) - 1

RANK_LETTERS = "23456789TJQKA"
SUIT_LETTERS = "CDHS"
SUIT_SYMBOLS = "♣♦♥♠"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
RANK_NAMES = (
    *("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("jack", "queen", "king", "ace"),
)


def action_text(action: int) -> str:
    """The canonical text of an action: "QS", "pass", "bid 5" or "trump hearts"."""
    if not 0 <= action < ACTIONS:
        raise ValueError(f"{action} is not an action: actions run from 0 to {ACTIONS - 1}")
    if action < CARDS:
        return RANK_LETTERS[action % RANKS] + SUIT_LETTERS[action // RANKS]
    if action == PASS:
        return "pass"
    if action < NAME_TRUMP:
        return f"bid {action - PASS}"
    return f"trump {SUIT_NAMES[action - NAME_TRUMP]}"


def card_name(card: int) -> str:
    """A card in words: "queen of spades"."""
    return f"{RANK_NAMES[card % RANKS]} of {SUIT_NAMES[card // RANKS]}"


def card_set(cards: Iterable[int]) -> int:
    """The set that holds these distinct cards."""
    return sum(1 << card for card in cards)


def cards_in(cards: int) -> list[int]:
    """The members of a set, lowest number first."""
    members = []
    while cards:
        lowest = cards & -cards
        members.append(lowest.bit_length() - 1)
        cards ^= lowest
    return members
