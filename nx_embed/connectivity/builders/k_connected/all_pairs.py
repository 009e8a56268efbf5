"""Applies a greedy rule to all pairs while enumerating only a few per point.

A pair that a rule rejects within a subset of the pairs is also rejected within the full set. So the
rule runs on the nearest pairs, and each point has a search bound up to which its pairs are
enumerated or known to be rejected. If every point merges into the largest class within its bound,
no other pair can be accepted. The remaining points search further, outside the set within which
their pairs are already resolved.
"""

import numpy as np

from nx_embed.arrays import Ints
from nx_embed.connectivity.builders.k_connected.greedy import GreedyRule
from nx_embed.connectivity.dendrogram import Dendrogram
from nx_embed.connectivity.union_find import find_root, make_singletons, union_roots
from nx_embed.neighbors.order import (
    Heaps,
    Pairs,
    exclude_pairs,
    is_pair_less,
    sort_unique_pairs,
    unpack_endpoints,
)
from nx_embed.neighbors.queries import fill_heaps, find_nearest_pairs
from nx_embed.neighbors.space import Space
from nx_embed.runtime.compilation import kernel


def select_from_all_pairs(space: Space, rule: GreedyRule, k: int) -> Pairs:
    """Return the pairs that `rule` accepts when given all pairs in sorted order."""
    n = space.n
    nearest = find_nearest_pairs(space, np.arange(n), min(2 * k + 4, n))
    search_bounds = nearest[:, 0].copy()
    query_sizes = np.full(n, nearest.shape[1])
    pairs = sort_unique_pairs(nearest[nearest.imag < np.inf])
    greedy_pass = rule(n, k, *unpack_endpoints(pairs))
    while True:
        dendrogram = greedy_pass.build_dendrogram(n, pairs)
        root_heights = get_root_merge_heights(dendrogram)
        new_pairs = pairs[:0]
        previous_set_count = np.inf
        while len(rows := np.flatnonzero(search_bounds < root_heights)):
            labels = _label_resolved_sets(
                greedy_pass.merges, dendrogram.heights, search_bounds.copy(), make_singletons(n)
            )
            unique_labels, heap_indices = np.unique(labels[rows], return_inverse=True)
            # A stale dendrogram is still valid, so defer rerunning the rule while the set count
            # still falls quickly, or until there are enough new pairs to justify a run.
            if len(new_pairs) > n // 100 and len(unique_labels) > 0.7 * previous_set_count:
                break
            previous_set_count = len(unique_labels)
            member_counts = np.bincount(heap_indices)
            heap_sizes = np.zeros(len(unique_labels), np.int64)
            np.maximum.at(heap_sizes, heap_indices, query_sizes[rows])
            heap_sizes = np.minimum(3 * heap_sizes, member_counts * (n - member_counts) + 1)
            heaps = Heaps.create_empty(n, rows, heap_indices, heap_sizes)
            fill_heaps(space, heaps, labels)
            candidates = exclude_pairs(
                filter_undecided_pairs(dendrogram, sort_unique_pairs(heaps.get_valid_pairs())),
                pairs,
            )
            new_pairs = np.concatenate([new_pairs, candidates])
            query_sizes[rows] = heap_sizes[heap_indices]
            search_bounds[rows] = np.maximum(search_bounds[rows], heaps.get_max_pairs(rows))
        if not len(new_pairs):
            return pairs[greedy_pass.accepted_mask]
        # the next run needs the merging pairs
        greedy_pass.accepted_mask[greedy_pass.merges[:, 0]] = True
        pairs = sort_unique_pairs(new_pairs, pairs[greedy_pass.accepted_mask])
        greedy_pass = rule(
            n, k, *unpack_endpoints(pairs), np.searchsorted(pairs, dendrogram.heights[:-1])
        )
        if not len(rows):
            return pairs[greedy_pass.accepted_mask]


def get_root_merge_heights(dendrogram: Dendrogram) -> Pairs:
    """Return, for each point, the pair at which it merged with the class of `largest_root`."""
    all_points = np.arange(len(dendrogram.parents))
    return np.where(
        all_points == dendrogram.largest_root,
        0,
        dendrogram.get_merge_heights(all_points, np.full_like(all_points, dendrogram.largest_root)),
    )


def filter_undecided_pairs(dendrogram: Dendrogram, pairs: Pairs) -> Pairs:
    """Return the pairs that sort before the merge of their endpoints' classes."""
    return pairs[pairs < dendrogram.get_merge_heights(*unpack_endpoints(pairs))]


@kernel
def _label_resolved_sets(merges: Ints, heights: Pairs, search_bounds: Pairs, sets: Ints) -> Ints:
    """Label the sets formed by merges within the search bounds of all points on one side."""
    for merge_index in range(len(merges)):
        a = find_root(sets, merges[merge_index, 1])
        b = find_root(sets, merges[merge_index, 2])
        low, high = (
            (search_bounds[a], search_bounds[b])
            if is_pair_less(search_bounds[a], search_bounds[b])
            else (search_bounds[b], search_bounds[a])
        )
        if not is_pair_less(high, heights[merge_index]):
            search_bounds[union_roots(sets, a, b)] = low
    labels = np.empty(len(sets), np.int64)
    for point in range(len(sets)):
        labels[point] = find_root(sets, point)
    return labels
