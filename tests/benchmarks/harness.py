"""Shared benchmark utilities: timing, peak memory measurement and Markdown tables."""

import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np


def time_call(call, *, repeats=3, time_budget=2.0):
    """Return the result and the minimum duration of up to `repeats` calls.

    No further call starts once the total duration reaches `time_budget` seconds.
    """
    durations = []
    while len(durations) < repeats and sum(durations) < time_budget:
        result = None
        start_time = time.perf_counter()
        result = call()
        durations.append(time.perf_counter() - start_time)
    return result, min(durations)


def _read_status_bytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field))


def measure_time_and_memory(call):
    """Return the result, the seconds and the peak increase in resident bytes (Linux only)."""
    Path("/proc/self/clear_refs").write_text("5")
    baseline_bytes = _read_status_bytes("VmRSS")
    result, seconds = time_call(call, repeats=1)
    return result, seconds, _read_status_bytes("VmHWM") - baseline_bytes


def run_in_subprocess(function, *args):
    """Call a module-level function in a new process, to isolate its memory measurement."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def compute_geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))


def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is ready."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()


def run_sections(*sections):
    """Run `benchmark_<name>` for each name on the command line, or all `sections` by default."""
    sections_by_name = {
        section.__name__.removeprefix("benchmark_"): section for section in sections
    }
    for name in sys.argv[1:] or sections_by_name:
        print(f"## {name}")
        sections_by_name[name]()
