"""The greedy pass: a rule accepts or rejects each pair in order, interruptible by Ctrl-C."""

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple, Protocol

import numpy as np

from nx_embed.arrays import Bools, Ints
from nx_embed.connectivity.dendrogram import Dendrogram
from nx_embed.neighbors.order import SENTINEL_PAIR, Pairs
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress

MAX_WORK_PER_CALL = 10_000_000  # steps before a kernel returns control to Python
MERGES, WORK, STAMP = range(3)  # indices into `counters`
NO_INDICES = np.zeros(0, np.int64)


class GreedyPass(NamedTuple):
    """The sorted pairs, the mask of those that a rule accepted, and the merges of its classes.

    A class is a set of points within which the rule accepts no further pair. Each row of `merges`
    contains the index of a pair and two points whose classes were merged at that pair.
    """

    k: int
    u: Ints
    v: Ints
    accepted_mask: Bools
    merges: Ints
    counters: Ints

    def build_dendrogram(self, n: int, pairs: Pairs) -> Dendrogram:
        """Return the dendrogram of the classes, with the merging pairs as heights."""
        pair_indices, u, v = self.merges.T
        return Dendrogram.from_pairs(n, u, v, np.append(pairs[pair_indices], SENTINEL_PAIR))


class GreedyRule(Protocol):
    def __call__(
        self, n: int, k: int, u: Ints, v: Ints, known_merges: Ints = NO_INDICES
    ) -> GreedyPass:
        """Accept or reject sorted pairs. A run on a subset merged at the indices `known_merges`.

        Those merges remain valid, so a rule whose tests are expensive does not verify them again.
        """


def run_greedy_pass(
    pass_kernel: Callable[..., int], n: int, k: int, u: Ints, v: Ints, *state: Any
) -> GreedyPass:
    """Run `pass_kernel` to completion. It takes a start index and returns the next index."""
    greedy_pass = GreedyPass(
        k, u, v, np.zeros(len(u), bool), np.empty((n, 3), np.int64), np.zeros(3, np.int64)
    )
    next_index = 0
    for _ in track_progress(count(), "choosing edges"):
        if next_index == len(u):
            break
        greedy_pass.counters[WORK] = 0
        next_index = pass_kernel(next_index, greedy_pass, *state)
    return greedy_pass._replace(merges=greedy_pass.merges[: greedy_pass.counters[MERGES]])


def renumber_rule(rule: GreedyRule, order: Ints) -> GreedyRule:
    """Wrap `rule` so that it stores its points in `order`, for cache locality."""
    inverse_order = np.argsort(order)

    def apply_rule(n: int, k: int, u: Ints, v: Ints, known_merges: Ints = NO_INDICES) -> GreedyPass:
        greedy_pass = rule(n, k, inverse_order[u], inverse_order[v], known_merges)
        greedy_pass.merges[:, 1:] = order[greedy_pass.merges[:, 1:]]
        return greedy_pass

    return apply_rule


@kernel
def record_merge(greedy_pass: GreedyPass, pair_index: int, a: int, b: int) -> None:
    merge_row = greedy_pass.merges[greedy_pass.counters[MERGES]]
    merge_row[0] = pair_index
    merge_row[1] = a
    merge_row[2] = b
    greedy_pass.counters[MERGES] += 1
