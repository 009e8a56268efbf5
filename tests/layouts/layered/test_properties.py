"""Invariants of `layered_layout` on arbitrary graphs."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial.distance import pdist

import nx_embed as ne
from tests.support.drawing_metrics import count_crossings
from tests.support.strategies import draw_graph

SEEDS = st.integers(0, 2**16)
ALIGNMENTS = st.sampled_from(["horizontal", "vertical"])


def get_levels(pos):
    is_vertical = dict(pos.report.options)["align"] == "vertical"
    return {node: x if is_vertical else -y for node, (x, y) in pos.items()}


def count_strict_crossings(G, pos):
    """Count pairs whose endpoints lie clearly on both sides of each other's line."""

    def is_separating(a, b, c, d):
        x, y = pos[b] - pos[a]
        sides = [x * q - y * p for p, q in (pos[c] - pos[a], pos[d] - pos[a])]
        return min(sides) < -1e-9 and max(sides) > 1e-9

    pairs = itertools.combinations(G.edges, 2)
    return sum(is_separating(*e, *f) and is_separating(*f, *e) for e, f in pairs)


@st.composite
def draw_acyclic_graph(draw, max_nodes=12):
    G = draw(draw_graph(max_nodes))
    index = {node: i for i, node in enumerate(draw(st.permutations(list(G))))}
    H = nx.DiGraph()
    H.add_nodes_from(G)
    for edge in G.edges:
        H.add_edge(*sorted(edge, key=index.get), weight=draw(st.sampled_from([1, 1, 2, 7])))
    return H


@st.composite
def draw_multidigraph(draw, max_nodes):
    nodes = st.integers(0, draw(st.integers(1, max_nodes - 1)))
    return nx.MultiDiGraph(draw(st.lists(st.tuples(nodes, nodes), min_size=1, max_size=30)))


@st.composite
def draw_rooted_tree(draw):
    n = draw(st.integers(2, 60))
    rng = np.random.default_rng(draw(SEEDS))
    window = draw(st.sampled_from([2, 5, n]))
    return nx.DiGraph((int(rng.integers(max(i - window, 0), i)), i) for i in range(1, n))


@given(draw_acyclic_graph(), ALIGNMENTS, SEEDS)
def test_every_edge_of_an_acyclic_graph_points_forward(G, align, seed):
    pos = ne.layered_layout(G, align=align, seed=seed)
    levels = get_levels(pos)
    assert all(levels[u] < levels[v] for u, v in G.edges)
    assert pos.report.backward_edges == ()
    assert list(pos) == list(G)
    assert pdist(pos.to_numpy()).min(initial=1) > 0.01


@given(draw_acyclic_graph())
def test_the_weighted_edge_length_is_the_linear_programs_optimum(G):
    G = G.subgraph(node for c in nx.weakly_connected_components(G) for node in c if has_cycle(G, c))
    if G.edges:
        levels = get_levels(ne.layered_layout(G, scale=None))
        differences = nx.incidence_matrix(G, oriented=True).T
        weights = np.array([weight for _, _, weight in G.edges(data="weight")])
        optimum = linprog(weights @ differences, -differences, -np.ones(len(weights))).fun
        assert weights @ [levels[v] - levels[u] for u, v in G.edges] == pytest.approx(optimum)


def has_cycle(G, nodes):
    return G.subgraph(nodes).number_of_edges() >= len(nodes)


@given(draw_multidigraph(14), ALIGNMENTS, SEEDS)
def test_a_backward_edge_lies_on_a_cycle_and_is_reported(G, align, seed):
    pos = ne.layered_layout(G, align=align, seed=seed)
    levels = get_levels(pos)
    assert all(levels[u] != levels[v] for u, v in G.edges() if u != v)
    backward_edges = [(u, v) for u, v in G.edges() if levels[u] > levels[v]]
    assert sorted(pos.report.backward_edges) == sorted(backward_edges)
    assert all(nx.has_path(G, v, u) for u, v in backward_edges)


@given(draw_multidigraph(6), SEEDS)
def test_a_small_graph_has_the_fewest_backward_edges_possible(G, seed):
    minimum = min(
        sum(order.index(u) > order.index(v) for u, v in G.edges())
        for order in itertools.permutations(G)
    )
    assert len(ne.layered_layout(G, seed=seed).report.backward_edges) == minimum


@given(draw_rooted_tree(), st.sampled_from(["out", "in", "undirected", "mixed", "dated"]), SEEDS)
def test_a_tree_has_no_crossing(G, kind, seed):
    rng = np.random.default_rng(seed)
    layers = None
    if kind == "dated":
        layers = {0: 0}
        for parent, child in sorted(G.edges, key=max):
            layers[child] = layers[parent] + int(rng.integers(1, 9))
    elif kind == "mixed":
        G = nx.DiGraph(edge[:: rng.choice([1, -1])] for edge in G.edges)
    elif kind != "out":
        G = G.reverse() if kind == "in" else G.to_undirected()
    pos = ne.layered_layout(G, layers=layers, seed=seed, scale=None)
    assert count_crossings(G, pos) == pos.report.crossings == 0
    assert pos.report.backward_edges == ()
    assert pdist(pos.to_numpy()).min() > 1e-3


@given(draw_rooted_tree())
def test_parents_are_centered_and_equal_subtrees_look_alike(T):
    shuffled = nx.DiGraph()
    shuffled.add_nodes_from(("b", node) for node in reversed(list(T)))
    G = nx.compose(nx.relabel_nodes(T, lambda node: ("a", node)), shuffled)
    G.add_edges_from((("b", u), ("b", v)) for u, v in T.edges)
    G.add_edges_from([("root", ("a", 0)), ("root", "stem"), ("stem", ("b", 0))])
    pos = ne.layered_layout(G)
    for node in G:
        if xs := [pos[child][0] for child in G[node]]:
            assert pos[node][0] == pytest.approx((min(xs) + max(xs)) / 2, abs=1e-9)
    first, second = (
        sorted(tuple((pos[side, node] - pos[side, 0]).round(7)) for node in T) for side in "ab"
    )
    assert np.allclose(first, second, atol=1e-6)


@given(draw_graph(12), st.data(), ALIGNMENTS)
def test_given_numbers_are_to_scale_and_nodes_are_apart(G, data, align):
    values = st.sampled_from([1990, 1990.001, 1991, 1995, 2020]) | st.integers(1990, 2020)
    layers = {node: data.draw(values) for node in G}
    pos = ne.layered_layout(G, layers=layers, align=align, scale=None)
    points = pos.to_numpy()
    if len(G) > 1:  # a single node is at the center
        assert get_levels(pos) == layers
        assert pdist(points).min() > 0.05 * np.ptp(points, axis=0).max() / len(G) ** 0.5


@given(draw_graph(12), SEEDS)
def test_the_report_counts_the_crossings(G, seed):
    pos = ne.layered_layout(G, seed=seed)
    assert pos.report.crossings == count_strict_crossings(G, pos)


@given(draw_graph(12, max_components=1))
def test_an_undirected_graph_is_layered_from_its_center_unless_bipartite(G):
    levels = get_levels(ne.layered_layout(G, scale=None))
    if nx.is_bipartite(G) and not nx.is_tree(G):
        assert all({levels[u], levels[v]} == {0, 1} for u, v in G.edges)
    else:
        root = min(G, key=levels.get)
        assert root in nx.center(G)
        assert levels == nx.shortest_path_length(G, root)
