"""Selects and runs the optimizers of the hinge loss.

If `dim` is large enough, projections meet every neighbor constraint and stay near the initial
positions. Up to three stages of gradient descent handle what they cannot. The first orders the
neighbors by weight. If `dim` is too small, the plain loss would spread its misses over all nodes,
so a robust loss downweights the infeasible edges. If few misses remain, a third stage increases the
weights of their nodes.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Bools, Floats
from nx_embed.inputs.edges import Adjacency
from nx_embed.layouts.spe.embedding.hinge import HingeOptimizer
from nx_embed.layouts.spe.embedding.impostors import (
    MAX_ALL_PAIRS_NODES,
    find_local_impostors,
    find_nearest_impostors,
)
from nx_embed.layouts.spe.embedding.projection import EXTRA_IMPOSTORS, project_points
from nx_embed.runtime.progress import track_progress

_STEPS_PER_ROUND = 10  # between two impostor searches
_SEARCH_RADIUS_FACTOR = 1.15  # times the distance to the farthest neighbor
_GLOBAL_SEARCH_PERIOD = 4  # rounds, in a large graph; the others search locally
_MIN_LOCAL_SEARCH_DIM = 24  # in fewer dimensions, many impostors are not two hops away
_WORK_BUDGET = 1e9  # coordinate reads per stage
_MIN_ROUNDS = 20
_MAX_ROUNDS = 60
_MARGIN = 0.02
# in edge lengths per step
_INITIAL_LEARNING_RATE = 0.1
_MAX_LEARNING_RATE = 0.25
_MIN_AXIS_SCALE = 0.15
_STALL_RATIO = 0.8  # the first stage ends if three rounds leave more than this fraction of misses
_LARGE_GRAPH_TOLERANCE = 3e-3  # miss rate that ends the search above MAX_ALL_PAIRS_NODES
_NEGLIGIBLE_MISS_RATE = 1e-3
_LOW_MISS_RATE = 0.03
_HIGH_MISS_RATE = 0.25
_HOPELESS_MISS_RATE = 0.97
_ORDER_ERROR_WEIGHT = 0.3  # of a neighbor that is out of weight order, relative to a miss


class _RobustLossSchedule(NamedTuple):
    """Robust stage parameters. `margin` and `robust_scale` both decay to `final_value`."""

    margin: float
    robust_scale: float
    smoothing: float
    max_length_unit: float
    final_value: float = 0.06


_COLD_START_SCHEDULE = _RobustLossSchedule(1.0, 2.0, 0.3, 1.0)
_WARM_START_SCHEDULE = _RobustLossSchedule(0.15, 0.2, 0.1, 0.2)


def preserve_neighbors(
    adjacency: Adjacency,
    points: Floats,
    pinned_mask: Bools,
    axis_scales: Floats,
    rng: np.random.Generator,
    *,
    warm_start: bool,
) -> Floats:
    """Return points in which each node's neighbors are its nearest points, as far as possible.

    The input `points` must have edge lengths of about 1. With `warm_start`, their displacement is
    kept minimal. An axis with a low value in `axis_scales` changes least. One with a zero changes
    only if `dim` is too small, and never in a warm start.
    """
    projection = project_points(
        adjacency, points, pinned_mask, axis_scales, rng, warm_start=warm_start
    )
    values = adjacency.values
    if projection.converged and all(
        (same_sign == same_sign[:1]).all()
        for same_sign in (values[values >= 0], values[values < 0])
    ):
        return projection.points.astype(np.float64)
    is_near_solution = projection.miss_rate < _LOW_MISS_RATE
    optimizer = _StagedOptimizer(
        adjacency,
        projection.points if is_near_solution else points,
        pinned_mask,
        (axis_scales > 0) | (not warm_start),
        rng,
    )
    optimizer.minimize_hinge_loss(np.maximum(axis_scales, _MIN_AXIS_SCALE) * (axis_scales > 0))
    if optimizer.best_miss_rate > _LOW_MISS_RATE:
        optimizer.minimize_robust_loss(
            *(
                (optimizer.best_points, _WARM_START_SCHEDULE)
                if warm_start
                else (points, _COLD_START_SCHEDULE)
            )
        )
    # In a large graph, removing a negligible miss rate does not justify moving all other nodes.
    if (
        max(optimizer.tolerance, _NEGLIGIBLE_MISS_RATE * (len(points) > 1 / _NEGLIGIBLE_MISS_RATE))
        < optimizer.best_miss_rate
        < _HIGH_MISS_RATE
    ):
        optimizer.minimize_reweighted_loss()
    return optimizer.best_points.astype(np.float64)


class _StagedOptimizer:
    """Runs the stages, and records the `best_points` over all of them by miss rate."""

    def __init__(
        self,
        adjacency: Adjacency,
        points: Floats,
        pinned_mask: Bools,
        axis_mask: Bools,
        rng: np.random.Generator,
    ):
        self._adjacency = adjacency
        self._pinned_mask = pinned_mask
        self._axis_mask = axis_mask
        self._rng = rng
        (n, dim) = points.shape
        round_work = _STEPS_PER_ROUND * (4 * n + len(adjacency.indices) // 2) * (dim + 32)
        self._round_count = int(np.clip(_WORK_BUDGET / round_work, _MIN_ROUNDS, _MAX_ROUNDS))
        self._impostors = sparse.csr_array((n, n), dtype=bool)
        self._search_count = 0
        self.best_points = points
        self.best_miss_rate = np.inf
        self.tolerance = _LARGE_GRAPH_TOLERANCE * (n > MAX_ALL_PAIRS_NODES)

    def minimize_hinge_loss(self, axis_scales: Floats) -> None:
        optimizer = self._create_optimizer(self.best_points)
        history = [np.inf] * 3
        optimizer.axis_scales[:] = axis_scales
        for round_index in track_progress(range(2 * _MIN_ROUNDS), "embedding"):
            history.append(self._update_impostors(optimizer))
            if self.best_miss_rate <= self.tolerance or history[-1] > _STALL_RATIO * history[-4]:
                return
            # Persistent misses need larger steps, but for the last few those only perturb the hubs.
            rate_multiplier = (
                max(1, round_index / 3) if self.best_miss_rate > _LOW_MISS_RATE / 2 else 0.7
            )
            self._run_steps(
                optimizer, min(_MAX_LEARNING_RATE, _INITIAL_LEARNING_RATE * rate_multiplier)
            )

    def minimize_robust_loss(self, points: Floats, schedule: _RobustLossSchedule) -> None:
        optimizer = self._create_optimizer(points)
        degrees = np.maximum(optimizer.nodes.degrees, 1)
        # equalizes the nodes' influence
        optimizer.nodes.weights[:] = np.sqrt(degrees.mean() / degrees)
        for progress in track_progress(
            np.arange(self._round_count) / self._round_count, "selecting neighbors"
        ):
            optimizer.margin = (
                schedule.margin * (schedule.final_value / schedule.margin) ** progress
            )
            optimizer.robust_scale = (
                schedule.robust_scale * (schedule.final_value / schedule.robust_scale) ** progress
            )
            optimizer.smoothing = schedule.smoothing
            self._update_impostors(optimizer)
            # If nearly every node still misses, no edge is feasible, as in a huge star.
            is_hopeless = (
                bool(self.tolerance)
                and progress >= 0.2
                and optimizer.nodes.miss_rates.mean() > _HOPELESS_MISS_RATE
            )
            if self.best_miss_rate <= self.tolerance or is_hopeless:
                return
            self._run_steps(
                optimizer,
                _MAX_LEARNING_RATE * _compute_rate_decay(progress),
                schedule.max_length_unit,
            )
        optimizer.smoothing = 0.0
        self._update_impostors(optimizer)

    def minimize_reweighted_loss(self) -> None:
        optimizer = self._create_optimizer(self.best_points)
        weights = optimizer.nodes.weights
        for progress in track_progress(
            np.arange(self._round_count) / self._round_count, "refining"
        ):
            optimizer.uniformity_weight = 0.1 * max(0.0, 1 - progress / 0.6)
            self._update_impostors(optimizer)
            if self.best_miss_rate <= self.tolerance:
                return
            weights[:] = np.clip(
                weights * np.where(optimizer.nodes.miss_rates > 0, 1.2, 0.9), 1, 30
            )
            self._run_steps(optimizer, _MAX_LEARNING_RATE * _compute_rate_decay(progress))
        self._update_impostors(optimizer)

    def _create_optimizer(self, points: Floats) -> HingeOptimizer:
        optimizer = HingeOptimizer(self._adjacency, points, self._pinned_mask)
        optimizer.margin = _MARGIN
        optimizer.axis_scales[:] = self._axis_mask
        return optimizer

    def _update_impostors(self, optimizer: HingeOptimizer) -> float:
        """Update the impostor lists and `best_points`, and return the miss rate."""
        nodes = optimizer.nodes
        radii = _SEARCH_RADIUS_FACTOR * nodes.neighbor_radii
        counts = (EXTRA_IMPOSTORS + nodes.degrees) * (nodes.degrees > 0)
        arguments = self._adjacency, optimizer.points, radii, counts
        n, dim = optimizer.points.shape
        if (
            n > MAX_ALL_PAIRS_NODES
            and dim >= _MIN_LOCAL_SEARCH_DIM
            and self._search_count % _GLOBAL_SEARCH_PERIOD
        ):
            self._impostors = find_local_impostors(*arguments, self._impostors, self._rng)
        else:
            self._impostors = find_nearest_impostors(*arguments, self._rng)
        self._search_count += 1
        optimizer.update_impostors(self._impostors)
        miss_rate = float(nodes.miss_rates.mean() + _ORDER_ERROR_WEIGHT * nodes.order_errors.mean())
        if miss_rate < self.best_miss_rate:
            self.best_points = optimizer.points.copy()
            self.best_miss_rate = miss_rate
        return miss_rate

    def _run_steps(
        self, optimizer: HingeOptimizer, learning_rate: float, max_length_unit: float = np.inf
    ) -> None:
        for _ in range(_STEPS_PER_ROUND):
            np.minimum(
                optimizer.nodes.length_units, max_length_unit, out=optimizer.nodes.length_units
            )
            optimizer.apply_step(float(learning_rate))


def _compute_rate_decay(progress: float) -> float:
    return min(1.0, 2.5 * (1 - progress))
