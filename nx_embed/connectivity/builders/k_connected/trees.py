"""The two rules that select k spanning trees."""

import numpy as np

from nx_embed.arrays import Ints
from nx_embed.connectivity.builders.k_connected import greedy
from nx_embed.connectivity.builders.k_connected.greedy import (
    NO_INDICES,
    STAMP,
    WORK,
    GreedyPass,
    record_merge,
)
from nx_embed.connectivity.union_find import find_root, make_singletons, union_roots
from nx_embed.runtime.compilation import kernel


def select_successive_forests(
    n: int, k: int, u: Ints, v: Ints, known_merges: Ints = NO_INDICES
) -> GreedyPass:
    """Run Kruskal's algorithm on k forests: add a pair to the first in which it closes no cycle."""
    return greedy.run_greedy_pass(_fill_forests, n, k, u, v, make_singletons(k * n))


def select_disjoint_trees(
    n: int, k: int, u: Ints, v: Ints, known_merges: Ints = NO_INDICES
) -> GreedyPass:
    """Accept a pair if the accepted pairs can still be partitioned into k forests.

    This is Lee and Streinu's pebble game. Edges are oriented so that every out-degree is at most k,
    and a pair is accepted if paths can be reversed until its endpoints' out-degrees sum to less
    than k. An accepted pair is tested once more, which contracts a set as soon as it is tight:
    searches that had to traverse tight sets would grow with n.
    """
    heads = np.empty((n, k), np.int64)
    search_buffers = np.zeros((5, n), np.int64)
    return greedy.run_greedy_pass(
        _run_pebble_game, n, k, u, v, make_singletons(n), heads, tuple(search_buffers)
    )


@kernel
def _fill_forests(start: int, greedy_pass: GreedyPass, forests: Ints) -> int:
    """Run the k-MST pass. Point p of forest f is element p·k + f, so forests share a cache line."""
    k, u, v, accepted_mask, _, _ = greedy_pass
    stop = min(len(u), start + greedy.MAX_WORK_PER_CALL // 10)
    for pair_index in range(start, stop):
        low = 0
        high = k
        a = 0
        b = 0
        while low < high:  # binary search: each forest refines the partition of the previous one
            middle = (low + high) // 2
            root_u = find_root(forests, u[pair_index] * k + middle)
            root_v = find_root(forests, v[pair_index] * k + middle)
            if root_u == root_v:
                low = middle + 1
            else:
                high = middle
                a = root_u
                b = root_v
        if low < k:
            accepted_mask[pair_index] = True
            union_roots(forests, a, b)
            if low == k - 1:
                record_merge(greedy_pass, pair_index, u[pair_index], v[pair_index])
    return stop


@kernel
def _run_pebble_game(
    start: int, greedy_pass: GreedyPass, sets: Ints, heads: Ints, search_buffers: tuple[Ints, ...]
) -> int:
    k, u, v, accepted_mask, _, counters = greedy_pass
    out_degrees, seen, parents, slots, queue = search_buffers
    for pair_index in range(start, len(u)):
        counters[WORK] += 4
        if counters[WORK] > greedy.MAX_WORK_PER_CALL:
            return pair_index
        a = find_root(sets, u[pair_index])
        b = find_root(sets, v[pair_index])
        while a != b:
            if out_degrees[a] + out_degrees[b] < k:
                if accepted_mask[pair_index]:
                    break
                accepted_mask[pair_index], tail = True, a if out_degrees[a] <= out_degrees[b] else b
                heads[tail, out_degrees[tail]] = a + b - tail
                out_degrees[tail] += 1
                continue
            counters[STAMP] += 1
            stamp = seen[a] = seen[b] = counters[STAMP]
            queue[0], queue[1], queue_head, queue_tail, free_point = a, b, 0, 2, -1
            while queue_head < queue_tail and free_point < 0:
                point = queue[queue_head]
                queue_head += 1
                for slot in range(out_degrees[point]):
                    other = find_root(sets, heads[point, slot])
                    if seen[other] != stamp:
                        seen[other] = stamp
                        parents[other] = point
                        slots[other] = slot
                        queue[queue_tail] = other
                        queue_tail += 1
                        if out_degrees[other] < k:
                            free_point = other
                            break
            counters[WORK] += queue_head * k
            if free_point < 0:  # k trees span the visited set: contract it to one point
                for other in queue[1:queue_tail]:
                    record_merge(greedy_pass, pair_index, u[pair_index], other)
                    a = b = union_roots(sets, a, other)
                out_degrees[a] = 0
            while free_point >= 0 and free_point != a and free_point != b:
                point = parents[free_point]
                heads[free_point, out_degrees[free_point]] = point
                out_degrees[free_point] += 1
                out_degrees[point] -= 1
                heads[point, slots[free_point]] = heads[point, out_degrees[point]]
                free_point = point
    return len(u)
