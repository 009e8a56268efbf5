"""Runs one call in a forked child process, for a timeout and an isolated memory measurement."""

import multiprocessing
import signal
import time
import warnings

import nx_embed as ne
from tests.benchmarks import harness

_SETUP_TIMEOUT_SECONDS = 30


def measure_in_fork(prepare_call, input_data, timeout, repeatable=True):
    """Measure the call that ``prepare_call(input_data)`` returns.

    The record has the call's "seconds" and peak "bytes", or a "fault". Its "latency" is the longest
    delay before a signal such as SIGINT would have been handled.
    """
    context = multiprocessing.get_context("fork")
    (parent_pipe, child_pipe) = context.Pipe()
    signal_latency = context.RawValue("d")
    child = context.Process(
        target=_measure_and_send,
        args=(prepare_call, input_data, repeatable, child_pipe, signal_latency),
    )
    child.start()
    record = (
        parent_pipe.recv()
        if parent_pipe.poll(_SETUP_TIMEOUT_SECONDS)
        else {"fault": "slow to set up"}
    )
    if not record:
        record = (
            parent_pipe.recv()
            if parent_pipe.poll(timeout)
            else {"fault": "stopped", "seconds": timeout}
        )
    # The first call includes imports and copy-on-write page faults.
    if repeatable and "bytes" in record and record["seconds"] < 0.5 and parent_pipe.poll(timeout):
        record["seconds"] = min(record["seconds"], parent_pipe.recv().get("seconds", timeout))
    child.kill()
    child.join()
    return record | {"latency": signal_latency.value}


def _measure_and_send(prepare_call, input_data, repeatable, pipe, signal_latency):
    try:
        with warnings.catch_warnings(record=True) as caught_warnings:
            warnings.simplefilter("always")
            call = prepare_call(input_data)
            _monitor_signal_latency(signal_latency)
            pipe.send({})
            _, seconds, peak_bytes = harness.measure_time_and_memory(call)
            unconverged = any(
                issubclass(warning.category, ne.ConvergenceWarning) for warning in caught_warnings
            )
            pipe.send({"seconds": seconds, "bytes": peak_bytes, "unconverged": unconverged})
            if repeatable:
                pipe.send({"seconds": harness.time_call(call, repeats=10, time_budget=0.05)[1]})
    except Exception as error:
        exceeds_limit = isinstance(error, ValueError) and "at most" in str(error)
        pipe.send({"fault": "refused" if exceeds_limit else type(error).__name__})


def _monitor_signal_latency(max_latency):
    last_signal_time = time.perf_counter()

    def handle_alarm(*_):
        nonlocal last_signal_time
        max_latency.value = max(max_latency.value, time.perf_counter() - last_signal_time)
        last_signal_time = time.perf_counter()

    signal.signal(signal.SIGALRM, handle_alarm)
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
