"""Weights, lengths, signs and twins in a drawing."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import nx_embed as ne
from tests.support import drawing_metrics
from tests.support.drawing_metrics import compute_edge_lengths, stack_positions
from tests.support.strategies import draw_graph


def assign_weights(G, data, values):
    for u, v in G.edges:
        G[u][v]["weight"] = data.draw(values)
    return G


def make_planar_similarities(n=80):
    """Return an all-pairs similarity matrix that has an exact 2D embedding."""
    X = np.random.default_rng(0).random((n, 2))
    return np.exp(-cdist(X, X)) - np.eye(n)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, nx.from_numpy_array])
def test_a_complete_graph_preserves_weight_order(form):
    W = make_planar_similarities()
    assert (
        drawing_metrics.compute_weighted_recall(nx.from_numpy_array(W), ne.spe_layout(form(W)))
        > 0.85
    )


@pytest.mark.parametrize("G", [nx.karate_club_graph(), nx.les_miserables_graph()], ids=len)
def test_heavier_edges_are_shorter_by_default(G):
    unweighted = ne.spe_layout(G, weight=None, length=None)
    assert unweighted.report.strong_recall is None
    assert ne.spe_layout(G).report.strong_recall > max(0.7, ne.strong_recall(G, unweighted))


def test_lengths_give_the_order_where_there_are_no_weights():
    H = ne.knn_graph(np.random.default_rng(0).normal(size=(200, 3)), 8)
    pos = ne.spe_layout(H)
    assert pos.report.attribute == "length"
    nx.set_edge_attributes(H, {(u, v): 1 / d for u, v, d in H.edges(data="length")}, "weight")
    assert drawing_metrics.compute_weighted_recall(
        H, pos
    ) > drawing_metrics.compute_weighted_recall(H, ne.spe_layout(H, weight=None, length=None))
    assert pos.report.strong_recall == pytest.approx(
        drawing_metrics.compute_weighted_recall(H, pos)
    )


def test_only_the_order_of_weights_counts():
    W = make_planar_similarities(60)
    assert np.allclose(
        stack_positions(ne.spe_layout(W)), stack_positions(ne.spe_layout(1e9 * W**5))
    )


@pytest.mark.parametrize("density", [0.15, 1])
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_negative_edges_are_long(density, dim):
    G = nx.gnp_random_graph(60, density, seed=0)
    signs = {(u, v): 1 if u % 3 == v % 3 else -1 for u, v in G.edges}
    nx.set_edge_attributes(G, signs, "weight")
    pos = ne.spe_layout(G, dim=dim)
    positive_lengths, negative_lengths = (
        compute_edge_lengths([e for e in signs if signs[e] == s], pos) for s in (1, -1)
    )
    assert negative_lengths.mean() > 2.5 * positive_lengths.mean()


@given(draw_graph(), st.data())
def test_reported_scores_are_those_of_the_positions(G, data):
    G = assign_weights(G, data, st.sampled_from([-2, -1, 0, 0.5, 1, 1, 3, 1e6]))
    pos = ne.spe_layout(G)
    assert pos.report.recall == ne.neighbor_recall(G, pos)
    assert pos.report.strong_recall in (None, ne.strong_recall(G, pos))
    assert len(np.unique(stack_positions(pos), axis=0)) == len(G)


@given(draw_graph(), st.data())
def test_strong_recall_follows_its_definition(G, data):
    G = assign_weights(G, data, st.sampled_from([-1, 0, 1, 2, 2, 7]))
    pos = nx.random_layout(G, seed=data.draw(st.integers(0, 99)))
    assert ne.strong_recall(G, pos) == pytest.approx(
        drawing_metrics.compute_weighted_recall(G, pos)
    )


def test_a_distance_tie_ranks_the_lighter_edge_first():
    G = nx.Graph([(0, 1, {"weight": 2}), (0, 2, {"weight": 1})])
    assert ne.strong_recall(G, {0: (0, 0), 1: (1, 0), 2: (-1, 0)}) == pytest.approx((0.5 + 2) / 3)


@given(draw_graph(), st.data())
def test_free_dimension_is_exact_for_any_weights(G, data):
    G = assign_weights(G, data, st.sampled_from([-1, 0, 1, 5]))
    assert ne.is_structure_preserving(G, ne.spe_layout(G, dim=None))


@pytest.mark.parametrize("n", [60, 1500])
def test_leaves_are_evenly_spaced_around_their_parent(n):
    G = nx.powerlaw_cluster_graph(n, 2, 0.3, seed=1)
    leaf_counts = {10: 2, 20: 4, 30: 7, 40: 12}
    G.add_edges_from(
        (parent, (parent, leaf)) for parent, count in leaf_counts.items() for leaf in range(count)
    )
    pos = ne.spe_layout(G)
    for parent, count in leaf_counts.items():
        offsets = np.array([pos[parent, leaf] - pos[parent] for leaf in range(count)])
        radii = np.linalg.norm(offsets, axis=1)
        gaps = (cdist(offsets, offsets) + 9 * np.eye(count)).min(axis=1)
        assert radii.max() < 1.3 * radii.min()
        assert gaps.max() < 1.5 * gaps.min()
    assert drawing_metrics.compute_crowded_fraction(pos) <= 0.01


def test_a_zero_length_edge_ranks_first():
    G = nx.Graph([(0, 1, {"length": 0}), (0, 2, {"length": 1}), (0, 3, {"length": 2})])
    pos = ne.spe_layout(G)
    assert drawing_metrics.sort_by_distance(0, [3, 2, 1], pos) == [1, 2, 3]
    assert np.linalg.norm(pos[1] - pos[0]) < 0.95 * np.linalg.norm(pos[2] - pos[0])


def test_negative_edges_separate_otherwise_nearby_nodes():
    G = nx.gnp_random_graph(80, 0.1, seed=0)
    unsigned_pos = ne.spe_layout(G)
    negative_edges = {
        (v, drawing_metrics.sort_by_distance(v, nx.non_neighbors(G, v), unsigned_pos)[0])
        for v in range(0, 80, 4)
    }
    positive_edges = list(G.edges)
    G.add_edges_from(negative_edges, weight=-1)
    pos = ne.spe_layout(G)
    assert (
        compute_edge_lengths(negative_edges, pos).mean()
        > compute_edge_lengths(positive_edges, pos).mean()
    )


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_nodes_with_only_negative_edges_lie_at_the_boundary(dim):
    G = nx.barabasi_albert_graph(400, 2, seed=0)
    repelled_nodes = ["a", "b", "c"]
    G.add_edges_from([(5, "a"), (5, "b")], weight=-1)
    G.add_edge("b", "c")
    pos = ne.spe_layout(G, dim=dim)
    rest = np.array([pos[node] for node in range(400)])
    assert np.ptp(rest, axis=0).max() > 0.75 * np.ptp(stack_positions(pos), axis=0).max()
    distances = cdist([pos[node] for node in repelled_nodes], [pos[5]])
    assert distances.min() > np.quantile(cdist(rest, [pos[5]]), 0.9)


@pytest.mark.parametrize("seed", range(3))
def test_a_heavy_negative_edge_separates_nodes_with_common_neighbors(seed):
    G = nx.karate_club_graph()
    G[0][1]["weight"] = -100
    pos = ne.spe_layout(G, seed=seed)
    assert drawing_metrics.sort_by_distance(0, set(G) - {0}, pos).index(1) >= 12


@pytest.mark.parametrize("n", [3, 4, 5, 9])
def test_a_cycle_with_one_negative_edge_is_a_polygon(n):
    G = nx.cycle_graph(n)
    G[0][1]["weight"] = -1
    pos = ne.spe_layout(G)
    width, height = np.ptp(stack_positions(pos), axis=0)
    assert height > 0.25 * width
    assert not drawing_metrics.find_nodes_on_edges(G, pos)
    assert compute_edge_lengths(G.edges, pos).argmax() == 0
