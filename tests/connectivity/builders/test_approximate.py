import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import pairwise_distances

import nx_embed as ne
from nx_embed.neighbors import approximate

N = 2400


def make_rows(kind, n=N):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(n, 24))
    if kind == "sparse":
        words = (500 ** rng.random((n, 20))).astype(int) + 100 * rng.integers(9, size=(n, 1))
        return sparse.csr_array((rng.random(words.size), (np.arange(n).repeat(20), words.ravel())))
    return {
        "noise": noise,
        "sheet": np.sin(noise[:, :3] @ noise[:3]),
        "clusters": noise + 9 * noise[rng.integers(5, size=n)],
        "repeats": noise[rng.geometric(0.2, n)],
        "ties": 1.0 * (noise > 1) + np.eye(24)[0],
        "heavy tails": rng.standard_cauchy((n, 24)) * 1e-60,
    }[kind]


def compute_recall(H, D, k):
    np.fill_diagonal(D, np.inf)
    u, v, lengths = np.array(list(H.edges(data="length"))).T
    u = u.astype(int)
    v = v.astype(int)
    assert (np.bincount(u) == k).all()
    assert np.allclose(lengths, D[u, v], rtol=1e-6, atol=1e-6 * lengths.max() + 1e-6 * D.min())
    return (D[u, v] <= np.partition(D, k - 1)[u, k - 1] * (1 + 1e-9)).mean()


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("kind", ["noise", "sheet", "clusters", "ties", "sparse"])
def test_nearly_all_neighbors_are_found_without_an_exact_search(kind, metric, monkeypatch):
    monkeypatch.delattr(approximate, "find_nearest_pairs")
    H = ne.knn_graph(make_rows(kind), 7, metric=metric, directed=True, approximate=True)
    assert H.graph["nx_embed_approximate"]
    assert compute_recall(H, pairwise_distances(make_rows(kind), metric=metric), 7) >= 0.95


@pytest.mark.parametrize(
    ("X", "k"),
    [
        (make_rows("repeats"), 5),
        (make_rows("heavy tails"), 1),
        (make_rows("noise") + 1e12, 5),
        (make_rows("noise") + 1e7 * make_rows("noise")[np.arange(N) % 80], 5),
        (np.zeros((N, 9)), 5),
        (sparse.csr_array((N, 99)), 5),
        (make_rows("clusters"), 60),
    ],
)
def test_recall_is_high_on_degenerate_rows(X, k):
    exact, H = (ne.knn_graph(X, k, directed=True, approximate=flag) for flag in (False, True))
    radii = [max(edge["length"] for edge in exact[u].values()) for u in exact]
    assert H.size() == N * k
    assert np.mean([length <= radii[u] for u, _, length in H.edges(data="length")]) >= 0.95


@pytest.mark.parametrize("mutual", [False, True])
def test_undirected_graphs_follow_from_the_arcs(mutual):
    arcs = ne.knn_graph(make_rows("noise"), directed=True, approximate=True)
    H = ne.knn_graph(make_rows("noise"), mutual=mutual, approximate=True)
    assert H.adj == arcs.to_undirected(reciprocal=mutual).adj


def test_components_are_connected_after_add_points():
    X = make_rows("clusters")
    H = ne.knn_graph(X[:-9], connect=True, approximate=True)
    options = {"connect": True}
    ne.add_points(H, X[:-9], X[-9:])
    assert nx.utils.graphs_equal(H, ne.knn_graph(X, approximate=True, **options))
    assert nx.is_connected(H)
    max_lengths = [
        max(w for *_, w in G.edges(data="length")) for G in (H, ne.knn_graph(X, **options))
    ]
    assert max_lengths[0] < 1.05 * max_lengths[1]


def test_work_grows_about_linearly(monkeypatch):
    entry_counts = []
    original_function = approximate._push_tile

    def count_entries(heaps, tile, *rest):
        entry_counts[-1] += tile.size
        original_function(heaps, tile, *rest)

    monkeypatch.setattr(approximate, "_push_tile", count_entries)
    for n in (5000, 20_000):
        entry_counts.append(0)
        ne.knn_graph(make_rows("sheet", n), 5, approximate=True)
    assert entry_counts[1] < 5 * entry_counts[0]


def test_unsupported_metrics_are_rejected():
    with pytest.raises(ValueError, match="not cityblock"):
        ne.knn_graph(np.eye(3), metric="cityblock", approximate=True)
    assert not ne.knn_graph(np.eye(3)).graph["nx_embed_approximate"]
