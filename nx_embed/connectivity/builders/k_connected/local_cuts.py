"""Finds a small cut locally, where the points lie along a curve.

There a failing search would traverse the whole curve to rule out a path around the cut.
Breadth-first layers of all the pairs rule it out locally, since no pair skips a layer.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from nx_embed.arrays import Ints
from nx_embed.connectivity.builders.k_connected.flows import (
    FOUND,
    LIMIT_REACHED,
    FlowNetwork,
    find_paths,
)
from nx_embed.inputs.edges import Edges
from nx_embed.runtime.compilation import kernel

type IntPair = tuple[int, int]

_SCAN_LIMIT_FACTOR = 4  # the first search scans at most this × k arcs per window point
_WINDOW_MARGIN = 2  # layers between the terminals and the window boundary


class BfsLayers(NamedTuple):
    """Layer i is ``points[starts[i]:starts[i + 1]]``. Empty layers pad each component."""

    layer_indices: Ints
    points: Ints
    starts: Ints

    @classmethod
    def from_pairs(cls, n: int, u: Ints, v: Ints) -> BfsLayers:
        edges = Edges.from_pairs(n, u, v, np.ones(len(u)))
        labels = edges.component_labels
        hop_counts = np.zeros(n)
        last_indices = np.cumsum(np.bincount(labels)) - 1
        for _ in range(2):  # the second search starts from a peripheral point
            farthest = np.lexsort((hop_counts, labels))[last_indices]
            hop_counts = dijkstra(edges.to_sparse(), indices=farthest, min_only=True)
        depths = hop_counts[np.lexsort((hop_counts, labels))[last_indices]] + _WINDOW_MARGIN + 2
        layer_indices = (
            hop_counts + (np.cumsum(depths) - depths)[labels] + _WINDOW_MARGIN + 1
        ).astype(np.int64)
        starts = np.cumsum(
            np.bincount(layer_indices + 1, minlength=layer_indices.max() + _WINDOW_MARGIN + 3)
        )
        return cls(layer_indices, np.argsort(layer_indices), starts)


@kernel
def has_k_disjoint_paths(
    network: FlowNetwork,
    layers: BfsLayers,
    counters: Ints,
    k: int,
    source_count: int,
    sink_count: int,
) -> bool:
    """Return whether `find_paths` would find k paths. `network` must be split."""
    low = len(layers.starts)
    high = 0
    for side, count in enumerate((source_count, sink_count)):
        for node in network.queues[side, :count]:
            layer = layers.layer_indices[node >> 1]
            low = min(low, layer - _WINDOW_MARGIN)
            high = max(high, layer + _WINDOW_MARGIN)
    max_scanned_arcs = _SCAN_LIMIT_FACTOR * k * (layers.starts[high + 1] - layers.starts[low])
    status = find_paths(network, counters, k, source_count, sink_count, max_scanned_arcs)
    if status != LIMIT_REACHED or _has_local_cut(
        network, layers, counters, k, (source_count, sink_count), (low, high)
    ):
        return status == FOUND
    return find_paths(network, counters, k, source_count, sink_count, k << 40) == FOUND


@kernel
def _has_local_cut(
    network: FlowNetwork,
    layers: BfsLayers,
    counters: Ints,
    k: int,
    terminal_counts: IntPair,
    window: IntPair,
) -> bool:
    """Return whether the flow is below k even with the window's boundary layers as terminals."""
    nodes = network.nodes
    queues = network.queues
    (_, points, starts) = layers
    (source_count, sink_count) = terminal_counts
    (low, high) = window
    window_points = points[starts[low - 1] : starts[high + 2]]
    saved_first_arcs = np.empty(2 * len(window_points), np.int32)
    # detach the arcs of the two layers just outside the window
    for slot in range(len(saved_first_arcs)):
        node = nodes[2 * window_points[slot >> 1] + slot % 2]
        saved_first_arcs[slot] = node.first
        if not low <= layers.layer_indices[window_points[slot >> 1]] <= high:
            node.first = -1
    has_cut = False
    for start, end in ((low, high), (high, low)):
        extra_source_count = starts[start + 1] - starts[start]
        extra_sink_count = starts[end + 1] - starts[end]
        for offset in range(extra_source_count):
            queues[0, source_count + offset] = 2 * points[starts[start] + offset] + 1
        for offset in range(extra_sink_count):
            queues[1, sink_count + offset] = 2 * points[starts[end] + offset]
        counts = source_count + extra_source_count, sink_count + extra_sink_count
        has_cut = (
            has_cut or find_paths(network, counters, k, counts[0], counts[1], k << 40) != FOUND
        )
    for slot in range(len(saved_first_arcs)):
        nodes[2 * window_points[slot >> 1] + slot % 2].first = saved_first_arcs[slot]
    return has_cut
