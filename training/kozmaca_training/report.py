"""What a run shows: the progress bar, TensorBoard's logs, the learning curve and the scores."""

import csv
import io
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.figure import Figure
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from kozmaca_env.arena.duplicate import margin_unit
from kozmaca_env.arena.statistics import Estimate
from kozmaca_env.storage.files import write_atomic
from kozmaca_training.checkpoint import Point, Progress
from kozmaca_training.export import rival


class Report:
    def __init__(self, progress: Progress, bar: bars.Progress, log: RecordWriter) -> None:
        self._progress, self._bar, self._log = progress, bar, log
        self._task = bar.add_task(progress.config.game, total=1, status="")
        self._write(Event(file_version="brain.Event:2"))

    def _write(self, event: Event) -> None:
        event.wall_time, event.step = time.time(), self._progress.spent.hands
        self._log.write(event.SerializeToString())
        self._log.flush()

    def _scalars(self, values: dict[str, float]) -> None:
        scalars = [Summary.Value(tag=tag, simple_value=value) for tag, value in values.items()]
        self._write(Event(summary=Summary(value=scalars)))

    def _status(self) -> str:
        spent, curve = self._progress.spent, self._progress.curve
        status = f"{spent.hands / (60 * spent.minutes):,.0f} hands/s"
        if curve:
            opponent = Path(rival(self._progress.config)).name
            status += f", {curve[-1].margin:+.2f} ± {curve[-1].interval:.2f} against {opponent}"
        return status

    def updated(self, measures: dict[str, float]) -> None:
        self._scalars({f"train/{name}": value for name, value in measures.items()})
        self._bar.update(self._task, completed=self._progress.done, status=self._status())

    def measured(self) -> None:
        progress = self._progress
        self._scalars({"strength/margin": progress.curve[-1].margin})
        self._bar.update(self._task, status=self._status())
        if self._bar.disable:  # a log file gets lines in place of a bar
            line = f"{min(1, progress.done):4.0%}  {progress.spent.hands:,} hands, {self._status()}"
            self._bar.console.print(line, markup=False, highlight=False, soft_wrap=True)


@contextmanager
def reporting(folder: Path, progress: Progress) -> Iterator[Report]:
    """Events are written in this thread: TensorBoard's own writer hangs on a full disk."""
    console = Console(stderr=True)
    bar = bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(bar_width=None),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(compact=True),
        bars.TextColumn("{task.fields[status]}", markup=False),
        console=console,
        disable=not console.is_terminal,
        refresh_per_second=2,
    )
    (folder / "tensorboard").mkdir(exist_ok=True)
    events = folder / "tensorboard" / f"events.out.tfevents.{time.time_ns()}"
    with events.open("xb") as file, bar:
        yield Report(progress, bar, RecordWriter(file))


def write_curve(folder: Path, progress: Progress) -> None:
    curve, config = progress.curve, progress.config
    text = io.StringIO()
    rows = csv.DictWriter(text, list(Point.model_fields), lineterminator="\n")
    rows.writeheader()
    rows.writerows(point.model_dump() for point in curve)
    write_atomic(folder / "curve.csv", text.getvalue())

    figure = Figure((7, 4), dpi=130, layout="constrained")
    axes, hands = figure.subplots(), [point.hands / 1000 for point in curve]
    low, high = ([point.margin + side * point.interval for point in curve] for side in (-1, 1))
    axes.fill_between(hands, low, high, alpha=0.25, linewidth=0, label="95% interval")
    axes.plot(hands, [point.margin for point in curve], marker=".")
    axes.axhline(0, color="grey", linewidth=0.8)
    opponent = Path(rival(config)).name.replace("$", r"\$")
    axes.set_title(f"{config.game} against {opponent}, {config.evaluation_deals} duplicate deals")
    axes.set(xlabel="thousands of hands trained on", ylabel=margin_unit(config.hand_rules))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    write_atomic(folder / "curve.png", picture.getvalue())


def print_start(folder: Path, progress: Progress, ranks: int, hardware: str) -> None:
    updates, (budget, size) = progress.spent.updates, progress.config.budget
    if progress.done >= 1:
        line = (
            f"{folder} has spent its budget of {budget} = {size:.12g}, so its bots are only"
            f" exported again. To train on, give a larger --{budget.replace('_', '-')}."
        )
    else:
        verb = f"Resuming from update {updates}" if updates else "Training"
        line = f"{verb} in {folder} ({f'{ranks} ranks of ' * (ranks > 1)}{hardware})"
    print(line, file=sys.stderr)


def print_scores(folder: Path, progress: Progress, scores: dict[str, dict[str, Estimate]]) -> None:
    spent, hard = progress.spent, scores["hard"]
    table = Table("bot", box=None, pad_edge=False)
    for opponent in hard:
        table.add_column(f"against {Path(opponent).name}", justify="right")
    for name, margins in scores.items():
        table.add_row(name, *map(str, margins.values()))
    print(
        f"Trained on {spent.hands:,} hands in {spent.minutes:.1f} minutes"
        f" ({spent.cpu_minutes:.1f} of CPU).\nMargins in {margin_unit(progress.config.hand_rules)},"
        f" on {hard['random'].count:,} fresh duplicate deals, with 95% intervals:\n"
    )
    Console(markup=False, highlight=False).print(table)
    print(f"\nBots: {folder / 'bots'}\nLearning curve: {folder / 'curve.png'}")
