"""The `kozmaca-train` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kozmaca_env.base.checks import whole_number
from kozmaca_env.cli.console import require_extra, run_app
from kozmaca_env.games import GAMES
from kozmaca_env.storage.rules_file import read_rules
from kozmaca_training.signals import immediate_stop

_MOST_CORES = 1024

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@app.command(no_args_is_help=True, context_settings={"help_option_names": ["-h", "--help"]})
def train(
    game_or_config: Annotated[
        str | None,
        typer.Argument(help=f"{', '.join(GAMES)}, or a TOML config.", show_default=False),
    ] = None,
    minutes: Annotated[float | None, _option("M", "Train for this long.")] = None,
    cpu_minutes: Annotated[float | None, _option("M", "Train for this much CPU time.")] = None,
    updates: Annotated[
        int | None, _option("N", "Train for N updates: a seed then repeats the weights.")
    ] = None,
    out: Annotated[Path | None, _option("DIR", "The run's folder; by default under runs/.")] = None,
    seed: Annotated[int | None, _option("S", "Seeds the weights and the deals.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the checkpoint in --out, or the latest.")
    ] = False,
    init: Annotated[str | None, _option("BOT", "Start from hard, or a run's hard bot.")] = None,
    against: Annotated[
        str | None, _option("BOT", "Train against this frozen bot, not by self-play.")
    ] = None,
    rules: Annotated[
        str | None, _option("FILE", "House rules: a TOML file, or the name of a shipped one.")
    ] = None,
    device: Annotated[
        str, _option("NAME", "cpu, cuda or cuda:N; by default a GPU if there is one.")
    ] = "auto",
    processes: Annotated[int | None, _option("N", "CPU processes; by default one a core.")] = None,
    threads: Annotated[
        int | None, _option("N", "Threads in each process; alone, it means one process.")
    ] = None,
) -> None:
    """Train by self-play, and export easy, normal and hard bots to DIR/bots."""
    require_extra("train")
    settings = {
        "minutes": minutes,
        "cpu_minutes": cpu_minutes,
        "updates": updates,
        "seed": seed,
        "init": init,
        "against": against,
        "rules": None if rules is None else read_rules(rules),
    }
    changes = {name: value for name, value in settings.items() if value is not None}
    for flag, count in (("--processes", processes), ("--threads", threads)):
        if count is not None:
            whole_number(flag, count, 1, _MOST_CORES)
    with immediate_stop():
        from kozmaca_training import run  # slow, as it imports torch

        request = run.Request(game_or_config, out, resume, changes)
        run.train(request, run.Machine(device.strip().lower(), processes, threads))


def main() -> None:
    run_app(app)
