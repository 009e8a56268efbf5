"""Computes the edges that are added and removed when points are added to a built graph."""

from typing import NamedTuple

import networkx as nx
import numpy as np

from nx_embed.arrays import Bools
from nx_embed.connectivity.builders.connected import DEFAULT_CONNECTIVITY, RULES
from nx_embed.connectivity.builders.k_connected.new_points import select_with_new_points
from nx_embed.connectivity.builders.near import (
    DEFAULT_NEIGHBORS,
    convert_to_links,
    find_pairs_within_radius,
)
from nx_embed.connectivity.builders.points import FITTED_METRICS, Points
from nx_embed.connectivity.builders.record import Links
from nx_embed.connectivity.builders.settings import Settings
from nx_embed.neighbors.order import (
    SENTINEL_PAIR,
    Heaps,
    Pairs,
    pack_pairs,
    sort_unique_pairs,
    unpack_endpoints,
)
from nx_embed.neighbors.scan import scan_into_heaps
from nx_embed.neighbors.space import Space

_MAX_NEW_POINTS = 1000  # each is compared with every point; a tree-based rebuild avoids that


class EdgeDiff(NamedTuple):
    removed: Links
    added: Links  # includes edges whose length changed


def should_update_incrementally(settings: Settings, points: Points, old_count: int) -> bool:
    """Return whether an incremental update is possible and likely faster than a rebuild."""
    new_count = len(points.nodes) - old_count
    builder = settings["builder"]
    if not 0 < new_count <= old_count or points.metric in FITTED_METRICS:
        return False
    if settings.get("connect") or settings.get("approximate"):
        return False
    if builder == "epsilon_graph":
        return not settings["automatic"]
    if builder != "knn_graph" and builder not in RULES:
        return False
    default_k = DEFAULT_CONNECTIVITY if builder in RULES else DEFAULT_NEIGHBORS
    if settings["automatic"] and settings["k"] < default_k:
        return False
    return new_count <= _MAX_NEW_POINTS or not points.space.tree


def recover_cached_pairs(H: nx.Graph, settings: Settings, links: Links) -> Pairs:
    """Recover the builder's cached pairs from the edges. Not valid for a mutual k-NN graph."""
    if settings["builder"] != "knn_graph":
        return sort_unique_pairs(pack_pairs(*links))
    heaps = Heaps.create_per_row(len(H), np.arange(len(H)), settings["k"])
    heaps.push_pairs(*Links.from_pairs(sort_unique_pairs(pack_pairs(*links))))
    return heaps.pairs.reshape(len(H), -1)


def compute_incremental_diff(
    H: nx.Graph, settings: Settings, space: Space, pairs: Pairs
) -> tuple[EdgeDiff, Pairs]:
    """Return the edge diff and the pairs to cache for the next update."""
    old_count = len(H)
    if settings["builder"] == "knn_graph":
        return _compute_knn_diff(space, pairs, settings["mutual"], H.is_directed())
    if settings["builder"] == "epsilon_graph":
        added = find_pairs_within_radius(space, settings["epsilon"], old_count)
        return EdgeDiff(Links.from_pairs(added[:0]), Links.from_pairs(added)), pairs
    rule = RULES[settings["builder"]]
    selected, removed, added = select_with_new_points(space, rule, settings["k"], pairs, old_count)
    return EdgeDiff(Links.from_pairs(removed), Links.from_pairs(added)), selected


def diff_links(before: Links, after: Links) -> EdgeDiff:
    _, before_indices, after_indices = np.intersect1d(
        before.compute_keys(), after.compute_keys(), True, return_indices=True
    )
    removed_mask = np.ones(len(before.tails), dtype=bool)
    added_mask = np.ones(len(after.tails), dtype=bool)
    removed_mask[before_indices], added_mask[after_indices] = (
        False,
        before.lengths[before_indices] != after.lengths[after_indices],
    )
    return EdgeDiff(before.select_subset(removed_mask), after.select_subset(added_mask))


def _compute_knn_diff(
    space: Space, before: Pairs, mutual: bool, directed: bool
) -> tuple[EdgeDiff, Pairs]:
    (old_count, k) = before.shape
    all_rows = np.arange(space.n)
    after = np.concatenate([before, np.full((space.n - old_count, k), SENTINEL_PAIR)])
    scan_into_heaps(
        space,
        Heaps(all_rows, k * np.arange(space.n + 1), after.ravel()),
        all_rows,
        all_rows[old_count:],
    )
    changed_rows = np.flatnonzero(after[:old_count, 0] != before[:, 0])
    rows = np.concatenate([changed_rows, all_rows[old_count:]])
    pairs = np.concatenate([before[changed_rows], after[rows]]).ravel()
    links = convert_to_links(np.repeat(np.concatenate([changed_rows, rows]), k), pairs, directed)
    unique_indices = np.unique(links.compute_keys(), return_index=True)[1]
    links = links.select_subset(unique_indices)
    pairs = pairs[unique_indices]

    def compute_edge_mask(kth_pairs: Pairs) -> Bools:
        by_tail = pairs <= kth_pairs[links.tails]
        by_head = pairs <= kth_pairs[links.heads]
        return by_tail if directed else by_tail & by_head if mutual else by_tail | by_head

    old_edge_mask = compute_edge_mask(np.append(before[:, 0], after[old_count:, 0])) & (
        unpack_endpoints(pairs)[1] < old_count
    )
    new_edge_mask = compute_edge_mask(after[:, 0])
    return EdgeDiff(
        links.select_subset(old_edge_mask & ~new_edge_mask),
        links.select_subset(new_edge_mask & ~old_edge_mask),
    ), after
