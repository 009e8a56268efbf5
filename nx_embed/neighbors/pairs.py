"""Distances between listed pairs of points, and the search for close pairs that are not edges."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.pair_index import PairIndex, argsort_pairs
from nx_embed.neighbors.order import Heaps, unpack_endpoints
from nx_embed.neighbors.queries import fill_heaps
from nx_embed.neighbors.vector_space import VectorSpace
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.threads import run_parallel

_MIN_COORDINATES_PER_THREAD = 500_000


def compute_squared_distances(points: Floats, first: Ints, second: Ints) -> Floats:
    squared_distances = np.empty(len(first))
    endpoints = (np.ascontiguousarray(indices, dtype=np.int64) for indices in (first, second))
    grain = _MIN_COORDINATES_PER_THREAD // (points.shape[1] + 8)
    run_parallel(
        _fill_squared_distances,
        len(first),
        np.ascontiguousarray(points),
        *endpoints,
        squared_distances,
        min_chunk_size=grain,
    )
    return squared_distances


@fast_kernel
def _fill_squared_distances(
    begin: int, end: int, points: Floats, first: Ints, second: Ints, out: Floats
) -> None:
    for pair in range(begin, end):
        u = np.uint64(first[pair])
        v = np.uint64(second[pair])
        total = 0.0
        for axis in range(points.shape[1]):
            total += (points[u, axis] - points[v, axis]) ** 2
        out[pair] = total


def find_nearest_non_neighbors(
    indptr: Ints, indices: Ints, points: Floats, max_squared_distances: Floats, max_counts: Ints
) -> tuple[Ints, Ints, Floats]:
    """Find up to `max_counts` nearest non-neighbors of each node, within `max_squared_distances`.

    Node i's neighbors are ``indices[indptr[i]:indptr[i + 1]]``. Returns the nodes, their
    non-neighbors and the squared distances.
    """
    n = len(points)
    degrees = np.diff(indptr)
    rows = np.flatnonzero((max_counts > 0) & (degrees < n - 1) & (max_squared_distances >= 0))
    capacities = np.minimum(degrees + max_counts, n - 1)[rows]
    heaps = Heaps.create_empty(n, rows, np.arange(len(rows)), capacities)
    heaps.pairs.real = np.repeat(np.sqrt(max_squared_distances[rows]), capacities)
    if len(rows):
        fill_heaps(VectorSpace(points), heaps, np.arange(n))
    heaps.sort_pairs()
    nodes = np.repeat(rows, capacities)[heaps.pairs.imag < np.inf]
    pairs = heaps.get_valid_pairs()
    candidates = np.add(*unpack_endpoints(pairs)) - nodes
    lengths = pairs.real
    tails = np.repeat(np.arange(n), degrees)
    edge_index = PairIndex(n, tails, indices[argsort_pairs(n, tails, indices)])
    keep_mask = edge_index.find_indices(nodes, candidates) < 0
    nodes = nodes[keep_mask]
    candidates = candidates[keep_mask]
    lengths = lengths[keep_mask]
    keep_mask = (
        np.arange(len(nodes)) - np.searchsorted(nodes, np.arange(n))[nodes] < max_counts[nodes]
    )
    return nodes[keep_mask], candidates[keep_mask], lengths[keep_mask] ** 2
