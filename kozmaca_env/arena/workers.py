"""Playing pieces of work on all cores, with one progress bar."""

import math
import os
import pickle
import signal
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from multiprocessing import Pipe
from typing import Any, cast

import cloudpickle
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
from kozmaca_env.arena.roster import Roster
from kozmaca_env.base.checks import whole_number
from kozmaca_env.base.errors import BotError

# Each worker has a core to itself, so the threads of a numerical library would only collide.
_ONE_THREAD = dict.fromkeys(
    (f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL")), "1"
)
_MOST_WORKERS = 1024
_DEAL_PIECES, _MATCH_PIECES = 32, 16
_SMALLEST_PIECE, _LARGEST_PIECE = 2, 128
_REFRESH_SECONDS = 0.2
_LOG_SECONDS = 10
_IDLE_SECONDS = 30  # so that no worker outlives a killed parent for long


def play_all(
    roster: Roster, wholes: Sequence[Piece], workers: int | None, progress: bool
) -> list[Outcome]:
    """The outcome of each whole. One worker means this process; None means one for each core."""
    if workers is None:
        workers = loky.cpu_count()
    workers = whole_number("workers", workers, 1, _MOST_WORKERS)
    splits = [whole.split(_piece_size(whole)) for whole in wholes]
    pieces = [piece for split in splits for piece in split]
    roster.warm_up(wholes[-1].rules)
    with _progress_bar(sum(whole.moves for whole in wholes), progress) as advance:
        if min(workers, len(pieces)) > 1:
            outcomes = _play_in_processes(roster, pieces, min(workers, len(pieces)), advance)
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
        refresh_per_second=1 / _REFRESH_SECONDS,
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


def _play_in_processes(
    roster: Roster, pieces: Sequence[Piece], workers: int, advance: Callable[[int], None]
) -> list[Outcome]:
    try:
        packed = cloudpickle.dumps(roster)
    except Exception as error:
        raise BotError(
            f"a bot cannot be sent to worker processes ({error}): "
            'name it as "module:factory", or use workers=1'
        ) from error
    news, outbox = Pipe(duplex=False)
    pool = loky.ProcessPoolExecutor(
        workers,
        timeout=_IDLE_SECONDS,
        initializer=_start,
        initargs=(packed, outbox),
        env=_ONE_THREAD,
    )
    try:
        futures = [pool.submit(_play, piece) for piece in pieces]
        pending = set(futures)
        while pending:
            done, pending = wait(pending, _REFRESH_SECONDS, FIRST_EXCEPTION)
            for future in done:
                future.result()
            while news.poll():
                advance(news.recv())
        return [future.result() for future in futures]
    except loky.BrokenProcessPool as error:
        raise BotError(
            f"a worker process died while {', '.join(roster.names)} were playing: a bot ended it, "
            "or memory ran out. Try one worker, which plays in this process."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)
        news.close()
        outbox.close()


@dataclass
class _Worker:
    packed: bytes
    outbox: Any
    roster: Roster | None = None
    untold: int = 0
    told_at: float = 0.0

    def play(self, piece: Piece) -> Outcome:
        if self.roster is None:  # not at the start, where a bot's error would go unreported
            with warnings.catch_warnings(action="ignore"):  # the parent has given them
                self.roster = cast(Roster, pickle.loads(self.packed))
                self.roster.warm_up(piece.rules)
        outcome = play_piece(piece, self.roster, self.count)
        self.tell()
        return outcome

    def count(self, moves: int) -> None:
        self.untold += moves
        if time.monotonic() - self.told_at > _REFRESH_SECONDS:
            self.tell()

    def tell(self) -> None:
        try:
            self.outbox.send(self.untold)
        except BrokenPipeError:  # the parent was killed
            os._exit(1)
        self.untold, self.told_at = 0, time.monotonic()


_worker: _Worker


def _start(packed: bytes, outbox: Any) -> None:
    global _worker
    _worker = _Worker(packed, outbox)
    # Ctrl-C reaches the whole process group; the parent answers it by ending its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _play(piece: Piece) -> Outcome:
    return _worker.play(piece)
