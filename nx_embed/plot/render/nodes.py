"""Draws the nodes' markers, at a size that suits the view."""

from typing import Any

import numpy as np
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import IdentityTransform

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.neighbors.euclidean import NearestPoints
from nx_embed.plot.render.collections import Markers, add_artist, set_changed_properties
from nx_embed.plot.render.view import View
from nx_embed.plot.style.records import NodeStyle, Shapes, Sizes, Style
from nx_embed.plot.style.theme import FADED_OPACITY

MAX_VECTOR_MARKER_COUNT = 50_000  # more markers are rasterized
LABELED_MARKER_SCALE = 0.65  # markers shrink if the labels are beside them
_MAX_SPACING_FRACTION = 0.88
_MAX_DIAMETER = 20
_MIN_DIAMETER = 0.6
_SPARSE_LAYER_DIAMETER = 4
_DEPTH_FADE = 0.5  # the farthest node is blended into the background by this fraction
_DEPTH_SIZE_RANGE = 0.4
_MIN_LEAF_COUNT = 6  # fewer leaves cannot hide their parent
_MERGED_LEAF_STRENGTH = 0.3


def compute_nominal_diameter(view: View) -> float:
    diameter = compute_uniform_diameter(view.side_length, view.visible_count)
    return float(np.clip(diameter, _MIN_DIAMETER, _MAX_DIAMETER))


def compute_uniform_diameter(side_length: float, node_count: int) -> float:
    """Return the diameter for markers that are evenly spread, each in a square cell."""
    n = max(node_count, 1)
    # small markers must fill more of a cell to show color
    fraction = 0.3 * max(n / 2000, 1) ** 0.17
    return float(fraction * side_length / n**0.5)


def compute_relative_diameters(sizes: Sizes | None) -> Floats | None:
    """Return each diameter as a multiple of that of the mean area, if `sizes` are proportions."""
    if sizes is None or not sizes.is_relative:
        return None
    return np.sqrt(sizes.values / (sizes.values.mean() or 1))


def measure_spacing(points: Floats, style: Style, selection: Any = slice(None)) -> float:
    """Return the diameter at which markers touch: any, or in a large drawing a fifth of them.

    `points` are the centers of the nodes in `selection`. Relative sizes multiply the diameter.
    """
    n = len(points)
    if n < 2:
        return np.inf
    distances = measure_node_spacings(points, style, selection)
    return float(np.quantile(distances, 0 if n <= 200 or style.is_layered else 0.2))


def measure_node_spacings(points: Floats, style: Style, selection: Any = slice(None)) -> Floats:
    """Return for each of `points` the diameter at which its marker touches another."""
    n = len(points)
    nearest, distances = NearestPoints(points).find_neighbors(np.arange(n), min(n - 1, 4))
    factors = compute_relative_diameters(style.node_style.sizes)
    factors = np.ones(len(style.points)) if factors is None else factors
    if style.is_layered:  # a diamond is wider than its diameter
        paths = create_marker_paths(style.node_style.shapes)
        widths = np.array([np.ptp(path.vertices, axis=0).max() for path in paths])
        factors = factors * widths[style.node_style.shapes.indices]
    factors = factors[selection]
    return (distances / np.maximum((factors[:, None] + factors[nearest]) / 2, 1e-9)).min(axis=1)


def limit_diameter(nominal: float, spacing: float, *, is_layered: bool) -> float:
    """Return the `nominal` diameter, reduced to keep apart markers that touch at `spacing`."""
    min_diameter = _MIN_DIAMETER if is_layered else max(nominal / 3, min(nominal, 2))
    return float(np.clip(_MAX_SPACING_FRACTION * spacing, min_diameter, nominal))


def _fit_diameter(view: View, style: Style) -> float:
    nominal = compute_nominal_diameter(view)
    if view.depths is not None:  # markers that occlude others show which is nearer
        return 0.8 * nominal
    if view.visible_count > MAX_VECTOR_MARKER_COUNT:
        return nominal
    spacing = measure_spacing(view.centers[view.visible_mask], style, view.visible_mask)
    return limit_diameter(nominal, spacing, is_layered=style.is_layered)


def compute_diameters(view: View, style: Style) -> Floats:
    """Return each marker's diameter. A relative size is clamped to a visible minimum."""
    sizes = style.node_style.sizes
    if sizes is not None and not sizes.is_relative:
        return np.sqrt(sizes.values)
    nominal = compute_nominal_diameter(view)
    diameter = _fit_diameter(view, style)
    if (relative_diameters := compute_relative_diameters(sizes)) is not None:
        diameter = min(diameter, 1.5 * _MAX_DIAMETER / float(relative_diameters.max(initial=1)))
        min_diameter = min(nominal, 2, diameter / 2 if style.is_layered else np.inf)
        return np.maximum(diameter * relative_diameters, max(min_diameter, _MIN_DIAMETER))
    diameters = np.full(len(view.centers), diameter)
    max_diameter = min(nominal, _SPARSE_LAYER_DIAMETER)
    # One full layer must not hide the sparse ones.
    if style.is_layered and view.visible_count > 1 and diameter < max_diameter:
        mask = view.visible_mask
        spacings = measure_node_spacings(view.centers[mask], style, mask)
        diameters[mask] = np.clip(_MAX_SPACING_FRACTION * spacings, diameter, max_diameter)
    return diameters


def scale_by_depth(view: View, diameters: Floats) -> Floats:
    """Return larger diameters for nearer nodes, unless `diameters` already differ by a value."""
    if view.depths is None or (diameters != diameters[:1]).any():
        return diameters
    return diameters * (1 + _DEPTH_SIZE_RANGE * (0.5 - view.depths))


def create_marker_paths(shapes: Shapes) -> list[Any]:
    styles = map(MarkerStyle, shapes.markers)
    return [style.get_path().transformed(style.get_transform()) for style in styles]


def compute_outer_radii(shapes: Shapes, diameters: Floats) -> Floats:
    """Return the radius of the circle around each marker."""
    factors = [
        0.5 if marker == "o" else np.hypot(*path.vertices.T).max()
        for marker, path in zip(shapes.markers, create_marker_paths(shapes), strict=True)
    ]
    return diameters * np.array(factors)[shapes.indices]


def find_leaf_parents(style: Style) -> tuple[Ints, Ints]:
    """Return the rows of the leaves that have many siblings, and of the parent of each."""
    edges = style.edge_style
    n = len(style.points)
    degrees = np.bincount(edges.tails, minlength=n) + np.bincount(edges.heads, minlength=n)
    leaf_mask = degrees == 1
    tail_mask = leaf_mask[edges.tails]
    head_mask = leaf_mask[edges.heads]
    leaves = np.append(edges.tails[tail_mask], edges.heads[head_mask])
    parents = np.append(edges.heads[tail_mask], edges.tails[head_mask])
    sibling_mask = np.bincount(parents, minlength=n)[parents] >= _MIN_LEAF_COUNT
    return leaves[sibling_mask], parents[sibling_mask]


def find_merged_leaves(view: View, leaves: Ints, parents: Ints, diameters: Floats) -> Bools:
    """Return the mask of `leaves` that, with their siblings, would fill a disk at their parent."""
    n = len(diameters)
    squared_distances = ((view.centers[leaves] - view.centers[parents]) ** 2).sum(axis=1)
    counts = np.bincount(parents, minlength=n)[parents]
    # The mean squared distance from the center of a disk is half its squared radius.
    squared_radii = 2 * np.bincount(parents, squared_distances, n)[parents] / counts
    return np.bincount(parents, diameters[leaves] ** 2 / 4, n)[parents] > 0.7 * squared_radii


def compute_node_colors(view: View, node_style: NodeStyle, faded_rows: Ints) -> Floats:
    """Return opaque RGBA colors, paler for `faded_rows`, with depth, and outside a highlight."""
    strengths = np.ones(len(view.centers))
    strengths[faded_rows] = _MERGED_LEAF_STRENGTH
    if view.depths is not None and not node_style.colors.color_bar:  # fading would alter values
        strengths *= 1 - _DEPTH_FADE * view.depths
    if node_style.highlight_mask is not None:
        strengths = np.where(node_style.highlight_mask, 1, FADED_OPACITY)
    colors = view.get_palette(node_style.colors)[node_style.colors.indices]
    return view.adapt_to_format(view.fade_colors(colors, strengths))


class MarkerLayer:
    """A collection of markers for some of the nodes."""

    def __init__(self, ax: Any, shapes: Shapes, zorder: float, gid: str | None = None) -> None:
        self._paths = create_marker_paths(shapes)
        self._path_indices = shapes.indices
        self._properties: dict[str, Any] = {}
        markers = Markers(
            self._paths,
            offsets=np.zeros((0, 2)),
            offset_transform=ax.transData,
            transform=IdentityTransform(),
            zorder=zorder,
            gid=gid,
        )
        self.markers = add_artist(ax, markers)

    def update(
        self, view: View, rows: Ints, diameters: Floats, colors: Floats, min_outline: float = 0
    ) -> None:
        """Draw `rows`. Large markers get an outline, to separate those that touch."""
        if view.depths is not None:
            rows = rows[np.argsort(-view.depths[rows], kind="stable")]
        outline_width = min(float(np.median(diameters[rows])) / 14, 0.8) if len(rows) else 0
        if len(self._paths) > 1:
            paths = [self._paths[index] for index in self._path_indices[rows]]
            self.markers.set_paths(paths)
        self.markers.set_offsets(view.data_points[rows])
        set_changed_properties(
            self.markers,
            self._properties,
            visible=len(rows) > 0,
            sizes=_compress_if_uniform((diameters[rows] ** 2).round(10)),
            facecolor=_compress_if_uniform(colors[rows]),
            edgecolor=view.theme.background,
            linewidth=max(outline_width * (outline_width > 0.25), min_outline),
        )


def _compress_if_uniform(values: Floats) -> Floats:
    """Return one row if all are equal, so that matplotlib renders the marker only once."""
    return values[:1] if (values == values[:1]).all() else values
