"""Graph builders versus scikit-learn: python -m tests.benchmarks.builders [section]."""

import gc
import time
from functools import cache, partial

import networkx as nx
import numpy as np

import nx_embed as ne
from tests.benchmarks.harness import (
    measure_time_and_memory,
    print_table,
    run_in_subprocess,
    run_sections,
    time_call,
)

BUILDERS = {
    "k-NN": partial(ne.knn_graph, k=5),
    "k-MST": partial(ne.k_mst_graph, k=5),
    "k-EC": partial(ne.k_edge_connected_graph, k=5),
    "Min-k-ST": partial(ne.min_k_spanning_trees_graph, k=5),
    "k-VC": partial(ne.k_vertex_connected_graph, k=5),
    "b-matching": partial(ne.b_matching_graph, b=6),
}
LOW_DIM_DATASETS = ("Swiss roll", "clusters")


def generate_points(dataset, n):
    rng = np.random.default_rng(n)
    if dataset == "Swiss roll":
        angle = 1.5 * np.pi * (1 + 2 * rng.random(n))
        return np.c_[angle * np.cos(angle), 21 * rng.random(n), angle * np.sin(angle)]
    if dataset == "heavy tails":
        return rng.standard_cauchy((n, 3))
    if dataset == "line":
        return rng.random((n, 1)) * [1, 2, 3]
    dim = 3 if dataset == "clusters" else 256
    centers = (100 if dataset == "clusters" else 3) * np.random.default_rng(0).normal(
        size=(10, dim)
    )
    return rng.normal(size=(n, dim)) + centers[rng.integers(10, size=n)] * (dataset != "256-D")


def build_sklearn_knn_matrix(X):
    from sklearn.neighbors import kneighbors_graph  # too slow to import in each fresh process

    return kneighbors_graph(X, 5, mode="distance", n_jobs=-1)


def build_sklearn_knn_graph(X):
    return nx.from_scipy_sparse_array(build_sklearn_knn_matrix(X))


def time_builder(build, X, **options):
    build(X[:300])
    gc.collect()
    return time_call(partial(build, X), **options)[1]


@cache
def time_named_builder(name, dataset, n):
    """Time a builder. Cached so that sections share one measurement of each case."""
    X = generate_points(dataset, n)
    build = (
        _make_epsilon_builder(X)
        if name == "epsilon"
        else {**BUILDERS, "peer": build_sklearn_knn_graph}[name]
    )
    return time_builder(build, X, budget=6)


def benchmark_knn(datasets=LOW_DIM_DATASETS, n=100_000):
    def compute_row(dataset):
        sklearn_seconds, our_seconds = (
            time_named_builder(name, dataset, n) for name in ("peer", "k-NN")
        )
        return dataset, sklearn_seconds, our_seconds, sklearn_seconds / our_seconds

    print_table(
        ["data", "scikit-learn, s", "`knn_graph`, s", "speed-up"], map(compute_row, datasets)
    )


def benchmark_knn_wide():
    benchmark_knn(["256-D"])


def benchmark_connected():
    sizes = [100_000, 100_000, 20_000, 20_000, 5_000]

    def generate_rows():
        for dataset in LOW_DIM_DATASETS:
            baseline_seconds = time_named_builder("peer", dataset, 100_000)
            for name, n in zip(list(BUILDERS)[1:], sizes, strict=True):
                elapsed_seconds = time_named_builder(name, dataset, n)
                yield dataset, name, f"{n:,}", elapsed_seconds, elapsed_seconds / baseline_seconds

    print_table(["data", "builder", "points", "s", "in T"], generate_rows())


def benchmark_scaling():
    def generate_rows():
        for name in (*BUILDERS, "epsilon"):
            n = {"b-matching": 500, "k-VC": 5_000}.get(name, 10_000)
            cells = []
            for dataset in LOW_DIM_DATASETS:
                small_seconds = time_named_builder(name, dataset, n)
                large_seconds = time_named_builder(name, dataset, 10 * n)
                cells += [small_seconds, large_seconds, large_seconds / small_seconds]
            yield name, f"{n:,}", *cells

    header = [
        text for dataset in LOW_DIM_DATASETS for text in (f"{dataset}: n, s", "10 n, s", "ratio")
    ]
    print_table(["builder", "n", *header], generate_rows())


def _make_epsilon_builder(X):
    """Return an `epsilon_graph` builder with epsilon = the median fifth-neighbor distance."""
    radii = build_sklearn_knn_matrix(X).max(axis=1).toarray()
    return partial(ne.epsilon_graph, epsilon=np.median(radii))


def benchmark_hardest():
    """Measure CPU time on the slowest inputs. Run it single-threaded."""

    def measure_cpu_time(build, X):
        build(X[:300])
        start_time = time.process_time()
        build(X)
        return time.process_time() - start_time

    def generate_rows():
        for name in ("k-VC", "b-matching"):
            point_sets = (generate_points(dataset, 100_000) for dataset in ("line", "heavy tails"))
            yield name, *(measure_cpu_time(BUILDERS[name], X) for X in point_sets)

    print_table(["builder", "line, s", "heavy tails, s"], generate_rows())


def _measure_builder(name, dataset, n):
    X = generate_points(dataset, n)
    BUILDERS[name](X[:300])
    return measure_time_and_memory(partial(BUILDERS[name], X))[1:]


def benchmark_wide():
    def generate_rows():
        for name in BUILDERS:
            n = 2_000 if name == "b-matching" else 10_000
            unclustered_seconds = time_builder(
                BUILDERS[name], generate_points("256-D", n), repeats=1
            )
            clustered_seconds, peak_bytes = run_in_subprocess(
                _measure_builder, name, "256-D clusters", n
            )
            yield name, f"{n:,}", unclustered_seconds, clustered_seconds, peak_bytes >> 20

    print_table(["builder", "points", "256-D, s", "256-D clusters, s", "MB"], generate_rows())


def benchmark_adding():
    def generate_rows():
        for dataset in (*LOW_DIM_DATASETS, "256-D"):
            X = generate_points(dataset, 20_100)
            for name in ("k-NN", "k-MST"):
                durations = []
                repeats = 7 if dataset in LOW_DIM_DATASETS else 2
                for _ in range(repeats):
                    H = BUILDERS[name](X[:20_000])
                    gc.collect()
                    start_time = time.perf_counter()
                    ne.add_points(H, X[:20_000], X[20_000:])
                    durations.append(time.perf_counter() - start_time)
                rebuild_seconds = time_builder(BUILDERS[name], X, repeats=repeats)
                yield (
                    dataset,
                    name,
                    1000 * rebuild_seconds,
                    1000 * min(durations),
                    rebuild_seconds / min(durations),
                )

    print_table(["data", "builder", "rebuild, ms", "`add_points`, ms", "speed-up"], generate_rows())


def benchmark_small():
    def generate_rows():
        for n in (100, 1_000, 10_000):
            for dataset in ("Swiss roll", "256-D"):
                sklearn_seconds, our_seconds = (
                    time_builder(build, generate_points(dataset, n), repeats=9)
                    for build in (build_sklearn_knn_graph, BUILDERS["k-NN"])
                )
                yield (
                    dataset,
                    f"{n:,}",
                    1000 * sklearn_seconds,
                    1000 * our_seconds,
                    sklearn_seconds / our_seconds,
                )

    print_table(
        ["data", "points", "scikit-learn, ms", "`knn_graph`, ms", "speed-up"], generate_rows()
    )


if __name__ == "__main__":
    run_sections(
        benchmark_knn,
        benchmark_knn_wide,
        benchmark_small,
        benchmark_connected,
        benchmark_scaling,
        benchmark_hardest,
        benchmark_wide,
        benchmark_adding,
    )
