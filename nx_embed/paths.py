"""Shortest paths."""

from collections.abc import Iterator

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.runtime.compilation import disable_refcounts, fast_kernel, kernel
from nx_embed.runtime.progress import track_progress
from nx_embed.runtime.threads import THREAD_COUNT, run_parallel

_MAX_BATCH_STEPS = 60_000_000  # nodes and arcs visited between checks for Ctrl-C
_BLOCK_ROW_COUNT = 32  # rows of a dense matrix that fit in cache


def compute_path_lengths(edges: Edges, sources: Ints) -> Floats:
    """Path lengths, one row for each source, with inf where there is no path."""
    indptr, indices, lengths = edges.adjacency
    sources = np.asarray(sources, dtype=np.int32)
    distances = np.empty((len(sources), edges.n))
    search = _run_bfs if edges.is_uniform else _run_dijkstra
    steps_per_source = len(indices) + 10 * edges.n + 1
    batch_size = max(2, _MAX_BATCH_STEPS // steps_per_source)
    for start in track_progress(range(0, len(sources), batch_size), "shortest paths"):
        batch = sources[start : start + batch_size]
        out = distances[start : start + batch_size]
        min_chunk_size = 1 + 100_000 // steps_per_source
        run_parallel(
            search, len(batch), indptr, indices, lengths, batch, out, min_chunk_size=min_chunk_size
        )
    return distances


def compute_hop_counts(edges: Edges, source: int) -> Ints:
    """Return the hop count from `source` to each node of a connected graph."""
    indptr, indices, _ = edges.adjacency
    hops = np.empty((1, edges.n))
    _run_bfs(0, 1, indptr, indices, np.ones(1), np.array([source], dtype=np.int32), hops)
    return hops[0].astype(np.int64)


def compute_max_level_width(edges: Edges, min_degree: int = 0) -> int:
    """Return the size of the largest BFS level from a minimum-degree node.

    Only nodes of degree >= `min_degree` count. The result is a large fraction of n only in a
    small-world graph. A sparse factorization contains a dense block of about this order.
    """
    hops = compute_hop_counts(edges, int(edges.degrees.argmin()))
    return int(np.bincount(hops, edges.degrees >= min_degree).max())


def iter_distance_batches(
    edges: Edges, sources: Ints, description: str
) -> Iterator[tuple[Ints, Floats]]:
    """Yield batches of sources with their path lengths, to bound memory use."""
    batch_size = max(2 * THREAD_COUNT, 1_000_000 // max(edges.n, 1))
    for start in track_progress(range(0, len(sources), batch_size), description):
        batch = sources[start : start + batch_size]
        yield batch, compute_path_lengths(edges, batch)


def compute_all_path_lengths(edges: Edges) -> Floats:
    """The n × n matrix of path lengths."""
    n = edges.n
    if n < 200 or len(edges) < n * n / 25:
        return compute_path_lengths(edges, np.arange(n))
    # On a dense graph Floyd-Warshall is faster, because it vectorizes.
    distances = np.full((n, n), np.inf)
    distances[edges.u, edges.v] = distances[edges.v, edges.u] = edges.values
    np.fill_diagonal(distances, 0.0)
    for start in track_progress(range(0, n, _BLOCK_ROW_COUNT), "shortest paths"):
        stop = min(start + _BLOCK_ROW_COUNT, n)
        for pivot in range(start, stop):
            _relax_paths(start, stop, distances, distances[pivot : pivot + 1].copy(), pivot)
        run_parallel(
            _relax_paths, n, distances, distances[start:stop].copy(), start, min_chunk_size=64
        )
    return distances


@fast_kernel
def _relax_paths(
    begin: int, end: int, distances: Floats, pivot_rows: Floats, first_pivot: int
) -> None:
    """Relax paths through the nodes from `first_pivot` on, whose distances are `pivot_rows`."""
    for source in range(begin, end):
        row = distances[source]
        for pivot in range(len(pivot_rows)):
            to_pivot = row[first_pivot + pivot]
            from_pivot = pivot_rows[pivot]
            for target in range(len(row)):
                path_length = to_pivot + from_pivot[target]
                # min() is slower
                row[target] = path_length if path_length < row[target] else row[target]


@kernel
def _run_bfs(
    begin: int, end: int, indptr: Ints, indices: Ints, lengths: Floats, sources: Ints, out: Floats
) -> None:
    queue = np.empty(len(indptr), np.int32)
    for row in range(begin, end):
        distance = out[row]
        for node in range(len(distance)):
            distance[node] = np.inf
        queue[0] = sources[row]
        distance[queue[0]] = 0.0
        head = 0
        tail = 1
        while head < tail:
            node = queue[head]
            head += 1
            for arc in range(indptr[node], indptr[node + 1]):
                neighbor = indices[arc]
                if distance[neighbor] == np.inf:
                    distance[neighbor] = distance[node] + lengths[0]
                    queue[tail] = neighbor
                    tail += 1


@kernel
def _run_dijkstra(
    begin: int, end: int, indptr: Ints, indices: Ints, lengths: Floats, sources: Ints, out: Floats
) -> None:
    heap = np.empty(len(indices) + 2, np.int32)
    keys = np.empty(len(indices) + 2)
    order = np.empty(out.shape[1], np.int32)
    for row in range(begin, end):
        distance = out[row]
        for node in range(len(distance)):
            distance[node] = np.inf
        settle_nearest_nodes(indptr, indices, lengths, sources[row], distance, order, heap, keys)


@kernel
@disable_refcounts
def settle_nearest_nodes(
    indptr: Ints,
    indices: Ints,
    lengths: Floats,
    source: int,
    distance: Floats,
    order: Ints,
    heap: Ints,
    keys: Floats,
) -> int:
    """Run Dijkstra's algorithm until `order` is filled with the nodes nearest to `source`.

    `distance` must be all inf. Returns the heap size: the nodes reached but not settled are at the
    start of `heap`.
    """
    distance[source] = 0.0
    heap[0] = source
    keys[0] = 0.0
    heap_size = 1
    settled_count = 0
    while heap_size and settled_count < len(order):
        node = heap[0]
        key = keys[0]
        heap_size -= 1
        last_node = heap[heap_size]
        last_key = keys[heap_size]
        heap_index = 0
        while 2 * heap_index + 1 < heap_size:
            child = 2 * heap_index + 1
            child += keys[child + 1] < keys[child]
            if keys[child] >= last_key:
                break
            heap[heap_index], keys[heap_index], heap_index = heap[child], keys[child], child
        heap[heap_index] = last_node
        keys[heap_index] = last_key
        if key > distance[node]:
            continue
        order[settled_count] = node
        settled_count += 1
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor = indices[arc]
            path_length = key + lengths[arc]
            if path_length < distance[neighbor]:
                distance[neighbor] = path_length
                heap_index = heap_size
                heap_size += 1
                while heap_index and keys[(heap_index - 1) >> 1] > path_length:
                    parent = (heap_index - 1) >> 1
                    heap[heap_index], keys[heap_index], heap_index = (
                        heap[parent],
                        keys[parent],
                        parent,
                    )
                heap[heap_index] = neighbor
                keys[heap_index] = path_length
    return heap_size
