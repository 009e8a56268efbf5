"""Low-rank refinement: maximizes the variance subject to the edge length constraints.

This is an augmented Lagrangian in which each edge is a spring whose tension is its multiplier.
Steps are preconditioned by the springs' Laplacian, so a force propagates through the whole graph in
one step.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.contraction import Contraction
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.approximate_cholesky import ApproximateCholesky
from nx_embed.linalg.eigen import compute_laplacian_eigenpairs
from nx_embed.linalg.lbfgs import minimize_sum_of_squares
from nx_embed.paths import compute_max_level_width
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.progress import configure_progress, track_progress
from nx_embed.sdp.program import GramSolution

LENGTH_TOLERANCE = 1e-3
_MAX_STAGES = 60
_STEPS_PER_STAGE = 60
# (initial penalty, growth factor per stage). A low penalty lets a poor initialization unfold.
_COLD_START_SCHEDULE = (3.0, 1.3)
_WARM_START_SCHEDULE = (10.0, 1.2)
_MAX_PENALTY = 3000.0
# the gap is the normalized Laplacian's λ₂
_MIN_EXPANDER_EDGES = 20_000
_MIN_SPECTRAL_GAP = 0.15
_OBJECTIVE_OFFSET = 100.0  # `minimize_sum_of_squares` requires a positive value


@dataclass(frozen=True)
class Refinement:
    """Maximize the variance along the first `target_dim` axes, minus that along the others."""

    contraction: Contraction
    isometric: bool
    target_dim: int
    warm_start: bool
    iteration_scale: int

    def refine_positions(
        self, initial_positions: Floats, rank: int, rng: np.random.Generator
    ) -> GramSolution:
        """Refine `initial_positions`, one row per contracted node, in `rank` dimensions."""
        edges = self.contraction.edges
        lengths = self.contraction.edges.values
        min_lengths = np.full(edges.n, np.inf)
        np.minimum.at(min_lengths, np.concatenate([edges.u, edges.v]), np.tile(lengths, 2))
        # An axis that is exactly zero has zero gradient, so add noise to each.
        points = rng.normal(size=(edges.n, rank)) * (min_lengths[:, None] * 0.2 / np.sqrt(rank))
        points[:, : initial_positions.shape[1]] += initial_positions[:, :rank]
        mean_tension = 2 / lengths.sum()  # at the optimum, tensions times lengths sum to 2
        tensions = np.full(len(edges), mean_tension)
        (penalty, penalty_growth) = (
            _WARM_START_SCHEDULE if self.warm_start else _COLD_START_SCHEDULE
        )
        iteration_count = 0
        errors = [np.inf] * 8
        penalty_scales = np.ones(len(edges))
        # Inactive inequality constraints have no stiffness, which may leave a sparse graph poorly
        # connected.
        is_expander = (self.isometric or len(edges) > 8 * edges.n) and _is_expander(edges, rng)
        for _ in track_progress(range(_MAX_STAGES * self.iteration_scale), "refining"):
            points -= self._compute_weighted_mean(points)
            variance = float(self._compute_weighted_mean(points**2)[: self.target_dim].sum())
            clipped_tensions = np.minimum(np.abs(tensions), variance**-0.5)
            stiffness = (
                penalty
                * penalty_scales
                * (clipped_tensions + max(clipped_tensions.mean(), mean_tension))
                / lengths
            )
            preconditioner = _build_preconditioner(
                edges.with_values(stiffness), rng, use_diagonal=is_expander
            )
            evaluate = partial(self._evaluate_lagrangian, tensions, stiffness, variance)
            # Nearly feasible lengths indicate a rigid graph, which converges slowly.
            nearly_feasible = penalty > 1000 and errors[-1] < 10 * LENGTH_TOLERANCE
            max_iterations = _STEPS_PER_STAGE * (4 if nearly_feasible else self.iteration_scale)
            with configure_progress(False):
                points, _, stage_iterations, _ = minimize_sum_of_squares(
                    evaluate,
                    preconditioner,
                    points,
                    target_value=0,
                    tolerance=1e-14,
                    max_iterations=max_iterations,
                )
            excess = edges.compute_lengths(points) - lengths
            tensions = np.maximum(tensions + stiffness * excess, self._min_tension)
            iteration_count = iteration_count + stage_iterations
            penalty = min(penalty * penalty_growth ** (1 / self.iteration_scale), _MAX_PENALTY)
            strains = (np.abs(excess) if self.isometric else excess) / lengths
            errors.append(strains.max() if penalty > 100 else np.inf)
            # The error is the maximum strain, so increase the penalty of the most strained edges.
            penalty_scales[strains > max(errors[-1], LENGTH_TOLERANCE) / 3] *= 2
            # Strains this large mean that the rank is too low, or that the lengths are infeasible.
            check_stall = penalty == _MAX_PENALTY or 0.1 < min(errors) < np.inf
            stalled = check_stall and min(errors[-6:]) > 0.9 * min(errors[:-6])
            if errors[-1] == min(errors):
                best = GramSolution(
                    points.copy(), iteration_count, False, length_multipliers=tensions / lengths
                )
            max_error = LENGTH_TOLERANCE * (0.9 if penalty == _MAX_PENALTY else 0.2)
            if stalled or errors[-1] < max_error:
                break
        return replace(
            best, iterations=iteration_count, converged=bool(min(errors) < LENGTH_TOLERANCE)
        )

    @cached_property
    def _mass_fractions(self) -> Floats:
        return self.contraction.counts / len(self.contraction.labels)

    @property
    def _min_tension(self) -> float:
        return -np.inf if self.isometric else 0.0

    def _compute_weighted_mean(self, rows: Floats) -> Floats:
        return np.einsum("i,ij->j", self._mass_fractions, rows)  # avoids BLAS thread overhead

    def _evaluate_lagrangian(
        self, tensions: Floats, stiffness: Floats, variance: float, points: Floats
    ) -> tuple[float, Floats]:
        edges = self.contraction.edges
        gradient = np.empty_like(points)
        springs = edges.u, edges.v, edges.values, tensions, stiffness, self._min_tension
        value = _evaluate_variance_cost(
            self._mass_fractions, self.target_dim, variance, points, gradient
        )
        return _OBJECTIVE_OFFSET + value + _accumulate_spring_energy(
            *springs, points, gradient
        ), gradient


def _is_expander(edges: Edges, rng: np.random.Generator) -> bool:
    """Return whether the spectral gap is so large that a diagonal preconditioner suffices."""
    if len(edges) < _MIN_EXPANDER_EDGES or compute_max_level_width(edges) < edges.n / 4:
        return False
    unweighted = edges.with_values(np.ones(len(edges)))
    pairs = compute_laplacian_eigenpairs(unweighted, 1, rng, normalized=True, tolerance=0.1)
    return bool(pairs.values[0] > _MIN_SPECTRAL_GAP)


def _build_preconditioner(
    springs: Edges, rng: np.random.Generator, *, use_diagonal: bool
) -> Callable[[Floats], Floats]:
    if use_diagonal:
        return partial(np.multiply, 1 / springs.weighted_degrees[:, None])
    factors = ApproximateCholesky(springs, rng)
    return lambda gradient: factors(gradient.T, np.ones(1)).T


@fast_kernel
def _evaluate_variance_cost(
    mass_fractions: Floats, target_dim: int, variance: float, points: Floats, gradient: Floats
) -> float:
    """Return the variance term of the objective, and write its gradient to `gradient`.

    The logarithm has the same maximizer as the variance, but grows more slowly than the spring
    energy.
    """
    n, rank = points.shape
    mean = np.zeros(rank)
    factors = np.zeros(rank)
    for node in range(n):
        for axis in range(rank):
            mean[axis] += mass_fractions[node] * points[node, axis]
            factors[axis] += mass_fractions[node] * points[node, axis] ** 2
    target_variance = residual_variance = 0.0
    for axis in range(rank):
        target_variance += (factors[axis] - mean[axis] ** 2) * (axis < target_dim)
        residual_variance += (factors[axis] - mean[axis] ** 2) * (axis >= target_dim)
    for axis in range(rank):
        factors[axis] = -2 / target_variance if axis < target_dim else 2 / variance
    for node in range(n):
        for axis in range(rank):
            gradient[node, axis] = (
                mass_fractions[node] * factors[axis] * (points[node, axis] - mean[axis])
            )
    return residual_variance / variance - np.log(target_variance / variance)


@fast_kernel
def _accumulate_spring_energy(
    u: Ints,
    v: Ints,
    lengths: Floats,
    tensions: Floats,
    stiffness: Floats,
    min_tension: float,
    points: Floats,
    gradient: Floats,
) -> float:
    """Return the spring energy, and add its gradient to `gradient`."""
    energy = 0.0
    for edge in range(len(u)):
        a = np.uint32(u[edge])
        b = np.uint32(v[edge])
        squared_distance = 1e-60
        for axis in range(points.shape[1]):
            squared_distance += (points[a, axis] - points[b, axis]) ** 2
        distance = np.sqrt(squared_distance)
        force = max(tensions[edge] + stiffness[edge] * (distance - lengths[edge]), min_tension)
        energy += force * force / (2 * stiffness[edge])
        if force != 0:
            force /= distance
            for axis in range(points.shape[1]):
                axis_force = force * (points[a, axis] - points[b, axis])
                gradient[a, axis] += axis_force
                gradient[b, axis] -= axis_force
    return energy
