"""One process on 127.0.0.1 that serves the table's page and the move API."""

import errno
import mimetypes
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.bots.loading import NAMES
from kozmaca_env.core.view import View
from kozmaca_env.play.catalogue import Lineup
from kozmaca_env.play.preset import Preset
from kozmaca_env.play.store import Store
from kozmaca_env.play.web.guard import OwnSiteOnly, refuse
from kozmaca_env.play.web.move_api import move_api
from kozmaca_env.play.web.page_routes import page_routes
from kozmaca_env.play.web.workers import Workers

HOST = "127.0.0.1"
USUAL_PORT = 8451

_STATIC = Path(__file__).with_name("static")


def create_app(store: Store, lineup: Lineup, preset: Preset) -> FastAPI:
    workers = Workers(lineup)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        workers.stop()

    # FastAPI's documentation pages load their scripts from the network, so they are left out.
    app = FastAPI(
        title="kozmaca move API",
        version=version("kozmaca"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        exception_handlers={KozmacaError: refuse, HTTPException: refuse},
    )
    app.add_middleware(OwnSiteOnly)
    app.include_router(move_api(workers))
    app.include_router(page_routes(store, workers, preset))
    app.get("/", include_in_schema=False)(lambda: FileResponse(_STATIC / "index.html"))
    # The Windows registry may say otherwise, and a browser runs no module of the wrong type.
    for suffix, kind in {".js": "text/javascript", ".css": "text/css"}.items():
        mimetypes.add_type(kind, suffix)
    for folder in ("art", "css", "js"):
        app.mount(f"/{folder}", StaticFiles(directory=_STATIC / folder))
    return app


def listen(port: int | None) -> socket.socket:
    """A listening socket: on this port, or if none is named on the usual one or any free one."""
    if port is None:
        with suppress(KozmacaError):
            return listen(USUAL_PORT)
    # asyncio turns off Nagle's algorithm, 40 ms a request, only if the protocol is spelt out.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":  # so that a restart can have the same port at once
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((HOST, port or 0))
        listener.listen(socket.SOMAXCONN)
    except OSError as error:
        listener.close()
        reason = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise KozmacaError(f"cannot listen on port {port}: {reason}; try another --port") from None
    return listener


def warm_up(lineup: Lineup) -> None:
    """Load or compile the bots' kernels now, which would otherwise hold up the first requests."""
    clubs_and_diamonds = range(0, 26, 2)
    view = View.from_history("kozmaca", 0, clubs_and_diamonds, dealer=2, actions=["3C"])
    for name in NAMES:
        lineup.bot(name, "kozmaca").candidates(view)


def server_for(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=3
        )
    )
