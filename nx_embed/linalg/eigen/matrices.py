"""Extreme eigenpairs of general symmetric matrices and operators."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.linalg.eigen.davidson import Correction, make_inverse_corrector, run_davidson
from nx_embed.linalg.eigen.pairs import (
    Eigenpairs,
    compute_dense_bottom_eigenpairs,
    normalize_signs,
    should_use_dense_solver,
)


def compute_top_eigenpairs(
    matrix: Any,
    count: int,
    rng: np.random.Generator,
    *,
    centered: bool = False,
    tolerance: float = 1e-8,
) -> Eigenpairs:
    """Return the algebraically largest eigenpairs of a symmetric operator with ``shape`` and ``@``.

    With `centered`, return those of P·matrix·P that are orthogonal to the constant vector. Residual
    norms are at most `tolerance` times the largest eigenvalue. Fewer than `count` pairs are
    returned if no more exist.
    """
    n = matrix.shape[0]
    excluded = np.full(n, n**-0.5) if centered else None
    count = min(count, n - centered)

    def compute_correction(residuals: Floats, values: Floats) -> Correction:
        tolerances = np.full(len(values), tolerance * np.abs(values).max())
        return Correction(residuals, np.linalg.norm(residuals, axis=1), tolerances)

    def multiply_rows(rows: Floats) -> Floats:
        # BLAS takes half the time with the thin factor on the left.
        return -(rows @ matrix if isinstance(matrix, np.ndarray) else (matrix @ rows.T).T)

    if should_use_dense_solver(n, count):
        pairs = compute_dense_bottom_eigenpairs(-_to_dense(matrix), count, excluded, rng)
    else:
        pairs = run_davidson(multiply_rows, compute_correction, n, count, excluded, rng, 8)
    return pairs._replace(values=-pairs.values, vectors=normalize_signs(pairs.vectors))


def compute_bottom_eigenpairs(
    matrix: Any,
    count: int,
    rng: np.random.Generator,
    *,
    solve: Callable[[Floats], Floats],
    null_vector: Floats | None = None,
    tolerance: float = 1e-6,
) -> Eigenpairs:
    """Return the lowest eigenpairs of a positive semidefinite matrix, orthogonal to `null_vector`.

    `solve` applies an approximate inverse to columns. `matrix` needs only ``shape`` and ``@``. If
    it is indefinite, the first negative Ritz value stops the iteration with ``converged=False``.
    """
    n = matrix.shape[0]
    excluded = None if null_vector is None else null_vector / np.linalg.norm(null_vector)
    count = min(count, n - (null_vector is not None))
    if should_use_dense_solver(n, count):
        pairs = compute_dense_bottom_eigenpairs(_to_dense(matrix), count, excluded, rng)
    else:
        matrix_scale = np.abs(matrix @ rng.choice([-1.0, 1.0], (n, 1))).mean()
        inverse_corrector = make_inverse_corrector(
            lambda rows: solve(rows.T).T, tolerance, noise_floor=1e-16 * matrix_scale
        )

        def compute_correction(residuals: Floats, values: Floats) -> Correction:
            correction = inverse_corrector(residuals, values)
            indefinite = values[0] < -1e-12 * matrix_scale
            return correction._replace(directions=0 * residuals) if indefinite else correction

        pairs = run_davidson(
            lambda rows: (matrix @ rows.T).T, compute_correction, n, count, excluded, rng
        )
    return pairs._replace(vectors=normalize_signs(pairs.vectors))


def _to_dense(matrix: Any) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix @ np.eye(matrix.shape[0])
