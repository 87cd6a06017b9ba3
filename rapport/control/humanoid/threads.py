"""Our own threads for kernels that release the GIL. Numba's `parallel=True` is not thread-safe on macOS."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(usable_cores(), thread_name_prefix=f"humanoid-{process}")


def in_parts(work: Callable[[int, int, int], None], size: int, threads: int, pieces: int = 1) -> None:
    """Call `work(thread, first, end)` until `range(size)` is covered, in about `pieces` calls a thread."""
    if threads == 1:
        return work(0, 0, size)
    length = -(-size // (threads * pieces))
    firsts = count(0, length)

    def take_pieces(thread: int) -> None:
        while (first := next(firsts)) < size:
            work(thread, first, min(first + length, size))

    others = [_pool(os.getpid()).submit(take_pieces, thread) for thread in range(1, threads)]
    take_pieces(0)
    for other in others:
        other.result()
    return None
