"""Eigenpairs, and the dense solver that small problems use."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.result import Report
from nx_embed.runtime.interruptible import run_interruptibly

_SUBSET_SOLVER_ROW_LIMIT = 1500  # SciPy's faster subset routine holds the GIL, which blocks Ctrl-C


class Eigenpairs(NamedTuple):
    """Eigenvalues, the most extreme first, with their eigenvectors as columns."""

    values: Floats
    vectors: Floats
    converged: bool = True
    iterations: int | None = None
    solver: str = "dense"

    def to_report(self) -> Report:
        return Report(
            converged=self.converged,
            solver=self.solver,
            iterations=self.iterations,
            eigenvalues=tuple(self.values.tolist()),
        )


def normalize_signs(vectors: Floats) -> Floats:
    """Flip each column so that its largest entry is positive; in a near tie, the first entry."""
    magnitudes = np.abs(vectors, order="F")  # NumPy is slow to reduce a few long, strided columns
    leading_rows = (magnitudes >= 0.999 * magnitudes.max(axis=0)).argmax(axis=0)
    return vectors * np.where(vectors[leading_rows, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)


def should_use_dense_solver(n: int, count: int) -> bool:
    return n <= max(200, 12 * (count + 2))


def compute_dense_bottom_eigenpairs(
    matrix: Floats, count: int, excluded: Floats | None, rng: np.random.Generator
) -> Eigenpairs:
    """Return the lowest eigenpairs of `matrix` orthogonal to the unit vector `excluded`."""
    if excluded is not None:
        # Project the vector out, then give it an eigenvalue above all others.
        image = matrix @ excluded
        spectral_bound = 2 * np.abs(matrix).sum(axis=1).max() or 1.0
        update = np.outer(excluded, (excluded @ image + spectral_bound) / 2 * excluded - image)
        matrix = matrix + update + update.T
    if 40 < len(matrix) < _SUBSET_SOLVER_ROW_LIMIT and count < len(matrix) // 4:
        from scipy.linalg import eigh

        values, vectors = eigh(matrix, subset_by_index=(0, count), check_finite=False)
        # LAPACK's subset routine can return too few values when eigenvalues are clustered.
        if len(values) > count and not _find_tied_values(values, count)[count]:
            return Eigenpairs(values[:count], vectors[:, :count])
    with run_interruptibly(np.linalg.eigh, matrix) as get_pairs:
        return select_first_pairs(*get_pairs(), count, rng)


def select_first_pairs(
    values: Floats, vectors: Floats, count: int, rng: np.random.Generator
) -> Eigenpairs:
    """Return the first `count` pairs, with a random subspace of any eigenspace that `count` splits.

    LAPACK's basis can be localized on a few of many equivalent nodes, such as a star's leaves.
    """
    selected = vectors[:, :count].copy()
    if 0 < count < len(values) and (tied := _find_tied_values(values, count))[count]:
        rotation = np.linalg.qr(rng.normal(size=(tied.sum(), tied[:count].sum())))[0]
        selected[:, tied[:count]] = vectors[:, tied] @ rotation
    return Eigenpairs(values[:count], selected)


def _find_tied_values(values: Floats, count: int) -> Bools:
    return np.abs(values - values[count - 1]) <= 1e-10 * abs(values[count - 1])
