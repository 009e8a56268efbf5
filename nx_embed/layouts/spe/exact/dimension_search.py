"""Finds exact points in a high dimension, then removes axes while a solver keeps them exact."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from nx_embed.arrays import Floats
from nx_embed.sdp.program import project_onto_principal_axes


class Strategy(NamedTuple):
    """A solver, and how the search uses it.

    Attributes
    ----------
    solve : ``solve(points, dim)`` returns exact points in `dim` dimensions, or None. `points` has
        at least `dim` axes, the most important first.
    has_budget : whether work remains for an attempt in the given dimension.
    step_fraction : the fraction of the axes that one attempt removes at most.
    min_retry_step : a failed step is halved and retried, unless it would be below this.
    restart_offset : a restart begins from new points, in this many more dimensions than the best.
    restart_count : the maximum number of restarts that fail to improve the result.
    can_restart : whether work remains for a restart.
    """

    solve: Callable[[Floats, int], Floats | None]
    has_budget: Callable[[int], bool]
    step_fraction: float
    min_retry_step: int = 1
    restart_offset: int = 0
    restart_count: int = 0
    can_restart: Callable[[int], bool] = lambda _: True


class DimensionSearch(NamedTuple):
    """Runs `strategies`, the fastest first. ``initialize(dim)`` returns new initial positions."""

    strategies: Sequence[Strategy]
    initialize: Callable[[int], Floats]
    min_dim: int
    max_dim: int

    def minimize_dimension(self, initial_dim: int) -> Floats | None:
        """Return exact points in the lowest dimension found, or None if `max_dim` has none."""
        dim = min(max(initial_dim, self.min_dim), self.max_dim)
        while (points := self.strategies[0].solve(self.initialize(dim), dim)) is None:
            if dim == self.max_dim:
                return None
            dim = min(dim + max(dim // 2, 4), self.max_dim)
        return self.reduce_dimension(points)

    def reduce_dimension(self, points: Floats) -> Floats:
        """Reduce the dimension of exact `points` as far as they stay exact, down to `min_dim`."""
        for strategy in self.strategies:
            points = self._run_restarts(strategy, self._remove_axes(strategy, points))
        return points

    def _remove_axes(self, strategy: Strategy, points: Floats) -> Floats:
        max_step = points.shape[1]
        while (dim := points.shape[1]) > self.min_dim and max_step >= strategy.min_retry_step:
            step = min(max(int(strategy.step_fraction * dim), 1), max_step, dim - self.min_dim)
            if not strategy.has_budget(dim - step):
                break
            reduced_points = strategy.solve(project_onto_principal_axes(points, 0.0), dim - step)
            if reduced_points is None:
                max_step = step // 2
            else:
                points = reduced_points
        return points

    def _run_restarts(self, strategy: Strategy, points: Floats) -> Floats:
        """Success is partly random, and the same points would reach the same local minimum."""
        failure_count = 0
        while points.shape[1] > self.min_dim and failure_count < strategy.restart_count:
            dim = min(points.shape[1] + strategy.restart_offset, self.max_dim)
            if not (strategy.has_budget(dim) and strategy.can_restart(dim)):
                break
            candidate = strategy.solve(self.initialize(dim), dim)
            if candidate is not None:
                candidate = self._remove_axes(strategy, candidate)
            if candidate is not None and candidate.shape[1] < points.shape[1]:
                points = candidate
            else:
                failure_count += 1
        return points
