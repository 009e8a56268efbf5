"""The ranks of a node's graph neighbors among its nearest points."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.pair_index import PairIndex
from nx_embed.neighbors.euclidean import NearestPoints

TIE_TOLERANCE = 1e-9  # relative to the layout's width; distances that differ by less are equal
MAX_SCORED_RANK = 10  # the order of this many highest-weight edges is scored per node
_CANDIDATES_PER_BATCH = 1 << 21


class DegreeNeighbors(NamedTuple):
    """Each node's k nearest points, with k its degree, stored in the slots of its adjacency list.

    Ties are broken in favor of the non-neighbor. `radii` is the distance to the k-th point.
    """

    points: Ints
    hit_counts: Ints
    radii: Floats


def compute_tie_tolerance(points: Floats) -> float:
    """The difference below which two distances among `points` count as equal."""
    width = float(np.ptp(points, axis=0).max()) if points.size else 0.0
    return TIE_TOLERANCE * (width or 1.0)


def find_degree_neighbors(edges: Edges, points: Floats) -> DegreeNeighbors:
    """Find each node's k nearest points, where k is its degree."""
    indptr, indices, _ = edges.adjacency
    n = edges.n
    degrees = edges.degrees
    tie_tolerance = compute_tie_tolerance(points)
    nearest = DegreeNeighbors(np.empty_like(indices), np.zeros(n, dtype=np.int64), np.zeros(n))
    if not len(edges):
        return nearest
    edge_index = PairIndex.from_csr(indptr, indices)
    search = NearestPoints(_jitter_points(points))

    def resolve_rows(rows: Ints, k: int) -> Ints:
        """Fill in `rows` from k candidates each. Return the rows left unresolved by a tie."""
        candidates, distances = search.find_neighbors(rows, k)
        adjacent_mask = edge_index.find_indices(rows[:, None], candidates) >= 0
        sort_keys = distances + tie_tolerance * adjacent_mask
        order = np.argsort(sort_keys, axis=1, kind="stable")
        selected_mask = np.arange(k) < degrees[rows, None]
        batch_indices = np.arange(len(rows))
        last_selected = order[batch_indices, degrees[rows] - 1]
        slots = (indptr[rows, None] + np.arange(k))[selected_mask]
        nearest.points[slots] = np.take_along_axis(candidates, order, axis=1)[selected_mask]
        hit_mask = np.take_along_axis(adjacent_mask, order, axis=1) & selected_mask
        nearest.hit_counts[rows] = hit_mask.sum(axis=1)
        nearest.radii[rows] = distances[batch_indices, last_selected]
        # A point beyond the candidates could still displace a chosen neighbor.
        farthest_hit = np.where(hit_mask, np.take_along_axis(sort_keys, order, axis=1), -1).max(
            axis=1
        )
        return rows[(farthest_hit > distances[:, -1]) & (k < n - 1)]

    degree_buckets = np.where(degrees > 0, np.ceil(np.log2(degrees + 1)), 0)
    unresolved_rows = np.zeros(0, dtype=np.int64)
    for bucket in range(1, n.bit_length() + 1):
        rows = np.concatenate([unresolved_rows, np.flatnonzero(degree_buckets == bucket)])
        k = min(2**bucket, n - 1)
        if len(rows):
            batches = np.array_split(
                rows, min(len(rows), 1 + len(rows) * k // _CANDIDATES_PER_BATCH)
            )
            unresolved_rows = np.concatenate([resolve_rows(batch, k) for batch in batches])
    return nearest


def compute_mean_recall(edges: Edges, points: Floats) -> float:
    """Return the mean fraction of a node's neighbors among its k nearest points, k = degree."""
    non_isolated_mask = edges.degrees > 0
    if not non_isolated_mask.any():
        return 1.0
    return float(
        (
            find_degree_neighbors(edges, points).hit_counts[non_isolated_mask]
            / edges.degrees[non_isolated_mask]
        ).mean()
    )


def compute_arc_ranks(edges: Edges) -> tuple[Ints, Ints, Ints]:
    """For the arcs u → v and then v → u, count the tail's arcs of higher and of equal weight.

    The third result is the permutation that sorts the arcs by tail and then by descending weight.
    """
    weight_order = np.argsort(-edges.values, kind="stable")
    sorted_weights = edges.values[weight_order]
    sorted_indices = np.empty(len(edges), np.int64)
    sorted_indices[weight_order] = np.arange(len(edges))
    weight_levels = np.cumsum(
        np.diff(sorted_weights, prepend=np.inf) < -TIE_TOLERANCE * np.abs(sorted_weights)
    )[sorted_indices]
    tails = np.append(edges.u, edges.v).astype(np.int64)
    order = np.argsort(tails * len(edges) + np.tile(sorted_indices, 2))
    tails = tails[order]
    run_starts = np.flatnonzero(
        np.diff(tails * (len(edges) + 1) + np.tile(weight_levels, 2)[order], prepend=-1)
    )
    run_lengths = np.diff(run_starts, append=len(order))
    starts = np.cumsum(edges.degrees) - edges.degrees
    ranks, tie_counts = np.empty((2, len(order)), np.int32)
    ranks[order] = np.repeat(run_starts - starts[tails[run_starts]], run_lengths)
    tie_counts[order] = np.repeat(run_lengths, run_lengths)
    return ranks, tie_counts, order


def compute_mean_strong_recall(edges: Edges, points: Floats) -> float:
    """Return the mean fraction of a node's k nearest points that are among its top k neighbors by
    positive weight.
    """
    edges = edges.select_subset(edges.values > 0)
    if not len(edges):
        return 1.0
    n = edges.n
    search = NearestPoints(_jitter_points(points))
    tie_tolerance = compute_tie_tolerance(points)
    ranks = compute_arc_ranks(edges)[0]
    scored_mask = ranks < MAX_SCORED_RANK
    arcs = np.append(edges.u, edges.v)[scored_mask], np.append(edges.v, edges.u)[scored_mask]
    # 0 for unscored pairs
    rank_scores = sparse.csr_array((MAX_SCORED_RANK - ranks[scored_mask], arcs), (n, n))
    non_isolated_rows = np.flatnonzero(edges.degrees)
    total = 0.0
    for rows in np.array_split(
        non_isolated_rows, 1 + len(non_isolated_rows) * 4 * MAX_SCORED_RANK // _CANDIDATES_PER_BATCH
    ):
        candidates, distances = search.find_neighbors(rows, min(2 * MAX_SCORED_RANK, n - 1))
        candidate_scores = rank_scores[
            np.repeat(rows, candidates.shape[1]), candidates.ravel()
        ].reshape(candidates.shape)
        candidate_scores = np.take_along_axis(
            candidate_scores, np.argsort(distances + tie_tolerance * candidate_scores), axis=1
        )
        counts = np.minimum(edges.degrees[rows], MAX_SCORED_RANK)
        for k in range(1, int(counts.max()) + 1):
            fractions = (candidate_scores[:, :k] > MAX_SCORED_RANK - k).mean(axis=1)
            total += float((fractions / counts)[counts >= k].sum())
    return total / len(non_isolated_rows)


def _jitter_points(points: Floats) -> Floats:
    """Add noise far below the tie tolerance, since a k-d tree is quadratic on coincident points."""
    if len(points) <= 1000:
        return points
    shifts = np.random.default_rng(0).random(points.shape)
    return points - points[0] + 1e-4 * compute_tie_tolerance(points) * shifts
