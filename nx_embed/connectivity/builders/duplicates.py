"""Finds repeated rows, which would fill each other's neighbor lists."""

import numpy as np
from scipy import sparse

from nx_embed.arrays import Ints
from nx_embed.connectivity.builders.points import Points
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.vector_space import VectorSpace


def label_duplicates(points: Points) -> Ints:
    """Return a label for each row, shared by its copies. Copies are adjacent in any projection."""
    space = points.space
    rows = space.points if isinstance(space, VectorSpace) else points.rows
    rng = np.random.default_rng(0)
    if points.metric == "nan_euclidean" and not sparse.issparse(rows):
        rows = np.nan_to_num(rows, nan=rng.random())
    keys = rows @ rng.uniform(1, 2, rows.shape[1])
    if isinstance(space, VectorSpace):
        keys /= space.norms
    order = np.argsort(keys, kind="stable")
    candidates = np.flatnonzero(np.isclose(keys[order[:-1]], keys[order[1:]], 1e-9, 0))
    u = order[candidates]
    v = order[candidates + 1]
    # An empty row is at a positive distance even from itself.
    copy_mask = space.compute_lengths(u, v) <= space.compute_lengths(u, u)
    return Edges.from_pairs(
        space.n, u[copy_mask], v[copy_mask], np.zeros(copy_mask.sum())
    ).component_labels
