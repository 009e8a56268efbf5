"""The edge table, the internal graph representation. Unlike a matrix, it keeps zero lengths."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Bools, Floats, Ints


class Adjacency(NamedTuple):
    """CSR arrays. Node i's neighbors are ``indices[indptr[i]:indptr[i + 1]]``, ascending."""

    indptr: Ints
    indices: Ints
    values: Floats


@dataclass(frozen=True, eq=False)
class Edges:
    """Edges on nodes 0..n-1, each once, with u < v, sorted by (u, v). Endpoints are int32."""

    n: int
    u: Ints
    v: Ints
    values: Floats

    @classmethod
    def from_pairs(
        cls, n: int, u: Ints, v: Ints, values: Floats, merge: np.ufunc = np.minimum
    ) -> Edges:
        """Build the table from unordered pairs, dropping self-loops and merging duplicates."""
        return cls(n, *merge_arcs(n, np.minimum(u, v), np.maximum(u, v), values, merge))

    @classmethod
    def create_empty(cls, n: int) -> Edges:
        return cls(n, np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))

    def __len__(self) -> int:
        return len(self.u)

    def with_values(self, values: Floats) -> Edges:
        return Edges(self.n, self.u, self.v, values)

    def select_subset(self, mask: Bools) -> Edges:
        return Edges(self.n, self.u[mask], self.v[mask], self.values[mask])

    def compute_lengths(self, points: Floats) -> Floats:
        """Return the Euclidean length of each edge, with node i at ``points[i]``."""
        squared_lengths = np.zeros(len(self))
        for axis in points.T:
            squared_lengths += (axis[self.u] - axis[self.v]) ** 2
        return np.sqrt(squared_lengths)

    @cached_property
    def degrees(self) -> Ints:
        return np.bincount(self.u, minlength=self.n) + np.bincount(self.v, minlength=self.n)

    @cached_property
    def weighted_degrees(self) -> Floats:
        """The sum of the values on each node's edges."""
        return self.sum_per_node(self.values, self.values)

    def sum_per_node(self, u_values: Floats, v_values: Floats) -> Floats:
        """Sum, for each node, `u_values` over edges where it is u and `v_values` where it is v."""
        endpoint_sums = np.bincount(self.u, u_values, self.n), np.bincount(self.v, v_values, self.n)
        return np.add(*endpoint_sums, dtype=np.float64)

    @cached_property
    def is_uniform(self) -> bool:
        """Whether all edges have the same value."""
        return bool((self.values == self.values[:1]).all())

    @cached_property
    def adjacency(self) -> Adjacency:
        """Both directions of every edge, as plain arrays for kernels."""
        # Smaller neighbors come first, so a stable sort by row leaves each row sorted.
        rows = np.concatenate([self.v, self.u])
        columns = np.concatenate([self.u, self.v])
        values = np.concatenate([self.values, self.values])
        if len(rows) < 2000:  # below this, the setup of SciPy's counting sort dominates
            order = np.argsort(rows, kind="stable")
            indptr = np.concatenate([[0], np.cumsum(self.degrees)]).astype(np.int32)
            return Adjacency(indptr, columns[order], values[order])
        matrix = sparse.csr_array((values, (rows, columns)), shape=(self.n, self.n))
        return Adjacency(matrix.indptr, matrix.indices, matrix.data)

    def to_sparse(self) -> sparse.csr_array:
        """Return the symmetric matrix with explicit zeros. It shares `adjacency`: do not modify."""
        indptr, indices, values = self.adjacency
        return sparse.csr_array((values, indices, indptr), shape=(self.n, self.n))

    def to_dense(self) -> Floats:
        matrix = np.zeros((self.n, self.n))
        matrix[self.u, self.v] = matrix[self.v, self.u] = self.values
        return matrix

    @cached_property
    def component_labels(self) -> Ints:
        """The zero-based connected component label of each node."""
        if 2 * len(self) > (self.n - 1) * (self.n - 2):  # too many edges to be disconnected
            return np.zeros(self.n, dtype=np.int32)
        from scipy.sparse.csgraph import connected_components

        # On a symmetric matrix "strong" gives the same components without a transposed copy.
        return connected_components(self.to_sparse(), connection="strong")[1]


def merge_arcs(
    n: int, tails: Ints, heads: Ints, values: Floats, merge: np.ufunc
) -> tuple[Ints, Ints, Floats]:
    """Return the arcs sorted by (tail, head), without self-loops and with duplicates merged."""
    non_loop_mask = tails != heads
    if not non_loop_mask.all():
        tails = tails[non_loop_mask]
        heads = heads[non_loop_mask]
        values = values[non_loop_mask]
    keys = tails.astype(np.int64) * n + heads
    if (keys[1:] <= keys[:-1]).any():
        order = np.argsort(keys, kind="stable")
        group_starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        values = merge.reduceat(values[order], group_starts)
        tails = tails[order[group_starts]]
        heads = heads[order[group_starts]]
    return tails.astype(np.int32), heads.astype(np.int32), values.astype(np.float64)


def build_incidence_matrix(n: int, u: Ints, v: Ints, factors: Floats) -> sparse.csr_array:
    """Return the matrix that maps points to ``factors * (points[u] - points[v])``."""
    entries = np.column_stack([factors, -factors]).ravel(), np.column_stack([u, v]).ravel()
    return sparse.csr_array((*entries, 2 * np.arange(len(u) + 1)), shape=(len(u), n))
