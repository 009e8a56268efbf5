"""The knn rule: each node's neighbors are its nearest points."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.rules.rule import Rule, compute_non_neighbor_quota, compute_squared_radii
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.pairs import find_nearest_non_neighbors
from nx_embed.neighbors.ranking import find_degree_neighbors
from nx_embed.sdp.constraints import THRESHOLD, Constraints


class KnnRule(Rule):
    def reconstruct_edges(self, points: Floats) -> Edges:
        tails = np.repeat(np.arange(self.edges.n), self.edges.degrees)
        heads = find_degree_neighbors(self.edges, points).points
        return Edges.from_pairs(self.edges.n, tails, heads, np.ones(len(tails)))

    def find_constraints(self, points: Floats, margin: float, stretch: float = 1.0) -> Constraints:
        return find_knn_constraints(*self.edges.adjacency[:2], points, margin, stretch)


def find_knn_constraints(
    indptr: Ints, indices: Ints, points: Floats, margin: float, stretch: float = 1.0
) -> Constraints:
    """Return constraints that put each node's neighbors inside its radius and other nodes outside.

    Node i's neighbors are ``indices[indptr[i]:indptr[i + 1]]``, and need not be symmetric. With
    `indptr` and `indices` bound, this is a `Separator`.
    """
    degrees = np.diff(indptr)
    tails = np.repeat(np.arange(len(points)), degrees)
    limits = stretch * compute_squared_radii(indptr, indices, points) + margin
    quota = compute_non_neighbor_quota(degrees, margin) * (degrees > 0)
    nodes, non_neighbors, _ = find_nearest_non_neighbors(indptr, indices, points, limits, quota)
    inside = Constraints.from_comparisons((tails, indices), (tails, THRESHOLD), margins=0.0)
    outside = Constraints.from_comparisons((nodes, THRESHOLD), (nodes, non_neighbors))
    return Constraints.stack_rows([inside, outside])
