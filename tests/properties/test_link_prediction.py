"""`predict_links` returns as many valid pairs as requested, in order, on any graph."""

import itertools

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import nx_embed as ne
from tests.support.link_metrics import group_by_source
from tests.support.strategies import draw_graph, draw_relabeled_graph


@st.composite
def draw_link_graph(draw):
    """A graph of any class, with loops, parallel edges and weights. Some can be trained on."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    kind = draw(st.sampled_from(["any", "any", "labeled sides", "unlabeled sides", "large"]))
    if kind == "any":
        G = draw(draw_graph())
    elif kind == "large":
        G = nx.gnm_random_graph(40, 160, seed=rng)
    else:
        sizes = draw(st.integers(1, 6)), draw(st.integers(1, 6))
        G = draw(draw_relabeled_graph(nx.bipartite.random_graph(*sizes, 0.5, seed=rng)))
        if kind == "labeled sides":
            sides = {node: int(index >= sizes[0]) for node, index in G.nodes(data="was")}
            nx.set_node_attributes(G, sides, "bipartite")
    H = draw(st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]))()
    H.add_nodes_from(G.nodes(data=True))
    weights = draw(st.sampled_from([[1], [0, 1, 2], [1e-200, 1, 1e200]]))
    for edge in [*G.edges, (next(iter(G)),) * 2]:
        for _ in range(rng.integers(1, 3)):
            H.add_edge(*edge[:: rng.choice([1, -1])], weight=rng.choice(weights))
    return H


def list_valid_pairs(G):
    """Return the ordered pairs that may be predicted."""
    pairs = [pair for pair in itertools.permutations(G, 2) if not G.has_edge(*pair)]
    if sides := nx.get_node_attributes(G, "bipartite"):
        return {(u, v) for u, v in pairs if sides[u] != sides[v]}
    simple = nx.Graph((u, v) for u, v in G.edges() if u != v)
    if not nx.is_bipartite(simple) or not nx.cycle_basis(simple):
        return set(pairs)
    hops = dict(nx.all_pairs_shortest_path_length(simple))
    return {(u, v) for u, v in pairs if hops.get(u, {}).get(v, 0) % 2}


def assert_valid_links(G, links):
    pairs = [(source, target) for source, target, _ in links]
    probabilities = [probability for *_, probability in links]
    assert set(pairs) <= list_valid_pairs(G)
    assert len(set(pairs if G.is_directed() else map(frozenset, pairs))) == len(pairs)
    assert probabilities == sorted(probabilities, reverse=True)
    assert all(0 <= probability <= 1 for probability in probabilities)


@given(draw_link_graph(), st.integers(1, 12) | st.just(10**9))
def test_the_whole_graph_gets_its_k_most_probable_valid_pairs(G, k):
    links = ne.predict_links(G, k=k)
    assert_valid_links(G, links)
    all_links = ne.predict_links(G, list(G), k=len(G))
    assert len(all_links) == len(list_valid_pairs(G)) // (1 if G.is_directed() else 2)
    assert [link[2] for link in links] == [link[2] for link in all_links[:k]]


@given(draw_link_graph(), st.integers(1, 12), st.sampled_from([0, 2, 20]), st.data())
def test_each_given_node_gets_k_valid_pairs(G, k, column_count, data):
    nodes = data.draw(st.lists(st.sampled_from(list(G)), unique=True))
    rows = np.random.default_rng(k).poisson(0.3, (len(G), column_count))
    vectors = dict(zip(G, rows, strict=True)) if column_count else None
    original = G.copy()
    links = ne.predict_links(G, nodes, k, vectors=vectors)
    assert_valid_links(G, links)
    targets = group_by_source(G, links)
    valid_sources = [source for source, _ in list_valid_pairs(G)]
    sources = [source for source, *_ in links]
    assert set(sources) <= set(nodes)
    for node in nodes:
        assert sources.count(node) <= k
        assert len(targets[node]) >= min(k, valid_sources.count(node))
    assert links == ne.predict_links(G, nodes, k, vectors=vectors)
    assert nx.utils.graphs_equal(G, original)
