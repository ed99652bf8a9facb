"""Writing the JavaScript package: the sources in `js/`, the data, the weights and the licence."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kozmaca_env.base.errors import BadFile
from kozmaca_env.export.data import data_module
from kozmaca_env.export.from_disk import from_disk_script
from kozmaca_env.export.selection import file_stem, selected
from kozmaca_env.export.weights import packed
from kozmaca_env.games import GAMES, game_name
from kozmaca_env.storage.files import PathLike, write_atomic
from kozmaca_env.storage.resources import data_path

SOURCES = Path(__file__).with_name("js")

_OURS = "kozmaca"  # the key in package.json that marks an export


def export_js(
    folder: PathLike, games: Sequence[str] = (), bots: Sequence[str] = (), *, version: str
) -> dict[str, dict[str, int]]:
    """Write the package for these games, or for all. Gives the bytes of each game's weights."""
    target = Path(os.path.expanduser(folder))
    earlier = _earlier_weights(target)
    wanted = {game_name(game) for game in games}
    chosen = selected([game for game in GAMES if game in wanted or not wanted], bots)
    weights = {game: {n: packed(file) for n, file in of.items()} for game, of in chosen.items()}
    files = _files(weights, version)
    for name, content in files.items():  # package.json first, so that a broken-off export is known
        write_atomic(target / name, content)
    for stale in earlier - files.keys():
        (target / stale).unlink()
        with suppress(OSError):
            (target / stale).parent.rmdir()
    return {game: {name: len(data) for name, data in of.items()} for game, of in weights.items()}


def _files(weights: Mapping[str, Mapping[str, bytes]], version: str) -> dict[str, bytes | str]:
    sources = {
        path.relative_to(SOURCES).as_posix(): path.read_text("utf-8")
        for path in sorted(SOURCES.rglob("*.*"))
    }
    paths = {
        game: {n: f"weights/{game}/{file_stem(n)}.bin" for n in of} for game, of in weights.items()
    }
    binaries = {paths[game][n]: data for game, of in weights.items() for n, data in of.items()}
    urls = {game: {name: f"../{path}" for name, path in of.items()} for game, of in paths.items()}
    written = {
        "LICENSE": data_path("configs").with_name("LICENSE").read_text("utf-8"),
        "src/data.js": data_module(urls),
        "example/from-disk.js": from_disk_script(sources, weights),
    }
    return {"package.json": _manifest(list(binaries), version), **sources, **written, **binaries}


def _manifest(weights: list[str], version: str) -> str:
    manifest = {
        "name": "kozmaca",
        "version": version,
        "description": "The rules of Koz Maça and Batak, and trained bots that play them",
        "license": "MIT",
        "type": "module",
        "main": "./index.js",
        "types": "./index.d.ts",
        "exports": {
            ".": {"types": "./index.d.ts", "default": "./index.js"},
            "./weights/*": "./weights/*",
            "./package.json": "./package.json",
        },
        "files": ["index.js", "index.d.ts", "src", "weights"],
        "sideEffects": False,
        "engines": {"node": ">=20"},
        _OURS: {"weights": weights},
    }
    return json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"


def _earlier_weights(folder: Path) -> set[str]:
    """The weights that an earlier export left here. Refuses a folder that holds anything else."""
    if folder.exists() and not folder.is_dir():
        raise BadFile(f"{folder} is a file; give a new or empty folder")
    if not any(folder.glob("[!.]*")):
        return set()
    try:
        listed = json.loads((folder / "package.json").read_bytes())[_OURS]["weights"]
        found = (path.relative_to(folder).as_posix() for path in folder.glob("weights/*/*.bin"))
        return {name for name in found if name in listed}
    except (OSError, ValueError, LookupError, TypeError):
        raise BadFile(
            f"{folder} holds other files than an earlier export; give a new or empty folder,"
            f" such as {folder / 'kozmaca'}"
        ) from None
