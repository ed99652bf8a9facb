"""The bots that a table or server was started with, each under a plain name."""

import os
import re
import reprlib
import threading
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.bots.base import Bot
from kozmaca_env.bots.loading import LEVELS, NAMES, load_bot
from kozmaca_env.games.rules import GAMES

_COACH_OF_BEGINNERS = "hard"
_NAMED = re.compile(r"([\w.-]{1,40})=(.+)")


class UnknownBot(KozmacaError):
    """No bot of this name was given at the start, or it does not play this game."""


class Lineup:
    """The built-in bots, and those `given` as BOT or NAME=BOT.

    Later requests choose among the names, so nothing they send is opened or imported.
    """

    def __init__(self, given: Sequence[str] = ()) -> None:
        self._specs = {name: name for name in NAMES}
        self._games: dict[str, Sequence[str]] = dict.fromkeys(NAMES, GAMES)
        self._loaded = threading.local()  # a bot serves one thread at a time
        self.given = [self._add(text) for text in dict.fromkeys(given)]

    def names(self, game: str | None = None) -> list[str]:
        return [name for name, games in self._games.items() if game is None or game in games]

    def levels(self, game: str) -> list[str]:
        """The bots to offer a person."""
        offered = dict.fromkeys([*LEVELS, "expert", *self.given])
        return [name for name in offered if game in self._games[name]]

    def check(self, name: str, game: str) -> str:
        if name not in self.names(game):
            raise UnknownBot(
                f"there is no bot {reprlib.repr(name)} for {game} here; there are "
                f"{', '.join(self.names(game))}, and `kozmaca play --bot` adds more"
            )
        return name

    def bot(self, name: str, game: str) -> Bot:
        """This thread's own copy of the bot."""
        loaded = vars(self._loaded)
        key = f"{self.check(name, game)} {game}"
        if key not in loaded:
            loaded[key] = load_bot(self._specs[name], game)
        return loaded[key]

    def coach(self, name: str) -> str:
        """Who gives hints in a match against this bot: itself, unless it is meant to be weak."""
        return _COACH_OF_BEGINNERS if name in ("random", "easy", "normal") else name

    def _add(self, text: str) -> str:
        if text in NAMES:
            return text
        named = None if _is_file(text) else _NAMED.fullmatch(text)
        name, spec = named.groups() if named else (self._free_name(text), text)
        if name in self._specs:
            raise KozmacaError(f"the bot name {name!r} is taken; choose another")
        self._specs[name], self._games[name] = spec, _games_of(spec)
        return name

    def _free_name(self, spec: str) -> str:
        """A name from the file's stem or the factory's, which gives away no folder."""
        stem = Path(spec).stem if _is_file(spec) else spec
        base = re.sub(r"[^\w.-]+", "-", stem).strip("-")[:32] or "bot"
        names = (f"{base}-{n}" if n > 1 else base for n in count(1))
        return next(name for name in names if name not in self._specs)


def _is_file(spec: str) -> bool:
    return os.path.isfile(os.path.expanduser(spec))


def _games_of(spec: str) -> list[str]:
    """The games that a bot loads for: a bot file is for one only."""
    games, refusals = [], []
    for game in GAMES:
        try:
            load_bot(spec, game)
            games.append(game)
        except KozmacaError as refusal:
            refusals.append(refusal)
    if not games:
        raise refusals[0]
    return games
