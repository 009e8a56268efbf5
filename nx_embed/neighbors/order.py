"""The total order on pairs of points: by length, then smaller index, then larger index.

A pair is one complex number, ``length + 1j * (smaller * INDEX_LIMIT + larger)``. NumPy compares,
sorts and searches complex numbers by real part and then imaginary part, which is that order.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import kernel

type Pairs = NDArray[np.complex128]

INDEX_BITS = 26  # two indices must fit a float's mantissa
INDEX_LIMIT = 1 << INDEX_BITS
SENTINEL_PAIR = complex(np.inf, np.inf)  # greater than every pair


def pack_pairs(u: Ints, v: Ints, lengths: Floats) -> Pairs:
    pairs = np.empty(len(u), np.complex128)
    pairs.real = lengths
    pairs.imag = np.minimum(u, v) * float(INDEX_LIMIT) + np.maximum(u, v)
    return pairs


def unpack_endpoints(pairs: Pairs) -> tuple[Ints, Ints]:
    keys = pairs.imag.astype(np.int64)
    return keys >> INDEX_BITS, keys & (INDEX_LIMIT - 1)


def sort_unique_pairs(pairs: Pairs, sorted_pairs: Pairs | None = None) -> Pairs:
    """Sort and deduplicate `pairs`, merged with `sorted_pairs` if given."""
    pairs = pairs[np.argsort(pairs.real)]  # leaves only ties for the slower complex sort
    pairs.sort(kind="stable")
    if sorted_pairs is not None:
        pairs = np.sort(np.concatenate([sorted_pairs, pairs]), kind="stable")  # merges the two runs
    return pairs[np.diff(pairs.imag, prepend=-1) != 0]


def exclude_pairs(pairs: Pairs, sorted_pairs: Pairs) -> Pairs:
    """Return the `pairs` that are not in `sorted_pairs`."""
    return pairs[
        sorted_pairs[np.minimum(np.searchsorted(sorted_pairs, pairs), len(sorted_pairs) - 1)]
        != pairs
    ]


class Heaps(NamedTuple):
    """Bounded max-heaps that keep the smallest pairs pushed onto them. Points may share a heap.

    Point u uses heap ``heap_indices[u]``, or none if that is -1. Heap i is
    ``pairs[starts[i]:starts[i + 1]]``, with its maximum first.
    """

    heap_indices: Ints
    starts: Ints
    pairs: Pairs

    @classmethod
    def create_empty(cls, n: int, rows: Ints, row_heap_indices: Ints, sizes: Ints) -> Heaps:
        """Create heaps with capacities `sizes`. ``rows[i]`` uses heap ``row_heap_indices[i]``."""
        heap_indices = np.full(n, -1)
        heap_indices[rows] = row_heap_indices
        starts = np.concatenate([[0], np.cumsum(sizes)])
        return cls(heap_indices, starts, np.full(starts[-1], SENTINEL_PAIR))

    @classmethod
    def create_per_row(cls, n: int, rows: Ints, capacity: int) -> Heaps:
        return cls.create_empty(n, rows, np.arange(len(rows)), np.full(len(rows), capacity))

    def get_max_pairs(self, rows: Ints) -> Pairs:
        return self.pairs[self.starts[self.heap_indices[rows]]]

    def get_valid_pairs(self) -> Pairs:
        return self.pairs[self.pairs.imag < np.inf]

    def push_pairs(self, u: Ints, v: Ints, lengths: Floats) -> None:
        _push_to_endpoint_heaps(self, u, v, lengths)

    def sort_pairs(self) -> None:
        """Sort each heap in place. This destroys the heap invariant, so no push may follow."""
        _sort_heaps(self.starts, self.pairs)


@kernel
def is_pair_less(a: complex, b: complex) -> bool:
    return a.real < b.real or (a.real == b.real and a.imag < b.imag)


@kernel
def pack_pair(u: int, v: int, length: float) -> complex:
    return complex(length, min(u, v) * INDEX_LIMIT + max(u, v))


@kernel
def replace_heap_max(heap: Pairs, start: int, end: int, pair: complex) -> None:
    parent = start
    child = start + 1
    while child < end:
        if child + 1 < end and is_pair_less(heap[child], heap[child + 1]):
            child += 1
        if not is_pair_less(pair, heap[child]):
            break
        heap[parent] = heap[child]
        parent = child
        child = 2 * child - start + 1
    heap[parent] = pair


@kernel
def _sort_heaps(starts: Ints, heap: Pairs) -> None:
    for heap_index in range(len(starts) - 1):
        for end in range(starts[heap_index + 1] - 1, starts[heap_index], -1):
            pair = heap[end]
            heap[end] = heap[starts[heap_index]]
            replace_heap_max(heap, starts[heap_index], end, pair)


@kernel
def _push_to_endpoint_heaps(heaps: Heaps, u: Ints, v: Ints, lengths: Floats) -> None:
    heap_indices, starts, heap = heaps
    for i in range(len(u)):
        pair = pack_pair(u[i], v[i], lengths[i])
        for heap_index in (heap_indices[u[i]], heap_indices[v[i]]):
            if heap_index >= 0 and is_pair_less(pair, heap[starts[heap_index]]):
                replace_heap_max(heap, starts[heap_index], starts[heap_index + 1], pair)
