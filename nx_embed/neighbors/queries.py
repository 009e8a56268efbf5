"""Neighbor queries. Each uses the space's tree if it has one, and otherwise scans all pairs."""

from collections.abc import Iterator

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.neighbors.order import Heaps, Pairs, pack_pairs, unpack_endpoints
from nx_embed.neighbors.scan import iter_candidate_pairs, scan_into_heaps
from nx_embed.neighbors.space import Space

MAX_SCAN_QUERY_COUNT = 300  # for this few query points, a scan is faster than building a tree
_MAX_BUFFERED_PAIRS = 1 << 21  # in a range search


def fill_heaps(space: Space, heaps: Heaps, labels: Ints) -> None:
    """Fill each heap with the smallest pairs from its points to points with a different label."""
    if space.tree:
        space.tree.fill_heaps(heaps, labels)
    else:
        scan_into_heaps(space, heaps, labels, np.flatnonzero(heaps.heap_indices >= 0))


def find_nearest_pairs(space: Space, rows: Ints, k: int, labels: Ints | None = None) -> Pairs:
    """For each of the distinct `rows`, find its k smallest pairs to other labels, maximum first."""
    heaps = Heaps.create_per_row(space.n, rows, k)
    labels = np.arange(space.n) if labels is None else labels
    if len(rows) <= MAX_SCAN_QUERY_COUNT and space.n > 10 * MAX_SCAN_QUERY_COUNT:
        scan_into_heaps(space, heaps, labels, rows)
    else:
        fill_heaps(space, heaps, labels)
    return heaps.pairs.reshape(-1, k)


def unpack_neighbors(pairs: Pairs, rows: Ints) -> tuple[Ints, Floats]:
    """Return neighbor indices and lengths, nearest first. ``pairs[i]`` belongs to ``rows[i]``."""
    pairs = np.sort(pairs, axis=1)
    u, v = unpack_endpoints(pairs)
    return u + v - rows[:, None], pairs.real.copy()


def iter_pairs_within_radius(space: Space, radius: float, first_row: int = 0) -> Iterator[Pairs]:
    """Yield, in batches and once each, the pairs with length <= `radius` and larger index >=
    `first_row`.
    """
    rows = np.arange(first_row, space.n)
    all_rows = np.arange(space.n)
    bound = complex(radius, np.inf)
    if (first_row and len(rows) <= MAX_SCAN_QUERY_COUNT) or not space.tree:
        heaps = Heaps.create_empty(space.n, rows, np.zeros_like(rows), np.ones(1, np.int64))
        heaps.pairs[:] = bound
        for u, v, lengths in iter_candidate_pairs(space, heaps, all_rows, rows):
            yield pack_pairs(u, v, lengths)[lengths <= radius]
        return
    capacity = 16
    while len(rows):  # a row whose heap fills up is searched again with a larger capacity
        overflow_rows = []
        for batch in np.array_split(
            rows, min(len(rows), 1 + len(rows) * capacity // _MAX_BUFFERED_PAIRS)
        ):
            heaps = Heaps.create_per_row(space.n, batch, capacity)
            heaps.pairs[:] = bound
            space.tree.fill_heaps(heaps, all_rows)
            full_mask = heaps.get_max_pairs(batch).imag < np.inf
            overflow_rows.append(batch[full_mask])
            pairs = heaps.pairs.reshape(-1, capacity)
            batch_index, slot = np.nonzero((pairs.imag < np.inf) & ~full_mask[:, None])
            yield pairs[batch_index, slot][
                unpack_endpoints(pairs[batch_index, slot])[1] == batch[batch_index]
            ]
        rows = np.concatenate(overflow_rows)
        capacity = 4 * capacity
