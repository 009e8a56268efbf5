"""The order in which nodes are placed, outward from the center of the graph."""

import numpy as np

from nx_embed.arrays import Ints
from nx_embed.inputs.edges import Edges
from nx_embed.paths import compute_hop_counts
from nx_embed.runtime.compilation import kernel


def compute_placement_order(edges: Edges, max_support: int) -> Ints:
    """Return a traversal order that prefers nodes with more placed neighbors, to `max_support`."""
    order = np.empty(edges.n, dtype=np.int32)
    counters = np.zeros((2, max_support), np.int32), np.zeros(edges.n, np.int32)
    queues = np.empty((max_support, edges.n), np.int32)
    _fill_order(*edges.adjacency[:2], _find_central_node(edges), queues, *counters, order)
    return order


def _find_central_node(edges: Edges) -> int:
    """Return an approximate graph center, so that chains of simplices stay short."""
    nearest = farthest = compute_hop_counts(edges, 0)
    for sweep in range(4):
        distances = compute_hop_counts(edges, int(nearest.argmax()))
        nearest = np.minimum(nearest, distances) if sweep else distances
        farthest = np.maximum(farthest, distances) if sweep else distances
    return int(farthest.argmin())


@kernel
def _fill_order(
    indptr: Ints,
    indices: Ints,
    root: int,
    queues: Ints,
    queue_bounds: Ints,
    support: Ints,
    order: Ints,
) -> None:
    heads = queue_bounds[0]
    tails = queue_bounds[1]
    queues[0, 0] = root
    tails[0] = 1
    placed_count = 0
    while placed_count < len(order):
        level = len(queues) - 1
        while heads[level] == tails[level]:
            level -= 1
        node = queues[level, heads[level]]
        heads[level] += 1
        if support[node] < 0:
            continue
        support[node] = -1
        order[placed_count] = node
        placed_count += 1
        for slot in range(indptr[node], indptr[node + 1]):
            neighbor = indices[slot]
            if 0 <= support[neighbor] < len(queues):
                queues[support[neighbor], tails[support[neighbor]]] = neighbor
                tails[support[neighbor]] += 1
                support[neighbor] += 1
