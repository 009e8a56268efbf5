"""The legend, in a strip taken from the axes' own area, so that it covers nothing at any zoom."""

from itertools import chain, pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox

from nx_embed.arrays import Floats, Ints
from nx_embed.plot.canvas import LITERAL_TEXT_STYLE
from nx_embed.plot.render.lines import DASH_PATTERN, Strokes
from nx_embed.plot.render.view import View, shows_facecolor
from nx_embed.plot.style.edges import apply_emphasis
from nx_embed.plot.style.records import Colors, Shapes, Style
from nx_embed.plot.style.theme import GRAY

_RIGHT = "center left", (1, 0.5), np.array([1, 0])
_BELOW = "upper center", (0.5, 0), np.array([0, 1])
_MARKER_DIAMETER = 7


class LegendEntry(NamedTuple):
    """A text, and the Line2D properties of its handle. An entry with none is a heading."""

    text: str
    properties: dict[str, Any]


def list_entries(
    view: View, style: Style, diameters: Floats, strokes: Strokes, *, is_rasterized: bool
) -> list[LegendEntry]:
    """Return the entries for the categories, sizes and weights in `view`."""
    nodes = style.node_style
    edges = style.edge_style
    node_rows = None if view.visible_mask.all() else np.flatnonzero(view.visible_mask)
    edge_indices = None if node_rows is None else strokes.indices
    color_texts = _select_visible(nodes.colors, node_rows)
    shape_texts = _select_visible(nodes.shapes, node_rows)
    marker_by_text = {text: nodes.shapes.markers[row] for row, text in shape_texts.items()}
    if nodes.shapes.title == nodes.colors.title and set(marker_by_text) == {*color_texts.values()}:
        shape_texts = {}  # one variable sets both, so they share their entries
    else:
        marker_by_text = {}
    marker = nodes.shapes.markers[0] if len(nodes.shapes.markers) == 1 else "o"
    palette = view.get_palette(nodes.colors)
    entries = _add_heading(
        "" if nodes.colors.color_bar else nodes.colors.title,
        [
            _create_marker_entry(text, palette[row], marker_by_text.get(text, marker))
            for row, text in color_texts.items()
        ],
    )
    entries += _add_heading(
        nodes.shapes.title,
        [
            _create_marker_entry(t, GRAY, nodes.shapes.markers[row])
            for row, t in shape_texts.items()
        ],
    )
    if nodes.sizes is not None:
        samples = nodes.sizes.legend.items()
        entries += _add_heading(
            nodes.sizes.title,
            [_create_marker_entry(text, GRAY, marker, diameters[row]) for row, text in samples],
        )
    if edges.widths is not None:
        entries.append(LegendEntry(edges.widths.title, {}))
        for index, text in edges.widths.legend.items():
            width, opacity = apply_emphasis(strokes.base_width, edges.widths.emphasis[index])
            color = view.fade_colors(to_rgba_array(view.theme.edge), opacity)[0]
            entries.append(LegendEntry(text, {"color": color, "linewidth": width}))
    palette = view.get_palette(edges.colors)
    dashed_rows = set()
    if edges.dashed_mask is not None and not edges.colors.title:
        dashed_rows = set(edges.colors.indices[edges.dashed_mask].tolist())
        dashed_rows -= set(edges.colors.indices[~edges.dashed_mask].tolist())
    edge_texts = _select_visible(edges.colors, edge_indices)
    entries += _add_heading(
        "" if edges.colors.color_bar else edges.colors.title,
        [
            _create_line_entry(text, palette[row], is_dashed=row in dashed_rows)
            for row, text in edge_texts.items()
        ],
    )
    if edges.dashed_mask is not None and (edges.weights < 0).any():
        entries.append(_create_line_entry("negative", view.theme.edge, is_dashed=True))
    if edges.directed and is_rasterized:
        text = f"{'brighter' if view.theme.is_dark else 'darker'} toward the target"
        entries.append(_create_line_entry(text, view.theme.edge))
    return entries


def _select_visible(scale: Colors | Shapes, visible_indices: Ints | None) -> dict[int, str]:
    if visible_indices is None or not scale.legend:
        return scale.legend
    rows = set(np.unique(scale.indices[visible_indices]).tolist())
    return {row: text for row, text in scale.legend.items() if row in rows}


def _add_heading(title: str, entries: list[LegendEntry]) -> list[LegendEntry]:
    return [LegendEntry(title, {}), *entries] if title and entries else entries


def _create_marker_entry(
    text: str, color: Any, marker: str, diameter: float = _MARKER_DIAMETER
) -> LegendEntry:
    properties = {"linestyle": "", "marker": marker, "markersize": diameter, "markeredgewidth": 0}
    return LegendEntry(text, {"color": color, "markerfacecolor": color, **properties})


def _create_line_entry(text: str, color: Any, *, is_dashed: bool = False) -> LegendEntry:
    linestyle = DASH_PATTERN if is_dashed else "solid"
    return LegendEntry(text, {"color": to_hex(color), "linewidth": 1.5, "linestyle": linestyle})


class LegendLocator:
    """An axes locator that owns the legend, and leaves a strip for it at the right or bottom."""

    base_locator: Any

    def __init__(self, ax: Any, font_size: float | None, *, force_below: bool) -> None:
        locator = ax.get_axes_locator()
        if isinstance(locator, LegendLocator):  # an earlier drawing's legend is replaced
            locator = locator.base_locator
        self.base_locator = locator
        self._ax = ax
        self._font_size = font_size
        self._force_below = force_below
        self._handles: list[Any] = []
        self._legend: Any = None
        self._contents: Any = None
        self._dimensions = np.zeros(3)
        self._strip_size = np.zeros(2)
        ax.set_axes_locator(self)

    def __call__(self, ax: Any, renderer: Any) -> Any:
        cell = self._locate_cell(renderer)
        if not self._is_shown():
            return cell
        width, height = self._strip_size * ax.figure.dpi / 72 / ax.figure.bbox.size
        width, height = np.minimum([width, height], 0.6 * cell.size)
        return Bbox.from_extents(cell.x0, cell.y0 + height, cell.x1 - width, cell.y1)

    def get_subplotspec(self) -> Any:
        """Return the axes' grid cell, which ``tight_layout`` requests from a locator."""
        return self._ax.get_subplotspec()

    def draw_background(self, renderer: Any) -> None:
        """Extend the axes' facecolor behind the legend."""
        ax = self._ax
        if shows_facecolor(ax) and self._is_shown():
            box = Bbox.union([ax.bbox, self._legend.get_window_extent(renderer)])
            Rectangle(box.p0, *box.size, facecolor=ax.get_facecolor(), linewidth=0).draw(renderer)

    def _is_shown(self) -> bool:
        legend = self._legend
        return legend is not None and self._ax.get_legend() is legend and legend.get_visible()

    def _locate_cell(self, renderer: Any) -> Any:
        if self.base_locator is None:
            return self._ax.get_position(original=True)
        return self.base_locator(self._ax, renderer)

    def update(self, view: View, entries: list[LegendEntry], *, can_resize: bool) -> None:
        """Show `entries`. A legend that the user has replaced or removed is left alone."""
        ax = self._ax
        if self._legend is not None and ax.get_legend() is not self._legend:
            return
        cell_size = self._locate_cell(None).size * ax.figure.bbox.size * 72 / ax.figure.dpi
        contents = [entry.text for entry in entries], view.theme.is_dark
        dimensions = np.array([*cell_size, _get_max_marker_size(entries)])
        needs_resize = can_resize and not np.allclose(dimensions, self._dimensions, rtol=0.2)
        if contents == self._contents and not needs_resize:
            for handle, entry in zip(self._handles, entries, strict=False):
                handle.set(**entry.properties)
            return
        self._contents = contents
        self._dimensions = dimensions
        if self._legend is not None:
            self._legend.set_visible(False)  # a draw in progress has already listed it
        if entries:
            self._fit_legend(view, entries, cell_size)

    def _fit_legend(self, view: View, entries: list[LegendEntry], cell_size: Floats) -> None:
        """Create the legend on the side that leaves the drawing larger. Shrink it until it fits."""
        centers = view.centers[view.visible_mask] if view.visible_count else np.zeros((1, 2))
        extent = np.ptp(centers, axis=0) + 1
        max_font_size = self._font_size or float(np.clip(cell_size.min() / 35, 7, 9))
        for font_size, max_length in (max_font_size, 40), (7, 30), (6, 22), (5, 14):
            font_size = min(font_size, max_font_size)
            shortened_entries = [
                entry._replace(text=_truncate_text(entry.text, max_length)) for entry in entries
            ]
            row_count = max(cell_size[1] // (1.6 * font_size), 1)
            trials = []
            for side, cells, column_count in _list_arrangements(shortened_entries, row_count):
                location, anchor, side_mask = side
                if self._force_below and side is _RIGHT:
                    continue
                legend = _create_legend(view, cells, font_size, location, column_count)
                legend.set_bbox_to_anchor(anchor)
                size = legend.get_window_extent().size * 72 / self._ax.figure.dpi + 2
                fits = (size <= cell_size * (1 - 0.5 * side_mask) + 2).all()
                scale = ((cell_size - size * side_mask) / extent).min()
                overflow = 0 if fits else (size / cell_size / (1 - 0.5 * side_mask)).max()
                handle_by_id = dict(zip(map(id, cells), legend.legend_handles, strict=True))
                handles = [handle_by_id[id(entry)] for entry in shortened_entries]
                trials.append((overflow, -scale, legend, handles, size * side_mask))
                if fits and side is _BELOW:
                    break
            best = min(trials, key=lambda trial: trial[:2])
            overflow, _, self._legend, self._handles, self._strip_size = best
            if not overflow:
                break
        self._ax.legend_ = self._legend


def _list_arrangements(
    entries: list[LegendEntry], max_row_count: float
) -> list[tuple[Any, list[LegendEntry], int]]:
    """Return each possible side, with the entries in column-major order and the column count."""
    arrangements = [
        (_RIGHT, entries, int(np.ceil(len(entries) / max_row_count))),
        (_BELOW, entries, len(entries)),
    ]
    starts = [index for index, entry in enumerate(entries) if not (index and entry.properties)]
    if len(starts) > 1:  # a row for each heading
        rows = [entries[begin:end] for begin, end in pairwise([*starts, None])]
        columns = list(zip_longest(*rows, fillvalue=LegendEntry("", {})))
        arrangements.append((_BELOW, list(chain(*columns)), len(columns)))
    return arrangements


def _get_max_marker_size(entries: list[LegendEntry]) -> float:
    return max((entry.properties.get("markersize", 0) for entry in entries), default=0)


def _truncate_text(text: str, max_length: int) -> str:
    """Elide the middle of `text`, since names often differ only in a prefix or suffix."""
    if len(text) <= max_length:
        return text
    return f"{text[: max_length // 2]}…{text[1 - max_length // 2 :]}"


def _create_legend(
    view: View,
    entries: list[LegendEntry],
    font_size: float,
    location: str,
    column_count: int,
) -> Any:
    marker_size = _get_max_marker_size(entries) / font_size
    defaults = {"solid_capstyle": "butt", "marker": ""}
    legend = view.ax.legend(
        [Line2D([], [], **defaults | (entry.properties or {"linestyle": ""})) for entry in entries],
        # matplotlib would parse dollar signs, and skip a leading underscore
        ["text"] * len(entries),
        loc=location,
        ncols=column_count,
        fontsize=font_size,
        labelcolor=view.theme.foreground,
        frameon=False,
        numpoints=1,
        markerscale=1,
        borderaxespad=0.1,
        columnspacing=1.1,
        labelspacing=0.5,
        handlelength=max(1.6, marker_size),
        handleheight=max(0.7, 0.8 * marker_size) if column_count < len(entries) else 0.7,
        borderpad=max(0.4, marker_size / 2 - 0.4),
        handletextpad=0.5,
    )
    for artist, entry in zip(legend.get_texts(), entries, strict=True):
        fontweight = "normal" if entry.properties else "bold"
        artist.set(text=entry.text, fontweight=fontweight, **LITERAL_TEXT_STYLE)
    return legend
