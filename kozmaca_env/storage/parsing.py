"""JSON and TOML, within limits on size and nesting, with errors that quote the faulty line."""

import json
import math
import re
import reprlib
import sys
from collections.abc import Callable
from typing import Any

import tomli  # unlike tomllib before Python 3.14, its errors carry their line

from kozmaca_env.base.errors import BadFile
from kozmaca_env.storage.files import MAX_BYTES, PathLike, decode, read_text

MAX_TOML_BYTES = 256 * 2**10
MAX_DEPTH = 32

_NO_BREAK_SPACE = "\xa0"


def read_json(path: PathLike, limit: int = MAX_BYTES) -> Any:
    """The value in a JSON file."""
    return _parse(_load_json, "JSON", read_text(path, limit), str(path))


def parse_json(data: bytes, source: str) -> Any:
    """The value in JSON bytes; `source` names them in errors."""
    return _parse(_load_json, "JSON", decode(data, source), source)


def read_toml(path: PathLike) -> dict[str, Any]:
    """The table in a TOML file."""
    return _parse(tomli.loads, "TOML", read_text(path, MAX_TOML_BYTES), str(path))


def _parse(load: Callable[[str], Any], language: str, text: str, source: str) -> Any:
    if not text.strip():  # what a failed save leaves; read as "all defaults" it would go unseen
        raise BadFile(f"{source} is empty")
    too_deep = BadFile(f"{source} is nested too deeply: the limit is {MAX_DEPTH} levels")
    try:
        value = load(text)
    except (json.JSONDecodeError, tomli.TOMLDecodeError) as error:
        if _NO_BREAK_SPACE in text:  # the spaces of text that was pasted from a web page
            return _parse(load, language, text.replace(_NO_BREAK_SPACE, " "), source)
        raise BadFile(f"{source} is not valid {language}: {_syntax_fault(error)}") from None
    except RecursionError:
        raise too_deep from None
    except BadFile as error:
        raise BadFile(f"{source} is not valid {language}: {error}") from None
    except ValueError:  # Python's own refusal to read so long an integer
        limit = sys.get_int_max_str_digits()
        raise BadFile(f"{source} has too long a number: the limit is {limit} digits") from None
    if _depth(value) > MAX_DEPTH:
        raise too_deep
    return value


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while nested := [each for each in level if isinstance(each, dict | list)]:
        level = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth


def _syntax_fault(error: json.JSONDecodeError | tomli.TOMLDecodeError) -> str:
    text, cause = error.doc, error.msg
    if isinstance(error, json.JSONDecodeError):
        if error.pos >= len(text.rstrip()):
            cause = "it ends too soon"
        if re.match(r",\s*[\]}]", text[len(text[: error.pos + 1].rstrip(" \t\n]}")) - 1 :]):
            cause = "no comma may come before a closing bracket"
    line = text.split("\n", error.lineno)[error.lineno - 1].strip()
    quoted = f": {line!r}" if 0 < len(line) <= 120 else ""
    advice = "; use straight quotes, not curly ones" if re.search("[“”‘’]", line) else ""
    return f"{cause} (line {error.lineno}, column {error.colno}{quoted}){advice}"


def _load_json(text: str) -> Any:
    return json.loads(
        text, object_pairs_hook=_unique_keys, parse_constant=_finite, parse_float=_finite
    )


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise BadFile(f"the key {reprlib.repr(key)} appears twice")
        found[key] = value
    return found


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise BadFile(f"{text[:20]} is not a finite number")
    return number
