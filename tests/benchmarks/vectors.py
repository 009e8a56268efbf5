"""GraphEmbedding versus t-SNE and UMAP. Requires Debian's ``dataset-fashion-mnist``."""

import subprocess
import sys
from functools import partial

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import mode, spearmanr
from sklearn.cluster import HDBSCAN
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from nx_embed.sklearn import GraphEmbedding
from tests.benchmarks import harness
from tests.benchmarks.data import load_fashion_mnist
from tests.benchmarks.harness import print_table, time_call
from tests.benchmarks.vector_data import (
    LIBRARY_TOPICS,
    SCIPY_TOPICS,
    embed_texts,
    read_docstrings,
    render_rotating_objects,
)


def compute_scores(X, Y, labels):
    """Compute the scores defined in docs/benchmarks/vectors.md."""
    Y = np.asarray(Y)
    sample = np.random.default_rng(0).permutation(len(X))[:5000]

    def find_ten_nearest(Z):
        return NearestNeighbors().fit(Z).kneighbors(Z[sample[:2000]], 11, False)[:, 1:]

    embedded_neighbors = find_ten_nearest(Y)
    clusterer = HDBSCAN(len(sample) // 100, copy=True)
    return {
        "recall": (find_ten_nearest(X)[:, :, None] == embedded_neighbors[:, None])
        .any(axis=2)
        .mean(),
        "accuracy": np.mean(mode(labels[embedded_neighbors], axis=1).mode == labels[sample[:2000]]),
        "correlation": spearmanr(*(pdist(Z[sample[:1000]]) for Z in (X, Y))).statistic,
        "ari": adjusted_rand_score(labels[sample], clusterer.fit_predict(Y[sample])),
    }


def compare_methods(*datasets):
    """Print recall / accuracy / distance correlation / ARI / time for each method's defaults."""
    from openTSNE import TSNE
    from umap import UMAP

    methods = {
        "GraphEmbedding": lambda X: GraphEmbedding().fit_transform(X),
        "t-SNE": lambda X: TSNE(n_jobs=-1, random_state=0).fit(X),
        "UMAP": lambda X: UMAP().fit_transform(X),
    }
    for name in "GraphEmbedding", "UMAP":  # warm up the code paths for small and large data
        for row_count in 500, 6000:
            methods[name](load_fashion_mnist()[0][:row_count])

    def generate_cells(X, labels):
        cell_format = "{recall:.3f} / {accuracy:.3f} / {correlation:.2f} / {ari:.2f} / {0:.2f} s"
        for method in methods.values():
            Y, seconds = time_call(partial(method, X), repeats=2, time_budget=60)
            yield cell_format.format(seconds, **compute_scores(X, Y, labels))

    print_table(
        ["data", *methods], ((name, *generate_cells(X, labels)) for name, X, labels in datasets)
    )


def benchmark_small():
    X, labels = load_fashion_mnist()
    compare_methods(
        ("digits", *load_digits(return_X_y=True)),
        ("Fashion-MNIST, 10,000", X[:10_000], labels[:10_000]),
    )


def benchmark_held_out():
    """Data on which no constant was tuned."""
    library_vectors, library_labels = embed_texts(map(read_docstrings, LIBRARY_TOPICS), dim=100)
    compare_methods(
        *((f"rotating objects, seed {seed}", *render_rotating_objects(seed)) for seed in (0, 1)),
        ("SciPy docstrings", *embed_texts(map(read_docstrings, SCIPY_TOPICS))),
        ("library docstrings", normalize(library_vectors), library_labels),
    )


def benchmark_large():
    compare_methods(("Fashion-MNIST, 70,000", *load_fashion_mnist()))


def benchmark_fresh_process():
    """Time a complete script that embeds the digits, imports included."""

    def time_script(model):
        script = (
            f"from {model} as M; from sklearn import datasets as d; M().fit(d.load_digits().data)"
        )
        return time_call(partial(subprocess.run, [sys.executable, "-c", script], check=True))[1]

    models = "nx_embed.sklearn import GraphEmbedding", "umap import UMAP"
    print_table(["GraphEmbedding, s", "UMAP, s"], [map(time_script, models)])


if __name__ == "__main__":
    harness.run_sections(
        benchmark_small, benchmark_held_out, benchmark_large, benchmark_fresh_process
    )
