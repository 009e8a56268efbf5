"""The native solver for programs with tr K = 1. Memory scales with the rank and the working set.

A small penalty gives smooth multipliers, and so a tight bound, but infeasible points. A large
penalty gives feasible points and noisy multipliers. So the main iteration uses a small penalty, and
periodically a copy of it is made feasible, until the best objective is close to the best bound.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.runtime.progress import track_progress
from nx_embed.sdp.augmented_lagrangian import Iterate, normalize_points, run_lagrangian_round
from nx_embed.sdp.bound import compute_dual_bound, get_gap_tolerance, get_objective_scale
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.program import (
    GramProgram,
    GramSolution,
    InfeasibleError,
    project_onto_principal_axes,
)

_MAX_ROUNDS = 200
_MAX_OPERATION_COUNT = 6e11  # rows × rank × steps: several minutes, after which the solver stops
_MAX_FEASIBILITY_ROUNDS = 60
_MAX_FEASIBILITY_ATTEMPTS = 8
_STALL_WINDOW = 3  # number of bounds over which progress is measured


def solve_burer_monteiro(program: GramProgram, rng: np.random.Generator) -> GramSolution:
    """Return feasible points, and multipliers that certify a gap within `get_gap_tolerance`."""
    n = program.n
    rank = min(n, 64, 16 * int(np.ceil(np.sqrt(n) / 4.5)))
    state = Iterate(normalize_points(rng.normal(size=(n, rank))))
    best = GramSolution(np.zeros((n, 0)), 0, False)
    bound = np.inf
    value = -np.inf
    penalty = 8.0
    steps_per_round = 40
    attempt_count = 0
    objective_lower_bound = -abs(sparse.csr_array(program.objective.matrix)).sum(axis=1).max()
    gap_history: list[float] = []
    operation_count = 0
    for round_index in track_progress(iter(range(_MAX_ROUNDS)), "semidefinite program"):
        state = _update_working_set(
            program, state, program.margin * n, exhaustive=round_index % 5 == 4
        )
        tolerance = get_gap_tolerance(n, state.rows)
        gap_budget = (
            0.75**attempt_count
            * tolerance
            * get_objective_scale(program.objective.compute_value(state.points) / n)
        )
        state = run_lagrangian_round(
            program, state, program.margin * n, penalty, 0.3 * gap_budget, steps_per_round
        )
        penalty = min(1.02 * penalty, 40.0)
        operation_count += len(state.rows) * state.points.shape[1] * steps_per_round
        if round_index == 3:  # by now the number of active rows is a good estimate of the rank
            state = _increase_rank(
                state, rng, min(0.75 * np.sqrt(len(_get_active_constraints(state))), 192)
            )
        if round_index < 5 or round_index % 2 == 0:
            continue
        if (new_bound := compute_dual_bound(program, state.rows, state.history)) < bound:
            bound = new_bound
            best = replace(best, constraints=state.rows, multipliers=state.history)
        if bound < objective_lower_bound - 1e-6 and program.slack_weight is None:
            raise InfeasibleError("no points meet the constraints")
        gap_history.append(bound - _estimate_optimum(program, state))
        is_last_round = round_index == _MAX_ROUNDS - 1 or operation_count > _MAX_OPERATION_COUNT
        if gap_history[-1] <= 0.8 * gap_budget or is_last_round:
            trial = _increase_rank(state, rng) if attempt_count else state
            final, feasible = _restore_feasibility(
                program, trial, penalty, gap_budget, 0.6**attempt_count, rng
            )
            points = final.points / np.sqrt(n)
            slack = max(final.slack, 0.0) / n
            if feasible and program.compute_value(points, slack) > value:
                value = program.compute_value(points, slack)
                best = replace(best, points=points, slack=slack)
            elif value == -np.inf:
                best = replace(best, points=points, slack=slack)
            state = replace(
                _add_constraints(state, _get_active_constraints(final)), step_count=final.step_count
            )
            attempt_count = attempt_count + 1
            gap_history = []
        converged = value > -np.inf and bound - value <= tolerance * get_objective_scale(value)
        if converged or is_last_round or attempt_count == _MAX_FEASIBILITY_ATTEMPTS:
            break
        if (
            len(gap_history) > _STALL_WINDOW
            and gap_history[-1] > 0.7 * gap_history[-1 - _STALL_WINDOW]
        ):
            state = _increase_rank(state, rng)
            steps_per_round = min(int(steps_per_round * 1.25), 200)
            gap_history = []
    points = project_onto_principal_axes(best.points)
    return replace(best, points=points, iterations=state.step_count, converged=bool(converged))


def _add_constraints(state: Iterate, candidates: Constraints) -> Iterate:
    """Add `candidates`. Rows with no threshold are harder to find again, so may idle longer."""
    return state.add_constraints(
        candidates, max_idle_rounds=4 if state.rows.threshold_count else 30
    )


def _find_violated_constraints(program: GramProgram, points: Floats, margin: float) -> Constraints:
    return program.separator(points, margin) if program.separator else Constraints.create_empty()


def _update_working_set(
    program: GramProgram, state: Iterate, margin: float, *, exhaustive: bool
) -> Iterate:
    """Add the violated and nearly violated rows to the working set."""
    padded_margin = 3 * margin + 0.01 - state.slack
    if program.heuristic_separator is None:
        return _add_constraints(
            state, _find_violated_constraints(program, state.points, padded_margin)
        )
    separator = (
        program.separator if exhaustive and program.separator else program.heuristic_separator
    )
    candidates = (
        program.heuristic_separator(state.points, padded_margin),
        separator(state.points, margin - state.slack),
    )
    return _add_constraints(state, Constraints.stack_rows(candidates))


def _get_active_constraints(state: Iterate) -> Constraints:
    return state.rows.select_rows(state.multipliers > 0)


def _estimate_optimum(program: GramProgram, state: Iterate) -> float:
    """Return the Lagrangian, which approaches the optimum long before the points are feasible."""
    rows = state.rows
    terms = rows.evaluate_terms(state.points)[0]
    terms[rows.is_threshold] = state.thresholds[rows.first[rows.is_threshold]]
    surplus = rows.sum_rows(terms) - (program.margin * program.n - state.slack) * rows.margins
    return (
        float(program.compute_value(state.points, state.slack) + state.multipliers @ surplus)
        / program.n
    )


def _restore_feasibility(
    program: GramProgram,
    state: Iterate,
    penalty: float,
    gap_budget: float,
    rate_multiplier: float,
    rng: np.random.Generator,
) -> tuple[Iterate, bool]:
    """Increase `penalty` until no row is violated. Return the state and whether it is feasible.

    The target margin is larger than required, which uses part of `gap_budget`, so it need not be
    reached exactly.
    """
    margin = program.margin * program.n
    margin_cost = float(state.multipliers @ state.rows.margins) / program.n
    target_margin = margin + min(0.12 * gap_budget / max(margin_cost, 1e-12), max(margin / 2, 1e-3))
    for round_index in track_progress(iter(range(_MAX_FEASIBILITY_ROUNDS)), "tightening"):
        state = _perturb_tied_points(
            _update_working_set(program, state, target_margin, exhaustive=round_index % 5 == 4),
            target_margin,
            rng,
        )
        state = run_lagrangian_round(
            program, state, target_margin, penalty, 0.0, int(50 - 25 * rate_multiplier)
        )
        penalty = min(penalty * (1.2 + 0.4 * rate_multiplier), 1e6)
        points = normalize_points(project_onto_principal_axes(state.points, 1e-8))
        required_margin = margin - max(state.slack, 0)
        if state.rows.compute_min_margin(points) >= required_margin:
            violated = _find_violated_constraints(program, points, required_margin)
            if violated.compute_min_margin(points) >= required_margin:
                return replace(state, points=points), True
            state = _add_constraints(state, violated)
    return state, False


def _perturb_tied_points(state: Iterate, margin: float, rng: np.random.Generator) -> Iterate:
    """Add noise to tied points: coincident points are at a saddle, where the gradient is zero."""
    rows = state.rows
    points = state.points.copy()
    margin = max(margin - state.slack, 0.0)
    tied = np.abs(rows.sum_rows(rows.evaluate_terms(points)[0])) < 0.01 * margin * rows.margins
    nodes = np.unique(rows.second[tied[rows.rows] & ~rows.is_threshold])
    points[nodes] += rng.normal(size=points[nodes].shape) * np.sqrt(margin / points.shape[1])
    return replace(state, points=points)


def _increase_rank(
    state: Iterate, rng: np.random.Generator, requested_rank: float = 0.0
) -> Iterate:
    """Append random axes to the active ones, since a zero axis has zero gradient."""
    (n, rank) = state.points.shape
    active_axes = project_onto_principal_axes(state.points, 1e-6)
    new_rank = min(
        n, max(rank, 16 * int(np.ceil((requested_rank or 1.3 * active_axes.shape[1]) / 16)))
    )
    new_axes = (
        rng.normal(size=(n, new_rank - active_axes.shape[1])) * 0.2 * active_axes[:, -1].std()
    )
    return replace(state, points=normalize_points(np.hstack([active_axes, new_axes])))
