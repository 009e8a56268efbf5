"""Runs long native calls in a worker thread, so that the main thread can be interrupted."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

_MIN_THREADED_ROW_COUNT = 1000


@contextmanager
def run_interruptibly[Result](
    function: Callable[[Any], Result], matrix: Any
) -> Iterator[Callable[[], Result]]:
    """Yield a getter of ``function(matrix)``. Ctrl-C interrupts the wait immediately.

    The worker thread also releases the result, since only the allocating thread can free SuperLU's
    memory.
    """
    # Only the main thread receives KeyboardInterrupt.
    if (
        matrix.shape[0] < _MIN_THREADED_ROW_COUNT
        or threading.current_thread() is not threading.main_thread()
    ):
        result = function(matrix)
        yield lambda: result
        return
    results: list[Result] = []
    completion = Future[None]()
    release_event = threading.Event()

    def run_worker() -> None:
        try:
            results.append(function(matrix))
            completion.set_result(None)
        except BaseException as error:
            completion.set_exception(error)
        release_event.wait()
        results.clear()

    try:
        threading.Thread(target=run_worker, daemon=True).start()  # a daemon does not block exit
        completion.result()
        yield lambda: results[0]
    finally:
        release_event.set()
