"""What the server refuses, and how it says so."""

import json
import re
from typing import Any, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel, Field
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kozmaca_env.base.errors import (
    BadFile,
    BotError,
    IllegalAction,
    ImpossibleHistory,
    KozmacaError,
    UnreadableAction,
)
from kozmaca_env.play.catalogue import UnknownBot
from kozmaca_env.play.move_request import NotOnTurn
from kozmaca_env.play.store import NoSuchMatch, StaleStep
from kozmaca_env.storage.files import parse_json, validate

MOST_BODY_BYTES = 64 * 2**10  # a whole deal in words takes under 3 KB

Model = TypeVar("Model", bound=BaseModel)

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


class MalformedJson(KozmacaError):
    """The body is not JSON."""


class TooLarge(KozmacaError):
    """The body is over the limit."""


_REFUSALS: dict[type[Exception], tuple[int, str]] = {
    MalformedJson: (400, "malformed_json"),
    NoSuchMatch: (404, "not_found"),
    StaleStep: (409, "stale"),
    TooLarge: (413, "too_large"),
    UnreadableAction: (422, "unreadable_action"),
    IllegalAction: (422, "illegal_action"),
    ImpossibleHistory: (422, "impossible_history"),
    NotOnTurn: (422, "not_on_turn"),
    UnknownBot: (422, "unknown_bot"),
    BadFile: (409, "unusable_file"),
    BotError: (502, "bot_failed"),
    KozmacaError: (422, "invalid_request"),
}


class Refusal(BaseModel):
    error: str = Field(description="A code for programs.")
    detail: str = Field(description="The cause, in words.")


def json_response(content: Any, status: int = 200) -> Response:
    # Escaped to ASCII, because a message may quote text that UTF-8 cannot encode.
    return Response(json.dumps(content), status, media_type="application/json")


def _refusal(status: int, code: str, detail: str) -> Response:
    return json_response({"error": code, "detail": detail}, status)


async def refuse(request: Request, error: Exception) -> Response:
    """The handler for a `KozmacaError`, and for a path or method that no route has."""
    if isinstance(error, HTTPException):
        code = "not_found" if error.status_code == 404 else "invalid_request"
        detail = f"{error.detail.lower()}: {request.method} {request.url.path[:80]}"
        return _refusal(error.status_code, code, detail)
    status, code = next(_REFUSALS[kind] for kind in type(error).__mro__ if kind in _REFUSALS)
    return _refusal(status, code, str(error))


async def read_body(request: Request, model: type[Model]) -> Model:
    """The JSON body as a `model`, whatever content type it claims."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MOST_BODY_BYTES:
                raise TooLarge(f"the request is too large: the limit is {MOST_BODY_BYTES:,} bytes")
        data = parse_json(bytes(body), "the request")
    except (BadFile, ClientDisconnect) as error:
        raise MalformedJson(str(error) or "the request was cut short") from None
    try:
        return validate(model, data, "the request")
    except BadFile as error:
        raise KozmacaError(str(error)) from None


class OwnSiteOnly:
    """Keeps out other web sites' pages, and those that point a name of theirs at 127.0.0.1."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _foreign(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)


def _foreign(headers: Headers) -> Response | None:
    host = headers.get("host", "").lower()
    if not _OWN_HOST.fullmatch(host):
        return _refusal(403, "foreign_host", "the Host header must be 127.0.0.1 or localhost")
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return _refusal(403, "foreign_origin", f"the Origin header must be absent or http://{host}")
    return None
