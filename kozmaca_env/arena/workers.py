"""Playing pieces of work on all cores, with one progress bar."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import loky
from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from threadpoolctl import threadpool_limits

from kozmaca_env.arena.duplicate import Outcome, Piece, play_piece
from kozmaca_env.arena.processes import REFRESH_SECONDS, play_in_processes
from kozmaca_env.arena.roster import Roster
from kozmaca_env.base.checks import whole_number

_MOST_WORKERS = 1024
_DEAL_PIECES, _MATCH_PIECES = 32, 16
_SMALLEST_PIECE, _LARGEST_PIECE = 2, 128
_LOG_SECONDS = 10


def play_all(
    roster: Roster,
    wholes: Sequence[Piece],
    workers: int | None,
    progress: bool,
    piece_size: int | None = None,
) -> list[Outcome]:
    """The outcome of each whole. One worker means this process; None means one for each core."""
    if workers is None:
        workers = loky.cpu_count()
    workers = whole_number("workers", workers, 1, _MOST_WORKERS)
    splits = [whole.split(piece_size or _piece_size(whole)) for whole in wholes]
    pieces = [piece for split in splits for piece in split]
    roster.warm_up(wholes[-1].rules)
    with _progress_bar(sum(whole.moves for whole in wholes), progress) as advance:
        if min(workers, len(pieces)) > 1:
            outcomes = play_in_processes(roster, pieces, min(workers, len(pieces)), advance)
        else:
            with threadpool_limits(1):
                outcomes = [play_piece(piece, roster, advance) for piece in pieces]
    in_order = iter(outcomes)
    return [Outcome.join(list(islice(in_order, len(split)))) for split in splits]


def _piece_size(whole: Piece) -> int:
    """Enough pieces to share a slow bot's work evenly, each as large a batch as that allows.

    Each piece has its own seeds, so its size must not depend on the workers or on any timing.
    """
    pieces = _MATCH_PIECES if whole.rules.match else _DEAL_PIECES
    return min(max(math.ceil(len(whole.numbers) / pieces), _SMALLEST_PIECE), _LARGEST_PIECE)


@contextmanager
def _progress_bar(total: int, shown: bool) -> Iterator[Callable[[int], None]]:
    console = Console(stderr=True)
    live = console.is_terminal or console.is_jupyter
    bar = Progress(
        TextColumn("Playing"),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("left:"),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not (shown and live),
        refresh_per_second=1 / REFRESH_SECONDS,
    )
    bar.add_task("", total=total)
    task = bar.tasks[0]

    logged_at = time.monotonic()

    def advance(moves: int) -> None:
        nonlocal logged_at
        bar.advance(task.id, moves)
        # A log file cannot redraw a bar, so it gets a line now and then.
        due = task.finished or time.monotonic() - logged_at > _LOG_SECONDS
        if shown and not live and moves and due:
            console.print(f"Played {int(task.percentage)}% in {task.elapsed:.0f} s")
            logged_at = time.monotonic()

    if shown and live:
        with bar:
            yield advance
    else:
        yield advance
