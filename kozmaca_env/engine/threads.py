"""Running a kernel over slices of a batch on several cores.

Kernels release the GIL, so plain threads do. Numba's own `prange` is not used because its
threading layers are unsafe either after a fork or when called from two threads.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

import numba


def core_count() -> int:
    """The cores that this process may use, within a container's quota.

    NUMBA_NUM_THREADS overrides it.
    """
    if "NUMBA_NUM_THREADS" in os.environ:
        return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    import loky  # slow to import, and most programs never ask

    return loky.cpu_count()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits its parent's, but not the threads."""
    return ThreadPoolExecutor(max_workers=max(core_count(), 64), thread_name_prefix="kozmaca")


def in_slices(work: Callable[[int, int], None], count: int, threads: int) -> None:
    """Call `work(start, stop)` over `threads` equal slices of range(count)."""
    if threads == 1:
        work(0, count)
        return
    edges = [count * part // threads for part in range(threads + 1)]
    pool = _pool(os.getpid())
    others = [pool.submit(work, edges[part], edges[part + 1]) for part in range(1, threads)]
    try:
        work(0, edges[1])
    finally:
        wait(others)
    for other in others:
        other.result()
