"""The table as a few lines of text."""

from kozmaca_env.base.cards import RANK_LETTERS, RANKS, SEATS, SUIT_LETTERS, SUIT_SYMBOLS, SUITS
from kozmaca_env.render.scene import Scene, Trick

# For consoles that cannot print suit symbols.
PLAIN_LETTERS = str.maketrans(SUIT_SYMBOLS + "ç", SUIT_LETTERS + "c")
CARDS_WIDTH = 27


def table_text(scene: Scene) -> str:
    has_calls = any(place.calls for place in scene.places)
    lines = [
        f"{scene.title}: {', '.join(scene.notes)}",
        f"{'':14}{'cards':{CARDS_WIDTH}}  tricks  score{'  calls' if has_calls else ''}",
    ]
    for seat, place in enumerate(scene.places):
        name = f"{'>' if seat == scene.turn else ' '} player_{seat} {' D'[seat == scene.dealer]}"
        cards = holding_text(place.cards)
        row = f"{name}  {cards:{CARDS_WIDTH}}  {place.tricks:6}  {place.score:5}"
        lines.append(f"{row}  {place.calls}{' (dummy)' * (seat == scene.dummy)}".rstrip())
    lines += [_trick_line(trick) for trick in (scene.missed_trick, scene.trick) if trick]
    return "\n".join(lines)


def _trick_line(trick: Trick) -> str:
    plays = ", ".join(
        f"player_{seat} {RANK_LETTERS[card % RANKS]}{SUIT_SYMBOLS[card // RANKS]}"
        for seat, card in trick
    )
    return f"{'last trick' if len(trick) == SEATS else 'trick'}: {plays}"


def holding_text(cards: tuple[int, ...]) -> str:
    suits = []
    for suit in reversed(range(SUITS)):
        ranks = sorted((card % RANKS for card in cards if card // RANKS == suit), reverse=True)
        suits.append(SUIT_SYMBOLS[suit] + ("".join(RANK_LETTERS[rank] for rank in ranks) or "-"))
    return "  ".join(suits)
