"""A k-d tree that breaks ties by index and can skip points with the query point's label."""

import itertools
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.neighbors import metrics
from nx_embed.neighbors.metrics import (
    COSINE,
    SQEUCLIDEAN,
    add_term,
    compute_dense_length,
    finalize_length,
)
from nx_embed.neighbors.order import Heaps, is_pair_less, pack_pair, replace_heap_max
from nx_embed.neighbors.quickselect import partition_at_rank
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress
from nx_embed.runtime.threads import run_parallel

LEAF_SIZE = 16
_BATCH_WORK = 1 << 25  # coordinates read per batch; bounds the latency of KeyboardInterrupt


class Tree(NamedTuple):
    """Node i has the children 2i and 2i + 1. `leaf_offsets` delimits the points of each leaf.

    `points` and `norms` are permuted by `order`. `min_indices` is the minimum index in each
    subtree.
    """

    metric: int
    points: Floats
    norms: Floats
    order: Ints
    leaf_offsets: Ints
    boxes: Floats
    min_indices: Ints

    @classmethod
    def from_points(cls, points: Floats, norms: Floats, metric: int) -> Tree:
        n, dim = points.shape
        depth = ((n - 1) // LEAF_SIZE).bit_length()
        order = np.arange(n)
        boxes = np.empty((2 << depth, 2, dim))
        normalized_points = points / norms[:, None]
        for level in range(depth + 1):
            offsets = (np.arange((2 << level) + 1) * n) >> (level + 1)
            kernel_arguments = (
                offsets,
                normalized_points,
                order,
                boxes[1 << level :],
                level < depth,
            )
            run_parallel(
                _split_nodes,
                1 << level,
                *kernel_arguments,
                min_chunk_size=1 + (10_000 << level) // n,
            )
        offsets = offsets[::2].copy()
        min_indices = _reduce_per_node(np.minimum, order, offsets)
        return cls(metric, points[order], norms[order], order, offsets, boxes, min_indices)

    def fill_heaps(self, heaps: Heaps, labels: Ints) -> float:
        """Push onto each heap the pairs from its points to points with a different label.

        Returns the mean number of points and boxes evaluated per query point.
        """
        rows = np.flatnonzero(heaps.heap_indices[self.order] >= 0)
        if len(rows) > len(heaps.starts) - 1:  # points that share a heap must run on one thread
            rows = rows[np.argsort(heaps.heap_indices[self.order[rows]], kind="stable")]
        labels = labels[self.order].astype(np.int64)
        min_labels, max_labels = (
            _reduce_per_node(reduce, labels, self.leaf_offsets)
            for reduce in (np.minimum, np.maximum)
        )
        kernel_arguments = (self, labels, np.where(min_labels == max_labels, min_labels, -1), heaps)
        work_counts = np.zeros(len(rows), np.int64)
        processed_count = 0
        batch_size = 256
        for _ in track_progress(itertools.count(), "searching neighbors"):
            if processed_count >= len(rows):
                break
            batch = rows[processed_count : processed_count + batch_size]
            counts = work_counts[processed_count : processed_count + batch_size]
            run_offsets = np.flatnonzero(
                np.diff(heaps.heap_indices[self.order[batch]], prepend=-1, append=-1)
            )
            run_parallel(
                _search_tree,
                len(run_offsets) - 1,
                run_offsets,
                batch,
                counts,
                *kernel_arguments,
                min_chunk_size=64,
            )
            processed_count += batch_size
            batch_size = min(
                4 * batch_size, 1 + int(_BATCH_WORK / (counts.mean() * self.points.shape[1]))
            )
        return float(work_counts.mean())

    def split_into_chunks(
        self, chunk_size: int, labels: Ints | None = None
    ) -> tuple[list[Ints], Floats]:
        """Return same-label chunks of about `chunk_size` nearby points, and lower bounds on the
        distances between chunks.
        """
        ordered_labels = np.zeros_like(self.order) if labels is None else labels[self.order]
        chunks = []
        boxes = []
        metric = self.metric
        for label in np.unique(ordered_labels):
            label_rows = np.flatnonzero(ordered_labels == label)
            tree = Tree.from_points(self.points[label_rows], self.norms[label_rows], metric)
            chunk_count = 1 << ((len(label_rows) - 1) // chunk_size).bit_length()
            chunks += np.split(
                self.order[label_rows[tree.order]],
                np.arange(1, chunk_count) * len(label_rows) // chunk_count,
            )
            boxes.append(tree.boxes[chunk_count : 2 * chunk_count])
        low, high = np.concatenate(boxes).transpose(1, 2, 0)
        total = np.zeros((len(chunks), len(chunks)))
        for lows, highs in zip(low, high, strict=True):
            gaps = np.maximum(np.maximum(lows - highs[:, None], lows[:, None] - highs), 0)
            terms = gaps if metric in (metrics.CITYBLOCK, metrics.CHEBYSHEV) else gaps**2
            total = np.maximum(total, terms) if metric == metrics.CHEBYSHEV else total + terms
        bounds = np.sqrt(total) if metric == metrics.EUCLIDEAN else total / (1 + (metric == COSINE))
        return chunks, bounds


def _reduce_per_node(reduce: np.ufunc, values: Ints, offsets: Ints) -> Ints:
    levels = [reduce.reduceat(values, offsets[:-1])]
    while len(levels[-1]) > 1:
        levels.append(reduce(levels[-1][::2], levels[-1][1::2]))
    return np.concatenate([levels[-1], *levels[::-1]])


@kernel
def _split_nodes(
    begin: int,
    end: int,
    offsets: Ints,
    points: Floats,
    order: Ints,
    boxes: Floats,
    should_split: bool,
) -> None:
    """Compute each node's bounding box, and split its points at the median of the widest axis."""
    keys = np.empty(len(order))
    for node in range(begin, end):
        left = offsets[2 * node]
        right = offsets[2 * node + 2]
        low = boxes[node, 0]
        high = boxes[node, 1]
        low[:], high[:] = np.inf, -np.inf
        for row in order[left:right]:
            for axis in range(points.shape[1]):
                low[axis] = min(low[axis], points[row, axis])
                high[axis] = max(high[axis], points[row, axis])
        if should_split:
            split_axis = np.argmax(high - low)
            for i in range(left, right):
                keys[i] = points[order[i], split_axis]
            partition_at_rank(keys, order, left, right - 1, offsets[2 * node + 1])


@kernel
def _search_tree(
    begin: int,
    end: int,
    run_offsets: Ints,
    rows: Ints,
    work_counts: Ints,
    tree: Tree,
    labels: Ints,
    node_labels: Ints,
    heaps: Heaps,
) -> None:
    metric, points, norms, order, leaf_offsets, boxes, min_indices = tree
    owners, starts, heap = heaps
    leaf_count = len(leaf_offsets) - 1
    dim = points.shape[1]
    box_metric = SQEUCLIDEAN if metric == COSINE else metric
    stack = np.empty(64, np.int64)
    bounds = np.empty(64)
    query_point = np.empty(dim)
    for i in range(run_offsets[begin], run_offsets[end]):
        row = rows[i]
        u = order[row]
        label = labels[row]
        start = starts[owners[u]]
        stop = starts[owners[u] + 1]
        for axis in range(dim):
            query_point[axis] = points[row, axis] / norms[row]
        stack[0] = 1
        bounds[0] = 0.0
        stack_size = 1
        work_count = 1
        while stack_size:
            stack_size -= 1
            node = stack[stack_size]
            if not is_pair_less(pack_pair(u, min_indices[node], bounds[stack_size]), heap[start]):
                continue
            if node >= leaf_count:
                for other in range(
                    leaf_offsets[node - leaf_count], leaf_offsets[node - leaf_count + 1]
                ):
                    length = compute_dense_length(metric, points, norms, row, other)
                    if length <= heap[start].real and labels[other] != label:
                        pair = pack_pair(u, order[other], length)
                        if is_pair_less(pair, heap[start]):
                            replace_heap_max(heap, start, stop, pair)
                work_count += LEAF_SIZE
                continue
            stack_base = stack_size
            for child in (2 * node + 1, 2 * node):
                total = 0.0
                for axis in range(dim):
                    nearest = min(
                        max(query_point[axis], boxes[child, 0, axis]), boxes[child, 1, axis]
                    )
                    total = add_term(box_metric, total, query_point[axis], nearest)
                bound = finalize_length(box_metric, total, 1.0)
                if metric == COSINE:  # half the squared chord, minus a rounding margin
                    bound = max(bound / 2 - 1e-13, 0.0)
                if bound <= heap[start].real and node_labels[child] != label:
                    stack[stack_size] = child
                    bounds[stack_size] = bound
                    stack_size += 1
            if stack_size == stack_base + 2 and bounds[stack_base] < bounds[stack_base + 1]:
                stack[stack_base], stack[stack_base + 1] = stack[stack_base + 1], stack[stack_base]
                bounds[stack_base], bounds[stack_base + 1] = (
                    bounds[stack_base + 1],
                    bounds[stack_base],
                )
            work_count += 4
        work_counts[i] = work_count
