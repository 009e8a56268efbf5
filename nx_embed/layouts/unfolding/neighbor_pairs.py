"""Constraints implied by a neighborhood graph: neighbor pairs and nearest-neighbor sets."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.neighborhoods import keep_shortest_arcs
from nx_embed.neighbors.pairs import compute_squared_distances, find_nearest_non_neighbors

MAX_NEIGHBORS = 32
_TIE_TOLERANCE = 1e-9
_MAX_LEVELS = 3


def measure_edge_lengths(edges: Edges, vectors: Floats) -> Edges:
    """Return `edges` with each length set to the distance between its endpoints' `vectors`."""
    return edges.with_values(np.sqrt(compute_squared_distances(vectors, edges.u, edges.v)))


def add_neighbor_pairs(edges: Edges, vectors: Floats) -> Edges:
    """Return `edges` plus each pair among a node's MAX_NEIGHBORS nearest neighbors."""
    indptr, indices, _ = keep_shortest_arcs(edges.adjacency, MAX_NEIGHBORS)
    membership = sparse.csr_array((np.ones(len(indices)), indices, indptr), (edges.n, edges.n))
    pairs = sparse.triu(membership.T @ membership, 1)
    u = np.concatenate([edges.u, pairs.row])
    v = np.concatenate([edges.v, pairs.col])
    return measure_edge_lengths(Edges.from_pairs(edges.n, u, v, np.ones(len(u))), vectors)


@dataclass(frozen=True)
class NearestNeighborSets:
    """Each node's nearest points in CSR form, and the squared-distance gap to the next point."""

    indptr: Ints
    indices: Ints
    gaps: Floats


def infer_nearest_neighbors(edges: Edges, vectors: Floats | None) -> list[NearestNeighborSets]:
    """Return each node's k nearest points, for each k that would have produced this graph.

    Without `vectors`, the list is empty unless the lengths are consistent with a k-NN graph. With
    `vectors`, any other graph gives each node the neighbors that are nearer than all its
    non-neighbors.
    """
    indptr, indices, lengths = edges.adjacency
    n = edges.n
    tails = np.repeat(np.arange(edges.n), edges.degrees)
    order = np.lexsort((lengths, tails))
    heads = indices[order]
    squared_lengths = lengths[order] ** 2
    row_offsets = np.arange(len(heads)) - indptr[tails]
    non_neighbor_distances = np.full(n, np.inf)
    if vectors is not None:
        nodes, _, nearest_distances = find_nearest_non_neighbors(
            indptr, indices, vectors, non_neighbor_distances, np.ones(n, dtype=int)
        )
        non_neighbor_distances[nodes] = nearest_distances
    nearest_counts = np.bincount(
        tails[squared_lengths <= non_neighbor_distances[tails] * (1 + _TIE_TOLERANCE)], minlength=n
    )

    def select_nearest(counts: Ints) -> NearestNeighborSets:
        selected = row_offsets < counts[tails]
        radii = np.zeros(n)
        next_distances = non_neighbor_distances.copy()
        np.maximum.at(radii, tails[selected], squared_lengths[selected])
        np.minimum.at(next_distances, tails[~selected], squared_lengths[~selected])
        selected_indptr = np.concatenate([[0], np.cumsum(counts)])
        return NearestNeighborSets(
            selected_indptr, heads[selected], np.maximum(next_distances - radii, 0.0)
        )

    # An edge enters a k-NN graph at the lower of its ranks at its two ends. Ties share a rank.
    tied = (row_offsets > 0) & (
        squared_lengths <= np.roll(squared_lengths, 1) * (1 + _TIE_TOLERANCE)
    )
    ranks = np.maximum.accumulate(np.where(tied, 0, np.arange(len(heads)))) - indptr[tails] + 1
    entry_ranks = Edges.from_pairs(n, tails, heads, 1.0 * ranks).values
    max_k = int(nearest_counts.min())
    component_labels = edges.select_subset(entry_ranks <= max_k).component_labels
    remaining_edges = edges.select_subset(entry_ranks > max_k)
    only_bridges = (
        len(remaining_edges) == component_labels.max()
        and (component_labels[remaining_edges.u] != component_labels[remaining_edges.v]).all()
    )
    if vectors is None and not (only_bridges and max_k > 1 and tied.mean() < 0.2):
        return []
    if not only_bridges or not max_k or tied.mean() >= 0.2:
        return [
            select_nearest(nearest_counts),
            *([select_nearest(np.full(n, max_k))] if 0 < max_k < nearest_counts.max() else []),
        ]
    min_k = int(entry_ranks[entry_ranks <= max_k].max())
    return [select_nearest(np.full(n, k)) for k in range(min_k, max_k + 1)[:_MAX_LEVELS]]
