"""The English and Turkish words for cards and calls, and the splitting of text into them."""

import re
import unicodedata
from typing import NamedTuple

from kozmaca_env.base.cards import ACTIONS, NIL, PASS, RANK_LETTERS, RANKS, SPADES
from kozmaca_env.base.errors import UnreadableAction

ACE = RANKS - 1


class Word(NamedTuple):
    """One word with every meaning it can have; the words around it choose among them."""

    text: str
    rank: int | None = None
    suit: int | None = None
    number: int | None = None
    action: int | None = None  # the word is a whole card or call


BID, TRUMP, DASH = Word("bid"), Word("trump"), Word("-")
KOZ = Word("koz")  # kept apart from TRUMP: after it, "S" may mean sinek

# Everything below is spelled as `fold` leaves it: lower case, without accents.
_SUITS = (
    "c ♣ ♧ club clubs sinek sinegin ispati trefl",
    "d ♦ ♢ diamond diamonds karo karonun orya",
    "h ♥ ♡ ❤ heart hearts kupa kupanin",
    "s ♠ ♤ spade spades maca macanin pik",
)
_RANKS = (
    "deuce ikili ikilisi ikisi",
    "trey uclu uclusu ucu",
    "dortlu dortlusu dordu",
    "besli beslisi besi",
    "altili altilisi altisi",
    "yedili yedilisi yedisi",
    "sekizli sekizlisi sekizi",
    "dokuzlu dokuzlusu dokuzu",
    "t onlu onlusu onu",
    "j jack knave vale valesi bacak bacagi oglan oglani",
    "q queen kiz kizi dam dami",
    "k king papaz papazi rua ruasi",
    "a ace asi birli birlisi",
)
_NUMBERS = (
    *("zero sifir", "one bir", "two iki", "three uc", "four dort", "five bes", "six alti"),
    *("seven yedi", "eight sekiz", "nine dokuz", "ten on", "eleven onbir", "twelve oniki"),
    "thirteen onuc",
)
_FILLERS = frozenset(["of", "the", "is", "are", "i", "diyorum", "dedim", "olsun", "alirim"])
_LETTERS = frozenset("akqjtcdhs")


def _vocabulary() -> dict[str, Word]:
    words = {"as": Word("as", rank=ACE, action=SPADES * RANKS + ACE), "-": DASH}
    for suit, names in enumerate(_SUITS):
        words |= {name: Word(name, suit=suit) for name in names.split()}
    for rank, names in enumerate(_RANKS):
        words |= {name: Word(name, rank=rank) for name in names.split()}
    for number, names in enumerate(_NUMBERS):
        pips = number - 2 if 2 <= number <= 10 else None
        words |= {name: Word(name, pips, number=number) for name in [str(number), *names.split()]}
    words |= {name: Word(name, action=PASS) for name in ("pass", "pas", "p", "gec", "geciyorum")}
    words |= {name: Word(name, number=0, action=NIL) for name in ("nil", "almaz", "elalmaz")}
    words |= dict.fromkeys(("bid", "bids", "trick", "tricks", "ihale", "el"), BID)
    words |= dict.fromkeys(("trump", "trumps"), TRUMP)
    return words | dict.fromkeys(("koz", "kozum"), KOZ)


_WORDS = _vocabulary()

# Unicode's playing-card characters run ace, 2-10, jack, knight, queen, king.
_PICTURES = {
    first + place: f" {rank}{suit} "
    for first, suit in ((0x1F0A1, "s"), (0x1F0B1, "h"), (0x1F0C1, "d"), (0x1F0D1, "c"))
    for place, rank in enumerate("A23456789TJ QK")
    if rank != " "
}
_SAME = _PICTURES | str.maketrans("ı’‘`´‐‑–—−“”", "i''''" + '-----""')

# 10'lu, 7lisi, 2'si: a Turkish suffix marks a number as a rank.
_SUFFIXED = re.compile(r"(?<!\d)(10|[2-9])(?: ?'? ?l[iu](?:s[iu])?|'s?[iu])(?![a-z])")
_PHRASES = re.compile(r"\b(?:on (?=(?:bir|iki|uc)\b)|pas geciyorum\b|pas gec\b|no bid\b)")
_NO_TRICK = re.compile(r"\b(?:el[ _-]alma[zm]|no tricks?)\b")
_NOT_A_COUNT = re.compile(r"(?<![\w♣♦♥♠])-\d+|\d\.\d+")
_GAPS = re.compile(r"""[\s_:.!'"()\[\]{}]+""")
_PARTS = re.compile(r"[a-z]+|#?[0-9]+|.")


def fold(text: str) -> str:
    """Lower case without accents, emoji selectors or invisible characters."""
    letters = unicodedata.normalize("NFKD", text.translate(_SAME))
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")).lower()


def split_words(folded: str) -> list[list[Word]]:
    """The words of folded text, grouped as they were written together ("10h" is one group)."""
    if found := _NOT_A_COUNT.search(folded):
        raise UnreadableAction(f"{found.group()} is neither a rank nor a bid")
    text = _NO_TRICK.sub("nil", " ".join(folded.split()))
    text = _SUFFIXED.sub(lambda found: f" {_RANKS[int(found[1]) - 2].split()[-1]} ", text)
    text = _PHRASES.sub(lambda found: "on" if found[0] == "on " else "pas", text)
    groups = (
        [word for part in _PARTS.findall(chunk) for word in _words_in(part)]
        for chunk in _GAPS.split(text)
    )
    return [group for group in groups if group]


def _words_in(part: str) -> list[Word]:
    """The words of one run of letters or digits."""
    if part in _WORDS:
        return [_WORDS[part]]
    if part in _FILLERS:
        return []
    if re.fullmatch(r"#[0-9]{1,2}", part) and int(part[1:]) < ACTIONS:
        return [Word(part, action=int(part[1:]))]
    if re.fullmatch(r"(?:10|[2-9])+", part):  # "♠987": ranks only, so that "57" is never two bids
        return [Word(c, RANK_LETTERS.index(c)) for c in part.replace("10", "T")]
    if _LETTERS.issuperset(part):
        return [_WORDS[letter] for letter in part]
    for cut in range(2, min(len(part) - 1, 12)):  # "maçakızı"
        if part[:cut] in _WORDS and part[cut:] in _WORDS:
            return [_WORDS[part[:cut]], _WORDS[part[cut:]]]
    raise UnreadableAction(f"{part[:20]!r} is not a rank, a suit or a call")
