"""Keeps a few far rows from shrinking the rest of a drawing of vectors."""

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.vector_distances import estimate_bulk_radius

_CONFIG = DEFAULT_CONFIG.vectors
_TIE_TOLERANCE = 1e-3  # relative error of the pivot distances


def mark_outliers(edges: Edges, distances: Floats) -> Bools:
    """Return a mask of the rows whose neighbors say nothing about where they belong.

    Such a row has a neighbor farther away than the bulk is wide, or has no neighbor nearer than
    the pivots are, as for an empty document.
    """
    outlier_mask = np.zeros(edges.n, bool)
    if edges.n * _CONFIG.tail_fraction <= 1:
        return outlier_mask
    indptr, _, lengths = edges.adjacency
    rows = np.flatnonzero(edges.degrees)
    min_lengths = np.minimum.reduceat(lengths, indptr[rows])
    typical_distances = np.median(distances[: _CONFIG.outlier_pivot_count], axis=0)
    outlier_mask[rows] = min_lengths >= (1 - _TIE_TOLERANCE) * typical_distances[rows]
    long_mask = edges.values > _CONFIG.outlier_distance * estimate_bulk_radius(distances)
    u = edges.u[long_mask]
    v = edges.v[long_mask]
    outlier_mask[np.where(typical_distances[u] > typical_distances[v], u, v)] = True
    return outlier_mask & (2 * outlier_mask.sum() < edges.n)


def place_outliers(points: Floats, nearest_points: Floats, distances: Floats) -> Floats:
    """Return positions just outside `points`, in the direction of each of `nearest_points`.

    The margin increases with the rank of an outlier's distance in `distances`.
    """
    half_extents = np.ptp(points, axis=0) / 2
    center = points.min(axis=0) + half_extents
    directions = nearest_points - center
    directions[~directions.any(axis=1), 0] = 1
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    box_radii = 1 / (np.abs(directions) / np.maximum(half_extents, 1e-9)).max(axis=1)
    radii = np.minimum(box_radii, np.linalg.norm(points - center, axis=1).max())
    ranks = np.argsort(np.argsort(distances)) / len(distances)
    margins = _CONFIG.outlier_margin * 2 * half_extents.max() * (1 + ranks)
    return center + directions * (radii + margins)[:, None]


def close_outer_gaps(points: Floats) -> Floats:
    """Return `points` with the empty bands between the bulk and the outermost rows narrowed."""
    tail_count = int(_CONFIG.tail_fraction * len(points))
    order = np.argsort(points, axis=0)
    coordinates = np.take_along_axis(points, order, axis=0)
    bulk_width = (coordinates[-1 - tail_count] - coordinates[tail_count]).max()
    if not (tail_count and bulk_width):
        return points
    gaps = np.diff(coordinates, axis=0, prepend=coordinates[:1])
    max_total = _CONFIG.max_outer_gap * bulk_width
    for tail_gaps in gaps[: 1 + tail_count], gaps[-tail_count:]:
        excess = np.maximum(tail_gaps - _CONFIG.min_gap * bulk_width, 0)
        tail_gaps -= excess * (1 - max_total / np.maximum(excess.sum(axis=0), max_total))
    closed_points = np.empty_like(points)
    np.put_along_axis(closed_points, order, np.cumsum(gaps, axis=0), axis=0)
    return closed_points - closed_points.mean(axis=0)
