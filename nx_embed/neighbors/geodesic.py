"""Distances along a neighbor graph, for data whose other distances are unknown."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.space import Space
from nx_embed.paths import compute_path_lengths


class GeodesicSpace(Space):
    """Shortest path lengths. They are infinite between components."""

    def __init__(self, edges: Edges) -> None:
        self.n = edges.n
        self._edges = edges

    def compute_lengths(self, u: Ints, v: Ints) -> Floats:
        sources, source_indices = np.unique(np.minimum(u, v), return_inverse=True)
        return compute_path_lengths(self._edges, sources)[source_indices, np.maximum(u, v)]

    def compute_block(self, rows: Ints, columns: Ints) -> Floats:
        return compute_path_lengths(self._edges, rows)[:, columns]
