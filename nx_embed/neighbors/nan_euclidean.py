"""Euclidean distances between rows with missing values."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.neighbors.space import Space, TileFunction

_BATCH_ENTRY_COUNT = 1 << 18


class NanEuclideanSpace(Space):
    """Distances over the columns that both rows have, scaled up to all columns (Dixon 1979).

    Rows that share no column are as far apart as two of ``points[:fit_row_count]`` can be.
    """

    def __init__(self, points: Floats, fit_row_count: int | None = None) -> None:
        self.n, self._dim = points.shape
        self._points = points
        low = np.nan_to_num(np.fmin.reduce(points[:fit_row_count], initial=np.nan))
        high = np.nan_to_num(np.fmax.reduce(points[:fit_row_count], initial=np.nan))
        self._center = (low + high) / 2
        self._max_mean_square = float(((high - low) ** 2).max())

    def compute_lengths(self, u: Ints, v: Ints) -> Floats:
        lengths = np.empty(len(u))
        batch_size = 1 + _BATCH_ENTRY_COUNT // self._dim
        for start in range(0, len(u), batch_size):
            batch = slice(start, start + batch_size)
            squares = (self._points[u[batch]] - self._points[v[batch]]) ** 2
            counts = (~np.isnan(squares)).sum(axis=1)
            lengths[batch] = self._finalize_lengths(np.nansum(squares, axis=1), counts)
        return lengths

    def compute_approximate_block(self, rows: Ints, columns: Ints) -> Floats:
        """Return lower bounds on the lengths, which are tight up to rounding error."""
        left, left_mask = self._center_rows(rows)
        right, right_mask = self._center_rows(columns)
        squared_norms = left**2 @ right_mask.T + left_mask @ right.T**2
        relative_error = 8 * (self._dim + 8) * np.finfo(np.float64).eps
        sums = np.maximum(squared_norms * (1 - relative_error) - 2 * left @ right.T, 0)
        return self._finalize_lengths(sums, left_mask @ right_mask.T)

    def make_lower_bound_function(self, order: Ints) -> TileFunction:
        return lambda rows, columns: self.compute_approximate_block(order[rows], order[columns])

    def _center_rows(self, rows: Ints) -> tuple[Floats, Floats]:
        """Return the centered rows with 0 for NaN, and 1.0 wherever they have a value."""
        offsets = self._points[rows] - self._center
        return np.nan_to_num(offsets), 1.0 - np.isnan(offsets)

    def _finalize_lengths(self, sums: Floats, counts: Floats) -> Floats:
        mean_squares = np.where(counts > 0, sums / np.maximum(counts, 1), self._max_mean_square)
        return np.sqrt(self._dim * mean_squares)
