"""Computes the page's positions, marker sizes and edge curves, which hold at every zoom."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.plot.canvas import project_to_plane
from nx_embed.plot.style.records import Style

# The canvas size, in points, for which edges are bent and the axes of a layered layout are scaled.
_REFERENCE_SIZE = np.array([560.0, 400.0])
_MAX_STRETCH = 6  # of one axis of a layered layout, relative to the other
_MAX_REFERENCE_DIAMETER = 32  # above the drawn maximum, since the canvas may be smaller
_MAX_INSIDE_LABEL_LENGTH = 3
_REFERENCE_LINE_WIDTH = 1.0


class Geometry(NamedTuple):
    """`points` are ``(style.points - center) * factors``: centered on 0, with a span of at most 1.

    `diameters` are in points, or in multiples of the automatic diameter if sizes are relative.
    `spacing` is the automatic diameter at which markers touch, in the units of `points`.
    `node_spacings` has it for each node, in a layered layout without sizes.
    `bends` has each edge's two offsets for `sample_curves`, as fractions of its length, or for a
    self-loop its rank in both columns.
    """

    points: Floats
    center: Floats
    factors: Floats
    diameters: Floats | None
    spacing: float
    node_spacings: Floats | None
    bends: Floats


def compute_geometry(style: Style) -> Geometry:
    from nx_embed.plot.render import nodes

    points = project_to_plane(style.points)
    corners = np.array([points.min(axis=0), points.max(axis=0)] if len(points) else [[0, 0]] * 2)
    center = corners.mean(axis=0)
    extent = np.ptp(corners, axis=0)
    factors = np.ones(2)
    if style.is_layered and extent.all():
        factors = _REFERENCE_SIZE / extent
        factors = np.minimum(factors, _MAX_STRETCH * factors.min())
    factors = factors / ((factors * extent).max() or 1)
    points = (points - center) * factors

    sizes = style.node_style.sizes
    diameters = nodes.compute_relative_diameters(sizes)
    if sizes is not None and not sizes.is_relative:
        diameters = np.sqrt(sizes.values)
    spacing = 1.0
    node_spacings = None
    if 1 < len(points) <= nodes.MAX_VECTOR_MARKER_COUNT:
        spacing = nodes.measure_spacing(points, style)
        if style.is_layered and sizes is None:
            node_spacings = nodes.measure_node_spacings(points, style).astype(np.float32)
    bends = np.outer(style.edge_style.curvatures, [1, 1])
    geometry = Geometry(points, center, factors, diameters, spacing, node_spacings, bends)
    return geometry._replace(bends=_bend_edges(style, geometry)) if extent.any() else geometry


def _bend_edges(style: Style, geometry: Geometry) -> Floats:
    """Return bends that suit a canvas of about the reference size or larger."""
    from nx_embed.plot.render import lines
    from nx_embed.plot.render.curves import bend_around_nodes, convert_to_complex

    n = len(geometry.points)
    edges = style.edge_style
    is_readable = lines.is_readable_by_edge(n, len(edges.tails))
    if not (is_readable or edges.curvatures.any()):
        return geometry.bends
    scale = 1 / (np.ptp(geometry.points, axis=0) / _REFERENCE_SIZE).max()
    centers = convert_to_complex(scale * geometry.points)
    lengths = abs(centers[edges.tails] - centers[edges.heads])
    indices = np.flatnonzero(lengths)
    offsets = lines.separate_parallel_edges(edges.curvatures[indices], lengths[indices])
    if is_readable and len(indices):
        radii = _estimate_diameters(style, geometry, scale) / 2
        bounds = -0.55 * _REFERENCE_SIZE, 0.55 * _REFERENCE_SIZE
        endpoints = edges.tails[indices], edges.heads[indices]
        widths = np.full(len(indices), _REFERENCE_LINE_WIDTH)
        offsets = bend_around_nodes(
            centers, radii, np.arange(n), endpoints, offsets, widths, bounds
        )
    bends = geometry.bends.copy()
    bends[indices] = offsets / lengths[indices, None]
    return bends


def _estimate_diameters(style: Style, geometry: Geometry, scale: float) -> Floats:
    """Return the markers' diameters, where a unit of ``geometry.points`` is `scale` points."""
    from nx_embed.plot.render import nodes

    n = len(geometry.points)
    diameters = np.ones(n) if geometry.diameters is None else geometry.diameters
    if style.node_style.sizes is not None and not style.node_style.sizes.is_relative:
        return diameters
    nominal = nodes.compute_uniform_diameter(np.sqrt(_REFERENCE_SIZE.prod()), n)
    nominal = min(nominal, _MAX_REFERENCE_DIAMETER)
    if max(map(len, style.node_style.labels.texts)) > _MAX_INSIDE_LABEL_LENGTH:
        nominal *= nodes.LABELED_MARKER_SCALE
    spacing = scale * geometry.spacing
    return diameters * nodes.limit_diameter(nominal, spacing, is_layered=style.is_layered)
