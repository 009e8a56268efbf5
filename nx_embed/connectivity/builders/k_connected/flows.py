"""Counts disjoint paths in an incrementally built flow network, by bidirectional search.

A failed search costs about twice the smaller side of the cut, and a successful one stays near its
endpoints. Arcs are stored in opposite pairs, so ``arc ^ 1`` is the reverse arc.
"""

from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Ints
from nx_embed.connectivity.builders.k_connected.greedy import STAMP, WORK
from nx_embed.runtime.compilation import kernel

NOT_FOUND, FOUND, LIMIT_REACHED = range(3)
NODE_DTYPE = np.dtype(
    [("seen", "i8"), ("first", "i4"), ("degree", "i4"), ("parent_arc", "i4"), ("free", "i4")]
)
ARC_DTYPE = np.dtype([("head", "i4"), ("next", "i4"), ("capacity", "i4")])


class FlowNetwork(NamedTuple):
    """A residual network. If `is_split`, point p is an in-node 2p, arc 2p and out-node 2p + 1."""

    nodes: Any
    arcs: Any
    queues: Ints  # one for the search from the sources, one from the sinks
    augmented_arcs: Ints
    is_split: bool

    @classmethod
    def create_empty(cls, n: int, tails: Ints, k: int, is_split: bool) -> FlowNetwork:
        """Allocate one arc pair per entry of `tails`, stored contiguously for each point."""
        arc_counts = np.bincount(tails, minlength=n)
        internal_arc_count = n * is_split
        nodes = np.zeros(n + internal_arc_count, NODE_DTYPE)
        starts = 2 * (internal_arc_count + np.cumsum(arc_counts) - arc_counts)
        nodes["first"] = -1
        nodes["free"] = np.column_stack([2 * np.arange(n), starts]).ravel() if is_split else starts
        queues = np.empty((2, len(nodes)), np.int64)
        augmented_arcs = np.empty(k * len(nodes), np.int32)
        return cls(
            nodes,
            np.empty(2 * (internal_arc_count + len(tails)), ARC_DTYPE),
            queues,
            augmented_arcs,
            is_split,
        )


@kernel
def add_arc_pair(
    network: FlowNetwork, a: int, b: int, forward_capacity: int, backward_capacity: int
) -> None:
    for tail, head, capacity in ((a, b, forward_capacity), (b, a, backward_capacity)):
        arc = network.arcs[network.nodes[a].free]
        node = network.nodes[tail]
        arc.head = head
        arc.next = node.first
        arc.capacity = capacity
        node.first = network.nodes[a].free
        node.degree += 1
        network.nodes[a].free += 1


@kernel
def find_paths(
    network: FlowNetwork,
    counters: Ints,
    k: int,
    source_count: int,
    sink_count: int,
    max_scanned_arcs: int,
) -> int:
    """Test for a flow of k from the sources to the sinks, which are at the front of the two queues.

    Returns FOUND, NOT_FOUND, or LIMIT_REACHED if one search scans more than `max_scanned_arcs`. The
    capacities are restored before returning.
    """
    nodes, arcs, queues, augmented_arcs, is_split = network
    path_count = augmented_count = work = cost = 0
    while path_count < k:
        counters[STAMP] += 2
        stamp = counters[STAMP]
        for side, count in enumerate((source_count, sink_count)):
            for node in queues[side, :count]:
                nodes[node].seen = stamp + side
                nodes[node].parent_arc = -1
        # State of the active side; the `other_` variables are those of the opposite side.
        side = 0
        queue_head = 0
        queue_tail = source_count
        cost = 0
        other_queue_head = 0
        other_queue_tail = sink_count
        other_cost = 0
        meeting_arc = -1
        while (
            meeting_arc < 0
            and queue_head < queue_tail
            and other_queue_head < other_queue_tail
            and cost <= max_scanned_arcs
        ):
            other_next_cost = other_cost + nodes[queues[1 - side, other_queue_head]].degree
            if other_next_cost < cost + nodes[queues[side, queue_head]].degree:
                side, queue_head, other_queue_head = 1 - side, other_queue_head, queue_head
                queue_tail, other_queue_tail, cost, other_cost = (
                    other_queue_tail,
                    queue_tail,
                    other_cost,
                    cost,
                )
            node = queues[side, queue_head]
            queue_head = queue_head + 1
            cost = cost + nodes[node].degree
            arc = nodes[node].first
            while arc >= 0 and meeting_arc < 0:
                # oriented along the flow
                flow_arc = arc ^ side
                target = arcs[arc].head
                arc = arcs[arc].next
                while arcs[flow_arc].capacity > 0 and nodes[target].seen != stamp + side:
                    if nodes[target].seen == stamp + 1 - side:
                        meeting_arc = flow_arc
                        break
                    nodes[target].seen = stamp + side
                    nodes[target].parent_arc = flow_arc
                    if is_split and target & 1 == side and arcs[target & ~1].capacity > 0:
                        # a point without flow has only its internal arc
                        flow_arc = target & ~1
                        target = target ^ 1
                    else:
                        queues[side, queue_tail] = target
                        queue_tail += 1
                        break
        work += cost + other_cost
        if meeting_arc < 0:
            break
        path_count += 1
        for side in range(2):
            flow_arc = nodes[arcs[meeting_arc].head].parent_arc if side else meeting_arc
            while flow_arc >= 0:
                arcs[flow_arc].capacity -= 1
                arcs[flow_arc ^ 1].capacity += 1
                augmented_arcs[augmented_count] = flow_arc
                augmented_count += 1
                flow_arc = nodes[arcs[flow_arc ^ 1 ^ side].head].parent_arc
    for flow_arc in augmented_arcs[:augmented_count]:
        arcs[flow_arc].capacity += 1
        arcs[flow_arc ^ 1].capacity -= 1
    counters[WORK] += work
    return FOUND if path_count == k else LIMIT_REACHED if cost > max_scanned_arcs else NOT_FOUND
