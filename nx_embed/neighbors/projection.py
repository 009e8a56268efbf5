"""An exact search that is faster on high-dimensional rows with most variance along a few axes.

Approximate neighbors give an upper bound on each radius. Distances along the principal axes give
a lower bound for each pair, so only the close pairs are compared in the full dimension.
"""

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.neighbors.approximate import find_approximate_pairs
from nx_embed.neighbors.order import Heaps, Pairs
from nx_embed.neighbors.queries import find_nearest_pairs
from nx_embed.neighbors.scan import scan_into_heaps
from nx_embed.neighbors.space import Space, TileFunction
from nx_embed.neighbors.vector_space import VectorSpace
from nx_embed.runtime.progress import track_progress

# Outside these sizes the projection costs more than it saves.
_MIN_ROW_COUNT = 20_000
_COLUMN_COUNT_RANGE = range(256, 2049)
_SAMPLE_SIZE = 3000
_COLUMNS_PER_AXIS = 5
_MAX_RESIDUAL_FRACTION = 0.1  # of the variance
_ROWS_PER_BATCH = 4096


def find_exact_pairs(space: Space, k: int) -> Pairs:
    """Like `find_nearest_pairs` on all points, using a projection where that is faster."""
    all_rows = np.arange(space.n)
    if (
        not isinstance(space, VectorSpace)
        or (projected_space := _build_projected_space(space)) is None
    ):
        return find_nearest_pairs(space, all_rows, k)
    heaps = Heaps.create_per_row(space.n, all_rows, k)
    heaps.pairs.real = find_approximate_pairs(space, k)[:, 0].real.repeat(k)
    scan_into_heaps(projected_space, heaps, all_rows, all_rows)
    return heaps.pairs.reshape(-1, k)


def _build_projected_space(space: VectorSpace) -> _ProjectedSpace | None:
    n, dim = space.points.shape
    is_supported = (
        space.uses_dot_product and not sparse.issparse(space.points) and dim in _COLUMN_COUNT_RANGE
    )
    if not (is_supported and _MIN_ROW_COUNT <= n <= space.max_scan_points):
        return None
    sample = space.get_vectors(np.arange(0, n, 1 + n // _SAMPLE_SIZE))
    center = sample.mean(axis=0)
    offsets = (sample - center) * space.distance_scale
    variances, axes = np.linalg.eigh(offsets.T @ offsets)
    if variances[: -(dim // _COLUMNS_PER_AXIS)].sum() >= _MAX_RESIDUAL_FRACTION * variances.sum():
        return None
    return _ProjectedSpace(space, center, axes[:, -(dim // _COLUMNS_PER_AXIS) :].copy())


class _ProjectedSpace(Space):
    """The same lengths, bounded below by each row's projection on `axes` and residual norm."""

    false_positive_cost = 50

    def __init__(self, space: VectorSpace, center: Floats, axes: Floats) -> None:
        self.n = space.n
        self.tile_side = 1024
        self._full_space = space
        blocks = []
        for start in track_progress(range(0, space.n, _ROWS_PER_BATCH), "projecting"):
            offsets = (
                space.get_vectors(np.arange(start, min(start + _ROWS_PER_BATCH, space.n))) - center
            )
            projections = offsets @ axes
            offsets -= projections @ axes.T
            blocks.append(np.c_[projections, np.sqrt(np.einsum("ij,ij->i", offsets, offsets))])
        self._reduced_space: VectorSpace | None = VectorSpace(np.concatenate(blocks))
        self._rounding_margin = 1e-10 * self._reduced_space.max_abs_coordinate

    def compute_lengths(self, u: Ints, v: Ints) -> Floats:
        return self._full_space.compute_lengths(u, v)

    def make_lower_bound_function(self, order: Ints) -> TileFunction:
        return (self._reduced_space or self._full_space).make_lower_bound_function(order)

    def convert_to_scores(self, lengths: Floats) -> Floats:
        if self._reduced_space is None:
            return self._full_space.convert_to_scores(lengths)
        return self._reduced_space.convert_to_scores(
            self._full_space.convert_to_euclidean(lengths) + self._rounding_margin
        )

    def tighten_bounds(self) -> bool:
        reduced_space = self._reduced_space
        self._reduced_space = None
        return reduced_space is not None or self._full_space.tighten_bounds()
