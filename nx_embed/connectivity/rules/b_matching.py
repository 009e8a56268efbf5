"""The b_matching rule: the graph uniquely minimizes the sum of squared lengths for its degrees.

Any other graph with those degrees differs by closed trails that alternate between edges and
non-edges. Each trail is a constraint, and a minimum-cost matching finds the violated ones.
"""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.rules.knn import KnnRule
from nx_embed.connectivity.rules.rule import Rule, compute_squared_radii
from nx_embed.connectivity.rules.trails import (
    decompose_difference,
    find_edges,
    find_short_trails,
    make_walk_constraints,
)
from nx_embed.inputs.arguments import check_size_limit
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.pairs import compute_squared_distances, find_nearest_non_neighbors
from nx_embed.neighbors.ranking import compute_tie_tolerance
from nx_embed.sdp.constraints import Constraints

_MAX_SQUARED_DEGREE_SUM = 5_000_000  # the size of the matching problem
_SWAP_EDGE_COUNT = 3  # longest edges per node that are tried in a swap
_NON_NEIGHBOR_COUNT = 8
_MAX_TRAIL_SEARCH_NODES = 250  # the search is O(n³)


class MatchingRule(Rule):
    def __init__(self, edges: Edges) -> None:
        super().__init__(edges)
        self.suggest_constraints = self._find_heuristic_constraints

    def reconstruct_edges(self, points: Floats) -> Edges:
        if KnnRule(self.edges).is_satisfied(points):
            return self.edges
        return self._solve_matching(points, self._compute_tie_breaking_costs(points))

    def is_satisfied(self, points: Floats) -> bool:
        # Most inputs are decided without a matching, by the stricter knn rule or by one swap.
        return not len(
            self._find_violated_swaps(points, self._compute_tie_breaking_costs(points))
        ) and super().is_satisfied(points)

    def find_constraints(self, points: Floats, margin: float, stretch: float = 1.0) -> Constraints:
        costs = self._compute_margin_costs(points, margin, stretch)
        trails = decompose_difference(self.edges, self._solve_matching(points, costs))
        return Constraints.stack_rows(
            [self._find_heuristic_constraints(points, margin, stretch), trails]
        )

    def compute_clearance(self, points: Floats) -> tuple[Floats, float | None]:
        if KnnRule(self.edges).is_satisfied(points) or not self.is_satisfied(points):
            return super().compute_clearance(points)
        # A graph with edges out of the component has at least two, which cost more than it can
        # save.
        return np.full(len(points), np.linalg.norm(self.edges.compute_lengths(points))), None

    def _find_heuristic_constraints(
        self, points: Floats, margin: float, stretch: float = 1.0
    ) -> Constraints:
        costs = self._compute_margin_costs(points, margin, stretch)
        constraint_sets = [self._find_violated_swaps(points, costs)]
        if self.edges.n <= _MAX_TRAIL_SEARCH_NODES:
            constraint_sets.append(find_short_trails(self.edges.with_values(costs), points))
        return Constraints.stack_rows(constraint_sets)

    def _compute_margin_costs(self, points: Floats, margin: float, stretch: float = 1.0) -> Floats:
        # A margin above all squared distances already maximizes the number of changed edges.
        max_margin = 4 * float((np.ptp(points, axis=0) ** 2).sum())
        return stretch * self.edges.compute_lengths(points) ** 2 + min(margin, max_margin)

    def _compute_tie_breaking_costs(self, points: Floats) -> Floats:
        tie_tolerance = compute_tie_tolerance(points)
        # the last term separates ties near zero
        return (self.edges.compute_lengths(points) + tie_tolerance) ** 2 + 1e6 * tie_tolerance**2

    def _solve_matching(self, points: Floats, costs: Floats) -> Edges:
        """Return the minimum-cost graph with the same degrees, given the target edges' `costs`."""
        from nx_embed.connectivity.matching import solve_b_matching
        from nx_embed.connectivity.matching.pricing import PairCosts
        from nx_embed.neighbors.vector_space import VectorSpace

        edges = self.edges
        n = self.edges.n
        size = int((edges.degrees**2).sum())
        operation = 'an exact matching for rule="b_matching"'
        unit = "as the sum of its squared degrees"
        check_size_limit(
            _MAX_SQUARED_DEGREE_SUM,
            size,
            operation=operation,
            alternative='Use rule="knn".',
            unit=unit,
        )
        # no cost may be negative
        space = VectorSpace(points)
        shift = -costs.min(initial=0.0)

        def compute_pair_costs(u: Ints, v: Ints) -> Floats:
            pair_costs = compute_squared_distances(points, u, v)
            (edge_indices, edge_mask) = find_edges(edges, u, v)
            pair_costs[edge_mask] = costs[edge_indices[edge_mask]]
            return pair_costs + shift

        tree = space.tree if n > 1000 else None
        chunks: list[Ints] = list(np.array_split(np.arange(n), 1 + n // space.tile_side))
        chunks, lower_bounds = (
            tree.split_into_chunks(256) if tree else (chunks, np.zeros((len(chunks),) * 2))
        )
        all_costs = PairCosts(
            lambda *ends: space.compute_block(*ends) ** 2 + shift,
            compute_pair_costs,
            chunks,
            lower_bounds**2,
        )
        limits = np.full(n, np.inf)
        quota = edges.degrees + _NON_NEIGHBOR_COUNT
        u, v, _ = find_nearest_non_neighbors(*edges.adjacency[:2], points, limits, quota)
        u, v = solve_b_matching(
            all_costs, edges.degrees, np.append(edges.u, u), np.append(edges.v, v)
        )
        return Edges.from_pairs(edges.n, u, v, np.ones(len(u)))

    def _find_violated_swaps(self, points: Floats, costs: Floats) -> Constraints:
        """Return violated two-edge trails, searching from each node's nearest non-neighbors."""
        edges = self.edges
        n = self.edges.n
        indptr, indices, values = edges.with_values(costs).adjacency
        tails = np.repeat(np.arange(n), edges.degrees)
        order = np.lexsort((-values, tails))
        quota = _NON_NEIGHBOR_COUNT * (edges.degrees > 0)
        limits = compute_squared_radii(indptr, indices, points) + costs.max(initial=0)
        i, j, squared_lengths = find_nearest_non_neighbors(indptr, indices, points, limits, quota)
        has_edges = edges.degrees[j] > 0
        i = i[has_edges]
        j = j[has_edges]
        squared_lengths = squared_lengths[has_edges]
        best_deltas = np.full(len(i), np.inf)
        a = i.copy()
        b = j.copy()
        for first, second in np.ndindex(_SWAP_EDGE_COUNT, _SWAP_EDGE_COUNT):
            edge_i = order[np.minimum(indptr[i] + first, indptr[i + 1] - 1)]
            edge_j = order[np.minimum(indptr[j] + second, indptr[j + 1] - 1)]
            x, y = indices[edge_i], indices[edge_j]
            cost_deltas = (
                squared_lengths
                + compute_squared_distances(points, x, y)
                - values[edge_i]
                - values[edge_j]
            )
            improved_indices = np.flatnonzero(
                (cost_deltas < best_deltas) & (cost_deltas <= 0) & (x != y)
            )
            improved_indices = improved_indices[
                ~find_edges(edges, x[improved_indices], y[improved_indices])[1]
            ]
            best_deltas[improved_indices], a[improved_indices], b[improved_indices] = (
                cost_deltas[improved_indices],
                x[improved_indices],
                y[improved_indices],
            )
        walks = np.column_stack([a, i, j, b])[best_deltas <= 0]
        return make_walk_constraints(walks.ravel(), np.full(len(walks), 4))
