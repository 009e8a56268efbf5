"""The packing margin that a structure preserving drawing needs."""

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.neighbors.ranking import find_degree_neighbors


def compute_packing_radii(edges: Edges, points: Floats) -> Floats:
    """Return each node's minimum distance to other components that preserves its recall."""
    nearest = find_degree_neighbors(edges, points)
    degrees = edges.degrees
    # In an inexact drawing, cap the radii so that hubs do not inflate the packing margin.
    is_exact = (nearest.hit_counts == degrees).all()
    return (
        nearest.radii
        if is_exact
        else np.minimum(
            nearest.radii, np.quantile(nearest.radii, DEFAULT_CONFIG.packing_radius_quantile)
        )
    )
