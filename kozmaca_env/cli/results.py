"""What `kozmaca arena` and `kozmaca benchmark` share: showing, saving and pairing results."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kozmaca_env.base.errors import BadFile, KozmacaError

RanksOption = Annotated[
    int | None, typer.Option(metavar="N", help="Play with a small deck of the top N ranks.")
]
PerDealOption = Annotated[
    bool, typer.Option("--per-deal", help="Put each deal's margin in the JSON, for --paired.")
]
PairedOption = Annotated[
    bool, typer.Option("--paired", help="Compare two saved results, deal by deal, and play none.")
]


def check_out(out: Path | None, inputs: list[str]) -> None:
    if out and (out.is_dir() or any(out.resolve() == Path(name).resolve() for name in inputs)):
        raise BadFile(
            f"--out {out} is {'a folder' if out.is_dir() else 'an input'}: name a new file"
        )


def show(result: Any, out: Path | None, as_json: bool, per_deal: bool = False) -> None:
    """Print the result first, so that a failure to save it loses nothing."""
    keywords = {"per_deal": True} if per_deal else {}
    typer.echo(result.to_json(**keywords) if as_json else result)
    if out:
        result.save(out, **keywords)
        typer.echo(f"Result: {out}", err=True)


def show_paired(files: list[str], out: Path | None, as_json: bool, picture: Path | None) -> None:
    from kozmaca_env.arena.paired import compare_paired

    if len(files) != 2 or picture:
        raise KozmacaError("--paired takes two results saved with --per-deal, and draws no picture")
    show(compare_paired(*files), out, as_json)
