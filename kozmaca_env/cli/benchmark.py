"""`kozmaca benchmark`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from kozmaca_env.arena import defaults
from kozmaca_env.base.errors import BadFile, KozmacaError
from kozmaca_env.cli.options import (
    BOT_HELP,
    GameOption,
    JsonOption,
    PictureOption,
    QuietOption,
    WorkersOption,
)
from kozmaca_env.cli.outputs import fresh_path, save_picture


def benchmark(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="BOT|RESULT.json",
            help=f"A bot to score ({BOT_HELP}), or the results to compare.",
        ),
    ],
    game: GameOption = "kozmaca",
    label: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Results with one label are seeds of one method."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where the JSON goes.", show_default="a new name here"),
    ] = None,
    deals: Annotated[
        int, typer.Option(metavar="N", help="Fewer give a quick look, not the protocol's score.")
    ] = defaults.BENCHMARK_DEALS,
    picture: PictureOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
    quiet: QuietOption = False,
) -> None:
    """Score a bot by the fixed protocol, or compare results over their training seeds."""
    from kozmaca_env.arena.benchmark import run_benchmark
    from kozmaca_env.arena.comparison import compare_benchmarks
    from kozmaca_env.arena.pictures import check_picture, draw_comparison
    from kozmaca_env.arena.results import BenchmarkResult, read_result

    bots = [name for name in inputs if not name.lower().endswith(".json")]
    if bots and len(inputs) > 1:
        raise KozmacaError(
            f"give one bot to score, or only .json results to compare; {bots[-1]} is not a result"
        )
    if out and (out.is_dir() or any(out.resolve() == Path(name).resolve() for name in inputs)):
        raise BadFile(
            f"--out {out} is {'a folder' if out.is_dir() else 'an input'}: name a new file"
        )
    if picture:
        check_picture(picture)

    if bots:
        scored = run_benchmark(
            bots[0], game, label=label, deals=deals, workers=workers, progress=not quiet
        )
        out = out or fresh_path(f"benchmark-{game}-{scored.label}", ".json")
        comparison = compare_benchmarks([scored])
    elif label:  # the files become the seeds of this one method
        results = [read_result(BenchmarkResult, name) for name in inputs]
        comparison = compare_benchmarks([r.model_copy(update={"label": label}) for r in results])
    else:
        comparison = compare_benchmarks(inputs)

    result = scored if bots else comparison
    typer.echo(result.to_json() if as_json else result)
    if out:
        result.save(out)
        typer.echo(f"Result: {out}", err=True)
    if picture or not (bots or as_json):
        save_picture(partial(draw_comparison, comparison), picture, f"benchmark-{comparison.game}")
