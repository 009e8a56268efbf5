"""The reference solver: cvxpy with Clarabel, on the whole Gram matrix."""

import warnings

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.arguments import check_size_limit
from nx_embed.runtime.interruptible import run_interruptibly
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.cutting_planes import CuttingPlaneSettings, solve_with_cutting_planes
from nx_embed.sdp.pair_terms import to_matrices
from nx_embed.sdp.program import (
    GramProgram,
    GramSolution,
    InfeasibleError,
    project_onto_principal_axes,
)

MAX_NODES = 120  # Clarabel factors a dense matrix of n⁴ / 4 entries


def solve_with_clarabel(program: GramProgram) -> GramSolution:
    """Solve, add the structure constraints that the solution violates, and repeat."""
    check_size_limit(
        MAX_NODES, program.n, operation='solver="clarabel"', alternative='Use solver="native".'
    )
    # The cost of a round barely depends on the row count, so each round adds all candidate rows.
    constraints = (
        program.separator(np.eye(program.n), np.inf)
        if program.separator
        else Constraints.create_empty()
    )
    settings = CuttingPlaneSettings(
        activation_margin=np.inf, violation_tolerance=1e-8 * _get_squared_length_unit(program)
    )
    return solve_with_cutting_planes(
        program, lambda rows, _: _solve_with_constraints(program, rows), constraints, settings
    )


def _get_squared_length_unit(program: GramProgram) -> float:
    """Return a typical squared distance."""
    lengths = program.lengths
    return 1 / program.n if lengths is None else float(np.mean(lengths.values**2)) or 1.0


def _solve_with_constraints(program: GramProgram, constraints: Constraints) -> GramSolution:
    try:
        import cvxpy as cp
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            'solver="clarabel" requires cvxpy, which is installed with nx_embed only on Python '
            '3.14. Use solver="native", or install cvxpy.',
            name=error.name,
        ) from error

    n = program.n
    lengths = program.lengths
    squared_unit = _get_squared_length_unit(program)
    # A centered K is singular, so the feasible set would have no interior. The variable is
    # therefore the Gram matrix of the points relative to node 0, in units that make distances about
    # 1.
    gram = cp.Variable((n - 1, n - 1), PSD=True)
    entries = cp.vec(gram, order="C")
    centering = (np.eye(n) - 1 / n)[:, 1:]
    objective = (centering.T @ program.objective.multiply_points(centering)).ravel() @ entries

    if lengths is None:
        rows = [(centering.T @ centering).ravel() @ entries == n]
    else:
        squared_distances = _build_distance_operator(n, lengths.u, lengths.v) @ entries
        squared_lengths = lengths.values**2 / squared_unit
        rows = [
            squared_distances == squared_lengths
            if program.isometric
            else squared_distances <= squared_lengths
        ]
    slack = cp.Constant(0.0)
    if len(constraints):
        if program.slack_weight is not None:
            slack = cp.Variable(nonneg=True)
            objective -= program.slack_weight * slack
        u, v, pair_matrix, threshold_matrix = to_matrices(n, constraints)
        row_sums = (pair_matrix @ _build_distance_operator(n, u, v)) @ entries
        if constraints.threshold_count:
            row_sums += threshold_matrix @ cp.Variable(constraints.threshold_count)
        rows.append(row_sums >= constraints.margins * (program.margin / squared_unit - slack))

    problem = cp.Problem(cp.Maximize(objective / n), rows)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # reported as unconverged
        try:
            # Clarabel factorizes a matrix with a row for each entry of K.
            with run_interruptibly(
                lambda _: problem.solve(solver=cp.CLARABEL), gram.flatten(order="C")
            ):
                pass
        except cp.SolverError as error:
            raise _make_solver_error("a numerical error") from error
    if problem.status in (cp.INFEASIBLE, cp.INFEASIBLE_INACCURATE):
        raise InfeasibleError("no points meet the constraints")
    if gram.value is None:
        raise _make_solver_error(f"the status {problem.status!r}")
    return GramSolution(
        project_onto_principal_axes(centering @ _factorize_gram(gram.value * squared_unit), 1e-10),
        problem.solver_stats.num_iters,
        problem.status == cp.OPTIMAL,
        max(float(slack.value) * squared_unit, 0.0),
        constraints,
        n * rows[1].dual_value if len(constraints) else np.zeros(0),
        np.zeros(0) if lengths is None else n * rows[0].dual_value,
    )


def _make_solver_error(outcome: str) -> RuntimeError:
    return RuntimeError(
        f"Clarabel stopped with {outcome}, so it is unknown whether the constraints can be met. "
        'Use solver="native".'
    )


def _build_distance_operator(n: int, u: Ints, v: Ints) -> sparse.csr_array:
    """Return the linear map from Gram matrix entries, without node 0, to squared distances."""
    left = np.concatenate([u, v, u, v]) - 1
    right = np.concatenate([u, v, v, u]) - 1
    pair_indices = np.tile(np.arange(len(u)), 4)
    signs = np.repeat([1.0, 1.0, -1.0, -1.0], len(u))
    entry_mask = (left >= 0) & (right >= 0)
    indices = (pair_indices[entry_mask], (left * (n - 1) + right)[entry_mask])
    return sparse.csr_array((signs[entry_mask], indices), shape=(len(u), (n - 1) ** 2))


def _factorize_gram(gram: Floats) -> Floats:
    values, vectors = np.linalg.eigh(gram)
    return vectors * np.sqrt(np.maximum(values, 0))
