"""What the arena and the benchmark report. Each is stored as JSON with a format and a version."""

import json
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from kozmaca_env.arena import report
from kozmaca_env.arena.statistics import Estimate, Rate
from kozmaca_env.base.errors import BadFile
from kozmaca_env.storage.files import check_version, read_json, validate, write_atomic


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Result(_Model):
    format: str
    version: int

    def to_json(self) -> str:
        return json.dumps(self.model_dump(mode="json"), indent=2)

    def save(self, path: str | Path) -> None:
        write_atomic(path, self.to_json() + "\n")


class Entrant(_Model):
    name: str
    version: str
    moves: int
    cpu_seconds_a_move: float


class Contracts(_Model):
    """One bot's Batak contracts in the duplicate deals; `hands` counts each seat it sat in."""

    hands: int
    declared: int
    made: int
    down: int
    mean_bid: float | None


class Swing(_Model):
    """A deal on which the two bots did very differently, and the record of each seating."""

    deal: int
    margin: float
    records: list[str]


class Pairing(_Model):
    bot: str
    opponent: str
    margin: Estimate
    win_rate: Rate | None = None
    unfinished_matches: int = 0
    bot_contracts: Contracts | None = None
    opponent_contracts: Contracts | None = None
    passed_out: int = 0
    swings: list[Swing] = []


class ArenaResult(Result):
    format: Literal["kozmaca-arena"] = "kozmaca-arena"
    version: Literal[1] = 1
    package_version: str
    game: str
    house_rules: dict[str, Any]
    seed: int
    deals: int
    matches: int
    unit: str
    bots: list[Entrant]
    partner: Entrant | None
    pairings: list[Pairing]

    def __str__(self) -> str:
        return report.arena_report(self)


class Trial(_Model):
    """One row of the benchmark: against `opponent`, and beside it too where `beside` is set."""

    opponent: str
    opponent_version: str
    beside: bool
    margin: Estimate

    @property
    def title(self) -> str:
        return f"{'beside' if self.beside else 'against'} {self.opponent}"


class BenchmarkResult(Result):
    format: Literal["kozmaca-benchmark"] = "kozmaca-benchmark"
    version: Literal[1] = 1
    protocol: int
    environment: str
    package_version: str
    game: str
    deals: int
    unit: str
    label: str
    bot: Entrant
    overall: Estimate
    trials: list[Trial] = Field(min_length=1)

    def __str__(self) -> str:
        return report.benchmark_report(self)


class Method(_Model):
    """The results that share a label, one for each training seed; margins go by trial title."""

    label: str
    seeds: int
    overall: Estimate
    margins: dict[str, Estimate]


class Comparison(Result):
    format: Literal["kozmaca-comparison"] = "kozmaca-comparison"
    version: Literal[1] = 1
    protocol: int
    environment: str
    game: str
    deals: int
    unit: str
    methods: list[Method]

    def __str__(self) -> str:
        return report.comparison_report(self)


R = TypeVar("R", bound=Result)


def read_result(kind: type[R], path: str | Path) -> R:
    """Open a stored result of this kind, or say what else the file is."""
    data = read_json(path)
    wanted, newest = (kind.model_fields[name].default for name in ("format", "version"))
    found = data.get("format") if isinstance(data, dict) else None
    if found != wanted:
        but = f"a {found} file, " if isinstance(found, str) else ""
        raise BadFile(f"{path} is {but}not a {wanted} result")
    check_version(data.get("version"), newest, str(path))
    return validate(kind, data, str(path))
