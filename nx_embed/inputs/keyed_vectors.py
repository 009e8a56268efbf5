"""Input of the linear methods: the graph is optional and only supplies the node keys."""

from typing import Any

import networkx as nx

from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph, GraphLike, read_pattern
from nx_embed.inputs.vectors import read_labeled_vectors, read_node_vectors


def read_keyed_vectors(G: GraphLike | None, vectors: Any) -> tuple[Graph, Any]:
    """Return an edgeless graph of the keys, and one vector for each key."""
    if G is None:
        rows, labels = read_labeled_vectors(vectors)
        graph = Graph(
            range(rows.shape[0]) if labels is None else labels, Edges.create_empty(rows.shape[0])
        )
    else:
        source = G if isinstance(G, nx.Graph) else None
        nodes = read_pattern(G).nodes if source is None else list(G)
        graph = Graph(nodes, Edges.create_empty(len(nodes)), None, source)
        rows = read_node_vectors(graph, vectors)
    if graph.nodes and not rows.shape[1]:
        raise ValueError("the vectors have no columns")
    return graph, rows
