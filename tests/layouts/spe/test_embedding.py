"""SPE above three dimensions, called on edge tables."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.embedding import (
    descent,
    embed_graph,
    estimate_recall,
    hinge,
    impostors,
    projection,
    recall,
    spectrum,
)
from nx_embed.runtime import threads
from tests.support.drawing_metrics import compute_node_recalls


def build_edge_table(G):
    A = sparse.triu(nx.to_scipy_sparse_array(G, nodelist=sorted(G))).tocoo()
    return Edges.from_pairs(len(G), A.row, A.col, A.data)


def compute_embedding(G, dim, initial_positions=None, pinned_mask=None):
    return embed_graph(
        build_edge_table(G), dim, np.random.default_rng(0), initial_positions, pinned_mask
    )


def compute_mean_edge_length(G, points):
    return np.mean([np.linalg.norm(points[u] - points[v]) for u, v in G.edges])


SOCIAL_GRAPH = nx.powerlaw_cluster_graph(400, 3, 0.5, seed=0)
EXACT_CASES = {
    "social": (SOCIAL_GRAPH, 24),
    "star": (nx.star_graph(300), 16),
    "grid": (nx.convert_node_labels_to_integers(nx.grid_2d_graph(30, 20)), 4),
    "path": (nx.path_graph(1000), 4),
    "tree": (nx.balanced_tree(3, 5), 6),
    "cliques": (nx.ring_of_cliques(30, 6), 6),
    "bipartite": (nx.complete_bipartite_graph(5, 7), 16),
}


@pytest.mark.parametrize("name", EXACT_CASES)
def test_recall_is_perfect_when_dim_is_sufficient(name):
    G, dim = EXACT_CASES[name]
    points = compute_embedding(G, dim)
    assert compute_node_recalls(G, points).min() == 1
    assert compute_mean_edge_length(G, points) == pytest.approx(1)


def test_recall_does_not_decrease_with_dim():
    recalls = [
        compute_node_recalls(SOCIAL_GRAPH, compute_embedding(SOCIAL_GRAPH, dim)).mean()
        for dim in (4, 8, 16, 200)
    ]
    assert recalls == sorted(recalls)
    assert recalls[0] > 0.6


@pytest.mark.parametrize("n", [2, 3, 5, 8])
@pytest.mark.parametrize("make", [nx.path_graph, nx.complete_graph, nx.cycle_graph])
def test_a_tiny_graph_leaves_the_unused_axes_zero(make, n):
    points = compute_embedding(make(n), 8)
    assert points.shape == (n, 8)
    assert not points[:, n - 1 :].any()
    assert compute_node_recalls(make(n), points).min() == 1
    assert pdist(points).min() > 0.2


def test_embedding_predicts_held_out_edges_and_classes():
    G = nx.planted_partition_graph(8, 50, 0.2, 0.005, seed=0)
    rng = np.random.default_rng(0)
    held_out_edges = rng.permutation(list(G.edges))[:200]
    non_edges = rng.permutation(list(nx.non_edges(G)))[:1000]
    G.remove_edges_from(held_out_edges.tolist())
    points = compute_embedding(G, 32)
    pairs = np.vstack([held_out_edges, non_edges])
    distances = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    # The ground-truth blocks give an AUC of 0.87.
    assert roc_auc_score(np.arange(len(pairs)) >= len(held_out_edges), distances) > 0.83
    assert cross_val_score(LogisticRegression(), points, np.arange(400) // 50).mean() > 0.97


def test_distances_correlate_with_hop_counts():
    G = EXACT_CASES["grid"][0]
    hops = squareform(nx.floyd_warshall_numpy(G))
    assert spearmanr(hops, pdist(compute_embedding(G, 32)))[0] > 0.9


@pytest.mark.parametrize("unit", [1e-200, 1.0, 1e200])
def test_the_order_of_nearly_equal_weights_is_preserved(unit):
    true_distances = squareform(pdist(np.random.default_rng(0).normal(size=(80, 5))))
    points = compute_embedding(
        nx.from_numpy_array(unit * (1000 - true_distances) * (true_distances > 0)), 16
    )
    expected, actual = (D.argsort(axis=1)[:, 1:6] for D in (true_distances, cdist(points, points)))
    assert (expected == actual).mean() > 0.9


def test_weights_order_the_neighbors_with_perfect_recall():
    G = nx.karate_club_graph()
    points = compute_embedding(G, 16)
    assert compute_node_recalls(G, points).min() == 1
    for node, neighbors in G.adjacency():
        nearest = min(neighbors, key=lambda other: np.linalg.norm(points[node] - points[other]))
        assert neighbors[nearest]["weight"] == max(
            attributes["weight"] for attributes in neighbors.values()
        )


def test_negative_edges_increase_distance():
    positive_graph = nx.connected_watts_strogatz_graph(100, 6, 0.1, seed=0)
    G = positive_graph.copy()
    negative_edges = [(u, u + 4) for u in range(0, 90, 5) if not G.has_edge(u, u + 4)]
    G.add_edges_from(negative_edges, weight=-1)
    signed_points = compute_embedding(G, 16)
    unsigned_points = compute_embedding(positive_graph, 16)
    assert compute_node_recalls(positive_graph, signed_points).min() == 1
    assert compute_mean_edge_length(
        nx.Graph(negative_edges), signed_points
    ) / compute_mean_edge_length(positive_graph, signed_points) > 1.3 * (
        compute_mean_edge_length(nx.Graph(negative_edges), unsigned_points)
        / compute_mean_edge_length(positive_graph, unsigned_points)
    )


@pytest.mark.parametrize("weights", [(-1, -1, -1), (0, 0, 0), (0, -1, 0), (1e-300, 1, 1e300)])
def test_degenerate_weights_give_distinct_points(weights):
    G = nx.Graph((u, u + 1, {"weight": weight}) for u, weight in enumerate(weights))
    assert pdist(compute_embedding(G, 5)).min() > 0.01


def test_valid_initial_positions_are_preserved_at_their_scale():
    initial_positions = 1e6 + 50 * compute_embedding(SOCIAL_GRAPH, 24)
    G = SOCIAL_GRAPH.copy()
    G.add_edges_from([(400, 399), (400, 398), (401, 400)])
    points = compute_embedding(G, 24, np.vstack([initial_positions, np.full((2, 24), np.nan)]))
    assert compute_node_recalls(G, points).min() == 1
    assert np.linalg.norm(points[:400] - initial_positions, axis=1).mean() < 0.1 * 50


@pytest.mark.parametrize("kind", ["random", "one point", "flat"])
def test_degenerate_initial_positions_do_not_reduce_recall(kind):
    initial_positions = np.zeros((400, 24))
    if kind == "random":
        initial_positions = np.random.default_rng(1).random(initial_positions.shape)
    if kind == "flat":
        initial_positions[:, :4] = compute_embedding(SOCIAL_GRAPH, 4)
    assert (
        compute_node_recalls(
            SOCIAL_GRAPH, compute_embedding(SOCIAL_GRAPH, 24, initial_positions)
        ).mean()
        > 0.99
    )


@pytest.mark.parametrize("count", [1, 3, 395, 400])
def test_pinned_rows_are_unchanged(count):
    initial_positions = 7 + 0.1 * compute_embedding(SOCIAL_GRAPH, 24)
    pinned_mask = np.arange(400) < count
    initial_positions[~pinned_mask] = np.nan
    original_positions = initial_positions.copy()
    points = compute_embedding(SOCIAL_GRAPH, 24, initial_positions, pinned_mask)
    assert np.array_equal(initial_positions, original_positions, equal_nan=True)
    assert np.array_equal(points[pinned_mask], initial_positions[pinned_mask])
    assert compute_node_recalls(SOCIAL_GRAPH, points).mean() > 0.99


def test_new_nodes_reach_perfect_recall_by_optimizing_only_a_neighborhood(monkeypatch):
    G = nx.convert_node_labels_to_integers(nx.grid_2d_graph(30, 30))
    initial_positions = np.vstack([compute_embedding(G, 8), np.full((3, 8), np.nan)])
    G.add_edges_from([(900, 100), (900, 101), (901, 900), (902, 500)])
    point_counts = []
    project_points = descent.project_points

    def record_point_count(adjacency, points, *args, **kwargs):
        point_counts.append(len(points))
        return project_points(adjacency, points, *args, **kwargs)

    monkeypatch.setattr(descent, "project_points", record_point_count)
    assert (
        compute_node_recalls(G, compute_embedding(G, 8, initial_positions, np.arange(903) < 900))[
            900:
        ].min()
        == 1
    )
    assert max(point_counts) < 300


def test_the_inverted_file_search_gives_high_recall(monkeypatch):
    monkeypatch.setattr(impostors, "MAX_ALL_PAIRS_NODES", 100)
    monkeypatch.setattr(impostors, "_MEAN_CELL_SIZE", 35)
    G = nx.powerlaw_cluster_graph(1200, 2, 0.5, seed=1)
    assert compute_node_recalls(G, compute_embedding(G, 32)).mean() > 0.99


def test_impostors_are_the_nearest_non_neighbors_within_the_radius():
    rng = np.random.default_rng(0)
    points = (1000 + rng.normal(size=(400, 6))).astype(np.float32)
    counts = np.arange(400) % 5
    actual = impostors.find_nearest_impostors(
        build_edge_table(SOCIAL_GRAPH).adjacency, points, np.full(400, 1.5), counts, rng
    )
    for node, distances in enumerate(cdist(points, points)):
        others = [v for v in np.argsort(distances)[1:] if distances[v] < 1.5]
        expected = [v for v in others if v not in SOCIAL_GRAPH[node]][: counts[node]]
        assert set(actual[[node]].indices) == set(expected)


def test_result_is_independent_of_thread_count_and_kernels_compile_once(monkeypatch):
    baseline = compute_embedding(SOCIAL_GRAPH, 20)
    monkeypatch.setattr(threads, "THREAD_COUNT", 3)
    monkeypatch.setattr(hinge, "_GRAIN_SIZE", 1000)
    monkeypatch.setattr(spectrum, "_GRAIN_SIZE", 1000)
    assert np.array_equal(compute_embedding(SOCIAL_GRAPH, 20), baseline)
    compute_embedding(nx.karate_club_graph(), 5, np.eye(34, 5), np.arange(34) < 5)
    for function in (
        hinge._compute_stiffness,
        hinge._apply_adam_step,
        impostors._update_heaps,
        impostors._search_two_hops,
        projection._project_pairs,
        spectrum._accumulate_products,
    ):
        assert len(function.signatures) == 1


@pytest.mark.parametrize("kind", ["normal", "ties", "far apart", "huge"])
def test_recall_matches_the_definition(kind):
    rng = np.random.default_rng(0)
    points = compute_embedding(SOCIAL_GRAPH, 6) + 0.1 * rng.normal(size=(400, 6))
    if kind == "ties":
        points = points.round()
    if kind == "far apart":
        points[::50] += 1e4
    expected = compute_node_recalls(SOCIAL_GRAPH, points).mean()
    actual = estimate_recall(
        build_edge_table(SOCIAL_GRAPH), points * (1e150 if kind == "huge" else 1)
    )
    assert actual == (pytest.approx(expected, abs=1e-12), False)


def test_a_sampled_recall_is_flagged(monkeypatch):
    points = compute_embedding(SOCIAL_GRAPH, 5)
    monkeypatch.setattr(recall, "_MIN_SAMPLE_SIZE", 200)
    expected = compute_node_recalls(SOCIAL_GRAPH, points).mean()
    assert estimate_recall(build_edge_table(SOCIAL_GRAPH), points) == (
        pytest.approx(expected, abs=0.04),
        True,
    )


def test_a_signed_graph_needs_no_gradient_descent(monkeypatch):
    monkeypatch.delattr(descent, "_StagedOptimizer")
    G = SOCIAL_GRAPH.copy()
    negative_edges = list(G.edges)[::10]
    G.add_edges_from(negative_edges, weight=-1)
    points = compute_embedding(G, 48)
    G.remove_edges_from(negative_edges)
    assert compute_node_recalls(G, points).min() == 1


def test_a_failed_sample_check_widens_the_global_search(monkeypatch):
    for module in impostors, projection:
        monkeypatch.setattr(module, "MAX_ALL_PAIRS_NODES", 300)
    monkeypatch.setattr(impostors, "_MEAN_CELL_SIZE", 35)
    monkeypatch.setattr(projection, "_PROBE_COUNT", 1)
    monkeypatch.setattr(projection, "_SAMPLE_SIZE", 300)
    G = nx.barabasi_albert_graph(2500, 3, seed=0)
    checked_recall = compute_node_recalls(G, compute_embedding(G, 28)).mean()
    monkeypatch.setattr(projection, "_MAX_SAMPLE_MISS_RATE", 1.0)
    assert checked_recall > max(0.985, compute_node_recalls(G, compute_embedding(G, 28)).mean())
