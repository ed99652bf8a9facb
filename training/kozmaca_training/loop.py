"""Updating until the budget is spent or a signal comes, with a checkpoint now and then."""

import time
from pathlib import Path

import numpy as np

from kozmaca_training.checkpoint import Checkpoint, Point, Progress, write_checkpoint
from kozmaca_training.descent import Diverged
from kozmaca_training.export import strength
from kozmaca_training.learner import Learner
from kozmaca_training.report import Report
from kozmaca_training.signals import deferred_stop

_CURVE_POINTS = 16


class Keeper:
    """The leading rank's work between updates: measuring, reporting and saving."""

    def __init__(self, folder: Path, progress: Progress, learner: Learner, report: Report) -> None:
        self._folder, self._progress, self._learner = folder, progress, learner
        self._report, self._saved = report, time.monotonic()
        if not progress.curve:
            self._measure()

    def updated(self, measures: dict[str, float], stopping: bool) -> None:
        progress, finished = self._progress, self._progress.done >= 1
        self._report.updated(measures)
        measured = progress.share_of(progress.curve[-1])
        point_due = int(progress.done * _CURVE_POINTS) > int(measured * _CURVE_POINTS)
        if point_due and (finished or not stopping):  # a scheduler allows only seconds to stop
            self._measure()
            self._report.measured()
        save_due = time.monotonic() - self._saved >= progress.config.checkpoint_seconds
        if save_due or stopping or finished:
            self._save()

    def _measure(self) -> None:
        score = strength(self._progress.config, self._learner)
        spent = self._progress.spent.model_dump()
        self._progress.curve.append(Point(**spent, margin=score.mean, interval=score.interval))

    def _save(self) -> None:
        state = self._learner.state()
        arrays = {name: tensor.float().cpu().numpy() for name, tensor in state.items()}
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise Diverged
        write_checkpoint(self._folder, Checkpoint(self._progress, arrays))
        self._saved = time.monotonic()


def learn(learner: Learner, progress: Progress, keeper: Keeper | None) -> bool:
    """Gives whether a signal stopped it. All ranks count alike, so they stop together."""
    ranks, spent = learner.ranks, progress.spent
    hands = progress.config.learning.hands * ranks.count
    clocks = time.monotonic(), time.process_time()
    with deferred_stop() as signals:
        while progress.done < 1:
            measures = learner.update(spent.updates, progress.done)
            before, clocks = clocks, (time.monotonic(), time.process_time())
            wall, cpu = clocks[0] - before[0], clocks[1] - before[1]
            own = [wall / ranks.count, cpu, measures.pop("choices"), len(signals)]
            seconds, cpu_seconds, choices, stopping = ranks.total(own)
            spent.updates += 1
            spent.hands += hands
            spent.choices += int(choices)
            spent.minutes += seconds / 60
            spent.cpu_minutes += cpu_seconds / 60
            if keeper:
                keeper.updated(measures | {"hands_a_second": hands / seconds}, bool(stopping))
            if stopping:
                return True
    return bool(signals)  # one may have come while the last update was being saved
