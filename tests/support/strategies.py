"""Hypothesis strategies for graphs with the features that break layouts."""

import itertools

import networkx as nx
import numpy as np
from hypothesis import strategies as st

LABEL_FACTORIES = [
    lambda i: i,
    lambda i: -1 - i,
    lambda i: f"node {i}",
    lambda i: (i, "x"),
    lambda i: i + 0.5,
    lambda i: frozenset({i}),
]


@st.composite
def draw_connected_graph(draw, min_nodes=2, max_nodes=12):
    """A tree or a clique on 0..n-1, with extra edges, perhaps a hub, and perhaps twins."""
    n = draw(st.integers(min_nodes, max_nodes))
    twin_count = draw(st.integers(0, min(3, max(n - 2, 0))))
    core_size = n - twin_count
    G = nx.empty_graph(core_size)
    G.add_edges_from((node, draw(st.integers(0, node - 1))) for node in range(1, core_size))
    pairs = list(itertools.combinations(range(core_size), 2))
    shape = draw(st.sampled_from(["tree", "sparse", "sparse", "hub", "clique"]))
    if shape == "clique":
        G.add_edges_from(pairs)
    elif shape == "hub":
        G.add_edges_from((0, node) for node in range(1, core_size))
    elif shape == "sparse" and pairs:
        G.add_edges_from(draw(st.lists(st.sampled_from(pairs), max_size=2 * core_size)))
    for twin in range(core_size, n):
        original = draw(st.integers(0, twin - 1))
        G.add_edges_from([(twin, other) for other in G[original]])
        if draw(st.booleans()):
            G.add_edge(twin, original)
    return G


@st.composite
def draw_graph(draw, max_nodes=9, max_components=3):
    """Any simple graph: components, isolated nodes, unsortable node types, in shuffled order."""
    components = draw(
        st.lists(draw_connected_graph(1, max_nodes), min_size=1, max_size=max_components)
    )
    return draw(draw_relabeled_graph(nx.disjoint_union_all(components)))


@st.composite
def draw_large_graph(draw):
    """Like `draw_graph`, with one component of 20 to 40 nodes, often exactly 40."""
    large_component = draw(draw_connected_graph(draw(st.sampled_from([40, 20])), 40))
    return draw(
        draw_relabeled_graph(nx.disjoint_union(large_component, draw(draw_connected_graph(1, 5))))
    )


@st.composite
def draw_relabeled_graph(draw, G):
    """A copy of G with new labels and node order. Node attribute "was" is the label in G."""
    order = draw(st.permutations(list(G)))
    labels = {node: draw(st.sampled_from(LABEL_FACTORIES))(i) for i, node in enumerate(order)}
    H = nx.Graph()
    H.add_nodes_from((labels[node], {"was": node}) for node in order)
    H.add_edges_from((labels[u], labels[v], data) for u, v, data in G.edges(data=True))
    return H


@st.composite
def draw_graph_with_positions(draw):
    """A graph and positions, in half the cases on a small lattice with many distance ties."""
    G = draw(draw_graph())
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    shape = (len(G), draw(st.integers(1, 3)))
    points = rng.integers(3, size=shape) if draw(st.booleans()) else rng.normal(size=shape)
    return G, dict(zip(G, points.astype(float), strict=True))
