"""Per-node lists of neighbors and of the nearest non-neighbors, which can outrank a neighbor."""

from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.layouts.spe.drawing.adjacency import MAX_RANK
from nx_embed.layouts.spe.drawing.spatial.kd_tree import HIGH, LEAF_SIZE, LOW, KdTree
from nx_embed.layouts.spe.drawing.state import Axes, LayoutState
from nx_embed.neighbors.quickselect import partition_at_rank
from nx_embed.runtime.compilation import disable_refcounts, fast_kernel
from nx_embed.runtime.threads import run_parallel

LANE_COUNT = 32  # interleaved lists per block, so that one SIMD instruction processes all of them
# Sentinel ranks. A spacing-only entry, such as a twin, is only kept at the minimum spacing.
NON_NEIGHBOR_RANK = MAX_RANK + 1
SPACING_ONLY_RANK = MAX_RANK + 2
_TILE_SIZE = 8192  # lists are sorted by size within tiles of this many nodes, which fit in cache
_MIN_LEAF_VISITS = 16  # in 2D, this nearly always covers all leaves in range


class NeighborLists(NamedTuple):
    """Interleaved lists of neighbors and non-neighbors, in blocks of `LANE_COUNT` nodes.

    Block b holds the lists of ``nodes[b]`` in rows ``block_offsets[b]:block_offsets[b + 1]`` of
    `indices`. Node i's list is one column from the flat index ``list_offsets[i]``: its
    ``neighbor_counts[i]`` neighbors, then non-neighbors up to ``sizes[i]``, padded with i itself.
    Updates have bounded cost, so the lists are approximate: each search improves on the previous
    one within ``squared_ranges[i]``, the squared distance to the farthest entry.
    """

    nodes: Ints
    block_offsets: Ints
    indices: Ints
    ranks: Ints
    list_offsets: Ints
    neighbor_counts: Ints
    sizes: Ints
    squared_ranges: Floats

    @classmethod
    def from_state(cls, state: LayoutState) -> NeighborLists:
        adjacency = state.adjacency
        n = len(state.points)
        config = state.config
        sources = adjacency.sources
        neighbor_counts = np.bincount(
            sources[adjacency.ranks < config.max_edges_per_node], minlength=n
        ).astype(np.int32)
        neighbor_counts[neighbor_counts > config.soft_recall.max_neighbors] = 0
        sizes = np.minimum(2 * neighbor_counts + config.soft_recall.extra_non_neighbors, n - 1)
        order = np.lexsort((sizes, np.arange(n) // _TILE_SIZE)).astype(np.int32)
        nodes = np.pad(order, (0, -n % LANE_COUNT), mode="edge").reshape(-1, LANE_COUNT)
        block_heights = sizes[nodes].max(axis=1)
        block_offsets = np.append(0, np.cumsum(block_heights))
        list_offsets = np.empty(n, np.int64)
        list_offsets[order] = (
            LANE_COUNT * block_offsets[:-1, None] + np.arange(LANE_COUNT)
        ).ravel()[:n]
        indices = np.repeat(nodes, block_heights, axis=0)
        ranks = np.full(indices.shape, SPACING_ONLY_RANK, np.uint8)
        list_indices = np.arange(len(sources), dtype=np.int32) - adjacency.indptr[sources]
        included_mask = list_indices < neighbor_counts[sources]
        slots = list_offsets[sources[included_mask]] + LANE_COUNT * list_indices[included_mask]
        indices.flat[slots], ranks.flat[slots] = (
            adjacency.indices[included_mask],
            adjacency.ranks[included_mask],
        )
        squared_ranges = np.full(n, np.inf, np.float32)
        return cls(
            nodes,
            block_offsets,
            indices.ravel(),
            ranks.ravel(),
            list_offsets,
            neighbor_counts,
            sizes,
            squared_ranges,
        )

    def update(self, state: LayoutState, tree: KdTree) -> None:
        def search_chunk(begin: int, end: int) -> None:
            visit_stamps = np.zeros(len(state.points), np.int32)
            keys = np.empty(len(state.points) + LEAF_SIZE, np.float32)
            items = np.empty(len(keys), np.int32)
            arguments = state.axes, tree, state.points, state.twins, self
            _search_non_neighbors(begin, end, *arguments, visit_stamps, keys, items)

        run_parallel(search_chunk, tree.leaf_count, min_chunk_size=16)


@fast_kernel
@disable_refcounts
def _search_non_neighbors(
    begin: int,
    end: int,
    axes: Axes,
    tree: KdTree,
    points: Floats,
    twins: Ints,
    lists: NeighborLists,
    visit_stamps: Ints,
    keys: Floats,
    items: Ints,
) -> None:
    order, leaf_offsets, sorted_points, cells, _ = tree
    zero = np.float32(0)
    leaf_count = len(leaf_offsets) - 1
    indices = lists.indices
    low: Any = np.int64(0)  # a literal 0 would compile a second specialization of quickselect
    for leaf in range(begin, end):
        for node_slot in range(leaf_offsets[leaf], leaf_offsets[leaf + 1]):
            node = np.uint32(order[node_slot])
            stamp = order[node_slot] + 1
            list_offset = lists.list_offsets[node]
            neighbor_count = lists.neighbor_counts[node]
            requested_count = lists.sizes[node] - neighbor_count
            size = 0
            if requested_count == 0:
                continue
            visit_stamps[node] = stamp
            max_squared_distance = zero
            for index in range(neighbor_count + requested_count):
                other = np.uint32(indices[list_offset + LANE_COUNT * index])
                if other == node:  # the first search
                    max_squared_distance = np.float32(np.inf)
                    break
                visit_stamps[other] = stamp
                if index >= neighbor_count:
                    squared_distance = zero
                    for axis in range(len(axes)):
                        squared_distance += (points[other, axis] - points[node, axis]) ** 2
                    keys[size], items[size], max_squared_distance = (
                        squared_distance,
                        other,
                        max(max_squared_distance, squared_distance),
                    )
                    size += 1
            limit = min(max_squared_distance, np.float32(1.5) * lists.squared_ranges[node])

            cursor = 1
            depth = 0
            remaining_visits = _MIN_LEAF_VISITS + requested_count // 2
            while leaf_count >> depth > 1:
                depth += 1
            while cursor and (remaining_visits > 0 or size < requested_count):
                cell = np.uint32(cursor ^ (leaf >> depth))
                cell_distance = zero
                for axis in range(len(axes)):
                    coordinate = points[node, axis]
                    gap = max(
                        cells[cell, LOW, axis] - coordinate,
                        coordinate - cells[cell, HIGH, axis],
                        zero,
                    )
                    cell_distance += gap * gap
                if cell_distance <= limit and depth:
                    cursor = 2 * cursor
                    depth = depth - 1
                    continue
                if cell_distance <= limit:
                    remaining_visits -= 1
                    for slot in range(
                        leaf_offsets[cell - leaf_count], leaf_offsets[cell - leaf_count + 1]
                    ):
                        squared_distance = zero
                        for axis in range(len(axes)):
                            squared_distance += (
                                sorted_points[axis, slot] - points[node, axis]
                            ) ** 2
                        keys[size], items[size] = squared_distance, order[slot]
                        size += (squared_distance <= limit) & (
                            visit_stamps[np.uint32(order[slot])] != stamp
                        )
                    if limit == np.inf and size >= requested_count:
                        partition_at_rank(keys, items, low, size - 1, requested_count - 1)
                        limit = keys[requested_count - 1]
                while cursor & 1:
                    cursor = cursor >> 1
                    depth = depth + 1
                cursor += cursor > 0

            partition_at_rank(keys, items, low, size - 1, requested_count - 1)
            lists.squared_ranges[node] = keys[requested_count - 1] + np.float32(1e-9)
            for index in range(requested_count):
                slot = list_offset + LANE_COUNT * (neighbor_count + index)
                is_twin = twins[items[index]] == twins[node]
                indices[slot], lists.ranks[slot] = items[index], NON_NEIGHBOR_RANK + is_twin
