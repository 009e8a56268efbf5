"""A point set with a metric: the interface that every search uses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.neighbors.kd_tree import Tree

type TileFunction = Callable[[slice, slice], Floats]

_NEGATIVE_TOLERANCE = 1e-12  # rounding error below zero of a difference such as 1 − cos
_JENSEN_SHANNON_TOLERANCE = 3e-8  # square root of the rounding error of a zero divergence


class Space(ABC):
    """n points, with exact lengths per pair and cheap lower bounds per tile."""

    n: int
    tile_side = 512  # a tile of this side takes well under a second
    # cost of one needless exact length, in tile entries at tighter bounds
    false_positive_cost = 300
    max_scan_points = 1_000_000  # the size limit of an all-pairs scan

    @abstractmethod
    def compute_lengths(self, u: Ints, v: Ints) -> Floats:
        """Return the length of each pair, bitwise symmetric in `u` and `v`."""

    def compute_block(self, rows: Ints, columns: Ints) -> Floats:
        """Return all lengths from `rows` to `columns`, up to rounding error."""
        u = np.repeat(rows, len(columns))
        v = np.tile(columns, len(rows))
        return self.compute_lengths(u, v).reshape(len(rows), len(columns))

    def compute_approximate_block(self, rows: Ints, columns: Ints) -> Floats:
        """A faster `compute_block` for few `rows`, accurate to about 1e-3 of the maximum length."""
        return self.compute_block(rows, columns)

    def make_lower_bound_function(self, order: Ints) -> TileFunction:
        """Return a function from two slices of `order` to lower bounds on their pairs' scores."""
        return lambda rows, columns: np.zeros((len(order[rows]), len(order[columns])))

    def convert_to_scores(self, lengths: Floats) -> Floats:
        """Convert `lengths` to the units of the lower bounds. The map is nondecreasing."""
        return lengths

    def tighten_bounds(self) -> bool:
        """Switch to tighter, more expensive lower bounds. Return whether that was possible."""
        return False

    @property
    def tree(self) -> Tree | None:
        """A k-d tree, or None if scanning all pairs is faster."""
        return None


class FunctionSpace(Space):
    """Rows under ``metric(x, y)``, which always receives the row with the lower index first."""

    tile_side = 128
    max_scan_points = 20_000

    def __init__(self, points: Any, metric: Any, names: Sequence[Hashable]) -> None:
        self.n = points.shape[0]
        self._points = points
        self._metric = metric
        self._names = names

    def compute_lengths(self, u: Ints, v: Ints) -> Floats:
        low = np.minimum(u, v)
        high = np.maximum(u, v)
        out = np.zeros(len(u))
        order = np.flatnonzero(low != high)
        order = order[np.argsort(low[order], kind="stable")]
        for group in np.split(order, 1 + np.flatnonzero(np.diff(low[order]))):
            for start in range(0, len(group), self.tile_side):
                batch = group[start : start + self.tile_side]
                out[batch] = self._call_cdist(low[batch[:1]], high[batch])[0]
        valid_mask = (out >= -_NEGATIVE_TOLERANCE) & (out < np.inf)
        if not valid_mask.all():
            index = valid_mask.argmin()
            raise ValueError(
                f"the metric gives {out[index]} for rows {self._names[low[index]]!r} and "
                f"{self._names[high[index]]!r}; a distance must be finite and not negative"
            )
        return np.maximum(out, 0)

    def _call_cdist(self, rows: Ints, columns: Ints, **options: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        a, b = self._points[rows], self._points[columns]
        if sparse.issparse(a):
            a = a.toarray()
            b = b.toarray()
        return cdist(a, b, self._metric, **options)


class ScipySpace(FunctionSpace):
    """Rows under any metric that ``scipy.spatial.distance.cdist`` names."""

    max_scan_points = 200_000

    def __init__(
        self, points: Any, metric: str, names: Sequence[Hashable], **options: Floats
    ) -> None:
        super().__init__(points, metric, names)
        self._options = options
        cost_per_pair = points.shape[1] ** (2 if metric == "mahalanobis" else 1)
        self.tile_side = int(np.clip(np.sqrt((1 << 25) / cost_per_pair), 8, 1024))

    def _call_cdist(self, rows: Ints, columns: Ints, **options: Floats) -> Floats:
        """Map NaN to 0. SciPy may return it for equal rows, from 0 / 0 or sqrt(−1e-17)."""
        lengths = super()._call_cdist(rows, columns, **self._options)
        tolerance = _JENSEN_SHANNON_TOLERANCE if self._metric == "jensenshannon" else 0.0
        return np.where(lengths > tolerance, lengths, 0.0)

    def make_lower_bound_function(self, order: Ints) -> TileFunction:
        def compute_tile(rows: slice, columns: slice) -> Floats:
            lengths = self._call_cdist(order[rows], order[columns])
            # A non-finite length must reach `compute_lengths`, which raises an error for it.
            return np.where(np.isfinite(lengths), lengths * (1 - 1e-9) - 1e-300, 0)

        return compute_tile


class PrecomputedSpace(Space):
    """Lengths from the upper triangle of `matrix`. The lower differs by at most `asymmetry`."""

    def __init__(self, matrix: Floats, asymmetry: float = 0.0) -> None:
        self.n = len(matrix)
        self._matrix = matrix
        self._asymmetry = asymmetry

    def compute_lengths(self, u: Ints, v: Ints) -> Floats:
        return self._matrix[np.minimum(u, v), np.maximum(u, v)]

    def make_lower_bound_function(self, order: Ints) -> TileFunction:
        return lambda rows, columns: (
            self._matrix[order[rows, None], order[columns]] - 2 * self._asymmetry
        )
