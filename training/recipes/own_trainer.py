"""Run `kozmaca-train` on one thread, and score its `hard` bot as the recipes are scored."""

import argparse
import csv
import subprocess
import sys
import tomllib
from pathlib import Path

from kozmaca_env import KozmacaError, load_bot
from results import DEALS, Margin, Point, RecipeResult, final_margins, versions
from run import run_main

GAME = "kozmaca"
MOVES_A_HAND = 52


def read_curve(path: Path) -> list[Point]:
    return [
        Point(
            cpu_seconds=round(60 * float(row["cpu_minutes"]), 2),
            steps=MOVES_A_HAND * int(row["hands"]),
            margin=Margin(mean=float(row["margin"]), interval=float(row["interval"])),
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
    own = Path(config).is_file()
    if (tomllib.loads(Path(config).read_text("utf-8-sig")).get("game") if own else config) != GAME:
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
        curve=read_curve(out / "curve.csv"),
        margins=final_margins(load_bot(out / "bots" / "hard.safetensors", GAME), GAME, DEALS),
    )
    result.save(out / "result.json")


if __name__ == "__main__":
    run_main(main)
