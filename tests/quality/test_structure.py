import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import nx_embed as ne
from tests.support.naive_rules import (
    RULES,
    UserKnnRule,
    adapt_to_rule,
    get_edge_set,
    reconstruct_edges,
    sum_squared_lengths,
)
from tests.support.strategies import draw_graph_with_positions


@pytest.mark.parametrize("rule", RULES)
@given(placed=draw_graph_with_positions())
def test_both_functions_agree_with_the_naive_rule(rule, placed):
    G = adapt_to_rule(placed[0], rule)
    pos = placed[1]
    expected_edges = reconstruct_edges(G, pos, rule)
    reconstructed = ne.reconstruct(G, pos, rule=rule)
    assert list(reconstructed) == list(G)
    assert ne.is_structure_preserving(G, pos, rule=rule) == (expected_edges == get_edge_set(G))
    assert (get_edge_set(reconstructed) == get_edge_set(G)) == (expected_edges == get_edge_set(G))
    if any((point != point.round()).any() for point in pos.values()):  # no ties to break
        assert get_edge_set(reconstructed) == expected_edges
    elif rule != "knn":
        assert sum_squared_lengths(get_edge_set(reconstructed), pos) == pytest.approx(
            sum_squared_lengths(expected_edges, pos)
        )


@pytest.mark.parametrize("rule", ["epsilon", "spanning_tree"])
@pytest.mark.parametrize("dim", [2, 12])
def test_reconstruct_finds_edges_between_distant_clusters(rule, dim):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(150, dim)) * np.repeat([0.001, 0.1, 1], 50)[:, None]
    pos = dict(enumerate(points + np.repeat([0, 10, 30], 50)[:, None]))
    G = adapt_to_rule(nx.gnm_random_graph(150, 900, seed=0), rule)
    reconstructed = ne.reconstruct(G, pos, rule=rule)
    assert get_edge_set(reconstructed) == reconstruct_edges(G, pos, rule)
    assert ne.is_structure_preserving(reconstructed, pos, rule=rule)


@pytest.mark.parametrize("rule", RULES)
def test_distance_tie_is_not_structure_preserving(rule):
    square = dict(enumerate(np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]])))
    G = nx.Graph([(0, 1), (2, 3)])
    assert not ne.is_structure_preserving(G, square, rule=rule)
    assert not ne.is_structure_preserving(G, dict.fromkeys(G, np.ones(2)), rule=rule)
    for unit in 1e-12, 1, 1e12:
        stretched = {node: unit * point * [1, 1.00001] for node, point in square.items()}
        assert ne.is_structure_preserving(G, stretched, rule=rule)


@pytest.mark.parametrize("rule", RULES)
def test_long_sparse_path_allocates_no_dense_matrix(rule):
    n = 30_000
    matrix = nx.to_scipy_sparse_array(nx.path_graph(n))
    pos = dict(enumerate(np.arange(float(n))[:, None]))
    assert ne.is_structure_preserving(matrix, pos, rule=rule)
    pos[5], pos[20] = pos[20], pos[5]
    assert not ne.is_structure_preserving(matrix, pos, rule=rule)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("n", [0, 1, 3])
def test_graphs_without_edges_are_always_recovered(rule, n):
    G = nx.empty_graph(n)
    assert ne.is_structure_preserving(G, dict.fromkeys(G, (0, 0)), rule=rule)
    assert nx.utils.graphs_equal(ne.reconstruct(G, dict.fromkeys(G, (0, 0)), rule=rule), G)


def test_direction_self_loops_and_parallel_edges_are_ignored():
    G = nx.MultiDiGraph([("a", 1), (1, "a"), (1, 1), (1, (2,)), (1, (2,))])
    assert ne.is_structure_preserving(G, {"a": [0], 1: [1], (2,): [2]}, rule="spanning_tree")


def test_custom_rule_is_applied():
    G = nx.cycle_graph(6)
    assert ne.is_structure_preserving(G, nx.circular_layout(G), rule=UserKnnRule())
    line = {node: [node**1.1] for node in G}
    custom_result = ne.reconstruct(G, line, rule=UserKnnRule())
    assert get_edge_set(custom_result) == get_edge_set(ne.reconstruct(G, line)) != get_edge_set(G)


def test_errors_name_the_cause():
    G = nx.cycle_graph("abcd")
    pos = nx.circular_layout(G)
    with pytest.raises(nx.NetworkXError, match=r"'a', 'b'.* cycle"):
        ne.reconstruct(G, pos, rule="spanning_tree")
    with pytest.raises(ValueError, match="'b_matching'"):
        ne.reconstruct(G, pos, rule="mst")
    for invalid_rule in None, UserKnnRule:
        with pytest.raises(TypeError, match="comparisons"):
            ne.reconstruct(G, pos, rule=invalid_rule)

    class UnknownNodeRule(UserKnnRule):
        def connect(self, G, pos):
            return [("a", "z")]

    with pytest.raises(ValueError, match=r"connect\(\) gave \('a', 'z'\)"):
        ne.reconstruct(G, pos, rule=UnknownNodeRule())
