"""`kozmaca arena`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from kozmaca_env.arena import defaults
from kozmaca_env.cli.options import (
    BOT_HELP,
    GameOption,
    JsonOption,
    PictureOption,
    QuietOption,
    RulesOption,
    SeedOption,
    WorkersOption,
    house_rules,
)
from kozmaca_env.cli.outputs import save_picture


def arena(
    bots: Annotated[list[str], typer.Argument(metavar="BOT", help=f"Two or more of: {BOT_HELP}.")],
    game: GameOption = "kozmaca",
    deals: Annotated[
        int, typer.Option(metavar="N", help="Duplicate deals for each pairing's margin.")
    ] = defaults.DEALS,
    matches: Annotated[
        int, typer.Option(metavar="N", help="Duplicate matches for its win rate; 0 skips them.")
    ] = defaults.MATCHES,
    partner: Annotated[
        str | None,
        typer.Option(metavar="BOT", help="Seat this bot across from the first, not its twin."),
    ] = None,
    rules: RulesOption = None,
    seed: SeedOption = 0,
    records: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Save the records of the deals that swung most."),
    ] = None,
    swings: Annotated[
        int, typer.Option(metavar="N", help="How many deals of each pairing --records saves.")
    ] = defaults.SWINGS,
    picture: PictureOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    quiet: QuietOption = False,
) -> None:
    """Measure bots against each other in duplicate play; three or more give a cross-table."""
    from kozmaca_env.arena.contest import run_arena
    from kozmaca_env.arena.pictures import check_picture, draw_cross_table
    from kozmaca_env.games.rules import Rules

    # Through Rules, so that a key of the file can never pass for one of the arena's own options.
    chosen = Rules.of(game, match=True, **house_rules(rules)).house_rules
    if picture:
        check_picture(picture)
    result = run_arena(
        bots,
        game,
        deals=deals,
        matches=matches,
        seed=seed or 0,
        partner=partner,
        workers=workers,
        progress=not quiet,
        records=records,
        swings=swings,
        **chosen,
    )
    typer.echo(result.to_json() if as_json else result)
    if picture or (len(bots) > 2 and not as_json):
        save_picture(partial(draw_cross_table, result), picture, f"arena-{game}")
