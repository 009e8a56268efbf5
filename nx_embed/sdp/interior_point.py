"""A primal-dual interior-point method for constraints on squared distances.

Each squared distance is a rank-one form, so the Newton system is the entrywise square of one Gram
matrix. The direction is Nesterov and Todd's, with Mehrotra's corrector. Neither K nor its dual is
stored, only axes on which both are the same diagonal matrix, which keeps short edges accurate.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import blas, lapack

from nx_embed.arrays import Floats
from nx_embed.runtime.progress import track_progress

_MAX_ITERATIONS = 100
_MAX_IDLE_ITERATIONS = 6  # iterations without progress, once rounding error dominates


@dataclass(frozen=True)
class ConicProgram:
    """Maximize tr(KC) − costs @ x over K ⪰ 0 and x ≥ 0, with ``rows(K) + linear @ x = targets``.

    Each row of `differences` maps points to a vector, whose squared norm is a term. The first
    `identity_row_count` rows equal the first terms; the rest are ``mixing @ terms``.
    """

    differences: sparse.csr_array
    mixing: sparse.csr_array
    linear: sparse.csr_array
    targets: Floats
    costs: Floats

    @property
    def identity_row_count(self) -> int:
        return len(self.targets) - self.mixing.shape[0]

    def evaluate_rows(self, terms: Floats) -> Floats:
        return np.concatenate([terms[: self.identity_row_count], self.mixing @ terms])

    def compute_term_weights(self, multipliers: Floats) -> Floats:
        weights = self.mixing.T @ multipliers[self.identity_row_count :]
        weights[: self.identity_row_count] += multipliers[: self.identity_row_count]
        return weights


class Iterate(NamedTuple):
    """K is ``axes @ diag(diagonal) @ axes.T``; on `axes` the dual matrix is ``diag(diagonal)``.

    The dual matrix is the sum of the rows, weighted by `multipliers`, minus C. `z` is the dual of
    `x`.
    """

    axes: Floats
    diagonal: Floats
    x: Floats
    z: Floats
    multipliers: Floats

    @property
    def points(self) -> Floats:
        return self.axes * np.sqrt(self.diagonal)

    @property
    def gap(self) -> float:
        return float((self.diagonal**2).sum() + (self.x * self.z).sum())


class _Direction(NamedTuple):
    primal: Floats
    dual: Floats
    x: Floats
    z: Floats
    multipliers: Floats


def multiply_matrices(left: Floats, right: Floats) -> Floats:
    """Return ``left @ right`` using SciPy's BLAS, whose threads would contend with NumPy's."""
    transpose_left = not left.flags.c_contiguous
    transpose_right = not right.flags.c_contiguous
    first = right if transpose_right else right.T
    second = left if transpose_left else left.T
    return blas.dgemm(1.0, first, second, trans_a=transpose_right, trans_b=transpose_left).T


def diagonalize_jointly(axes: Floats, primal: Floats, dual: Floats) -> tuple[Floats, Floats]:
    """Return axes on which `primal` and `dual` equal one diagonal matrix, and its diagonal."""
    cholesky_factor = linalg.cholesky(primal, lower=True, check_finite=False)
    eigenvalues, rotation = linalg.eigh(
        multiply_matrices(cholesky_factor.T, multiply_matrices(dual, cholesky_factor)),
        driver="evd",
        check_finite=False,
    )
    if not eigenvalues[0] > 0:
        raise linalg.LinAlgError
    return multiply_matrices(
        axes, multiply_matrices(cholesky_factor, rotation * eigenvalues**-0.25)
    ), np.sqrt(eigenvalues)


def follow_central_path(
    conic: ConicProgram, iterate: Iterate, objective_scale: float, tolerance: float
) -> tuple[Iterate, int, float]:
    """Return the best iterate, the iteration count, and the larger of its gap and residual.

    The gap is relative to `objective_scale` times tr K.
    """
    best = iterate
    best_error = np.inf
    idle_count = 0
    iteration_count = 0
    for iteration_count in track_progress(range(_MAX_ITERATIONS), "interior point"):  # noqa: B007
        newton = _NewtonSystem(conic, iterate)
        gap = iterate.gap / (objective_scale * (iterate.points**2).sum())
        error = max(
            gap, np.abs(newton.primal_residual).max(), np.abs(newton.dual_residual).max() * 1e-3
        )
        idle_count += best_error < 1e-3
        if error < best_error:
            idle_count = 0 if error < 0.7 * best_error else idle_count
            best = iterate
            best_error = float(error)
        if best_error <= tolerance or idle_count > _MAX_IDLE_ITERATIONS:
            break
        try:
            iterate = newton.compute_next_iterate()
        except linalg.LinAlgError:
            break
    return best, iteration_count, best_error


class _NewtonSystem:
    """The optimality conditions, linearized at one iterate."""

    def __init__(self, conic: ConicProgram, iterate: Iterate) -> None:
        self.conic = conic
        self.iterate = iterate
        self.vectors = conic.differences @ iterate.axes
        self.row_values = conic.evaluate_rows(
            np.einsum("ij,ij,j->i", self.vectors, self.vectors, iterate.diagonal)
        )
        self.primal_residual = conic.targets - self.row_values - conic.linear @ iterate.x
        self.dual_residual = conic.costs + conic.linear.T @ iterate.multipliers - iterate.z

    def compute_next_iterate(self) -> Iterate:
        iterate = self.iterate
        factor = self._factorize_system()
        eigenvalues = iterate.diagonal
        diagonal = np.diag(iterate.diagonal)
        predictor = self._solve_direction(factor, -diagonal, -self.row_values, -iterate.x)
        # the primal direction has −1 minus this spectrum
        spectrum = self._compute_relative_eigenvalues(predictor.dual)
        primal_step, dual_step = self._compute_step_lengths(
            predictor, -1 - spectrum[-1], spectrum[0], 1.0
        )
        gap = (
            (diagonal + primal_step * predictor.primal) * (diagonal + dual_step * predictor.dual)
        ).sum()
        gap += (
            (iterate.x + primal_step * predictor.x) * (iterate.z + dual_step * predictor.z)
        ).sum()
        centering = max(gap / iterate.gap, 0.0) ** max(1.0, 3 * min(primal_step, dual_step) ** 2)
        target_mu = min(centering, 1.0) * iterate.gap / (len(eigenvalues) + len(iterate.x))

        cross = multiply_matrices(predictor.primal, predictor.dual)
        rhs = np.diag(target_mu / eigenvalues - eigenvalues) - (cross + cross.T) / np.add.outer(
            eigenvalues, eigenvalues
        )
        rhs_vectors = self.conic.differences @ multiply_matrices(iterate.axes, rhs)
        rhs_rows = self.conic.evaluate_rows(np.einsum("ij,ij->i", rhs_vectors, self.vectors))
        rhs_x = (target_mu - predictor.x * predictor.z) / iterate.z - iterate.x
        corrector = self._solve_direction(factor, rhs, rhs_rows, rhs_x)
        min_eigenvalues = (
            self._compute_relative_eigenvalues(corrector.primal)[0],
            self._compute_relative_eigenvalues(corrector.dual)[0],
        )
        primal_step, dual_step = self._compute_step_lengths(
            corrector, *min_eigenvalues, 0.9 + 0.08 * min(primal_step, dual_step)
        )
        return Iterate(
            *diagonalize_jointly(
                iterate.axes,
                diagonal + primal_step * corrector.primal,
                diagonal + dual_step * corrector.dual,
            ),
            iterate.x + primal_step * corrector.x,
            iterate.z + dual_step * corrector.z,
            iterate.multipliers + dual_step * corrector.multipliers,
        )

    def _factorize_system(self) -> Floats:
        """Return the Cholesky factor of the system for the multipliers."""
        conic = self.conic
        iterate = self.iterate
        linear = ((conic.linear * (iterate.x / iterate.z)) @ conic.linear.T).tocoo()
        # Lengths that make the graph rigid leave the system singular to working precision.
        for damping in (1e-14, 1e-11, 1e-8):
            system = self._build_schur_complement()
            system[linear.row, linear.col] += linear.data
            system[np.diag_indices(len(system))] *= 1 + damping
            factor, failed = lapack.dpotrf(system, lower=1, clean=0, overwrite_a=1)
            if not failed:
                return factor
        raise linalg.LinAlgError

    def _build_schur_complement(self) -> Floats:
        """Return the Schur complement of the K block, as a column-major lower triangle."""
        conic = self.conic
        split = self.conic.identity_row_count
        if not conic.mixing.shape[0]:
            system = blas.dsyrk(1.0, self.vectors.T, trans=1, lower=1)
            return np.square(system, out=system)
        terms = multiply_matrices(self.vectors, self.vectors.T)
        terms *= terms
        mixed = np.ascontiguousarray((conic.mixing @ terms).T)
        system = np.zeros((len(conic.targets), len(conic.targets)))
        system[:split, :split], system[:split, split:] = terms[:split, :split], mixed[:split]
        system[split:, split:] = conic.mixing @ mixed
        return system.T

    def _solve_direction(
        self, factor: Floats, rhs: Floats, rhs_rows: Floats, rhs_x: Floats
    ) -> _Direction:
        """Solve for the step whose primal and dual parts sum to `rhs`, with rows `rhs_rows`."""
        conic = self.conic
        iterate = self.iterate
        ratios = iterate.x / iterate.z
        reduced_rhs = (
            rhs_rows + conic.linear @ (rhs_x - ratios * self.dual_residual) - self.primal_residual
        )
        multipliers = lapack.dpotrs(factor, reduced_rhs, lower=1)[0]
        weighted_vectors = (
            conic.differences.T * conic.compute_term_weights(multipliers)
        ) @ self.vectors
        dual = multiply_matrices(iterate.axes.T, weighted_vectors)
        dual = (dual + dual.T) / 2
        z = self.dual_residual + conic.linear.T @ multipliers
        return _Direction(rhs - dual, dual, rhs_x - ratios * z, z, multipliers)

    def _compute_relative_eigenvalues(self, change: Floats) -> Floats:
        """Return the eigenvalues of `change`, scaled by the current diagonal matrix."""
        scaling = self.iterate.diagonal**-0.5
        relative = change * scaling * scaling[:, None]
        if not np.isfinite(relative).all():
            raise linalg.LinAlgError
        return linalg.eigvalsh(relative.T, driver="ev", overwrite_a=True, check_finite=False)

    def _compute_step_lengths(
        self, direction: _Direction, primal: float, dual: float, fraction: float
    ) -> tuple[float, float]:
        """Return the primal and dual step lengths that go `fraction` of the way to the boundary."""
        primal = min(primal, (direction.x / self.iterate.x).min())
        dual = min(dual, (direction.z / self.iterate.z).min())
        return fraction / max(-primal, fraction), fraction / max(-dual, fraction)
