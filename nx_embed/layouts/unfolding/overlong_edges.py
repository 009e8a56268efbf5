"""Finds edges that are far longer than a path between their endpoints."""

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.paths import compute_hop_counts, compute_path_lengths

_MAX_LENGTH_RATIO = 2.0


def remove_overlong_edges(edges: Edges) -> Edges:
    """Remove edges that far exceed a path length, from a connected graph with positive lengths.

    As upper bounds they are redundant, and as exact lengths they are infeasible. If kept, they
    would determine the solvers' scale. Only paths in the minimum spanning tree are checked.
    """
    if not len(edges) or edges.values.max() <= 2 * _MAX_LENGTH_RATIO * edges.values.min():
        return edges
    tree_matrix = minimum_spanning_tree(edges.to_sparse()).tocoo()
    tree = Edges.from_pairs(edges.n, tree_matrix.row, tree_matrix.col, tree_matrix.data)
    depths: Floats = compute_path_lengths(tree, np.zeros(1, dtype=int))[0]
    ancestors = _find_lowest_common_ancestors(tree, edges.u, edges.v)
    path_lengths = depths[edges.u] + depths[edges.v] - 2 * depths[ancestors] + 1e-12 * depths.max()
    overlong = edges.values > _MAX_LENGTH_RATIO * path_lengths
    return edges.select_subset(~overlong) if overlong.any() else edges


def _find_lowest_common_ancestors(tree: Edges, u: Ints, v: Ints) -> Ints:
    """Return each pair's lowest common ancestor in `tree`, rooted at node 0, by binary lifting."""
    depths = compute_hop_counts(tree, 0)
    ancestor_tables = [breadth_first_order(tree.to_sparse(), 0)[1].clip(0)]
    while ancestor_tables[-1].any():
        ancestor_tables.append(ancestor_tables[-1][ancestor_tables[-1]])
    depth_difference = depths[u] - depths[v]
    u, v = np.where(depth_difference > 0, u, v), np.where(depth_difference > 0, v, u)
    for bit, ancestors in enumerate(ancestor_tables):
        u = np.where(np.abs(depth_difference) >> bit & 1, ancestors[u], u)
    for ancestors in reversed(ancestor_tables):
        differs = ancestors[u] != ancestors[v]
        u = np.where(differs, ancestors[u], u)
        v = np.where(differs, ancestors[v], v)
    return np.where(u == v, u, ancestor_tables[0][u])
