"""Gram matrices of node neighborhoods, computed from vectors or else from path lengths."""

from collections.abc import Iterator

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Adjacency, Edges
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress
from nx_embed.runtime.threads import run_parallel


def keep_shortest_arcs(arcs: Adjacency, max_degree: int) -> Adjacency:
    """Keep each node's `max_degree` shortest arcs, to bound the cost of high-degree nodes."""
    degrees = np.diff(arcs.indptr)
    if degrees.max() <= max_degree:
        return arcs
    keep_mask = np.ones(len(arcs.indices), dtype=bool)
    for hub in np.flatnonzero(degrees > max_degree):
        begin, end = arcs.indptr[hub : hub + 2]
        # Break ties cyclically from the hub's index, so that hubs do not all select the same nodes.
        order = np.lexsort((arcs.indices[begin:end] < hub, arcs.values[begin:end]))
        keep_mask[begin + order[max_degree:]] = False
    indptr = np.concatenate([[0], np.cumsum(np.minimum(degrees, max_degree))]).astype(np.int32)
    return Adjacency(indptr, arcs.indices[keep_mask], arcs.values[keep_mask])


def iter_gram_batches(
    edges: Edges, vectors: Floats | None, members: Ints
) -> Iterator[tuple[slice, Floats]]:
    """For each row of `members`, the inner products of their offsets from its first node.

    Without vectors they are computed from shortest paths in the induced subgraph.
    """
    neighborhood_count, neighborhood_size = members.shape
    batch_size = 1 + 1_000_000 // (
        neighborhood_size * (neighborhood_size + (0 if vectors is None else vectors.shape[1]))
    )
    for batch_start in track_progress(range(0, neighborhood_count, batch_size), "neighborhoods"):
        batch = slice(batch_start, batch_start + batch_size)
        batch_members = np.ascontiguousarray(members[batch], dtype=np.int32)
        if vectors is None:
            squared_distances = np.empty((len(batch_members), neighborhood_size, neighborhood_size))
            run_parallel(
                _compute_induced_path_lengths,
                len(batch_members),
                *edges.adjacency,
                batch_members,
                squared_distances,
                min_chunk_size=64,
            )
            squared_distances **= 2
            yield (
                batch,
                (squared_distances[:, :1] + squared_distances[:, :, :1] - squared_distances) / 2,
            )
        else:
            offsets = vectors[batch_members] - vectors[batch_members[:, :1]]
            yield batch, offsets @ offsets.mT


def center_gram_matrices(grams: Floats) -> Floats:
    """Double-center each Gram matrix in place, moving the origin to the centroid."""
    grams -= grams.mean(axis=1, keepdims=True)
    grams -= grams.mean(axis=2, keepdims=True)
    return grams


@kernel
def _compute_induced_path_lengths(
    begin: int, end: int, indptr: Ints, indices: Ints, lengths: Floats, members: Ints, out: Floats
) -> None:
    """Run Floyd-Warshall on the subgraph induced by each row of `members`."""
    neighborhood_size = members.shape[1]
    for row in range(begin, end):
        path_lengths = out[row]
        for a in range(neighborhood_size):
            path_lengths[a, a] = 0.0
            for b in range(a):
                length = get_edge_length(indptr, indices, lengths, members[row, a], members[row, b])
                path_lengths[a, b] = path_lengths[b, a] = length
        for via in range(neighborhood_size):
            for a in range(neighborhood_size):
                length_to_via = path_lengths[a, via]
                for b in range(neighborhood_size):
                    path_lengths[a, b] = min(
                        path_lengths[a, b], length_to_via + path_lengths[via, b]
                    )


@kernel
def get_edge_length(indptr: Ints, indices: Ints, lengths: Floats, node: int, other: int) -> float:
    """The length of an edge, or inf if there is none."""
    low = indptr[node]
    high = indptr[node + 1]
    while low < high:
        middle = (low + high) >> 1
        if indices[middle] == other:
            return lengths[middle]
        if indices[middle] < other:
            low = middle + 1
        else:
            high = middle
    return np.inf
