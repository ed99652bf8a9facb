"""`kozmaca export js`."""

from pathlib import Path
from typing import Annotated

import typer

from kozmaca_env import __version__
from kozmaca_env.games import GAMES

export = typer.Typer(
    name="export", no_args_is_help=True, help="Write the rules and the bots out for other apps."
)


@export.command()
def js(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or an earlier export.")
    ],
    games: Annotated[
        list[str] | None,
        typer.Option(
            "--game",
            "-g",
            metavar="GAME",
            help=f"One of {', '.join(GAMES)}. Repeat for more.",
            show_default="all",
        ),
    ] = None,
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot",
            metavar="[NAME=]FILE",
            help="Add a bot file of your own, or a pinned level such as hard@1. Repeat for more.",
        ),
    ] = None,
) -> None:
    """Write an ES module that plays offline in browsers, web workers and Node."""
    from kozmaca_env.export.javascript import export_js

    for game, sizes in export_js(folder, games or (), bots or (), version=__version__).items():
        listed = ", ".join(f"{bot} {size / 1000:,.0f} kB" for bot, size in sizes.items())
        typer.echo(f"{game}: {listed or 'the rules, but no bot'}")
    typer.echo(f"Import {folder / 'index.js'}, or open {folder / 'example' / 'index.html'}")
