"""Cards and badges, drawn from shapes and Pillow's built-in font, so no system font is needed."""

import math
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from kozmaca_env.base.cards import CLUBS, DIAMONDS, HEARTS, RANK_LETTERS, RANKS

CARD_SIZE = (56, 78)
# Pillow does not smooth the edges of shapes, so sprites are drawn this much larger and reduced.
OVERSAMPLING = 4

RED = "#c4222f"
BLACK = "#1b1d24"
PAPER = "#fdfbf4"
DULL_PAPER = "#b7c0b6"
EDGE = "#55645b"
GOLD = "#ffcf4d"


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@cache
def card_sprite(
    card: int, *, in_column: bool = False, dull: bool = False, winning: bool = False
) -> Image.Image:
    """A card's face. In a column only its top shows, so the small pip goes beside the rank."""
    suit, rank = divmod(card, RANKS)
    unit = OVERSAMPLING
    width, height = CARD_SIZE
    image = Image.new("RGBA", (width * unit, height * unit))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle(
        (0, 0, width * unit - 1, height * unit - 1),
        radius=6 * unit,
        fill=DULL_PAPER if dull else PAPER,
        outline=GOLD if winning else EDGE,
        width=3 * unit if winning else unit,
    )
    ink = RED if suit in (DIAMONDS, HEARTS) else BLACK
    label = RANK_LETTERS[rank].replace("T", "10")
    draw.text(
        (14 * unit, 19 * unit), label, ink, font(17 * unit), "ms", stroke_width=1, stroke_fill=ink
    )
    x, y = (35, 13) if in_column else (14, 30)
    _pip(draw, suit, x * unit, y * unit, 7 * unit, ink)
    _pip(draw, suit, (28 if in_column else 40) * unit, 57 * unit, 12 * unit, ink)
    return image.reduce(unit)


@cache
def plate_sprite(width: int, height: int, fill: str, outline: str) -> Image.Image:
    unit = OVERSAMPLING
    image = Image.new("RGBA", (width * unit, height * unit))
    box = (0, 0, width * unit - 1, height * unit - 1)
    ImageDraw.Draw(image).rounded_rectangle(box, 10 * unit, fill, outline, 2 * unit)
    return image.reduce(unit)


def _pip(draw: ImageDraw.ImageDraw, suit: int, x: float, y: float, size: float, ink: str) -> None:
    """A suit symbol centred on (x, y) that reaches `size` above and below."""

    def fill(outline: list[tuple[float, float]]) -> None:
        draw.polygon([(x + size * across, y + size * down) for across, down in outline], ink)

    angles = [step * math.tau / 60 for step in range(60)]
    heart = [
        (
            0.95 * math.sin(t) ** 3,
            (-13 * math.cos(t) + 5 * math.cos(2 * t) + 2 * math.cos(3 * t) + math.cos(4 * t)) / 15
            - 0.17,
        )
        for t in angles
    ]
    stem = [(0.07, 0.0), (0.1, 0.6), (0.36, 1.0), (-0.36, 1.0), (-0.1, 0.6), (-0.07, 0.0)]
    if suit == HEARTS:
        fill(heart)
    elif suit == DIAMONDS:
        fill([(0.0, -1.0), (0.75, 0.0), (0.0, 1.0), (-0.75, 0.0)])
    elif suit == CLUBS:
        leaves = ((0, -0.55, 0.45), (-0.52, 0.2, 0.45), (0.52, 0.2, 0.45), (0, 0, 0.25))
        for across, down, radius in leaves:
            fill([(across + radius * math.cos(t), down + radius * math.sin(t)) for t in angles])
        fill(stem)
    else:
        fill([(0.92 * across, -0.88 * down - 0.2) for across, down in heart])
        fill(stem)
