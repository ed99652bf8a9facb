"""The routes under /table, which only the table's own page uses."""

from collections.abc import Callable, Iterator
from itertools import count, repeat
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict

from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.games.rules import GAMES, Rules
from kozmaca_env.play.move_request import RULE_CHOICES, match_rules
from kozmaca_env.play.preset import Preset
from kozmaca_env.play.session import YOU, Match
from kozmaca_env.play.store import Store, expect_step, new_match_id
from kozmaca_env.play.web.guard import json_response, read_body
from kozmaca_env.play.web.snapshots import Json, review, rules_in_force, snapshot
from kozmaca_env.play.web.workers import Workers
from kozmaca_env.storage.files import read_rules
from kozmaca_env.storage.record import record_text
from kozmaca_env.storage.resources import data_path


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _NewMatch(_Body):
    game: str
    bot: str
    rules: dict[str, Any] = {}


class _Step(_Body):
    step: int


class _Move(_Step):
    action: int


def page_routes(store: Store, workers: Workers, preset: Preset) -> APIRouter:
    router = APIRouter(prefix="/table", include_in_schema=False)
    lineup = workers.lineup
    seeds: Iterator[int | None] = repeat(None) if preset.seed is None else count(preset.seed)

    def load(match_id: str) -> Match:
        match = store.load(match_id)
        lineup.check(match.bot, match.game.rules.game)
        return match

    async def change(match_id: str, step: int, make: Callable[[Match], None]) -> Response:
        return await run_in_threadpool(
            lambda: json_response(snapshot(match_id, store.change(match_id, step, make)))
        )

    @router.get("/lobby")
    def lobby() -> Json:
        chosen = {game: preset.rules(game) for game in GAMES}
        return {
            "games": {game: _offer(game, lineup.levels(game)) for game in GAMES},
            "preset": {
                "game": preset.game,
                "bot": preset.bot,
                "rules": {game: rules and rules_in_force(rules) for game, rules in chosen.items()},
            },
            "unfinished": (found := store.latest_unfinished(lineup.names)) and snapshot(*found),
        }

    @router.post("/matches")
    async def start(request: Request) -> Json:
        wanted = await read_body(request, _NewMatch)
        rules = match_rules(wanted.game, wanted.rules)
        match = Match.start(rules, lineup.check(wanted.bot, rules.game), next(seeds))
        match_id = new_match_id()
        await run_in_threadpool(store.save, match_id, match)
        return snapshot(match_id, match)

    @router.get("/matches/{match_id}")
    def show(match_id: str) -> Json:
        return snapshot(match_id, load(match_id))

    @router.post("/matches/{match_id}/move")
    async def your_move(match_id: str, request: Request) -> Response:
        move = await read_body(request, _Move)
        return await change(match_id, move.step, lambda match: match.play(move.action))

    @router.post("/matches/{match_id}/bot")
    async def bot_move(match_id: str, request: Request) -> Response:
        step = (await read_body(request, _Step)).step
        match = await run_in_threadpool(load, match_id)
        expect_step(match, step)
        if match.turn in (None, YOU):
            raise KozmacaError("no bot is on turn")
        # The store is not locked while the bot thinks, so `change` checks the step again.
        action = await workers.ask(match.bot, match.game.rules.game, match.bot_move)
        return await change(match_id, step, lambda stored: stored.game.play(action))

    @router.post("/matches/{match_id}/next")
    async def next_deal(match_id: str, request: Request) -> Response:
        return await change(match_id, (await read_body(request, _Step)).step, Match.next_deal)

    @router.get("/matches/{match_id}/hint")
    async def hint(match_id: str) -> Json:
        match = await run_in_threadpool(load, match_id)
        match.expect_you()
        coach = lineup.coach(match.bot)
        candidates = await workers.ask(coach, match.game.rules.game, match.hint)
        return {"step": match.step, "coach": coach, "candidates": [c._asdict() for c in candidates]}

    @router.get("/matches/{match_id}/deals/{index:int}")
    async def finished_deal(match_id: str, index: int) -> Json:
        match = await run_in_threadpool(load, match_id)
        deal, coach = match.finished_deal(index), lineup.coach(match.bot)
        reviewed = await workers.ask(coach, deal.rules.game, lambda bot: review(deal, bot))
        return reviewed | {"coach": coach}

    @router.get("/matches/{match_id}/record")
    def record(match_id: str) -> Response:
        match = store.load(match_id)
        name = f"{match.game.rules.game}-{match_id[:6]}.json"
        headers = {"content-disposition": f'attachment; filename="{name}"'}
        return Response(record_text(match.record()), 200, headers, "application/json")

    return router


def _offer(game: str, bots: list[str]) -> Json:
    rules = Rules.of(game)
    common = read_rules(data_path("configs", "rules", "turkish.toml")) if rules.bidding else None
    return {
        "bots": bots,
        "defaults": rules_in_force(rules),
        "choices": RULE_CHOICES,
        "common": common,
    }
