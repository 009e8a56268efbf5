"""Tells distances from similarities in a full square table with a zero diagonal."""

import numpy as np

from nx_embed.arrays import Floats

_SAMPLE_SIZE = 48
_MIN_SIZE = 6  # a smaller table obeys the triangle inequality by chance too often
_MIN_POSITIVE_FRACTION = 0.75  # zeros are allowed, because points may coincide
_TRIANGLE_TOLERANCE = 0.03  # of the 0.9 quantile; allows for rounded entries
# The violations that shuffled entries must show, as a count and as a fraction of the triangles.
_MIN_VIOLATION_COUNT = 5
_MIN_VIOLATION_FRACTION = 0.002
_MIN_SIMILARITY_SIZE = 12
_MIN_SKEWNESS = 0.15
_MIN_SKEWNESS_Z_SCORE = 6.0


def resembles_distances(table: Floats) -> bool:
    """Return whether the entries obey the triangle inequality, but would not if shuffled.

    Entries in a narrow range obey it in any order, so they are no evidence.
    """
    sample = _sample_full_table(table)
    if sample is None or _compute_violation_fraction(sample):
        return False
    n = len(sample)
    entries = np.sort(sample[sample > 0])
    first, second = np.random.default_rng(0).choice(entries, (2, 4000))
    smaller_counts = np.searchsorted(entries, first + second + _TRIANGLE_TOLERANCE, "right")
    expected_fraction = 3 * (1 - smaller_counts.mean() / len(entries))
    triangle_count = n * (n - 1) * (n - 2) / 6
    return bool(
        expected_fraction > max(_MIN_VIOLATION_FRACTION, _MIN_VIOLATION_COUNT / triangle_count)
    )


def resembles_similarities(table: Floats) -> bool:
    """Return whether the large entries are transitive, and violate the triangle inequality.

    If a is similar to b and b to c, then a is similar to c; this is not so of distances. It shows
    as a positive third moment of the eigenvalues of the centered ranks.
    """
    sample = _sample_full_table(table)
    if sample is None or (n := len(sample)) < _MIN_SIMILARITY_SIZE:
        return False
    if _compute_violation_fraction(sample) <= _MIN_VIOLATION_FRACTION:
        return False
    ranks = np.searchsorted(np.sort(sample, axis=None), sample).astype(np.float64)
    row_terms = ranks.sum(axis=1) / (n - 2) - ranks.sum() / (2 * (n - 1) * (n - 2))
    centered = ranks - row_terms[:, None] - row_terms
    np.fill_diagonal(centered, 0)
    # For independent entries, the standard deviation of the skewness is about sqrt(6 / n³).
    threshold = max(_MIN_SKEWNESS, _MIN_SKEWNESS_Z_SCORE * np.sqrt(6 / n**3))
    third_moment = (centered @ centered * centered).sum()
    return bool(third_moment > threshold * ((centered**2).sum() + 1) ** 1.5)


def _sample_full_table(table: Floats) -> Floats | None:
    """Return a symmetric submatrix with 0.9 quantile 1, or None if `table` is not full."""
    n = len(table)
    if n < _MIN_SIZE:
        return None
    rows = np.linspace(0, n - 1, min(n, _SAMPLE_SIZE)).astype(np.intp)
    sample = table[np.ix_(rows, rows)]
    sample = np.nan_to_num(np.fmax(sample, sample.T), posinf=0)
    if (sample > 0).sum() < _MIN_POSITIVE_FRACTION * len(rows) * (len(rows) - 1):
        return None
    if max(np.abs(sample.diagonal()).max(), -sample.min()) > 1e-6 * sample.max():
        return None
    np.fill_diagonal(sample, 0)
    return np.maximum(sample, 0) / np.quantile(sample, 0.9)


def _compute_violation_fraction(sample: Floats) -> float:
    """Return the fraction of triangles in which one side exceeds the sum of the others."""
    detours = sample[:, :, None] + sample[None]
    return float(3 * (sample[:, None] > detours + _TRIANGLE_TOLERANCE).mean())
