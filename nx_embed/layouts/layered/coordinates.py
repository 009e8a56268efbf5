"""Turns layers into coordinates: draws each component, packs them, and fits a figure's shape.

Here x runs along a layer and y across the layers, whatever the orientation of the result.
"""

from dataclasses import dataclass

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.driver.components import split_components
from nx_embed.driver.packing import pack_along_free_axes
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.layered.crossings import count_crossings
from nx_embed.layouts.layered.ordering import order_rows
from nx_embed.layouts.layered.trees import draw_polytree, draw_rooted_tree
from nx_embed.runtime.progress import track_progress

_MIN_FIGURE_RATIO = 0.6  # height over width; the maximum is 1
_TYPICAL_FIGURE_RATIO = 0.7
_MARKER_DIAMETER = 0.3  # of the figure's width over √n
_LAYER_STEP = 1.2  # in node gaps, if the figure's shape allows
_MAX_GAP_FRACTION = 0.5  # of the extent in y, so that a narrow graph is not stretched to a zigzag
_COMPONENT_MARGIN = 0.03  # of the widest component, and at least a node gap
# A shelf of components is as wide as the larger of these, in node gaps.
_SHELF_WIDTH_RATIO = 1.3  # times the widest component
_SHELF_AREA_FACTOR = 4.0  # the root of this times the components' total area
_SIDE_BY_SIDE_FACTOR = 1.7  # a shelf may be this much wider, if all first layers are then aligned


@dataclass(frozen=True)
class _ComponentDrawer:
    """Draws the components of a graph of `node_count` nodes.

    Nodes within `row_height` in y need a gap in x. If `keeps_levels`, y is the caller's.
    """

    node_count: int
    row_height: float
    aspect_ratio: float
    keeps_levels: bool
    rng: np.random.Generator

    def draw_component(self, edges: Edges, levels: Floats) -> tuple[Floats, Floats]:
        """Return x in node gaps, and y."""
        is_tree = len(edges) == edges.n - 1
        if is_tree and (x := self._draw_tree(edges, levels)) is not None:
            return x, levels
        x = order_rows(edges, levels, self.row_height, self.aspect_ratio, self.node_count, self.rng)
        if self.keeps_levels:
            return _separate_close_nodes(x, levels, self.row_height), levels
        if is_tree and count_crossings(edges, np.column_stack([x, levels])):
            return draw_polytree(edges, levels)
        return x, levels

    def _draw_tree(self, edges: Edges, levels: Floats) -> Floats | None:
        heights = np.abs(levels[edges.u] - levels[edges.v])
        # Evenly spaced layers keep parents centered, unless the caller's scale makes them coincide.
        is_even = heights.min() > max(0.999 * heights.max(), self.row_height / self.node_count**0.5)
        x = draw_rooted_tree(edges, levels, 0.0 if is_even else self.row_height)
        if x is None or is_even:
            return x
        separated = _separate_close_nodes(x, levels, self.row_height)
        return x if count_crossings(edges, np.column_stack([separated, levels])) else separated


def compute_coordinates(
    edges: Edges, levels: Floats, rng: np.random.Generator, *, is_vertical: bool, keeps_levels: bool
) -> tuple[Floats, Floats]:
    """Return x and y, both in the unit of `levels`, for a figure in which y runs down or right.

    If `keeps_levels`, y is `levels`. Otherwise `levels` count from 0 in each component, and
    components may be stacked in y.
    """
    n = edges.n
    row_height = _MARKER_DIAMETER * np.ptp(levels) / n**0.5 if keeps_levels else 0.0
    row_height /= 1 if is_vertical else _MIN_FIGURE_RATIO
    aspect_ratio = 1 / _TYPICAL_FIGURE_RATIO if is_vertical else _TYPICAL_FIGURE_RATIO
    drawer = _ComponentDrawer(n, row_height, aspect_ratio, keeps_levels, rng)
    x = np.zeros(n)
    y = levels.copy()
    components = split_components(edges)
    drawings: dict[bytes, tuple[Floats, Floats]] = {}  # equal components are drawn once
    for rows, component in track_progress(components, "components"):
        component_levels = levels[rows] - levels[rows].min()
        arrays = component.u, component.v, component.values, component_levels
        if (key := b"".join(array.tobytes() for array in arrays)) not in drawings:
            drawings[key] = drawer.draw_component(component, component_levels)
        x[rows] = drawings[key][0]
        if not keeps_levels:
            y[rows] = drawings[key][1]

    if (labels := edges.component_labels).any():
        if keeps_levels:
            # Packing keeps components apart that are within half a gap in y.
            points = np.column_stack([x, (y - y.min()) / (2 * row_height or 1.0)])
            x += pack_along_free_axes(points, labels, np.tile([False, True], (n, 1)), 1.0)[:, 0]
        else:
            _pack_shelves(x, y, labels)
    return (x - (x.min() + x.max()) / 2) * _choose_node_gap(x, y, is_vertical), y


def _choose_node_gap(x: Floats, y: Floats, is_vertical: bool) -> float:
    """Return the node gap, in the unit of `y`, that gives the drawing the shape of a figure."""
    width = float(np.ptp(x))
    height = float(np.ptp(y))
    if not (width and height):
        return 1.0
    ratio_range = (1, 1 / _MIN_FIGURE_RATIO) if is_vertical else (_MIN_FIGURE_RATIO, 1)
    ratio = float(np.clip(_LAYER_STEP * (len(np.unique(y)) - 1) / width, *ratio_range))
    max_gap = max(_MAX_GAP_FRACTION * height, 2 * float(np.diff(np.unique(y)).min()))
    return min(height / ratio / width, max_gap)


def _pack_shelves(x: Floats, y: Floats, labels: Ints) -> None:
    """Move the components in place into centered shelves, the tallest first."""
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    lefts = np.minimum.reduceat(x[order], starts)
    widths = np.maximum.reduceat(x[order], starts) - lefts
    widths += max(1, _COMPONENT_MARGIN * widths.max())
    heights = np.maximum.reduceat(y[order], starts) + 1
    max_width = max(
        _SHELF_WIDTH_RATIO * widths.max(), np.sqrt(_SHELF_AREA_FACTOR * widths @ heights)
    )
    is_one_shelf = heights.max() > 1 and widths.sum() <= _SIDE_BY_SIDE_FACTOR * max_width
    shelves = np.zeros(len(starts), dtype=np.int64)
    corners = np.zeros((len(starts), 2))
    shelf_widths = [0.0]
    shelf_top = 0.0
    shelf_bottom = column_bottom = heights.max()
    column_left = 0.0
    for label in np.lexsort([-widths, -heights]).tolist():
        # A short component is stacked below the previous one if it fits the shelf's height.
        if is_one_shelf or column_bottom + heights[label] > shelf_bottom:
            if not is_one_shelf and shelf_widths[-1] + widths[label] > max_width:
                shelf_widths.append(0.0)
                shelf_top = shelf_bottom
                shelf_bottom += heights[label]
            column_left = shelf_widths[-1]
            column_bottom = shelf_top
        shelves[label] = len(shelf_widths) - 1
        corners[label] = column_left, column_bottom
        column_bottom += heights[label]
        shelf_widths[-1] = max(shelf_widths[-1], column_left + widths[label])
    x += (corners[:, 0] - lefts - np.array(shelf_widths)[shelves] / 2)[labels]
    y += corners[labels, 1]


def _separate_close_nodes(x: Floats, y: Floats, row_height: float) -> Floats:
    """Return `x` with a gap between nodes that are in different rows but still close in y."""
    if not (np.diff(np.unique(y)) < row_height).any():
        return x
    # Nodes in the same or adjacent bands are separated. They are less than `row_height` apart.
    bands = ((y - y.min()) / (row_height / 2)).astype(np.int64) + 1
    order = np.lexsort([y, x])
    result = np.zeros(len(x))
    for direction in 1, -1:
        nodes = order[::direction]
        limits = [-np.inf] * (bands.max() + 2)
        pushed = (direction * x[nodes]).tolist()
        for index, band in enumerate(bands[nodes].tolist()):
            limits[band] = pushed[index] = max(pushed[index], max(limits[band - 1 : band + 2]) + 1)
        result[nodes] += direction * np.array(pushed) / 2
    return result
