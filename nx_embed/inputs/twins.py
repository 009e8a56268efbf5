"""Twins: nodes with identical neighborhoods, which are structurally indistinguishable."""

import numpy as np

from nx_embed.arrays import Ints
from nx_embed.inputs.edges import Edges


def find_twin_classes(edges: Edges, *, adjacent: bool = False) -> Ints:
    """Return a label for each node, shared by nodes with the same neighbors and edge weights.

    If `adjacent`, twins must also be adjacent to each other, and weights are ignored. An isolated
    node has no twin. Neighborhoods are compared by a 64-bit hash.
    """
    node_hashes = np.random.default_rng(0).integers(2**64, size=edges.n, dtype=np.uint64)
    weight_bits = np.zeros(1, np.uint64) if adjacent else edges.values.view(np.uint64)
    factors = (weight_bits ^ (weight_bits >> np.uint64(32))) * np.uint64(2) + np.uint64(1)
    neighborhood_hashes = np.where(adjacent | (edges.degrees == 0), node_hashes, np.uint64(0))
    np.add.at(neighborhood_hashes, edges.u, node_hashes[edges.v] * factors)
    np.add.at(neighborhood_hashes, edges.v, node_hashes[edges.u] * factors)
    return np.unique(neighborhood_hashes, return_inverse=True)[1].astype(np.int32)
