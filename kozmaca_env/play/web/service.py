"""Running the move API as a service: in one process or several, until it is told to stop."""

import multiprocessing
import signal
import socket
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from kozmaca_env.play.catalogue import Catalogue
from kozmaca_env.play.web.access import Access
from kozmaca_env.play.web.server import api_app, server_for, warm_up

GRACE_SECONDS = 25  # schedulers commonly kill 30 s after they ask

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True, kw_only=True)
class Service:
    bots: Sequence[str]
    rules: dict[str, Any]
    access: Access
    queue: int

    def run(self, listener: socket.socket, workers: int, ready: Callable[[], None]) -> None:
        """Serve until SIGTERM or Ctrl-C, and then finish the requests in hand."""
        if workers == 1:
            self._serve(listener, ready)
        else:
            warm_up(Catalogue(self.bots))  # a bad bot is refused once, and kernels compile once
            self._supervise(listener, workers, ready)

    def _serve(
        self, listener: socket.socket, ready: Callable[[], None], parent: Connection | None = None
    ) -> None:
        catalogue = Catalogue(self.bots)
        server = server_for(api_app(catalogue, self.access, self.rules, self.queue), GRACE_SECONDS)
        warm_up(catalogue)

        def stop(*_: object) -> None:
            server.should_exit = True

        # Uvicorn raises the signal again once it has stopped, which would count as a failure.
        for number in _STOP_SIGNALS:
            signal.signal(number, stop)
        if parent is not None:
            threading.Thread(target=lambda: stop(wait([parent])), daemon=True).start()
        ready()
        server.run([listener])

    def _work(self, listener: socket.socket, parent: Connection) -> None:
        """A worker stops when its line to the parent closes, so it outlives no killed parent."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._serve(listener, lambda: parent.send("ready"), parent)

    def _supervise(self, listener: socket.socket, count: int, ready: Callable[[], None]) -> None:
        spawn = multiprocessing.get_context("spawn")
        lines, workers = [], []
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            for _ in range(count):
                ours, theirs = spawn.Pipe()
                lines.append(ours)
                with theirs:
                    worker = spawn.Process(target=self._work, args=(listener, theirs))
                    worker.start()
                workers.append(worker)
            if all(_is_ready(line) for line in lines):
                ready()
                listener.close()  # or callers would queue here after the workers have stopped
                wait([worker.sentinel for worker in workers])
        except KeyboardInterrupt:
            pass
        finally:
            for number in _STOP_SIGNALS:
                signal.signal(number, signal.SIG_IGN)
            for line in lines:
                line.close()
            for worker in workers:
                worker.join()
        if failed := [worker.exitcode for worker in workers if worker.exitcode]:
            raise ChildProcessError(
                f"a worker ended with code {failed[0]}, so the server has stopped"
            )


def _is_ready(line: Connection) -> bool:
    try:
        return bool(line.recv())
    except EOFError:
        return False
