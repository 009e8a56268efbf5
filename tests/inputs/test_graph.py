import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse

from nx_embed.inputs.graph import (
    Graph,
    read_lengths,
    read_pattern,
    read_weights,
    read_weights_or_lengths,
)
from tests.support.strategies import draw_graph


def to_edge_dict(graph):
    edge_triples = zip(graph.edges.u, graph.edges.v, graph.edges.values, strict=True)
    return {(graph.nodes[u], graph.nodes[v]): value for u, v, value in edge_triples}


@given(draw_graph())
def test_every_form_of_a_graph_gives_its_edges(G):
    view = G.subgraph(list(G)[: 1 + len(G) // 3])
    for H in G, G.to_directed(), nx.MultiGraph(G), view:
        graph = read_weights(H, "weight")
        assert list(graph.nodes) == list(H)
        assert set(map(frozenset, to_edge_dict(graph))) == set(map(frozenset, H.edges()))
        assert (graph.edges.values == 1).all()


def test_parallel_weights_are_summed_and_parallel_lengths_take_the_minimum():
    G = nx.MultiGraph([(0, 1, {"x": 2}), (0, 1, {"x": 3}), (1, 2, {"x": 0}), (2, 2, {"x": 1})])
    assert to_edge_dict(read_weights(G, "x")) == {(0, 1): 5}
    assert to_edge_dict(read_lengths(G, "x")) == {(0, 1): 2, (1, 2): 0}
    assert to_edge_dict(read_pattern(G)) == {(0, 1): 1, (1, 2): 1}


def test_opposite_arcs_take_the_maximum_weight_and_the_minimum_length():
    G = nx.DiGraph([(0, 1, {"weight": 2}), (1, 0, {"weight": 3})])
    for graph_input in G, nx.to_numpy_array(G), nx.to_scipy_sparse_array(G):
        assert to_edge_dict(read_weights(graph_input, "weight")) == {(0, 1): 3}
        assert to_edge_dict(read_lengths(graph_input, "weight")) == {(0, 1): 2}


def test_a_missing_weight_is_one_but_a_missing_length_is_an_error():
    G = nx.Graph([("a", "b", {"x": 2}), ("b", "c")])
    assert to_edge_dict(read_weights(G, "x")) == {("a", "b"): 2, ("b", "c"): 1}
    with pytest.raises(ValueError, match=r"edge \('b', 'c'\) is missing"):
        read_lengths(G, "x")


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
def test_every_sparse_format(layout):
    A = nx.to_scipy_sparse_array(nx.cycle_graph(4)).asformat(layout)
    assert to_edge_dict(read_lengths(A, "length")) == dict.fromkeys(nx.cycle_graph(4).edges, 1)


def test_a_stored_zero_is_an_edge_as_a_length_but_not_as_a_weight():
    A = sparse.csr_array(([0.0, 2.0], ([0, 1], [1, 2])), shape=(3, 3))
    assert to_edge_dict(read_lengths(A, "length")) == {(0, 1): 0, (1, 2): 2}
    assert to_edge_dict(read_weights(A, "weight")) == {(1, 2): 2}
    assert A.nnz == 2


def test_a_frame_is_matched_by_label():
    frame = pd.read_csv(io.StringIO(",9,7,8\n7,0,0,2\n8,3,2,0\n9,0,0,3\n"), index_col=0)
    assert to_edge_dict(read_weights(frame, "weight")) == {(7, 8): 2, (8, 9): 3}


@pytest.mark.parametrize(
    ("G", "error", "message"),
    [
        (pd.DataFrame(np.eye(2), index=["a", "b"]), ValueError, "row 'a'"),
        (pd.DataFrame(np.eye(2), index=["a", "a"]), ValueError, "more than one row"),
        (np.array([[0, -1], [-1, 0]]), ValueError, r"edge \(0, 1\) is -1"),
        (np.array([[0, "x"], [1, 0]], dtype=object), ValueError, r"edge \(0, 1\) is 'x'"),
        (np.eye(2) * 1j, TypeError, "complex"),
        ({0: [1]}, TypeError, "not dict"),
    ],
)
def test_invalid_matrices_are_rejected(G, error, message):
    with pytest.raises(error, match=message):
        read_weights(G, "weight")


def test_parallel_weights_that_overflow_are_rejected():
    with pytest.raises(ValueError, match="rescale the weights"):
        read_weights(nx.MultiGraph([(0, 1, {"weight": 1e308})] * 2), "weight")


def test_signed_weights_are_summed_and_the_direction_of_larger_magnitude_is_used():
    G = nx.empty_graph(5, nx.MultiDiGraph)
    G.add_weighted_edges_from([(0, 1, 2), (1, 0, -1), (1, 0, -2), (1, 2, 3), (2, 1, -1)])
    G.add_weighted_edges_from([(2, 3, 1), (3, 2, -1), (3, 4, 0), (4, 0, -1), (0, 2, 1), (0, 2, -1)])
    graph = read_weights(G, "weight", signed=True)
    assert to_edge_dict(graph) == {(0, 1): -3, (1, 2): 3, (0, 4): -1}
    assert to_edge_dict(Graph(graph.nodes, graph.pattern)) == {
        tuple(sorted(edge)): 1 for edge in G.edges()
    }


def test_the_pattern_shares_arrays_and_omits_stored_zeros_of_a_matrix():
    graph = read_weights(nx.karate_club_graph(), "weight")
    assert graph.pattern.u is graph.edges.u
    assert set(graph.pattern.values) == {1}
    A = sparse.csr_array(([0.0, 2.0], ([0, 1], [1, 2])), shape=(3, 3))
    for graph in read_lengths(A, "length"), read_weights(A, "weight"), read_pattern(A):
        assert to_edge_dict(Graph(graph.nodes, graph.pattern)) == {(1, 2): 1}


@pytest.mark.parametrize(
    ("data", "weight", "length", "expected"),
    [
        ({"weight": -2, "length": 3}, "weight", "length", (-2, False)),
        ({"weight": -2, "length": 3}, None, "length", (3, True)),
        ({"length": 3}, "weight", "length", (3, True)),
        ({"length": 3}, "weight", None, (1, False)),
        ({"weight": 2, "km": 3}, "weight", "km", (3, True)),
        ({"calls": 2, "km": 3}, "calls", "km", (2, False)),
        ({"weight": 2}, None, "length", (1, False)),
        (-2, "weight", "length", (-2, False)),
        (-2, None, "length", (1, False)),
        (2, None, "weight", (2, True)),
        (2, "weight", "weight", (2, True)),
    ],
)
def test_precedence_is_weights_then_lengths_then_the_pattern(data, weight, length, expected):
    G = nx.Graph([(0, 1, data)]) if isinstance(data, dict) else data * (1 - np.eye(2))
    graph, are_lengths = read_weights_or_lengths(G, weight, length)
    assert (*graph.edges.values, are_lengths) == expected


@pytest.mark.parametrize("names", [("typo", "length"), ("weight", "typo")])
def test_an_attribute_that_no_edge_has_is_rejected(names):
    with pytest.raises(ValueError, match="no edge has the attribute 'typo'"):
        read_weights_or_lengths(nx.karate_club_graph(), *names)


def test_bsr_padding_zeros_are_not_edges():
    A = sparse.bsr_array(nx.to_numpy_array(nx.path_graph(4)), blocksize=(2, 2))
    assert to_edge_dict(read_lengths(A, "length")) == {(0, 1): 1, (1, 2): 1, (2, 3): 1}
