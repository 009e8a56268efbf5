"""Ctrl-C stops long computations. The benchmarks measure the latency, since tests are not timed."""

import signal

import networkx as nx
import numba
import numpy as np
import pytest

import nx_embed as ne
from nx_embed.runtime.progress import configure_progress


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
def test_an_interrupted_layout_does_not_affect_the_next_one():
    small = nx.barabasi_albert_graph(2500, 2, seed=0)
    large = nx.barabasi_albert_graph(60_000, 2, 0)
    expected = ne.spe_layout(small)
    previous_handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.7)
    try:
        with pytest.raises(KeyboardInterrupt):
            ne.spe_layout(large)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)
    assert np.array_equal(list(ne.spe_layout(small).values()), list(expected.values()))


@numba.njit
def compute_arrays_slowly(steps):
    total = 0.0
    for step in range(steps):
        total = np.sin(total + step)
    return np.full(3, total), np.zeros(2)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
def test_an_interrupt_is_not_wrapped_by_a_kernel_that_returns_arrays():
    def run_until_interrupted():
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        with configure_progress(None):
            while True:
                compute_arrays_slowly(10**7)

    compute_arrays_slowly(1)
    previous_handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_until_interrupted()
    finally:
        signal.signal(signal.SIGALRM, previous_handler)
