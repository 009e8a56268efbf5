"""Single-linkage clustering of n points from an ordered list of pairs."""

from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Ints
from nx_embed.connectivity.union_find import find_root, make_singletons, union_roots
from nx_embed.runtime.compilation import kernel


class Dendrogram(NamedTuple):
    """A union-by-size forest that records when each set was merged.

    Point p is a root until pair number ``merge_steps[p]`` merges it into the larger set rooted at
    ``parents[p]``, which at that time has ``offsets[p]`` members. `heights` has one entry per pair
    and a final entry for sets that never merge. `largest_root` is the root of the largest set.
    """

    parents: Ints
    merge_steps: Ints
    offsets: Ints
    heights: Any
    largest_root: int

    @classmethod
    def from_pairs(cls, n: int, u: Ints, v: Ints, heights: Any) -> Dendrogram:
        sets = make_singletons(n)
        parents = np.arange(n)
        merge_steps = np.full(n, len(u))
        offsets = np.zeros(n, np.int64)
        _link_pairs(u.astype(np.int64), v.astype(np.int64), sets, parents, merge_steps, offsets)
        sizes = -sets[sets < 0]
        offsets[sets < 0] = np.cumsum(sizes) - sizes
        return cls(parents, merge_steps, offsets, heights, int(sets.argmin()))

    def get_merge_heights(self, u: Ints, v: Ints) -> Any:
        """Return the height at which each ``u[i]`` and ``v[i]`` were merged into one set."""
        return self.heights[
            _find_merge_steps(
                self.parents, self.merge_steps, u.astype(np.int64), v.astype(np.int64)
            )
        ]

    def compute_leaf_order(self) -> tuple[Ints, Any]:
        """Return a leaf order with contiguous sets, and each leaf's merge height with the next."""
        leaf_indices = self.offsets.copy()
        ancestors: Ints = np.arange(len(leaf_indices))
        while (has_parent := self.parents[ancestors] != ancestors).any():
            ancestors = self.parents[ancestors]
            leaf_indices += has_parent * self.offsets[ancestors]
        order = np.empty_like(leaf_indices)
        order[leaf_indices] = np.arange(len(leaf_indices))
        return order, self.heights[self.merge_steps[np.roll(order, -1)]]


@kernel
def _link_pairs(
    u: Ints, v: Ints, sets: Ints, parents: Ints, merge_steps: Ints, offsets: Ints
) -> None:
    for step in range(len(u)):
        a = find_root(sets, u[step])
        b = find_root(sets, v[step])
        if a != b:
            larger_size = -min(sets[a], sets[b])
            root = union_roots(sets, a, b)
            parents[a + b - root] = root
            merge_steps[a + b - root] = step
            offsets[a + b - root] = larger_size


@kernel
def _find_merge_steps(parents: Ints, merge_steps: Ints, u: Ints, v: Ints) -> Ints:
    pair_steps = np.zeros(len(u), np.int64)
    for pair in range(len(u)):
        a, b = u[pair], v[pair]
        while a != b:
            if merge_steps[a] > merge_steps[b]:
                a, b = b, a
            pair_steps[pair] = merge_steps[a]
            a = b if parents[a] == a else parents[a]
    return pair_steps
