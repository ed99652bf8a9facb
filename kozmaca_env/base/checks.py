"""Checks on the numbers and arrays that callers pass, made before any kernel sees them."""

import difflib
import operator
import reprlib
import secrets
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from kozmaca_env.base.errors import KozmacaError

T = TypeVar("T")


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


def did_you_mean(word: str, known: Sequence[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
