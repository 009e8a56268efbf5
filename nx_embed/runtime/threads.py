"""The threads that run kernels.

Kernels release the GIL and run on an ordinary thread pool. Unlike numba's ``parallel=True``,
that is safe from several threads at once and after a fork.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from typing import Any

import numba

# The cores this process may use, unless NUMBA_NUM_THREADS says fewer.
THREAD_COUNT: int = numba.config.NUMBA_NUM_THREADS


@cache
def _get_pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREAD_COUNT, thread_name_prefix="nx_embed")


if hasattr(os, "register_at_fork"):  # a child inherits the pool but not its threads
    os.register_at_fork(after_in_child=_get_pool.cache_clear)


def run_parallel(
    function: Callable[..., Any], count: int, *args: Any, min_chunk_size: int = 1
) -> None:
    """Call ``function(begin, end, *args)`` on chunks that cover 0..count, on all cores.

    A chunk has at least `min_chunk_size` items, to amortize about 50 µs of thread overhead. The
    result must not depend on the chunk boundaries. Ctrl-C is handled between chunks.
    """
    chunk_count = min(count // max(min_chunk_size, 1), 4 * THREAD_COUNT)
    if chunk_count < 2 or THREAD_COUNT == 1:
        function(0, count, *args)
        return
    pending_chunks = list(range(chunk_count))[::-1]

    def run_chunks() -> None:
        while True:
            try:
                chunk = pending_chunks.pop()
            except IndexError:
                return
            function(count * chunk // chunk_count, count * (chunk + 1) // chunk_count, *args)

    futures = []
    try:
        with suppress(RuntimeError):  # submit() raises after the main thread has exited
            for _ in range(min(THREAD_COUNT, chunk_count) - 1):
                futures.append(_get_pool().submit(run_chunks))
        run_chunks()
    finally:
        pending_chunks.clear()
        started_futures = [future for future in futures if not future.cancel()]
        wait(started_futures)
    for future in started_futures:
        future.result()
