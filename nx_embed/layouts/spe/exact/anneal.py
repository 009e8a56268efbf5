"""Exact embedding under the knn rule, by annealing.

On a large graph each round searches for impostors only in nearby cells. All pairs are checked only
when few violations remain, and points are returned only after that check finds none.
"""

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.connectivity.rules.rule import compute_squared_radii
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.twins import find_twin_classes
from nx_embed.layouts.spe.embedding.hinge import HingeOptimizer
from nx_embed.layouts.spe.embedding.impostors import MAX_ALL_PAIRS_NODES, find_nearest_impostors
from nx_embed.layouts.spe.exact.dimension_search import Strategy
from nx_embed.neighbors.pairs import find_nearest_non_neighbors
from nx_embed.neighbors.ranking import compute_tie_tolerance
from nx_embed.paths import compute_max_level_width
from nx_embed.runtime.progress import track_progress

_STEPS_PER_ROUND = 20  # between two impostor searches
# before and after the first failed attempt
_FAST_ROUNDS = 20
_SLOW_ROUNDS = 120
_MAX_RESTARTS = 2
# step sizes, in edge lengths
_INITIAL_TEMPERATURE = 0.3
_FINAL_TEMPERATURE = 0.001
_MARGIN = 0.035  # relative to the radius; decays to a tenth during cooling
_UNIFORMITY_WEIGHT = 0.08  # keeps a hub's leaves from diverging, which takes all ratios to 1
_WEIGHT_GROWTH = 1.4  # per round, for a node that violates its constraint
_EXTRA_IMPOSTORS = 10  # listed per node, in addition to its degree
_LOW_VIOLATION_RATE = 0.005  # fraction of violating nodes at which an attempt has nearly converged
_VERIFICATION_MARGIN = 1e-5  # relative to the radius; far above the tie tolerance
# Work is counted in coordinate reads. No lower dimension is tried once the budget is exhausted.
_WORK_PER_ELEMENT = 3e6  # per node and edge
_TWIN_WORK_FRACTION = 0.4
_MIN_WORK_BUDGET = 2e9
_MAX_WORK_BUDGET = 3e11
_FULL_BUDGET_DIM = 12  # below it, one axis fewer is not worth minutes
_TREE_WORK_PER_NODE = 5000
_MAX_PLANAR_CUT_RATIO = 100  # below it, the points lie near a surface, where a k-d tree is fast


class Annealer:
    """Solves one graph, within a work budget."""

    def __init__(self, edges: Edges, rng: np.random.Generator) -> None:
        self._edges = edges
        self._rng = rng
        self._round_work = 1.0
        self._work = 0.0
        size = edges.n + min(len(edges), 8 * edges.n)
        # Twins pack as a spherical code, for which slow cooling saves at most one axis.
        distinct_fraction = max((find_twin_classes(edges).max() + 1) / edges.n, _TWIN_WORK_FRACTION)
        self._work_budget = max(_WORK_PER_ELEMENT * size * distinct_fraction, _MIN_WORK_BUDGET)
        # about 1 for a planar graph, and of the order of n for a small world
        self._cut_ratio = compute_max_level_width(edges) ** 2 / edges.n
        self._uses_tree = edges.n > MAX_ALL_PAIRS_NODES and self._cut_ratio < _MAX_PLANAR_CUT_RATIO

    def estimate_dimension(self) -> int:
        """Return a dimension in which the first attempt is likely to succeed."""
        edges = self._edges
        # The required dimension grows with the size of the two-hop neighborhoods and of the cuts.
        crowding = 1 + self._cut_ratio / 100
        return int(3 + 2.5 * np.log2((edges.degrees**2).mean()) + np.log2(crowding))

    def build_strategies(self, *, restarts: bool) -> list[Strategy]:
        """Return fast cooling, then slow cooling."""
        fast = Strategy(
            lambda points, dim: self._anneal_points(points[:, :dim], _FAST_ROUNDS),
            has_budget=lambda dim: self._count_remaining_rounds(dim) >= _FAST_ROUNDS,
            step_fraction=1 / 4,
            min_retry_step=2,
        )
        slow = Strategy(
            lambda points, dim: self._anneal_points(
                points[:, :dim], min(_SLOW_ROUNDS, self._count_remaining_rounds(dim))
            ),
            # In one dimension points cannot change order, so slow cooling does not help.
            has_budget=lambda dim: (
                dim > 1 and self._count_remaining_rounds(dim) >= 2 * _FAST_ROUNDS
            ),
            step_fraction=1 / 14,
            restart_offset=-1,
            restart_count=_MAX_RESTARTS if restarts else 0,
        )
        return [fast, slow]

    def _count_remaining_rounds(self, dim: int) -> int:
        max_budget = _MAX_WORK_BUDGET * min(dim / _FULL_BUDGET_DIM, 1) ** 2
        return int((min(self._work_budget, max_budget) - self._work) / self._round_work)

    def _anneal_points(self, points: Floats, round_count: int) -> Floats | None:
        """Cool over `round_count` rounds; return exact points (mean edge length 1) or None."""
        edges = self._edges
        (n, dim) = points.shape
        optimizer = HingeOptimizer(edges.adjacency, points, np.zeros(n, dtype=bool))
        nodes = optimizer.nodes
        min_violation_count = n
        stalled_rounds = 0
        for round_index in track_progress(iter(range(3 * round_count)), f"{dim} dimensions"):
            length_unit = nodes.neighbor_radii.mean()
            if not (np.isfinite(optimizer.points).all() and 0 < length_unit < np.inf):  # diverged
                return None
            if not 1e-2 < length_unit < 1e4:  # large steps inflate the scale
                optimizer = HingeOptimizer(
                    edges.adjacency, optimizer.points / length_unit, np.zeros(n, dtype=bool)
                )
                optimizer.nodes.weights[:], nodes = nodes.weights, optimizer.nodes
            radii = _compute_search_radius_factor(dim) * nodes.neighbor_radii
            counts = _EXTRA_IMPOSTORS + edges.degrees
            if self._uses_tree:
                local_impostors = _find_all_impostors(edges, optimizer.points.astype(np.float64))[0]
            else:
                local_impostors = find_nearest_impostors(
                    edges.adjacency, optimizer.points, radii, counts, self._rng
                )
            optimizer.update_impostors(local_impostors)
            violation_count = int(np.count_nonzero(nodes.miss_rates))
            if not violation_count or (
                n > MAX_ALL_PAIRS_NODES
                and not self._uses_tree
                and round_index >= round_count
                and violation_count < _LOW_VIOLATION_RATE * n
            ):
                points = optimizer.points.astype(np.float64)
                impostors, is_exact = _find_all_impostors(edges, points)
                if is_exact:
                    return points / edges.compute_lengths(points).mean()
                optimizer.update_impostors(impostors)
                violation_count = int(np.count_nonzero(nodes.miss_rates))
            if round_index >= round_count:
                min_violation_count, stalled_rounds = (
                    (violation_count, 0)
                    if violation_count < 0.9 * min_violation_count
                    else (min_violation_count, stalled_rounds + 1)
                )
                if stalled_rounds > (
                    round_count // 5 if violation_count < 10 + _LOW_VIOLATION_RATE * n else 0
                ):
                    break
            remaining_fraction = max(1 - round_index / round_count, 0.0)
            optimizer.margin = _MARGIN * min(0.1 + 2 * remaining_fraction, 1.0)
            optimizer.uniformity_weight = _UNIFORMITY_WEIGHT * max(
                1.25 * remaining_fraction - 0.25, 0.0
            )
            increased_weights = np.minimum(_WEIGHT_GROWTH * nodes.weights, 1e3)
            nodes.weights[:] = np.where(
                nodes.miss_rates > 0, increased_weights, 0.05 + 0.95 * nodes.weights
            )
            for _ in range(_STEPS_PER_ROUND):
                optimizer.apply_step(
                    _FINAL_TEMPERATURE + _INITIAL_TEMPERATURE * remaining_fraction**2.5
                )
            self._round_work = (
                _STEPS_PER_ROUND * (2 * (local_impostors.nnz + len(edges)) + 4 * n) * (dim + 32.0)
            )
            self._round_work += _TREE_WORK_PER_NODE * n * self._uses_tree
            self._work += self._round_work
        return None


def _compute_search_radius_factor(dim: int) -> float:
    """Return the impostor search radius, as a multiple of the farthest neighbor's distance."""
    return float(np.clip(1 + 1.6 / dim, 1.1, 1.4))


def _find_all_impostors(edges: Edges, points: Floats) -> tuple[sparse.csr_array, bool]:
    """Return the nearest impostors over all pairs, and whether all meet `_VERIFICATION_MARGIN`."""
    (indptr, indices, _) = edges.adjacency
    counts = _EXTRA_IMPOSTORS + edges.degrees
    squared_radii = compute_squared_radii(indptr, indices, points)
    required_radii = np.sqrt(squared_radii) * (
        1 + _VERIFICATION_MARGIN
    ) + 10 * compute_tie_tolerance(points)
    squared_limits = (_compute_search_radius_factor(points.shape[1]) * required_radii) ** 2
    nodes, others, squared_distances = find_nearest_non_neighbors(
        indptr, indices, points, squared_limits, counts
    )
    impostors = sparse.csr_array(
        (np.ones(len(nodes), dtype=bool), (nodes, others)), (edges.n, edges.n)
    )
    return impostors, bool(
        np.isfinite(required_radii).all() and (squared_distances > required_radii[nodes] ** 2).all()
    )
