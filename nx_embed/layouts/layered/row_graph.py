"""A graph whose nodes have fixed y and move along x, on a grid, in the arrays that kernels read."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges

NODE_GAP = 2  # grid cells, so that a node can be centered over two adjacent nodes


class RowGraph(NamedTuple):
    """Nodes are sorted by y, and edges by their upper node. A level is the nodes of equal y.

    Attributes
    ----------
    y : in grid cells, rounded to float32.
    row_starts : the first node of each row, then n. A row is one level or several close ones.
    level_starts, level_ends : for each node, the range of nodes in its level.
    near_starts, near_ends : for each node, the range of nodes that must be `NODE_GAP` away in x.
    indptr, indices, weights : the CSR adjacency. The mean weight is 1.
    edge_indices : the edge of each CSR entry.
    edge_starts : the first edge whose upper node is at least v, for v in 0..n.
    scan_starts : for each node, the first edge that ends below its level.
    width : x is in 0..width.
    """

    y: Floats
    row_starts: Ints
    level_starts: Ints
    level_ends: Ints
    near_starts: Ints
    near_ends: Ints
    indptr: Ints
    indices: Ints
    weights: Floats
    edge_indices: Ints
    edge_starts: Ints
    scan_starts: Ints
    width: int


def find_row_starts(sorted_y: Floats, row_height: float) -> Ints:
    """Split `sorted_y` greedily into rows that span at most `row_height`."""
    ends = np.searchsorted(sorted_y, sorted_y + row_height, side="right")
    starts = [0]
    while starts[-1] < len(sorted_y):
        starts.append(ends[starts[-1]])
    return np.array(starts)


def sort_nodes(edges: Edges, y: Floats) -> tuple[Ints, Edges]:
    """Return the nodes in order of `y`, and the edges between their indices in that order."""
    nodes = np.argsort(y, kind="stable")
    indices = np.empty(edges.n, dtype=np.int64)
    indices[nodes] = np.arange(edges.n)
    weights = edges.values / edges.values.max(initial=0)
    return nodes, Edges.from_pairs(edges.n, indices[edges.u], indices[edges.v], weights)


def build_row_graph(edges: Edges, sorted_y: Floats, row_height: float, width: int) -> RowGraph:
    """Index the result of `sort_nodes`. All lengths are in grid cells."""
    y = (sorted_y - sorted_y[0]).astype(np.float32).astype(np.float64)
    level_ends = np.searchsorted(y, y, side="right")
    entries = np.argsort(np.concatenate([edges.v, edges.u]), kind="stable")
    edge_indices = entries % max(len(edges), 1)
    return RowGraph(
        y,
        find_row_starts(y, row_height),
        np.searchsorted(y, y),
        level_ends,
        np.searchsorted(y, y - row_height),
        np.searchsorted(y, y + row_height, side="right"),
        np.concatenate([[0], np.cumsum(edges.degrees)]),
        np.concatenate([edges.u, edges.v], dtype=np.int64)[entries],
        edges.values[edge_indices] * len(edges) / edges.values.sum(),
        edge_indices,
        np.searchsorted(edges.u, np.arange(edges.n + 1)),
        np.searchsorted(np.maximum.accumulate(edges.v), level_ends),
        width,
    )
