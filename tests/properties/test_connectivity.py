"""Builder invariants on degenerate point sets, checked against brute-force definitions."""

from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networkx.algorithms.connectivity import local_edge_connectivity, local_node_connectivity
from scipy.spatial.distance import pdist, squareform

import nx_embed as ne
from nx_embed.connectivity.builders.connected import RULES
from tests.support import builder_oracles as oracles
from tests.support.builder_cases import BUILDERS, assert_same_graph
from tests.support.builder_oracles import draw_point_set

REFERENCE_BUILDERS = {
    ne.k_mst_graph: oracles.build_k_mst,
    ne.min_k_spanning_trees_graph: oracles.build_min_k_spanning_trees,
    ne.k_edge_connected_graph: partial(
        oracles.build_greedy_k_connected, connectivity=local_edge_connectivity
    ),
    ne.k_vertex_connected_graph: partial(
        oracles.build_greedy_k_connected, connectivity=local_node_connectivity
    ),
}
parametrize_connected_builders = pytest.mark.parametrize(
    "builder", REFERENCE_BUILDERS, ids=lambda f: f.__name__
)
small_k = st.integers(1, 4)


def compute_distances(X):
    return squareform(pdist(X))


def get_validated_edges(H, D):
    """Assert that the nodes and edge lengths of `H` match `D`, and return its edge set."""
    assert list(H) == list(range(len(D)))
    assert all(length == D[u, v] for u, v, length in H.edges(data="length"))
    return set(H.edges)


@given(
    draw_point_set(2, 80), small_k, st.sampled_from(["union", "mutual", "directed"]), st.booleans()
)
def test_knn_joins_each_point_to_its_k_nearest(X, k, kind, connect):
    D = compute_distances(X)
    k = min(k, len(X) - 1)
    expected = arcs = oracles.find_nearest_arcs(D, k)
    if kind != "directed":
        expected = {(min(arc), max(arc)) for arc in arcs if kind == "union" or arc[::-1] in arcs}
    if connect:
        bridges = oracles.build_spanning_forest(oracles.sort_pairs(D), existing_edges=expected)
        expected = expected | bridges | {pair[::-1] for pair in bridges if kind == "directed"}
    H = ne.knn_graph(X, k, mutual=kind == "mutual", directed=kind == "directed", connect=connect)
    assert get_validated_edges(H, D) == expected
    if kind == "directed":
        assert {(u, v) for v in H for u in H.pred[v] if H.pred[v][u] is H[u][v]} == expected


@given(draw_point_set(2, 120), st.floats(0, 1))
def test_epsilon_joins_every_pair_within_it(X, share):
    D = compute_distances(X)
    epsilon = np.quantile(D, share, method="lower")
    expected = {pair for pair in oracles.sort_pairs(D) if D[pair] <= epsilon}
    assert get_validated_edges(ne.epsilon_graph(X, epsilon), D) == expected


@given(draw_point_set())
def test_default_epsilon_is_the_minimum_that_connects(X):
    H = ne.epsilon_graph(X)
    D = compute_distances(X)
    assert nx.is_connected(H)
    assert H.graph["nx_embed_epsilon"] == max(D[pair] for pair in oracles.build_k_mst(D, 1))


@parametrize_connected_builders
@given(X=draw_point_set(2, 22), k=small_k)
def test_connected_builders_equal_their_definitions(builder, X, k):
    D = compute_distances(X)
    k = min(k, len(X) // 2)
    assert get_validated_edges(builder(X, k), D) == REFERENCE_BUILDERS[builder](D, k)


@parametrize_connected_builders
@given(X=draw_point_set(8, 40), k=small_k)
def test_connected_builders_are_k_edge_connected(builder, X, k):
    assert nx.edge_connectivity(builder(X, k)) >= k


@given(draw_point_set(8, 40), small_k)
def test_k_vc_is_k_vertex_connected(X, k):
    assert nx.node_connectivity(ne.k_vertex_connected_graph(X, k)) >= k


@given(draw_point_set(8, 40), small_k)
def test_min_k_spanning_trees_have_the_edges_of_k_trees(X, k):
    assert ne.min_k_spanning_trees_graph(X, k).number_of_edges() == k * (len(X) - 1)


@given(draw_point_set(8, 300), small_k)
def test_k_ec_contains_knn_and_is_a_subgraph_of_the_other_graphs(X, k):
    k_ec_edges = set(ne.k_edge_connected_graph(X, k).edges)
    assert set(ne.knn_graph(X, k).edges) <= k_ec_edges
    for builder in REFERENCE_BUILDERS:
        builder_edges = set(builder(X, k).edges)
        assert k_ec_edges == builder_edges if k == 1 else k_ec_edges <= builder_edges


@parametrize_connected_builders
@given(X=draw_point_set(40, 300), k=small_k)
def test_candidate_pairs_give_the_same_edges_as_all_pairs(builder, X, k):
    """For inputs too large for the oracles, run the selection rule they verify on all pairs."""
    D = compute_distances(X)
    u, v = np.triu_indices(len(X), 1)
    order = np.argsort(D[u, v], kind="stable")
    u, v = u[order], v[order]
    selected = RULES[builder.__name__](len(X), k, u, v).accepted_mask
    assert get_validated_edges(builder(X, k), D) == set(zip(u[selected], v[selected], strict=True))


@given(draw_point_set(4, 8), small_k)
def test_min_k_spanning_trees_have_minimum_total_length(X, k):
    k = min(k, len(X) // 2)
    min_length = oracles.compute_min_spanning_trees_length(compute_distances(X), k)
    assert ne.min_k_spanning_trees_graph(X, k).size("length") == pytest.approx(min_length, rel=1e-9)


@given(draw_point_set(2, 40), st.integers(1, 6))
def test_b_matching_is_the_minimum_cost_regular_graph(X, b):
    X = X[: len(X) // 2 * 2] if b % 2 else X
    D = compute_distances(X)
    b = min(b, len(X) - 1)
    H = ne.b_matching_graph(X, b)
    assert {degree for _, degree in H.degree} == {b}
    min_cost = oracles.compute_min_b_matching_cost(D**2, b)
    assert sum(D[edge] ** 2 for edge in get_validated_edges(H, D)) == pytest.approx(
        min_cost, rel=1e-9
    )


@pytest.mark.parametrize("build", BUILDERS.values(), ids=BUILDERS)
@given(X=draw_point_set(8, 90), shares=st.lists(st.floats(0.3, 1), min_size=1, max_size=3))
def test_add_points_equals_a_full_rebuild(build, X, shares):
    sizes = sorted(max(4, int(fraction * len(X))) for fraction in shares)
    H = build(X[: sizes[0]])
    for old_count, new_count in zip(sizes, [*sizes[1:], len(X)], strict=True):
        ne.add_points(H, X[:old_count], X[old_count:new_count])
    assert_same_graph(H, build(X))
