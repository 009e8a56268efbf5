"""Initial orders of the rows: a traversal of a spanning tree, improved by barycenter sweeps."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.layouts.layered.row_graph import NODE_GAP, RowGraph
from nx_embed.layouts.layered.sorting import sort_by_key
from nx_embed.runtime.compilation import kernel

_TIE_BREAKER = 1e-3


@kernel
def order_by_spanning_tree(graph: RowGraph, root: int, keys: Floats, x: Floats) -> None:
    """Give each subtree of a breadth-first tree its own interval of `x`. `keys` order siblings."""
    n = len(x)
    indptr = graph.indptr
    indices = graph.indices
    parents = np.empty(n, np.int64)
    queue = np.empty(n, np.int64)
    sizes = np.empty(n)
    cursors = np.empty(n)
    for node in range(n):
        parents[node] = -1
        sizes[node] = graph.width / n
    parents[root] = root
    queue[0] = root
    queue_size = 1
    for index in range(n):
        node = queue[index]
        first_child = queue_size
        for entry in range(indptr[node], indptr[node + 1]):
            if parents[indices[entry]] < 0:
                parents[indices[entry]] = node
                queue[queue_size] = indices[entry]
                queue_size += 1
        sort_by_key(queue, first_child, queue_size, keys)
    for index in range(n - 1, 0, -1):
        sizes[parents[queue[index]]] += sizes[queue[index]]
    cursors[root] = 0.0
    x[root] = graph.width / 2
    for index in range(1, n):
        node = queue[index]
        cursors[node] = cursors[parents[node]]
        cursors[parents[node]] += sizes[node]
        x[node] = cursors[node] + sizes[node] / 2


@kernel
def run_barycenter_sweeps(
    graph: RowGraph, x: Floats, order: Ints, ahead_weights: Floats, parity: int
) -> None:
    """Move each row to its neighbors' mean `x`, in alternate directions.

    `ahead_weights` has, for each sweep, the relative weight of the rows that it has yet to visit.
    """
    y = graph.y
    indptr = graph.indptr
    indices = graph.indices
    weights = graph.weights
    row_count = len(graph.row_starts) - 1
    min_height = y[-1] / row_count + 1
    buffer = np.empty(len(x))
    for sweep in range(len(ahead_weights)):
        is_upward = (sweep + parity) % 2 == 1
        for step in range(row_count):
            row = row_count - 1 - step if is_upward else step
            begin = graph.row_starts[row]
            end = graph.row_starts[row + 1]
            for node in range(begin, end):
                total = 0.0
                total_weight = 0.0
                for entry in range(indptr[node], indptr[node + 1]):
                    other = indices[entry]
                    weight = (weights[entry] + 1e-9) / (abs(y[other] - y[node]) + min_height)
                    if (other < node) == is_upward:
                        weight *= ahead_weights[sweep]
                    if indptr[other + 1] - indptr[other] == 1:  # a leaf follows its neighbor
                        weight *= _TIE_BREAKER
                    total += weight * x[other]
                    total_weight += weight
                x[node] += (1 - _TIE_BREAKER) * (total / total_weight - x[node])
            spread_row(x, order, begin, end, graph.width, is_upward, buffer)


@kernel
def spread_row(
    x: Floats, order: Ints, begin: int, end: int, width: int, rounds_up: bool, buffer: Floats
) -> None:
    """Move a row's nodes to cells `NODE_GAP` apart: the mean of pushing right and pushing left."""
    sort_by_key(order, begin, end, x)
    limit = -np.inf
    for index in range(begin, end):
        limit = max(limit + NODE_GAP, x[order[index]])
        buffer[index] = limit
    limit = np.inf
    for index in range(end - 1, begin - 1, -1):
        limit = min(limit - NODE_GAP, x[order[index]])
        cell = int((limit + buffer[index]) / 2 + (0.51 if rounds_up else 0.49))
        cell = max(cell, NODE_GAP * (index - begin))
        x[order[index]] = min(cell, width - NODE_GAP * (end - 1 - index))
