"""What a training run leaves behind, and its learning curve as a picture."""

import platform
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from pydantic import BaseModel

import kozmaca_env
from kozmaca_env import Bot, load_bot, run_arena

# The curve guides tuning, so the final score is taken on other deals.
CURVE_SEED, FINAL_SEED = 1, 0
DEALS = 4000
OPPONENTS = ("random", "heuristic")


class Margin(BaseModel):
    mean: float
    interval: float  # half the width of the 95% interval
    count: int | None = None  # of duplicate deals

    def __str__(self) -> str:
        return f"{self.mean:+.3f} ± {self.interval:.3f}"


class Point(BaseModel):
    cpu_seconds: float
    steps: int  # moves made by the seats that learn
    margin: Margin  # against `heuristic`


class RecipeResult(BaseModel):
    format: Literal["kozmaca-recipe"] = "kozmaca-recipe"
    version: Literal[1] = 1
    name: str
    game: str
    seed: int
    cpu_minutes: float | None
    versions: dict[str, str]
    curve: list[Point]
    margins: dict[str, Margin]

    def save(self, path: Path) -> None:
        path.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def score(bot: Bot, opponent: str, game: str, deals: int, seed: int) -> Margin:
    result = run_arena([bot, opponent], game, deals=deals, matches=0, seed=seed, workers=1)
    return Margin.model_validate(result.pairings[0].margin, from_attributes=True)


def curve_point(bot: Bot, game: str, deals: int, cpu_seconds: float, steps: int) -> Point:
    margin = score(bot, "heuristic", game, deals=max(2, deals // 4), seed=CURVE_SEED)
    print(f"{cpu_seconds:7.1f} CPU s {steps:>11,} steps   against heuristic {margin}", flush=True)
    return Point(cpu_seconds=round(cpu_seconds, 2), steps=steps, margin=margin)


def final_margins(bot: Bot, game: str, deals: int) -> dict[str, Margin]:
    margins = {name: score(bot, name, game, deals=deals, seed=FINAL_SEED) for name in OPPONENTS}
    for name, margin in margins.items():
        print(f"against {name}: {margin} a hand, on {deals:,} duplicate deals")
    return margins


def versions(library: str, game: str) -> dict[str, str]:
    packages = {name: metadata.version(name) for name in (library, "torch")}
    packages["kozmaca"] = kozmaca_env.__version__
    heuristic = load_bot("heuristic", game).version
    return {**packages, "python": platform.python_version(), "heuristic": heuristic}


def mean_curve(runs: Sequence[RecipeResult]) -> tuple[np.ndarray, np.ndarray]:
    """The first run's times, and each run's margin at those times."""
    times = [[point.cpu_seconds for point in run.curve] for run in runs]
    margins = [
        np.interp(times[0], own, [point.margin.mean for point in run.curve])
        for own, run in zip(times, runs, strict=True)
    ]
    return np.array(times[0]), np.array(margins)


def draw_curves(methods: Mapping[str, Sequence[RecipeResult]], path: Path) -> None:
    figure = Figure((8, 5), dpi=120, layout="constrained")
    axes = figure.subplots()
    for (label, runs), marker in zip(methods.items(), "osD^vP<X>", strict=False):
        times, margins = mean_curve(runs)
        (line,) = axes.plot(times, margins.mean(0), marker=marker, markersize=4, label=label)
        axes.fill_between(
            times, margins.min(0), margins.max(0), color=line.get_color(), alpha=0.15, linewidth=0
        )
    axes.axhline(0, color="0.4", linewidth=0.8)
    axes.set(xscale="log", xlabel="CPU seconds", ylabel="margin a hand against heuristic")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    figure.savefig(path)
