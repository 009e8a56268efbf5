"""High-dimensional recall by matrix products, on a sample of the nodes if the graph is large."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Adjacency, Edges
from nx_embed.neighbors.pairs import compute_squared_distances
from nx_embed.neighbors.ranking import compute_tie_tolerance
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.progress import track_progress

_MIN_SAMPLE_SIZE = 2000  # nodes, for a standard error of at most 0.011
_PRODUCTS_PER_BLOCK = 1 << 22


def estimate_recall(edges: Edges, points: Floats, work_budget: float = 0.0) -> tuple[float, bool]:
    """Return the mean recall, and whether it was computed on a sample of the nodes.

    Each scored node is compared with all points, so the sample mean is unbiased. Every edge counts
    as a neighbor, regardless of its weight. `work_budget`, in multiplications, allows more than
    `_MIN_SAMPLE_SIZE` nodes.
    """
    rows = np.flatnonzero(edges.degrees)
    (n, dim) = points.shape
    if not len(rows):
        return 1.0, False
    sample_size = max(_MIN_SAMPLE_SIZE, int(work_budget / (n * (dim + 16))))
    if is_sampled := sample_size < len(rows):
        rows = np.random.default_rng(0).choice(rows, sample_size, replace=False)
    return float(compute_node_recalls(edges, points, rows).mean()), is_sampled


def compute_node_recalls(edges: Edges, points: Floats, rows: Ints) -> Floats:
    """Return the recall of each of `rows`, which must have an edge."""
    (n, dim) = points.shape
    width = float(np.ptp(points, axis=0).max()) or 1.0
    tie_tolerance = compute_tie_tolerance(points) / width
    points = np.ascontiguousarray(points - points.mean(axis=0))
    points /= width
    scored_mask = np.bincount(rows, minlength=n) > 0
    edges = edges.select_subset(scored_mask[edges.u] | scored_mask[edges.v])
    indptr, indices, lengths = edges.with_values(
        np.sqrt(compute_squared_distances(points, edges.u, edges.v)) + tie_tolerance
    ).adjacency
    sorted_lengths = lengths[np.lexsort((lengths, np.repeat(np.arange(n), edges.degrees)))]
    adjacency = Adjacency(indptr, indices, sorted_lengths)
    # The float32 products only prune candidates, with a tolerance for their rounding error.
    points_float32 = points.astype(np.float32)
    rounding_error = 2 * (dim + 8) * np.finfo(np.float32).eps
    half_squared_norms = np.einsum("ij,ij->i", points_float32, points_float32) * np.float32(
        (1 - rounding_error) / 2
    )
    block_size = max(32, _PRODUCTS_PER_BLOCK // n)
    recalls = np.empty(len(rows))
    for block_start in track_progress(range(0, len(rows), block_size), "recall"):
        block = rows[block_start : block_start + block_size]
        products = points_float32[block] @ points_float32.T
        _fill_recalls(adjacency, points, block, products, half_squared_norms, recalls[block_start:])
    return recalls


@fast_kernel
def _fill_recalls(
    adjacency: Adjacency,
    points: Floats,
    rows: Ints,
    products: Floats,
    half_squared_norms: Floats,
    out: Floats,
) -> None:
    """Write the recall of `rows`. `adjacency.values` are each node's edge lengths, ascending."""
    (indptr, indices, lengths) = adjacency
    n = len(points)
    adjacent_row = np.zeros(n, np.int64)  # 1 + the last row that each point is adjacent to
    impostor_counts = np.zeros(n, np.int64)  # between consecutive neighbors, by distance
    for block_index in range(len(rows)):
        row = rows[block_index]
        begin = indptr[row]
        degree = indptr[row + 1] - indptr[row]
        adjacent_row[row] = row + 1
        for rank in range(degree):
            adjacent_row[indices[begin + rank]] = row + 1
            impostor_counts[rank] = 0
        threshold = np.float32(half_squared_norms[row] - 0.50001 * lengths[begin + degree - 1] ** 2)
        for other in range(np.uint64(n)):
            if (
                products[block_index, other] - half_squared_norms[other] < threshold
                or adjacent_row[other] == row + 1
            ):
                continue
            squared_distance = 0.0
            low = 0
            high = degree
            for axis in range(points.shape[1]):
                squared_distance += (points[row, axis] - points[other, axis]) ** 2
            while low < high:
                middle = (low + high) >> 1
                if lengths[begin + middle] ** 2 < squared_distance:
                    low = middle + 1
                else:
                    high = middle
            impostor_counts[low] += 1
        nearer_count = hit_count = 0
        for rank in range(degree):
            nearer_count += impostor_counts[rank]
            hit_count += rank + nearer_count < degree
        out[block_index] = hit_count / degree
