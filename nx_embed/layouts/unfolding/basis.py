"""Solves a Gram-matrix program with edge lengths by the interior-point method, in any basis."""

import numpy as np
from scipy import linalg, sparse

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges, build_incidence_matrix
from nx_embed.linalg.classical_mds import rotate_to_principal_axes
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.interior_point import (
    ConicProgram,
    Iterate,
    diagonalize_jointly,
    follow_central_path,
    multiply_matrices,
)
from nx_embed.sdp.pair_terms import to_matrices
from nx_embed.sdp.program import GramProgram, GramSolution

TOLERANCE = 1e-7
_ACCEPTABLE_ERROR = 3e-4  # accepted if rounding error prevents reaching the tolerance
# With exact lengths the feasible set may be empty or have no interior. So each length is a soft
# constraint, with a penalty of this multiple of the objective per unit of relative error.
_STRAIN_PENALTY = 1e3


def solve_in_basis(
    program: GramProgram, basis: Floats, constraints: Constraints, tolerance: float = TOLERANCE
) -> GramSolution:
    """Return the optimal points whose axes are combinations of the centered columns of `basis`.

    The lengths must be positive. Only the structure constraints in `constraints` are enforced.
    """
    lengths = program.lengths
    assert lengths is not None
    m = len(lengths)
    basis_size = basis.shape[1]
    # On these axes the edges, each divided by its length, have unit covariance.
    scaled_differences = (
        build_incidence_matrix(lengths.n, lengths.u, lengths.v, 1 / lengths.values) @ basis
    )
    r_factor = linalg.qr(scaled_differences, mode="raw", check_finite=False)[1]
    axes = np.ascontiguousarray(linalg.solve_triangular(r_factor, basis.T, trans="T").T)
    objective_matrix = multiply_matrices(axes.T, program.objective.multiply_points(axes))
    objective_scale = 1 / float(np.abs(linalg.eigvalsh(objective_matrix)).max())

    conic, squared_unit = _build_conic_program(program, lengths, constraints, objective_scale)
    initial_variance = 3.0 * m / basis_size
    multipliers = np.concatenate([np.full(m, 2.0), np.zeros(len(constraints))])
    z = np.maximum(conic.costs + conic.linear.T @ multipliers, 2.0)
    matrices = diagonalize_jointly(
        axes,
        initial_variance * np.eye(basis_size),
        2 * np.eye(basis_size) - objective_scale * objective_matrix,
    )
    initial_iterate = Iterate(*matrices, 2 * initial_variance / z, z, multipliers)
    final_iterate, iteration_count, error = follow_central_path(
        conic, initial_iterate, objective_scale, tolerance
    )
    slack = final_iterate.x[-1] * squared_unit if len(constraints) and program.slack_weight else 0.0
    return GramSolution(
        rotate_to_principal_axes(final_iterate.points),
        iteration_count,
        error <= max(tolerance, _ACCEPTABLE_ERROR),
        float(slack),
        constraints,
        final_iterate.multipliers[m:] / (objective_scale * squared_unit),
        final_iterate.multipliers[:m] / (objective_scale * lengths.values**2),
    )


def _build_conic_program(
    program: GramProgram, lengths: Edges, constraints: Constraints, objective_scale: float
) -> tuple[ConicProgram, float]:
    """Return the standard form, and the unit of squared length in its structure constraints."""
    m = len(lengths)
    constraint_count = len(constraints)
    squared_unit = float(np.median(lengths.values) ** 2)
    differences = build_incidence_matrix(lengths.n, lengths.u, lengths.v, 1 / lengths.values)
    linear = sparse.eye_array(m, format="csr")
    costs = np.zeros(m)
    slack_cost = (program.slack_weight or 0.0) * objective_scale * squared_unit
    if program.isometric:
        strain_cost = max(_STRAIN_PENALTY * m, 100 * slack_cost if constraint_count else 0.0)
        linear = sparse.hstack([linear, -linear], "csr")
        costs = np.full(2 * m, strain_cost)
    conic = ConicProgram(differences, sparse.csr_array((0, m)), linear, np.ones(m), costs)
    if not constraint_count:
        return conic, squared_unit
    u, v, pair_matrix, threshold_matrix = to_matrices(lengths.n, constraints)
    # A threshold is a squared distance, so it can be non-negative without loss of generality.
    linear_blocks = [sparse.eye_array(constraint_count), -threshold_matrix]
    costs = np.concatenate([costs, np.zeros(constraint_count + constraints.threshold_count)])
    if program.slack_weight:
        linear_blocks.append(sparse.csr_array(-constraints.margins[:, None]))
        costs = np.append(costs, slack_cost)
    # A pair that is an edge has a term already.
    term_indices = lengths.with_values(np.arange(1.0, m + 1)).to_sparse()[u, v].astype(np.int64) - 1
    is_new = term_indices < 0
    factors = np.where(is_new, 1.0, lengths.values[term_indices] ** 2 / squared_unit)
    term_indices[is_new] = m + np.arange(is_new.sum())
    pair_to_term = sparse.csr_array(
        (factors, (np.arange(len(u)), term_indices)), (len(u), m + is_new.sum())
    )
    pairs = build_incidence_matrix(
        lengths.n, u[is_new], v[is_new], np.full(is_new.sum(), squared_unit**-0.5)
    )
    return ConicProgram(
        sparse.vstack([differences, pairs], "csr"),
        -pair_matrix @ pair_to_term,
        sparse.csr_array(sparse.block_diag([linear, sparse.hstack(linear_blocks)])),
        np.concatenate([conic.targets, -constraints.margins * program.margin / squared_unit]),
        costs,
    ), squared_unit
