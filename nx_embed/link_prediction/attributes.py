"""Node attributes as evidence for links: the nearest nodes, and distances between pairs."""

from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.linalg.projections import compute_principal_components
from nx_embed.linalg.tfidf import compute_tfidf
from nx_embed.neighbors.approximate import find_approximate_pairs
from nx_embed.neighbors.queries import find_nearest_pairs, unpack_neighbors
from nx_embed.neighbors.vector_space import VectorSpace

_NEIGHBOR_COUNT = 24
_REDUCED_DIM = 64
_MAX_NARROW_COLUMN_COUNT = 16  # up to this width, each column is also a feature by itself
_MAX_COUNT_DENSITY = 0.5  # wide rows with fewer non-zeros are treated as word counts
_MAX_EXACT_NODE_COUNT = 20_000
_SAMPLE_PAIR_COUNT = 1000
_MIN_DISTANCE = 1e-6  # if all rows are equal, every relative distance is 1


class NodeAttributes:
    """`nearest` has a row of node indices for each node."""

    def __init__(self, rows: Any, rng: np.random.Generator) -> None:
        n, column_count = rows.shape
        self._is_narrow = column_count <= _MAX_NARROW_COLUMN_COUNT
        is_counts = (
            not self._is_narrow and (rows != 0).sum() < _MAX_COUNT_DENSITY * n * column_count
        )
        points: Any = _normalize_counts(rows) if is_counts else _standardize_columns(rows)
        self._space = VectorSpace(points)
        if min(points.shape) > _REDUCED_DIM:
            reduced = compute_principal_components(points, _REDUCED_DIM, rng).vectors
        else:
            reduced = points.toarray() if is_counts else points
        if is_counts:  # the length of a projection mostly measures how common the words are
            reduced = reduced / (np.linalg.norm(reduced, axis=1, keepdims=True) + 1e-12)
        self._reduced = np.ascontiguousarray(reduced, dtype=np.float32)
        sample = rng.integers(n, size=(2, _SAMPLE_PAIR_COUNT))
        self._mean_distance = self._space.compute_lengths(*sample).mean() + _MIN_DISTANCE

        all_rows = np.arange(n)
        neighbor_count = min(_NEIGHBOR_COUNT, n - 1)
        if n <= _MAX_EXACT_NODE_COUNT:
            nearest_pairs = find_nearest_pairs(self._space, all_rows, neighbor_count)
        else:
            nearest_pairs = find_approximate_pairs(VectorSpace(reduced), neighbor_count)
        self.nearest = unpack_neighbors(nearest_pairs, all_rows)[0].astype(np.int32)

    def average_neighborhoods(self, pattern: Any) -> Floats:
        """Return the mean of the reduced rows of each node and its neighbors."""
        sizes = np.diff(pattern.indptr).astype(np.float32) + 1
        return (pattern @ self._reduced + self._reduced) / sizes[:, None]

    def compare_pairs(self, u: Ints, v: Ints, means: Floats) -> Floats:
        """Return features for each pair. The first is the log distance, relative to its mean."""
        distances = (self._space.compute_lengths(u, v) + _MIN_DISTANCE) / self._mean_distance
        columns = [np.log(distances + 0.01), distances]
        # A node may link to nodes that resemble its neighbors, and not itself.
        left_rows = self._reduced[u], means[u]
        right_rows = self._reduced[v], means[v]
        for left in left_rows:
            for right in right_rows:
                differences = left - right
                columns.append(np.log(np.einsum("ij,ij->i", differences, differences) + 1e-4))
                columns.append(np.einsum("ij,ij->i", left, right))
        if self._is_narrow:
            columns += [
                np.log(np.abs(left_rows[0] - right_rows[0]) + 0.01),
                left_rows[0],
                right_rows[0],
            ]
        return np.column_stack(columns)


def _normalize_counts(rows: Any) -> Any:
    """Return TF-IDF rows of unit length. An empty row becomes orthogonal to all others."""
    rows, norms = compute_tfidf(rows, sublinear=False)
    empty_rows = sparse.eye_array(len(norms), format="csc")[:, norms == 0]
    return sparse.hstack([rows, empty_rows], format="csr")


def _standardize_columns(rows: Any) -> Floats:
    rows = rows.toarray() if sparse.issparse(rows) else rows
    offsets = rows - rows[0]  # exactly zero in a constant column
    offsets -= offsets.mean(axis=0)
    deviations = offsets.std(axis=0)
    return offsets / np.where(deviations > 0, deviations, 1)
