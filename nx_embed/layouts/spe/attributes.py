"""Reduces node attributes of any scale and sparsity to a few dense principal components."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.linalg.tfidf import compute_tfidf

_MAX_COMPONENTS = 256
_MAX_SPARSE_DENSITY = 0.5  # a column with more non-zeros is a measurement, not an indicator
_MAX_DEVIATIONS = 5.0  # standardized values are clipped here
_SIGNAL_RATIO_RANGE = 1.05, 1.25  # of a component's variance to the largest that chance gives
# So few columns may be signal although they are uncorrelated, so they get at least this level.
_FEW_COLUMNS = 16
_UNCERTAIN_LEVEL = 0.7


class NodeAttributes(NamedTuple):
    """Centered float32 component `scores`, and for each 0 if it is noise, up to 1 if it is not."""

    scores: Floats
    signal_levels: Floats


def reduce_attributes(rows: Any, rng: np.random.Generator) -> NodeAttributes | None:
    """Return the principal components of dense or CSR `rows`, or None if all rows are equal."""
    matrix = _scale_columns(rows)
    scores = _compute_scores(matrix, _MAX_COMPONENTS, 3, rng)
    variances = scores.var(axis=0)
    if not variances.size or variances[0] < 1e-10:
        return None
    resolved_mask = variances > 1e-6 * variances[0]
    # Parallel analysis (Horn 1965): shuffling each column removes all but chance correlation.
    shuffled_scores = _compute_scores(_shuffle_columns(matrix, rng), 16, 10, rng)
    ratios = variances[resolved_mask] / shuffled_scores[:, 0].var()
    signal_levels = np.interp(ratios, _SIGNAL_RATIO_RANGE, [0, 1])
    min_level = _UNCERTAIN_LEVEL * min(_FEW_COLUMNS / matrix.shape[1], 1.0) ** 2
    return NodeAttributes(scores[:, resolved_mask], np.maximum(signal_levels, min_level))


def _scale_columns(rows: Any) -> Any:
    """Standardize the dense columns. Give the sparse ones TF-IDF weights and equal row norms."""
    n = rows.shape[0]
    counts = np.asarray((rows != 0).sum(axis=0))
    measurements = rows[:, counts > _MAX_SPARSE_DENSITY * n]
    measurements = measurements.toarray() if sparse.issparse(rows) else measurements
    deviations = measurements - np.median(measurements, axis=0)
    # The mean absolute deviation is dominated by an outlier, the median one is zero for 0/1 data.
    scales = np.quantile(np.abs(deviations), 0.95, axis=0) / 2
    scales = np.where(scales > 0, scales, np.abs(deviations).max(axis=0, initial=0) + 1e-300)
    measurements = np.clip(deviations / scales, -_MAX_DEVIATIONS, _MAX_DEVIATIONS).astype(
        np.float32
    )
    indicator_mask = (counts > 0) & (counts <= _MAX_SPARSE_DENSITY * n)
    if not indicator_mask.any():
        return measurements
    indicators, norms = compute_tfidf(rows[:, indicator_mask], sublinear=True)
    indicators = (indicators * norms.mean()).astype(np.float32)
    return sparse.hstack([indicators, sparse.csr_array(measurements)], format="csr")


def _compute_scores(
    matrix: Any, count: int, iteration_count: int, rng: np.random.Generator
) -> Floats:
    """Return up to `count` principal components, by randomized subspace iteration."""

    def project_rows(basis: Floats) -> Floats:
        scores = matrix @ basis
        return scores - scores.mean(axis=0)

    column_count = matrix.shape[1]
    basis = np.eye(column_count, min(count, column_count), dtype=np.float32)
    if column_count > count:
        basis = rng.standard_normal(basis.shape, np.float32)
        for _ in range(iteration_count):
            basis = np.linalg.qr(matrix.T @ project_rows(basis))[0]
    scores = project_rows(basis)
    return scores @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1]


def _shuffle_columns(matrix: Any, rng: np.random.Generator) -> Any:
    """Return `matrix` with the rows of each column permuted independently."""
    if not sparse.issparse(matrix):
        return rng.permuted(matrix, axis=0)
    n, column_count = matrix.shape
    entries = matrix.tocoo()
    rows = (rng.permutation(n)[entries.row] + rng.integers(n, size=column_count)[entries.col]) % n
    return sparse.csr_array((entries.data, (rows, entries.col)), matrix.shape)
