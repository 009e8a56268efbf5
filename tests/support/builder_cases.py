"""Every builder with each kind of setting, and the comparison of two built graphs."""

from functools import partial

import networkx as nx

import nx_embed as ne

BUILDERS = {
    "union": partial(ne.knn_graph, k=3),
    "mutual": partial(ne.knn_graph, k=3, mutual=True),
    "directed": partial(ne.knn_graph, k=3, directed=True),
    "bridged": partial(ne.knn_graph, k=2, connect=True),
    "default k": ne.knn_graph,
    "epsilon": partial(ne.epsilon_graph, epsilon=1.0),
    "default epsilon": ne.epsilon_graph,
    "b-matching": partial(ne.b_matching_graph, b=2),
    "k-MST": partial(ne.k_mst_graph, k=3),
    "default k-MST": ne.k_mst_graph,
    "Min-k-ST": partial(ne.min_k_spanning_trees_graph, k=2),
    "k-EC": partial(ne.k_edge_connected_graph, k=3),
    "k-VC": partial(ne.k_vertex_connected_graph, k=3),
}


def assert_same_graph(H, expected):
    assert list(H) == list(expected)
    assert nx.to_dict_of_dicts(H) == nx.to_dict_of_dicts(expected)
    assert H.graph == expected.graph
