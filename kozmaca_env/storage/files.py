"""Reading and writing users' files, however their editor saved them."""

import codecs
import json
import math
import os
import re
import reprlib
import secrets
import shutil
import tomllib
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from kozmaca_env.base.checks import did_you_mean
from kozmaca_env.base.errors import BadFile, KozmacaError
from kozmaca_env.games.rules import HOUSE_RULES, Rules
from kozmaca_env.storage.resources import data_path

MAX_BYTES = 16 * 2**20  # a record takes about 1 KB a deal
MAX_TOML_BYTES = 256 * 2**10
MAX_DEPTH = 32
RULES_VERSION = 1

PathLike = str | os.PathLike[str]
Model = TypeVar("Model", bound=BaseModel)

# UTF-32's marks begin like UTF-16's, so they are tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
# The closing quotes are optional so that an unclosed string is scanned once, not once per quote.
_STRINGS_AND_COMMENTS = re.compile(r""""(?:[^"\\\n]++|\\.)*+"?|'[^'\n]*+'?|\#[^\n]*+""")


def read_text(path: PathLike, limit: int = MAX_BYTES) -> str:
    """A file's text with plain newlines, from UTF-8, UTF-16, UTF-32 or Windows Turkish."""
    try:
        with open(os.fspath(path), "rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise BadFile(f"cannot read {path}: {_reason(error)}") from None
    return _decode(data, str(path), limit)


def read_json(path: PathLike) -> Any:
    """The value in a JSON file."""
    return _load_json(read_text(path), str(path))


def parse_json(data: bytes, source: str) -> Any:
    """The value in JSON bytes; `source` names them in errors."""
    return _load_json(_decode(data, source, MAX_BYTES), source)


def read_toml(path: PathLike) -> dict[str, Any]:
    """The table in a TOML file."""
    text = _plain_spaces(read_text(path, MAX_TOML_BYTES))
    if not text.strip():  # what a failed save leaves; read as "all defaults" it would go unseen
        raise BadFile(f"{path} is empty")
    bare = _check_nesting(text, str(path))
    if any(key.count(".") > MAX_DEPTH for key in re.split(r"[=,\n]", bare)):
        raise _too_deep(str(path))
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise _too_deep(str(path)) from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = _quote_line(text, int(place[1])) if place else ""
        raise BadFile(f"{path} is not valid TOML: {error}{line}") from None


def find_config(source: PathLike, folder: str, kind: str) -> Path:
    """The file at this path, or else the one of this name in the shipped `configs/folder`."""
    path = Path(source)
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    shipped = {file.stem: file for file in data_path("configs", folder).glob("*.toml")}
    name = path.as_posix().removeprefix(f"configs/{folder}/").removesuffix(".toml")
    if name not in shipped:
        listed = ", ".join(sorted(shipped))
        raise BadFile(f"there is no {kind} file {source}; the shipped ones are: {listed}")
    return shipped[name]


def read_rules(source: PathLike) -> dict[str, Any]:
    """The house-rule keywords in a TOML file, or in a shipped one given by name ("turkish")."""
    path = find_config(source, "rules", "rules")
    rules = read_toml(path)
    check_version(rules.pop("version", RULES_VERSION), RULES_VERSION, str(path))
    check_house_rules(rules, str(path))
    return rules


def check_house_rules(rules: dict[str, Any], source: str) -> None:
    """Refuse keys that are no house rule, and values that no game allows."""
    for name, value in rules.items():
        if name not in HOUSE_RULES:
            hint = did_you_mean(name[:40].lower(), list(HOUSE_RULES))
            known = f"; the house rules are {', '.join(HOUSE_RULES)}"
            raise BadFile(f"{source}: unknown house rule {name[:40]!r}{hint or known}")
        try:
            Rules.of(HOUSE_RULES[name][0], **{name: value})
        except KozmacaError as error:
            raise BadFile(f"{source}: {error}") from None


def check_version(version: object, newest: int, source: str) -> None:
    """Refuse a format version that this release cannot read."""
    if type(version) is not int or version < 1:
        raise BadFile(f"{source}: version must be a number such as 1, not {reprlib.repr(version)}")
    if version > newest:
        raise BadFile(
            f"{source} is from a newer kozmaca: its format is version {version} and this one "
            f"reads up to {newest}; upgrade kozmaca"
        )


def validate(model: type[Model], data: Any, source: str) -> Model:
    """`data` as a `model`, or an error that names each bad key."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = [_describe(fault, model) for fault in error.errors(include_url=False)[:5]]
        more = error.error_count() - len(faults)
        raise BadFile(f"{source}: {'; '.join(faults)}{f'; and {more} more' * (more > 0)}") from None


def write_atomic(path: PathLike, content: bytes | str) -> None:
    """Replace a file in one step, making its folder: a crash or a full disk leaves the old one."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or device is not replaced
            Path(path).write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except (OSError, ValueError) as error:
        raise BadFile(f"cannot write {path}: {_reason(error)}") from error


def _replace(target: Path, data: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _reason(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()


def _decode(data: bytes, source: str, limit: int) -> str:
    if len(data) > limit:
        raise BadFile(f"{source} is too large: the limit is {limit:,} bytes")
    encodings = [encoding for mark, encoding in _MARKS if data.startswith(mark)][:1]
    if not encodings and b"\0" in data[:2]:
        encodings = ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    # Older Notepad saves "ANSI", which on a Turkish Windows is code page 1254.
    for encoding in encodings or ["utf-8", "cp1254"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            text = text.lstrip("\ufeff").rstrip("\x1a")
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise BadFile(f"{source} is not a text file, or is cut short; save it as UTF-8")


def _plain_spaces(text: str) -> str:
    """Text pasted from a web page has no-break spaces; outside strings they are spaces."""
    if "\xa0" not in text:
        return text
    pattern = f"({_STRINGS_AND_COMMENTS.pattern})|\xa0"
    return re.sub(pattern, lambda found: found[1] or " ", text)


def _too_deep(source: str) -> BadFile:
    return BadFile(f"{source} is nested too deeply: the limit is {MAX_DEPTH} levels")


def _check_nesting(text: str, source: str) -> str:
    """Refuse deep brackets before a parser recurses into them; give the text less its strings."""
    bare = _STRINGS_AND_COMMENTS.sub("", text)
    brackets = re.sub(r"[^\[\]{}]+", "", bare)
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets)
    if any(depth > MAX_DEPTH for depth in depths):
        raise _too_deep(source)
    return bare


def _quote_line(text: str, number: int) -> str:
    lines = text.split("\n", number)
    line = lines[number - 1].strip() if number <= len(lines) else ""
    if not line or len(line) > 120:
        return ""
    if re.search("[“”‘’]", line):
        return f": {line!r} (use straight quotes, not curly ones)"
    return f": {line!r}"


def _load_json(text: str, source: str) -> Any:
    if not text.strip():
        raise BadFile(f"{source} is empty")
    text = _plain_spaces(text)
    _check_nesting(text, source)
    try:
        return json.loads(
            text, object_pairs_hook=_unique_keys, parse_constant=_finite, parse_float=_finite
        )
    except json.JSONDecodeError as error:
        cause = "it ends too soon" if error.pos >= len(text.rstrip()) else error.msg
        if re.match(r",\s*[\]}]", text[len(text[: error.pos + 1].rstrip(" \t\n]}")) - 1 :]):
            cause = "no comma may come before a closing bracket"
        place = f"line {error.lineno}, column {error.colno}{_quote_line(text, error.lineno)}"
        raise BadFile(f"{source} is not valid JSON: {cause} ({place})") from None
    except RecursionError:
        raise _too_deep(source) from None
    except ValueError as error:
        raise BadFile(f"{source} is not valid JSON: {str(error).partition(';')[0]}") from None


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {reprlib.repr(key)} appears twice")
        found[key] = value
    return found


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


def _describe(fault: Any, model: type[BaseModel]) -> str:
    """One of pydantic's faults in a line, with the key as the file spells it."""
    parts = [f"[{key}]" if isinstance(key, int) else f".{key[:40]}" for key in fault["loc"]]
    key = "".join(parts).removeprefix(".")
    if fault["type"] == "missing":
        return f"{key} is missing"
    if fault["type"] == "extra_forbidden":
        hint = did_you_mean(str(fault["loc"][-1])[:40].lower(), _keys(model))
        return f"unknown key {key!r}{hint}"
    if fault["type"] == "value_error":
        message = fault["msg"].removeprefix("Value error, ")
    elif fault["type"] == "model_type":
        message = f"expected keys and values, not {reprlib.repr(fault['input'])}"
    else:
        message = f"{fault['msg'][0].lower()}{fault['msg'][1:]}, not {reprlib.repr(fault['input'])}"
    return f"{key}: {message}" if key else message


def _keys(model: type[BaseModel]) -> list[str]:
    """Every key of a model and of the models inside it."""
    keys = []
    for name, field in model.model_fields.items():
        keys.append(field.alias or name)
        for inner in (field.annotation, *get_args(field.annotation)):
            if type(inner) is type(model) and inner is not model:
                keys += _keys(inner)
    return keys
