"""The two rules that accept a pair whose endpoints have fewer than k disjoint paths."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Ints
from nx_embed.connectivity.builders.k_connected import greedy
from nx_embed.connectivity.builders.k_connected.flows import (
    FOUND,
    FlowNetwork,
    add_arc_pair,
    find_paths,
)
from nx_embed.connectivity.builders.k_connected.greedy import (
    NO_INDICES,
    STAMP,
    WORK,
    GreedyPass,
    record_merge,
)
from nx_embed.connectivity.builders.k_connected.local_cuts import BfsLayers, has_k_disjoint_paths
from nx_embed.connectivity.union_find import find_root, make_singletons, union_roots
from nx_embed.runtime.compilation import kernel


class _VertexClasses(NamedTuple):
    """Union-find `sets` of k-vertex-connected points, with a circular list `next_member` per class.

    ``secondary_class[p]`` is a member of another class that p also belongs to, and
    ``skip_counts[p]`` counts the pairs from p into that class.
    """

    sets: Ints
    next_member: Ints
    secondary_class: Ints
    skip_counts: Ints
    frozen_until: Ints


def select_by_edge_connectivity(
    n: int, k: int, u: Ints, v: Ints, known_merges: Ints = NO_INDICES
) -> GreedyPass:
    network = FlowNetwork.create_empty(n, u, k, is_split=False)
    return greedy.run_greedy_pass(
        _run_edge_connectivity_pass, n, k, u, v, make_singletons(n), network
    )


def select_by_vertex_connectivity(
    n: int, k: int, u: Ints, v: Ints, known_merges: Ints = NO_INDICES
) -> GreedyPass:
    """Apply the k-VC rule. No two points of a class can be separated by removing k − 1 others.

    Such sets can overlap, so each point has one class and at most one secondary class. A known
    merge remains valid for a class that has gained members only if the class already had k. So a
    smaller class gains none before its last known merge, at index `frozen_until`.
    """
    known_merge_mask = np.zeros(len(u), dtype=bool)
    frozen_until = np.full(n, -1)
    known_merge_mask[known_merges] = True
    np.maximum.at(frozen_until, np.r_[u[known_merges], v[known_merges]], np.tile(known_merges, 2))
    network = FlowNetwork.create_empty(n, np.r_[u, v], k, is_split=True)
    classes = _VertexClasses(
        make_singletons(n), np.arange(n), np.arange(n), np.zeros(n, int), frozen_until
    )
    layers = BfsLayers.from_pairs(n, u, v)
    return greedy.run_greedy_pass(
        _run_vertex_connectivity_pass, n, k, u, v, classes, network, layers, known_merge_mask
    )


@kernel
def _run_edge_connectivity_pass(
    start: int, greedy_pass: GreedyPass, sets: Ints, network: FlowNetwork
) -> int:
    k, u, v, accepted_mask, _, counters = greedy_pass
    for pair_index in range(start, len(u)):
        counters[WORK] += 10
        if counters[WORK] > greedy.MAX_WORK_PER_CALL:
            return pair_index
        a, b = u[pair_index], v[pair_index]
        if find_root(sets, a) == find_root(sets, b):
            continue
        network.queues[0, 0] = a
        network.queues[1, 0] = b
        one = min(k, 1)  # a literal 1 would make numba compile the callees again
        degree = min(network.nodes[a].degree, network.nodes[b].degree)
        if degree >= k and find_paths(network, counters, k, one, one, k << 40) == FOUND:
            union_roots(sets, find_root(sets, a), find_root(sets, b))
            record_merge(greedy_pass, pair_index, a, b)
        else:
            accepted_mask[pair_index] = True
            add_arc_pair(network, a, b, one, one)
    return len(u)


@kernel
def _run_vertex_connectivity_pass(
    start: int,
    greedy_pass: GreedyPass,
    classes: _VertexClasses,
    network: FlowNetwork,
    layers: BfsLayers,
    known_merge_mask: Bools,
) -> int:
    k, u, v, accepted_mask, _, counters = greedy_pass
    sets, next_member, secondary_class, skip_counts, frozen_until = classes
    members = np.empty((2, k), np.int64)
    one = min(k, 1)  # a literal 1 would make numba compile the callees again
    if not start:
        for point in range(len(sets)):
            add_arc_pair(network, 2 * point, 2 * point + 1, one, one - 1)
    for pair_index in range(start, len(u)):
        counters[WORK] += 10
        if counters[WORK] > greedy.MAX_WORK_PER_CALL:
            return pair_index
        a, b = u[pair_index], v[pair_index]
        root = find_root(sets, a)
        other_root = find_root(sets, b)
        if root == other_root:
            continue
        if known_merge_mask[pair_index]:
            _merge_classes(greedy_pass, classes, pair_index, a, b)
            continue
        if (
            find_root(sets, secondary_class[a]) == other_root
            or find_root(sets, secondary_class[b]) == root
        ):
            point = a if find_root(sets, secondary_class[a]) == other_root else b
            skip_counts[point] += 1
            # retry the merge only at powers of two
            if skip_counts[point] & (skip_counts[point] - 1):
                continue
        members[0, 0] = a
        members[1, 0] = b
        degree = min(network.nodes[2 * a].degree, network.nodes[2 * b].degree) - 1
        if degree < k or not _are_k_connected(
            network, layers, counters, k, members[0, :1], members[1, :1]
        ):
            accepted_mask[pair_index] = True
            add_arc_pair(network, 2 * a + 1, 2 * b, k, one - 1)
            add_arc_pair(network, 2 * b + 1, 2 * a, k, one - 1)
            continue
        if (-sets[root] < k and frozen_until[root] > pair_index) or (
            -sets[other_root] < k and frozen_until[other_root] > pair_index
        ):
            continue
        source_members = members[
            0, : _collect_nearby_members(network, counters, sets, next_member, members[0])
        ]
        sink_members = members[
            1, : _collect_nearby_members(network, counters, sets, next_member, members[1])
        ]
        if _are_k_connected(network, layers, counters, k, source_members, sink_members):
            _merge_classes(greedy_pass, classes, pair_index, a, b)
        elif len(sink_members) == k and _are_k_connected(
            network, layers, counters, k, source_members[:1], sink_members
        ):
            secondary_class[a] = b
        elif len(source_members) == k and _are_k_connected(
            network, layers, counters, k, source_members, sink_members[:1]
        ):
            secondary_class[b] = a
    return len(u)


@kernel
def _merge_classes(
    greedy_pass: GreedyPass, classes: _VertexClasses, pair_index: int, a: int, b: int
) -> None:
    sets, next_member, _, _, frozen_until = classes
    root = find_root(sets, a)
    other_root = find_root(sets, b)
    frozen_until[union_roots(sets, root, other_root)] = max(
        frozen_until[root], frozen_until[other_root]
    )
    next_member[a], next_member[b] = next_member[b], next_member[a]
    record_merge(greedy_pass, pair_index, a, b)


@kernel
def _are_k_connected(
    network: FlowNetwork,
    layers: BfsLayers,
    counters: Ints,
    k: int,
    source_members: Ints,
    sink_members: Ints,
) -> bool:
    """Return whether no k − 1 points separate two classes. Any k members represent their class.

    With fewer than k members, each is tested separately and may be the endpoint of all k paths.
    """
    source_count = len(source_members) if len(source_members) == k else 1
    sink_count = len(sink_members) if len(sink_members) == k else 1
    for i in range(0, len(source_members), source_count):
        for j in range(0, len(sink_members), sink_count):
            for offset in range(source_count):
                network.queues[0, offset] = 2 * source_members[i + offset] + (source_count == 1)
            for offset in range(sink_count):
                network.queues[1, offset] = 2 * sink_members[j + offset] + (sink_count > 1)
            if not has_k_disjoint_paths(network, layers, counters, k, source_count, sink_count):
                return False
    return True


@kernel
def _collect_nearby_members(
    network: FlowNetwork, counters: Ints, sets: Ints, next_member: Ints, members: Ints
) -> int:
    """Fill `members` with points near ``members[0]`` from its class, and return their count."""
    nodes = network.nodes
    arcs = network.arcs
    queue = network.queues[0]
    root = find_root(sets, members[0])
    requested_count = min(len(members), -sets[root])
    counters[STAMP] += 2
    stamp = nodes[2 * members[0]].seen = counters[STAMP]
    queue[0], queue_head, queue_tail, count, arc_budget = members[0], 0, 1, 1, 400 * requested_count
    while count < requested_count and queue_head < queue_tail and arc_budget:
        arc = nodes[2 * queue[queue_head] + 1].first
        queue_head += 1
        while arc >= 0 and count < requested_count and arc_budget:
            point = arcs[arc].head >> 1
            arc = arcs[arc].next
            arc_budget = arc_budget - 1
            if nodes[2 * point].seen != stamp:
                nodes[2 * point].seen = stamp
                queue[queue_tail] = point
                queue_tail += 1
                if find_root(sets, point) == root:
                    members[count] = point
                    count += 1
    point = members[0]
    while count < requested_count:  # too few nearby members: take arbitrary ones
        point = next_member[point]
        if nodes[2 * point].seen != stamp:
            members[count] = point
            count += 1
    return count
