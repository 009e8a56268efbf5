"""Finds impostors: non-neighbors that are as close to a node as its neighbors are.

Most impostors are two hops away, so the local search compares a node only with its neighbors'
neighbors and those of its known impostors. The global search finds the rest. Spatial trees are
ineffective in high dimensions, so its distances come from matrix products. A large graph is
partitioned into cells, and each node probes the cells with the nearest centroids (an inverted file
index).
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Adjacency
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.threads import run_parallel

MAX_ALL_PAIRS_NODES = 6000  # query nodes
_MEAN_CELL_SIZE = 400
_PROBE_COUNT = 10  # cells searched per node
_CANDIDATE_BUDGET = 400  # two-hop paths per node in one local search; the rest are sampled later
_PRODUCTS_PER_BLOCK = 1 << 21
_GRAIN_SIZE = 1 << 17
_FILTER_BATCH_SIZE = 512  # products tested together


class _Heaps(NamedTuple):
    """For each row a max-heap of the nearest columns so far, with -1 in its empty slots."""

    indptr: Ints
    columns: Ints
    squared_distances: Floats

    @classmethod
    def create_empty(cls, radii: Floats, sizes: Ints) -> _Heaps:
        squared_distances = np.repeat(radii.astype(np.float32) ** 2, sizes)
        return cls(
            np.append(0, np.cumsum(sizes)),
            np.full(len(squared_distances), -1, np.int32),
            squared_distances,
        )

    def to_sparse(self) -> sparse.csr_array:
        n = len(self.indptr) - 1
        filled_slots = np.flatnonzero(self.columns >= 0)
        indptr = np.searchsorted(filled_slots, self.indptr).astype(np.int32)
        return sparse.csr_array(
            (np.ones(len(filled_slots), bool), self.columns[filled_slots], indptr), (n, n)
        )


def find_local_impostors(
    adjacency: Adjacency,
    points: Floats,
    radii: Floats,
    counts: Ints,
    known_impostors: sparse.csr_array,
    rng: np.random.Generator,
) -> sparse.csr_array:
    """Like `find_nearest_impostors`, among the nodes near a neighbor or a known impostor."""
    heaps = _Heaps.create_empty(radii, counts)
    run_parallel(
        _search_two_hops,
        len(points),
        heaps,
        points,
        (adjacency.indptr, adjacency.indices),
        (known_impostors.indptr, known_impostors.indices),
        _CANDIDATE_BUDGET,
        int(rng.integers(2**20)),
        min_chunk_size=200,
    )
    return heaps.to_sparse()


def find_nearest_impostors(
    adjacency: Adjacency,
    points: Floats,
    radii: Floats,
    counts: Ints,
    rng: np.random.Generator,
    probe_count: int = _PROBE_COUNT,
) -> sparse.csr_array:
    """Return in row i up to ``counts[i]`` nearest non-adjacent points within ``radii[i]``."""
    heaps = _Heaps.create_empty(radii, counts)
    for rows, members in _iterate_cells(points, counts > 0, probe_count, rng):
        _search_targets(
            heaps, adjacency.indptr, adjacency.indices, points[rows], rows, points[members], members
        )
    return heaps.to_sparse()


def _iterate_cells(
    points: Floats, query_mask: Bools, probe_count: int, rng: np.random.Generator
) -> Iterator[tuple[Ints, Ints]]:
    """Yield the query nodes and the members of each cell."""
    n = len(points)
    if np.count_nonzero(query_mask) <= MAX_ALL_PAIRS_NODES:
        for members in np.array_split(np.arange(n), -(-n // MAX_ALL_PAIRS_NODES)):
            yield np.flatnonzero(query_mask), members
        return
    centroids = _compute_centroids(points, rng)
    probed_cells = _find_nearest_centroids(points, centroids, min(probe_count, len(centroids)))
    members = _group_by_centroid(probed_cells[:, :1], len(centroids))
    # Search each node's own cell first: its results prune most candidates in the other cells.
    for queries in members, _group_by_centroid(probed_cells[:, 1:], len(centroids)):
        for cell in np.flatnonzero(np.diff(members.indptr)):
            rows, cell_members = (
                table.indices[table.indptr[cell] : table.indptr[cell + 1]].astype(np.int64)
                for table in (queries, members)
            )
            yield rows[query_mask[rows]], cell_members


def compute_cell_order(points: Floats, rng: np.random.Generator) -> Ints:
    """Return a permutation that makes nearby points mostly contiguous, for cache locality."""
    if len(points) <= MAX_ALL_PAIRS_NODES:
        return np.arange(len(points))
    nearest = _find_nearest_centroids(points, _compute_centroids(points, rng), 2)
    return np.lexsort(nearest.T[::-1])


def _compute_centroids(points: Floats, rng: np.random.Generator) -> Floats:
    """A few steps of k-means on a sample."""
    centroid_count = len(points) // _MEAN_CELL_SIZE
    sample = points[rng.choice(len(points), 30 * centroid_count, replace=False)]
    centroids = sample[:centroid_count].copy()
    for _ in range(3):
        members = _group_by_centroid(
            _find_nearest_centroids(sample, centroids, 1), centroid_count
        ).astype(np.float32)
        sizes = members.sum(axis=1)
        centroids[sizes > 0] = (members @ sample)[sizes > 0] / sizes[sizes > 0, None]
    return centroids


def _find_nearest_centroids(points: Floats, centroids: Floats, count: int) -> Ints:
    n = len(points)
    labels = len(points) + np.arange(len(centroids))
    heaps = _Heaps.create_empty(np.full(n, 1e18), np.full(n, count))
    _search_targets(
        heaps,
        np.zeros(n + 1, np.int32),
        np.zeros(0, np.int32),
        points,
        np.arange(n),
        centroids,
        labels,
    )
    order = np.argsort(heaps.squared_distances.reshape(n, count), axis=1)
    return np.take_along_axis(heaps.columns.reshape(n, count), order, axis=1) - n


def _group_by_centroid(assignments: Ints, centroid_count: int) -> sparse.csr_array:
    n, assignments_per_point = assignments.shape
    csc_arrays = (
        np.ones(assignments.size, bool),
        assignments.ravel(),
        np.arange(n + 1) * assignments_per_point,
    )
    return sparse.csc_array(csc_arrays, (centroid_count, n)).tocsr()


def _search_targets(
    heaps: _Heaps,
    indptr: Ints,
    indices: Ints,
    queries: Floats,
    rows: Ints,
    targets: Floats,
    columns: Ints,
) -> None:
    """Insert the nearest of `targets` into the heap of each of `queries`."""
    target_mean = targets.mean(axis=0)  # products lose precision far from the origin
    targets = targets - target_mean
    half_target_norms = np.einsum("ij,ij->i", targets, targets) / 2
    block_size = max(256, _PRODUCTS_PER_BLOCK // len(targets))
    for block_start in range(0, len(rows), block_size):
        block = queries[block_start : block_start + block_size] - target_mean
        query_norms = np.einsum("ij,ij->i", block, block)
        tables = heaps, indptr, indices, rows[block_start : block_start + block_size], columns
        grain_size = 1 + _GRAIN_SIZE // len(targets)
        run_parallel(
            _update_heaps,
            len(block),
            *tables,
            block @ targets.T,
            query_norms,
            half_target_norms,
            min_chunk_size=grain_size,
        )


@fast_kernel
def _update_heaps(
    begin: int,
    end: int,
    heaps: _Heaps,
    indptr: Ints,
    indices: Ints,
    rows: Ints,
    columns: Ints,
    products: Floats,
    query_norms: Floats,
    half_target_norms: Floats,
) -> None:
    heap_indptr, _, squared_distances = heaps
    words = np.zeros(_FILTER_BATCH_SIZE // 8, np.uint64)
    candidate_flags = words.view(np.uint8)  # written by a vectorized loop, read eight at a time
    for query_index in range(begin, end):
        row = rows[query_index]
        heap_root = heap_indptr[row]
        for batch_start in range(0, len(columns), _FILTER_BATCH_SIZE):
            threshold = np.float32(0.5) * (query_norms[query_index] - squared_distances[heap_root])
            batch_size = min(_FILTER_BATCH_SIZE, len(columns) - batch_start)
            offset = np.uint64(batch_start)
            for batch_index in range(np.uint64(batch_size)):
                candidate_flags[batch_index] = (
                    products[query_index, offset + batch_index]
                    - half_target_norms[offset + batch_index]
                    > threshold
                )
            for word in range((batch_size + 7) // 8):
                if not words[np.uint64(word)]:
                    continue
                for target_index in range(
                    batch_start + 8 * word, batch_start + min(8 * word + 8, batch_size)
                ):
                    squared_distance = query_norms[query_index] - np.float32(2) * (
                        products[query_index, target_index] - half_target_norms[target_index]
                    )
                    if squared_distance >= squared_distances[heap_root]:
                        continue
                    column = columns[target_index]
                    low = indptr[row]
                    high = indptr[row + 1]
                    while low < high:
                        middle = (low + high) >> 1
                        if indices[middle] < column:
                            low = middle + 1
                        else:
                            high = middle
                    if column == row or (low < indptr[row + 1] and indices[low] == column):
                        continue
                    _replace_heap_root(heaps, row, column, squared_distance)


@fast_kernel
def _replace_heap_root(heaps: _Heaps, row: int, column: int, squared_distance: Any) -> None:
    indptr, columns, squared_distances = heaps
    root = indptr[row]
    stop = indptr[row + 1]
    slot = root
    while 2 * slot + 1 - root < stop:
        child = 2 * slot + 1 - root
        child += child + 1 < stop and squared_distances[child + 1] > squared_distances[child]
        if squared_distances[child] <= squared_distance:
            break
        columns[slot] = columns[child]
        squared_distances[slot] = squared_distances[child]
        slot = child
    columns[slot] = column
    squared_distances[slot] = squared_distance


@fast_kernel
def compute_squared_distance(points: Floats, first: np.uint64, second: np.uint64) -> Any:
    """Return the squared distance between two float32 rows. It is never zero."""
    total = np.float32(1e-12)
    for axis in range(np.uint64(points.shape[1])):
        difference = points[first, axis] - points[second, axis]
        total += difference * difference
    return total


@fast_kernel
def _search_two_hops(
    begin: int,
    end: int,
    heaps: _Heaps,
    points: Floats,
    adjacency: tuple[Ints, Ints],
    known_impostors: tuple[Ints, Ints],
    budget: int,
    salt: int,
) -> None:
    indptr, indices = adjacency
    known_indptr, known_indices = known_impostors
    visited_by = np.empty(len(points), np.int32)
    candidates = np.empty(len(points) + 1, np.int32)
    for node in range(len(points)):
        visited_by[node] = -1
    for node in range(begin, end):
        heap_root = heaps.indptr[node]
        if heap_root == heaps.indptr[node + 1]:
            continue
        degree = indptr[node + 1] - indptr[node]
        known_count = known_indptr[node + 1] - known_indptr[node]
        visited_by[node] = node
        for slot in range(indptr[node], indptr[node + 1]):
            visited_by[indices[slot]] = node
        for index in range(known_count):
            candidates[index] = known_indices[known_indptr[node] + index]
            visited_by[candidates[index]] = node
        count = np.int64(known_count)
        for index in range(degree + known_count):
            if index < degree:
                source = indices[indptr[node] + index]
                limit = 4 + budget // degree
            else:
                source = candidates[index - degree]
                limit = 2 + budget // (4 * known_count)
            source_degree = indptr[source + 1] - indptr[source]
            # Of a hub's neighbors, each search takes a different window.
            offset = (salt + 7919 * node) % source_degree if source_degree > limit else 0
            for _ in range(min(source_degree, limit)):
                other = np.uint64(indices[np.uint64(indptr[source] + offset)])
                offset = offset + 1 if offset + 1 < source_degree else 0
                candidates[np.uint64(count)] = other
                count += visited_by[other] != node
                visited_by[other] = node
        for index in range(count):
            squared_distance = compute_squared_distance(
                points, np.uint64(node), np.uint64(candidates[index])
            )
            if squared_distance < heaps.squared_distances[heap_root]:
                _replace_heap_root(heaps, node, int(candidates[index]), squared_distance)
