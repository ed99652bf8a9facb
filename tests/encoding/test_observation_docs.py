"""docs/observations.md has every field of every game, where `observation_layout` puts it."""

import re
from pathlib import Path

import pytest

from kozmaca_env import env, observation_layout
from kozmaca_env.encoding.layout import layout
from tests.playing import ALL_GAMES

PAGE = (Path(__file__).parents[2] / "docs/observations.md").read_text("utf-8")


def documented(game):
    """The rows of fields under "All games", and under each heading that names this game."""
    sections = [section.partition("\n") for section in PAGE.split("\n## ")]
    bodies = [body for title, _, body in sections if title == "All games" or f"`{game}`" in title]
    return re.findall(r"^\| `.*", "\n".join(bodies), re.MULTILINE)


def rows(game):
    space, meanings = env(game, observation="flat").observation_space("player_0"), layout(game)
    for (name, at), field in zip(observation_layout(game).items(), meanings, strict=True):
        bounds = f"{space.low[at].min():g} to {space.high[at].max():g}"
        yield f"| `{name}` | {at.start} | {at.stop - at.start} | {bounds} | {field.meaning} |"


@pytest.mark.parametrize("game", ALL_GAMES)
def test_the_page_has_each_field(game):
    assert documented(game) == list(rows(game)), "\n".join(["it should have:", *rows(game)])
