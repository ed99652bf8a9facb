"""The public routes, under /api."""

from typing import Any

from fastapi import APIRouter, Request

from kozmaca_env.games.rules import GAMES
from kozmaca_env.play.move_request import Answer, Question, answer
from kozmaca_env.play.web.guard import Refusal, read_body
from kozmaca_env.play.web.workers import Workers

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "The body is not JSON.",
        403: "The Host or Origin header is foreign.",
        413: "The body is too large.",
        422: "A field is wrong, the history is impossible, or the seat is not on turn.",
        502: "A bot given with --bot failed.",
    }.items()
}
_BODY = {
    "required": True,
    "content": {"application/json": {"schema": Question.model_json_schema()}},
}


def move_api(workers: Workers) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.post(
        "/move", operation_id="move", responses=_REFUSALS, openapi_extra={"requestBody": _BODY}
    )
    async def move(request: Request) -> Answer:
        """A bot's move for one seat. Nothing is kept between requests."""
        question = await read_body(request, Question)
        view = question.view()  # quicker than handing it to a thread
        return await workers.ask(
            question.bot, question.game, lambda bot: answer(view, bot, question.seed)
        )

    @router.get("/bots", operation_id="bots")
    async def bots() -> dict[str, list[str]]:
        """For each game, the names that `bot` may take."""
        return {game: workers.lineup.names(game) for game in GAMES}

    return router
