"""Ctrl-C, a scheduler's SIGTERM and a closed terminal all stop a run in the same way."""

import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    numbers = [signal.SIGINT, signal.SIGTERM]
    # nohup ignores SIGHUP so that the run goes on. Windows has no such signal.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


def immediate_stop() -> AbstractContextManager[None]:
    """Each of the signals raises KeyboardInterrupt."""
    return _handled_by(signal.default_int_handler)


@contextmanager
def deferred_stop() -> Iterator[list[int]]:
    """The signals are only listed, so that the update can finish and be saved.

    A second Ctrl-C stops at once. A second SIGTERM does not: launchers pass theirs on.
    """
    noted: list[int] = []

    def note(number: int, frame: FrameType | None) -> None:
        if number == signal.SIGINT and number in noted:
            raise KeyboardInterrupt
        noted.append(number)

    with _handled_by(note):
        yield noted
