"""Hands a second on one thread, two threads and two ranks. On Linux, in about 30 minutes:

training/recipes/on_loopback.sh python tests/benchmarks/ranks.py
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

from kozmaca_env.arena.statistics import estimate
from kozmaca_training.checkpoint import read_checkpoint

ROUNDS = 16  # a shared machine's speed wanders, so the ways take turns
CONFIG = """
game = "kozmaca"
minutes = 0.25
evaluation_deals = 2
easy.updates = 1
normal.updates = 1
reader.updates = 1
"""
TORCHRUN = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]


def hands_a_second(*options, launcher=(), threads=1):
    with tempfile.TemporaryDirectory() as folder:
        config, run = Path(folder, "config.toml"), Path(folder, "run")
        config.write_text(CONFIG)
        words = ["-m", "kozmaca_training", config, f"--threads={threads}", "--out", run, *options]
        loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
        subprocess.run(
            [sys.executable, *launcher, *words], check=True, capture_output=True, env=loopback
        )
        curve = read_checkpoint(run).progress.curve
    start, end = curve[2], curve[-1]  # the first updates build torch's kernels
    return (end.hands - start.hands) / (60 * (end.minutes - start.minutes))


def separate_runs():
    """What the two cores give when nothing is shared."""
    with ThreadPoolExecutor() as pool:
        return sum(pool.map(hands_a_second, ["--seed=0", "--seed=1"]))


WAYS = {
    "one rank, one thread": hands_a_second,
    "two ranks, one thread each": lambda: hands_a_second(launcher=TORCHRUN),
    "one rank, two threads": lambda: hands_a_second(threads=2),
    "two separate runs, summed": separate_runs,
}

if __name__ == "__main__":
    rounds = [[measure() for measure in WAYS.values()] for _ in range(ROUNDS)]
    by_way = list(zip(*rounds, strict=True))
    print("| | hands a second | ratio |\n|---|--:|--:|")
    alone = fmean(by_way[0])
    for way, rates in zip(WAYS, by_way, strict=True):
        ratio = fmean(rates) / alone
        # The delta method, for a ratio of two means whose rounds are paired.
        spread = estimate([rate - ratio * one for rate, one in zip(rates, by_way[0], strict=True)])
        interval = f" ± {spread.interval / alone:.2f}" * (rates is not by_way[0])
        print(f"| {way} | {fmean(rates):,.0f} | {ratio:.2f}{interval} |")
