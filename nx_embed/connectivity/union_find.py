"""Disjoint sets, with union by size and path halving."""

import numpy as np

from nx_embed.arrays import Ints
from nx_embed.runtime.compilation import kernel


def make_singletons(n: int) -> Ints:
    """Return n singleton sets. An entry is the parent index, or minus the set size for a root."""
    return np.full(n, -1, np.int32)


@kernel
def find_root(sets: Ints, member: int) -> int:
    parent = sets[np.uint64(member)]  # unsigned, so numba omits the negative-index check
    while parent >= 0:
        grandparent = sets[np.uint64(parent)]
        if grandparent < 0:
            return parent
        sets[np.uint64(member)] = grandparent
        member = grandparent
        parent = sets[np.uint64(grandparent)]
    return member


@kernel
def union_roots(sets: Ints, a: int, b: int) -> int:
    """Merge the sets with roots `a` and `b`, and return the new root."""
    if sets[a] > sets[b]:
        a, b = b, a
    sets[a] += sets[b]
    sets[b] = a
    return a
