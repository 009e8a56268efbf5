"""The epsilon rule: one distance threshold separates the edges from all non-edges."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.rules.rule import Rule, compute_non_neighbor_quota
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.pairs import find_nearest_non_neighbors
from nx_embed.neighbors.ranking import compute_tie_tolerance
from nx_embed.sdp.constraints import THRESHOLD, Constraints


class EpsilonRule(Rule):
    def reconstruct_edges(self, points: Floats) -> Edges:
        """Return the m closest pairs, where m is the edge count of the target graph."""
        edges = self.edges
        n = self.edges.n
        edge_count = len(self.edges)
        if not edge_count:
            return edges
        candidates = edges.with_values(
            edges.compute_lengths(points) + compute_tie_tolerance(points)
        )
        quota = np.full(n, 2 + 2 * edge_count // n)
        cutoff = float(candidates.values.max())
        while quota.any():
            nodes, non_neighbors, squared_lengths = self._find_non_neighbors(
                points, cutoff**2, quota
            )
            u = np.concatenate([candidates.u, nodes])
            v = np.concatenate([candidates.v, non_neighbors])
            candidates = Edges.from_pairs(
                n, u, v, np.concatenate([candidates.values, np.sqrt(squared_lengths)])
            )
            cutoff = np.partition(candidates.values, edge_count - 1)[edge_count - 1]
            candidates = candidates.select_subset(candidates.values <= cutoff)
            quota_reached_mask = (
                np.bincount(nodes[np.sqrt(squared_lengths) < cutoff], minlength=n) == quota
            )
            quota = 4 * quota * quota_reached_mask
        selected_mask = np.zeros(len(candidates), dtype=bool)
        selected_mask[np.argsort(candidates.values, kind="stable")[:edge_count]] = True
        return candidates.select_subset(selected_mask)

    def is_satisfied(self, points: Floats) -> bool:
        if not len(self.edges):
            return True
        limit = float(self.edges.compute_lengths(points).max()) + compute_tie_tolerance(points)
        return not len(
            self._find_non_neighbors(points, limit**2, np.ones(len(points), dtype=np.int64))[0]
        )

    def find_constraints(self, points: Floats, margin: float, stretch: float = 1.0) -> Constraints:
        edges = self.edges
        limit = stretch * float(edges.compute_lengths(points).max()) ** 2 + margin
        close_non_edges = Edges.from_pairs(
            edges.n,
            *self._find_non_neighbors(
                points, limit, compute_non_neighbor_quota(edges.degrees, margin)
            ),
        )
        inside = Constraints.from_comparisons(
            (edges.u, edges.v), (0 * edges.u, THRESHOLD), margins=0.0
        )
        outside = Constraints.from_comparisons(
            (0 * close_non_edges.u, THRESHOLD), (close_non_edges.u, close_non_edges.v)
        )
        return Constraints.stack_rows([inside, outside])

    def compute_clearance(self, points: Floats) -> tuple[Floats, float | None]:
        max_length = float(self.edges.compute_lengths(points).max())
        return np.full(len(points), max_length), max_length

    def _find_non_neighbors(
        self, points: Floats, limit: float, quota: Ints
    ) -> tuple[Ints, Ints, Floats]:
        limits = np.full(len(points), limit)
        return find_nearest_non_neighbors(*self.edges.adjacency[:2], points, limits, quota)
