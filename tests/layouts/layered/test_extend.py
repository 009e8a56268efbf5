"""`extend_layout` of a layered layout."""

import pickle
from datetime import date

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import nx_embed as ne
from tests.support.strategies import draw_graph


@given(draw_graph(), st.data(), st.sampled_from(["undirected", "acyclic", "cyclic", "dated"]))
def test_old_nodes_stay_and_new_ones_are_distinct(G, data, kind):
    index = {node: i for i, node in enumerate(G)}
    nx.set_node_attributes(G, {node: data.draw(st.integers(0, 5)) for node in G}, "year")
    if kind in ("acyclic", "cyclic"):
        G = G.to_directed()
        G.remove_edges_from(
            [
                (u, v)
                for u, v in G.edges
                if index[u] > index[v] and (kind == "acyclic" or data.draw(st.booleans()))
            ]
        )
    old_nodes = list(G)[: data.draw(st.integers(1, len(G)))]
    align = data.draw(st.sampled_from(["horizontal", "vertical"]))
    layers = "year" if kind == "dated" else None
    old = ne.layered_layout(G.subgraph(old_nodes), layers=layers, align=align)
    pos = ne.extend_layout(G, pickle.loads(pickle.dumps(old)))
    assert list(pos) == list(G)
    assert all(np.array_equal(pos[node], old[node]) for node in old)
    assert pdist(pos.to_numpy()).min(initial=1) > 1e-3
    assert pos.report.method == "layered"
    if kind == "acyclic":
        axis, sign = (0, 1) if align == "vertical" else (1, -1)
        assert all(sign * pos[u][axis] < sign * pos[v][axis] for u, v in G.edges)
        assert pos.report.backward_edges == ()


def test_new_nodes_go_above_between_and_below_the_old_ones():
    G = nx.DiGraph(["ab", "ac", "bd", "cd"])
    old = ne.layered_layout(G, scale=None)
    G.add_edges_from(["za", "ax", "xd", "dy", "bp", "pq", "qd"])
    pos = ne.extend_layout(G, old)
    levels = [-pos[node][1] for node in "zxypq"]
    assert levels == pytest.approx([-1, 1, 3, 4 / 3, 5 / 3])
    assert pos["x"][1] == pos["b"][1]
    assert pos.report.crossings == 0


def test_new_dates_are_on_the_old_scale():
    G = nx.path_graph(6, nx.DiGraph)
    days = [10, 12, 20, 15, 2, 30]
    nx.set_node_attributes(G, {node: date(2024, 1, day) for node, day in enumerate(days)}, "date")
    old = ne.layered_layout(G.subgraph(range(3)), layers="date", align="vertical")
    x = ne.extend_layout(G, old).to_numpy()[:, 0]
    assert 10 + 2 * (x - x[0]) / (x[1] - x[0]) == pytest.approx(days)
    G.add_edge(5, "undated")
    with pytest.raises(ValueError, match="no value for node 'undated'"):
        ne.extend_layout(G, old)


def test_a_bipartite_graph_keeps_two_layers():
    G = nx.complete_bipartite_graph(3, 4)
    old = ne.layered_layout(G)
    G.add_edges_from([(0, "a"), ("a", "b"), (6, "c"), ("d", "e")])
    pos = ne.extend_layout(G, old)
    assert all({pos[u][1], pos[v][1]} == {old[0][1], old[6][1]} for u, v in G.edges)


def test_many_new_leaves_keep_the_old_gap():
    G = nx.balanced_tree(3, 2, nx.DiGraph)
    old = ne.layered_layout(G)
    G.add_edges_from((2, ("leaf", i)) for i in range(30))
    pos = ne.extend_layout(G, old)
    assert {pos["leaf", i][1] for i in range(30)} == {old[12][1]}
    assert pdist(pos.to_numpy()).min() > 0.99 * pdist(old.to_numpy()).min()
