"""Options that several commands share, so that each is spelt and explained one way."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kozmaca_env.games import GAMES, game_name
from kozmaca_env.storage.rules_file import read_rules

BOT_HELP = (
    "random, heuristic, easy, normal, hard, expert, expert:SAMPLES, level:0 to level:100, hard@1, "
    "a bot or ONNX file, or module:factory"
)


def _game(typed: str | None) -> str | None:
    return None if typed is None else game_name(typed)


GameOption = Annotated[
    str,
    typer.Option(
        "--game", "-g", metavar="GAME", help=f"One of {', '.join(GAMES)}.", callback=_game
    ),
]
RulesOption = Annotated[
    str | None,
    typer.Option(
        "--rules",
        metavar="FILE",
        help="House rules: a TOML file, or a shipped one such as turkish or callbreak.",
        show_default=False,
    ),
]
SeedOption = Annotated[
    int | None,
    typer.Option("--seed", min=0, metavar="N", help="The same seed gives the same result."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
WorkersOption = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="Processes to play in; changes no result.", show_default="one a core"
    ),
]
QuietOption = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]
PictureOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Where the picture goes: .png, .svg or .pdf."),
]


def house_rules(rules: str | None) -> dict[str, Any]:
    """The keywords that `--rules` stands for; none when it was left out."""
    return {} if rules is None else read_rules(rules)
