"""The layout state that the drawing stages share."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.layouts.spe.drawing.adjacency import RankedAdjacency
from nx_embed.runtime.compilation import disable_refcounts, fast_kernel

if TYPE_CHECKING:  # a run-time import would recompile every kernel when a parameter changes
    from nx_embed.layouts.spe.drawing.config import Budget, DrawingConfig, Schedule

# Kernels read the dimension as len(axes). A tuple's length is a compile-time constant, so loops
# over the axes unroll. dim=1 is computed in 2D with the second axis fixed at zero.
type Axes = tuple[int, ...]


class Constraint(Protocol):
    """A penalty term, such as negative-edge repulsion. Rows are in the graph's node order."""

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the force on each node and its stiffness."""


@dataclass(frozen=True)
class Pivots:
    """``distances[i, p]`` is the distance from node i to pivot ``nodes[p]``.

    ``weights[p]`` is the fraction of nodes that pivot p represents. `distances` is the largest
    array, so it stays in the graph's node order and is never copied. Pair weights are capped at
    their value at `smoothing_distance`, so that a pivot does not distort its surroundings.
    """

    nodes: Ints
    distances: Floats
    weights: Floats
    smoothing_distance: float


@dataclass(frozen=True)
class LayoutState:
    """A drawing in progress. `points` is float32, is updated in place, and has about unit spacing.

    Row i corresponds to row ``rows[i]`` of the input graph. `free_mask` marks the coordinates that
    may move. The stages rescale the root mean square distance from the center to `rms_radius`,
    unless that is 0.
    """

    config: DrawingConfig
    adjacency: RankedAdjacency
    twins: Ints
    pivots: Pivots
    points: Floats
    free_mask: Bools
    rows: Ints
    dim: int
    rms_radius: float
    constraints: tuple[Constraint, ...] = ()

    @property
    def axes(self) -> Axes:
        return (0,) * self.points.shape[1]

    def get_step_count(self, budget: Budget, iteration_scale: float = 1.0) -> int:
        return max(
            round(iteration_scale * interpolate_budget(budget, len(self.points), self.config)), 1
        )

    def with_points(self, points: Floats) -> LayoutState:
        padded = np.zeros(self.free_mask.shape, np.float32)
        padded[:, : points.shape[1]] = points[self.rows]
        return replace(self, points=padded)

    def with_radius(self, radius: float) -> LayoutState:
        return replace(self, rms_radius=radius)

    def add_constraint(self, constraint: Constraint) -> LayoutState:
        """Return a copy of the state with `constraint` appended."""
        return replace(self, constraints=(*self.constraints, constraint))

    def permute_nodes(self, order: Ints) -> LayoutState:
        """Return the state with its rows permuted by `order`, for memory locality."""
        inverse_order = np.empty_like(order)
        inverse_order[order] = np.arange(len(order))
        return replace(
            self,
            adjacency=self.adjacency.permute_nodes(order, inverse_order),
            pivots=replace(self.pivots, nodes=inverse_order[self.pivots.nodes]),
            twins=self.twins[order],
            points=self.points[order],
            free_mask=self.free_mask[order],
            rows=self.rows[order],
        )

    def get_positions(self) -> Floats:
        """Return the positions in the graph's node order."""
        points = np.empty((len(self.points), self.dim))
        points[self.rows] = self.points[:, : self.dim]
        return points


def compute_grid_side(n: int, dim: int) -> float:
    """Return the nodes per axis of a uniform grid of `n` nodes, in at most two dimensions."""
    return float(n ** (1 / min(dim, 2)))


def compute_min_spacing(n: int, dim: int, width: float, config: DrawingConfig) -> float:
    """Return the minimum distinguishable node distance for `n` nodes across `width`."""
    factor, exponent, lower_bound = config.min_spacing
    return float(max(factor / n**exponent, lower_bound) * width / compute_grid_side(n, dim))


def compute_visible_spacing(n: int, dim: int, config: DrawingConfig) -> float:
    """Return the distance below which markers overlap, as a fraction of the drawing's width."""
    marker_diameter = 2 * np.sqrt(config.marker_area_fraction / np.pi) / compute_grid_side(n, dim)
    return min(float(marker_diameter), compute_min_spacing(n, dim, 1.0, config))


def interpolate_schedule(schedule: Schedule, progress: float) -> float:
    """Return the value of a geometric `schedule` at `progress`, which is clipped to [0, 1]."""
    start_value, end_value = schedule
    return float(start_value * (end_value / start_value) ** min(max(progress, 0.0), 1.0))


def interpolate_budget(budget: Budget, n: int, config: DrawingConfig) -> int:
    """Return the value of `budget` for `n` nodes, interpolated in log(n)."""
    return round(float(np.interp(np.log(n), np.log(config.budget_node_counts), budget)))


@fast_kernel
@disable_refcounts
def normalize_scale(axes: Axes, points: Floats, radius: float) -> None:
    """Center `points` and scale to RMS `radius`, unless it is 0. The forces fix no scale."""
    if radius == 0:
        return
    sum_of_squares = 1e-30
    for axis in range(len(axes)):
        mean = 0.0
        for node in range(len(points)):
            mean += points[node, axis]
        for node in range(len(points)):
            points[node, axis] -= mean / len(points)
            sum_of_squares += points[node, axis] ** 2
    factor = np.float32(radius / np.sqrt(sum_of_squares / len(points)))
    for node in range(len(points)):
        for axis in range(len(axes)):
            points[node, axis] *= factor
