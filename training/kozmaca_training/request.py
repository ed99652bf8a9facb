"""What the command line asked for, as the config of a new run or the changes to a stored one."""

import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from kozmaca_env.base.checks import spelled
from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.bots.loading import bot_name, load_bot
from kozmaca_env.games import GAMES
from kozmaca_env.storage.resources import data_path
from kozmaca_training.config import BUDGETS, Config, read_config

_MAY_CHANGE = ("checkpoint_seconds", "easy", "normal", "reader")  # on resuming; so may the budget
_BOTS = ("init", "against")
_ONE_OPPONENT = {"scripted": 0.0, "snapshots": 0.0}  # --against takes these players' seats


class Request(NamedTuple):
    source: str | None  # a game or a config; with `resume` it may be the run's folder
    out: Path | None
    resume: bool
    changes: dict[str, Any]  # the options' settings


def named_config(source: str) -> Config:
    """A TOML file, a shipped config, or the defaults for a game that has none."""
    if not os.path.isfile(source):
        shipped = [file.stem for file in data_path("configs", "train").glob("*.toml")]
        source = spelled(source, [*shipped, *GAMES])
        if source in GAMES and source not in shipped:
            return Config.model_validate({"game": source})
    config = read_config(source)
    presets = [os.path.abspath(it) if os.path.isfile(it) else it for it in config.tables.presets]
    return _with_tables(config, presets=presets) if presets else config


def new_config(request: Request) -> Config:
    if request.source is None:
        raise KozmacaError(f"name a game ({', '.join(GAMES)}) or a config file")
    config = named_config(request.source)
    if "against" in request.changes:
        config = _with_tables(config, **_ONE_OPPONENT)
    config = config.changed(request.changes)
    if config.against:
        load_bot(config.against, config.game)
    bots = {name: _findable(bot) for name in _BOTS if (bot := getattr(config, name))}
    return config.changed(bots)


def resumed_config(request: Request, stored: Config, folder: Path) -> Config:
    """The stored config with what may change. Naming its game asks for no other settings."""
    asked = _file_settings(request, stored) | request.changes
    if stored.against:
        stored = stored.changed({"against": _found(stored.against, asked.get("against"), folder)})
    for name in _BOTS:
        if _same_bot(asked.get(name), getattr(stored, name)):
            del asked[name]
    _check_unchanged(folder, "game", stored.game, asked.get("game", stored.game))
    wanted = stored.changed(asked)
    for name in asked:
        if name not in (*BUDGETS, *_MAY_CHANGE):
            _check_unchanged(folder, name, getattr(stored, name), getattr(wanted, name))
    if wanted.against:
        load_bot(wanted.against, wanted.game)
    return wanted


def _with_tables(config: Config, **changes: Any) -> Config:
    return config.model_copy(update={"tables": config.tables.model_copy(update=changes)})


def _file_settings(request: Request, stored: Config) -> dict[str, Any]:
    """What the named config asks of a stored run. A key that it leaves out stays as it is."""
    if request.source is None:
        return {}
    if not os.path.isfile(request.source) and (game := spelled(request.source, GAMES)) in GAMES:
        return {"game": game}
    named = named_config(request.source)
    if stored.against or "against" in request.changes:
        named = _with_tables(named, **_ONE_OPPONENT)
    shapes = {"policy", "critic", "belief"} if stored.init else set()  # the bot's replaced them
    settings = named.model_dump(exclude_unset=True, exclude={"version", *BUDGETS, *shapes})
    for name, value in settings.items():
        if isinstance(table := getattr(stored, name), BaseModel):
            settings[name] = table.model_dump() | value
    if request.changes.keys().isdisjoint(BUDGETS) and named.model_fields_set & {*BUDGETS}:
        settings |= _raised_budget(named, stored, request.source)
    return settings


def _raised_budget(named: Config, stored: Config, source: str) -> dict[str, Any]:
    """Only a larger one is taken: the run may owe its own to an option, and must not end early."""
    (name, size), (old_name, old_size) = named.budget, stored.budget
    if name == old_name and size > old_size:
        print(
            f"{source} raises the budget from {old_size:.12g} to {name} = {size:.12g}.",
            file=sys.stderr,
        )
        return {name: size}
    if named.budget != stored.budget:
        print(
            f"The run keeps its budget of {old_name} = {old_size:.12g}; for that of {source}, add"
            f" --{name.replace('_', '-')} {size:.12g}.",
            file=sys.stderr,
        )
    return {}


def _check_unchanged(folder: Path, name: str, stored: Any, wanted: Any) -> None:
    if isinstance(stored, BaseModel):
        for key, value in stored:
            _check_unchanged(folder, f"{name}.{key}", value, getattr(wanted, key))
    elif wanted != stored:
        raise KozmacaError(
            f"{folder} was started with {name} = {stored!r}, not {wanted!r};"
            " --resume cannot change that"
        )


def _findable(bot: str) -> str:
    """The bot's name or path in a form that means the same from any folder."""
    path = os.path.expanduser(bot)
    return bot_name(bot) or (os.path.abspath(path) if os.path.isfile(path) else bot)


def _same_bot(one: str | None, other: str | None) -> bool:
    """A path that leads nowhere from here, as it was written elsewhere, counts by its name."""
    if not (one and other):
        return False
    first, second = Path(_findable(one)), Path(_findable(other))
    return (
        first.samefile(second)
        if first.is_file() and second.is_file()
        else first.name == second.name
    )


def _found(stored: str, asked: str | None, folder: Path) -> str:
    """Where a stored run's opponent is now.

    A file that has moved may be named again. The first release stored a path as it was typed,
    most likely in a folder above the run's.
    """
    if bot_name(stored) or not Path(stored).suffix or ":" in Path(stored).name:
        return _findable(stored)
    above = [os.path.join(parent, stored) for parent in folder.resolve().parents]
    for path in [stored, *above, *([asked] if asked and _same_bot(asked, stored) else [])]:
        if os.path.isfile(found := _findable(path)):
            return found
    raise KozmacaError(f"{folder} trains against {stored}, which is gone: find it with --against")
