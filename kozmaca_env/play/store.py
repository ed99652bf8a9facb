"""Matches kept on disk, one JSON file each. Nothing is held in memory for a restart to lose."""

import json
import re
import secrets
import threading
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from kozmaca_env.base.errors import BadFile, KozmacaError
from kozmaca_env.play.session import Match
from kozmaca_env.storage.files import check_version, read_json, validate, write_atomic
from kozmaca_env.storage.record import game_from_record, game_to_record

MOST_MATCHES = 100
VERSION = 1

_FILE = re.compile(r"match-([0-9a-f]{16})\.json")


class NoSuchMatch(KozmacaError):
    """No match is stored under this id."""


class StaleStep(KozmacaError):
    """The match has moved on since the sender last saw it."""


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    format: Literal["kozmaca-match"]
    version: int
    bot: str
    deals_seen: int
    record: dict[str, Any]


def new_match_id() -> str:
    return secrets.token_hex(8)


def expect_step(match: Match, step: int) -> None:
    if match.step != step:
        raise StaleStep(f"the match is at step {match.step}, not {step}")


def read_match(path: Path) -> Match:
    data = read_json(path)
    if isinstance(data, dict):
        check_version(data.get("version"), VERSION, str(path))
    stored = validate(_Stored, data, str(path))
    game = game_from_record(stored.record, str(path))
    finished = len(game.history)
    can_pause = game.is_over or not game.actions
    possible = {finished - 1} if finished and can_pause else set()
    if stored.deals_seen not in possible | (set() if game.is_over else {finished}):
        raise BadFile(f"{path}: deals_seen is {stored.deals_seen} after {finished} finished deals")
    return Match(game, stored.bot, stored.deals_seen)


class Store:
    def __init__(self, folder: Path, most: int = MOST_MATCHES) -> None:
        self.folder, self._most = folder, most
        self._lock = threading.RLock()

    def load(self, match_id: str) -> Match:
        path = self._path(match_id)
        if not (_FILE.fullmatch(path.name) and path.is_file()):
            raise NoSuchMatch("there is no such match")
        return read_match(path)

    def save(self, match_id: str, match: Match) -> None:
        stored = _Stored(
            format="kozmaca-match",
            version=VERSION,
            bot=match.bot,
            deals_seen=match.deals_seen,
            record=game_to_record(match.game),
        )
        with self._lock:
            path = self._path(match_id)
            is_new = not path.exists()
            write_atomic(path, json.dumps(stored.model_dump(), indent=1) + "\n")
            if is_new:
                self._make_room(keep=match_id)

    def change(self, match_id: str, step: int, make: Callable[[Match], None]) -> Match:
        """Change a match that is still at `step`. Of two such requests, only one gets through."""
        with self._lock:
            match = self.load(match_id)
            expect_step(match, step)
            make(match)
            self.save(match_id, match)
            return match

    def latest_unfinished(self, bots: Callable[[str], Container[str]]) -> tuple[str, Match] | None:
        """The unfinished match played last, among those against one of `bots(game)`."""
        for match_id, match in self._readable(self._newest_first()):
            if not match.game.is_over and match.bot in bots(match.game.rules.game):
                return match_id, match
        return None

    def _path(self, match_id: str) -> Path:
        return self.folder / f"match-{re.sub(r'[^0-9a-f]', '_', match_id[:40])}.json"

    def _newest_first(self) -> list[str]:
        played = {}
        for path in self.folder.glob("match-*.json"):
            if found := _FILE.fullmatch(path.name):
                with suppress(FileNotFoundError):
                    played[found[1]] = path.stat().st_mtime_ns
        return sorted(played, key=played.__getitem__, reverse=True)

    def _readable(self, match_ids: list[str]) -> Iterator[tuple[str, Match]]:
        for match_id in match_ids:
            try:
                yield match_id, self.load(match_id)
            except KozmacaError:
                continue  # a damaged file is reported when its match is opened

    def _make_room(self, keep: str) -> None:
        """Drop the oldest finished matches, and only if that is not enough the oldest others."""
        oldest_first = [match_id for match_id in self._newest_first()[::-1] if match_id != keep]
        finished = (each for each, match in self._readable(oldest_first[:]) if match.game.is_over)
        while len(oldest_first) >= self._most:
            dropped = next(finished, oldest_first[0])
            oldest_first.remove(dropped)
            self._path(dropped).unlink(missing_ok=True)
