"""Distributes work on a collection of graphs over joblib workers."""

from collections.abc import Callable, Sequence
from typing import Any

from nx_embed.runtime.progress import track_progress


def run_jobs(
    function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], n_jobs: int | None, task: str
) -> list[Any]:
    """Return ``function(*job)`` for each of `jobs`, in order, using the active joblib backend."""
    from joblib import Parallel, delayed, effective_n_jobs

    # Submit in batches to update the progress bar, since Dask cannot return a generator.
    worker_count = effective_n_jobs(n_jobs)
    batch_size = 1 if worker_count == 1 else max(8 * worker_count, len(jobs) // 20)
    results = []
    with Parallel(n_jobs) as parallel:
        for start in track_progress(range(0, len(jobs), batch_size), task):
            results += parallel(delayed(function)(*job) for job in jobs[start : start + batch_size])
    return results
