"""`kozmaca replay`: a record, trick by trick."""

from pathlib import Path
from typing import Annotated

import typer

from kozmaca_env.record import load_record
from kozmaca_env.table.transcript import game_lines


def replay(
    record: Annotated[Path, typer.Argument(metavar="RECORD", help="A game record, in JSON.")],
) -> None:
    """Print a game record trick by trick, checking every move."""
    for line in game_lines(load_record(record)):
        print(line)
