"""Bot files: safetensors weights, with one JSON document in the metadata. Loading is strict."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field

from kozmaca_env.base.errors import BadFile, KozmacaError
from kozmaca_env.bots.features import FEATURE_VERSION
from kozmaca_env.bots.network import Shape, Weights, weight_shapes
from kozmaca_env.bots.slots import FULL_MEMORY, MEMORIES
from kozmaca_env.games.rules import Rules
from kozmaca_env.storage.files import check_version, parse_json, validate, write_atomic

BOT_VERSION = 1
MOST_BYTES = 1 << 30

_KEY = "kozmaca"


class About(BaseModel):
    """What a bot file says of itself."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    format: Literal["kozmaca-bot"] = "kozmaca-bot"
    version: int = BOT_VERSION
    feature_version: int = FEATURE_VERSION
    game: Literal["kozmaca", "kozmaca_solo", "batak"]
    rules: dict[str, Any]  # the house rules that it was trained under
    memory: Literal["none", "cards", "full"]
    temperature: Annotated[float, Field(ge=0, le=100)]  # at 0 it plays its best choice
    policy: Shape
    # A hard bot brings these two for search, and the critic also for further training.
    critic: Shape | None = None
    reader: Shape | None = None  # a small, quick copy of the policy
    training: dict[str, Any] = {}
    strength: dict[str, Any] = {}


@dataclass(frozen=True)
class BotFile:
    about: About
    policy: Weights
    critic: Weights = field(default_factory=dict)
    reader: Weights = field(default_factory=dict)
    digest: str = ""  # of the weights and how they are played


def pack(document: dict[str, Any], tensors: Weights) -> bytes:
    return safetensors.numpy.save(tensors, {_KEY: json.dumps(document)})


def unpack(path: Path, kind: str, newest: int) -> tuple[dict[str, Any], Weights]:
    """The document and the finite tensors of a "bot" or "checkpoint" file."""
    try:
        if not os.path.isfile(path):
            raise BadFile(f"there is no {kind} file {path}")
        if os.path.getsize(path) > MOST_BYTES:
            raise BadFile(f"{path} is too large: the limit is {MOST_BYTES:,} bytes")
        with safetensors.safe_open(path, "np") as file:
            text = (file.metadata() or {}).get(_KEY, "null")
            document = parse_json(text.encode(), str(path))
            if not isinstance(document, dict) or document.get("format") != f"kozmaca-{kind}":
                raise BadFile(f"{path} is not a kozmaca {kind} file")
            check_version(document.get("version"), newest, str(path))
            check_version(document.get("feature_version"), FEATURE_VERSION, f"{path} (features)")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except OSError as error:
        raise BadFile(f"cannot read {path}: {error.strerror or error}") from None
    except (safetensors.SafetensorError, TypeError, AttributeError) as error:
        raise BadFile(f"{path} is truncated or is not a {kind} file ({error})") from None
    for name, tensor in tensors.items():
        if not np.isfinite(tensor).all():
            raise BadFile(f"{path} is damaged: {name} holds NaN or infinity")
    return document, tensors


def part(tensors: Weights, prefix: str) -> Weights:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def prefixed(prefix: str, tensors: dict[str, Any]) -> dict[str, Any]:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def check_shapes(path: Path, tensors: Weights, expected: dict[str, tuple[int, ...]]) -> None:
    for name in sorted(tensors.keys() | expected.keys()):
        if name not in tensors:
            raise BadFile(f"{path} is damaged: {name} is missing")
        if name not in expected:
            raise BadFile(f"{path} is damaged: it has an unknown tensor {name[:40]!r}")
        if tensors[name].shape != expected[name]:
            found = tensors[name].shape
            raise BadFile(f"{path} is damaged: {name} has shape {found}, not {expected[name]}")


def write_bot(path: Path, about: About, networks: dict[str, Weights]) -> None:
    """Weights are stored as float16, which halves the file."""
    halves = {
        f"{network}.{name}": array.astype(np.float16)
        for network, weights in networks.items()
        for name, array in weights.items()
    }
    write_atomic(path, pack(about.model_dump(), halves))


def read_bot(path: Path) -> BotFile:
    document, tensors = unpack(path, "bot", BOT_VERSION)
    about = validate(About, document, str(path))
    try:
        Rules.of(about.game, False, **about.rules)
    except (KozmacaError, TypeError) as error:
        raise BadFile(f"{path}: rules: {error}") from None
    expected = prefixed("policy.", weight_shapes(about.policy, MEMORIES.index(about.memory)))
    if about.critic:
        expected |= prefixed("critic.", weight_shapes(about.critic, None))
    if about.reader:
        expected |= prefixed("reader.", weight_shapes(about.reader, FULL_MEMORY))
    check_shapes(path, tensors, expected)
    digest = hashlib.sha256(f"{about.memory} {about.temperature}".encode())
    for name in sorted(tensors):
        if tensors[name].dtype != np.float16:
            raise BadFile(f"{path} is damaged: {name} is {tensors[name].dtype}, not float16")
        digest.update(tensors[name].tobytes())
    policy, critic, reader = (part(tensors, f"{name}.") for name in ("policy", "critic", "reader"))
    return BotFile(about, policy, critic, reader, digest.hexdigest()[:12])
