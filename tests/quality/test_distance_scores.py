"""Residual variance, trustworthiness and intrinsic dimension."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.distance import cdist, pdist
from sklearn.manifold import trustworthiness

import nx_embed as ne
from tests.support.manifolds import build_knn_matrix, embed_isometrically, generate_swiss_roll
from tests.support.strategies import draw_graph, draw_graph_with_positions


@given(draw_graph_with_positions())
def test_residual_variance_is_one_minus_the_squared_correlation(case):
    G, pos = case
    hops = dict(nx.shortest_path_length(G))
    pairs = [
        (hops[u][v], math.dist(pos[u], pos[v]))
        for u, v in itertools.combinations(G, 2)
        if v in hops[u]
    ]
    varying = [np.ptp(column) > 1e-9 for column in zip(*pairs, strict=True)]
    expected = (
        1 - np.corrcoef(np.transpose(pairs))[0, 1] ** 2
        if pairs and all(varying)
        else float(any(varying))
    )
    assert ne.residual_variance(G, pos) == pytest.approx(expected, abs=1e-9)


def test_residual_variance_in_batches_sampled_and_in_any_unit():
    line = np.arange(2100.0)[:, None]
    G = nx.path_graph(2100)
    pos = dict(enumerate(1e-12 * line**2))
    expected = 1 - np.corrcoef(pdist(line), pdist(line**2))[0, 1] ** 2
    assert ne.residual_variance(G, pos) == pytest.approx(expected)
    assert ne.residual_variance(G, pos, sources=300) == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("k", [1, 5, 30])
def test_trustworthiness_agrees_with_scikit_learn(k):
    X = np.random.default_rng(0).normal(size=(120, 5))
    pos = dict(enumerate(X[:, :2]))
    expected = trustworthiness(X, X[:, :2], n_neighbors=k)
    assert ne.trustworthiness(cdist(X, X), pos, k=k) == pytest.approx(expected)
    assert ne.trustworthiness(nx.empty_graph(120), pos, k=k, vectors=X) == pytest.approx(expected)


@given(draw_graph())
def test_trustworthiness_gives_equidistant_nodes_the_minimum_rank(G):
    n = len(G)
    k = min(5, (len(G) - 1) // 2)
    pos = dict(zip(G, np.random.default_rng(0).normal(size=(n, 2)), strict=True))
    excess = 0
    for node in G:
        hops = dict.fromkeys(G, math.inf) | nx.shortest_path_length(G, node)
        for other in sorted(G, key=lambda v, node=node: math.dist(pos[v], pos[node]))[1 : k + 1]:
            excess += max(sum(hop < hops[other] for hop in hops.values()) - k, 0)
    expected = 1 - 2 * excess / (n * k * (2 * n - 3 * k - 1)) if k else 1
    assert ne.trustworthiness(G, pos) == pytest.approx(expected)


def test_trustworthiness_needs_a_small_k():
    G = nx.path_graph(6)
    with pytest.raises(ValueError, match="half the 6 nodes"):
        ne.trustworthiness(G, nx.circular_layout(G), k=3)


def generate_manifolds():
    rng = np.random.default_rng(0)
    angle = 20 * rng.random(1000)
    gaussian_points = rng.normal(size=(1000, 3))
    yield 1, np.column_stack([np.cos(angle), np.sin(angle), angle / 5])
    yield 2, generate_swiss_roll(1000)[0]
    yield 2, generate_swiss_roll(1500, noise=0.4)[0]
    yield 2, gaussian_points / np.linalg.norm(gaussian_points, axis=1, keepdims=True)
    yield 3, embed_isometrically(rng.random((1000, 3)), 10)


@pytest.mark.parametrize(("dimension", "X"), list(generate_manifolds()))
def test_intrinsic_dimension(dimension, X):
    A = build_knn_matrix(X, 10)
    estimate = ne.intrinsic_dimension(A, vectors=X * 1e-12)
    assert estimate.dimension == ne.intrinsic_dimension(A).dimension == dimension
    assert list(estimate.curve.values()) == sorted(estimate.curve.values(), reverse=True)
    assert estimate.curve[dimension] < 0.1 < estimate.curve.get(dimension - 1, 1)


def test_intrinsic_dimension_of_lattices_duplicates_and_edgeless_graphs():
    lattices = (
        nx.path_graph(2),
        nx.cycle_graph(99),
        nx.grid_2d_graph(20, 20),
        nx.grid_graph([9] * 3),
    )
    assert [ne.intrinsic_dimension(G).dimension for G in lattices] == [1, 1, 2, 3]
    X = np.repeat(generate_swiss_roll(400)[0], 3, axis=0)
    assert ne.intrinsic_dimension(ne.knn_graph(X, 24), vectors=X).dimension == 2
    assert ne.intrinsic_dimension(ne.knn_graph(np.zeros((9, 2)), 3)).dimension == 0
    with pytest.raises(nx.NetworkXError, match="knn_graph"):
        ne.intrinsic_dimension(nx.empty_graph(3))


def test_paths_that_differ_only_by_rounding_tie():
    G = nx.Graph()
    G.add_weighted_edges_from(
        [(0, 1, 0.1), (1, 2, 0.2), (0, 3, 0.3), (3, 4, 1), (4, 5, 1)], "length"
    )
    pos = {0: [0], 1: [0.5], 2: [1], 3: [-1.1], 4: [-3], 5: [-4]}
    integer_graph = nx.Graph(
        (u, v, {"length": round(10 * d)}) for u, v, d in G.edges(data="length")
    )
    assert ne.trustworthiness(G, pos, k=2) == ne.trustworthiness(integer_graph, pos, k=2)
