"""Draws edges: their width and opacity, their direction, and loops."""

from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.plot.render import curves
from nx_embed.plot.render.collections import Lines, Polygons, add_artist, set_changed_properties
from nx_embed.plot.render.curves import Complexes, convert_to_complex, convert_to_real
from nx_embed.plot.render.view import View
from nx_embed.plot.style.edges import apply_emphasis
from nx_embed.plot.style.records import EdgeStyle
from nx_embed.plot.style.theme import FADED_OPACITY

MAX_VECTOR_EDGE_COUNT = 10_000  # more edges are rasterized
DASH_PATTERN = 0, (2.5, 1.8)
_MAX_ROUTED_DENSITY = 5  # edges per node
_MAX_ROUTED_EDGE_COUNTS = 120, 500  # the range of the limit that this density gives
_MAX_ROUTED_NODE_COUNT = 500
_PASSING_OPACITY = 0.35  # factor for an edge with neither end in view
_UNWEIGHTED_OPACITY = 0.65
_COLORED_OPACITY_EXPONENT = 0.25  # nearly opaque, so that a line matches its legend or color bar
_DEPTH_FADE = 0.75
_MAX_CURVED_LENGTH = 120  # longer parallel edges are no farther apart
_VIEW_PADDING = 30  # a curve or loop may be visible although its chord is not


class Strokes(NamedTuple):
    """The edges in view, by their `indices`. `coverage` is their area over the axes' area.

    `spans` has the first and last fraction of each edge that is in view.
    """

    indices: Ints
    base_width: float
    widths: Floats
    opacities: Floats
    coverage: float
    spans: Floats


class EdgeGeometry(NamedTuple):
    """For label placement: points on the visible part of edges `indices`, and arrowhead centers."""

    indices: Ints
    samples: Complexes
    arrow_centers: Complexes


def compute_strokes(view: View, edges: EdgeStyle) -> Strokes:
    indices: Ints = np.arange(len(edges.tails))
    spans = np.broadcast_to([0.0, 1.0], (len(indices), 2))
    centers = convert_to_complex(view.centers)
    chords = centers.take(edges.tails) - centers.take(edges.heads)
    lengths = np.sqrt(chords.real**2 + chords.imag**2)
    if not view.visible_mask.all():
        endpoints = view.centers[edges.tails], view.centers[edges.heads]
        padding = _VIEW_PADDING * (len(indices) <= MAX_VECTOR_EDGE_COUNT)
        entries, exits = curves.clip_segments(*endpoints, view.low - padding, view.high + padding)
        indices = np.flatnonzero(entries <= exits)
        spans = np.column_stack([entries[indices], exits[indices]])
        lengths = lengths[indices] * (spans[:, 1] - spans[:, 0])
    count = len(indices)
    base_width = float(np.clip(view.side_length**0.5 / 5.2 * max(count, 1) ** -0.27, 0.3, 1.4))
    widths = np.full(count, base_width)
    opacities = np.full(count, _UNWEIGHTED_OPACITY)
    if edges.widths is not None:
        widths, opacities = apply_emphasis(base_width, edges.widths.emphasis[indices])
    if not view.visible_mask.all():
        attached_mask = view.visible_mask[edges.tails] | view.visible_mask[edges.heads]
        opacities *= np.where(attached_mask[indices] | ~attached_mask.any(), 1, _PASSING_OPACITY)
    coverage = float((lengths * widths * opacities).sum() / view.side_length**2)
    if view.depths is not None:
        depths = (view.depths[edges.tails[indices]] + view.depths[edges.heads[indices]]) / 2
        opacities = np.minimum(1.3 * opacities, 1) * (1 - _DEPTH_FADE * depths)
    return Strokes(indices, base_width, widths, opacities, coverage, spans)


def select_strokes(strokes: Strokes, selection: Any) -> Strokes:
    return strokes._replace(
        indices=strokes.indices[selection],
        widths=strokes.widths[selection],
        opacities=strokes.opacities[selection],
        spans=strokes.spans[selection],
    )


def sample_edges(view: View, edges: EdgeStyle, strokes: Strokes) -> EdgeGeometry:
    """Return the geometry of `strokes` as straight lines."""
    centers = convert_to_complex(view.centers)
    endpoints = centers[edges.tails[strokes.indices]], centers[edges.heads[strokes.indices]]
    bends = np.zeros((len(strokes.indices), 2))
    samples = curves.sample_curves(*endpoints, bends, _spread_fractions(*strokes.spans.T))
    return EdgeGeometry(strokes.indices, samples, np.zeros(0, complex))


def sample_edge_loops(
    view: View, edges: EdgeStyle, indices: Ints, radii: Floats, t: Floats
) -> Complexes:
    """Return the points at fractions `t` of the self-loops `indices`."""
    centers = convert_to_complex(view.centers)
    rows = edges.tails[indices]
    other_mask = (edges.tails != edges.heads) & (len(edges.tails) <= MAX_VECTOR_EDGE_COUNT)
    endpoints = edges.tails[other_mask], edges.heads[other_mask]
    directions = curves.choose_loop_directions(centers, *endpoints, rows)
    return curves.sample_loops(centers[rows], radii[rows], directions, edges.curvatures[indices], t)


def _spread_fractions(first: Floats, last: Floats) -> Floats:
    return first[:, None] + (last - first)[:, None] * np.linspace(0, 1, curves.SAMPLE_COUNT)


class EdgeLayer:
    """The vector edges: a collection of lines, and one of arrowheads if they are directed."""

    def __init__(self, ax: Any, edges: EdgeStyle, *, avoids_nodes: bool, rasterized: bool) -> None:
        self._edges = edges
        self._avoids_nodes = avoids_nodes
        self._properties: dict[str, Any] = {}
        options = {"snap": False, "rasterized": rasterized}
        self._lines = add_artist(ax, Lines([], zorder=1, capstyle="butt", **options))
        if edges.directed:
            self._arrowheads = add_artist(ax, Polygons([], linewidths=0, zorder=2, **options))

    def update(
        self, view: View, strokes: Strokes, radii: Floats, max_coverage: float
    ) -> EdgeGeometry:
        """Draw `strokes`, with less opacity once they cover more than `max_coverage`."""
        edges = self._edges
        priorities = [strokes.widths]  # highest weight on top
        if edges.highlight_mask is not None:
            priorities.append(edges.highlight_mask[strokes.indices].astype(float))
        strokes = select_strokes(strokes, np.lexsort(priorities))
        indices = strokes.indices
        widths, colors = self._compute_widths_and_colors(view, strokes, max_coverage)
        centers = convert_to_complex(view.centers)
        tails = edges.tails[indices]
        heads = edges.heads[indices]
        loop_mask = tails == heads
        bends = self._compute_bends(view, indices, radii, widths)

        def sample(t: Floats) -> Complexes:
            samples = curves.sample_curves(centers[tails], centers[heads], bends, t)
            if loop_mask.any():
                loop_indices = indices[loop_mask]
                samples[loop_mask] = sample_edge_loops(
                    view, edges, loop_indices, radii, t[loop_mask]
                )
            return samples

        samples = sample(_spread_fractions(*strokes.spans.T))
        ends: Floats = np.ones(len(indices))
        arrow_centers: Complexes = np.zeros(0, complex)
        if edges.directed:
            curve_points = sample(_spread_fractions(np.zeros(len(indices)), ends))
            tip_fractions, base_fractions, lengths = _locate_arrowheads(
                curve_points, heads, radii, widths, strokes.base_width, loop_mask
            )
            tips, bases = sample(np.column_stack([tip_fractions, base_fractions])).T
            outlines = curves.create_arrowheads(tips, bases, lengths)
            arrow_colors = colors ** [1, 1, 1, 0.7]
            self._arrowheads.set_verts(view.convert_to_data(convert_to_real(outlines)))
            self._arrowheads.set_facecolor(view.adapt_to_format(arrow_colors))
            arrow_centers = outlines.mean(axis=1)
            ends = base_fractions
        paths = convert_to_real(sample(_spread_fractions(np.zeros(len(indices)), ends)))
        paths = view.convert_to_data(paths)
        if not edges.directed:  # exact, despite the round trip through display coordinates
            paths[~loop_mask, 0] = view.data_points[tails[~loop_mask]]
            paths[~loop_mask, -1] = view.data_points[heads[~loop_mask]]
        steps = np.where(loop_mask | bends.any(axis=1), 1, curves.SAMPLE_COUNT - 1)
        self._lines.set_segments([path[::step] for path, step in zip(paths, steps, strict=True)])
        self._set_line_style(indices, widths, view.adapt_to_format(colors))
        return EdgeGeometry(indices, samples, arrow_centers)

    def _set_line_style(self, indices: Ints, widths: Floats, colors: Floats) -> None:
        dashed_mask = self._edges.dashed_mask if len(indices) else None
        if dashed_mask is not None:
            self._lines.set_linestyle("solid")  # matplotlib pairs each style with each width
        set_changed_properties(
            self._lines, self._properties, linewidth=widths if len(widths) else 0, color=colors
        )
        if dashed_mask is not None:
            styles = [DASH_PATTERN if is_dashed else "solid" for is_dashed in dashed_mask[indices]]
            self._lines.set_linestyle(styles)

    def _compute_widths_and_colors(
        self, view: View, strokes: Strokes, max_coverage: float
    ) -> tuple[Floats, Floats]:
        edges = self._edges
        widths = strokes.widths
        opacities = strokes.opacities
        if (edges.colors.title or edges.colors.color_bar) and view.depths is None:
            opacities = opacities**_COLORED_OPACITY_EXPONENT
        emphasis: Any = 0 if edges.widths is None else edges.widths.emphasis[strokes.indices]
        coverage_ratio = max(strokes.coverage / max_coverage, 1)
        opacities = np.maximum(opacities / np.power(coverage_ratio, 0.6 * (1 - emphasis)), 0.02)
        if edges.highlight_mask is not None:
            highlight_mask = edges.highlight_mask[strokes.indices]
            highlight_widths = 1.3 * widths + min(1, 10 / np.sqrt(highlight_mask.sum() + 1))
            widths = np.where(highlight_mask, highlight_widths, widths)
            opacities = np.where(highlight_mask, 1, 1.4 * FADED_OPACITY * opacities)
        colors = view.get_palette(edges.colors)[edges.colors.indices[strokes.indices]]
        colors[:, 3] *= opacities
        return widths, colors

    def _compute_bends(self, view: View, indices: Ints, radii: Floats, widths: Floats) -> Floats:
        edges = self._edges
        centers = convert_to_complex(view.centers)
        endpoints = edges.tails[indices], edges.heads[indices]
        lengths = abs(centers[endpoints[0]] - centers[endpoints[1]])
        bends = separate_parallel_edges(edges.curvatures[indices], lengths)
        is_readable = view.depths is None and is_readable_by_edge(view.visible_count, len(indices))
        if not (self._avoids_nodes and is_readable):
            return bends
        obstacle_rows = np.flatnonzero(view.visible_mask & (radii > 0))
        bounds = view.low, view.high
        return curves.bend_around_nodes(
            centers, radii, obstacle_rows, endpoints, bends, widths, bounds
        )


def separate_parallel_edges(curvatures: Floats, lengths: Floats) -> Floats:
    """Return each edge's two offsets for `sample_curves`. These and `lengths` are in points."""
    return np.outer(curvatures * lengths.clip(max=_MAX_CURVED_LENGTH), [1, 1])


def is_readable_by_edge(node_count: int, edge_count: int) -> bool:
    """Return whether a reader can follow single edges. In a dense graph, curves add clutter."""
    max_edge_count = np.clip(_MAX_ROUTED_DENSITY * node_count, *_MAX_ROUTED_EDGE_COUNTS)
    return bool(0 < edge_count <= max_edge_count and node_count <= _MAX_ROUTED_NODE_COUNT)


def _locate_arrowheads(
    curve_points: Complexes,
    heads: Ints,
    radii: Floats,
    widths: Floats,
    base_width: float,
    loop_mask: Any,
) -> tuple[Floats, Floats, Floats]:
    """Return the fraction of each edge at its arrowhead's tip and notch, and the head's length."""
    steps = np.maximum(abs(np.diff(curve_points[:, ::-1], axis=1)), 1e-9)
    distances = np.cumsum(steps, axis=1)  # from the head
    edge_lengths = distances[:, -1]
    # Offset arrowheads from a node of high in-degree, so that they do not overlap.
    hub_radii = np.bincount(heads)[heads] * 0.4 * base_width**0.7
    tip_distances = np.maximum(radii[heads], np.minimum(hub_radii, 0.4 * edge_lengths)) * ~loop_mask
    lengths = np.minimum(2 + 4 * widths**0.7, 2.5 + 3 * radii[heads] + 2 * widths)
    lengths = np.minimum(lengths, edge_lengths / np.where(loop_mask, 4.5, 2))

    def find_fractions(targets: Floats) -> Floats:
        covered_steps = np.clip((targets[:, None] - distances) / steps + 1, 0, 1)
        return 1 - covered_steps.mean(axis=1)

    notch_distances = tip_distances + curves.ARROW_NOTCH * lengths
    return find_fractions(tip_distances), find_fractions(notch_distances), lengths
