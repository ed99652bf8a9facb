"""A table as a spectator sees it, with all four hands open."""

import sys
import warnings
from collections.abc import Sequence

import numpy as np

from kozmaca_env.core.game import Hand
from kozmaca_env.core.view import View
from kozmaca_env.render.scene import Scene
from kozmaca_env.render.text import PLAIN_LETTERS, table_text

RENDER_MODES = ("ansi", "human", "rgb_array")


def render(
    views: Sequence[View], mode: str | None, since: int | None = None, previous: Hand | None = None
) -> str | np.ndarray | None:
    """Render the table that has these four views, given in seat order.

    For a table that is seen only at the turns of seat `since`, the trick that holds that seat's
    last card stays in view. `previous` is the deal before this one, for its last trick.
    """
    if mode is None:
        warnings.warn("render() shows nothing, as no render_mode was given", stacklevel=3)
        return None
    scene = Scene.of(views, since, previous)
    if mode == "rgb_array":
        # Pillow is imported only for those who ask for frames.
        from kozmaca_env.render.frame import table_frame

        return table_frame(scene)
    text = table_text(scene)
    if mode == "ansi":
        return text
    try:
        text.encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        text = text.translate(PLAIN_LETTERS)
    print(text, end="\n\n")
    return None
