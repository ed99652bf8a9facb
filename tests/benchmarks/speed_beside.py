"""Time this checkout's loops beside another's, such as a release's.

git worktree add ../released COMMIT
python tests/benchmarks/speed_beside.py ../released
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve()
GAMES = ("kozmaca", "kozmaca_solo", "batak")  # those of every release
LOOPS = {
    **{f"`VectorGame`, `{game}`": ("vector_game", game, 1024) for game in GAMES},
    "`VectorGame`, 10,240 tables": ("vector_game", "kozmaca", 10240),
    "AEC `env()`, `kozmaca`": ("aec", "kozmaca"),
    "AEC `env()`, `batak`": ("aec", "batak"),
    "`make_vec` against `heuristic`": ("batched_seat", "heuristic", 1024),
}


def serve(seconds):
    """In a checkout's own process: time each loop that is named on standard input."""
    import speed_loops

    loops = {}
    for name in map(str.strip, sys.stdin):
        if name not in loops:
            function, *arguments = LOOPS[name]
            loops[name] = getattr(speed_loops, function)(*arguments)
            next(loops[name])  # compiles
        print(speed_loops.rate(loops[name], seconds, time.process_time), flush=True)


def start(checkout, seconds):
    paths = [str(checkout.resolve()), str(HERE.parent)]
    code = f"import sys; sys.path[:0] = {paths}; import speed_beside; speed_beside.serve({seconds})"
    return subprocess.Popen(
        [sys.executable, "-c", code],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def ask(process, name):
    print(name, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path, help="the other checkout's folder")
    parser.add_argument("--rounds", type=int, default=15, help="turns that each loop takes")
    parser.add_argument("--seconds", type=float, default=0.1, help="the length of a turn")
    options = parser.parse_args()
    if not (options.checkout / "kozmaca_env").is_dir():
        parser.error(f"{options.checkout} has no kozmaca_env folder")
    if options.rounds < 1 or not options.seconds > 0:
        parser.error("--rounds and --seconds must be above zero")
    print("| loop | steps a second | the other's | ratio (range) |\n|---|--:|--:|---|")
    with (
        start(HERE.parents[2], options.seconds) as ours,
        start(options.checkout, options.seconds) as theirs,
    ):
        for name in LOOPS:
            pairs = [(ask(ours, name), ask(theirs, name)) for _ in range(options.rounds)]
            ratios = [our / their for our, their in pairs]
            our, their = map(statistics.median, zip(*pairs, strict=True))
            ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})"
            print(f"| {name} | {our:,.0f} | {their:,.0f} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
