"""Dense or sparse rows under a compiled metric."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.neighbors import metrics
from nx_embed.neighbors.kd_tree import Tree
from nx_embed.neighbors.order import Heaps
from nx_embed.neighbors.space import Space, TileFunction
from nx_embed.runtime.compilation import fast_kernel, kernel
from nx_embed.runtime.threads import run_parallel

# Between these dimensions, a trial query decides whether to use a tree.
_MAX_LOW_DIM = 6
_MAX_TREE_DIM = 64
_DENSE_COLUMN_FRACTION = 0.1  # a column with a higher nonzero fraction is faster in a dense product
_UNDERFLOW_SCALE = 2.0**40  # keeps the squares of relatively small offsets from underflowing
_BATCH_WORK = 1 << 27  # coordinates read per batch; bounds the latency of KeyboardInterrupt


class VectorSpace(Space):
    """`points` is a float64 array, or a CSR array with sorted indices and no duplicates.

    Under the cosine metric, `empty_mask` marks the all-zero rows. Each is at distance 1 from every
    row, like a unit vector along an axis of its own.
    """

    def __init__(self, points: Any, metric: str = "euclidean") -> None:
        self.n = points.shape[0]
        self._metric_name = metric
        self._metric = metrics.COMPILED_METRICS[metric]
        self._is_sparse = sparse.issparse(points)
        self.uses_dot_product = metric not in ("cityblock", "chebyshev")
        if self._is_sparse:
            self.points, self._effective_dim = points, 1 + 2 * points.nnz // max(self.n, 1)
            self._kernel_points: Any = metrics.SparseRows.from_csr(points)
        else:
            self.points = np.require(points, np.float64, ["C", "W"])
            self._effective_dim = points.shape[1]
            self._kernel_points = self.points
        budget = 1 << 33 if self.uses_dot_product and not self._is_sparse else 1 << 28
        self.tile_side = int(np.clip(np.sqrt(budget / self._effective_dim), 64, 1024))
        self.is_low_dimensional = not self._is_sparse and self._effective_dim <= _MAX_LOW_DIM
        if self._effective_dim <= _MAX_LOW_DIM:
            self.tile_side = 448  # fits in the CPU cache, since the work is memory-bound
        self._tile_dtype: type[np.floating[Any]] = np.float64 if self._is_sparse else np.float32
        self.norms = np.ones(self.n)
        if metric == "cosine":
            self.norms = np.sqrt(
                self._evaluate_metric(metrics.DOT, np.arange(self.n), np.arange(self.n))
            )
        self.empty_mask = self.norms == 0
        self.norms[self.empty_mask] = 1

    def compute_lengths(self, u: Ints, v: Ints) -> Floats:
        return self._evaluate_metric(self._metric, u, v)

    def _evaluate_metric(self, metric: int, u: Ints, v: Ints) -> Floats:
        length_kernel = (
            metrics.compute_sparse_lengths if self._is_sparse else metrics.compute_dense_lengths
        )
        u = np.require(u, np.int64, ["C", "W"])
        v = np.require(v, np.int64, ["C", "W"])
        out = np.empty(len(u))
        batch_size = 1 + _BATCH_WORK // self._effective_dim
        for start in range(0, len(u), batch_size):
            batch = slice(start, start + batch_size)
            kernel_arguments = (
                metric,
                u[batch],
                v[batch],
                self.norms,
                out[batch],
                self._kernel_points,
            )
            run_parallel(
                length_kernel,
                len(out[batch]),
                *kernel_arguments,
                min_chunk_size=1 + 2_000_000 // (self._effective_dim + 8),
            )
        return out

    def compute_block(self, rows: Ints, columns: Ints) -> Floats:
        if self._is_sparse or self.empty_mask.any():
            return super().compute_block(rows, columns)
        from scipy.spatial.distance import cdist

        return cdist(self.points[rows], self.points[columns], self._metric_name)

    def compute_approximate_block(self, rows: Ints, columns: Ints) -> Floats:
        if not self.uses_dot_product:
            return self.compute_block(rows, columns)
        squared_distances = np.maximum(
            self.make_squared_distance_function(rows)(columns).T, 0, dtype=np.float64
        )
        distances = np.sqrt(squared_distances) / self.distance_scale
        if self._metric == metrics.EUCLIDEAN:
            return distances
        return distances**2 / (2 if self._metric == metrics.COSINE else 1)

    def make_lower_bound_function(self, order: Ints) -> TileFunction:
        """Bound squared distances by |x|² + |y|² − 2x·y, minus the maximum rounding error."""
        if not self.uses_dot_product:
            return lambda rows, columns: (
                self.compute_block(order[rows], order[columns]) * (1 - 1e-12)
            )
        if self._is_sparse:
            relative_error = 4 * (np.diff(self.points.indptr).max() + 8) * np.finfo(np.float64).eps
            return lambda rows, columns: self._make_sparse_distance_function(
                order[columns], relative_error
            )(order[rows])
        dim = self._effective_dim
        float_info = np.finfo(self._tile_dtype)
        right = np.empty((len(order), dim + 2), self._tile_dtype)
        center, factor = self._center_and_scale
        self._augment_rows(order, center, factor, right)
        squared_norms = right[:, dim]
        right[:, dim] = squared_norms * (1 - 2 * (dim + 8) * float_info.eps) - float_info.tiny * 1e6

        def compute_tile(rows: slice, columns: slice) -> Floats:
            left = -2 * right[rows]
            left[:, dim], left[:, dim + 1] = 1, right[rows, dim]
            if dim > _MAX_LOW_DIM:
                return left @ right[columns].T
            product = np.empty((len(left), len(order[columns])), left.dtype)
            _multiply_thin_matrices(left, np.ascontiguousarray(right[columns].T), product)
            return product

        return compute_tile

    def make_squared_distance_function(self, columns: Ints) -> Callable[[Ints], Floats]:
        """Return a function from rows to their squared Euclidean distances to `columns`.

        The distances are multiplied by `distance_scale`, and are exact up to rounding error.
        """
        if self._is_sparse:
            return self._make_sparse_distance_function(columns, 0.0)
        compute_distances = self.make_vector_distance_function(self.get_vectors(columns))
        if not self.empty_mask[columns].any():
            return compute_distances
        own_axis_terms = self.empty_mask[columns] * self._tile_dtype(self.distance_scale**2)
        return lambda rows: compute_distances(rows) + own_axis_terms

    def get_vectors(self, rows: Ints) -> Floats:
        """Return dense rows, normalized to unit length under the cosine metric."""
        return self.points[rows] / self.norms[rows, None]

    def make_vector_distance_function(self, vectors: Floats) -> Callable[[Ints], Floats]:
        """Like `make_squared_distance_function`, for dense rows and arbitrary target `vectors`."""
        # Centering on the median limits cancellation for points near the vectors.
        center = np.median(vectors[:: 1 + len(vectors) // 5], axis=0)
        dim = self._effective_dim
        right = np.empty((len(vectors), dim + 2), self._tile_dtype)
        ones = np.ones(len(vectors))
        all_rows = np.arange(len(vectors))
        _fill_augmented_rows(
            0, len(vectors), vectors, ones, all_rows, center, self.distance_scale, right
        )
        right[:, :dim] *= -2
        right[:, dim:] = right[:, :-3:-1].copy()

        def compute_squared_distances(rows: Ints) -> Floats:
            left = np.empty((len(rows), dim + 2), right.dtype)
            return self._augment_rows(rows, center, self.distance_scale, left) @ right.T

        return compute_squared_distances

    @property
    def distance_scale(self) -> float:
        """The factor by which `make_squared_distance_function` scales distances."""
        return 1.0 if self._is_sparse else self._center_and_scale[1] * _UNDERFLOW_SCALE

    def convert_to_euclidean(self, lengths: Floats) -> Floats:
        """Convert `lengths` to Euclidean distances; under cosine, those between unit vectors."""
        if self._metric == metrics.COSINE:
            return np.sqrt(self.convert_to_scores(lengths))
        return lengths if self._metric == metrics.EUCLIDEAN else np.sqrt(lengths)

    def _augment_rows(self, rows: Ints, center: Floats, factor: float, out: Floats) -> Floats:
        kernel_arguments = (self.points, self.norms, rows.astype(np.int64), center, factor, out)
        run_parallel(
            _fill_augmented_rows,
            len(rows),
            *kernel_arguments,
            min_chunk_size=1 + 100_000 // self._effective_dim,
        )
        if self._metric == metrics.COSINE:
            out[self.empty_mask[rows], -2] += factor**2
        return out

    def _make_sparse_distance_function(
        self, columns: Ints, relative_error: float
    ) -> Callable[[Ints], Floats]:
        dense_columns, sparse_columns = self._column_split
        dense = dense_columns[columns]
        right = metrics.SparseRows.from_csr(sparse_columns[columns].T.tocsr())
        dense[:, :-2] *= -2
        dense[:, -2:] = dense[:, :-3:-1] * (1 - relative_error)

        def compute_squared_distances(rows: Ints) -> Floats:
            out = dense_columns[rows] @ dense.T
            left = metrics.SparseRows.from_csr(sparse_columns[rows])
            run_parallel(_subtract_products, len(rows), left, right, out, min_chunk_size=64)
            return out

        return compute_squared_distances

    @cached_property
    def _column_split(self) -> tuple[Floats, Any]:
        """Normalized sparse rows, split into augmented dense columns and sparse columns."""
        indptr, indices, data, _ = self._kernel_points
        _, columns, counts = np.unique(indices, return_inverse=True, return_counts=True)
        values = data / np.repeat(self.norms, np.diff(indptr))
        scaled = sparse.csr_array((values, columns, indptr), (self.n, len(counts)))
        dense_mask = counts > _DENSE_COLUMN_FRACTION * self.n
        squared_norms = scaled.multiply(scaled).sum(axis=1) + self.empty_mask
        return np.c_[scaled[:, dense_mask].toarray(), squared_norms, np.ones(self.n)], scaled[
            :, ~dense_mask
        ]

    @cached_property
    def max_abs_coordinate(self) -> float:
        """The maximum absolute value of any coordinate."""
        values = self.points.data if self._is_sparse else self.points
        return float(max(values.max(initial=0.0), -values.min(initial=0.0)))

    @cached_property
    def _center_and_scale(self) -> tuple[Floats, float]:
        """A center, and a factor that keeps squares within the range of float32."""
        if self._metric == metrics.COSINE:
            return np.zeros(self._effective_dim), 1.0
        sample = self.points[:: 1 + self.n // 64]
        magnitude = max(self.max_abs_coordinate, 1e-150)
        return sample.mean(axis=0), float(2.0 ** -np.ceil(np.log2(magnitude)))

    def convert_to_scores(self, lengths: Floats) -> Floats:
        if not self.uses_dot_product:
            return lengths
        if self._metric == metrics.COSINE:
            return 2 * lengths + 1e-15 * (self._effective_dim + 8)
        factor = 1.0 if self._is_sparse else self._center_and_scale[1]
        squares = lengths**2 if self._metric == metrics.EUCLIDEAN else lengths
        return (squares + 1e-300) * factor**2

    def tighten_bounds(self) -> bool:
        was_float32 = self._tile_dtype is np.float32
        self._tile_dtype = np.float64
        return was_float32 and self.uses_dot_product

    @cached_property
    def tree(self) -> Tree | None:
        if self._is_sparse or self._effective_dim > _MAX_TREE_DIM:
            return None
        tree = Tree.from_points(self.points, self.norms, self._metric)
        if self.is_low_dimensional:
            return tree
        sample = np.arange(0, self.n, 1 + self.n // 32)
        mean_work = tree.fill_heaps(Heaps.create_per_row(self.n, sample, 8), np.arange(self.n))
        # The factor is the cost of one distance evaluation in the tree, in tile entries.
        return tree if mean_work * (60 if self.uses_dot_product else 3) < self.n else None


@kernel
def _fill_augmented_rows(
    begin: int,
    end: int,
    points: Floats,
    norms: Floats,
    rows: Ints,
    center: Floats,
    factor: float,
    out: Floats,
) -> None:
    """Write each row's scaled offset from `center`, then its squared norm, then 1."""
    dim = points.shape[1]
    for i in range(begin, end):
        row = points[rows[i]]
        output_row = out[i]
        scale = 1 / norms[rows[i]]
        for axis in range(dim):
            output_row[axis] = (row[axis] * scale - center[axis]) * factor
        output_row[dim] = _compute_squared_norm(output_row, dim)
        output_row[dim + 1] = 1


@fast_kernel
def _compute_squared_norm(vector: Floats, dim: int) -> float:
    total = 0.0
    for axis in range(dim):
        total += np.float64(vector[axis]) ** 2
    return total


@kernel
def _subtract_products(
    begin: int, end: int, left: metrics.SparseRows, right: metrics.SparseRows, out: Floats
) -> None:
    """``out -= 2 * left @ right``, without the sparse result that SciPy would make first."""
    (starts, columns, values, _) = left
    (indptr, indices, data, _) = right
    for i in range(begin, end):
        for slot in range(starts[i], starts[i + 1]):
            column = columns[slot]
            doubled_value = 2 * values[slot]
            for index in range(np.uint64(indptr[column]), np.uint64(indptr[column + 1])):
                out[i, np.uint64(indices[index])] -= doubled_value * data[index]


@fast_kernel
def _multiply_thin_matrices(left: Floats, right: Floats, out: Floats) -> None:
    """Compute ``left @ right`` without BLAS, whose threading overhead exceeds the work here."""
    for i in range(len(left)):
        for j in range(right.shape[1]):
            out[i, j] = left[i, 0] * right[0, j]
        for axis in range(1, len(right)):
            factor = left[i, axis]
            for j in range(right.shape[1]):
                out[i, j] += factor * right[axis, j]
