import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.datasets import make_blobs

import nx_embed as ne
from tests.support.strategies import draw_connected_graph

MATRICES = ["normalized", "laplacian", "adjacency"]


def assert_matches_lapack(G, matrix, dim):
    """Compare with LAPACK on the dense problem."""
    A = nx.to_numpy_array(G)
    degrees = A.sum(axis=1)
    mass = np.diag(degrees if matrix == "normalized" else np.ones(len(G)))
    operator = A if matrix == "adjacency" else np.diag(degrees) - A
    basis = linalg.null_space(mass.sum(axis=0, keepdims=True))
    values = linalg.eigvalsh(basis.T @ operator @ basis, basis.T @ mass @ basis)
    expected = (values[::-1] if matrix == "adjacency" else values)[:dim]

    pos = ne.spectral_layout(G, matrix=matrix, dim=dim, scale=None)
    Y = np.array(list(pos.values()))[:, : len(expected)]
    absolute_tolerance = 1e-12 * np.abs(values).max() + 1e-12
    assert np.allclose(pos.report.eigenvalues, expected, rtol=1e-5, atol=absolute_tolerance)
    assert np.allclose(Y.T @ mass @ Y, np.eye(len(expected)), atol=1e-8)
    assert np.allclose(np.diag(Y.T @ operator @ Y), expected, rtol=1e-5, atol=absolute_tolerance)
    assert np.allclose(mass.sum(axis=0) @ Y, 0, atol=1e-8 * np.sqrt(mass.sum()))


@given(draw_connected_graph(), st.sampled_from(MATRICES), st.integers(1, 4))
def test_small_graphs_match_lapack(G, matrix, dim):
    assert_matches_lapack(G, matrix, dim)


def assign_random_weights(G, orders):
    weights = 10 ** np.random.default_rng(0).uniform(-orders, 0, G.number_of_edges())
    nx.set_edge_attributes(G, dict(zip(G.edges, weights, strict=True)), "weight")
    return G


@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize("dim", [2, 9])
@pytest.mark.parametrize(
    "G",
    [
        nx.grid_2d_graph(18, 18),
        nx.cycle_graph(300),
        nx.hypercube_graph(8),
        nx.star_graph(300),
        nx.complete_graph(210),
        nx.balanced_tree(6, 3),
        nx.barbell_graph(80, 60),
        nx.barabasi_albert_graph(300, 2, seed=0),
        nx.random_regular_graph(3, 300, seed=0),
        assign_random_weights(nx.grid_2d_graph(15, 20), 9),
        assign_random_weights(nx.barabasi_albert_graph(300, 3, seed=0), 6),
    ],
    ids=str,
)
def test_the_iterative_solver_matches_lapack(G, matrix, dim):
    assert_matches_lapack(G, matrix, dim)


def test_a_large_grid_has_its_known_eigenvalues():
    report = ne.spectral_layout(nx.grid_2d_graph(200, 125), matrix="laplacian").report
    assert np.allclose(report.eigenvalues, 2 - 2 * np.cos(np.pi / np.array([200, 125])), rtol=1e-6)


@pytest.mark.parametrize("weight", [1e-9, 1e-15, 1e-20])
def test_a_very_weak_bridge_has_its_known_eigenvalue(weight):
    G = nx.barbell_graph(40, 0)
    G[39][40]["weight"] = weight
    value = ne.spectral_layout(G, matrix="laplacian").report.eigenvalues[0]
    assert value == pytest.approx(weight * 2 / 40, rel=1e-4, abs=0)


def test_repeated_eigenvalues_give_bitwise_identical_results():
    first, second = (ne.spectral_layout(nx.grid_2d_graph(23, 23)) for _ in range(2))
    assert np.array_equal(list(first.values()), list(second.values()))


def test_twins_are_separated_after_an_iterative_solve():
    G = nx.grid_2d_graph(30, 20)
    G.add_edges_from(((3, 4), leaf) for leaf in "ab")
    pos = ne.spectral_layout(G)
    # bounds the separation of the twins
    parent_distance = np.linalg.norm((pos["a"] + pos["b"]) / 2 - pos[3, 4])
    assert 0.5 * parent_distance < np.linalg.norm(pos["a"] - pos["b"]) < parent_distance


def test_nonconvergence_is_reported(monkeypatch):
    monkeypatch.setattr("nx_embed.linalg.eigen.davidson.MAX_ITERATIONS", 2)
    with pytest.warns(ne.ConvergenceWarning):
        assert not ne.spectral_layout(nx.grid_2d_graph(30, 30)).report.converged


def test_unknown_matrix():
    with pytest.raises(ValueError, match="'auto', 'normalized', 'laplacian', 'adjacency'"):
        ne.spectral_layout(nx.path_graph(3), matrix="modularity")


@pytest.mark.parametrize("rungs", [8, 300])
def test_collapsed_ladder_is_separated_perpendicular_to_its_length(rungs):
    pos = ne.spectral_layout(nx.ladder_graph(rungs))
    first_side, second_side = np.array(list(pos.values())).reshape(2, rungs, 2) @ [1, 1j]
    tangents = np.gradient(first_side + second_side)
    angles = np.angle((first_side - second_side) / tangents)
    assert np.allclose(np.abs(angles), np.pi / 2, atol=0.3)
    assert len(set(np.sign(angles))) == 1


@pytest.mark.parametrize("matrix", ["normalized", "laplacian"])
@pytest.mark.parametrize(("centers", "seed"), [(3, 1), (3, 6), (3, 8), (6, 7), (6, 11), (6, 13)])
def test_near_zero_eigenvalue_does_not_mask_the_others(matrix, centers, seed):
    X = make_blobs(300, centers=centers, random_state=seed)[0]
    assert_matches_lapack(nx.from_numpy_array(squareform(np.exp(-(pdist(X) ** 2)))), matrix, 2)


@pytest.mark.parametrize("n", [100, 400])
@pytest.mark.parametrize("far", [6, 20])
def test_weakly_connected_node_satisfies_the_eigenvector_equation(n, far):
    X = np.random.default_rng(0).random((n, 2)) * (4, 3)
    X[0] = -far, 1
    A = squareform(np.exp(-(pdist(X) ** 2)))
    pos = ne.spectral_layout(A, scale=None)
    Y = np.array(list(pos.values()))
    assert np.allclose(Y[0] * (1 - np.array(pos.report.eigenvalues)), A[0] @ Y / A[0].sum())


# Spreading.


def stack_positions(pos):
    return np.array(list(pos.values()))


def get_reported_matrix(pos):
    return dict(pos.report.options)["matrix"]


def compute_max_overlap(pos):
    Y = stack_positions(pos)
    return (cdist(Y, Y) < 0.03 * np.ptp(Y, axis=0).max()).mean(axis=1).max()


def build_communities_with_pendant_paths():
    """Build three 150-node communities, and four pendant paths that localize the eigenvectors."""
    G = nx.Graph(nx.planted_partition_graph(3, 150, 0.08, 0.004, seed=0))
    for path_index in range(4):
        nx.add_path(G, [100 * path_index, *((path_index, step) for step in range(8 + path_index))])
    return G


@pytest.mark.parametrize("dim", [2, 3])
def test_collapsed_layout_is_spread_and_separates_communities(dim):
    G = build_communities_with_pendant_paths()
    assert compute_max_overlap(ne.spectral_layout(G, matrix="normalized", dim=dim)) > 0.8
    pos = ne.spectral_layout(G, dim=dim)
    assert get_reported_matrix(pos) == "spread"
    assert compute_max_overlap(pos) < 0.1
    nearest = cdist(stack_positions(pos)[:450], stack_positions(pos)[:450]).argsort(axis=1)[:, 1]
    assert np.mean(nearest // 150 == np.arange(450) // 150) > 0.9


def test_one_spread_axis_keeps_the_order_of_the_fiedler_vector():
    G = build_communities_with_pendant_paths()
    unspread_pos, pos = (ne.spectral_layout(G, dim=1, scale=scale) for scale in (None, 1))
    assert get_reported_matrix(pos) == "spread"
    assert (
        np.corrcoef(
            *(stack_positions(layout)[:, 0].argsort().argsort() for layout in (unspread_pos, pos))
        )[0, 1]
        > 0.999
    )


@pytest.mark.parametrize(
    ("G", "options"),
    [
        (nx.grid_2d_graph(40, 30), {}),
        (nx.path_graph(500), {}),
        (nx.karate_club_graph(), {}),
        (nx.barbell_graph(15, 4), {}),
        (build_communities_with_pendant_paths(), {"scale": None}),
        (build_communities_with_pendant_paths(), {"dim": 4}),
    ],
)
def test_otherwise_auto_is_the_normalized_embedding(G, options):
    pos = ne.spectral_layout(G, **options)
    assert get_reported_matrix(pos) == "normalized"
    assert np.array_equal(
        stack_positions(pos), stack_positions(ne.spectral_layout(G, matrix="normalized", **options))
    )


def test_new_nodes_are_near_their_communities_in_a_spread_layout():
    G = build_communities_with_pendant_paths()
    new_nodes = [*range(5, 450, 15)]
    old = ne.spectral_layout(nx.restricted_view(G, new_nodes, []))
    pos = ne.extend_layout(G, old)
    assert get_reported_matrix(old) == get_reported_matrix(pos) == "spread"
    centers = stack_positions(pos)[:450].reshape(3, 150, 2).mean(axis=1)
    assert (
        np.mean(
            cdist(stack_positions(pos)[new_nodes], centers).argmin(axis=1)
            == np.array(new_nodes) // 150
        )
        > 0.9
    )


# Negative weights.


def build_signed_communities(community_count, community_size, density):
    G = nx.gnp_random_graph(community_count * community_size, density, seed=0)
    for u, v, data in G.edges(data=True):
        data["weight"] = (1 + (u + v) % 3) * (
            1 if u // community_size == v // community_size else -1
        )
    return G


def compute_signed_length_ratio(edges, pos):
    """Return the mean length of the negative edges divided by that of the positive edges."""
    lengths, weights = np.transpose([(np.linalg.norm(pos[u] - pos[v]), w) for u, v, w in edges])
    return lengths[weights < 0].mean() / lengths[weights > 0].mean()


def build_grid_with_negative_edge():
    G = nx.grid_2d_graph(20, 15)
    G[3, 3][3, 4]["weight"] = -1
    return G


@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize(
    "G",
    [
        build_signed_communities(3, 10, 0.5),
        build_signed_communities(3, 90, 0.1),
        build_signed_communities(2, 130, 0.1),
        build_grid_with_negative_edge(),
    ],
)
def test_signed_eigenvectors_match_lapack(G, matrix):
    A = nx.to_numpy_array(G)
    D = np.diag(np.abs(A).sum(axis=1))
    P = np.eye(len(G)) - 1 / len(G)
    mass = D if matrix == "normalized" else np.eye(len(G))
    operator = P @ A @ P if matrix == "adjacency" else D - A
    expected = linalg.eigvalsh(operator, mass)[:: -1 if matrix == "adjacency" else 1][:2]
    pos = ne.spectral_layout(G, matrix=matrix, scale=None)
    assert np.allclose(pos.report.eigenvalues, expected)
    assert np.allclose(
        stack_positions(pos).T @ operator @ stack_positions(pos), np.diag(expected), atol=1e-7
    )
    assert np.allclose(stack_positions(pos).T @ mass @ stack_positions(pos), np.eye(2))


@pytest.mark.parametrize(("size", "density"), [(5, 1), (20, 0.3), (50, 0.8), (150, 0.05)])
def test_negative_edges_are_longer_for_existing_and_new_nodes(size, density):
    G = build_signed_communities(3, size, density)
    new_nodes = range(2, 3 * size, 5)
    assert compute_signed_length_ratio(G.edges(data="weight"), ne.spectral_layout(G)) > 2.5
    pos = ne.extend_layout(G, ne.spectral_layout(nx.restricted_view(G, new_nodes, [])))
    assert compute_signed_length_ratio(G.edges(new_nodes, data="weight"), pos) > 2.5


def test_one_negative_edge_does_not_collapse_a_grid():
    singular_values = np.linalg.svd(
        stack_positions(ne.spectral_layout(build_grid_with_negative_edge())), compute_uv=False
    )
    assert singular_values[1] > 0.5 * singular_values[0]


@given(draw_connected_graph(), st.integers(0, 2**16), st.integers(1, 3))
def test_any_signs_give_distinct_positions(G, seed, dim):
    signs = np.random.default_rng(seed).choice([-1, 1], G.number_of_edges())
    nx.set_edge_attributes(G, dict(zip(G.edges, signs, strict=True)), "weight")
    assert (pdist(stack_positions(ne.spectral_layout(G, dim=dim))) > 0).all()


def test_pendant_paths_stay_near_their_communities_when_spread():
    G = build_communities_with_pendant_paths()
    pos = ne.spectral_layout(G)
    centers = stack_positions(pos)[:450].reshape(3, 150, 2).mean(axis=1)
    for path_index in range(4):
        community_center = centers[100 * path_index // 150]
        assert np.linalg.norm(pos[path_index, 7] - community_center) < 0.7 * np.linalg.norm(
            community_center
        )


def test_long_path_has_strictly_monotonic_coordinates():
    steps = np.diff(stack_positions(ne.spectral_layout(nx.path_graph(10_000), dim=1))[:, 0])
    assert (steps > 0).all() or (steps < 0).all()
