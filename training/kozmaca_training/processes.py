"""A rank for each core of this machine, started without torchrun.

The command's own process leads. The others meet it through a file, listen on loopback only, and
end when their standard input closes: which it does when the leader dies, however it dies.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import NoReturn

import torch.distributed as dist

from kozmaca_env.base.errors import KozmacaError
from kozmaca_training.ranks import LostContact, Ranks

_LOOPBACK = {"darwin": "lo0", "win32": "Loopback Pseudo-Interface 1"}.get(sys.platform, "lo")
_PATIENCE = timedelta(days=7)  # a death closes the sockets, so only a suspended run waits long
_READY = b"kozmaca: ready\n"
_DIED = "one of the run's processes died; if memory ran out, ask for fewer with --processes"
_BYTES_A_PROCESS = 1 << 30  # roughly, with the default networks


def affordable(cores: int) -> int:
    """A process for each core, if there is the memory for it."""
    if sys.platform == "win32":
        return cores
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(cores, memory // _BYTES_A_PROCESS))


@contextmanager
def leading(count: int, threads: int) -> Iterator[Ranks]:
    """Start `count - 1` followers, and end them on the way out. Their errors are raised here."""
    if count == 1:
        yield Ranks()
        return
    with ExitStack() as held:
        meeting = os.path.join(held.enter_context(tempfile.TemporaryDirectory()), "meeting")
        followers = []
        for rank in range(1, count):
            followers.append(held.enter_context(_started(meeting, rank, count, threads)))
            held.callback(followers[-1].kill)
        if not all(follower.stdout and _READY in follower.stdout for follower in followers):
            raise ChildProcessError(_DIED)
        ranks = _join(meeting, 0, count)
        try:
            yield ranks
        except LostContact:
            raise _last_words(followers) from None
        finally:
            for follower in followers:  # first, or leaving the group may wait for them
                follower.kill()
            dist.destroy_process_group()


def _started(meeting: str, rank: int, count: int, threads: int) -> subprocess.Popen[bytes]:
    words = ["-P", "-m", "kozmaca_training.follower", meeting, str(rank), str(count), str(threads)]
    # NumPy would start a thread for each core in each process.
    settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    # Ctrl-C reaches every process. Inheriting this keeps a follower quiet while it starts.
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return subprocess.Popen(
            [sys.executable, *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
        )
    finally:
        signal.signal(signal.SIGINT, before)


def _join(meeting: str, rank: int, count: int) -> Ranks:
    os.environ["GLOO_SOCKET_IFNAME"] = _LOOPBACK
    try:
        store = dist.FileStore(meeting, count)
        dist.init_process_group("gloo", store=store, rank=rank, world_size=count, timeout=_PATIENCE)
    except RuntimeError as error:
        raise ConnectionError(
            f"the run's processes cannot meet on loopback; --processes 1 needs no network ({error})"
        ) from None
    return Ranks(rank, count, rank, count)


def _last_words(followers: list[subprocess.Popen[bytes]]) -> Exception:
    for follower in followers:
        follower.kill()
    for follower in followers:
        if follower.stdout and (said := follower.stdout.read()):
            return pickle.loads(said)
    return ChildProcessError(_DIED)


def follow(work: Callable[[Ranks, int], None]) -> NoReturn:
    """The life of a process that `leading` started."""
    meeting, rank, count, threads = sys.argv[1], *map(int, sys.argv[2:])
    lifeline = threading.Thread(target=_end_with_leader, daemon=True)
    lifeline.start()
    to_leader = os.dup(1)
    os.dup2(2, 1)  # what a user's bot prints must stay out of the pipe
    try:
        os.write(to_leader, b"\n" + _READY)
        work(_join(meeting, rank, count), threads)
        sys.stdout.flush()
        lifeline.join()  # closing the sockets now could cut off the leader's last exchange
    except (KeyboardInterrupt, LostContact, BrokenPipeError):
        pass
    except (KozmacaError, OSError) as error:
        os.write(to_leader, pickle.dumps(error))
    os._exit(1)


def _end_with_leader() -> None:
    os.read(0, 1)
    os._exit(1)
