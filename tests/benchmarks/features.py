"""Node features from spe_layout versus ProNE, and with node attributes."""

import math
from functools import partial

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.special import iv
from scipy.stats import mannwhitneyu
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

import nx_embed as ne
from tests.benchmarks import data, harness
from tests.benchmarks.harness import print_table, time_call
from tests.support.drawing_metrics import compute_edge_lengths, compute_node_recalls

GRAPH_NAMES = "polblogs", "wiki", "cora", "pubmed", "fb_pages"


def embed_with_spe(G, dim=128):
    return ne.spe_layout(G, dim=dim).to_numpy()


def embed_with_prone(G, dim=128, term_count=10, mu=0.2, theta=0.5):
    """Zhang et al. 2019: a sparse matrix factorization, then spectral propagation. Unit rows."""
    A = nx.to_scipy_sparse_array(G, weight=None, dtype=np.float32)
    proximity = normalize(A, "l1")
    noise_distribution = proximity.sum(axis=0) ** 0.75
    noise_distribution /= noise_distribution.sum()
    proximity.data = np.log(proximity.data) - np.log(noise_distribution[proximity.indices])
    left, singular_values, _ = randomized_svd(proximity, dim, n_iter=5, random_state=0)
    initial = normalize(left * singular_values**0.5)

    # The Chebyshev series of a Gaussian band-pass filter on the random walk Laplacian.
    A = A + sparse.eye_array(len(G), dtype=np.float32)
    modulated = (1 - mu) * sparse.eye_array(len(G), dtype=np.float32) - normalize(A, "l1")
    terms = [initial, modulated @ (modulated @ initial) / 2 - initial]
    coefficients = 2 * (-1) ** np.arange(term_count) * iv(np.arange(term_count), theta)
    coefficients = coefficients.astype(np.float32)
    filtered = coefficients[0] / 2 * terms[0] + coefficients[1] * terms[1]
    for coefficient in coefficients[2:]:
        terms = [terms[1], modulated @ (modulated @ terms[1]) - 2 * terms[1] - terms[0]]
        filtered += coefficient * terms[1]
    left, singular_values, _ = np.linalg.svd(A @ (initial - filtered), full_matrices=False)
    return normalize(left * singular_values**0.5)


def hold_out_edges(G):
    """Remove 10% of the edges, keeping a spanning tree. Return them and as many non-edges."""
    rng = np.random.default_rng(0)
    edges = list(G.edges)
    tree = nx.minimum_spanning_tree(nx.Graph((u, v, {"weight": rng.random()}) for u, v in edges))
    held_out_edges = rng.permutation([edge for edge in edges if edge not in tree.edges])[
        : len(edges) // 10
    ]
    non_edges = []
    while len(non_edges) < len(held_out_edges):
        u, v = rng.choice(len(G), 2, replace=False)
        non_edges += [] if G.has_edge(u, v) else [(u, v)]
    G.remove_edges_from(held_out_edges.tolist())
    return held_out_edges, non_edges


def compute_task_scores(G, Y, held_out_edges, non_edges):
    Y = (Y - Y.mean(axis=0)) / Y.std(axis=0).mean()
    u_statistic = mannwhitneyu(
        compute_edge_lengths(non_edges, Y), compute_edge_lengths(held_out_edges, Y)
    ).statistic
    yield from (
        compute_node_recalls(G, Y, sample_size=1000).mean(),
        u_statistic / len(held_out_edges) / len(non_edges),
    )
    labels = [label for _, label in G.nodes(data="label")]
    folds = StratifiedKFold(shuffle=True, random_state=0)
    for model in KNeighborsClassifier(10), LogisticRegression(max_iter=300):
        yield np.nan if None in labels else cross_val_score(model, Y, labels, cv=folds).mean()


def benchmark_analysis():
    methods = {
        "`spe_layout`": embed_with_spe,
        "ProNE": embed_with_prone,
    }
    for method in methods.values():  # imports and compiles
        method(nx.barabasi_albert_graph(300, 3, seed=0), 64)

    def generate_rows():
        for G in map(data.load_graph, GRAPH_NAMES):
            pairs = hold_out_edges(G)
            for title, method in methods.items():
                Y, seconds = time_call(partial(method, G), time_budget=4)
                yield (
                    G.name,
                    title,
                    *(f"{x:.3f}" for x in compute_task_scores(G, Y, *pairs)),
                    seconds,
                )

    print_table(
        ["graph", "method", "recall", "link AUC", "k-NN", "linear", "seconds"], generate_rows()
    )


def load_attributed_graph(name):
    """Return a title, the whole graph, its sparse attributes, and the stored arrays.

    NAME.attributed.npz holds `edges`, `nonzeros` (row, column), `labels`, and the rows `train` and
    `test`. Without it, a generated graph stands in.
    """
    if (path := data.DATA_DIRECTORY / f"{name}.attributed.npz").exists():
        stored = dict(np.load(path))
    else:
        name = f"generated, for {name}"
        labels = np.arange(2000) // 500
        probabilities = 0.03 + 0.06 * (np.arange(400) // 50 == labels[:, None])
        stored = {
            "edges": np.array(nx.planted_partition_graph(4, 500, 0.006, 0.0005, seed=0).edges),
            "nonzeros": np.argwhere(np.random.default_rng(0).random((2000, 400)) < probabilities),
            "labels": labels,
            "train": np.arange(0, 2000, 25),
            "test": np.flatnonzero(np.arange(2000) % 25),
        }
    G = nx.empty_graph(len(stored["labels"]))
    G.add_edges_from(stored["edges"].tolist())
    rows, columns = stored["nonzeros"].T.astype(int)
    X = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(G), columns.max() + 1))
    return name, G, X, stored


def compute_split_accuracy(Y, stored):
    Y = (Y - Y.mean(axis=0)) / np.sqrt(Y.var(axis=0).sum())
    labels = stored["labels"]
    model = LogisticRegression(max_iter=500).fit(Y[stored["train"]], labels[stored["train"]])
    return model.score(Y[stored["test"]], labels[stored["test"]])


def benchmark_attributes(seed_count=5):
    def compute_row(name):
        title, G, X, stored = load_attributed_graph(name)
        inputs = [
            (G, None),
            (G, X),
            (G, np.random.default_rng(0).normal(size=(len(G), 200))),
            (nx.gnm_random_graph(len(G), G.size(), seed=0), X),
        ]
        reduced = TruncatedSVD(128, random_state=0).fit_transform(
            TfidfTransformer().fit_transform(X)
        )
        cells = [title, f"{compute_split_accuracy(reduced, stored):.3f}"]
        recalls = []
        for H, vectors in inputs:
            layouts = [
                ne.spe_layout(H, dim=128, vectors=vectors, seed=seed) for seed in range(seed_count)
            ]
            accuracies = [compute_split_accuracy(pos.to_numpy(), stored) for pos in layouts]
            cells.append(f"{np.mean(accuracies):.3f} ± {np.std(accuracies):.3f}")
            recalls += [pos.report.recall for pos in layouts]
        return *cells, f"{min(recalls):.3f}"

    header = [
        "graph",
        "attributes alone",
        "edges alone",
        "both",
        "edges and noise",
        "random edges and attributes",
        "least recall",
    ]
    print_table(header, map(compute_row, ("cora", "citeseer")))


def benchmark_families():
    signed = nx.barabasi_albert_graph(20_000, 3, seed=0)
    for index, (_, _, attributes) in enumerate(signed.edges(data=True)):
        attributes["weight"] = -1 if index % 10 == 0 else 1
    graphs = {
        "100 trees of 12 nodes": nx.disjoint_union_all(
            nx.random_labeled_tree(12, seed=seed) for seed in range(100)
        ),
        "one tree of 1,200 nodes": nx.random_labeled_tree(1200, seed=0),
        "scale-free, 20,000 nodes": nx.barabasi_albert_graph(20_000, 3, seed=0),
        "the same, a tenth negative": signed,
        "star, 20,000 nodes": nx.star_graph(19_999),
    }
    ne.spe_layout(nx.karate_club_graph(), dim=8)  # compiles
    results = (
        (title, *time_call(partial(ne.spe_layout, G, dim=32))) for title, G in graphs.items()
    )
    print_table(
        ["graph", "recall", "seconds"],
        ((title, f"{pos.report.recall:.3f}", seconds) for title, pos, seconds in results),
    )


def benchmark_dimensions():
    dims = 4, 8, 12, 24, 48, 128
    rows = (
        [G.name, *(f"{ne.spe_layout(G, dim=dim).report.recall:.3f}" for dim in dims)]
        for G in map(data.load_graph, ("polblogs", "wiki", "cora", "power", "pubmed"))
    )
    print_table(["graph", *map(str, dims)], rows)


def generate_sparse_graph(n):
    """Generate a connected adjacency matrix: mean degree 6, hubs, 1,000-node communities."""
    (u, v) = data.generate_community_edges(n, 1000)
    order = np.random.default_rng(0).permutation(n)
    A = sparse.csr_array((np.ones(len(u)), (order[u], order[v])), (n, n))
    return ((A + A.T) > 0).astype(float)


def _measure_scaling(n):
    ne.spe_layout(generate_sparse_graph(100), dim=32)
    pos, seconds, peak_bytes = harness.measure_time_and_memory(
        partial(ne.spe_layout, generate_sparse_graph(n), dim=32)
    )
    return f"{n:,}", pos.report.recall, seconds, math.ceil(peak_bytes / 1e6)


def benchmark_scaling(sizes=(10_000, 100_000)):
    rows = (harness.run_in_subprocess(_measure_scaling, n) for n in sizes)
    print_table(["nodes", "recall", "seconds", "peak MB"], rows)


def benchmark_million():
    benchmark_scaling([1_000_000])


if __name__ == "__main__":
    harness.run_sections(
        benchmark_analysis,
        benchmark_attributes,
        benchmark_families,
        benchmark_dimensions,
        benchmark_scaling,
        benchmark_million,
    )
