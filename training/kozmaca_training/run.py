"""A training run, from its checkpoint to its bots."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits

from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.bots.file import check_shapes
from kozmaca_env.bots.loading import load_bot
from kozmaca_env.engine.threads import core_count
from kozmaca_training.checkpoint import CHECKPOINT, Checkpoint, Point, Progress, write_checkpoint
from kozmaca_training.export import export, strength
from kozmaca_training.folder import Request, opened_run
from kozmaca_training.hardware import Hardware
from kozmaca_training.learner import Learner
from kozmaca_training.ranks import Ranks, joined_ranks
from kozmaca_training.report import Report, print_scores, reporting, write_curve

_CURVE_POINTS = 16


def train(request: Request, threads: int | None) -> None:
    with joined_ranks() as ranks, ExitStack() as held:
        if (opened := _open_together(request, ranks, held)) is None:
            return
        folder, progress = opened[0], opened[1].progress
        # NumPy only scores the bots here; its idle threads would spin on torch's cores.
        held.enter_context(threadpool_limits(1, "blas"))
        learner = _learner(*opened, ranks, threads or max(1, core_count() // ranks.local_count))
        if not ranks.leads:
            _learn(learner, progress, None)
            return

        where = f"{ranks.count} ranks of " * (ranks.count > 1) + str(learner.hardware)
        verb = f"Resuming from update {progress.spent.updates}" if progress.curve else "Training"
        print(f"{verb} in {folder} ({where})", file=sys.stderr)
        try:
            with reporting(folder, progress) as report:
                _learn(learner, progress, _Keeper(folder, progress, learner, report))
            print("Teaching the easy and normal bots, and scoring all three.", file=sys.stderr)
            write_curve(folder, progress)
            print_scores(folder, progress, export(folder, progress, learner))
        except BaseException:
            print(f'To go on: kozmaca-train --resume --out "{folder}"', file=sys.stderr)
            raise


def _open_together(
    request: Request, ranks: Ranks, held: ExitStack
) -> tuple[Path, Checkpoint] | None:
    """The leader opens the run and hands it round."""
    opened = None
    try:
        if ranks.leads:
            # torchrun also restarts a job that was refused, which must not resume another's run.
            if folder := ranks.noted_folder():
                request = request._replace(out=folder, resume=True)
            opened = held.enter_context(opened_run(request))
            ranks.note_folder(opened[0])
    finally:
        opened = ranks.from_leader(opened)
    # Each machine's torchrun must see a failure, or the others wait for it. One rank on each
    # fails: a second could get the leader killed before it has said why.
    if opened is None and ranks.local_rank == 0:
        raise KozmacaError("the run was refused; the first machine's output says why")
    return opened


def _learner(folder: Path, start: Checkpoint, ranks: Ranks, threads: int) -> Learner:
    config = start.progress.config
    hardware = Hardware(config.learning.precision, threads, ranks.local_rank)
    hardware.claim()
    opponent = load_bot(config.against, config.game) if config.against else None
    learner = Learner(config, hardware, ranks, opponent)
    if start.progress.spent.updates:
        shapes = {name: tuple(tensor.shape) for name, tensor in learner.state().items()}
        check_shapes(folder / CHECKPOINT, start.tensors, shapes)
    learner.load(start.tensors)
    learner.warm_up()
    return learner


class _Keeper:
    """The leading rank's work between updates: measuring, reporting and saving."""

    def __init__(self, folder: Path, progress: Progress, learner: Learner, report: Report) -> None:
        self._folder, self._progress, self._learner = folder, progress, learner
        self._report, self._saved = report, time.monotonic()
        if not progress.curve:
            self._measure()

    def _measure(self) -> None:
        score = strength(self._progress.config, self._learner.policy)
        spent = self._progress.spent.model_dump()
        self._progress.curve.append(Point(**spent, margin=score.mean, interval=score.interval))

    def updated(self, measures: dict[str, float], last: bool) -> None:
        progress = self._progress
        self._report.updated(measures)
        measured = progress.share_of(progress.curve[-1])
        if int(progress.done * _CURVE_POINTS) > int(measured * _CURVE_POINTS):
            self._measure()
            self._report.measured()
        if last or time.monotonic() - self._saved >= progress.config.checkpoint_seconds:
            state = self._learner.state()
            arrays = {name: tensor.float().cpu().numpy() for name, tensor in state.items()}
            write_checkpoint(self._folder, Checkpoint(progress, arrays))
            self._saved = time.monotonic()


def _learn(learner: Learner, progress: Progress, keeper: _Keeper | None) -> None:
    """Update until the budget is spent. All ranks count alike, so they stop together."""
    ranks, spent = learner.ranks, progress.spent
    hands = progress.config.learning.hands * ranks.count
    clocks = time.monotonic(), time.process_time()
    with _noting_interrupts() as interrupts:
        while progress.done < 1:
            measures = learner.update(spent.updates, progress.done)
            before, clocks = clocks, (time.monotonic(), time.process_time())
            wall, cpu = clocks[0] - before[0], clocks[1] - before[1]
            own = [wall / ranks.count, cpu, measures.pop("choices"), len(interrupts)]
            seconds, cpu_seconds, choices, stopping = ranks.total(own)
            spent.updates += 1
            spent.hands += hands
            spent.choices += int(choices)
            spent.minutes += seconds / 60
            spent.cpu_minutes += cpu_seconds / 60
            if keeper:
                measures["hands_a_second"] = hands / seconds
                keeper.updated(measures, last=bool(stopping) or progress.done >= 1)
            if stopping:
                raise KeyboardInterrupt


@contextmanager
def _noting_interrupts() -> Iterator[list[int]]:
    """The first Ctrl-C lets the update finish and be saved; a second stops at once."""
    noted: list[int] = []

    def note(number: int, frame: object) -> None:
        if noted:
            raise KeyboardInterrupt
        noted.append(number)

    before = signal.signal(signal.SIGINT, note)
    try:
        yield noted
    finally:
        signal.signal(signal.SIGINT, before)
