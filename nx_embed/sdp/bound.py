"""An upper bound on a program with tr K = 1, valid for arbitrary multipliers."""

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.linalg.eigen import compute_top_eigenpairs
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.program import GramProgram

_MIN_OBJECTIVE_SCALE = 0.1  # an optimum can be zero


def compute_dual_bound(
    program: GramProgram, constraints: Constraints, multipliers: Floats
) -> float:
    """Return an upper bound on the objective, which must consist of a sparse matrix C alone.

    For rows ⟨B, K⟩ ≥ δ and multipliers y ≥ 0 that cancel the thresholds, tr(KC) is at most
    tr(K(C + Σ yB)) − Σ yδ, and the first term at most the top eigenvalue on centered vectors.
    """
    weights = make_dual_feasible(constraints, multipliers, program.slack_weight)
    matrix = build_constraint_laplacian(program.n, constraints, weights) + program.objective.matrix
    tolerance = get_gap_tolerance(program.n, constraints) / 10
    pairs = compute_top_eigenpairs(
        matrix, 1, np.random.default_rng(0), centered=True, tolerance=tolerance
    )
    if not pairs.converged:
        return np.inf
    value = pairs.values[0]
    vector = pairs.vectors[:, 0]
    residual = matrix @ vector - value * vector  # bounds the eigenvalue's underestimate
    error = np.linalg.norm(residual - residual.mean()) + 1e-12 * abs(matrix).max()
    return float(value + error - program.margin * (weights @ constraints.margins))


def get_gap_tolerance(n: int, constraints: Constraints) -> float:
    """Return the low-rank solver's relative gap: 0.05% up to 150 nodes, 1% from about 1,100.

    Without thresholds it takes far more rows to prove a bound, and 1% applies from 150 nodes.
    """
    if n > 150 and not constraints.threshold_count:
        return 1e-2
    return float(np.clip(5e-4 * (n / 150) ** 1.5, 5e-4, 1e-2))


def get_objective_scale(objective: float) -> float:
    """Return the denominator of the relative duality gap."""
    return max(abs(objective), _MIN_OBJECTIVE_SCALE)


def make_dual_feasible(
    constraints: Constraints, multipliers: Floats, slack_weight: float | None
) -> Floats:
    """Reduce `multipliers` until the threshold terms cancel and slack has no net benefit."""
    threshold_mask = constraints.is_threshold
    threshold_count = constraints.threshold_count
    rows = constraints.rows[threshold_mask]
    threshold_indices = constraints.first[threshold_mask]
    side = (constraints.signs[threshold_mask] > 0).astype(np.int64)
    feasible = np.maximum(multipliers, 0.0)
    totals = np.bincount(
        2 * threshold_indices + side, feasible[rows], minlength=2 * threshold_count
    ).reshape(threshold_count, 2)
    feasible[rows] *= totals.min(axis=1)[threshold_indices] / np.maximum(
        totals[threshold_indices, side], 1e-300
    )
    slack_gain = feasible @ constraints.margins
    return (
        feasible * slack_weight / slack_gain
        if slack_weight and slack_gain > slack_weight
        else feasible
    )


def build_constraint_laplacian(
    n: int, constraints: Constraints, multipliers: Floats
) -> sparse.csr_array:
    """Return the Laplacian B for which tr(KB) is the weighted sum of the rows' distance terms."""
    weights = constraints.signs * multipliers[constraints.rows]
    term_mask = ~constraints.is_threshold & (weights != 0)
    u = constraints.first[term_mask]
    v = constraints.second[term_mask]
    weights = weights[term_mask]
    indices = (np.concatenate([u, v, u, v]), np.concatenate([u, v, v, u]))
    return sparse.csr_array(
        (np.concatenate([weights, weights, -weights, -weights]), indices), (n, n)
    )
