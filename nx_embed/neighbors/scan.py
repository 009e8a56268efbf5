"""Brute-force search by tiles: lower bounds for all pairs, exact lengths only for candidates."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.arguments import check_size_limit
from nx_embed.neighbors.order import Heaps, Pairs, pack_pair
from nx_embed.neighbors.space import Space
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress

_LANE_COUNT = 64  # entries per vectorized comparison


class _TileSide(NamedTuple):
    """The points along one side of a tile, the maximum pair in each one's heap, and its score."""

    points: Ints
    labels: Ints
    max_pairs: Pairs
    scores: Floats


def scan_into_heaps(space: Space, heaps: Heaps, labels: Ints, rows: Ints) -> None:
    """Push each pair with an endpoint in `rows` and distinct labels onto both endpoints' heaps."""
    for candidates in iter_candidate_pairs(space, heaps, labels, rows):
        heaps.push_pairs(*candidates)


def iter_candidate_pairs(
    space: Space, heaps: Heaps, labels: Ints, rows: Ints
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Yield endpoints and lengths of a superset of the pairs that `scan_into_heaps` would keep.

    Each pair is yielded once. The heap maxima may decrease during iteration: points are shuffled,
    and the first tiles are small, so that they decrease early.
    """
    if len(rows) > space.max_scan_points // 100:
        check_size_limit(
            space.max_scan_points,
            space.n,
            operation="an exact search that no tree speeds up",
            unit="points",
            alternative="Use knn_graph(approximate=True), or give your own search to from_vectors.",
        )
    remaining_mask = np.ones(space.n, dtype=bool)
    remaining_mask[rows] = False
    permute = np.random.default_rng(0).permutation
    # lowers the heap maxima; the rest is read in order
    sample = np.flatnonzero(remaining_mask)[::8]
    remaining_mask[sample] = False
    order = np.concatenate([permute(rows), permute(sample), np.flatnonzero(remaining_mask)])
    labels = labels[order].astype(np.int32)
    root_indices = np.where(heaps.heap_indices >= 0, heaps.starts[heaps.heap_indices], -1)[order]
    compute_tile = space.make_lower_bound_function(order)
    tile_side = space.tile_side
    block_offsets = [0]
    while block_offsets[-1] < space.n:
        block_start = block_offsets[-1]
        block_size = min(
            max(2 * block_start, 12),
            tile_side if block_start < len(rows) else tile_side**2 // min(len(rows), tile_side),
        )
        block_offsets.append(
            min(block_start + block_size, len(rows) if block_start < len(rows) else space.n)
        )
    blocks = [slice(*bounds) for bounds in pairwise(block_offsets)]
    query_blocks = [block for block in blocks if block.start < len(rows)]
    uniform_labels = {
        block.start: -1 if np.ptp(labels[block]) else labels[block.start] for block in blocks
    }
    candidates = np.empty((2, tile_side**2), np.int64)
    work_budget = 1 << 20
    for block_index, columns in enumerate(track_progress(blocks, "searching neighbors")):
        has_unfilled_heap = (
            root_indices[columns].max() >= 0
            and heaps.pairs[root_indices[columns]].real.max() == np.inf
        )
        use_all_queries = (
            block_index >= len(query_blocks) and len(rows) <= tile_side and not has_unfilled_heap
        )
        for block in [slice(0, len(rows))] if use_all_queries else query_blocks[: block_index + 1]:
            if (
                labels[block.start]
                == uniform_labels[columns.start]
                == uniform_labels.get(block.start)
            ):
                continue
            tile = compute_tile(block, columns)
            sides = []
            for span in (block, columns):
                max_pairs = heaps.pairs[root_indices[span]]
                scores = np.where(
                    root_indices[span] >= 0, space.convert_to_scores(max_pairs.real), -np.inf
                )
                sides.append(
                    _TileSide(order[span], labels[span], max_pairs, scores.astype(tile.dtype))
                )
            candidate_count = _filter_tile(tile, sides[0], sides[1], block == columns, candidates)
            i, j = candidates[:, :candidate_count]
            u, v = order[block][i], order[columns][j]
            lengths = space.compute_lengths(u, v)
            score_limits = np.maximum(sides[0].scores[i], sides[1].scores[j])
            work_budget += tile.size - space.false_positive_cost * int(
                (space.convert_to_scores(lengths) > 1.001 * score_limits).sum()
            )
            if work_budget < 0 and space.tighten_bounds():
                compute_tile = space.make_lower_bound_function(order)
            yield u, v, lengths


@kernel
def _filter_tile(
    tile: Floats, row_side: _TileSide, column_side: _TileSide, is_diagonal: bool, candidates: Ints
) -> int:
    rows, row_labels, row_max_pairs, row_scores = row_side
    columns, column_labels, column_max_pairs, column_scores = column_side
    count = 0
    width = len(columns)
    for i in range(len(rows)):
        score = row_scores[i]
        label = row_labels[i]
        for start in range(i + 1 if is_diagonal else 0, width, _LANE_COUNT):
            end = min(start + _LANE_COUNT, width)
            if end - start == _LANE_COUNT:
                has_candidate = False
                for lane in range(_LANE_COUNT):
                    index = np.uint64(start + lane)  # unsigned, to skip the negative-index check
                    is_near = (tile[i, index] <= score) | (tile[i, index] <= column_scores[index])
                    has_candidate |= is_near & (column_labels[index] != label)
                if not has_candidate:
                    continue
            for j in range(start, end):
                index = np.uint64(j)
                is_near = (tile[i, index] <= score) | (tile[i, index] <= column_scores[index])
                if is_near and column_labels[j] != label:
                    # Duplicate points have equal bounds, so compare by index.
                    key = pack_pair(rows[i], columns[j], 0.0).imag
                    a, b = row_max_pairs[i], column_max_pairs[j]
                    if (tile[i, j] <= score and (a.real > 0 or key < a.imag)) or (
                        tile[i, j] <= column_scores[j] and (b.real > 0 or key < b.imag)
                    ):
                        candidates[0, count] = i
                        candidates[1, count] = j
                        count += 1
    return count
