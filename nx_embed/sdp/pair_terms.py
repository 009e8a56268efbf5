"""Functions of the terms of constraints, differentiated with respect to the points."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.neighbors.pairs import compute_squared_distances
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.threads import run_parallel
from nx_embed.sdp.constraints import THRESHOLD, Constraints

_GRAIN_SIZE = 400_000  # minimum coordinates per thread


class Terms(NamedTuple):
    """For a kernel: row c sums ``signs * values[columns]`` over ``indptr[c]:indptr[c + 1]``."""

    indptr: Ints
    columns: Ints
    signs: Floats


class PairTerms:
    """The distinct pairs and thresholds among some terms.

    A vector over them lists the pairs, then the thresholds. ``columns[k]`` is the index of term k.
    """

    def __init__(self, n: int, first: Ints, second: Ints) -> None:
        is_pair = second != THRESHOLD
        keys = (np.minimum(first, second) * n + np.maximum(first, second))[is_pair]
        pairs, pair_indices = np.unique(keys, return_inverse=True)
        self.n = n
        self.pair_count = len(pairs)
        self.u, self.v = np.divmod(pairs, n)
        self.columns = first + self.pair_count
        self.columns[is_pair] = pair_indices
        endpoints = (np.concatenate([self.v, self.u]), np.concatenate([self.u, self.v]))
        adjacency = sparse.csr_array(
            (np.tile(np.arange(self.pair_count), 2), endpoints), shape=(n, n)
        )
        self._adjacency = [
            array.astype(np.int64)
            for array in (adjacency.indptr, adjacency.indices, adjacency.data)
        ]

    def evaluate_terms(self, points: Floats, thresholds: Floats) -> Floats:
        """Return the pairs' squared distances, followed by `thresholds`."""
        return np.concatenate([compute_squared_distances(points, self.u, self.v), thresholds])

    def sum_node_weights(self, weights: Floats) -> Floats:
        """Return the total weight of each node's pairs."""
        pair_weights = weights[: self.pair_count]
        totals = np.bincount(self.u, pair_weights, self.n) + np.bincount(
            self.v, pair_weights, self.n
        )
        return totals.astype(np.float64, copy=False)

    def compute_gradient(self, points: Floats, weights: Floats, out: Floats) -> None:
        """Write to `out` the gradient of the weighted sum of the squared distances."""
        grain_size = _GRAIN_SIZE * self.n // (2 * self.pair_count * points.shape[1] + 1)
        run_parallel(
            _compute_pair_gradient,
            self.n,
            *self._adjacency,
            points,
            weights,
            out,
            min_chunk_size=grain_size,
        )


@fast_kernel
def _compute_pair_gradient(
    begin: int,
    end: int,
    indptr: Ints,
    indices: Ints,
    pair_indices: Ints,
    points: Floats,
    weights: Floats,
    out: Floats,
) -> None:
    dim = points.shape[1]
    neighbors = np.zeros(len(points) + 4, np.int64)
    coefficients = np.zeros(len(points) + 4)
    for node in range(begin, end):
        active_count = 0
        total = 0.0
        for slot in range(indptr[node], indptr[node + 1]):
            coefficient = 2 * weights[pair_indices[slot]]
            neighbors[active_count] = indices[slot]
            coefficients[active_count] = coefficient
            active_count += coefficient != 0
            total += coefficient
        coefficients[active_count] = coefficients[active_count + 1] = coefficients[
            active_count + 2
        ] = 0.0
        row = out[node]
        point = points[node]
        for axis in range(dim):
            row[axis] = total * point[axis]
        for k in range(0, active_count, 4):  # four at a time, to load and store the row less often
            a, b = points[neighbors[k]], points[neighbors[k + 1]]
            c, d = points[neighbors[k + 2]], points[neighbors[k + 3]]
            wa, wb, wc, wd = (
                coefficients[k],
                coefficients[k + 1],
                coefficients[k + 2],
                coefficients[k + 3],
            )
            for axis in range(dim):
                row[axis] -= wa * a[axis] + wb * b[axis] + wc * c[axis] + wd * d[axis]


def to_matrices(n: int, rows: Constraints) -> tuple[Ints, Ints, sparse.csr_array, sparse.csr_array]:
    """Return distinct pairs u < v, and A and B such that the rows are ``A @ D[u, v] + B @ t``."""
    pairs = PairTerms(n, rows.first, rows.second)
    shape = len(rows), pairs.pair_count + rows.threshold_count
    matrix = sparse.csr_array((rows.signs, (rows.rows, pairs.columns)), shape)
    return pairs.u, pairs.v, matrix[:, : pairs.pair_count], matrix[:, pairs.pair_count :]
