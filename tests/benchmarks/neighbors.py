"""Approximate neighbors, and GraphEmbedding: python -m tests.benchmarks.neighbors [section].

Fashion-MNIST comes from Debian's package dataset-fashion-mnist. `libraries` needs faiss-cpu and
usearch.
"""

import time
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import KNeighborsClassifier

from nx_embed.connectivity.builders.near import compute_knn_links
from nx_embed.connectivity.builders.points import read_points
from nx_embed.sklearn import GraphEmbedding
from tests.benchmarks.data import load_fashion_mnist
from tests.benchmarks.harness import measure_time_and_memory, print_table, run_sections, time_call

NEIGHBOR_COUNT = 10


def load_vectors(dataset, n):
    rng = np.random.default_rng(0)
    if dataset == "Fashion-MNIST":
        return load_fashion_mnist()[0][:n]
    if dataset == "10-D sheet in 50":
        return np.sin(rng.normal(size=(n, 10)) @ rng.normal(size=(10, 50)) * 0.3)
    if dataset == "50-D noise":
        return rng.normal(size=(n, 50))
    # 80 words by Zipf's law, half of them shifted by one of the document's two topics.
    words = (30_000 ** rng.random((n, 80))).astype(int)
    topics = rng.integers(100, size=(n, 2))
    shifted = (7919 * words + 104_729 * topics.repeat(40, axis=1)) % 30_000
    words = np.where(rng.random(words.shape) < 0.5, words, shifted)
    counts = sparse.csr_array((np.ones(words.size), (np.arange(n).repeat(80), words.ravel())))
    return TfidfTransformer().fit_transform(counts)


def find_neighbors(X, approximate=True):
    """Return each row's neighbor indices, excluding the cost of building a NetworkX graph."""
    points = read_points(X, "euclidean")
    return compute_knn_links(points, NEIGHBOR_COUNT, directed=True, approximate=approximate)[
        0
    ].heads.reshape(-1, NEIGHBOR_COUNT)


def compute_recall(X, neighbor_indices):
    sample = np.random.default_rng(1).choice(X.shape[0], 300, replace=False)
    exact_indices = np.argpartition(pairwise_distances(X[sample], X), NEIGHBOR_COUNT)[
        :, : NEIGHBOR_COUNT + 1
    ]
    return np.mean(
        [
            len({*a} & {*b} - {row}) / NEIGHBOR_COUNT
            for row, a, b in zip(sample, exact_indices, neighbor_indices[sample], strict=True)
        ]
    )


def benchmark_search():
    sizes = {
        "Fashion-MNIST": [10_000, 70_000],
        "10-D sheet in 50": [100_000, 1_000_000],
        "50-D noise": [50_000],
        "sparse text": [10_000, 40_000],
    }

    def generate_rows():
        for dataset in sizes:
            find_neighbors(load_vectors(dataset, 3000))
            for n in sizes[dataset]:
                X = load_vectors(dataset, n)
                neighbor_indices, seconds = time_call(partial(find_neighbors, X), repeats=1)
                exact_seconds = (
                    time_call(partial(find_neighbors, X, False), repeats=1)[1]
                    if n < 100_000
                    else ""
                )
                yield dataset, f"{n:,}", exact_seconds, seconds, compute_recall(X, neighbor_indices)

    print_table(["data", "rows", "exact, s", "approximate, s", "recall"], generate_rows())


def benchmark_libraries():
    """Measure CPU time; run it single-threaded. Each library reaches a recall of at least 0.95."""
    import faiss
    from pynndescent import NNDescent
    from usearch.index import Index

    def search_faiss_ivf(X):
        index = faiss.index_factory(X.shape[1], f"IVF{len(X) // 256},Flat")
        index.train(X[::6])
        index.add(X)
        index.nprobe = 6
        return index.search(X, NEIGHBOR_COUNT + 1)[1]

    def search_faiss_hnsw(X):
        index = faiss.IndexHNSWFlat(X.shape[1], 16)
        index.add(X)
        return index.search(X, NEIGHBOR_COUNT + 1)[1]

    def search_usearch(X):
        options = {"expansion_add": 32, "expansion_search": 16}
        index = Index(ndim=X.shape[1], metric="l2sq", dtype="f32", **options)
        index.add(np.arange(len(X)), X, threads=1)
        return index.search(X, NEIGHBOR_COUNT + 1, threads=1).keys

    peers = {
        "nx_embed": find_neighbors,
        "faiss, inverted file": search_faiss_ivf,
        "faiss, HNSW": search_faiss_hnsw,
        "usearch": search_usearch,
        "pynndescent": lambda X: NNDescent(X, n_neighbors=15, n_jobs=1).neighbor_graph[0][
            :, : NEIGHBOR_COUNT + 1
        ],
    }

    def generate_rows():
        X = load_fashion_mnist()[0]
        for name, search_function in peers.items():
            times = [time.process_time()]
            for vectors in (X[:3000], X):
                neighbor_indices = search_function(vectors)
                times.append(time.process_time())
            yield name, *np.diff(times), compute_recall(X, neighbor_indices)

    print_table(
        ["search", "first call, on 3,000 rows, s", "70,000 rows, s", "recall"], generate_rows()
    )


def benchmark_held_out():
    X, labels = load_fashion_mnist()

    def generate_rows():
        for n in (10_000, 60_000):
            model = GraphEmbedding().fit(X[:n])
            test_embedding = model.transform(X[60_000:])
            classifier = KNeighborsClassifier(NEIGHBOR_COUNT).fit(model.embedding_, labels[:n])
            train_accuracy = (classifier.predict(None) == labels[:n]).mean()
            yield f"{n:,}", train_accuracy, classifier.score(test_embedding, labels[60_000:])

    print_table(["training rows", "their accuracy", "held-out accuracy"], generate_rows())


def benchmark_million():
    X = load_vectors("10-D sheet in 50", 1_000_000)
    GraphEmbedding().fit(X[:16_000])
    _, seconds, peak_bytes = measure_time_and_memory(partial(GraphEmbedding().fit, X))
    print_table(["s", "GB beyond the input"], [[seconds, peak_bytes / 1e9]])


if __name__ == "__main__":
    run_sections(benchmark_search, benchmark_libraries, benchmark_held_out, benchmark_million)
