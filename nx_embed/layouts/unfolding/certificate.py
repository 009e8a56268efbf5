"""An upper bound on the trace, valid for arbitrary multipliers."""

import numpy as np
from scipy import linalg, sparse

from nx_embed.arrays import Floats
from nx_embed.inputs.contraction import Contraction
from nx_embed.inputs.edges import Edges, build_incidence_matrix
from nx_embed.linalg.approximate_cholesky import ApproximateCholesky
from nx_embed.linalg.eigen import compute_bottom_eigenpairs
from nx_embed.sdp.bound import build_constraint_laplacian, make_dual_feasible
from nx_embed.sdp.program import GramProgram, GramSolution

_MAX_DENSE_NODES = 500
_BLEND_FACTORS = 1e-4, 1e-3, 3e-3, 1e-2, 0.1, 1.0, 10.0
_EIGENVALUE_TOLERANCE = 1e-4  # for the iterative eigensolver


def compute_trace_bound(
    program: GramProgram, contraction: Contraction, solution: GramSolution, rng: np.random.Generator
) -> float:
    """Return an upper bound on the trace, with the constraints relaxed by the solution's slack.

    For edge weights w, λ₂(L_w) tr K ≤ tr(K L_w) ≤ Σ w length². The multipliers of the structure
    constraints are subtracted from both sides. The solution's length multipliers, one per
    contracted edge, can be zero on all edges of a node, so they are blended with increasing
    multiples of a uniform tension.
    """
    edges = contraction.edges
    points = solution.points
    trace = float((points**2).sum())
    squared_lengths = edges.values**2
    length_multipliers = solution.length_multipliers
    length_multipliers = (
        length_multipliers if program.isometric else np.maximum(length_multipliers, 0.0)
    )
    row_multipliers = make_dual_feasible(solution.constraints, solution.multipliers, None)
    margin_term = (program.margin - solution.slack) * (
        row_multipliers @ solution.constraints.margins
    )
    merge_matrix = sparse.eye_array(edges.n, format="csr")[contraction.labels]
    structure = (
        merge_matrix.T
        @ build_constraint_laplacian(program.n, solution.constraints, row_multipliers)
        @ merge_matrix
    )
    # Constraints hold only to a tolerance, so the bound must also cover the actual distances.
    contracted_points = np.asfortranarray(points[contraction.representatives])
    squared_distances = edges.compute_lengths(contracted_points) ** 2
    margin_term = min(margin_term, (contracted_points * (structure @ contracted_points)).sum())
    uniform_weights = 1 / (edges.values * edges.values.sum())

    def compute_bound(weights: Floats, structure_weight: float) -> float:
        min_eigenvalue = _estimate_algebraic_connectivity(
            edges.with_values(weights), structure_weight * structure, contraction.counts, rng
        )
        total = (
            max(weights @ squared_lengths, weights @ squared_distances)
            - structure_weight * margin_term
        )
        return float(total / min_eigenvalue) if min_eigenvalue > 0 else np.inf

    dual_scale = abs(length_multipliers @ squared_lengths - margin_term)

    def find_best_blend(weights: Floats, blend_factors: tuple[float, ...]) -> float:
        best = np.inf
        for blend_factor in blend_factors:
            previous = best
            best = min(
                best, compute_bound(weights + blend_factor * dual_scale * uniform_weights, 1.0)
            )
            if best <= trace * (1 + 3 * blend_factor + 1e-6) or previous <= best < np.inf:
                break
        return best

    best = find_best_blend(
        length_multipliers,
        (0.0, 1e-6, *_BLEND_FACTORS) if edges.n <= _MAX_DENSE_NODES else _BLEND_FACTORS,
    )
    if best > 1.001 * trace:
        # A node's indicator vector has a low eigenvalue unless its weights sum to more than λ₂.
        weighted_degrees = edges.with_values(np.abs(length_multipliers)).weighted_degrees
        deficits = (
            np.maximum(2 * dual_scale / trace * contraction.counts - weighted_degrees, 0.0)
            / edges.degrees
        )
        extra_weights = np.maximum(deficits[edges.u], deficits[edges.v])
        if extra_weights @ squared_lengths / dual_scale < best / trace - 1:
            best = min(best, find_best_blend(length_multipliers + extra_weights, _BLEND_FACTORS))
    return float(best if best < 1.1 * trace else min(best, compute_bound(uniform_weights, 0.0)))


def _estimate_algebraic_connectivity(
    weighted_edges: Edges, structure: sparse.csr_array, masses: Floats, rng: np.random.Generator
) -> float:
    """Return a lower bound on the least λ of (L − structure) f = λ diag(masses) f, f ⊥ masses."""
    sqrt_masses = np.sqrt(masses)
    incidence_matrix = build_incidence_matrix(
        weighted_edges.n, weighted_edges.u, weighted_edges.v, np.ones(len(weighted_edges))
    )
    matrix = (
        ((incidence_matrix.T * weighted_edges.values) @ incidence_matrix - structure)
        / sqrt_masses
        / sqrt_masses[:, None]
    )
    matrix = sparse.csr_array(matrix)
    if weighted_edges.n <= _MAX_DENSE_NODES:
        matrix_norm = np.abs(matrix).sum(axis=1).max()
        deflated = matrix.toarray() + np.outer(sqrt_masses, sqrt_masses) * (
            2 * matrix_norm / masses.sum()
        )
        return float(linalg.eigvalsh(deflated)[0] - 1e-14 * matrix_norm)
    inverse = ApproximateCholesky(
        weighted_edges.with_values(np.abs(weighted_edges.values) + 1e-300), rng
    )
    pairs = compute_bottom_eigenpairs(
        matrix,
        1,
        rng,
        null_vector=sqrt_masses,
        solve=lambda f: inverse(f.T, sqrt_masses).T,
        tolerance=_EIGENVALUE_TOLERANCE,
    )
    return float(pairs.values[0] * (1 - _EIGENVALUE_TOLERANCE)) if pairs.converged else 0.0
