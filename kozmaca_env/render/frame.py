"""The table as a picture: seat 0 at the bottom and play running counterclockwise."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from kozmaca_env.base.cards import CLUBS, DIAMONDS, HEARTS, RANKS, SPADES
from kozmaca_env.render.scene import Place, Scene, Trick
from kozmaca_env.render.sprites import BLACK, GOLD, PAPER, card_sprite, font, plate_sprite

# Multiples of 16, which video encoders want.
WIDTH, HEIGHT = 768, 576
# The way from the middle of the table to each seat.
DIRECTIONS = ((0, 1), (1, 0), (0, -1), (-1, 0))
# How far from the middle things lie, across and down.
HAND_REACH = (336, 232)
PLATE_REACH = (216, 146)
TRICK_REACH = (64, 46)
PLATE_SIZE = (140, 62)
FAN_STEP = 27
LIFT = 8
# The last trick lies in the lower right corner, in small cards.
CORNER, SMALL_CARD, SMALL_STEP = (614, 528), (40, 56), 42
# Colours alternate along a hand.
SUIT_ORDER = (SPADES, HEARTS, CLUBS, DIAMONDS)

FELT = (30, 118, 78)
PLATE = "#0f3d2a"
PALE = "#cfe6d8"


def table_frame(scene: Scene) -> np.ndarray:
    """An RGB array of shape (HEIGHT, WIDTH, 3)."""
    image = _felt().copy()
    for seat, place in enumerate(scene.places):
        _draw_hand(image, seat, place)
        _draw_plate(image, seat, scene)
    for seat, card in scene.trick:
        sprite = card_sprite(card, winning=seat == scene.winning_seat)
        _paste(image, sprite, *_spot(seat, TRICK_REACH))
    if scene.missed_trick:
        _draw_missed_trick(image, scene.missed_trick)
    ImageDraw.Draw(image).multiline_text((16, 14), "\n".join(scene.notes), PALE, font(15))
    return np.array(image)


@cache
def _felt() -> Image.Image:
    down, across = np.ogrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    light = 1 - 0.22 * (down**2 + across**2)
    return Image.fromarray((light[..., None] * FELT).astype(np.uint8))


def _spot(seat: int, reach: tuple[int, int]) -> tuple[int, int]:
    across, down = DIRECTIONS[seat]
    return WIDTH // 2 + across * reach[0], HEIGHT // 2 + down * reach[1]


def _paste(image: Image.Image, sprite: Image.Image, x: int, y: int) -> None:
    image.paste(sprite, (x - sprite.width // 2, y - sprite.height // 2), sprite)


def _draw_hand(image: Image.Image, seat: int, place: Place) -> None:
    across, down = DIRECTIONS[seat]
    in_column = across != 0
    cards = sorted(place.cards, key=lambda card: (SUIT_ORDER.index(card // RANKS), -card))
    for position, card in enumerate(cards):
        x, y = _spot(seat, HAND_REACH)
        along = (2 * position - len(cards) + 1) * FAN_STEP // 2
        x, y = (x, y + along) if in_column else (x + along, y)
        if card in place.playable:
            x, y = x - LIFT * across, y - LIFT * down
        dull = bool(place.playable) and card not in place.playable
        _paste(image, card_sprite(card, in_column=in_column, dull=dull), x, y)


def _draw_missed_trick(image: Image.Image, trick: Trick) -> None:
    (left, y), (width, height) = CORNER, SMALL_CARD
    draw = ImageDraw.Draw(image)
    draw.text((left - width // 2, y - height // 2 - 6), "last trick", PALE, font(13), "ls")
    for position, (seat, card) in enumerate(trick):
        x = left + position * SMALL_STEP
        _paste(image, card_sprite(card).resize(SMALL_CARD, Image.Resampling.LANCZOS), x, y)
        draw.text((x, y + height // 2 + 9), str(seat), PALE, font(13), "mm")


def _draw_plate(image: Image.Image, seat: int, scene: Scene) -> None:
    place = scene.places[seat]
    x, y = _spot(seat, PLATE_REACH)
    _paste(image, plate_sprite(*PLATE_SIZE, PLATE, GOLD if seat == scene.turn else PLATE), x, y)
    lines = [
        (f"player_{seat}", PAPER, 16),
        (f"tricks {place.tricks} · score {place.score}", PALE, 13),
    ]
    if seat == scene.dummy:
        lines.append(("dummy", GOLD, 13))
    elif place.calls:
        lines.append((place.calls.rpartition(", ")[2], GOLD, 13))
    draw = ImageDraw.Draw(image)
    for row, (text, ink, size) in enumerate(lines):
        draw.text((x, y + 9 * (2 * row - len(lines) + 1)), text, ink, font(size), "mm")
    if seat == scene.dealer:
        x, y = x + PLATE_SIZE[0] // 2 - 4, y - PLATE_SIZE[1] // 2 + 4
        _paste(image, plate_sprite(22, 22, PAPER, GOLD), x, y)
        draw.text((x, y), "D", BLACK, font(14), "mm")
