"""Graph builders: each constructs a graph from vectors, with a `length` on every edge."""

from nx_embed.connectivity.builders.connected import (
    k_edge_connected_graph,
    k_mst_graph,
    k_vertex_connected_graph,
    min_k_spanning_trees_graph,
)
from nx_embed.connectivity.builders.custom import from_vectors
from nx_embed.connectivity.builders.incremental import add_points
from nx_embed.connectivity.builders.near import epsilon_graph, knn_graph
from nx_embed.connectivity.builders.regular import b_matching_graph

__all__ = [
    "add_points",
    "b_matching_graph",
    "epsilon_graph",
    "from_vectors",
    "k_edge_connected_graph",
    "k_mst_graph",
    "k_vertex_connected_graph",
    "knn_graph",
    "min_k_spanning_trees_graph",
]
