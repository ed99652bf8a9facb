"""Matches kept on disk, one JSON file each. Nothing is held in memory for a restart to lose.

Every writer, in any thread or process, holds the folder's lock and names the step it answers.
"""

import hashlib
import json
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict

from kozmaca_env.base.errors import BadFile, KozmacaError
from kozmaca_env.play.refusals import MatchFileFault, NoSuchMatch, Refused, StaleStep
from kozmaca_env.play.session import Match
from kozmaca_env.storage.files import write_atomic
from kozmaca_env.storage.parsing import read_json
from kozmaca_env.storage.record import game_from_record, game_to_record
from kozmaca_env.storage.validation import check_version, validate

MOST_MATCHES = 100
VERSION = 1

_ID = re.compile(r"[0-9a-f]{16}")
_LOCK_SECONDS = 10  # a write takes milliseconds, so its writer has been suspended
_LOCK_POLL_SECONDS = 0.005


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    format: Literal["kozmaca-match"]
    version: int
    bot: str
    deals_seen: int
    record: dict[str, Any]


@dataclass(frozen=True)
class Kept:
    """A line of the list of matches."""

    id: str
    played: datetime
    match: Match | None  # None if the file cannot be used; opening it says why


def new_match_id() -> str:
    return secrets.token_hex(8)


def expect_step(match: Match, step: int) -> None:
    if match.step != step:
        raise StaleStep(f"the match is at step {match.step}, not {step}", step=match.step)


def read_match(path: Path) -> Match:
    version = None
    try:
        data = read_json(path)
        if isinstance(data, dict):
            check_version(version := data.get("version"), VERSION, str(path))
        return _match_of(validate(_Stored, data, str(path)), str(path))
    except BadFile as error:
        newer = type(version) is int and version > VERSION
        raise MatchFileFault(str(error), "newer_file" if newer else "unusable_file") from None


def _match_of(stored: _Stored, source: str) -> Match:
    game = game_from_record(stored.record, source)
    finished = len(game.history)
    can_pause = game.is_over or not game.actions
    possible = {finished - 1} if finished and can_pause else set()
    if stored.deals_seen not in possible | (set() if game.is_over else {finished}):
        seen = stored.deals_seen
        raise BadFile(f"{source}: deals_seen is {seen} after {finished} finished deals")
    return Match(game, stored.bot, stored.deals_seen)


@lru_cache(maxsize=4 * MOST_MATCHES)
def _read_unless_seen(path: Path, stamp: tuple[int, ...]) -> Match:
    """Reading replays every move, which a list of a hundred matches should not do each time."""
    return read_match(path)


class Store:
    def __init__(self, folder: Path, most: int = MOST_MATCHES) -> None:
        self.folder, self.most = folder, most

    def of(self, owner: str) -> "Store":
        """One owner's matches. Nobody else's can be reached from it, or pushes them out."""
        name = hashlib.sha256(owner.encode()).hexdigest()[:32]
        return Store(self.folder / "browsers" / name, self.most)

    def load(self, match_id: str) -> Match:
        return read_match(self._existing(match_id))

    def add(self, match: Match) -> str:
        """Keep a new match, dropping `to_be_dropped()`; give its id."""
        self.save(match_id := new_match_id(), match)
        return match_id

    def save(self, match_id: str, match: Match) -> None:
        """Keep a match under an id that has none."""
        with self._locked():
            if os.path.exists(self._path(match_id)):
                raise StaleStep("a match is kept under this id already")
            dropped = self.to_be_dropped()
            self._write(match_id, match)
            for old in dropped:
                self._path(old.id).unlink(missing_ok=True)

    def change(self, match_id: str, step: int, make: Callable[[Match], None]) -> Match:
        """Change a match that is still at `step`. Of two such requests, only one gets through."""
        self._existing(match_id)  # the lock would make anew a folder that was moved away
        with self._locked():
            match = self.load(match_id)
            expect_step(match, step)
            make(match)
            self._write(match_id, match)
            return match

    def remove(self, match_id: str) -> None:
        path = self._existing(match_id)
        with self._locked():
            path.unlink(missing_ok=True)

    def matches(self) -> list[Kept]:
        """Every match, the one played last first."""
        return list(self._listed())

    def latest_unfinished(self, playable: Callable[[str, str], bool]) -> tuple[str, Match] | None:
        """The unfinished match played last, among those for which `playable(bot, game)`."""
        for kept in self._listed():
            match = kept.match
            if match and not match.game.is_over and playable(match.bot, match.game.rules.game):
                return kept.id, match
        return None

    def to_be_dropped(self) -> list[Kept]:
        """What one more match would push out: finished ones first, and the oldest first."""
        if len(self._files()) < self.most:
            return []
        oldest_first = self.matches()[::-1]
        oldest_first.sort(key=lambda kept: not (kept.match and kept.match.game.is_over))
        return oldest_first[: max(0, len(oldest_first) + 1 - self.most)]

    def _path(self, match_id: str) -> Path:
        return self.folder / f"match-{match_id}.json"

    def _existing(self, match_id: str) -> Path:
        if not (_ID.fullmatch(match_id) and os.path.isfile(self._path(match_id))):
            raise NoSuchMatch("there is no such match")
        return self._path(match_id)

    def _files(self) -> dict[str, os.stat_result]:
        found = {}
        for path in self.folder.glob("match-*.json"):
            if _ID.fullmatch(match_id := path.stem.removeprefix("match-")):
                with suppress(FileNotFoundError):
                    found[match_id] = path.stat()
        return found

    def _listed(self) -> Iterator[Kept]:
        for match_id, file in sorted(self._files().items(), key=lambda item: -item[1].st_mtime_ns):
            match, stamp = None, (file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns)
            with suppress(KozmacaError):
                shared = _read_unless_seen(self._path(match_id), stamp)
                match = replace(shared, game=shared.game.copy())
            yield Kept(match_id, datetime.fromtimestamp(file.st_mtime, UTC), match)

    def _write(self, match_id: str, match: Match) -> None:
        stored = _Stored(
            format="kozmaca-match",
            version=VERSION,
            bot=match.bot,
            deals_seen=match.deals_seen,
            record=game_to_record(match.game),
        )
        try:
            write_atomic(self._path(match_id), json.dumps(stored.model_dump(), indent=1) + "\n")
        except BadFile as error:
            raise MatchFileFault(str(error), "cannot_save") from None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock").acquire(_LOCK_SECONDS, _LOCK_POLL_SECONDS):
                yield
        except Timeout:
            raise Refused("another table is writing to these matches; try again", "busy") from None
        except OSError as error:
            cause = (error.strerror or str(error)).lower()
            raise MatchFileFault(f"cannot write in {self.folder}: {cause}", "cannot_save") from None
