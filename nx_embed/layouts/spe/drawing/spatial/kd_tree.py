"""A k-d tree over moving points. Bounds are updated every step, and the tree rebuilt periodically.

Cell 1 is the root, and cell c has the children 2c and 2c + 1. Leaves are equal slices of `order`.
"""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.layouts.spe.drawing.state import Axes
from nx_embed.neighbors.quickselect import partition_at_rank
from nx_embed.runtime.compilation import disable_refcounts, fast_kernel, kernel
from nx_embed.runtime.threads import run_parallel

LEAF_SIZE = 32  # maximum number of points per leaf
_SUBTREE_COUNT = 8
# rows of a cell's entry in `cells`
LOW = 0
HIGH = 1
CENTER = 2


class KdTree(NamedTuple):
    """Leaf l is ``order[leaf_offsets[l]:leaf_offsets[l + 1]]``; `sorted_points` has that order."""

    order: Ints
    leaf_offsets: Ints
    sorted_points: Floats
    cells: Floats
    counts: Floats

    @classmethod
    def from_points(cls, points: Floats) -> KdTree:
        n, dim = points.shape
        leaf_count = 1 << ((n - 1) // LEAF_SIZE).bit_length()
        return cls(
            np.arange(n, dtype=np.int32),
            (np.arange(leaf_count + 1) * n // leaf_count).astype(np.int64),
            np.empty((dim, n), np.float32),
            np.zeros((2 * leaf_count, 3, dim), np.float32),
            np.zeros(2 * leaf_count, np.float32),
        ).rebuild(points)

    @property
    def leaf_count(self) -> int:
        return len(self.leaf_offsets) - 1

    def rebuild(self, points: Floats) -> KdTree:
        """Split the top cells serially, and the subtrees below them in parallel."""
        span = max(self.leaf_count // _SUBTREE_COUNT, 1)
        _split_cells(0, 1, points, self, self.leaf_count, span)
        run_parallel(
            _split_cells,
            self.leaf_count // span,
            points,
            self,
            span,
            1,
            min_chunk_size=1 + 100 // span,
        )
        return self.update_bounds(points)

    def update_bounds(self, points: Floats) -> KdTree:
        _update_cell_bounds((0,) * points.shape[1], points, self)
        return self


@kernel
@disable_refcounts
def _split_cells(
    begin_block: int, end_block: int, points: Floats, tree: KdTree, block_size: int, min_span: int
) -> None:
    """Recursively split blocks of leaves at the median of their widest axis, to `min_span`."""
    order = tree.order
    leaf_offsets = tree.leaf_offsets
    keys = tree.sorted_points[0]
    span = block_size
    while span > min_span:
        for first_leaf in range(begin_block * block_size, end_block * block_size, span):
            begin = int(leaf_offsets[first_leaf])
            end = int(leaf_offsets[first_leaf + span])
            max_extent = -1.0
            split_axis = 0
            for axis in range(points.shape[1]):
                low = high = points[order[begin], axis]
                for slot in range(begin, end, 1 + (end - begin) // 32):
                    low = min(low, points[order[slot], axis])
                    high = max(high, points[order[slot], axis])
                if high - low > max_extent:
                    max_extent = high - low
                    split_axis = axis
            for slot in range(begin, end):
                keys[slot] = points[order[slot], split_axis]
            partition_at_rank(
                keys, order, begin, end - 1, int(leaf_offsets[first_leaf + span // 2])
            )
        span //= 2


@fast_kernel
@disable_refcounts
def _update_cell_bounds(axes: Axes, points: Floats, tree: KdTree) -> None:
    order, leaf_offsets, sorted_points, cells, counts = tree
    leaf_count = len(leaf_offsets) - 1
    for leaf in range(leaf_count):
        cell = leaf_count + leaf
        counts[cell] = leaf_offsets[leaf + 1] - leaf_offsets[leaf]
        for axis in range(len(axes)):
            low = np.float32(np.inf)
            high = np.float32(-np.inf)
            total = np.float32(0)
            for slot in range(leaf_offsets[leaf], leaf_offsets[leaf + 1]):
                sorted_points[axis, slot] = value = points[order[slot], axis]
                low = min(low, value)
                high = max(high, value)
                total = total + value
            cells[cell, LOW, axis] = low
            cells[cell, HIGH, axis] = high
            cells[cell, CENTER, axis] = total / counts[cell]
    for cell in range(leaf_count - 1, 0, -1):
        left = 2 * cell
        right = 2 * cell + 1
        counts[cell] = counts[left] + counts[right]
        for axis in range(len(axes)):
            cells[cell, LOW, axis] = min(cells[left, LOW, axis], cells[right, LOW, axis])
            cells[cell, HIGH, axis] = max(cells[left, HIGH, axis], cells[right, HIGH, axis])
            cells[cell, CENTER, axis] = (
                cells[left, CENTER, axis] * counts[left]
                + cells[right, CENTER, axis] * counts[right]
            ) / counts[cell]
