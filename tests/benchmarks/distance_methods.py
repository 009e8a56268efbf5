"""Distance-based, local and linear methods versus other libraries.

python -m tests.benchmarks.distance_methods [section]
"""

import time

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import MDS, ClassicalMDS, Isomap, LocallyLinearEmbedding

import nx_embed as ne
from tests.benchmarks import data
from tests.benchmarks.harness import (
    measure_time_and_memory,
    print_table,
    run_in_subprocess,
    run_sections,
    time_call,
)
from tests.support import drawing_metrics
from tests.support.manifolds import (
    build_knn_matrix,
    compute_disparity,
    generate_swiss_roll,
    stack_positions,
)

NEIGHBOR_COUNT = 12
COMPARISON_HEADER = ["job", "ours, s", "peer", "peer, s", "speed-up"]


def compare_with_peer(case_name, our_call, peer_name, peer_call, score=None):
    (embedding, seconds) = time_call(our_call)
    (peer_embedding, peer_seconds) = time_call(peer_call)
    scores = [] if score is None else [score(stack_positions(embedding)), score(peer_embedding)]
    return [case_name, seconds, peer_name, peer_seconds, peer_seconds / seconds, *scores]


def load_kernels():
    X, _ = generate_swiss_roll(2500)
    G = ne.knn_graph(X, NEIGHBOR_COUNT)
    ne.isomap_layout(G)
    return X, G


def benchmark_accuracy():
    methods = {
        "isomap": lambda G, X: ne.isomap_layout(G),
        "stress": lambda G, X: ne.stress_layout(G),
        "local MDS": lambda G, X: ne.local_mds_layout(G, vectors=X),
        "local MDS, no vectors": lambda G, X: ne.local_mds_layout(G),
        "tetrahedral": lambda G, X: ne.tetrahedral_layout(G, vectors=X),
        "tetrahedral, no vectors": lambda G, X: ne.tetrahedral_layout(G),
    }
    rolls = [
        generate_swiss_roll(2000, **options) for options in ({}, {"hole": True}, {"noise": 0.3})
    ]
    cases = [(ne.knn_graph(X, NEIGHBOR_COUNT), X, ground_truth) for X, ground_truth in rolls]
    print_table(
        ["disparity", "roll", "roll with a hole", "noisy roll"],
        (
            [name, *(compute_disparity(T, f(G, X)) for G, X, T in cases)]
            for name, f in methods.items()
        ),
    )
    X = data.load_table("isomap_faces")
    ground_truth = data.load_table("isomap_faces_truth")
    if X is None:
        return
    ground_truth -= ground_truth.mean(axis=0)

    def format_correlations(Y):
        fitted = Y @ np.linalg.lstsq(Y, ground_truth)[0]
        return [
            f"{np.corrcoef(*pair)[0, 1]:.4f}" for pair in zip(fitted.T, ground_truth.T, strict=True)
        ]

    our_embedding = stack_positions(ne.isomap_layout(ne.knn_graph(X, 6), dim=3))
    peer_embedding = Isomap(n_neighbors=6, n_components=3).fit_transform(X)
    print_table(
        ["faces", "parameter 1", "parameter 2", "parameter 3"],
        [
            ["ours", *format_correlations(our_embedding)],
            ["scikit-learn", *format_correlations(peer_embedding)],
        ],
    )


def _measure_exact_isomap(use_nx_embed):
    load_kernels()
    X, ground_truth = generate_swiss_roll(10_000)
    embedding, seconds, peak_bytes = measure_time_and_memory(
        lambda: (
            ne.isomap_layout(ne.knn_graph(X, NEIGHBOR_COUNT), landmarks=None)
            if use_nx_embed
            else Isomap(n_neighbors=NEIGHBOR_COUNT).fit_transform(X)
        )
    )
    return [
        "ours" if use_nx_embed else "scikit-learn",
        seconds,
        peak_bytes / 1e9,
        compute_disparity(ground_truth, embedding),
    ]


def benchmark_exact_isomap():
    rows = (run_in_subprocess(_measure_exact_isomap, ours) for ours in (True, False))
    print_table(["10,000 points", "s", "GB", "disparity"], rows)


def benchmark_landmark_isomap():
    import tapkee

    load_kernels()

    def compute_row(n):
        X, ground_truth = generate_swiss_roll(n)
        options = {"method": "l-isomap", "num_neighbors": NEIGHBOR_COUNT, "landmark_ratio": 200 / n}
        return compare_with_peer(
            f"{n:,} points",
            lambda: ne.isomap_layout(ne.knn_graph(X, NEIGHBOR_COUNT)),
            "tapkee",
            lambda: tapkee.embed(np.asfortranarray(X.T), **options),
            lambda embedding: compute_disparity(ground_truth, embedding),
        )

    print_table([*COMPARISON_HEADER, "our disparity", "peer's"], map(compute_row, (3000, 10_000)))


def _measure_large_layout(method, n):
    X, G = load_kernels()
    layout = getattr(ne, f"{method}_layout")
    takes_vectors = method in ("local_mds", "tetrahedral")
    layout(G, **({"vectors": X} if takes_vectors else {}))
    X, ground_truth = generate_swiss_roll(n)
    A = build_knn_matrix(X, NEIGHBOR_COUNT)
    options = {"vectors": X} if takes_vectors else {}
    pos, seconds, peak_bytes = measure_time_and_memory(lambda: layout(A, **options))
    return [method, f"{n:,}", seconds, peak_bytes / 1e9, compute_disparity(ground_truth, pos)]


def benchmark_large():
    jobs = [
        ("isomap", 500_000),
        *((name, 100_000) for name in ("stress", "local_mds", "tetrahedral")),
    ]
    print_table(
        ["method", "points", "s", "GB beyond the graph", "disparity"],
        (run_in_subprocess(_measure_large_layout, *job) for job in jobs),
    )


def _generate_stress_rows(names):
    import s_gd2

    ne.stress_layout(nx.path_graph(3)), ne.stress_layout(nx.petersen_graph())
    for name in names:
        G = data.load_graph(name)
        u, v = np.array(G.edges, dtype=np.int32).T.copy()
        pos, seconds = time_call(lambda G=G: ne.stress_layout(G), time_budget=0.5)
        peer_points, peer_seconds = time_call(
            lambda u=u, v=v: s_gd2.layout(u, v, random_seed=0), time_budget=0.5
        )
        our_stress, peer_stress = (
            drawing_metrics.compute_stress(G, p, source_count=2000)
            for p in (pos, dict(enumerate(peer_points)))
        )
        yield [
            G.name,
            len(G),
            seconds,
            peer_seconds,
            peer_seconds / seconds,
            our_stress,
            f"{our_stress / peer_stress:.4f}",
        ]


STRESS_HEADER = [
    "graph",
    "nodes",
    "ours, s",
    "s_gd2, s",
    "speed-up",
    "our stress",
    "ours / s_gd2's",
]


def benchmark_stress_small():
    names = "karate lesmis polbooks football netscience dwt_1005 polblogs cora"
    print_table(STRESS_HEADER, _generate_stress_rows(names.split()))


def benchmark_stress_large():
    print_table(STRESS_HEADER, _generate_stress_rows(["facebook", "ca_grqc", "3elt", "power"]))


def _measure_sampled_stress(name):
    ne.stress_layout(nx.petersen_graph())
    G = data.load_graph(name)
    pos, seconds, peak_bytes = measure_time_and_memory(lambda: ne.stress_layout(G))
    return [G.name, len(G), seconds, peak_bytes / 1e9, drawing_metrics.compute_stress(G, pos)]


def benchmark_stress_sampled():
    rows = (run_in_subprocess(_measure_sampled_stress, name) for name in ("pubmed", "github"))
    print_table(["graph", "nodes", "s", "GB", "stress"], rows)


def benchmark_metric_mds():
    ne.stress_layout(1 - np.eye(300), weighting="uniform")

    def compute_row(name, X, geodesic):
        return compare_with_peer(
            f"{name}, geodesic={geodesic}",
            lambda: ne.stress_layout(
                cdist(X, X), weighting="uniform", geodesic=geodesic, scale=None
            ),
            "scikit-learn",
            lambda: MDS(init="classical_mds", random_state=0).fit_transform(X),
            lambda embedding: f"{((pdist(embedding) - pdist(X)) ** 2).sum():.5g}",
        )

    datasets = {"roll, 2,000": generate_swiss_roll(2000)[0], "digits, 1,797": load_digits().data}
    rows = (
        compute_row(name, X, geodesic) for name, X in datasets.items() for geodesic in (False, True)
    )
    print_table([*COMPARISON_HEADER, "our stress", "peer's"], rows)


def benchmark_local():
    X, G = load_kernels()
    ne.lle_layout(G, vectors=X), ne.local_mds_layout(G, vectors=X)

    def compute_row(name, n, layout, method):
        X = generate_swiss_roll(n)[0]
        directed = method == "standard"
        peer = LocallyLinearEmbedding(n_neighbors=NEIGHBOR_COUNT, method=method, random_state=0)
        return compare_with_peer(
            f"{name}, {n:,} points",
            lambda: layout(ne.knn_graph(X, NEIGHBOR_COUNT, directed=directed), vectors=X),
            f"scikit-learn, {method}",
            lambda: peer.fit_transform(X),
        )

    jobs = [("LLE", n, ne.lle_layout, "standard") for n in (1000, 10_000, 100_000)]
    jobs += [("local MDS", n, ne.local_mds_layout, "ltsa") for n in (1000, 10_000)]
    print_table(COMPARISON_HEADER, (compute_row(*job) for job in jobs))


def _measure_volumetric_lle(distribution):
    X = getattr(np.random.default_rng(0), distribution)(size=(100_000, 3))
    ne.lle_layout(ne.knn_graph(X[:30_000], 10), vectors=X[:30_000])
    G = ne.knn_graph(X, 10, connect=True)
    start_time = time.process_time()
    peak_bytes = measure_time_and_memory(lambda: ne.lle_layout(G, vectors=X))[2]
    return [distribution, time.process_time() - start_time, peak_bytes / 1e9]


def benchmark_solid():
    rows = (
        run_in_subprocess(_measure_volumetric_lle, name) for name in ("uniform", "standard_cauchy")
    )
    print_table(["100,000 points in 3-D", "CPU s", "GB"], rows)


def benchmark_pins():
    G = nx.grid_2d_graph(50, 60)
    unpinned_pos = ne.stress_layout(G)
    jobs = {
        "none": None,
        "a fifth of the nodes": {node: unpinned_pos[node] for node in list(G)[::5]},
        "one axis of every node": {node: (np.nan, unpinned_pos[node][1]) for node in G},
    }

    def compute_row(name, pinned_pos):
        start_time = time.process_time()
        pos = ne.stress_layout(G, pos=pinned_pos, fixed=pinned_pos)
        return [name, time.process_time() - start_time, pos.report.stress]

    print_table(["pins", "CPU s", "stress"], (compute_row(*job) for job in jobs.items()))


def benchmark_linear():
    rng = np.random.default_rng(0)

    def generate_vectors(n, column_count):
        """Generate noisy, uncentered data with a decaying spectrum, like real measurements."""
        signal = rng.normal(size=(n, 20)) / np.arange(1, 21) @ rng.normal(size=(20, column_count))
        return signal + 0.3 * rng.normal(size=(n, column_count)) + 1

    def compare_pca(name, X, peer=None, **options):
        peer = peer or PCA(2, random_state=0)
        return compare_with_peer(
            name,
            lambda: ne.pca_layout(vectors=X, **options),
            "scikit-learn",
            lambda: peer.fit_transform(X),
        )

    def generate_rows():
        digits, labels = load_digits(return_X_y=True)
        yield compare_pca("PCA, digits", digits)
        for shape in (100_000, 50), (20_000, 784), (5000, 2000), (2000, 10_000), (200, 100_000):
            yield compare_pca("PCA, {:,} × {:,}".format(*shape), generate_vectors(*shape))
        yield compare_pca("PCA, white noise, 3,000 × 3,000", rng.normal(size=(3000, 3000)))
        counts = sparse.random_array((20_000, 5000), density=0.01, format="csr", rng=rng)
        yield compare_pca(
            "PCA, sparse, 20,000 × 5,000", counts @ sparse.diags_array(np.arange(1, 5001) ** -0.5)
        )
        peer = KernelPCA(2, kernel="rbf", gamma=0.01)
        yield compare_pca(
            "kernel PCA, 5,000 × 50", generate_vectors(5000, 50), peer, kernel="rbf", gamma=0.01
        )
        yield compare_with_peer(
            "LDA, digits",
            lambda: ne.lda_layout(vectors=digits, labels=labels),
            "scikit-learn",
            lambda: LinearDiscriminantAnalysis(n_components=2).fit_transform(digits, labels),
        )
        D = cdist(digits, digits)
        peer = ClassicalMDS(metric="precomputed")
        yield compare_with_peer(
            "classical MDS, digits",
            lambda: ne.mds_layout(D),
            "scikit-learn",
            lambda: peer.fit_transform(D),
        )

    print_table(COMPARISON_HEADER, generate_rows())


if __name__ == "__main__":
    run_sections(
        benchmark_accuracy,
        benchmark_exact_isomap,
        benchmark_landmark_isomap,
        benchmark_large,
        benchmark_stress_small,
        benchmark_stress_large,
        benchmark_stress_sampled,
        benchmark_metric_mds,
        benchmark_pins,
        benchmark_local,
        benchmark_solid,
        benchmark_linear,
    )
