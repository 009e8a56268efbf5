import networkx as nx

from nx_embed.inputs.contraction import contract_zero_edges
from nx_embed.inputs.graph import read_lengths


def test_one_huge_length_does_not_contract_typical_edges():
    G = nx.path_graph(6)
    nx.set_edge_attributes(G, dict(zip(G.edges, [1e-9, 1, 1, 1, 1e12], strict=True)), "length")
    assert contract_zero_edges(read_lengths(G, "length").edges).counts.tolist() == [2, 1, 1, 1, 1]
