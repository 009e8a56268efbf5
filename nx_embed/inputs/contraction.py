"""Contraction of zero-length edges: nodes that coincide are merged into one."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges

_ZERO_LENGTH_TOLERANCE = 1e-7  # relative to the median length; about sqrt(machine epsilon)


class Contraction(NamedTuple):
    """A contracted graph, in which node i is merged into node ``labels[i]``.

    For each merged node, `representatives` holds its first original node and `counts` their number.
    """

    edges: Edges
    labels: Ints
    representatives: Ints
    counts: Floats


def contract_zero_edges(edges: Edges) -> Contraction:
    """Contract the edges whose length is zero up to rounding error."""
    lengths = edges.values
    zero_mask = lengths <= _ZERO_LENGTH_TOLERANCE * lengths.max()
    if zero_mask.any() and not zero_mask.all():
        # Use the median, so that one huge length does not put typical lengths below the tolerance.
        zero_mask = lengths <= _ZERO_LENGTH_TOLERANCE * np.quantile(
            lengths[lengths > 0], 0.5, method="lower"
        )
    if zero_mask.any():
        labels = edges.select_subset(zero_mask).component_labels
        _, representatives, counts = np.unique(labels, return_index=True, return_counts=True)
        merged_edges = Edges.from_pairs(
            len(representatives), labels[edges.u], labels[edges.v], lengths
        )
        return Contraction(merged_edges, labels, representatives, counts.astype(np.float64))
    return Contraction(edges, np.arange(edges.n), np.arange(edges.n), np.ones(edges.n))
