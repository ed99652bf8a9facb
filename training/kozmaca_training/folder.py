"""Finding, claiming and opening a run's folder. A run never overwrites another."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.bots.file import prefixed, read_bot
from kozmaca_env.bots.loading import bot_path, load_bot
from kozmaca_training.checkpoint import (
    CHECKPOINT,
    Checkpoint,
    Progress,
    read_checkpoint,
    write_checkpoint,
)
from kozmaca_training.config import BUDGETS, Config, read_config

RUNS = Path("runs")
_LOCK = ".lock"
_MAY_CHANGE = (*BUDGETS, "checkpoint_seconds", "easy", "normal", "reader")  # on resuming


class Request(NamedTuple):
    """What the command line asked for."""

    source: str | None  # a game or a config; with `resume` it may be the run's folder
    out: Path | None
    resume: bool
    changes: dict[str, Any]


@contextmanager
def opened_run(request: Request) -> Iterator[tuple[Path, Checkpoint]]:
    """The run's folder, held against other processes, and the state to go on from."""
    source, out = request.source, request.out
    named = Path(source) if request.resume and source else None
    if named and out in (None, named) and (named / CHECKPOINT).exists():
        out, source = named, None
    config = read_config(source).changed(request.changes) if source else None
    folder = out or (_latest(config) if request.resume else _unused(config))
    resuming = request.resume and (folder / CHECKPOINT).exists()
    start = None if resuming else _first_checkpoint(folder, config, request.resume)
    with _claimed(folder):
        if start is None:
            start = _resumed(folder, config, request.changes)
        else:
            _check_empty(folder)
            write_checkpoint(folder, start)
        yield folder, start


def _latest(config: Config | None) -> Path:
    found = list(RUNS.glob(f"{config.game}-*/{CHECKPOINT}" if config else f"*/{CHECKPOINT}"))
    if not found:
        raise KozmacaError(f"there is no run to resume under {RUNS}; name its folder with --out")
    return max(found, key=lambda path: path.stat().st_mtime).parent


def _unused(config: Config | None) -> Path:
    if config is None:
        raise KozmacaError("name a game (kozmaca, kozmaca_solo or batak) or a config file")
    name = f"{config.game}-{time.strftime('%Y%m%d-%H%M%S')}"
    folder, number = RUNS / name, 1
    while folder.exists():
        number += 1
        folder = RUNS / f"{name}-{number}"
    return folder


def _check_empty(folder: Path) -> None:
    if (folder / CHECKPOINT).exists():
        raise KozmacaError(f"{folder} holds a run already: add --resume, or choose another --out")
    if folder.exists() and not folder.is_dir():
        raise KozmacaError(f"{folder} is a file; --out takes a folder")
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise KozmacaError(f"{folder} is not empty and holds no checkpoint: choose another --out")


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """The system frees the lock when its holder dies, however it dies."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise KozmacaError(f"another process is training in {folder}") from None
    with held:
        for half_written in folder.rglob(".*.partial"):
            half_written.unlink()
        yield


def _first_checkpoint(folder: Path, config: Config | None, resume: bool) -> Checkpoint:
    if config is None:
        if resume:
            raise KozmacaError(f"{folder} holds no checkpoint to resume")
        raise KozmacaError("name a game (kozmaca, kozmaca_solo or batak) or a config file")
    _check_empty(folder)
    if resume:
        print(f"{folder} holds no checkpoint yet, so the run starts afresh.", file=sys.stderr)
    if config.against:
        load_bot(config.against, config.game)
    if not config.init:
        return Checkpoint(Progress(config=config), {})
    bot = read_bot(bot_path(config.init, config.game))
    if bot.about.critic is None or bot.about.memory != "full":
        raise KozmacaError(f"init: {config.init} has no critic; start from a run's hard bot")
    config = config.model_copy(update={"policy": bot.about.policy, "critic": bot.about.critic})
    weights = prefixed("policy.", bot.policy) | prefixed("critic.", bot.critic)
    return Checkpoint(Progress(config=config), weights)


def _resumed(folder: Path, asked: Config | None, changes: dict[str, Any]) -> Checkpoint:
    """The stored run, with what may change. Naming its game asks for no other settings."""
    start = read_checkpoint(folder)
    stored = start.progress.config
    wanted = stored.changed(changes)
    if asked and asked != read_config(stored.game).changed(changes):
        shapes = {"policy", "critic"} if stored.init else set()
        wanted = stored.changed(asked.model_dump(exclude={*BUDGETS, *shapes}) | changes)
    for name in Config.model_fields:
        if name not in _MAY_CHANGE and getattr(wanted, name) != getattr(stored, name):
            raise KozmacaError(
                f"{folder} was started with {name} = {getattr(stored, name)!r}, not"
                f" {getattr(wanted, name)!r}; --resume cannot change that"
            )
    start.progress.config = wanted
    return start
