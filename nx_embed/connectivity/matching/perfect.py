"""Minimum-cost perfect matching of a sparse graph, with the duals that certify optimality."""

from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.matching.blossom import STALE_COUNT, UNMATCHED, process_events
from nx_embed.connectivity.matching.forest import Nodes, create_forest, open_blossom
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress


class Matching(NamedTuple):
    """Each vertex's matched edge, and the duals.

    `vertex_indices` orders the vertices so that each blossom is contiguous, and ``shared_duals[p]``
    sums the duals of the blossoms that contain both indices p and p + 1. Every edge costs at least
    the sum of its endpoints' potentials minus twice the minimum of `shared_duals` between them.
    """

    edges: Ints
    potentials: Floats
    vertex_indices: Ints
    shared_duals: Floats


def solve_perfect_matching(endpoints: Ints, costs: Floats, mates: Ints, phases: Floats) -> Matching:
    """Extend a matching to a minimum-cost perfect one. Arc 2e + i leads to ``endpoints[e, i]``.

    `mates` is each vertex's matched arc, or -1. `costs` must be non-negative, and zero on matched
    edges. Unmatched vertices grow their trees in ascending order of `phases`.
    """
    n = len(mates)
    heads = endpoints.astype(np.int32, copy=False).ravel()
    nodes = create_forest(n, mates)
    all_arcs = np.arange(len(heads), dtype=np.int32)
    arcs_by_tail = sparse.csr_array(
        (np.ones(len(heads), bool), (heads[all_arcs ^ 1], all_arcs)), (n, len(heads))
    )
    indptr = arcs_by_tail.indptr
    arcs = arcs_by_tail.indices
    leaf_count = 1 << len(nodes).bit_length()
    event_times = np.full(2 * leaf_count, np.inf)
    stale_nodes = np.zeros(2 * leaf_count, np.int32)
    counters = np.array([0, n, 0, 0])
    arc_costs = costs[arcs // 2]
    for phase in np.unique(phases[mates < 0]):
        roots = np.flatnonzero((nodes["mate"][:n] < 0) & (phases == phase))
        now, event_times[:], stale_nodes[:] = 0.0, np.inf, 0
        nodes["rate"][roots] = 1
        stale_nodes[: len(roots)] = roots
        counters[UNMATCHED] = counters[STALE_COUNT] = len(roots)
        for _ in track_progress(count(), "matching"):
            now = process_events(
                nodes, indptr, arcs, heads, arc_costs, event_times, stale_nodes, counters, now
            )
            if now == np.inf:
                raise ValueError("no graph on the candidate pairs has the requested degrees")
            if not counters[UNMATCHED]:
                break
    potentials = nodes["base"][:n] + nodes["offset"][nodes["group"][:n]]
    vertex_indices = np.empty(n, np.int64)
    shared_duals = np.zeros(n)
    groups = np.flatnonzero(np.bincount(nodes["group"][:n]))
    _open_all_blossoms(nodes, heads, nodes["top"][groups], vertex_indices, shared_duals)
    return Matching(nodes["mate"][:n] // 2, potentials, vertex_indices, shared_duals)


@kernel
def _open_all_blossoms(
    nodes: Nodes, heads: Ints, outermost_nodes: Ints, vertex_indices: Ints, shared_duals: Floats
) -> None:
    """Open every blossom, outermost first. The `seen` field stores each node's first index."""
    stack = np.empty(len(nodes), np.int64)
    stack_size = 0
    index = 0
    for outermost_node in outermost_nodes:
        stack[stack_size] = outermost_node
        nodes[outermost_node].seen = index
        stack_size = stack_size + 1
        index = index + nodes[outermost_node].size
    while stack_size:
        stack_size -= 1
        node = stack[stack_size]
        index = nodes[node].seen
        child = nodes[node].child
        if child < 0:
            vertex_indices[node] = index
            continue
        open_blossom(nodes, heads, node)
        end = index + nodes[node].size
        while index < end:
            stack[stack_size] = child
            nodes[child].seen = index
            nodes[child].dual += nodes[node].dual
            stack_size = stack_size + 1
            index = index + nodes[child].size
            if index < end:
                shared_duals[index - 1] = nodes[node].dual
            child = nodes[child].sibling
