"""Sparse products on panels: four vectors side by side, so each edge is read once for all four."""

from collections.abc import Callable

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Adjacency, Edges
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.threads import run_parallel

PANEL_WIDTH = 4  # kernels work on this many vectors at once
_EDGE_GRAIN_SIZE = 150_000  # minimum half-edges per thread
_NODE_GRAIN_SIZE = 5000


def apply_to_panels(
    operation: Callable[[Floats], Floats], rows: Floats, scaling: Floats, *, threaded: bool = False
) -> Floats:
    """Return ``scaling * operation(scaling * row)`` for each of `rows`, using (n, 4) panels.

    If `threaded`, the panels are processed in parallel, which suits a single-threaded `operation`.
    """
    result = np.empty_like(rows)
    panel_count = -(-len(rows) // PANEL_WIDTH)

    def process_panels(begin: int, end: int) -> None:
        for start in range(PANEL_WIDTH * begin, PANEL_WIDTH * end, PANEL_WIDTH):
            panel_rows = rows[start : start + PANEL_WIDTH]
            panel = np.zeros((rows.shape[1], PANEL_WIDTH))
            np.multiply(panel_rows, scaling, out=panel.T[: len(panel_rows)])
            np.multiply(
                operation(panel).T[: len(panel_rows)],
                scaling,
                out=result[start : start + PANEL_WIDTH],
            )

    run_parallel(
        process_panels,
        panel_count,
        min_chunk_size=1 + _NODE_GRAIN_SIZE // rows.shape[1] if threaded else panel_count,
    )
    return result


def multiply_laplacian(edges: Edges, diagonal: Floats, panel: Floats) -> Floats:
    """Return (L + diag(diagonal)) @ panel."""
    product = np.empty_like(panel)
    grain_size = _EDGE_GRAIN_SIZE * edges.n // (2 * len(edges))
    run_parallel(
        _sum_differences,
        edges.n,
        edges.adjacency,
        diagonal,
        panel,
        product,
        min_chunk_size=grain_size,
    )
    return product


@fast_kernel
def _sum_differences(
    begin: int, end: int, adjacency: Adjacency, diagonal: Floats, x: Floats, out: Floats
) -> None:
    """Sum differences rather than values, which keeps the smallest eigenvalues accurate."""
    indptr, indices, weights = adjacency
    for node in range(begin, end):
        p, q, r, s = x[node, 0], x[node, 1], x[node, 2], x[node, 3]
        diagonal_entry = diagonal[node]
        a, b, c, d = diagonal_entry * p, diagonal_entry * q, diagonal_entry * r, diagonal_entry * s
        for slot in range(np.uint32(indptr[node]), np.uint32(indptr[node + 1])):
            neighbor = np.uint32(indices[slot])
            weight = weights[slot]
            a += weight * (p - x[neighbor, 0])
            b += weight * (q - x[neighbor, 1])
            c += weight * (r - x[neighbor, 2])
            d += weight * (s - x[neighbor, 3])
        out[node, 0] = a
        out[node, 1] = b
        out[node, 2] = c
        out[node, 3] = d
