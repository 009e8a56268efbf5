"""Reapplies a greedy rule after points are added. A rejected pair stays rejected."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.builders.k_connected.all_pairs import (
    filter_undecided_pairs,
    get_root_merge_heights,
)
from nx_embed.connectivity.builders.k_connected.greedy import GreedyRule
from nx_embed.connectivity.dendrogram import Dendrogram
from nx_embed.neighbors.order import (
    Pairs,
    exclude_pairs,
    pack_pairs,
    sort_unique_pairs,
    unpack_endpoints,
)
from nx_embed.neighbors.queries import find_nearest_pairs
from nx_embed.neighbors.space import Space
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress


def select_with_new_points(
    space: Space, rule: GreedyRule, k: int, accepted_pairs: Pairs, old_count: int
) -> tuple[Pairs, Pairs, Pairs]:
    """Return the accepted, removed and added pairs, given the old points' `accepted_pairs`.

    A first run connects each new point to old points. After it, a pair can be accepted only if it
    is no longer than the pair at which its endpoints' classes merged.
    """
    n = space.n
    new_rows = np.arange(old_count, space.n)
    nearest = find_nearest_pairs(space, new_rows, min(4 * k + 12, n - 1))
    initial_pairs = [nearest.ravel()]
    # fewer than k old neighbors
    if len(remote_rows := new_rows[(unpack_endpoints(nearest)[0] < old_count).sum(axis=1) < k]):
        labels = np.repeat([0, 1], [old_count, len(new_rows)])
        initial_pairs.append(
            find_nearest_pairs(space, remote_rows, min(2 * k, old_count), labels).ravel()
        )
    pairs = sort_unique_pairs(np.concatenate(initial_pairs), accepted_pairs)
    u, v = unpack_endpoints(pairs)
    greedy_pass = rule(n, k, u, v)
    dendrogram = greedy_pass.build_dendrogram(n, pairs)
    if len(
        new_pairs := exclude_pairs(
            _find_undecided_pairs(space, dendrogram, new_rows, nearest[:, 0]), pairs
        )
    ):
        pairs = sort_unique_pairs(new_pairs, pairs)
        u, v = unpack_endpoints(pairs)
        greedy_pass = rule(n, k, u, v, np.searchsorted(pairs, dendrogram.heights[:-1]))
    accepted_mask = greedy_pass.accepted_mask
    is_new = v >= old_count
    return pairs[accepted_mask], pairs[~accepted_mask & ~is_new], pairs[accepted_mask & is_new]


def _find_undecided_pairs(
    space: Space, dendrogram: Dendrogram, new_rows: Ints, search_bounds: Pairs
) -> Pairs:
    """Return the undecided pairs of `new_rows`, including all those beyond `search_bounds`."""
    (order, leaf_heights) = dendrogram.compute_leaf_order()
    root_heights = get_root_merge_heights(dendrogram)
    heights = leaf_heights.real.copy()
    # only points that merge with the root later are relevant
    if (root_heights[new_rows] <= search_bounds).all():
        relevant_mask = root_heights.real >= search_bounds.real.min()
        relevant_mask[new_rows] = True
        segment_starts = np.flatnonzero(relevant_mask[order])
        order = order[segment_starts]
        heights = np.maximum.reduceat(heights, segment_starts)
    column_count = len(order)
    leaf_indices = np.empty(space.n, np.int64)
    leaf_indices[order] = np.arange(column_count)
    lower_bounds = space.make_lower_bound_function(np.concatenate([order, new_rows]))
    scores = space.convert_to_scores(heights)
    batch_size = 1 + space.tile_side**2 // (2 * column_count)
    match_buffer = np.empty((2, batch_size * column_count), np.int64)
    candidates = []
    for start in track_progress(range(0, len(new_rows), batch_size), "searching neighbors"):
        rows = new_rows[start : start + batch_size]
        tile = lower_bounds(
            slice(column_count + start, column_count + start + batch_size), slice(0, column_count)
        )
        i, j = match_buffer[:, : _filter_by_height(tile, leaf_indices[rows], scores, match_buffer)]
        candidates.append(pack_pairs(rows[i], order[j], space.compute_lengths(rows[i], order[j])))
    return filter_undecided_pairs(dendrogram, sort_unique_pairs(np.concatenate(candidates)))


@kernel
def _filter_by_height(tile: Floats, leaf_indices: Ints, scores: Floats, match_buffer: Ints) -> int:
    count = 0
    for i in range(len(leaf_indices)):
        for direction, stop in ((1, len(scores)), (-1, -1)):
            height = -np.inf
            for j in range(leaf_indices[i] + direction, stop, direction):
                merge_score = scores[np.uint64(j - (direction > 0))]
                if merge_score > height:
                    height = merge_score
                if tile[i, np.uint64(j)] <= height:
                    match_buffer[0, count] = i
                    match_buffer[1, count] = j
                    count += 1
    return count
