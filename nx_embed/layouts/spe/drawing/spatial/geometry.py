"""Measurements of a drawing's nodes and edges. 2D points are complex numbers."""

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.linalg.geometry import ComplexPoints, find_crossings
from nx_embed.neighbors.euclidean import NearestPoints


def convert_to_complex(points: Floats) -> ComplexPoints:
    return points[..., 0] + 1j * points[..., 1]


def convert_to_real(points: ComplexPoints) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def compute_segment_distances(
    points: ComplexPoints, tails: ComplexPoints, heads: ComplexPoints
) -> Floats:
    """The distance from each point to the segment between a tail and a head."""
    directions = heads - tails
    offsets = points - tails
    return np.abs(offsets - np.clip((offsets * (1 / (directions + 1e-30))).real, 0, 1) * directions)


def count_edge_crossings(edges: Edges, points: ComplexPoints, stride: int = 1) -> Ints:
    """Count the edges that cross every `stride`-th edge. The last axis of `points` is the node."""
    tails = points[..., edges.u]
    heads = points[..., edges.v]
    sample = (..., slice(None, None, stride), None)
    crossing_mask = find_crossings(
        tails[sample], heads[sample], tails[..., None, :], heads[..., None, :]
    )
    return np.count_nonzero(crossing_mask, axis=-1)


def compute_marker_radius(points: ComplexPoints) -> Floats:
    """Return the radius at which markers cover `marker_area_fraction` of the drawing's square."""
    max_radius = np.abs(points - points.mean(axis=-1, keepdims=True)).max(axis=-1)
    width = np.maximum(np.ptp(points.real, axis=-1), np.ptp(points.imag, axis=-1))
    area_fraction = DEFAULT_CONFIG.marker_area_fraction
    return (width / 2 + max_radius) * np.sqrt(area_fraction / np.pi / points.shape[-1])


def compute_nearest_distances(points: Floats) -> Floats:
    """Return the distance from each of the real `points` to the nearest other."""
    return NearestPoints(points).find_neighbors(np.arange(len(points)), 1)[1][:, 0]


def build_non_incidence_mask(edges: Edges, rows: Ints) -> Bools:
    """Return a (rows, edges) mask that is True where the edge is not incident to the node."""
    return (rows[:, None] != edges.u) & (rows[:, None] != edges.v)
