"""Counts the crossings of straight edges, without sampling."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.geometry import is_crossing
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.threads import run_parallel

# With this extent of the longest edge, rounding errors stay below the tolerance of `is_crossing`.
_MAX_EXTENT = 16.0
_PAIRS_PER_BATCH = 500_000_000  # Ctrl-C is handled between batches


def count_crossings(edges: Edges, points: Floats) -> int:
    """Return the number of pairs of edges that cross at a point interior to both."""
    m = len(edges)
    if m < 2:
        return 0
    segments = np.empty((4, m))
    # Only edges whose intervals overlap can cross. Sweep along the axis on which fewer do.
    sweeps = []
    for axis in range(2):
        coordinates = points[:, axis] - points[0, axis]
        tails = coordinates[edges.u]
        heads = coordinates[edges.v]
        factor = _MAX_EXTENT / (np.abs(tails - heads).max() or 1.0)
        segments[axis] = tails * factor
        segments[axis + 2] = heads * factor
        lows = np.minimum(tails, heads)
        order = np.argsort(lows)
        ends = np.searchsorted(lows[order], np.maximum(tails, heads)[order])
        sweeps.append((int(ends.sum()) - m * (m - 1) // 2, order, ends))
    pair_count, order, ends = min(sweeps, key=lambda sweep: sweep[0])
    segments = segments.take(order, axis=1)
    counts = np.zeros(m, dtype=np.int64)
    batch_size = m // (1 + max(pair_count, 0) // _PAIRS_PER_BATCH) + 1
    for first in range(0, m, batch_size):
        size = min(batch_size, m - first)
        run_parallel(_count_pairs, size, first, segments, ends, counts, min_chunk_size=1000)
    return int(counts.sum())


@kernel
def _count_pairs(
    begin: int, end: int, first: int, segments: Floats, ends: Ints, counts: Ints
) -> None:
    """Count, for each edge, the crossings with the later edges before its entry of `ends`."""
    for edge in range(first + begin, first + end):
        tail = complex(segments[0, edge], segments[1, edge])
        head = complex(segments[2, edge], segments[3, edge])
        count = 0
        # Unsigned indices need no wraparound check, so the loop is vectorized.
        for other in range(np.uint64(edge + 1), np.uint64(ends[edge])):
            other_tail = complex(segments[0, other], segments[1, other])
            other_head = complex(segments[2, other], segments[3, other])
            count += is_crossing(tail, head, other_tail, other_head)
        counts[edge] = count
