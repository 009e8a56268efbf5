"""Maximum variance unfolding: maximizes the trace and certifies it with a dual bound."""

from dataclasses import replace
from math import inf

from nx_embed.layouts.unfolding.certificate import compute_trace_bound
from nx_embed.layouts.unfolding.problem import UnfoldingProblem
from nx_embed.layouts.unfolding.reduced import solve_reduced_program
from nx_embed.layouts.unfolding.refine import LENGTH_TOLERANCE
from nx_embed.result import Report
from nx_embed.sdp.program import GramSolution, Objective

TRACE_OBJECTIVE = Objective(identity=1.0)
_GAP_TOLERANCE = 0.01
_TIGHT_GAP_TOLERANCE = 0.002  # used where a higher rank is cheap
_MAX_CHEAP_RANK = 32  # each further refinement triples the rank


def maximize_variance(problem: UnfoldingProblem) -> tuple[GramSolution, Report]:
    """Use the reduced program if the full one is slow; fall back to the full one on failure."""
    if solution := problem.solve_complete_graph():
        return _certify_solution(problem, solution, "native")
    if not problem.prefers_full_program:
        initial_positions = solve_reduced_program(problem.contraction.edges, problem.rng)[
            problem.contraction.labels
        ]
        candidates = []
        for refined in problem.generate_refinements(initial_positions):
            candidates.append(_certify_solution(problem, refined, "reduced"))
            is_cheap = problem.within_full_limits and refined.points.shape[1] < _MAX_CHEAP_RANK
            if _get_gap(candidates[-1]) <= (_TIGHT_GAP_TOLERANCE if is_cheap else _GAP_TOLERANCE):
                break
        solution, report = min(reversed(candidates), key=_get_gap)
        if report.converged or not problem.should_solve_full_program(solution):
            return solution, replace(report, approximate=True)
    return _certify_solution(problem, problem.solve_full(TRACE_OBJECTIVE), problem.full_solver)


def _get_gap(result: tuple[GramSolution, Report]) -> float:
    gap = result[1].gap
    return inf if gap is None else gap


def _certify_solution(
    problem: UnfoldingProblem, solution: GramSolution, solver: str
) -> tuple[GramSolution, Report]:
    trace = TRACE_OBJECTIVE.compute_value(solution.points)
    report = Report(converged=False, solver=solver, iterations=solution.iterations, objective=trace)
    if problem.compute_length_error(solution.points) > LENGTH_TOLERANCE:
        return solution, report
    bound = compute_trace_bound(problem.program, problem.contraction, solution, problem.rng)
    if solver == "reduced" and problem.program.isometric and bound > 1.1 * trace:
        # The inequality relaxation also bounds the trace, and has better-conditioned multipliers.
        relaxed_problem = replace(problem, program=replace(problem.program, isometric=False))
        weights = next(relaxed_problem.generate_refinements(solution.points)).length_multipliers
        relaxed_solution = replace(solution, length_multipliers=weights)
        bound = min(
            bound,
            compute_trace_bound(
                relaxed_problem.program, problem.contraction, relaxed_solution, problem.rng
            ),
        )
    gap = bound / trace - 1
    converged = gap <= _GAP_TOLERANCE and (solution.converged or problem.program.separator is None)
    return solution, replace(report, converged=converged, bound=bound, gap=gap)
