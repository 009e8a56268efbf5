"""Stress against a sample of pivots, which preserves the global structure."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.layouts.spe.drawing.state import Axes, LayoutState, normalize_scale
from nx_embed.runtime.compilation import disable_refcounts, fast_kernel
from nx_embed.runtime.progress import track_progress
from nx_embed.runtime.threads import run_parallel


class ForceField(NamedTuple):
    """The force on each node, and its stiffness: the force's decrease per unit displacement."""

    force: Floats
    stiffness: Floats

    @classmethod
    def create_zeros(cls, points: Floats) -> ForceField:
        return cls(np.zeros_like(points), np.zeros(len(points), np.float32))


class _PivotTerms(NamedTuple):
    pivot_points: Floats
    distances: Floats
    rows: Ints
    weights: Floats
    smoothing_distance: float
    edge_length: float


class GlobalForces:
    """The slowly varying forces: pivot stress at the optimal scale, and the penalty terms."""

    def __init__(self, state: LayoutState, stress_weight: float = 1.0) -> None:
        self._state = state
        self._stress_weight = stress_weight
        self.field = ForceField.create_zeros(state.points)
        self._sums = np.zeros((2, len(state.points)), np.float32)
        self.edge_length = 1.0  # least-squares drawn length of one hop
        self.update()
        self.update()

    def update(self) -> None:
        state = self._state
        pivots = self._state.pivots
        (force, stiffness) = self.field
        points = state.points
        pivot_points = state.points[pivots.nodes].T.copy()
        pivot_weights = pivots.weights * np.float32(self._stress_weight)
        terms = _PivotTerms(
            pivot_points,
            pivots.distances,
            state.rows,
            pivot_weights,
            pivots.smoothing_distance,
            self.edge_length,
        )
        arguments = state.axes, points, terms, self.field, self._sums
        run_parallel(_compute_pivot_forces, len(points), *arguments, min_chunk_size=4000)
        product_sum, square_sum = self._sums.sum(axis=1).tolist()
        self.edge_length = square_sum / product_sum if product_sum else 1.0
        for constraint in state.constraints:
            penalty_force, penalty_stiffness = constraint(state.get_positions())
            force[:, : state.dim] += penalty_force[state.rows]
            stiffness += penalty_stiffness[state.rows]

    def compute_stress(self) -> float:
        """Return the normalized stress at the last update, at the optimal scale."""
        pivots = self._state.pivots
        normalizer = sum(
            float(
                (np.minimum(distances / pivots.smoothing_distance, 1) ** 2 @ pivots.weights).sum()
            )
            for distances in np.array_split(pivots.distances, 1 + len(pivots.distances) // 10_000)
        )
        return float(
            1 - self._sums[0].sum() / (self.edge_length * normalizer * self._stress_weight)
        )


def compute_stress(state: LayoutState) -> float:
    """Return the normalized pivot stress of `state`, at the optimal scale."""
    return GlobalForces(state).compute_stress()


def minimize_pivot_stress(state: LayoutState, rng: np.random.Generator, step_count: int) -> None:
    """Minimize the pivot stress in place by majorization with momentum."""
    points = state.points
    config = state.config.pivot_stress
    normalize_scale(state.axes, points, state.rms_radius)
    points += config.jitter * state.free_mask * rng.standard_normal(points.shape, np.float32)
    global_forces = GlobalForces(state)
    velocity = np.zeros_like(points)
    for _ in track_progress(range(step_count), "pivot stress"):
        velocity += global_forces.field.force / global_forces.field.stiffness[:, None]
        velocity *= config.momentum
        points += velocity * state.free_mask
        global_forces.update()
    normalize_scale(state.axes, points, state.rms_radius)


@fast_kernel
@disable_refcounts
def _compute_pivot_forces(
    begin: int,
    end: int,
    axes: Axes,
    points: Floats,
    terms: _PivotTerms,
    field: ForceField,
    sums: Floats,
) -> None:
    pivot_points, distances, rows, pivot_weights, smoothing_distance, edge_length = terms
    zero = np.float32(0)
    one = np.float32(1)
    last_axis = len(axes) - 1
    length_unit = np.float32(edge_length)
    min_target = np.float32(smoothing_distance)
    scale = np.float32(1 / edge_length**2)
    for node in range(np.uint32(begin), np.uint32(end)):
        weight_sum = product_sum = square_sum = x_sum = y_sum = z_sum = zero
        row = np.uint32(rows[node])
        for pivot in range(len(pivot_weights)):
            x, y = (
                points[node, 0] - pivot_points[0, pivot],
                points[node, 1] - pivot_points[1, pivot],
            )
            z = points[node, last_axis] - pivot_points[last_axis, pivot] if last_axis > 1 else zero
            squared_distance = np.float32(1e-12) + x * x + y * y + z * z
            distance = np.sqrt(squared_distance)
            target = distances[row, pivot]
            weight = pivot_weights[pivot] * min(target, one) / max(target, min_target) ** 2
            coefficient = weight * (length_unit * target / distance - one)
            weight_sum = weight_sum + weight
            square_sum = square_sum + weight * squared_distance
            product_sum += weight * distance * target
            x_sum = x_sum + coefficient * x
            y_sum = y_sum + coefficient * y
            z_sum = z_sum + coefficient * z
        field.force[node, last_axis] = z_sum * scale
        field.force[node, 0], field.force[node, 1] = x_sum * scale, y_sum * scale
        field.stiffness[node] = weight_sum * scale + 1e-9
        sums[0, node] = product_sum
        sums[1, node] = square_sum
