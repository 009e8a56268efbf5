"""A squared hinge loss on the log ratio of each constraint's near side to its far side.

The loss is nearly scale-invariant, so dense and sparse regions of a graph each have their own
scale.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.connectivity.rules import Rule
from nx_embed.linalg.lbfgs import minimize_objective
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.pair_terms import PairTerms, Terms
from nx_embed.sdp.working_set import WorkingSet

STEPS_PER_ROUND = 60
PROXIMAL_WEIGHT = 0.03  # penalizes displacement from the positions at the start of a round
MAX_IDLE_ITERATIONS = 3  # before an inactive constraint leaves the working set
_VERIFICATION_MARGIN = 1e-5  # times the squared mean edge length; no ties, even after packing


class LossParameters(NamedTuple):
    """Constraints should hold by a factor exp(`gap`), after `smoothing` is added to every term.

    A constraint whose excess is above `robust_scale` is progressively downweighted.
    """

    gap: float
    smoothing: float
    robust_scale: float = 1e6


def find_candidate_constraints(
    rule: Rule, points: Floats, loss: LossParameters, search_factor: float
) -> Constraints:
    """Return the constraints that are within `search_factor` of being violated."""
    candidates = (rule.suggest_constraints or rule.find_constraints)(
        points, (search_factor - 1) * loss.smoothing, search_factor
    )
    if rule.suggest_constraints and candidates.compute_min_margin(points) > 0:
        margin_factor = float(np.exp(loss.gap / 2))
        return Constraints.stack_rows(
            [candidates, rule.find_constraints(points, 0.0, margin_factor)]
        )
    return candidates


def is_exact(rule: Rule, points: Floats) -> bool:
    """Whether the rule holds, with a margin."""
    lengths = rule.edges.compute_lengths(points)
    margin = _VERIFICATION_MARGIN * (float(lengths.mean()) if lengths.any() else 1.0) ** 2
    oracles = filter(None, (rule.suggest_constraints, rule.find_constraints))
    has_margin = all(
        find_constraints(points, margin).compute_min_margin(points) >= margin
        for find_constraints in oracles
    )
    return has_margin and rule.is_satisfied(points)


def minimize_loss(
    state: WorkingSet, loss: LossParameters, anchors: Floats, proximal_weights: Floats
) -> tuple[WorkingSet, Floats]:
    """Return the state after one round of L-BFGS, and each constraint's excess.

    A coordinate is pinned where `proximal_weights` is inf. A constraint's multiplier is added to
    its gap, and its extra weight to its unit weight. The proximal term around `anchors` keeps
    points from violating constraints outside the working set.
    """
    points = state.points
    constraints = state.rows
    weights = 1 + state.history
    (n, dim) = points.shape
    size = points.size
    springs = PairTerms(n, constraints.first, constraints.second)
    values = springs.evaluate_terms(points, state.thresholds) + loss.smoothing
    pair_count = springs.pair_count
    slopes = np.empty(len(values))
    excess = np.empty(len(constraints))
    margin_factors = np.exp(loss.gap * (constraints.margins > 0) + state.multipliers)
    loss_arguments = (
        Terms(constraints.indptr, springs.columns, constraints.signs),
        margin_factors,
        weights,
        loss.robust_scale,
    )

    # A threshold's variable is its logarithm, including the smoothing term.
    initial_variables = np.append(points, np.log(values[pair_count:]))
    anchor_variables = np.append(anchors, initial_variables[size:])
    inverse_scales = (springs.sum_node_weights(1 / values) + 1) / (
        springs.sum_node_weights(np.ones(pair_count)) + 1
    )
    variable_weights = np.append(
        proximal_weights * inverse_scales[:, None],
        np.full(len(values) - pair_count, min(proximal_weights.min(), PROXIMAL_WEIGHT)),
    )
    pinned_indices = np.flatnonzero(np.isinf(variable_weights))
    variable_weights[pinned_indices] = 0.0

    def evaluate_objective(variables: Floats) -> tuple[float, Floats]:
        current_points = variables[:size].reshape(n, dim)
        terms = springs.evaluate_terms(current_points, np.exp(np.clip(variables[size:], -60, 60)))
        terms[:pair_count] += loss.smoothing
        slopes[:] = 0.0
        value = _evaluate_hinge_loss(*loss_arguments, terms, excess, slopes)
        gradient = np.empty_like(variables)
        displacement = variables - anchor_variables
        springs.compute_gradient(current_points, slopes, gradient[:size].reshape(n, dim))
        gradient[size:] = slopes[pair_count:] * terms[pair_count:]
        gradient += variable_weights * displacement
        gradient[pinned_indices] = 0.0
        return value + np.einsum(
            "i,i,i", variable_weights, displacement, displacement
        ) / 2, gradient

    evaluate_objective(initial_variables)
    mean_sides = constraints.sum_rows(constraints.signs * values[springs.columns]) / 2
    constraint_curvature = weights * (0.1 + (excess > 0)) / mean_sides**2
    stiffness = (
        np.bincount(springs.columns, constraint_curvature[constraints.rows], len(values)) * values
    )
    node_curvature = np.repeat(springs.sum_node_weights(stiffness) * 4 / dim, dim)
    curvature = (
        np.append(node_curvature, (stiffness * values)[pair_count:]) + variable_weights + 1e-3
    )
    final_variables, _ = minimize_objective(
        evaluate_objective, initial_variables, curvature, STEPS_PER_ROUND, 1e-20
    )
    evaluate_objective(final_variables)
    thresholds = np.maximum(np.exp(np.minimum(final_variables[size:], 60)) - loss.smoothing, 0)
    points = final_variables[:size].reshape(n, dim)
    idle_counts = np.where(excess > 0, 0, state.idle_rounds + 1)
    return replace(state, points=points, thresholds=thresholds, idle_rounds=idle_counts), excess


def update_multipliers(state: WorkingSet, excess: Floats, gap: float) -> tuple[WorkingSet, Floats]:
    """Reweight persistently violated constraints to escape local minima; return violations too."""
    violations = np.maximum(excess - state.multipliers, 0)
    multipliers = 0.9 * np.minimum(excess, 10 * gap)
    increased_weights = np.minimum(1.3 * (1 + state.history), 1e3)
    weights = np.where(violations > gap / 3, increased_weights, 1 + 0.9 * state.history)
    # Normalize: scaling all weights up would only weaken the proximal term.
    active_weights = weights[excess > 0]
    weights /= max(active_weights.sum() / (3 * len(active_weights) + 1), 1)
    return replace(state, multipliers=multipliers, history=np.maximum(weights - 1, 0)), violations


@fast_kernel
def _evaluate_hinge_loss(
    table: Terms,
    margin_factors: Floats,
    weights: Floats,
    robust_scale: float,
    values: Floats,
    excess: Floats,
    slopes: Floats,
) -> float:
    """Return the loss, and add its derivative with respect to `values` to `slopes`."""
    (indptr, columns, signs) = table
    total = 0.0
    for row in range(len(weights)):
        near_sum = 0.0
        far_sum = 0.0
        terms = range(np.uint64(indptr[row]), np.uint64(indptr[row + 1]))  # unsigned is faster
        for term in terms:
            value = values[np.uint64(columns[term])]
            near_sum = near_sum + value * (signs[term] < 0)
            far_sum = far_sum + value * (signs[term] > 0)
        excess[row] = 0.0
        if near_sum * margin_factors[row] > far_sum:
            log_excess = np.log(near_sum * margin_factors[row] / far_sum)
            damping = 1 / (1 + (log_excess / robust_scale) ** 2)
            excess[row], force = log_excess, weights[row] * log_excess * damping**2
            total += weights[row] * log_excess**2 * damping / 2
            for term in terms:
                slopes[np.uint64(columns[term])] += force / (
                    near_sum if signs[term] < 0 else -far_sum
                )
    return total
