"""Linear constraints on squared distances."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.neighbors.pairs import compute_squared_distances

THRESHOLD = -1  # sentinel for a term's second node


@dataclass(frozen=True, eq=False)
class Constraints:
    """Rows of the form: a signed sum of terms is at least ``margins[row]`` times the margin.

    Row c has the terms ``indptr[c]:indptr[c + 1]``. A term is the squared distance between nodes
    `first` and `second` or, where `second` is THRESHOLD, the free variable numbered `first`, such
    as a node's radius. Signs are +1 and -1. A row has at most one threshold: rows with no margin
    bound it from below, and rows with a margin bound it from above.
    """

    indptr: Ints
    first: Ints
    second: Ints
    signs: Floats
    margins: Floats

    @classmethod
    def from_comparisons(
        cls, near: tuple[Ints, Ints | int], far: tuple[Ints, Ints | int], margins: float = 1.0
    ) -> Constraints:
        """Build one row for each entry, requiring the `far` term to exceed the `near` term."""
        row_count = len(near[0])
        endpoints = np.empty((2, row_count, 2), dtype=np.int64)
        endpoints[0, :, 0], endpoints[1, :, 0] = near
        endpoints[0, :, 1], endpoints[1, :, 1] = far
        signs = np.tile([-1.0, 1.0], row_count)
        indptr = 2 * np.arange(row_count + 1)
        return cls(
            indptr, endpoints[0].ravel(), endpoints[1].ravel(), signs, np.full(row_count, margins)
        )

    @classmethod
    def create_empty(cls) -> Constraints:
        nodes = np.zeros(0, dtype=np.int64)
        return cls.from_comparisons((nodes, nodes), (nodes, nodes))

    @classmethod
    def stack_rows(cls, blocks: Sequence[Constraints]) -> Constraints:
        term_counts = np.concatenate([[0], *(np.diff(block.indptr) for block in blocks)])
        names = ("first", "second", "signs", "margins")
        arrays = (np.concatenate([getattr(block, name) for block in blocks]) for name in names)
        return cls(np.cumsum(term_counts), *arrays)

    def __len__(self) -> int:
        return len(self.margins)

    def select_rows(self, row_mask: Bools) -> Constraints:
        terms = np.flatnonzero(row_mask[self.rows])
        indptr = np.concatenate([[0], np.cumsum(np.diff(self.indptr)[row_mask])])
        return Constraints(
            indptr, self.first[terms], self.second[terms], self.signs[terms], self.margins[row_mask]
        )

    def exclude_rows(self, existing: Constraints) -> Constraints:
        """Return the distinct rows that are not in `existing`."""
        keys = np.concatenate([existing.keys, self.keys])
        is_new = np.zeros(len(keys), dtype=bool)
        is_new[np.unique(keys, return_index=True)[1]] = True
        return self.select_rows(is_new[len(existing) :])

    @cached_property
    def rows(self) -> Ints:
        """The row of each term."""
        return np.repeat(np.arange(len(self)), np.diff(self.indptr))

    @cached_property
    def keys(self) -> Ints:
        """A 64-bit hash of each row, independent of the order of its terms."""
        low = np.minimum(self.first, self.second)
        high = np.maximum(self.first, self.second)
        hashes = (((low + 1) << 32) + 2 * high + (self.signs > 0)).astype(np.uint64)
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            hashes *= np.uint64(factor)
            hashes ^= hashes >> np.uint64(31)
        return np.add.reduceat(hashes, self.indptr[:-1])

    @cached_property
    def is_threshold(self) -> Bools:
        return self.second == THRESHOLD

    @cached_property
    def threshold_count(self) -> int:
        return int(self.first[self.is_threshold].max(initial=-1)) + 1

    def evaluate_terms(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the value of each term, and of each threshold at its lower bound."""
        threshold_mask = self.is_threshold
        terms = compute_squared_distances(
            points, self.first * ~threshold_mask, self.second * ~threshold_mask
        )
        lower_bound_mask = threshold_mask & (self.signs > 0)
        thresholds = np.zeros(self.threshold_count)
        np.maximum.at(
            thresholds,
            self.first[lower_bound_mask],
            -self.sum_rows(terms)[self.rows[lower_bound_mask]],
        )
        terms[threshold_mask] = thresholds[self.first[threshold_mask]]
        return terms, thresholds

    def sum_rows(self, terms: Floats) -> Floats:
        """Return each row's signed sum of `terms`."""
        return np.add.reduceat(self.signs * terms, self.indptr[:-1])

    def compute_min_margin(self, points: Floats) -> float:
        """Return the largest margin at which `points` satisfy every row."""
        has_margin = self.margins > 0
        achieved_margins = (
            self.sum_rows(self.evaluate_terms(points)[0])[has_margin] / self.margins[has_margin]
        )
        return float(achieved_margins.min(initial=np.inf))
