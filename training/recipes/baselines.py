"""Rewrite the tables and the picture of docs/baselines.md from the results in `measured/`."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from results import OPPONENTS, RecipeResult, draw_curves

MEASURED = Path(__file__).parent / "measured"
PAGE = Path(__file__).parents[2] / "docs" / "baselines.md"
CPU_MINUTES = 2.0
OURS = "kozmaca-train"
ROWS = {  # a result's name: its label, and its command
    OURS: ("kozmaca-train", "own_trainer.py"),
    "sb3": ("SB3 MaskablePPO", "sb3_ppo.py"),
    "sb3-mlp": ("SB3 MaskablePPO, plain MLP", "sb3_ppo.py --network mlp"),
    "rllib": ("RLlib PPO", "rllib_ppo.py"),
    "tianshou": ("Tianshou PPO", "tianshou_ppo.py"),
    "torchrl": ("TorchRL MAPPO", "torchrl_mappo.py"),
    "benchmarl-mappo": ("BenchMARL MAPPO", "benchmarl_teams.py mappo"),
    "benchmarl-qmix": ("BenchMARL QMIX", "benchmarl_teams.py qmix"),
}
SHORT_RUNS = {f"{OURS}-seconds": f"{OURS}, `seconds.toml`", OURS: f"{OURS}, default config"}

Runs = Sequence[RecipeResult]


def measured() -> list[RecipeResult]:
    files = sorted(MEASURED.glob("*.json"))
    return list(map(RecipeResult.model_validate_json, map(Path.read_bytes, files)))


def strength(runs: Runs, opponent: str = "heuristic") -> float:
    return fmean(run.margins[opponent].mean for run in runs)


def at_equal_budget(results: Runs) -> dict[str, Runs]:
    """Each row's runs, strongest first."""
    equal = [run for run in results if run.cpu_minutes == CPU_MINUTES]
    rows = {run.name: [other for other in equal if other.name == run.name] for run in equal}
    return dict(sorted(rows.items(), key=lambda row: -strength(row[1])))


def _margins(runs: Runs, opponent: str) -> str:
    each = ", ".join(f"{run.margins[opponent].mean:+.2f}" for run in runs)
    widest = max(run.margins[opponent].interval for run in runs)
    if len(runs) == 1:
        return f"**{each}** (± {widest:.2f})"
    return f"**{strength(runs, opponent):+.2f}** ({each}, each ± {widest:.2f})"


def _cells(runs: Runs) -> list[str]:
    steps = round(fmean(run.curve[-1].steps for run in runs), -3)
    return [str(len(runs)), f"{steps:,.0f}", *(_margins(runs, name) for name in OPPONENTS)]


def _table(first: str, rows: Sequence[Sequence[str]], *last: str) -> str:
    head = [first, "seeds", "steps", *(f"against `{name}`" for name in OPPONENTS), *last]
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))


def tables(results: Runs) -> dict[str, str]:
    equal = at_equal_budget(results)
    rows = [[ROWS[name][0], *_cells(runs), f"`{ROWS[name][1]}`"] for name, runs in equal.items()]
    best = next(name for name in equal if name != OURS)
    race = [(ROWS[best][0], equal[best])]
    for name, label in SHORT_RUNS.items():
        runs = [run for run in results if run.name == name and run.cpu_minutes != CPU_MINUTES]
        race.append((label, runs))
    timed = [
        [label, *_cells(runs), f"{max(run.curve[-1].cpu_seconds for run in runs):.1f}"]
        for label, runs in race
    ]
    return {
        "equal": _table("method", rows, "command"),
        "race": _table("method", timed, "CPU seconds"),
    }


def page(results: Runs) -> str:
    text = PAGE.read_text(encoding="utf-8")
    for name, table in tables(results).items():
        between = rf"(?<=<!-- table: {name} -->\n).*?(?=<!-- end -->)"
        text = re.sub(between, f"\n{table}\n", text, count=1, flags=re.DOTALL)
    return text


def main() -> None:
    results = measured()
    PAGE.write_text(page(results), encoding="utf-8")
    curves = {ROWS[name][0]: runs for name, runs in at_equal_budget(results).items()}
    draw_curves(curves, PAGE.parent / "images" / "baselines.png")


if __name__ == "__main__":
    main()
