"""The card under the finger is the card that is played."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from kozmaca_env import parse_action
from tests.play.sitting import match_at, until
from tests.play.web.browser.driving import (
    PHONES,
    YOUR_MOVE,
    as_declarer,
    card,
    phone,
    shown,
    stored,
    turn_to,
)

MARGIN = 2  # pixels from an edge, inside which a tap is on neither card

# Each card is painted a flat colour that spells its number, so a picture says what the eye sees.
PAINT = """() => {
    for (const held of document.querySelectorAll(".held")) {
        Object.assign(held.style, { filter: "none", outline: "none" });
        for (const face of held.children) {
            face.replaceChildren();
            const background = `rgb(${4 * held.dataset.card}, 0, 255)`;
            Object.assign(face.style, { background, boxShadow: "none" });
        }
    }
}"""
CARD_OF = "(element) => Number(element.closest('.held')?.dataset.card ?? -1)"
NOTE_TAPS = f"""() => addEventListener("click", (event) => {{
    event.stopPropagation();
    tapped.push(({CARD_OF})(event.target));
}}, {{ capture: true }})"""


def faces(page):
    """For each card, the points (x, y) at which its face is to be seen."""
    page.wait_for_selector(YOUR_MOVE)
    page.evaluate(PAINT)
    red, green, blue = np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int).T
    seen = np.where((green == 0) & (blue == 255) & (red % 4 == 0), red // 4, -1)
    around = [(dx, dy) for dx in (-MARGIN, 0, MARGIN) for dy in (-MARGIN, 0, MARGIN)]
    inside = np.all([np.roll(seen, shift, (0, 1)) == seen for shift in around], 0)
    return {held: np.argwhere(inside & (seen == held)) for held in shown(page, ".held")}


def check_faces(page, taps):
    """Ask the browser about points all over each face, and really tap its far ends."""
    for held, points in faces(page).items():
        assert np.ptp(points, 0).min() + 2 * MARGIN >= 24, "too narrow for a finger"
        spread = points[:: len(points) // 40].tolist()
        under = page.evaluate(
            f"points => points.map(([x, y]) => ({CARD_OF})(document.elementFromPoint(x, y)))",
            spread,
        )
        assert set(under) == {held}
        if taps:
            corners = [points[np.argmax(points @ way)] for way in ((-1, -1), (1, 1), (-1, 1))]
            page.evaluate("window.tapped = []")
            for x, y in corners:
                page.touchscreen.tap(int(x), int(y))
            page.wait_for_function("n => tapped.length === n", arg=len(corners))
            assert page.evaluate("tapped") == [held] * len(corners)


def holding(count):
    return until(match_at(), lambda match: match.turn == 0 and len(match.view().cards) == count)


def test_the_lower_third_of_a_card_plays_that_card(sit, store):
    page = sit(match_at(dealer=3), **phone(640, 360))
    page.wait_for_selector(YOUR_MOVE)
    face = card(page, "KH").locator(".face").bounding_box()
    page.touchscreen.tap(face["x"] + face["width"] / 3, face["y"] + face["height"] * 5 / 6)
    expect(page.locator(".held")).to_have_count(12)
    assert stored(page, store).game.actions[0] == parse_action("KH")


@pytest.mark.slow
def test_a_full_hand_and_the_dummy_answer_where_they_show(sit):
    page = sit(as_declarer(), **phone(), device_scale_factor=1)
    for width, height in PHONES:
        page.set_viewport_size({"width": width, "height": height})
        check_faces(page, taps=False)


@pytest.mark.slow
@pytest.mark.parametrize("size", PHONES, ids=str)
def test_taps_across_every_face_of_every_length_of_hand(sit, store, size):
    page = sit(as_declarer("AC", "2C"), **phone(*size), device_scale_factor=1)
    page.evaluate(NOTE_TAPS)
    check_faces(page, taps=True)
    for count in range(13, 0, -1):
        turn_to(page, store, holding(count))
        expect(page.locator(".held")).to_have_count(count)
        check_faces(page, taps=True)
