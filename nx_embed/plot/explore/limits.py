"""Rejects a graph that is too large for a browser, before its layout is computed."""

import networkx as nx
import numpy as np
from scipy import sparse

from nx_embed.inputs.graph import GraphLike
from nx_embed.inputs.square_tables import read_dense_matrix
from nx_embed.plot.style.edge_table import read_edge_table

MAX_NODE_COUNT = 1_000_000
MAX_EDGE_COUNT = 2_000_000


def validate_graph_size(G: GraphLike) -> None:
    node_count, edge_count = _count_graph(G) if isinstance(G, nx.Graph) else _count_matrix(G)
    if node_count > MAX_NODE_COUNT or edge_count > MAX_EDGE_COUNT:
        raise ValueError(
            f"explore takes at most {MAX_NODE_COUNT:,} nodes and {MAX_EDGE_COUNT:,} edges, but G "
            f"has {node_count:,} nodes and at least {edge_count:,} edges; "
            "pass a subgraph, or use plot.draw"
        )


def _count_graph(G: nx.Graph) -> tuple[int, int]:
    """Return the node and edge counts. Parallel edges count once, since they are summed."""
    arc_count = sum(len(neighbors) for _, neighbors in G.adjacency())
    if G.is_directed():
        return len(G), arc_count
    return len(G), (arc_count + sum(1 for _ in nx.nodes_with_selfloops(G))) // 2


def _count_matrix(matrix: GraphLike) -> tuple[int, int]:
    """Return the node count, and an edge count that is exact enough to compare with the limit."""
    if sparse.issparse(matrix):
        node_count = matrix.shape[0]
        entry_count = matrix.count_nonzero()
    else:
        values = read_dense_matrix(matrix)[1]
        node_count = len(values)
        entry_count = np.count_nonzero(values) - np.count_nonzero(np.isnan(values))
    min_edge_count = max(int(entry_count) - node_count, 0) // 2
    if min_edge_count <= MAX_EDGE_COUNT < entry_count:  # the symmetry of the matrix decides
        weights = read_edge_table(matrix, ..., None).arcs.values
        return node_count, int(np.count_nonzero(weights))
    return node_count, min_edge_count
