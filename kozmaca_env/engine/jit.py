"""How kernels are compiled and cached."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.core import event
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = Path(__file__).resolve().parents[1]
_CONSTANTS = ("cards", "layout")  # modules whose values are compiled into kernels


def _source_key() -> str:
    """A hash of all kernel sources: Numba's cache misses an edit to a callee in another file."""
    digest = hashlib.sha256(f"{numba.__version__} {binding.get_host_cpu_name()}".encode())
    for path in sorted(_PACKAGE.rglob("*.py")):
        source = path.read_bytes()
        compiled = any(mark in source for mark in (b"\n@kernel", b"\n@inner", b"\n@hot"))
        if compiled or path.parent.name == "engine" or path.stem in _CONSTANTS:
            digest.update(source)
    return digest.hexdigest()[:16]


def _user_cache() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or os.path.expanduser("~"))
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))


def _cache_folder() -> str | None:
    """The first writable place for compiled kernels; without one they compile at every start."""
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    roots = [Path(chosen) / "kozmaca"] if chosen else []
    key = _source_key()
    for root in (*roots, _user_cache() / "kozmaca", _PACKAGE / "__pycache__"):
        try:
            (root / key).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root / key).close()
        except OSError:
            continue
        return str(root / key)
    return None


_CACHE = _cache_folder()


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    Call it with one set of argument types only: processes that add different signatures to one
    cache entry at the same moment can overwrite each other's code.
    """
    config: Any = numba.config
    users_choice, config.CACHE_DIR = config.CACHE_DIR, _CACHE
    try:
        options: Any = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        return cast(F, numba.njit(cache=_CACHE is not None, **options)(function))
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
