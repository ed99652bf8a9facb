"""Hands a second on one thread, two threads and two ranks. On Linux:

training/recipes/on_loopback.sh python tests/benchmarks/ranks.py
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kozmaca_training.checkpoint import read_checkpoint

CONFIG = """
game = "kozmaca"
updates = 24
evaluation_deals = 2
easy.updates = 1
normal.updates = 1
reader.updates = 1
"""
TORCHRUN = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
WAYS = {
    "one rank, one thread": ([], 1),
    "one rank, two threads": ([], 2),
    "two ranks, one thread each": ([*TORCHRUN, "--master-port=29500"], 1),
}


def hands_a_second(launcher, threads):
    with tempfile.TemporaryDirectory() as folder:
        config, run = Path(folder, "config.toml"), Path(folder, "run")
        config.write_text(CONFIG)
        words = ["-m", "kozmaca_training", config, "--threads", str(threads), "--out", run]
        loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
        subprocess.run(
            [sys.executable, *launcher, *words], check=True, capture_output=True, env=loopback
        )
        curve = read_checkpoint(run).progress.curve
    start, end = curve[2], curve[-1]  # the first updates build torch's kernels
    return (end.hands - start.hands) / (60 * (end.minutes - start.minutes))


if __name__ == "__main__":
    rates = {way: hands_a_second(*how) for way, how in WAYS.items()}
    with ThreadPoolExecutor() as pool:  # what the two cores give when nothing is shared
        rates["two separate runs, summed"] = sum(pool.map(hands_a_second, [[], []], [1, 1]))
    print("| | hands a second | ratio |\n|---|--:|--:|")
    for way, rate in rates.items():
        print(f"| {way} | {rate:,.0f} | {rate / rates['one rank, one thread']:.2f}× |")
