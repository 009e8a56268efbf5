"""Minimum volume embedding: maximizes variance in the first axes and minimizes it in the rest."""

from dataclasses import replace

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.layouts.unfolding.problem import UnfoldingProblem
from nx_embed.layouts.unfolding.reduced import solve_reduced_program
from nx_embed.layouts.unfolding.refine import LENGTH_TOLERANCE
from nx_embed.layouts.unfolding.variance import TRACE_OBJECTIVE
from nx_embed.linalg.stress import minimize_stress
from nx_embed.result import Report
from nx_embed.runtime.progress import track_progress
from nx_embed.sdp.program import GramSolution, Objective, project_onto_principal_axes

_MAX_ROUNDS = 200
_MIN_IMPROVEMENT = 1e-4  # relative to the trace: a round that improves less is the last
_MIN_LOW_RANK_NODES = 30  # contracted nodes; with fewer, full rounds are cheaper
_MAX_STRESS_NODES = 1000


def compute_volume_cost(points: Floats, dim: int) -> float:
    """Return the variance beyond the first `dim` principal axes, minus that within them."""
    return float((points[:, dim:] ** 2).sum() - (points[:, :dim] ** 2).sum())


def minimize_volume(problem: UnfoldingProblem, dim: int) -> tuple[GramSolution, Report]:
    """Return a local optimum and its report.

    Each round of the full program rotates the first axes only slightly. Low-rank refinement rotates
    them freely, so it runs first, and is the only solver where full rounds would be slow.
    """
    contraction = problem.contraction
    if problem.program.isometric and (solution := problem.solve_complete_graph()):
        return solution, _build_report([compute_volume_cost(solution.points, dim)], "native", True)
    # stress spreads branches evenly; the objective is flat there
    if contraction.edges.n <= _MAX_STRESS_NODES:
        initial_positions = minimize_stress(contraction.edges, dim, problem.rng)[0][
            contraction.labels
        ]
    else:
        initial_positions = solve_reduced_program(contraction.edges, problem.rng)[
            contraction.labels
        ]
    if contraction.edges.n >= _MIN_LOW_RANK_NODES or not problem.prefers_full_program:
        for solution in problem.generate_refinements(initial_positions, dim):
            initial_positions = solution.points
            feasible = problem.compute_length_error(solution.points) <= LENGTH_TOLERANCE
            if feasible:
                break
        assert solution
        if not problem.prefers_full_program and (
            feasible or not problem.should_solve_full_program(solution)
        ):
            report = _build_report(
                [compute_volume_cost(initial_positions, dim)], "reduced", feasible
            )
            return solution, replace(report, approximate=True)
    return _run_alternating_rounds(problem, project_onto_principal_axes(initial_positions), dim)


def _run_alternating_rounds(
    problem: UnfoldingProblem, initial_positions: Floats, dim: int
) -> tuple[GramSolution, Report]:
    best = problem.solve_full(_build_round_objective(initial_positions, dim))
    if problem.prefers_full_program and not problem.uses_clarabel:
        max_variance_solution = problem.solve_full(TRACE_OBJECTIVE)
        if compute_volume_cost(max_variance_solution.points, dim) < compute_volume_cost(
            best.points, dim
        ) - _MIN_IMPROVEMENT * TRACE_OBJECTIVE.compute_value(best.points):
            best = max_variance_solution
    history = [compute_volume_cost(best.points, dim)]
    converged = False
    # If the lengths are infeasible, the strain penalty dominates, so further rounds change little.
    max_rounds = _MAX_ROUNDS if problem.compute_length_error(best.points) <= LENGTH_TOLERANCE else 0
    for _ in track_progress(range(max_rounds), "rounds"):
        solution = problem.solve_full(_build_round_objective(best.points, dim), best.constraints)
        improvement = history[-1] - compute_volume_cost(solution.points, dim)
        best = solution if improvement > 0 and solution.converged >= best.converged else best
        history.append(compute_volume_cost(best.points, dim))
        if converged := history[-2] - history[
            -1
        ] <= _MIN_IMPROVEMENT * TRACE_OBJECTIVE.compute_value(best.points):
            break
    return best, _build_report(history, problem.full_solver, converged and best.converged)


def _build_round_objective(points: Floats, dim: int) -> Objective:
    """Return the objective tr(K(2VVᵀ − I)), for V the first `dim` principal axes of `points`."""
    axes = points[:, :dim]
    return Objective(identity=-1.0, factor=np.sqrt(2) * axes / np.linalg.norm(axes, axis=0))


def _build_report(history: list[float], solver: str, converged: bool) -> Report:
    return Report(
        converged=converged,
        solver=solver,
        iterations=len(history),
        objective=history[-1],
        history=tuple(history),
    )
