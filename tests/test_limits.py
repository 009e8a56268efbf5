"""Input that exceeds a limit in docs/limits.md is rejected before memory is allocated.

The jobs run in one child process, which executes this file as a script under RLIMIT_AS.
"""

import json
import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import nx_embed as ne

MEMORY_HEADROOM_BYTES = 1 << 30  # in addition to the memory used after the imports


def make_star_matrix(n):
    hub = np.zeros(n - 1, dtype=int)
    leaves = np.arange(1, n)
    return sparse.csr_array((np.ones(n - 1), (hub, leaves)), shape=(n, n))


def make_path_matrix(n, bandwidth=1):
    offsets = range(1, bandwidth + 1)
    return sparse.diags_array([1.0] * bandwidth, offsets=offsets, shape=(n, n), format="csr")


def make_random_vectors(n, column_count=2):
    return np.random.default_rng(0).normal(size=(n, column_count))


def make_one_hot_vectors(n):
    return sparse.eye_array(n, format="csr")


def make_expander_graph(n):
    return nx.random_regular_graph(8, n, seed=0)


# Each job, with the limit and the alternative that its error must name.
JOBS = {
    "exact spe": (
        lambda: ne.spe_layout(make_path_matrix(2_000_001), dim=None),
        "2,000,000",
        "an integer dim",
    ),
    "exact spe in a small world": (
        lambda: ne.spe_layout(make_star_matrix(200_001), dim=None),
        "200,000",
        "an integer dim",
    ),
    "exact spe under epsilon": (
        lambda: ne.spe_layout(make_path_matrix(50_001), rule="epsilon", dim=None),
        "50,000",
        "an integer dim",
    ),
    "spe program": (
        lambda: ne.spe_sdp_layout(make_path_matrix(3001)),
        "3,000",
        "spe_layout(G, dim=None)",
    ),
    "spe by clarabel": (
        lambda: ne.spe_sdp_layout(make_path_matrix(121), solver="clarabel"),
        "120",
        "native",
    ),
    "mvu": (lambda: ne.mvu_layout(make_path_matrix(201_000, 10)), "2,000,000", "isomap_layout"),
    "mve": (lambda: ne.mve_layout(make_path_matrix(201_000, 10)), "2,000,000", "isomap_layout"),
    "mvu of an expander": (
        lambda: ne.mvu_layout(make_expander_graph(40_000)),
        "10,000",
        "isomap_layout",
    ),
    "mvu with a rule": (lambda: ne.mvu_layout(make_path_matrix(1001), rule="knn"), "1,000", "rule"),
    "mvu by clarabel": (
        lambda: ne.mvu_layout(make_path_matrix(121), solver="clarabel"),
        "120",
        "native",
    ),
    "exact isomap": (
        lambda: ne.isomap_layout(make_path_matrix(200_000), landmarks=None),
        "30,000",
        "landmarks=50",
    ),
    "landmarks": (
        lambda: ne.isomap_layout(make_path_matrix(200_000), landmarks=9000),
        "100,000",
        "landmarks=50",
    ),
    "lle": (
        lambda: ne.lle_layout(make_expander_graph(25_000), vectors=make_random_vectors(25_000, 3)),
        "10,000",
        "local_mds_layout",
    ),
    "kernel pca": (
        lambda: ne.pca_layout(vectors=make_random_vectors(30_001), kernel="rbf"),
        "30,000",
        "kernel=None",
    ),
    "lda": (
        lambda: ne.lda_layout(vectors=make_one_hot_vectors(4001), labels=np.arange(4001) % 2),
        "4,000",
        "pca_layout",
    ),
    "sparse vectors": (
        lambda: ne.local_mds_layout(make_path_matrix(23_000), vectors=make_one_hot_vectors(23_000)),
        "500,000,000",
        "pca_layout",
    ),
    "edges": (lambda: ne.knn_graph(make_random_vectors(100_000), 300), "25,000,000", "Lower k"),
    "epsilon": (
        lambda: ne.epsilon_graph(make_random_vectors(100_000), 1.0),
        "25,000,000",
        "knn_graph",
    ),
    "b-matching": (
        lambda: ne.b_matching_graph(make_random_vectors(100_001), 2),
        "100,000",
        "knn_graph",
    ),
    "large b": (
        lambda: ne.b_matching_graph(make_random_vectors(10_000), 50),
        "20,000,000",
        "k_edge_connected_graph",
    ),
    "own metric": (
        lambda: ne.knn_graph(make_random_vectors(20_001), 2, metric=np.dot),
        "20,000",
        "from_vectors",
    ),
    "scipy metric": (
        lambda: ne.knn_graph(make_random_vectors(200_001), 2, metric="canberra"),
        "200,000",
        "from_vectors",
    ),
    "sparse correlation": (
        lambda: ne.knn_graph(make_one_hot_vectors(24_000), 2, metric="correlation"),
        "536,870,912",
        "cosine",
    ),
    "many graphs": (
        lambda: ne.graph_distances([nx.path_graph(2)] * 30_001),
        "30,000",
        "spectral_features",
    ),
    "modes": (lambda: ne.spectral_features([make_path_matrix(300)], modes=201), "200", "fewer"),
    "repeated mode": (
        lambda: ne.spectral_features([nx.star_graph(2000)], features="volumes"),
        "2,000",
        "eigenvalues",
    ),
    "matching rule": (
        lambda: ne.is_structure_preserving(
            nx.star_graph(2300), dict(enumerate(make_random_vectors(2301))), rule="b_matching"
        ),
        "5,000,000",
        "knn",
    ),
    "axes": (lambda: ne.store_coordinates(nx.empty_graph(1), {0: np.ones(4)}), "3", "dim=3"),
    "distance features": (
        lambda: ne.spectral_features([make_path_matrix(50_001)], features="distances"),
        "50,000",
        "Remove it",
    ),
}


@pytest.fixture(scope="module")
def errors():
    # Each thread reserves address space, so the thread count must not depend on the machine.
    thread_limits = dict.fromkeys(
        ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"
    )
    command = [sys.executable, "-P", __file__]
    return json.loads(subprocess.check_output(command, env=os.environ | thread_limits, timeout=600))


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_AS requires Linux")


@linux_only
@pytest.mark.parametrize("name", JOBS)
def test_input_over_the_limit_raises_value_error(errors, name):
    _, limit, alternative = JOBS[name]
    assert errors[name].startswith("ValueError")
    assert f"at most {limit} " in errors[name]
    assert alternative in errors[name].partition("but this has")[2]


@linux_only
def test_memory_limit_is_enforced(errors):
    assert "MemoryError" in errors["control"]


def capture_error(job):
    try:
        job()
    except (ValueError, MemoryError) as error:
        return f"{type(error).__name__}: {error}"
    return "no error"


if __name__ == "__main__":
    import resource
    from pathlib import Path

    ne.isomap_layout(make_path_matrix(300))  # loads NumPy's and SciPy's libraries and numba
    used_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(
        resource.RLIMIT_AS, (used_bytes + MEMORY_HEADROOM_BYTES, used_bytes + MEMORY_HEADROOM_BYTES)
    )
    jobs = {name: job for name, (job, _, _) in JOBS.items()} | {
        "control": lambda: np.empty(MEMORY_HEADROOM_BYTES)
    }
    print(json.dumps({name: capture_error(job) for name, job in jobs.items()}))
