"""Sizes that `--help` shows, kept apart so that it loads none of the arena."""

DEALS, MATCHES, SWINGS = 2000, 100, 5
BENCHMARK_DEALS = 2000  # part of the benchmark's protocol
