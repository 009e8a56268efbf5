"""Borůvka's minimum spanning forest over all pairs of points, without enumerating the pairs."""

import numpy as np

from nx_embed.arrays import Ints
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.order import (
    SENTINEL_PAIR,
    Heaps,
    Pairs,
    pack_pairs,
    sort_unique_pairs,
    unpack_endpoints,
)
from nx_embed.neighbors.queries import fill_heaps
from nx_embed.neighbors.scan import scan_into_heaps
from nx_embed.neighbors.space import Space

_SAMPLE_QUERY_COUNT = 1000  # query points per sampled round, divided among the components


def find_connecting_pairs(
    space: Space, labels: Ints, excluded_edges: Edges | None = None, *, sampled: bool = False
) -> Pairs:
    """Return the shortest pairs that connect the components in `labels`, skipping `excluded_edges`.

    If `sampled`, only a sample of each large component is queried, so the pairs may not be the
    shortest.
    """
    pair_batches = [np.zeros(0, np.complex128)]
    excluded_pairs = (
        pair_batches[0]
        if excluded_edges is None
        else pack_pairs(excluded_edges.u, excluded_edges.v, excluded_edges.values)
    )
    while labels.any():
        sizes = np.bincount(labels)
        endpoint_labels = labels[np.stack(unpack_endpoints(excluded_pairs))]
        excluded_counts = np.bincount(
            endpoint_labels[:, endpoint_labels[0] != endpoint_labels[1]].ravel(),
            minlength=len(sizes),
        )
        largest_label = sizes.argmax()  # needs no query: the other components find its edges
        rows = np.flatnonzero(labels != largest_label)
        if sampled:
            rows = rows[np.argsort(labels[rows], kind="stable")]
            ranks = np.arange(len(rows)) - np.searchsorted(labels[rows], labels[rows])
            rows = rows[ranks % (1 + sizes[labels[rows]] * len(sizes) // _SAMPLE_QUERY_COUNT) == 0]
        heap_indices = labels[rows] - (labels[rows] > largest_label)
        heaps = Heaps.create_empty(
            space.n, rows, heap_indices, np.delete(excluded_counts, largest_label) + 1
        )
        if sampled and len(rows) <= 2 * _SAMPLE_QUERY_COUNT:
            scan_into_heaps(space, heaps, labels, rows)
        else:
            fill_heaps(space, heaps, labels)
        candidates = np.where(
            np.isin(heaps.pairs.imag, excluded_pairs.imag), SENTINEL_PAIR, heaps.pairs
        )
        shortest = np.minimum.reduceat(candidates, heaps.starts[:-1])
        if (shortest == SENTINEL_PAIR).all():
            break
        pair_batches.append(sort_unique_pairs(shortest[shortest != SENTINEL_PAIR]))
        u, v = unpack_endpoints(pair_batches[-1])
        contracted_edges = Edges.from_pairs(len(sizes), labels[u], labels[v], pair_batches[-1].real)
        labels = contracted_edges.component_labels[labels]
    return np.concatenate(pair_batches)
