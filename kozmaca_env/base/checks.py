"""Checks on what callers pass, made before any kernel sees it.

`spelled`, `as_number` and `as_flag` forgive spelling. They give back what they cannot read, so
that the check after them refuses it as it was typed.
"""

import difflib
import operator
import re
import reprlib
import secrets
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.base.vocabulary import fold

T = TypeVar("T")

_FLAG_WORDS = dict.fromkeys(("true", "yes", "on", "evet"), True) | dict.fromkeys(
    ("false", "no", "off", "hayir"), False
)


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    try:
        number = None if isinstance(value, bool | np.bool_) else operator.index(value)
    except TypeError:
        number = None
    if number is None or not low <= number <= high:
        shown = "a huge number" if number and number.bit_length() > 200 else reprlib.repr(value)
        raise KozmacaError(f"{name} must be a whole number from {low} to {high}, not {shown}")
    return number


def whole_numbers(name: str, values: Any, shape: tuple[int, ...]) -> np.ndarray:
    """`values` as a contiguous, writable int64 array of this shape, where -1 is any length."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise KozmacaError(f"{name} must be an array of whole numbers: {error}") from None
    if array.dtype.kind not in "iu" and array.size:
        raise KozmacaError(f"{name} must be whole numbers of up to 64 bits, not {array.dtype}")
    if array.shape != shape and (shape != (-1,) or array.ndim != 1):
        wanted = str(shape).replace("-1", "n")
        raise KozmacaError(f"{name} must have shape {wanted}, not {array.shape}")
    ready = array.dtype == np.int64 and array.flags.carray
    return array if ready else np.array(array, np.int64, order="C")


def within(name: str, values: np.ndarray, limit: int) -> np.ndarray:
    if values.size and not 0 <= values.min() <= values.max() < limit:
        stray = values[(values < 0) | (values >= limit)].flat[0]
        raise KozmacaError(f"{name} must be from 0 to {limit - 1}, not {stray}")
    return values


def one_of(name: str, value: Any, options: Sequence[T]) -> T:
    for option in options:
        if isinstance(value, type(option)) and value == option:
            return option
    listed = ", ".join(map(repr, options))
    raise KozmacaError(f"{name} must be one of {listed}, not {reprlib.repr(value)}")


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise KozmacaError(f"{name} must be true or false, not {reprlib.repr(value)}")
    return bool(value)


def seed_or_fresh(seed: Any) -> int:
    # A fresh seed has 53 bits so that it survives a JSON reader that uses doubles.
    return secrets.randbits(53) if seed is None else whole_number("seed", seed, 0, 2**128 - 1)


def spelled(value: Any, known: Iterable[Any]) -> Any:
    """The known name that this text is, whatever its case, accents, spaces and hyphens."""
    if not isinstance(value, str):
        return value
    names, bare = [name for name in known if isinstance(name, str)], _bare(value)
    if value in names:
        return str(value)
    return next((name for name in names if _bare(name) == bare), value)


def as_number(value: Any) -> Any:
    """The whole number that "5", " +5 " or 5.0 stands for."""
    if isinstance(value, str) and re.fullmatch(r"[-+]?[0-9]{1,18}(\.0)?", fold(value).strip()):
        return int(fold(value).partition(".")[0])
    return int(value) if isinstance(value, float) and value.is_integer() else value


def as_flag(value: Any) -> Any:
    """The boolean that "true", "False", "yes" or "off" stands for."""
    return _FLAG_WORDS.get(_bare(value), value) if isinstance(value, str) else value


def _bare(text: str) -> str:
    return re.sub(r"[\s_-]+", "", fold(text[:200]))


def did_you_mean(word: str, known: Sequence[str]) -> str:
    close = difflib.get_close_matches(fold(word[:40]), known, n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
