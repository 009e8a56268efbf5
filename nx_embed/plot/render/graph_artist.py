"""The artist that owns a drawing, and updates its parts whenever the view changes."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist

from nx_embed.arrays import Floats
from nx_embed.plot.canvas import run_layout_engine
from nx_embed.plot.render import axes, legend, lines, nodes
from nx_embed.plot.render.bitmap import BitmapArtist
from nx_embed.plot.render.collections import add_artist
from nx_embed.plot.render.curves import compute_loop_radii
from nx_embed.plot.render.labels import LabelLayer, NodeLabels
from nx_embed.plot.render.view import (
    View,
    create_view,
    is_3d,
    select_coordinates,
    select_themes,
    supports_transparency,
)
from nx_embed.plot.style.records import Colors, Style

_SIZE_TOLERANCE = 0.25  # in points; a layout engine moves the axes slightly on every draw
_MAX_SAMPLED_EDGE_COUNT = 1000  # of the rasterized edges, for label placement
_MIN_FOREGROUND_DIAMETER = 1.9
_MAX_DIAGNOSTIC_DIAMETER = 7
_MAX_ENLARGED_MARKER_COUNT = 200
_AXIS_FONT_SIZE = 9


class RenderOptions(NamedTuple):
    """How to render a style.

    A diagnostic plot has small markers, straight edges and its legend below. Edges fade once they
    cover more than `max_coverage` of the axes.
    If `edges_in_front`, markers that are numerous enough to hide the edges go behind them.
    """

    rasterized: bool | None = None
    is_diagnostic: bool = False
    max_coverage: float = 0.08
    edges_in_front: bool = False


class _Metrics(NamedTuple):
    view: View
    strokes: lines.Strokes
    diameters: Floats
    labels: NodeLabels
    inside_font_size: float | None


class _LateArtists(Artist):  # type: ignore[misc]
    """Draws the artists that were created during this draw, which the axes have not listed."""

    zorder = 5

    def __init__(self) -> None:
        super().__init__()
        self.artists: list[Any] = []

    def draw(self, renderer: Any) -> None:
        while self.artists:
            self.artists.pop().draw(renderer)


class GraphArtist(Artist):  # type: ignore[misc]
    """Adds a drawing to `ax`. It is drawn first, so that it can update the other artists."""

    zorder = -np.inf

    def __init__(self, ax: Any, style: Style, options: RenderOptions) -> None:
        super().__init__()
        # The nodes are the user's objects, which a pickled figure should not need.
        style = style._replace(nodes=(), points=select_coordinates(ax, style.points))
        if is_3d(ax):
            style = style._replace(layer_axis=None)
        self._style = style
        self._options = options
        self._leaves, self._parents = nodes.find_leaf_parents(style)
        add_artist(ax, self)
        axes.hide_frame(ax, style.layer_axis)
        self._bitmap = add_artist(ax, BitmapArtist())
        self._edges = lines.EdgeLayer(
            ax,
            style.edge_style,
            avoids_nodes=not options.is_diagnostic,
            rasterized=bool(options.rasterized),
        )
        self._markers = nodes.MarkerLayer(ax, style.node_style.shapes, zorder=3)
        self._front_markers = nodes.MarkerLayer(ax, style.node_style.shapes, 3.5, gid="front")
        self._labels = LabelLayer(ax, style)
        self._late_artists = add_artist(ax, _LateArtists())
        self._legend = legend.LegendLocator(ax, style.font_size, force_below=options.is_diagnostic)
        self._color_bars = [
            (
                axes.add_color_bar(
                    ax, colors, colors.color_bar, style.font_size or _AXIS_FONT_SIZE
                ),
                colors,
            )
            for colors in self.get_color_scales()
            if colors.color_bar and style.show_legend
        ]
        self._themes = select_themes(ax)
        self._apply_themes_to_color_bars()
        if style.layer_axis:  # its texts need space from the layout engine
            axes.fit_limits(ax, style.points, 0, can_stretch=style.is_layered)
            self._update_layer_axis(create_view(ax, style.points, self._themes.inside))
        run_layout_engine(ax)
        axes.fit_limits(ax, style.points, 13, can_stretch=style.is_layered)
        self._update_artists(fits_limits=True)

    def get_color_scales(self) -> list[Colors]:
        return [self._style.node_style.colors, self._style.edge_style.colors]

    def draw(self, renderer: Any) -> None:
        state, size = self._get_view_state()
        if state != self._state or abs(size - self._size).max() > _SIZE_TOLERANCE:
            listed_artists = set(self.axes.get_children())
            self._update_artists(fits_limits=False)
            children = self.axes.get_children()
            self._late_artists.artists = [a for a in children if a not in listed_artists]
        self._legend.draw_background(renderer)

    def _get_view_state(self) -> tuple[Any, Floats]:
        ax = self.axes
        limits = ax.get_proj() if is_3d(ax) else ax.viewLim.extents
        state = limits.tolist(), select_themes(ax, self._themes), supports_transparency(ax)
        return state, ax.bbox.size * 72 / ax.figure.dpi

    def _update_artists(self, *, fits_limits: bool) -> None:
        """Size the legend and, if `fits_limits`, the limits. Then update every artist."""
        ax = self.axes
        style = self._style
        if (themes := select_themes(ax, self._themes)) != self._themes:
            self._themes = themes
            self._apply_themes_to_color_bars()
        metrics = self._compute_metrics()
        initial_state, initial_size = self._get_view_state()
        self._update_legend(metrics)
        if fits_limits:
            margin = self._compute_margin(metrics)
            axes.fit_limits(ax, style.points, margin, can_stretch=style.is_layered)
        axes.apply_position(ax)
        state, size = self._get_view_state()
        if state != initial_state or (size != initial_size).any():
            metrics = self._compute_metrics()
            self._update_legend(metrics, can_resize=False)
        self._state = state
        self._size = size
        view = metrics.view
        self._update_layer_axis(view)
        diameters = nodes.scale_by_depth(view, metrics.diameters)
        radii = nodes.compute_outer_radii(style.node_style.shapes, diameters)
        self._bitmap.clear(view.theme.background)
        geometry = self._update_edges(metrics, radii)
        marker_colors = self._update_markers(view, diameters)
        if style.node_style.highlight_mask is not None:
            # Faded markers must not cover the highlighted lines over a bitmap.
            self._markers.markers.set_zorder(0.95 if self._uses_bitmap(metrics) else 3)
        self._labels.update(
            view, metrics.labels, metrics.inside_font_size, radii, marker_colors, geometry
        )

    def _apply_themes_to_color_bars(self) -> None:
        for colorbar, colors in self._color_bars:
            axes.apply_themes_to_color_bar(colorbar, colors, self._themes)

    def _update_layer_axis(self, view: View) -> None:
        if layer_axis := self._style.layer_axis:
            font_size = self._style.font_size or _AXIS_FONT_SIZE
            axes.update_layer_axis(view, layer_axis, font_size, self._themes.outside.foreground)

    def _compute_metrics(self) -> _Metrics:
        style = self._style
        view = create_view(self.axes, style.points, self._themes.inside)
        diameters = nodes.compute_diameters(view, style)
        labels = self._labels.select_candidates(view)
        if self._options.is_diagnostic:
            diameters = np.minimum(diameters, _MAX_DIAGNOSTIC_DIAMETER)
        min_diameters = nodes.scale_by_depth(view, diameters)
        inside_font_size = self._labels.find_inside_font_size(view, labels, min_diameters)
        if style.node_style.sizes is None and len(labels.rows) and inside_font_size is None:
            nominal = nodes.compute_nominal_diameter(view)
            diameters = np.minimum(diameters, max(nodes.LABELED_MARKER_SCALE * nominal, 4))
        strokes = lines.compute_strokes(view, style.edge_style)
        return _Metrics(view, strokes, diameters, labels, inside_font_size)

    def _compute_margin(self, metrics: _Metrics) -> float:
        """Return the space that markers, loops and labels need around the outermost nodes."""
        edges = self._style.edge_style
        radii = nodes.compute_outer_radii(self._style.node_style.shapes, metrics.diameters)
        loop_mask = edges.tails == edges.heads
        node_radii = radii[edges.tails[loop_mask]]
        loop_radii = compute_loop_radii(node_radii, edges.curvatures[loop_mask])
        extent = max(radii.max(initial=0), (0.65 * node_radii + 2 * loop_radii).max(initial=0))
        has_text = len(metrics.labels.rows) or edges.labels
        return float(extent) + 3 + (self._style.font_size or 10) * bool(has_text)

    def _uses_bitmap(self, metrics: _Metrics) -> bool:
        """Return whether `BitmapArtist` draws the edges. Matplotlib rasterizes a few by itself."""
        return self._options.rasterized is not False and (
            len(metrics.strokes.indices) > lines.MAX_VECTOR_EDGE_COUNT
            or metrics.view.visible_count > nodes.MAX_VECTOR_MARKER_COUNT
        )

    def _update_legend(self, metrics: _Metrics, *, can_resize: bool = True) -> None:
        if self._style.show_legend:
            view, strokes, diameters, _, _ = metrics
            is_rasterized = self._uses_bitmap(metrics)
            entries = legend.list_entries(
                view, self._style, diameters, strokes, is_rasterized=is_rasterized
            )
            self._legend.update(view, entries, can_resize=can_resize)

    def _update_edges(self, metrics: _Metrics, radii: Floats) -> lines.EdgeGeometry:
        view = metrics.view
        strokes = metrics.strokes
        edges = self._style.edge_style
        max_coverage = self._options.max_coverage
        if not self._uses_bitmap(metrics):
            return self._edges.update(view, strokes, radii, max_coverage)
        self._bitmap.set_edges(view, edges, strokes, radii, max_coverage)
        # A highlight and labeled edges stay vector lines, on top of the bitmap.
        vector_mask = np.isin(strokes.indices, list(edges.labels)[:_MAX_SAMPLED_EDGE_COUNT])
        if edges.highlight_mask is not None:
            highlight_mask = edges.highlight_mask[strokes.indices]
            vector_mask |= highlight_mask & (highlight_mask.sum() <= lines.MAX_VECTOR_EDGE_COUNT)
        vector_strokes = lines.select_strokes(strokes, vector_mask)
        geometry = self._edges.update(view, vector_strokes, radii, max_coverage)
        if vector_mask.any():
            return geometry
        step = 1 + len(strokes.indices) // _MAX_SAMPLED_EDGE_COUNT
        return lines.sample_edges(view, edges, lines.select_strokes(strokes, slice(0, None, step)))

    def _update_markers(self, view: View, diameters: Floats) -> Floats:
        """Draw the markers, and return their colors."""
        node_style = self._style.node_style
        merged_mask = nodes.find_merged_leaves(view, self._leaves, self._parents, diameters)
        colors = nodes.compute_node_colors(view, node_style, self._leaves[merged_mask])
        rows = np.arange(len(diameters))
        front_rows = np.unique(self._parents[merged_mask])
        if node_style.highlight_mask is not None:
            front_rows = np.flatnonzero(node_style.highlight_mask)
        if len(rows) > nodes.MAX_VECTOR_MARKER_COUNT:
            rows = np.flatnonzero(view.visible_mask)
        if self._options.edges_in_front:
            is_crowded = diameters.max(initial=0) <= _MIN_FOREGROUND_DIAMETER
            self._markers.markers.set_zorder(0.5 if is_crowded else 3)
            if is_crowded:
                diameters = 0.7 * diameters
                opacity = 0.5 * min(3000 / (view.visible_count + 1), 1)
                colors = view.adapt_to_format(colors * [1, 1, 1, opacity])
        if len(rows) > nodes.MAX_VECTOR_MARKER_COUNT and self._options.rasterized is not False:
            self._bitmap.set_markers(view.data_points[rows], diameters[rows] / 2, colors[rows])
            rows = rows[:0]
        self._markers.update(view, rows, diameters, colors)
        # A few markers in front are enlarged to a visible size, and get an outline.
        is_sparse = len(front_rows) <= _MAX_ENLARGED_MARKER_COUNT
        front_diameters = np.maximum(diameters, 3 * is_sparse * (diameters > 0))
        self._front_markers.update(view, front_rows, front_diameters, colors, 0.5 * is_sparse)
        return colors
