import itertools
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.manifold import smacof

import nx_embed as ne
from tests.support.manifolds import build_knn_matrix, compute_disparity, stack_positions
from tests.support.strategies import draw_connected_graph

POWERS = {"kamada_kawai": 2, "sammon": 1, "uniform": 0}
WEIGHTINGS = [*POWERS, "curvilinear"]


def compute_raw_stress(Y, targets, power):
    positive_mask = targets > 0
    return ((pdist(Y) - targets)[positive_mask] ** 2 / targets[positive_mask] ** power).sum()


def compute_path_lengths(G):
    return squareform(nx.floyd_warshall_numpy(G, weight="length"), checks=False)


def compute_distance(pos, u, v):
    return np.linalg.norm(pos[u] - pos[v])


@given(G=draw_connected_graph(max_nodes=8), weighting=st.sampled_from(list(POWERS)), data=st.data())
def test_result_minimizes_the_documented_objective(G, weighting, data):
    for edge in G.edges:
        G.edges[edge]["length"] = data.draw(st.sampled_from([0.01, 1, 1, 2, 7]))
    pos = ne.stress_layout(G, weighting=weighting, scale=None)
    targets = compute_path_lengths(G)
    power = POWERS[weighting]
    actual = compute_raw_stress(stack_positions(pos), targets, power)
    assert pos.report.objective == pytest.approx(actual, abs=1e-12)
    refined = minimize(
        lambda y: compute_raw_stress(y.reshape(-1, 2), targets, power), stack_positions(pos).ravel()
    )
    assert actual <= refined.fun * 1.001 + 1e-7 * (targets ** (2 - power)).sum()


def test_karate_is_no_worse_than_kamada_kawai():
    G = nx.Graph(nx.karate_club_graph().edges)
    pos = ne.stress_layout(G)
    assert pos.report.stress == pytest.approx(ne.stress(G, pos))
    assert pos.report.stress <= ne.stress(G, nx.kamada_kawai_layout(G))


def test_uniform_weights_are_no_worse_than_smacof():
    X = np.random.default_rng(0).normal(size=(250, 4))
    pos = ne.stress_layout(cdist(X, X), weighting="uniform", scale=None)
    reference = smacof(cdist(X, X), n_init=1, eps=1e-6, random_state=0)[0]
    assert compute_raw_stress(stack_positions(pos), pdist(X), 0) <= compute_raw_stress(
        reference, pdist(X), 0
    )


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_true_scale(weighting):
    pos = ne.stress_layout([[0, 3, 4], [3, 0, 5], [4, 5, 0]], weighting=weighting, scale=None)
    assert np.allclose(pdist(stack_positions(pos)), [3, 4, 5])


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_missing_diagonal(weighting):
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    D = cdist(square, square)
    D[1, 3] = D[3, 1] = np.nan
    pos = ne.stress_layout(D, weighting=weighting, geodesic=False, scale=None)
    assert np.nanmax(np.abs(cdist(stack_positions(pos), stack_positions(pos)) - D)) < 1e-6


def test_edge_lengths_localize_a_sensor_network():
    X = np.random.default_rng(0).random((200, 2))
    assert compute_disparity(X, ne.stress_layout(build_knn_matrix(X, 10), geodesic=False)) < 1e-12


def test_geodesic_replaces_a_long_edge_by_its_shortcut():
    D = [[0, 1, 9], [1, 0, 1], [9, 1, 0]]
    assert compute_distance(ne.stress_layout(D, scale=None), 0, 2) == pytest.approx(2)
    non_geodesic_pos = ne.stress_layout(D, geodesic=False, weighting="uniform", scale=None)
    assert compute_distance(non_geodesic_pos, 0, 2) == pytest.approx(20 / 3, rel=1e-4)


def test_curvilinear_keeps_false_neighbors_apart_on_a_sphere():
    X = np.random.default_rng(0).normal(size=(400, 3))
    A = build_knn_matrix(X / np.linalg.norm(X, axis=1, keepdims=True), 8)
    curvilinear_pos, uniform_pos = (
        ne.stress_layout(A, weighting=w) for w in ("curvilinear", "uniform")
    )
    assert 1 - ne.trustworthiness(A, curvilinear_pos) < 0.3 * (
        1 - ne.trustworthiness(A, uniform_pos)
    )


def test_duplicates_coincide_and_contribute_to_the_objective():
    G = nx.star_graph(3)
    nx.set_edge_attributes(G, 1, "length")
    G.add_edges_from([(1, 4), (4, 5)], length=0)
    pos = ne.stress_layout(G, scale=None)
    assert compute_distance(pos, 1, 5) == 0
    assert pos.report.objective == pytest.approx(
        compute_raw_stress(stack_positions(pos), compute_path_lengths(G), 2)
    )


@pytest.mark.parametrize("seed", range(3))
def test_ladder_has_no_crossing(seed):
    G = nx.ladder_graph(20)
    pos = ne.stress_layout(G, seed=seed)

    def is_straddled_by(edge, other):
        sides = [np.linalg.det([pos[edge[1]] - pos[edge[0]], pos[v] - pos[edge[0]]]) for v in other]
        return sides[0] * sides[1] < 0

    disjoint_pairs = [(a, b) for a, b in itertools.combinations(G.edges, 2) if not set(a) & set(b)]
    assert not any(is_straddled_by(a, b) and is_straddled_by(b, a) for a, b in disjoint_pairs)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("unit", [1e-9, 1, 500])
def test_pins_are_exact_and_set_the_unit(unit, weighting):
    G = nx.grid_2d_graph(5, 5)
    pins = {node: np.multiply(node, unit) for node in [(0, 0), (4, 0), (0, 4), (4, 4)]}
    pos = ne.stress_layout(G, pos=pins, fixed=pins, weighting=weighting)
    assert all(np.array_equal(pos[node], pins[node]) for node in pins)
    assert np.abs(stack_positions(pos) / unit - list(G)).max() < 0.4


def test_one_pin_at_the_origin_and_true_lengths():
    pos = ne.stress_layout(nx.path_graph(4), pos={1: (0, 0)}, fixed=[1])
    assert not pos[1].any()
    assert compute_distance(pos, 0, 3) == pytest.approx(3, rel=1e-3)
    pins = {0: (0, 0), 1: (5, 0)}
    pos = ne.stress_layout(nx.path_graph(3), pos=pins, fixed=pins, scale=None)
    # biased toward the path length 2 from node 0
    assert compute_distance(pos, 1, 2) == pytest.approx(1.4)


def test_free_components_take_the_unit_of_the_pins():
    G = nx.disjoint_union_all([nx.path_graph(3)] * 2)
    pins = {0: (0, 0), 2: (200, 0)}
    assert compute_distance(ne.stress_layout(G, pos=pins, fixed=pins), 3, 5) == pytest.approx(
        200, rel=0.01
    )


def test_result_stays_close_to_the_initial_positions():
    G = nx.Graph(nx.karate_club_graph().edges)
    old = {node: point[::-1] + 7 for node, point in ne.stress_layout(G).items()}
    G.add_edge(5, "new")
    pos = ne.stress_layout(G, pos=old, fixed=[])
    before = stack_positions(old) - 7
    after = stack_positions({node: pos[node] for node in old})
    assert np.corrcoef(before.ravel(), after.ravel())[0, 1] > 0.98


def test_recovers_from_coincident_initial_positions():
    G = nx.cycle_graph(8)
    assert ne.stress_layout(G, pos=dict.fromkeys(G, (0, 0))).report.stress < 0.03


def test_large_graph_uses_subquadratic_memory():
    G = nx.grid_2d_graph(150, 100)
    A = nx.to_scipy_sparse_array(G)
    ne.stress_layout(nx.petersen_graph())
    tracemalloc.start()
    pins = {0: (0, 0), 99: (0, 99), len(G) - 1: (149, 99)}
    pos = ne.stress_layout(A, pos=pins, fixed=pins)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * len(G) ** 2  # bytes
    assert pos.report.approximate
    assert np.linalg.norm(stack_positions(pos) - list(G), axis=1).mean() < 4


def test_unknown_weighting():
    with pytest.raises(ValueError, match="'sammon'"):
        ne.stress_layout(nx.path_graph(3), weighting="samon")
