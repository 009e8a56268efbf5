"""Similar nodes: the nearest neighbors of each node in a layout."""

from collections.abc import Hashable, Iterable

import numpy as np

from nx_embed.inputs.arguments import check_size_limit, validate_count
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph
from nx_embed.inputs.node_keys import find_node_rows
from nx_embed.inputs.position_tables import to_position_dict
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.neighbors.euclidean import NearestPoints

_MAX_PAIR_COUNT = 50_000_000  # about 5 GB as lists of tuples


def nearest_nodes(
    pos: Positions, nodes: Iterable[Hashable] | None = None, k: int = 10
) -> dict[Hashable, list[tuple[Hashable, float]]]:
    """Each node's `k` most similar nodes, as ``{node: [(other, distance), ...]}``, nearest first.

    The search is exact, by Euclidean distance, and includes the node's neighbors in the graph. To
    rank the edges that a graph lacks, use `predict_links`.

    Parameters
    ----------
    pos : dict, DataFrame or array
        A position for each node, in any dimension. The nodes of an array are its row indices.
    nodes : iterable of nodes, optional
        The nodes to query; by default all. Their nearest nodes are found among all of `pos`.
    k : int
        The length of each list, or all other nodes if there are fewer.

    Examples
    --------
    >>> pos = {"a": (0, 0), "b": (3, 4), "c": (0, 1)}
    >>> ne.nearest_nodes(pos, ["a"], k=2)
    {'a': [('c', 1.0), ('b', 5.0)]}
    """
    k = validate_count(k, "k")
    pos = to_position_dict(pos)
    all_nodes = list(pos)
    points = read_positions(all_nodes, pos)
    n = len(all_nodes)
    rows = np.arange(n)
    if nodes is not None:
        rows = rows[find_node_rows(Graph(all_nodes, Edges.create_empty(n)), nodes, "nodes")]
    k = min(k, max(n - 1, 0))
    check_size_limit(
        _MAX_PAIR_COUNT,
        k * len(rows),
        operation="nearest_nodes",
        unit="pairs",
        alternative="Lower k.",
    )
    indices, distances = NearestPoints(points).find_neighbors(rows, k)
    labels = np.fromiter(all_nodes, dtype=object, count=n)
    return {
        node: list(zip(labels[row_indices], row_distances.tolist(), strict=True))
        for node, row_indices, row_distances in zip(labels[rows], indices, distances, strict=True)
    }
