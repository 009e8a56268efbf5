"""Merges nodes whose positions differ only by an iterative eigensolver's error."""

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.driver.coincident import snap_coincident
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.eigen import Eigenpairs

_SOLVER_TOLERANCE = 1e-6  # relative to the layout width
_MAX_RELATIVE_SHIFT = 0.1  # of a node's RMS edge length; spares the ends of a long path


def denoise_eigenvectors(edges: Edges, eigenpairs: Eigenpairs) -> Floats:
    """Return the eigenvectors with twins and symmetric nodes merged, for the driver to separate."""
    points = eigenpairs.vectors
    if eigenpairs.solver == "dense":
        return points
    width = max(np.ptp(axis) for axis in points.T)
    shifts = (snap_coincident(points, _SOLVER_TOLERANCE * width) - points) / width
    if not shifts.any():
        return points
    weights = np.abs(edges.values) / np.abs(edges.values).max()
    squared_lengths = weights * edges.compute_lengths(points / width) ** 2
    squared_shifts = (shifts**2).sum(axis=1) * edges.sum_per_node(weights, weights)
    accept_mask = squared_shifts < _MAX_RELATIVE_SHIFT**2 * edges.sum_per_node(
        squared_lengths, squared_lengths
    )
    return points + width * shifts * accept_mask[:, None]
