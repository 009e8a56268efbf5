import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import nx_embed as ne
from tests.support.strategies import draw_graph_with_positions


def find_nearest_nodes(G, pos, node):
    """Return the degree(node) nearest nodes, breaking ties in favor of non-neighbors."""
    others = [other for other in G if other != node]
    others.sort(key=lambda other: (round(math.dist(pos[node], pos[other]), 9), other in G[node]))
    return set(others[: G.degree(node)])


@given(draw_graph_with_positions())
def test_recall_matches_its_definition(placed):
    G, pos = placed
    node_recalls = [
        len(find_nearest_nodes(G, pos, v) & set(G[v])) / G.degree(v) for v in G if G.degree(v)
    ]
    assert ne.neighbor_recall(G, pos) == pytest.approx(np.mean(node_recalls) if node_recalls else 1)


@given(draw_graph_with_positions())
def test_gari_matches_its_definition(placed):
    G, pos = placed
    n = len(G)
    agreement_count = sum(n - 1 - len(find_nearest_nodes(G, pos, v) ^ set(G[v])) for v in G)
    expected_agreement = sum(n - 1 + 2 * k * (k - n + 1) / max(n - 1, 1) for _, k in G.degree)
    normalizer = n * (n - 1) - expected_agreement
    assert ne.gari(G, pos) == pytest.approx(
        (agreement_count - expected_agreement) / normalizer if normalizer else 1
    )


def test_recall_matches_its_definition_on_a_large_lattice_of_ties():
    G = nx.barabasi_albert_graph(600, 3, seed=0)
    pos = dict(enumerate(np.random.default_rng(0).integers(6, size=(600, 2))))
    node_recalls = [len(find_nearest_nodes(G, pos, v) & set(G[v])) / G.degree(v) for v in G]
    assert ne.neighbor_recall(G, pos) == pytest.approx(np.mean(node_recalls))


def test_coincident_positions_have_zero_recall():
    G = nx.cycle_graph(20_000)
    assert ne.neighbor_recall(G, dict.fromkeys(G, (0, 0))) == 0


@pytest.mark.parametrize("score", [ne.neighbor_recall, ne.gari, ne.stress])
@pytest.mark.parametrize(
    ("pos", "message"),
    [
        ({0: (0, 0), 1: (1, 0)}, "no position for node 2"),
        ({0: (0, 0), 1: (1, 0), 2: (1,)}, "node 2"),
        ({0: (0, 0), 1: (np.inf, 0), 2: (1, 1)}, "node 1"),
    ],
)
def test_bad_positions_name_the_node(score, pos, message):
    with pytest.raises(ValueError, match=message):
        score(nx.path_graph(3), pos)
