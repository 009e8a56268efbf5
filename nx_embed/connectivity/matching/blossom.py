"""Grows the alternating trees of the blossom algorithm, one event at a time.

An event is an edge becoming tight or an odd blossom's dual reaching zero. Each node stores a lower
bound on the time of its next event, so it needs recomputing only when the node's rate increases.
"""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.matching.forest import (
    Nodes,
    add_to_tree,
    assign_group,
    get_outermost_node,
    open_blossom,
    remove_from_tree,
    set_rate,
)
from nx_embed.runtime.compilation import kernel

UNMATCHED, UNUSED, STAMP, STALE_COUNT = range(4)  # indices into `counters`


@kernel
def process_events(
    nodes: Nodes,
    indptr: Ints,
    arcs: Ints,
    heads: Ints,
    costs: Floats,
    event_times: Floats,
    stale_nodes: Ints,
    counters: Ints,
    now: float,
) -> float:
    """Process events for a few tenths of a second. Return the time, or inf if no event remains.

    `event_times` is a tournament tree with the nodes as its leaves. The first half of `stale_nodes`
    is a stack of the nodes whose times are stale, and the second half is a membership flag per
    node.
    """
    n = len(indptr) - 1
    leaf_count = len(event_times) // 2
    work = 0
    while counters[UNMATCHED] and work < 20_000_000:
        if counters[STALE_COUNT]:
            counters[STALE_COUNT] -= 1
            node = stale_nodes[counters[STALE_COUNT]]
            stale_nodes[leaf_count + node] = 0
            is_due = False
        else:
            now = max(now, event_times[1])
            if now == np.inf:
                break
            tree_index = 1
            while tree_index < leaf_count:
                tree_index = 2 * tree_index + (
                    event_times[2 * tree_index] > event_times[tree_index]
                )
            node = tree_index - leaf_count
            is_due = True

        time = np.inf
        arc = -1
        best_priority = 0
        if node < n:
            own_group = nodes[node].group
            potential = nodes[node].base + nodes[own_group].offset
            rate = nodes[own_group].rate
            for slot in range(indptr[node], indptr[node + 1]):
                other = nodes[heads[arcs[slot]]]
                combined_rate = rate + nodes[other.group].rate
                if combined_rate > 0 and other.group != own_group:
                    slack = costs[slot] - potential - other.base - nodes[other.group].offset
                    tight_time = max(slack / combined_rate, now)
                    # Among simultaneous events prefer an augmentation, which finishes soonest.
                    priority = combined_rate + (nodes[nodes[other.group].top].mate < 0)
                    if tight_time < time or (tight_time == time and priority > best_priority):
                        time = tight_time
                        arc = arcs[slot]
                        best_priority = priority
            work += indptr[node + 1] - indptr[node]
        elif nodes[node].child >= 0:
            group = nodes[nodes[node].own_group]
            if group.top == node and group.rate < 0:
                time = nodes[node].dual
        work += 20

        if is_due and time <= now:
            if node >= n:
                _expand_blossom(nodes, heads, node, stale_nodes, counters, now)
            else:
                _process_tight_arc(nodes, heads, arc, stale_nodes, counters, now)
            continue
        tree_index = leaf_count + node
        while tree_index and event_times[tree_index] != time:
            event_times[tree_index] = time
            time = min(time, event_times[tree_index ^ 1])
            tree_index >>= 1
    return now


@kernel
def _relabel_node(
    nodes: Nodes, node: int, rate: float, stale_nodes: Ints, counters: Ints, now: float
) -> None:
    """Set the rate of `node`, and mark as stale the nodes whose next event may now be earlier."""
    is_rate_increase = rate > nodes[nodes[node].own_group].rate
    set_rate(nodes, node, rate, now)
    member, count = (
        (nodes[node].first, nodes[node].size) if is_rate_increase else (node, int(rate < 0))
    )
    flag_offset = len(stale_nodes) // 2
    for _ in range(count):
        if not stale_nodes[flag_offset + member]:
            stale_nodes[flag_offset + member] = 1
            stale_nodes[counters[STALE_COUNT]] = member
            counters[STALE_COUNT] += 1
        member = nodes[member].next


@kernel
def _process_tight_arc(
    nodes: Nodes, heads: Ints, arc: int, stale_nodes: Ints, counters: Ints, now: float
) -> None:
    """Grow a tree, shrink a blossom or augment the matching along the tight `arc`."""
    if nodes[nodes[heads[arc ^ 1]].group].rate == 0:
        arc ^= 1
    tail_node = get_outermost_node(nodes, heads[arc ^ 1])
    head_node = get_outermost_node(nodes, heads[arc])
    is_unlabeled = nodes[nodes[head_node].own_group].rate == 0
    if is_unlabeled and nodes[head_node].mate >= 0:
        partner = get_outermost_node(nodes, heads[nodes[head_node].mate])
        nodes[head_node].parent_arc = arc ^ 1
        add_to_tree(nodes, head_node, tail_node)
        add_to_tree(nodes, partner, tail_node)
        _relabel_node(nodes, head_node, -1.0, stale_nodes, counters, now)
        _relabel_node(nodes, partner, 1.0, stale_nodes, counters, now)
    elif nodes[tail_node].root == nodes[head_node].root:
        _shrink_blossom(nodes, heads, arc, stale_nodes, counters, now)
    else:
        counters[UNMATCHED] -= 1 if is_unlabeled else 2
        for side in range(2):
            matched_arc = arc ^ side
            even = get_outermost_node(nodes, heads[matched_arc ^ 1])
            while nodes[even].mate >= 0:
                odd = get_outermost_node(nodes, heads[nodes[even].mate])
                nodes[even].mate, nodes[odd].mate = matched_arc, nodes[odd].parent_arc
                matched_arc = nodes[odd].parent_arc ^ 1
                even = get_outermost_node(nodes, heads[matched_arc ^ 1])
            nodes[even].mate = matched_arc
            member = even
            while nodes[nodes[member].own_group].rate:
                _relabel_node(nodes, member, 0.0, stale_nodes, counters, now)
                member = nodes[member].tree_next


@kernel
def _shrink_blossom(
    nodes: Nodes, heads: Ints, arc: int, stale_nodes: Ints, counters: Ints, now: float
) -> None:
    """Contract the cycle that `arc` closes in a tree into a blossom."""
    counters[STAMP] += 1
    base = get_outermost_node(nodes, heads[arc ^ 1])
    other = get_outermost_node(nodes, heads[arc])
    nodes[other].seen = counters[STAMP]
    while nodes[base].seen != counters[STAMP]:  # ascend alternately to the common ancestor
        nodes[base].seen = counters[STAMP]
        if nodes[other].mate >= 0:
            base, other = other, base
        odd = get_outermost_node(nodes, heads[nodes[base].mate])
        base = get_outermost_node(nodes, heads[nodes[odd].parent_arc])

    tail_node = get_outermost_node(nodes, heads[arc ^ 1])
    nodes[tail_node].sibling = get_outermost_node(nodes, heads[arc])
    nodes[tail_node].link = arc
    for side in range(2):
        child = get_outermost_node(nodes, heads[arc ^ side])
        while child != base:
            parent_arc = (
                nodes[child].mate
                if nodes[nodes[child].own_group].rate > 0
                else nodes[child].parent_arc
            )
            parent = get_outermost_node(nodes, heads[parent_arc])
            if side:
                nodes[parent].sibling = child
                nodes[parent].link = parent_arc ^ 1
            else:
                nodes[child].sibling = parent
                nodes[child].link = parent_arc
            child = parent

    blossom = counters[UNUSED]
    blossom_record = nodes[blossom]
    counters[UNUSED] = blossom_record.sibling
    add_to_tree(nodes, blossom, base)
    blossom_record.child = base
    blossom_record.first = nodes[base].first
    blossom_record.mate = nodes[base].mate
    blossom_record.size = 0
    blossom_record.dual = 0.0
    largest = child = base
    while blossom_record.size == 0 or child != base:
        _relabel_node(nodes, child, 1.0, stale_nodes, counters, now)
        set_rate(nodes, child, 0.0, now)
        remove_from_tree(nodes, child)
        if nodes[child].size > nodes[largest].size:
            largest = child
        blossom_record.size += nodes[child].size
        blossom_record.last = nodes[child].last
        child = nodes[child].sibling
        nodes[blossom_record.last].next = nodes[child].first
    group_id = blossom_record.own_group = nodes[largest].own_group
    child = nodes[largest].sibling
    while child != largest:
        assign_group(
            nodes, child, group_id, nodes[nodes[child].own_group].offset - nodes[group_id].offset
        )
        child = nodes[child].sibling
    nodes[group_id].top = blossom
    set_rate(nodes, blossom, 1.0, now)


@kernel
def _expand_blossom(
    nodes: Nodes, heads: Ints, blossom: int, stale_nodes: Ints, counters: Ints, now: float
) -> None:
    """Expand an odd blossom. Only the even-length path from entry to base stays in the tree."""
    set_rate(nodes, blossom, 0.0, now)
    base = open_blossom(nodes, heads, blossom)
    entry = get_outermost_node(nodes, heads[nodes[blossom].parent_arc ^ 1])
    distance = 0
    child = base
    while child != entry:
        distance = distance + 1
        child = nodes[child].sibling
    is_forward = distance % 2 == 0  # the path from the base to the entry follows the siblings
    step = 0
    child = base
    previous = base
    while step == 0 or child != base:
        set_rate(nodes, child, -1.0, now)
        rate = 0.0
        if step == 0 or (step <= distance if is_forward else step >= distance):
            rate = -1.0 if (step % 2 == 0) == is_forward or step == 0 else 1.0
            add_to_tree(nodes, child, blossom)
            nodes[child].parent_arc = nodes[child].link if is_forward else nodes[previous].link ^ 1
        _relabel_node(nodes, child, rate, stale_nodes, counters, now)
        step = step + 1
        previous = child
        child = nodes[child].sibling
    if not is_forward:
        nodes[base].parent_arc = nodes[previous].link ^ 1
    nodes[entry].parent_arc = nodes[blossom].parent_arc
    remove_from_tree(nodes, blossom)
    nodes[blossom].sibling = counters[UNUSED]
    counters[UNUSED] = blossom
