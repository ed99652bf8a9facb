"""Worker processes that play pieces, each on a pipe of its own.

Not a pool: loky's ends its workers through psutil or pgrep, and hangs where there is neither.
"""

import pickle
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Sequence
from multiprocessing import Pipe
from multiprocessing.connection import wait
from typing import Any

import cloudpickle
from loky.backend import get_context

from kozmaca_env.arena.duplicate import Outcome, Piece, play_piece
from kozmaca_env.arena.roster import Roster
from kozmaca_env.base.errors import BotError

REFRESH_SECONDS = 0.2

# Each worker has a core to itself, so the threads of a numerical library would only collide.
_ONE_THREAD = dict.fromkeys(
    (f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL")), "1"
)


def play_in_processes(
    roster: Roster, pieces: Sequence[Piece], workers: int, advance: Callable[[int], None]
) -> list[Outcome]:
    try:
        packed = cloudpickle.dumps(roster)
    except Exception as error:
        raise BotError(
            f"a bot cannot be sent to worker processes ({error}): "
            'name it as "module:factory", or use workers=1'
        ) from error
    processes: dict[Any, Any] = {}  # by our end of its pipe
    try:
        for _ in range(workers):
            ours, theirs = Pipe()
            with theirs:
                process = get_context("loky").Process(target=_work, args=(theirs,), env=_ONE_THREAD)
                process.start()
            processes[ours] = process
        return _share_out(list(processes), packed, pieces, advance, roster.names)
    finally:
        for pipe, process in processes.items():
            process.terminate()
            pipe.close()
        for process in processes.values():
            process.join()


def _share_out(
    pipes: list[Any],
    roster: bytes,
    pieces: Sequence[Piece],
    advance: Callable[[int], None],
    names: Sequence[str],
) -> list[Outcome]:
    """Give each worker a piece, and the next one when it answers."""
    waiting, outcomes = enumerate(pieces), {}
    playing: dict[Any, int] = {}

    def talk(say_or_hear: Callable[..., Any], *message: object) -> Any:
        try:
            return say_or_hear(*message)
        except (EOFError, OSError) as error:
            raise BotError(
                f"a worker process died while {', '.join(names)} were playing: a bot ended it, "
                "or memory ran out. Try one worker, which plays in this process."
            ) from error

    def hand_on(pipe: Any) -> None:
        if following := next(waiting, None):
            playing[pipe], piece = following
            talk(pipe.send, piece)

    for pipe in pipes:
        talk(pipe.send, roster)
        hand_on(pipe)
    while playing:
        ready: list[Any] = wait(list(playing), REFRESH_SECONDS)  # Windows hears Ctrl-C only between
        for pipe in ready:
            moves, news = talk(pipe.recv)
            if isinstance(news, Exception):
                raise news
            advance(moves)
            if news is not None:
                outcomes[playing.pop(pipe)] = news
                hand_on(pipe)
    return [outcomes[number] for number in range(len(pieces))]


class _Teller:
    """Sends the moves made since it last did, with an outcome, an error or None."""

    def __init__(self, pipe: Any) -> None:
        self._pipe, self._untold, self._told_at = pipe, 0, 0.0

    def count(self, moves: int) -> None:
        self._untold += moves
        if time.monotonic() - self._told_at > REFRESH_SECONDS:
            self.tell(None)

    def tell(self, news: Outcome | Exception | None) -> None:
        sys.stdout.flush()  # the parent may end this process as soon as it hears
        try:
            self._pipe.send((self._untold, news))
        except OSError:  # the parent was killed
            sys.exit(1)
        self._untold, self._told_at = 0, time.monotonic()


def _work(pipe: Any) -> None:
    # Ctrl-C reaches the whole process group; the parent answers it by ending its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    teller = _Teller(pipe)
    try:
        packed, piece = pipe.recv(), pipe.recv()  # the piece brings any game of the user's own
        with warnings.catch_warnings(action="ignore"):  # the parent has given them
            roster = pickle.loads(packed)
            roster.warm_up(piece.rules)
        while True:
            teller.tell(play_piece(piece, roster, teller.count))
            piece = pipe.recv()
    except Exception as error:  # at the pipe's end too, where `tell` then leaves
        error.add_note(f"In the worker process:\n{traceback.format_exc()}")
        teller.tell(error)
