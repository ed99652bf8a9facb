"""The files that a command writes beside what it prints."""

import re
from collections.abc import Callable
from itertools import count
from pathlib import Path

import typer

_LONGEST_STEM = 100


def fresh_path(stem: str, suffix: str) -> Path:
    """A new, empty file in the working folder: commands that end together get one each."""
    stem = re.sub(r"[^\w-]+", "-", stem).strip("-")[:_LONGEST_STEM]
    names = (f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
    return next(path for path in map(Path, names) if _claim(path))


def _claim(path: Path) -> bool:
    try:
        path.touch(exist_ok=False)
    except OSError as error:
        return not isinstance(error, FileExistsError)  # any other fault is for the write to name
    return True


def save_picture(draw: Callable[[Path], None], path: Path | None, stem: str) -> None:
    """Draw where the user said, or else under a fresh name if matplotlib is there."""
    from kozmaca_env.arena.pictures import INSTALL_ADVICE, can_draw

    if not can_draw():
        typer.echo(f"No picture: {INSTALL_ADVICE}", err=True)
        return
    path = path or fresh_path(stem, ".png")
    draw(path)
    typer.echo(f"Picture: {path}", err=True)
