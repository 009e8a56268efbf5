"""Linear projections of vectors: principal components and discriminants."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.linalg.classical_mds import (
    MIN_RESOLVED_RATIO,
    ZERO_EIGENVALUE_RATIO,
    compute_principal_coordinates,
)
from nx_embed.linalg.eigen import Eigenpairs, compute_top_eigenpairs, normalize_signs
from nx_embed.runtime.interruptible import run_interruptibly
from nx_embed.runtime.progress import track_progress

_MAX_EXPLICIT_GRAM_SIZE = 1200  # up to this order, forming the matrix is faster than an operator
_MIN_VARIANCE = 1e-8  # a lower within-class variance, on standardized columns, counts as zero


def compute_gram_matrix(rows: Floats) -> Floats:
    """Return rowsᵀ·rows, computed in blocks so that Ctrl-C is handled."""
    block_size = 1 + 20_000_000_000 // rows.shape[1] ** 2
    blocks = (
        rows[start : start + block_size]
        for start in track_progress(range(0, len(rows), block_size), "products")
    )
    return sum((block.T @ block for block in blocks), np.zeros(()))


@dataclass(frozen=True)
class GramOperator:
    """rowsᵀ·rows − correction·correctionᵀ as an operator. `rows` is dense or CSR."""

    rows: Any
    correction: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.correction), len(self.correction)

    def __matmul__(self, columns: Floats) -> Floats:
        rows = self.rows
        is_square = columns.shape == self.shape
        product = (rows.T @ rows) @ columns if is_square else ((rows @ columns).T @ rows).T
        return product - np.outer(self.correction, self.correction @ columns)


def compute_principal_components(
    rows: Any, dim: int, rng: np.random.Generator, min_eigenvalue: float = 0.0
) -> Eigenpairs:
    """Return the principal component scores of `rows`, with their sums of squares.

    Axes whose sum of squares is at most `min_eigenvalue` are zero.
    """
    rows = shift_near_origin(rows)
    pairs = _project_onto_top_axes(rows, dim, rng)
    pairs.vectors[:, pairs.values[: pairs.vectors.shape[1]] <= min_eigenvalue] = 0.0
    unresolved = pairs.values <= max(MIN_RESOLVED_RATIO * pairs.values[0], min_eigenvalue)
    if unresolved.any() and not unresolved.all() and not sparse.issparse(rows):
        # A column of huge scale, such as a timestamp, masks the others until it is deflated.
        basis = np.linalg.qr(np.column_stack([np.ones(len(rows)), pairs.vectors[:, ~unresolved]]))[
            0
        ]
        noise_floor = max(ZERO_EIGENVALUE_RATIO**2 * pairs.values[0], min_eigenvalue)
        residual_pairs = compute_principal_components(
            rows - basis @ (basis.T @ rows), int(unresolved.sum()), rng, noise_floor
        )
        pairs.values[unresolved], pairs.vectors[:, unresolved] = (
            residual_pairs.values,
            residual_pairs.vectors,
        )
    return pairs


def _project_onto_top_axes(rows: Any, dim: int, rng: np.random.Generator) -> Eigenpairs:
    n, column_count = rows.shape
    explicit = not sparse.issparse(rows) and min(n, column_count) <= _MAX_EXPLICIT_GRAM_SIZE
    if column_count > n:
        columns = rows.T.tocsr() if sparse.issparse(rows) else rows.T
        gram = compute_gram_matrix(columns) if explicit else GramOperator(columns, np.zeros(n))
        return compute_principal_coordinates(gram, dim, rng)
    mean = np.full(n, 1 / n) @ rows
    correction = np.sqrt(n) * mean
    scatter = (
        compute_gram_matrix(rows) - np.outer(correction, correction)
        if explicit
        else GramOperator(rows, correction)
    )
    pairs = compute_top_eigenpairs(scatter, min(dim, n - 1), rng)
    axes = pairs.vectors * (pairs.values > ZERO_EIGENVALUE_RATIO * pairs.values[0])
    return pairs._replace(vectors=normalize_signs((axes.T @ rows.T - (mean @ axes)[:, None]).T))


def shift_near_origin(rows: Any) -> Any:
    """Translate `rows` if subtracting their mean later would cause catastrophic cancellation."""
    if sparse.issparse(rows):
        # Only a fully stored column can have a mean that is large relative to its deviation.
        shift = rows[[0]].toarray()[0]
        shift[np.bincount(rows.indices, minlength=len(shift)) < rows.shape[0]] = 0.0
        if not shift.any():
            return rows
        return sparse.csr_array(
            (rows.data - shift[rows.indices], rows.indices, rows.indptr), rows.shape
        )
    sample = rows[:: 1 + len(rows) // 16]
    if np.vdot(sample, sample) < 30 * sample.var(axis=0).sum() * len(sample):
        return rows
    rows = rows - rows[0]  # exact for equal rows, unlike the mean
    rows -= rows.mean(axis=0)
    return rows


def compute_discriminants(rows: Floats, classes: Ints, dim: int) -> Eigenpairs:
    """Return Fisher's axes, with unit within-class variance, and their between/within ratios."""
    n = len(rows)
    class_sizes = np.bincount(classes)
    rows = np.subtract(rows, rows[0], order="F")  # all sums run down the columns
    rows = rows[:, rows.any(axis=0)]
    rows -= rows.mean(axis=0)
    if not rows.size:
        return Eigenpairs(np.zeros(1), np.zeros((n, 1)))
    means = sparse.csr_array((1 / class_sizes[classes], (classes, np.arange(n)))) @ rows
    within = np.subtract(rows, means.T[:, classes].T, order="F")
    total_std = rows.std(axis=0)
    within_std = within.std(axis=0)
    within_std = np.where(within_std > 1e-12 * total_std, within_std, total_std)
    degrees_of_freedom = n - len(class_sizes)
    column_count = rows.shape[1]
    within /= within_std * np.sqrt(max(degrees_of_freedom, 1))
    if column_count <= degrees_of_freedom:
        # An axis with zero within-class variance separates the classes best, so it is kept.
        variances, axes = _run_interruptible_eigh(compute_gram_matrix(within))
        whitening = axes / np.sqrt(np.maximum(variances, _MIN_VARIANCE))
    else:
        # With so few rows such axes arise by chance, so use only those with within-class variance.
        variances, axes = _run_interruptible_eigh(compute_gram_matrix(within.T))
        nonsingular = variances > _MIN_VARIANCE
        whitening = (
            within.T @ (axes[:, nonsingular] / variances[nonsingular])
            if nonsingular.any()
            else np.linalg.svd(means / within_std, full_matrices=False)[2].T
        )
    whitening = whitening / within_std[:, None]
    between = np.sqrt(class_sizes / max(degrees_of_freedom, 1))[:, None] * means @ whitening
    _, singular_values, directions = np.linalg.svd(between, full_matrices=False)
    axis_count = min(dim, len(class_sizes) - 1)
    axes = directions[:axis_count].T * (singular_values[:axis_count] > 1e-10 * singular_values[0])
    return Eigenpairs(singular_values[:axis_count] ** 2, normalize_signs(rows @ (whitening @ axes)))


def _run_interruptible_eigh(matrix: Floats) -> tuple[Floats, Floats]:
    with run_interruptibly(np.linalg.eigh, matrix) as get_pairs:
        return get_pairs()
