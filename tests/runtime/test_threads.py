import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest

import nx_embed as ne
from nx_embed.runtime import threads


def compute_layout(_=None):
    """Compute a layout large enough to use the thread pool."""
    return np.array(list(ne.spe_layout(nx.barabasi_albert_graph(2500, 3, seed=0)).values()))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_forks_and_core_counts_give_the_same_bits(monkeypatch):
    expected = compute_layout()
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(compute_layout, range(2)))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        results.append(pool.apply_async(compute_layout).get(timeout=120))
    monkeypatch.setattr(threads, "THREAD_COUNT", 1)
    assert all(np.array_equal(result, expected) for result in [*results, compute_layout()])


def test_an_error_in_any_chunk_reaches_the_caller():
    def raise_in_last_chunk(begin, end):
        if end == 100:
            raise KeyError

    with pytest.raises(KeyError):
        threads.run_parallel(raise_in_last_chunk, 100)


@pytest.mark.parametrize(("progress", "shown"), [(True, True), (False, False), (None, False)])
def test_a_progress_bar_is_shown_when_requested(progress, shown, capsys):
    ne.spe_layout(nx.karate_club_graph(), progress=progress)
    assert ("it/s" in capsys.readouterr().err) == shown
