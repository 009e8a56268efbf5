"""Reads weights that rank each node's edges, from either a weight or a length attribute."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph, GraphLike, read_weights_or_lengths


def read_ranking_weights(
    G: GraphLike, weight: Hashable | None, length: Hashable | None
) -> tuple[Graph, bool]:
    """Return a graph of signed weights, and whether they were computed as inverse lengths."""
    graph, are_lengths = read_weights_or_lengths(G, weight, length)
    return replace(graph, edges=invert_lengths(graph.edges)) if are_lengths else graph, are_lengths


def invert_lengths(edges: Edges) -> Edges:
    """Return weights in the reverse order of the lengths. A zero length gets the largest weight."""
    lengths = edges.values
    min_length = lengths.min(initial=np.inf, where=lengths > 0) if lengths.any() else 1.0
    return edges.with_values(min_length / np.maximum(lengths, min_length / 2))
