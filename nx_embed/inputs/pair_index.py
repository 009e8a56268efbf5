"""Looks up many node pairs at once in a sorted list of pairs."""

import numpy as np

from nx_embed.arrays import Ints


def argsort_pairs(n: int, tails: Ints, heads: Ints) -> Ints:
    """Return the permutation that sorts the pairs on nodes 0..n-1 by tail and then by head."""
    return np.argsort(tails * np.int64(n) + heads, kind="stable")  # linear time if sorted


class PairIndex:
    """An index of the ordered pairs (tail, head) on nodes 0..n-1, which must be sorted."""

    def __init__(self, n: int, tails: Ints, heads: Ints) -> None:
        self._n = np.int64(n)
        self._keys = np.append(tails * self._n + heads, self._n * self._n)  # ends with a sentinel

    @classmethod
    def from_csr(cls, indptr: Ints, indices: Ints) -> PairIndex:
        """Index the entries of a square CSR matrix with sorted rows, such as `Edges.adjacency`."""
        n = len(indptr) - 1
        return cls(n, np.repeat(np.arange(n), np.diff(indptr)), indices)

    def find_indices(self, tails: Ints, heads: Ints) -> Ints:
        """Return the index of each pair, or -1 if it is absent. The arguments are broadcast."""
        query_keys = tails * self._n + heads
        indices = np.searchsorted(self._keys, query_keys)
        return np.where(self._keys[indices] == query_keys, indices, -1)
