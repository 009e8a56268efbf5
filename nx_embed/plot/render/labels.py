"""Chooses which node and edge labels to show in a view, and draws them."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.transforms import TransformedPatchPath

from nx_embed.arrays import Floats, Ints
from nx_embed.neighbors.euclidean import NearestPoints
from nx_embed.plot.canvas import LITERAL_TEXT_STYLE, measure_text_sizes
from nx_embed.plot.render.collections import Lines, Polygons, add_artist
from nx_embed.plot.render.curves import convert_to_real
from nx_embed.plot.render.lines import EdgeGeometry
from nx_embed.plot.render.measured_text import MeasuredText
from nx_embed.plot.render.placement import LabelPlacer, Placement
from nx_embed.plot.render.view import View
from nx_embed.plot.style.records import Style
from nx_embed.plot.style.theme import DARK_THEME, LIGHT_THEME, compute_luminance

_MAX_CANDIDATE_COUNT = 200  # above this, the count decreases with n so labels do not hide the graph
_MIN_CANDIDATE_COUNT = 20
_LAYERED_CANDIDATE_COUNT = 150  # layers leave space between them
_DEFAULT_LEADER_COUNT = 5
_MAX_EDGE_LABEL_COUNT = 500
_MIN_OBSTACLE_RADIUS = 2.2  # labels may cover smaller markers
_ARROWHEAD_RADIUS = 3
_FADED_TEXT_STRENGTH = 0.35
_BACKDROP_OPACITY = 0.55  # edges stay visible under a node label
_DENSE_BACKDROP_OPACITY = 0.8
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 17))
_CORNER_SIGNS = np.repeat([[1, 1], [-1, 1], [-1, -1], [1, -1]], 3, axis=0)
_CORNER_ARCS = convert_to_real(np.exp(1j * np.pi / 4 * (np.arange(12) - np.arange(12) // 3)))


class NodeLabels(NamedTuple):
    """The candidate `rows`, most important first. The first `leader_count` may have a leader."""

    rows: Ints
    leader_count: int
    font_size: float


class _Label(NamedTuple):
    text: str
    position: tuple[float, ...]
    font_size: float
    color: tuple[float, ...]


class LabelLayer:
    """The texts of nodes and edges, with their backdrops and leader lines."""

    def __init__(self, ax: Any, style: Style) -> None:
        self._ax = ax
        self._style = style
        self._texts: dict[Hashable, Any] = {}
        self._labels: dict[Hashable, _Label] = {}
        self._character_widths: dict[tuple[str, float], float] = {}
        # Shared, because ``add_artist`` otherwise builds one per text, which is slow.
        self._clip_path = TransformedPatchPath(ax.patch)
        self._backdrops = add_artist(ax, Polygons([], linewidths=0, zorder=2.5, gid="backdrops"))
        self._leaders = add_artist(ax, Lines([], linewidths=0.8, zorder=4, gid="leaders"))

    def select_candidates(self, view: View) -> NodeLabels:
        node_style = self._style.node_style
        rows = node_style.labels.rows[view.visible_mask[node_style.labels.rows]]
        highlight_mask = node_style.highlight_mask
        highlight_count = 0 if highlight_mask is None else int(highlight_mask[rows].sum())
        leader_count = len(rows) if len(rows) <= 2 * _MIN_CANDIDATE_COUNT else _DEFAULT_LEADER_COUNT
        if len(rows) <= _MAX_CANDIDATE_COUNT:
            leader_count = max(leader_count, len(rows) // 3)  # for hubs surrounded by leaves
        elif not node_style.labels.forced:
            count = max(_MAX_CANDIDATE_COUNT**2 // len(rows), _MIN_CANDIDATE_COUNT)
            count = max(count, _LAYERED_CANDIDATE_COUNT * self._style.is_layered)
            rows = rows[: min(highlight_count, count) or count]
        leader_count = max(leader_count, min(highlight_count, _MIN_CANDIDATE_COUNT))
        font_size = np.clip(view.side_length / 20 * max(view.visible_count, 1) ** -0.25, 7, 10)
        return NodeLabels(rows, leader_count, self._style.font_size or round(2 * font_size) / 2)

    def find_inside_font_size(
        self, view: View, candidates: NodeLabels, diameters: Floats
    ) -> float | None:
        """Return the font size if each label fits in its marker and those markers are disjoint."""
        font_size = self._style.font_size or candidates.font_size - 1
        rows = candidates.rows
        shapes = self._style.node_style.shapes
        diameters = diameters[rows]
        if not len(rows) or diameters.min() < font_size or set(shapes.markers) - set("osDhH8p"):
            return None
        if len(rows) > 1:
            centers = view.centers[rows]
            nearest, distances = NearestPoints(centers).find_neighbors(np.arange(len(rows)), 1)
            if (2 * distances[:, 0] < diameters + diameters[nearest[:, 0]]).any():
                return None
        sizes = self._measure_texts(self._get_node_texts(rows), font_size)
        return font_size if (np.hypot(*(sizes * [1, 0.7]).T) <= diameters).all() else None

    def update(
        self,
        view: View,
        candidates: NodeLabels,
        inside_font_size: float | None,
        radii: Floats,
        marker_colors: Floats,
        geometry: EdgeGeometry,
    ) -> None:
        """Write the labels inside the markers at `inside_font_size`, or else beside them."""
        labels: dict[Hashable, _Label] = {}
        backdrops: list[Floats] = []
        leaders: list[Floats] = []
        rows = candidates.rows
        is_beside = len(rows) > 0 and inside_font_size is None
        if inside_font_size is not None:
            light_mask = compute_luminance(marker_colors[rows]) > 0.55
            colors = to_rgba_array([DARK_THEME.foreground, LIGHT_THEME.foreground])
            colors[0] = 1
            colors = colors[light_mask.astype(int)]
            colors = self._fade_colors(view, colors, self._style.node_style.highlight_mask, rows)
            texts = self._get_node_texts(rows)
            positions = view.data_points[rows]
            labels |= _create_labels("node", rows, texts, positions, inside_font_size, colors)
        if is_beside or self._style.edge_style.labels:
            placer, obstacle_rows = self._create_placer(view, rows, radii, geometry)
            if is_beside:
                placer_indices = np.searchsorted(obstacle_rows, rows)
                labels |= self._place_node_labels(
                    view, placer, placer_indices, candidates, radii, backdrops, leaders
                )
            labels |= self._place_edge_labels(view, placer, geometry, candidates, backdrops)
        self._show_labels(labels)
        # Markers that a label may cover are too small to be obstacles.
        covers_markers = (radii[view.visible_mask] < _MIN_OBSTACLE_RADIUS).any()
        opacity = _DENSE_BACKDROP_OPACITY if covers_markers else _BACKDROP_OPACITY
        backdrop_color = to_rgba_array(view.theme.background, opacity)
        self._backdrops.set_verts(view.convert_to_data(np.reshape(backdrops, (-1, 12, 2))))
        self._backdrops.set_facecolor(view.adapt_to_format(backdrop_color))
        self._backdrops.set_zorder(3.2 if covers_markers else 2.5)
        self._leaders.set_segments(list(map(view.convert_to_data, leaders)))
        self._leaders.set_color(view.theme.foreground)

    def _create_placer(
        self, view: View, labeled_rows: Ints, radii: Floats, geometry: EdgeGeometry
    ) -> tuple[LabelPlacer, Ints]:
        """Return the placer, and the node rows of its first obstacles."""
        obstacle_mask = radii >= _MIN_OBSTACLE_RADIUS
        obstacle_mask &= (
            (view.centers + radii[:, None] > view.low) & (view.centers - radii[:, None] < view.high)
        ).all(axis=1)
        obstacle_mask[labeled_rows] = True
        edges = self._style.edge_style
        loop_mask = edges.tails[geometry.indices] == edges.heads[geometry.indices]
        is_small = view.visible_count <= _MAX_CANDIDATE_COUNT
        loop_points = geometry.samples[loop_mask & is_small, 4:-4:2].ravel()
        arrow_centers = geometry.arrow_centers[: None if is_small and edges.labels else 0]
        centers = [view.centers[obstacle_mask], *map(convert_to_real, (loop_points, arrow_centers))]
        obstacle_radii = [
            radii[obstacle_mask],
            np.full(len(loop_points), -1),  # a label may be closer to a line than to a marker
            np.full(len(arrow_centers), _ARROWHEAD_RADIUS),
        ]
        midpoints = (geometry.samples[:, 1:] + geometry.samples[:, :-1]) / 2
        line_points = convert_to_real(np.hstack([geometry.samples, midpoints]).ravel())
        background = np.vstack([line_points, view.centers[view.visible_mask & ~obstacle_mask]])
        placer = LabelPlacer(view, np.vstack(centers), np.concatenate(obstacle_radii), background)
        return placer, np.flatnonzero(obstacle_mask)

    def _place_node_labels(
        self,
        view: View,
        placer: LabelPlacer,
        placer_indices: Ints,
        candidates: NodeLabels,
        radii: Floats,
        backdrops: list[Floats],
        leaders: list[Floats],
    ) -> dict[Hashable, _Label]:
        """Return the labels that fit, and append to `backdrops` and `leaders`."""
        rows, leader_count, font_size = candidates
        node_style = self._style.node_style
        forced = node_style.labels.forced
        half_sizes = self._measure_texts(self._get_node_texts(rows), font_size) / 2
        placements = [
            placer.place_beside_obstacles(
                placer_indices[part], half_sizes[part], has_leaders=has_leaders, forced=forced
            )
            for part, has_leaders in [
                (slice(leader_count), True),
                (slice(leader_count, None), False),
            ]
            if len(rows[part])
        ]
        placement = Placement(*map(np.concatenate, zip(*placements, strict=True)))
        shown_mask = placement.free_mask | forced
        backdrops.extend(_create_backdrops(placement, half_sizes, node_style.highlight_mask, rows))
        is_crowded = view.visible_count > _MAX_CANDIDATE_COUNT and len(rows) <= _MAX_CANDIDATE_COUNT
        ring_mask = placement.leader_mask | (is_crowded & (radii[rows] < _MIN_OBSTACLE_RADIUS))
        for index in np.flatnonzero(shown_mask & ring_mask):  # a ring identifies the marker
            center = view.centers[rows[index]]
            radius = max(radii[rows[index]], 1.5)
            leaders.append(center + convert_to_real(radius * _CIRCLE))
            if placement.leader_mask[index]:
                offset = placement.centers[index] - center
                end = np.clip(0, offset - half_sizes[index], offset + half_sizes[index])
                leaders.append(center + np.outer([radius / np.hypot(*end), 1], end))
        rows = rows[shown_mask]
        colors = to_rgba_array([view.theme.foreground]).repeat(len(rows), axis=0)
        if view.depths is not None:
            colors = view.fade_colors(colors, 1 - 0.4 * view.depths[rows])
        colors = self._fade_colors(view, colors, node_style.highlight_mask, rows)
        positions = view.convert_to_data(placement.centers[shown_mask])
        return _create_labels(
            "node", rows, self._get_node_texts(rows), positions, font_size, colors
        )

    def _place_edge_labels(
        self,
        view: View,
        placer: LabelPlacer,
        geometry: EdgeGeometry,
        candidates: NodeLabels,
        backdrops: list[Floats],
    ) -> dict[Hashable, _Label]:
        """Return the labels that fit, and append to `backdrops`."""
        edges = self._style.edge_style
        indices = np.fromiter(edges.labels, np.intp)
        indices = indices[np.isin(indices, geometry.indices)][:_MAX_EDGE_LABEL_COUNT]
        if not len(indices):
            return {}
        order = np.argsort(geometry.indices)
        samples = geometry.samples[order[np.searchsorted(geometry.indices, indices, sorter=order)]]
        font_size = self._style.font_size or candidates.font_size - 1.5
        half_sizes = (
            self._measure_texts([edges.labels[index] for index in indices.tolist()], font_size) / 2
        )
        loop_mask = edges.tails[indices] == edges.heads[indices]
        placement = placer.place_on_edges(convert_to_real(samples), half_sizes, loop_mask)
        # Repeated, so that the backdrop hides the edge under its label.
        backdrops.extend(
            [*_create_backdrops(placement, half_sizes, edges.highlight_mask, indices)] * 3
        )
        indices = indices[placement.free_mask]
        colors = to_rgba_array([view.theme.edge]).repeat(len(indices), axis=0)
        colors = self._fade_colors(view, colors, edges.highlight_mask, indices)
        positions = view.convert_to_data(placement.centers[placement.free_mask])
        texts = [edges.labels[index] for index in indices.tolist()]
        return _create_labels("edge", indices, texts, positions, font_size, colors)

    def _fade_colors(
        self, view: View, colors: Floats, highlight_mask: Any, indices: Ints
    ) -> Floats:
        if highlight_mask is None:
            return colors
        return view.fade_colors(colors, np.where(highlight_mask[indices], 1, _FADED_TEXT_STRENGTH))

    def _get_node_texts(self, rows: Ints) -> list[str]:
        return [self._style.node_style.labels.texts[row] for row in rows]

    def _measure_texts(self, texts: list[str], font_size: float) -> Floats:
        """Return the size of each text, with a margin for the differences between backends.

        Laying out a text takes as long as drawing it, so one line of ASCII is measured by summing
        its characters' advances.
        """

        def measure(strings: list[str]) -> Floats:
            font_sizes = [font_size] * len(strings)
            return measure_text_sizes(self._ax, strings, font_sizes, **LITERAL_TEXT_STYLE)

        simple_mask = np.array(list(map(_is_simple, texts)))
        simple_texts = [texts[index] for index in np.flatnonzero(simple_mask)]
        widths = self._character_widths
        characters = [c for c in set("".join(simple_texts)) if (c, font_size) not in widths]
        frame_size, *framed_sizes = measure(["||", *(f"|{8 * c}|" for c in characters)])
        for character, framed_size in zip(characters, framed_sizes, strict=True):
            widths[character, font_size] = (framed_size[0] - frame_size[0]) / 8
        sizes = np.tile(frame_size, (len(texts), 1))
        sizes[simple_mask, 0] = [self._sum_advances(text, font_size) for text in simple_texts]
        sizes[~simple_mask] = measure([texts[index] for index in np.flatnonzero(~simple_mask)])
        return sizes * [1.04, 1]

    def _sum_advances(self, text: str, font_size: float) -> float:
        return sum(self._character_widths[character, font_size] for character in text)

    def _show_labels(self, labels: dict[Hashable, _Label]) -> None:
        """Create or move a Text for each of `labels`, and hide the others."""
        for key, text in self._texts.items():
            text.set_visible(key in labels)
        for key, label in labels.items():
            if (previous := self._labels.get(key)) is None:
                text = MeasuredText(
                    *label.position,
                    label.text,
                    color=label.color,
                    horizontalalignment="center",
                    verticalalignment="center",
                    **LITERAL_TEXT_STYLE,
                )
                text.set_zorder(5)
                text.set_clip_on(False)
                text.set_clip_path(self._clip_path)
                self._texts[key] = add_artist(self._ax, text)
            text = self._texts[key]
            text.set_position(label.position)
            # Only what changed is set, so that the user's own changes persist.
            if previous is None or previous.font_size != label.font_size:
                text.set_fontsize(label.font_size)
            if previous is not None and previous.color != label.color:
                text.set_color(label.color)
            if previous is None and len(labels) > _MAX_CANDIDATE_COUNT and _is_simple(label.text):
                text.store_width(self._sum_advances(label.text, label.font_size))
        self._labels |= labels


def _is_simple(text: str) -> bool:
    return text.isascii() and "\n" not in text


def _create_labels(
    kind: str, indices: Ints, texts: list[str], positions: Floats, font_size: float, colors: Floats
) -> dict[Hashable, _Label]:
    columns = indices.tolist(), texts, positions.tolist(), colors.tolist()
    return {
        (kind, index): _Label(text, tuple(position), font_size, tuple(color))
        for index, text, position, color in zip(*columns, strict=True)
    }


def _create_backdrops(
    placement: Placement, half_sizes: Floats, highlight_mask: Any, indices: Ints
) -> Floats:
    """Return a rounded rectangle for each label that is free of overlaps and not faded."""
    mask = placement.free_mask & (highlight_mask is None or highlight_mask[indices])
    half_sizes = half_sizes[mask, None] + [0.7, -0.3]
    radii = 0.6 * half_sizes.min(axis=2, keepdims=True).clip(max=5)
    outlines = _CORNER_SIGNS * (half_sizes - radii) + radii * _CORNER_ARCS
    return placement.centers[mask, None] + outlines
