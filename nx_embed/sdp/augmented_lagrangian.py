"""One round of the augmented Lagrangian method on K = YYᵀ, over a working set of constraints.

Points here have tr K = n, so that distances are about 1.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.linalg.lbfgs import compute_dot_product, minimize_objective
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.sdp.pair_terms import PairTerms, Terms
from nx_embed.sdp.program import GramProgram
from nx_embed.sdp.working_set import WorkingSet

_AVERAGING_RATE = 0.45


@dataclass(frozen=True)
class Iterate(WorkingSet):
    """`history` is a moving average of the multipliers, which reduces their noise."""

    slack: float = 0.0
    step_count: int = 0


def normalize_points(points: Floats) -> Floats:
    centered = points - points.mean(axis=0)
    return centered * np.sqrt(len(points) / np.vdot(centered, centered))


def run_lagrangian_round(
    program: GramProgram,
    state: Iterate,
    margin: float,
    penalty: float,
    barrier_weight: float,
    max_steps: int,
) -> Iterate:
    """Minimize the augmented Lagrangian for up to `max_steps` steps, then update the multipliers.

    `barrier_weight` scales a logarithmic reward for each point's distance from the center. It
    reduces the multipliers of the densely packed points there, which would otherwise need a high
    rank to give a tight bound.
    """
    (n, rank) = state.points.shape
    rows = state.rows
    # tr(KC) is Σ (C1)ᵢ |yᵢ|² minus the sum of Cᵢⱼ Dᵢⱼ over pairs.
    upper_triangle = sparse.triu(program.objective.matrix, 1, format="coo")
    row_sums = program.objective.multiply_points(np.ones(n))
    pairs = PairTerms(
        n, np.append(rows.first, upper_triangle.row), np.append(rows.second, upper_triangle.col)
    )
    columns = pairs.columns[: len(rows.first)]
    pair_count = pairs.pair_count
    costs = np.zeros(pair_count + len(state.thresholds))
    costs[pairs.columns[len(columns) :]] = upper_triangle.data

    values = pairs.evaluate_terms(state.points, state.thresholds)
    row_scales = np.add.reduceat(np.abs(values[columns]), rows.indptr[:-1]) / 2 + margin
    penalties = penalty / np.sqrt(row_scales) / np.maximum(rows.margins, 1)
    penalty_arguments = (
        Terms(rows.indptr, columns, rows.signs),
        rows.margins,
        state.multipliers,
        penalties,
    )
    new_multipliers = np.empty(len(rows))
    weights = np.empty_like(costs)
    slack_weight = program.slack_weight
    # The bound slack ≥ 0 is one more row. Its multiplier is `slack_weight` minus the
    # margin-weighted sum of the other multipliers.
    slack_multiplier = max((slack_weight or 0.0) - float(state.multipliers @ rows.margins), 0.0)
    slack_penalty = float(penalties @ rows.margins**2) + penalty

    def evaluate_lagrangian(variables: Floats) -> tuple[float, Floats]:
        points = variables[: n * rank].reshape(n, rank)
        normalized_points, squared_norms, factor = _normalize_with_norms(points)
        values = pairs.evaluate_terms(normalized_points, variables[n * rank : -1])
        slack = variables[-1]
        weights[:] = costs
        value = compute_dot_product(costs, values) + _accumulate_penalties(
            *penalty_arguments, values, margin - slack, new_multipliers, weights
        )
        value -= row_sums @ squared_norms + barrier_weight * np.log(squared_norms + margin).sum()
        gradient = np.empty_like(variables)
        point_gradient = gradient[: n * rank].reshape(n, rank)
        pairs.compute_gradient(normalized_points, weights, point_gradient)
        _backpropagate_normalization(
            point_gradient,
            normalized_points,
            -2 * (row_sums + barrier_weight / (squared_norms + margin)),
            factor,
        )
        gradient[n * rank : -1] = weights[pair_count:]
        gradient[-1] = 0.0
        if slack_weight:
            new_slack_multiplier = max(slack_multiplier - slack_penalty * slack, 0.0)
            value += slack_weight * slack + (new_slack_multiplier**2 - slack_multiplier**2) / (
                2 * slack_penalty
            )
            gradient[-1] = (
                slack_weight
                - new_slack_multiplier
                - compute_dot_product(new_multipliers, rows.margins)
            )
        return float(value), gradient

    initial_variables = np.concatenate([state.points.ravel(), state.thresholds, [state.slack]])
    evaluate_lagrangian(initial_variables)
    active_penalties = penalties * (0.05 + ((new_multipliers > 0) | (state.multipliers > 0)))
    stiffness = np.bincount(columns, active_penalties[rows.rows], minlength=len(costs))
    base_curvature = 2 * max(abs(program.objective.compute_value(state.points)) / n, 1)
    node_curvature = pairs.sum_node_weights(stiffness * values) * 4 / min(rank, 16) + base_curvature
    curvature = np.concatenate(
        [np.repeat(node_curvature, rank), stiffness[pair_count:] + 1e-9, [slack_penalty]]
    )
    final_variables, step_count = minimize_objective(
        evaluate_lagrangian, initial_variables, curvature, max_steps, 1e-14 * n
    )
    evaluate_lagrangian(final_variables)
    return replace(
        state,
        points=normalize_points(final_variables[: n * rank].reshape(n, rank)),
        thresholds=final_variables[n * rank : -1],
        slack=final_variables[-1],
        multipliers=new_multipliers,
        history=state.history + _AVERAGING_RATE * (new_multipliers - state.history),
        idle_rounds=np.where(new_multipliers > 0, 0, state.idle_rounds + 1),
        step_count=state.step_count + step_count,
    )


@fast_kernel
def _normalize_with_norms(points: Floats) -> tuple[Floats, Floats, float]:
    """Like `normalize_points`, but also return the squared norms and the scale factor."""
    n, rank = points.shape
    mean = np.zeros(rank)
    total = 0.0
    for node in range(n):
        for axis in range(rank):
            mean[axis] += points[node, axis] / n
            total += points[node, axis] ** 2
    for axis in range(rank):
        total -= n * mean[axis] ** 2
    normalized_points = np.empty((n, rank))
    squared_norms = np.empty(n)
    factor = np.sqrt(n / total)
    for node in range(n):
        squared_norm = 0.0
        for axis in range(rank):
            normalized_points[node, axis] = (points[node, axis] - mean[axis]) * factor
            squared_norm += normalized_points[node, axis] ** 2
        squared_norms[node] = squared_norm
    return normalized_points, squared_norms, factor


@fast_kernel
def _backpropagate_normalization(
    gradient: Floats, normalized_points: Floats, diagonal: Floats, factor: float
) -> None:
    """Add ``diagonal * normalized_points`` to `gradient`, then apply the chain rule in place."""
    n, rank = normalized_points.shape
    mean = np.zeros(rank)
    radial_component = 0.0
    for node in range(n):
        for axis in range(rank):
            entry = gradient[node, axis] + diagonal[node] * normalized_points[node, axis]
            mean[axis] += entry / n
            radial_component += entry * normalized_points[node, axis] / n
    for node in range(n):
        coefficient = diagonal[node] - radial_component
        for axis in range(rank):
            gradient[node, axis] += coefficient * normalized_points[node, axis] - mean[axis]
            gradient[node, axis] *= factor


@fast_kernel
def _accumulate_penalties(
    table: Terms,
    margins: Floats,
    multipliers: Floats,
    penalties: Floats,
    values: Floats,
    margin: float,
    new_multipliers: Floats,
    weights: Floats,
) -> float:
    """Return the constraint terms of the Lagrangian; add their `values` gradient to `weights`."""
    (indptr, columns, signs) = table
    total = 0.0
    for row in range(len(margins)):
        surplus = -margin * margins[row]
        terms = range(np.uint64(indptr[row]), np.uint64(indptr[row + 1]))  # unsigned is faster
        for term in terms:
            surplus += signs[term] * values[np.uint64(columns[term])]
        multiplier = max(multipliers[row] - penalties[row] * surplus, 0.0)
        new_multipliers[row] = multiplier
        total += (multiplier**2 - multipliers[row] ** 2) / (2 * penalties[row])
        for term in terms:
            weights[np.uint64(columns[term])] -= signs[term] * multiplier
    return total
