import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nx_embed.inputs.graph import read_lengths
from nx_embed.layouts.unfolding.overlong_edges import remove_overlong_edges
from tests.support.strategies import draw_connected_graph


@given(G=draw_connected_graph(2, 30), seed=st.integers(0, 2**16), orders=st.sampled_from([1, 3, 9]))
def test_only_edges_over_twice_their_path_in_the_tree_are_dropped(G, seed, orders):
    lengths = 10 ** np.random.default_rng(seed).uniform(0, orders, G.number_of_edges())
    nx.set_edge_attributes(G, dict(zip(G.edges, lengths, strict=True)), "length")
    paths = dict(nx.shortest_path_length(nx.minimum_spanning_tree(G, "length"), weight="length"))
    expected = [length for u, v, length in G.edges(data="length") if length <= 2 * paths[u][v]]
    assert sorted(remove_overlong_edges(read_lengths(G, "length").edges).values) == sorted(expected)
