"""The block Davidson iteration for the lowest eigenpairs. Vectors are rows here."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.linalg.eigen.pairs import Eigenpairs
from nx_embed.linalg.panels import PANEL_WIDTH
from nx_embed.runtime.progress import track_progress

MAX_ITERATIONS = 3000


class Correction(NamedTuple):
    """Correction directions for the Ritz pairs, with each value's error bound and tolerance."""

    directions: Floats
    errors: Floats
    tolerances: Floats


Corrector = Callable[[Floats, Floats], Correction]  # (residuals, Ritz values) -> Correction


def run_davidson(
    multiply: Callable[[Floats], Floats],
    corrector: Corrector,
    n: int,
    count: int,
    excluded: Floats | None,
    rng: np.random.Generator,
    max_block_count: int = 5,
) -> Eigenpairs:
    """Return the `count` lowest eigenpairs orthogonal to the unit vector `excluded`.

    The subspace holds at most `max_block_count` blocks. The initial block is random and wider than
    `count`, so repeated eigenvalues are all found. The iteration stops only when the next Ritz
    value minus its error exceeds the last requested value: until then the next Ritz vector may
    contain an eigenvector with a lower eigenvalue.
    """
    block_size = -(-(count + 1) // PANEL_WIDTH) * PANEL_WIDTH
    excluded_count = 0 if excluded is None else 1
    subspace = np.empty((excluded_count + max_block_count * block_size, n))
    if excluded is not None:
        subspace[0] = excluded
    basis = subspace[excluded_count:]
    images = np.empty((max_block_count * block_size, n))
    projected = np.zeros((max_block_count * block_size, max_block_count * block_size))
    directions: Floats = rng.random((block_size, n)) - 0.5
    basis_size = 0
    previous = np.zeros((0, block_size))
    converged = False
    iteration = 0
    for iteration in track_progress(iter(range(1, MAX_ITERATIONS + 1)), "eigenvectors"):  # noqa: B007
        new_vectors = _orthonormalize_rows(directions, subspace[: excluded_count + basis_size])
        if not len(new_vectors):
            break
        new_slice = slice(basis_size, basis_size + len(new_vectors))
        basis_size = new_slice.stop
        basis[new_slice], images[new_slice] = new_vectors, multiply(new_vectors)
        projected[new_slice, :basis_size] = images[new_slice] @ basis[:basis_size].T
        values, coefficients = np.linalg.eigh(projected[:basis_size, :basis_size])
        current = coefficients[:, :block_size]
        ritz_vectors = current.T @ basis[:basis_size]
        residuals = current.T @ images[:basis_size]
        residuals -= values[:block_size, None] * ritz_vectors
        if excluded is not None:
            residuals -= (residuals @ excluded)[:, None] * excluded
        directions, errors, tolerances = corrector(residuals, values[:block_size])
        unconverged = errors > tolerances
        next_lower_bound = values[count] - errors[count] + 10 * tolerances[count]
        converged = not unconverged[:count].any() and next_lower_bound >= values[count - 1]
        if converged:
            break
        directions = directions[unconverged]
        if basis_size + block_size > len(basis):
            # Restart. Retaining the previous Ritz vectors preserves the convergence rate of
            # conjugate gradients.
            retained_count = max(block_size, (max_block_count - 2) * block_size // 2)
            remaining = coefficients[:, retained_count:]
            rotation = np.linalg.qr(remaining[: len(previous)].T @ previous)[0]
            restart_basis = np.hstack([coefficients[:, :retained_count], remaining @ rotation])
            restart_coordinates = coefficients.T @ restart_basis
            basis_size, old_size = restart_basis.shape[1], basis_size
            basis[:basis_size], images[:basis_size] = (
                restart_basis.T @ basis[:old_size],
                restart_basis.T @ images[:old_size],
            )
            projected[:basis_size, :basis_size] = restart_coordinates.T @ (
                values[:, None] * restart_coordinates
            )
            current = np.eye(basis_size, block_size)
        previous = current
    return Eigenpairs(
        values[:count], ritz_vectors[:count].T, bool(converged), iteration, "davidson"
    )


def _orthonormalize_rows(rows: Floats, basis: Floats) -> Floats:
    """Return an orthonormal basis of `rows` after projecting out the orthonormal `basis`."""
    initial_norms = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    for _ in range(3):
        rows = rows - (rows @ basis.T) @ basis
        gram = rows @ rows.T
        norms = np.sqrt(np.diag(gram))
        scales = np.divide(1, norms, out=np.zeros(len(rows)), where=norms > 1e-14 * initial_norms)
        eigenvalues, eigenvectors = np.linalg.eigh(gram * scales * scales[:, None])
        independent = eigenvalues > 1e-12
        rows = (
            (eigenvectors[:, independent] / np.sqrt(eigenvalues[independent])).T * scales
        ) @ rows
        # Another pass is needed only if cancellation has magnified the rounding errors.
        if (
            not independent.any()
            or eigenvalues[independent].min() * (norms**2 / initial_norms**2).min() > 1e-4
        ):
            break
        initial_norms = np.ones(len(rows))
    return rows


def make_inverse_corrector(
    precondition: Callable[[Floats], Floats], tolerance: float, noise_floor: float
) -> Corrector:
    """Return a corrector that applies an approximate inverse of a positive definite matrix.

    The inverse also gives the error bound: some eigenvalue lies within about sqrt(θ rᵀA⁻¹r) of θ,
    and within |r|. Errors below `noise_floor` are rounding errors.
    """

    def compute_correction(residuals: Floats, values: Floats) -> Correction:
        directions = precondition(residuals)
        errors = np.sqrt(np.abs(np.einsum("ij,ij->i", residuals, directions) * values))
        errors = np.minimum(errors, np.sqrt(np.einsum("ij,ij->i", residuals, residuals)))
        rounding_error = noise_floor + 1e-14 * values[-1]  # precision of the projected problem
        return Correction(directions, errors, tolerance * np.abs(values) + rounding_error)

    return compute_correction
