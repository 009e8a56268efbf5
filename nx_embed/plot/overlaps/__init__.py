"""Moves nodes until their markers and labels no longer overlap."""

from dataclasses import replace
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edge_weights import read_ranking_weights
from nx_embed.inputs.graph import Graph, GraphLike, read_pattern
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.neighbors.ranking import compute_mean_recall, compute_mean_strong_recall
from nx_embed.plot import canvas
from nx_embed.plot.overlaps.relax import separate_shapes
from nx_embed.plot.overlaps.shapes import Shapes
from nx_embed.plot.overlaps.shelf_packing import pack_in_rows
from nx_embed.plot.style.nodes import read_labels, read_sizes
from nx_embed.result import Layout, Report

# nx.draw expands the axis limits by these factors for edges and self-loops.
_EDGE_PADDING = 1.1
_LOOP_PADDING = 1.15
_HINTING_FACTOR = 1.04  # text width varies slightly with the resolution
_LABEL_SPACING = 0.3  # fraction of the font size, so that adjacent labels do not read as one
# Fractions of the available area that markers and labels cover.
_MAX_COVERAGE = 0.91
_TARGET_COVERAGE = 0.45


class _FigureGeometry(NamedTuple):
    """The figure size in inches, the axes size in points, and the fraction positions may span."""

    figure_size: Floats
    axes_size: Floats
    usable_fraction: Floats

    def compute_limits(self, shapes: Shapes) -> Floats:
        """Return each node's maximum offset from the center, with its shape inside the axes."""
        return np.minimum(
            self.axes_size * self.usable_fraction / 2, self.axes_size / 2 - shapes.half_sizes
        )


def remove_overlaps(
    G: GraphLike,
    pos: Positions,
    node_size: Any = 300,
    labels: Any = None,
    font_size: Any = 12,
    ax: Any = None,
) -> Layout:
    """Move nodes so that no markers or labels overlap when ``nx.draw`` draws them.

    Nodes move little, and the neighbors that were nearest stay nearest where space allows.
    Positions without overlaps are returned unchanged. Nothing is drawn.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    pos : dict, DataFrame or array
        A 2-D position for each node, from any source and at any scale.
    node_size : number, sequence or dict
        The area of the round markers in square points, as in ``nx.draw``: one for all, or one for
        each node. A string names the node attribute that holds them.
    labels : dict, bool or collection of nodes, optional
        The text centered on each node, as in ``nx.draw``. ``True`` stands for every node's name,
        as ``with_labels=True`` does there. By default there are no labels.
    font_size : number or dict
        In points: one for all, or one for each labeled node.
    ax : matplotlib Axes, optional
        Where the graph will be drawn. By default, the current axes, or else those that
        ``plt.subplots()`` would give. If you have set its limits, the result keeps within them.

    Returns
    -------
    Layout
        Positions in the units of `pos`. Its report has the new recall and strong recall.

    Raises
    ------
    ValueError
        If the markers and labels do not fit. The message gives a ``figsize`` at which they do.

    Examples
    --------
    >>> G = nx.path_graph(["Javert", "Valjean", "Cosette"])
    >>> pos = {"Javert": (0, 0), "Valjean": (0, 0), "Cosette": (1, 1)}
    >>> pos = ne.plot.remove_overlaps(G, pos, labels=True)
    >>> bool((pos["Javert"] != pos["Valjean"]).any())
    True
    """
    graph = read_pattern(G)
    points = read_positions(graph.nodes, pos)
    if len(points) and points.shape[1] != 2:
        raise ValueError(f"remove_overlaps requires pos with dim=2, got dim={points.shape[1]}")
    ax = canvas.get_measurement_axes(ax)
    shapes = _measure_shapes(graph, node_size, labels, font_size, ax)
    report = getattr(pos, "report", Report())
    if len(points) > 1 and shapes.half_sizes.any():
        new_points = _separate_nodes(graph, points, shapes, ax)
        if new_points is not points:
            points = new_points
            report = _update_report(report, G, new_points)
    recall = compute_mean_recall(graph.edges, points)
    return Layout(zip(graph.nodes, points, strict=True), replace(report, recall=recall))


def _update_report(report: Report, G: GraphLike, points: Floats) -> Report:
    """Recompute strong recall with the layout's edge attribute, and clear the stale scores."""
    strong_recall = None
    if report.strong_recall is not None:
        attribute = report.attribute if isinstance(G, nx.Graph) else "weight"
        attributes = (
            (None, attribute) if dict(report.options or ()).get("lengths") else (attribute, None)
        )
        if not isinstance(G, nx.Graph) or nx.get_edge_attributes(G, attribute):
            strong_recall = compute_mean_strong_recall(
                read_ranking_weights(G, *attributes)[0].edges, points
            )
    return replace(report, strong_recall=strong_recall, stress=None, length_error=None)


def _measure_shapes(graph: Graph, node_size: Any, labels: Any, font_size: Any, ax: Any) -> Shapes:
    import matplotlib

    diameters = np.sqrt(read_sizes(graph, node_size))
    outline_width = max(matplotlib.rcParams["patch.linewidth"], 1.0)
    texts = read_labels(graph, labels)
    label_sizes = np.zeros((len(graph.nodes), 2))
    if hasattr(font_size, "items"):  # only labeled nodes need one
        font_size = {
            node: font_size.get(node) if row in texts else 0 for row, node in enumerate(graph.nodes)
        }
    font_sizes = read_sizes(graph, font_size, "font_size")[list(texts)]
    label_sizes[list(texts)] = canvas.measure_text_sizes(
        ax, texts.values(), font_sizes, family="sans-serif"
    )
    label_sizes[list(texts), 0] += _LABEL_SPACING * font_sizes
    return Shapes(
        (diameters + outline_width * (diameters > 0)) / 2, _HINTING_FACTOR * label_sizes / 2
    )


def _separate_nodes(graph: Graph, points: Floats, shapes: Shapes, ax: Any) -> Floats:
    """Separate the shapes in display coordinates. Return `points` itself if none overlap."""
    inches = ax.get_figure().get_figure().get_size_inches()
    axes_size = canvas.measure_axes_size(ax)
    if ax.get_autoscale_on():
        # nx.draw stretches each axis to fill the axes, which can only increase separation.
        has_loops = graph.source is not None and nx.number_of_selfloops(graph.source) > 0
        padding = _EDGE_PADDING * np.array([1, _LOOP_PADDING if has_loops else 1])
        geometry = _FigureGeometry(
            inches, axes_size, 1 / (padding * (1 + 2 * np.array(ax.margins())))
        )
        data_limits = ax.dataLim.get_points()
        extent = np.vstack([points, data_limits]) if np.isfinite(data_limits).all() else points
        center = (extent.min(axis=0) + extent.max(axis=0)) / 2
        length_unit = (
            np.ptp(extent, axis=0) / (axes_size * geometry.usable_fraction)
        ).max() or 2 / axes_size.min()
    else:
        geometry = _FigureGeometry(inches, axes_size, np.ones(2))
        view = ax.viewLim.get_points()
        center = view.mean(axis=0)
        length_unit = np.ptp(view, axis=0) / axes_size
    initial_positions = (points - center) / length_unit
    limits = geometry.compute_limits(shapes)
    if shapes.compute_density(initial_positions, 1) < 20 and shapes.is_overlap_free(
        initial_positions
    ):
        return points
    available_area = (axes_size * geometry.usable_fraction + 2 * shapes.mean_half_size).prod()
    is_feasible = (limits >= 0).all() and shapes.min_total_area < _MAX_COVERAGE * available_area
    separated = (
        separate_shapes(graph.edges, initial_positions, shapes, limits) if is_feasible else None
    )
    if separated is None:
        width, height = _find_sufficient_figure_size(geometry, initial_positions, shapes)
        subject = "markers and labels" if shapes.label_half_sizes.any() else "markers"
        raise ValueError(
            f"the {len(points):,} {subject} do not fit on these axes, in a figure of "
            f"{inches[0]:g} by {inches[1]:g} inches. They fit at figsize=({width:g}, {height:g}); "
            "or lower node_size or font_size."
        )
    return center + separated * length_unit


def _find_sufficient_figure_size(
    geometry: _FigureGeometry, points: Floats, shapes: Shapes
) -> Floats:
    """Return a figure size of the same aspect ratio that meets `_TARGET_COVERAGE` and fits a shelf
    packing.
    """
    factor = max(
        np.sqrt(
            shapes.min_total_area
            / (_TARGET_COVERAGE * (geometry.axes_size * geometry.usable_fraction).prod())
        ),
        1.1,
    )
    while True:
        inches = np.ceil(2 * factor * geometry.figure_size) / 2
        limits = geometry._replace(
            axes_size=geometry.axes_size * inches / geometry.figure_size
        ).compute_limits(shapes)
        if (limits > 0).all() and pack_in_rows(points, shapes.half_sizes, limits)[1]:
            return inches
        factor *= 1.05
