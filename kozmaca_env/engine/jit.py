"""How kernels are compiled and cached."""

import hashlib
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.core import event
from numba.extending import register_jitable
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = Path(__file__).resolve().parents[1]
_IMPORTS = re.compile(rb"^from kozmaca_env\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)


@cache
def _imported_by(path: Path) -> list[Path]:
    """The package's files that this one imports at its top level."""
    found = []
    for module, names in _IMPORTS.findall(path.read_bytes()):
        home = _PACKAGE.joinpath(*module.decode().split("."))
        inside = ["__init__", *re.findall(r"\w+", names.decode())] if home.is_dir() else []
        found += [home.with_suffix(".py"), *(home / f"{name}.py" for name in inside)]
    return [file for file in found if file.is_file()]


def source_key(path: Path) -> str:
    """A hash of every source that this file's kernels can read: itself, all that it imports, and
    the games.

    Numba's own key misses an edit to a callee or a constant in another file.
    """
    sources = [path]
    for source in sources:
        sources += [file for file in dict.fromkeys(_imported_by(source)) if file not in sources]
    sources += [file for file in sorted(_PACKAGE.glob("games/*.py")) if file not in sources]
    digest = hashlib.sha256(f"{numba.__version__} {binding.get_host_cpu_name()}".encode())
    for source in sources:
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _cache_folder(source: str) -> str | None:
    """The first writable place for a file's kernels; without one they compile at every start."""
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    roots = [Path(chosen) / "kozmaca"] if chosen else []
    key = source_key(Path(source).resolve())
    for root in (*roots, user_cache_path("kozmaca", appauthor=False), _PACKAGE / "__pycache__"):
        try:
            (root / key).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root / key).close()
        except OSError:
            continue
        return str(root / key)
    return None


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    Call it with one set of argument types only: processes that add different signatures to one
    cache entry at the same moment can overwrite each other's code.
    """
    config: Any = numba.config
    folder = _cache_folder(function.__code__.co_filename)
    users_choice, config.CACHE_DIR = config.CACHE_DIR, folder
    try:
        options: Any = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        return cast(F, numba.njit(cache=folder is not None, **options)(function))
    finally:
        config.CACHE_DIR = users_choice


def inner(function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function))


def hot(function: F) -> F:
    """Like `inner`, for a function that runs at every step and makes no array.

    It is inlined and counts no references, which for an array argument costs two atomic
    operations a call.
    """
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "forceinline": True}
    return cast(F, register_jitable(_nrt=False, **options)(function))


class Direct:
    """`Direct(kernel).call` skips Numba's look-up of argument types after the first call.

    On one table that look-up costs more than the work. The types must never change.
    """

    def __init__(self, compiled: Any) -> None:
        self._kernel = compiled
        self.call: Callable[..., Any] = self._first_call

    def _first_call(self, *arguments: Any) -> Any:
        self.call = self._kernel.compile(tuple(map(numba.typeof, arguments)))
        return self.call(*arguments)


class _FirstCompile(event.Listener):
    def __init__(self, callback: Callable[[], None]) -> None:
        self._waiting = [callback]

    def on_start(self, event: Any) -> None:
        while self._waiting:
            self._waiting.pop()()

    def on_end(self, event: Any) -> None:
        pass


def on_compile(callback: Callable[[], None]) -> None:
    """Call back once, when a kernel that is not in the cache starts to compile."""
    event.register("numba:compile", _FirstCompile(callback))
