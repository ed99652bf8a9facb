"""Run `kozmaca-train` on one thread, and score its `hard` bot as the recipes are scored."""

import argparse
import csv
import subprocess
import sys
from pathlib import Path

from kozmaca_env import KozmacaError, load_bot
from kozmaca_env.arena.statistics import Estimate
from kozmaca_env.base.cards import CARDS
from kozmaca_env.cli.console import run_app
from kozmaca_env.storage.files import write_atomic
from kozmaca_training.config import read_config
from results import DEALS, Point, RecipeResult, final_margins, versions

GAME = "kozmaca"


def read_curve(path: Path, deals: int) -> list[Point]:
    return [
        Point(
            cpu_seconds=round(60 * float(row["cpu_minutes"]), 2),
            steps=CARDS * int(row["hands"]),
            margin=Estimate(float(row["margin"]), float(row["interval"]), deals),
        )
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())
        if int(row["hands"])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default=GAME, help="a TOML file for Partnership Koz Maça")
    parser.add_argument("--cpu-minutes", type=float, default=2.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="a new folder (default under runs/recipes/)")
    arguments = parser.parse_args()
    config, minutes, seed = arguments.config, arguments.cpu_minutes, arguments.seed
    if read_config(config).game != GAME:
        raise KozmacaError(f"{config} is not a config for {GAME}")
    name = "kozmaca-train" if config == GAME else f"kozmaca-train-{Path(config).stem}"
    out = arguments.out or Path("runs/recipes", f"{name}-{minutes:g}-{seed}")
    settings = [f"--cpu-minutes={minutes}", f"--seed={seed}", f"--out={out}", "--threads=1"]
    if subprocess.call([sys.executable, "-m", "kozmaca_training", config, *settings]):
        raise KozmacaError("kozmaca-train failed")
    result = RecipeResult(
        name=name,
        game=GAME,
        seed=seed,
        cpu_minutes=minutes,
        versions=versions("kozmaca", GAME),
        curve=read_curve(out / "curve.csv", read_config(config).evaluation_deals),
        margins=final_margins(load_bot(out / "bots" / "hard.safetensors", GAME), GAME, DEALS),
    )
    write_atomic(out / "result.json", result.to_json())


if __name__ == "__main__":
    run_app(main)
