"""Solves the quotient graph, with one node per class of adjacent twins, as in a clique."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.rules.rule import compute_squared_radii
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.twins import find_twin_classes
from nx_embed.neighbors.pairs import find_nearest_non_neighbors


def solve_on_quotient(edges: Edges, solve: Callable[[Edges], Floats | None]) -> Floats | None:
    """Return points that are exact under the knn rule, given `solve` for any connected graph.

    `solve` receives the nodes in reverse Cuthill-McKee order, for cache locality on large graphs.
    """
    class_labels = find_twin_classes(edges, adjacent=True)
    if not class_labels.any():
        return np.linspace(-1, 1, edges.n)[:, None]
    # reduction too small
    if 2 * len(quotient := _contract_nodes(edges, class_labels)) > len(edges):
        class_labels = np.arange(edges.n)
        quotient = edges
    ranks = np.argsort(reverse_cuthill_mckee(quotient.to_sparse(), symmetric_mode=True))
    class_labels = ranks[class_labels]
    quotient = _contract_nodes(quotient, ranks)
    points = solve(quotient)
    if points is None or quotient.n == edges.n:
        return None if points is None else points[class_labels]
    # Space twins along the last axis, by offsets too small to violate any constraint.
    order = np.argsort(class_labels, kind="stable")
    counts = np.bincount(class_labels)
    centered_indices = np.argsort(order) - (np.cumsum(counts) - (counts + 1) / 2)[class_labels]
    expanded_points = points[class_labels]
    expanded_points[:, -1] += (
        centered_indices / counts[class_labels] * _compute_min_slack(quotient, points) / 3
    )
    return expanded_points


def _contract_nodes(edges: Edges, class_labels: Ints) -> Edges:
    return Edges.from_pairs(
        int(class_labels.max()) + 1,
        class_labels[edges.u],
        class_labels[edges.v],
        np.ones(len(edges)),
    )


def _compute_min_slack(edges: Edges, points: Floats) -> float:
    """Return the minimum gap between a node's farthest neighbor and its nearest non-neighbor."""
    (indptr, indices, _) = edges.adjacency
    counts = np.ones(edges.n, dtype=np.int64)
    squared_radii = compute_squared_radii(indptr, indices, points)
    nodes, _, squared_distances = find_nearest_non_neighbors(
        indptr, indices, points, squared_radii + np.inf, counts
    )
    return float((np.sqrt(squared_distances) - np.sqrt(squared_radii[nodes])).min())
