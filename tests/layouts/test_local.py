"""LLE, eigenmaps, local MDS and tetrahedral mapping."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.manifold import LocallyLinearEmbedding, spectral_embedding

import nx_embed as ne
from nx_embed.layouts.lle import solver as linear
from nx_embed.layouts.local_mds import alignment
from tests.support.manifolds import (
    build_knn_matrix,
    compute_disparity,
    embed_isometrically,
    generate_swiss_roll,
    is_equal_up_to_sign,
    stack_positions,
)
from tests.support.strategies import draw_connected_graph

ISOMETRIC_METHODS = ["local_mds", "tetrahedral"]


def compute_layout(method, *args, **options):
    return getattr(ne, f"{method}_layout")(*args, **options)


@pytest.mark.parametrize("n", [150, 1200])
def test_lle_agrees_with_scikit_learn(n):
    X, _ = generate_swiss_roll(n)
    reference = LocallyLinearEmbedding(n_neighbors=10, random_state=0)
    pos = ne.lle_layout(ne.knn_graph(X, 10, directed=True), vectors=X, scale=None)
    assert is_equal_up_to_sign(pos, reference.fit_transform(X), 1e-4)
    assert sum(pos.report.eigenvalues) == pytest.approx(reference.reconstruction_error_, rel=1e-3)


def test_lle_on_flat_data_is_the_same_with_and_without_vectors():
    X = np.random.default_rng(0).random((300, 2))
    A = build_knn_matrix(X, 10)
    assert is_equal_up_to_sign(ne.lle_layout(A), stack_positions(ne.lle_layout(A, vectors=X)), 1e-4)


def test_lle_follows_a_directed_tree_whose_leaves_have_no_arcs():
    G = nx.bfs_tree(nx.path_graph(9), 4)
    Y = stack_positions({node: ne.lle_layout(G, dim=1)[node] for node in range(9)})[:, 0]
    assert abs(np.corrcoef(Y, range(9))[0, 1]) > 0.9


def test_lle_lays_out_directed_components_independently():
    X = np.random.default_rng(0).random((60, 3)) + 50 * (np.arange(60) % 2)[:, None]
    combined_points = stack_positions(ne.lle_layout(build_knn_matrix(X, 7), vectors=X, scale=None))
    component_points = stack_positions(
        ne.lle_layout(build_knn_matrix(X[1::2], 7), vectors=X[1::2], scale=None)
    )
    assert np.allclose(pdist(combined_points[1::2]), pdist(component_points), atol=1e-6)


def test_local_mds_iterative_solver_matches_factorization(monkeypatch):
    X = np.random.default_rng(0).random((900, 2)) * [1.5, 1]
    expected = stack_positions(ne.local_mds_layout(build_knn_matrix(X, 8), vectors=X))
    monkeypatch.setattr(alignment, "MAX_DIRECT_CUT_SIZE", 0)
    monkeypatch.delattr(alignment, "factorize_matrix")
    assert is_equal_up_to_sign(
        ne.local_mds_layout(build_knn_matrix(X, 8), vectors=X), expected, 1e-3
    )


def test_lle_iterative_solver_matches_factorization(monkeypatch):
    G = nx.grid_2d_graph(21, 15)
    expected = ne.lle_layout(G)
    monkeypatch.setattr(linear, "MAX_DIRECT_CUT_SIZE", 0)
    monkeypatch.setattr(linear, "_MAX_UNIFORM_DIRECT_CUT", 0)
    monkeypatch.delattr(linear, "factorize_matrix")
    pos = ne.lle_layout(G)
    assert is_equal_up_to_sign(pos, stack_positions(expected), 1e-3)
    assert pos.report.eigenvalues == pytest.approx(expected.report.eigenvalues, rel=1e-3)


def test_lle_rejects_a_cut_too_large_to_factorize(monkeypatch):
    monkeypatch.setattr(linear, "_MAX_CUT_SIZE", 50)
    X = np.random.default_rng(0).random((400, 8))
    with pytest.raises(ValueError, match="local_mds_layout"):
        ne.lle_layout(build_knn_matrix(X, 12), vectors=X)


def test_eigenmap_agrees_with_scikit_learn():
    A = build_knn_matrix(generate_swiss_roll(500)[0], 10)
    pos = ne.eigenmap_layout(A, scale=None)
    W = A.maximum(A.T)
    W.data = np.exp(-(W.data**2) / (2 * dict(pos.report.options)["bandwidth"] ** 2))
    assert is_equal_up_to_sign(pos, spectral_embedding(W, n_components=2, random_state=0), 1e-3)


def test_outliers_do_not_dominate_an_eigenmap():
    X = np.vstack([np.column_stack([np.arange(200), np.zeros(200)]), [[100, 900], [100, 901]]])
    Y = stack_positions(ne.eigenmap_layout(build_knn_matrix(X, 6), dim=1))[:200, 0]
    assert abs(np.corrcoef(Y, range(200))[0, 1]) > 0.95
    with pytest.raises(ValueError, match=r"bandwidth=2 .*900"):
        ne.eigenmap_layout(build_knn_matrix(X, 6), bandwidth=2)


@pytest.mark.parametrize("hole", [False, True])
@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("method", ISOMETRIC_METHODS)
def test_swiss_roll_is_unfolded(method, known, hole):
    X, expected = generate_swiss_roll(2000, hole=hole)
    assert (
        compute_disparity(
            expected, compute_layout(method, build_knn_matrix(X, 12), vectors=X if known else None)
        )
        < 0.001
    )


def test_local_mds_recovers_a_cycle_from_collinear_patches():
    assert (
        compute_disparity(
            stack_positions(nx.circular_layout(range(60))), ne.local_mds_layout(nx.cycle_graph(60))
        )
        < 0.01
    )


def test_local_mds_is_robust_to_noise():
    X, expected = generate_swiss_roll(2000, noise=0.3)
    assert (
        compute_disparity(expected, ne.local_mds_layout(build_knn_matrix(X, 12), vectors=X)) < 0.001
    )


@pytest.mark.parametrize("method", ISOMETRIC_METHODS)
@given(
    n=st.integers(2, 150),
    dim=st.integers(1, 3),
    spare=st.integers(0, 1),
    lattice=st.booleans(),
    seed=st.integers(0, 999),
)
def test_flat_data_is_recovered_exactly(method, n, dim, spare, lattice, seed):
    rng = np.random.default_rng(seed)
    expected = rng.integers(8, size=(n, dim)) * 1.0 if lattice else rng.normal(size=(n, dim))
    X = embed_isometrically(expected, 5)
    G = ne.knn_graph(X, min(6, n - 1), connect=True)
    pos = compute_layout(method, G, vectors=X, dim=dim + spare, scale=None)
    assert np.allclose(pdist(stack_positions(pos)), pdist(expected), atol=1e-6)


@pytest.mark.parametrize("method", ISOMETRIC_METHODS)
def test_flat_spiral_is_recovered_from_edge_lengths(method):
    rng = np.random.default_rng(0)
    angle = 8 * rng.random(900)
    X = (3 + angle + 3 * rng.random(900))[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    pos = compute_layout(method, build_knn_matrix(X, 12), scale=None)
    assert np.allclose(pdist(stack_positions(pos)), pdist(X), atol=1e-5)


@given(G=draw_connected_graph(max_nodes=25), dim=st.integers(1, 5), seed=st.integers(0, 999))
def test_tetrahedral_preserves_the_documented_number_of_distances(G, dim, seed):
    n = len(G)
    X = np.random.default_rng(seed).normal(size=(len(G), 7))
    pos = ne.tetrahedral_layout(G, vectors=X, dim=dim, scale=None)
    preserved_count = (np.abs(pdist(stack_positions(pos)) / pdist(X) - 1) < 1e-8).sum()
    dim = min(dim, n - 1)
    assert preserved_count >= dim * n - dim * (dim + 1) // 2
    assert pos.report.length_error < 1e-8


def test_tetrahedral_reports_lengths_that_fit_no_simplex():
    assert ne.tetrahedral_layout([[0, 1, 5], [1, 0, 1], [5, 1, 0]]).report.length_error > 0.5


@pytest.mark.parametrize("method", ["isomap", "stress", "eigenmap", "lle", *ISOMETRIC_METHODS])
@pytest.mark.parametrize("connect", [False, True])
def test_duplicate_rows_get_the_same_position(method, connect):
    X = np.repeat(np.random.default_rng(0).normal(size=(6, 2)), 5, axis=0)
    Y = stack_positions(compute_layout(method, ne.knn_graph(X, 4, connect=connect))).reshape(
        6, 5, 2
    )
    assert np.ptp(Y, axis=1).max() < 1e-9
    assert pdist(Y[:, 0]).min() > 1e-3


@pytest.mark.parametrize("method", ["lle", *ISOMETRIC_METHODS])
def test_vectors_in_any_form_and_unit(method):
    X, _ = generate_swiss_roll(120)
    G = ne.knn_graph(X, 8)
    expected = stack_positions(compute_layout(method, G, vectors=X))
    forms = pd.DataFrame(X)[::-1], sparse.csr_array(X), X.tolist(), X * 1e-12, X * 1e12
    for vectors in (*forms, np.asfortranarray(X)):
        assert np.allclose(
            stack_positions(compute_layout(method, G, vectors=vectors)), expected, atol=1e-3
        )
    assert np.isfinite(stack_positions(compute_layout(method, G, vectors=0 * X))).all()
    with pytest.raises(ValueError, match="120 nodes"):
        compute_layout(method, G, vectors=X[1:])


@pytest.mark.parametrize("method", ["lle", *ISOMETRIC_METHODS])
def test_large_star_gets_distinct_positions(method):
    pos = compute_layout(method, nx.star_graph(3000))
    assert len(np.unique(stack_positions(pos), axis=0)) == 3001
    assert pos.report.approximate == (method == "lle")


@pytest.mark.parametrize("n", [150, 1000])
def test_lle_orders_a_path_whose_lengths_span_eight_orders_of_magnitude(n):
    lengths = 10 ** np.random.default_rng(0).uniform(0, 8, n - 1)
    G = nx.Graph((i, i + 1, {"length": length}) for i, length in enumerate(lengths))
    G.add_edges_from([(n // 2, n), (n // 2, n + 1)], length=1.0)
    pos = ne.lle_layout(G, dim=1, scale=None)
    assert pos.report.converged
    line = stack_positions(pos)[:n, 0]
    assert np.abs(np.diff(line)).sum() == pytest.approx(abs(line[-1] - line[0]), rel=1e-4)


@pytest.mark.parametrize("directed", [False, True])
def test_lle_multifrontal_solver_matches_sparse_factorization(directed, monkeypatch):
    X = np.random.default_rng(0).random((1500, 3)) * [1.6, 1.3, 1]
    G = ne.knn_graph(X, 9, directed=directed)
    expected = ne.lle_layout(G, vectors=X)
    monkeypatch.setattr(linear, "_MULTIFRONTAL_CUT_THRESHOLD", 0)
    monkeypatch.delattr(linear, "factorize_matrix")
    assert is_equal_up_to_sign(ne.lle_layout(G, vectors=X), stack_positions(expected), 1e-5)


@pytest.mark.parametrize("seed", [18, 24, 48])
@pytest.mark.parametrize("method", ["lle", "isomap", "stress", *ISOMETRIC_METHODS])
def test_lengths_spanning_thirty_orders_of_magnitude(method, seed):
    lengths = 10 ** np.random.default_rng(seed).uniform(-15, 15, 299)
    G = nx.Graph((i, i + 1, {"length": length}) for i, length in enumerate(lengths))
    assert np.ptp(stack_positions(compute_layout(method, G, dim=1))) >= 1


@pytest.mark.parametrize("seed", range(4))
def test_lle_with_vectors_spanning_thirty_orders_of_magnitude(seed):
    X = np.sort(10 ** np.random.default_rng(seed).uniform(-15, 15, 300))[:, None]
    assert (
        np.ptp(stack_positions(ne.lle_layout(ne.knn_graph(X, 2, connect=True), vectors=X, dim=1)))
        >= 1
    )
