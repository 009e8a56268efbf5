"""Euclidean neighbor search among the points of a layout, with minimal startup time."""

from functools import cached_property
from typing import Any

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.threads import THREAD_COUNT

_MAX_BRUTE_FORCE_WORK = 300_000  # n² × dim; this costs less than importing scipy.spatial
_MAX_TREE_DIM = 8
_MAX_HIGH_DIM_TREE_WORK = 2e7  # n² × dim, below which a tree is fast even without pruning
_NEIGHBORS_PER_BATCH = 1 << 18  # bounds the latency of KeyboardInterrupt


class NearestPoints:
    """Exact Euclidean neighbors among the rows of `points`. The order of ties is unspecified.

    Small or low-dimensional input needs no compilation. Other input uses `VectorSpace`, which also
    supports other metrics and breaks ties by index.
    """

    def __init__(self, points: Floats) -> None:
        self._points = points

    def find_neighbors(self, rows: Ints, k: int) -> tuple[Ints, Floats]:
        """For each of `rows`, the k nearest other points and their distances, nearest first."""
        n, dim = self._points.shape
        if n * n * dim <= _MAX_BRUTE_FORCE_WORK or not len(rows) * k:
            return self._query_brute_force(rows, k)
        if dim > _MAX_TREE_DIM and n * n * dim > _MAX_HIGH_DIM_TREE_WORK:
            from nx_embed.neighbors.queries import find_nearest_pairs, unpack_neighbors

            unique_rows, inverse_indices = np.unique(rows, return_inverse=True)
            return unpack_neighbors(
                find_nearest_pairs(self._space, unique_rows, k)[inverse_indices], rows
            )
        batches = np.array_split(
            rows, 1 + len(rows) * k * max(dim // 2, 1) ** 2 // _NEIGHBORS_PER_BATCH
        )
        neighbor_indices, distances = zip(
            *(self._query_tree(batch, k) for batch in batches), strict=True
        )
        return np.concatenate(neighbor_indices), np.concatenate(distances)

    def _query_brute_force(self, rows: Ints, k: int) -> tuple[Ints, Floats]:
        differences = self._points[rows, None] - self._points
        squared_distances = np.einsum("ijk,ijk->ij", differences, differences)
        squared_distances[np.arange(len(rows)), rows] = np.inf
        neighbor_indices = np.argsort(squared_distances, axis=1)[:, :k]
        return neighbor_indices, np.sqrt(
            np.take_along_axis(squared_distances, neighbor_indices, axis=1)
        )

    def _query_tree(self, rows: Ints, k: int) -> tuple[Ints, Floats]:
        workers = THREAD_COUNT if len(rows) * k > 20_000 else 1
        distances, neighbor_indices = self._tree.query(self._points[rows], k + 1, workers=workers)
        non_self_mask = neighbor_indices != rows[:, None]
        # with duplicate points, a row may not find itself
        non_self_mask[non_self_mask.all(axis=1), -1] = False
        return neighbor_indices[non_self_mask].reshape(-1, k), np.asarray(distances)[
            non_self_mask
        ].reshape(-1, k)

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self._points, balanced_tree=False)

    @cached_property
    def _space(self) -> Any:
        from nx_embed.neighbors.vector_space import VectorSpace

        return VectorSpace(self._points)
