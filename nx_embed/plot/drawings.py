"""Drawings of a graph: with its errors marked, or several side by side."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph, GraphLike, read_lengths, read_pattern
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.neighbors.ranking import compute_mean_recall, find_degree_neighbors
from nx_embed.plot import canvas
from nx_embed.plot.style.colors import ColorOptions, create_uniform_colors
from nx_embed.plot.style.edges import create_default_edge_colors
from nx_embed.plot.style.nodes import resolve_node_colors, resolve_shapes
from nx_embed.plot.style.palettes import parse_colors
from nx_embed.plot.style.records import Colors, EdgeStyle, Labels, NodeStyle, Style
from nx_embed.plot.style.text import format_text, format_texts
from nx_embed.plot.style.theme import BLUE, DARK_THEME, GRAY, LIGHT_BLUE, LIGHT_THEME, ORANGE
from nx_embed.quality.stress import MAX_EXACT_NODE_COUNT, compute_path_stress

_STRESS_SOURCE_COUNT = 64
_MAX_DASHED_EDGE_COUNT = 2000


def errors(G: GraphLike, pos: Positions, *, labels: bool | None = None, ax: Any = None) -> Any:
    """Draw a graph, and mark its lost edges and false neighbors.

    Each node selects its k nearest points, with k its degree, as in `neighbor_recall`. An edge is
    *lost* unless both endpoints select it. A selected non-adjacent pair is a *false neighbor*.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    pos : dict, DataFrame or array
        A position for each node. All its axes are scored, and the first two are drawn.
    labels : bool, optional
        Whether to write the nodes' names. By default they are written for up to 40 nodes.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = ne.plot.errors(nx.path_graph(3), {0: [0], 1: [3], 2: [1]}, ax=Figure().subplots())
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['0 kept', '2 lost', '1 false']
    """
    graph = read_pattern(G)
    edges = graph.edges
    points = read_positions(graph.nodes, pos)
    ax = canvas.resolve_axes(ax)
    n = edges.n
    query_rows = np.repeat(np.arange(n), edges.degrees)
    nearest_rows = find_degree_neighbors(edges, points).points
    nearest_edges = Edges.from_pairs(
        n, query_rows, nearest_rows, np.ones(len(nearest_rows)), np.add
    )
    edge_keys, nearest_keys = (
        edge_set.u.astype(np.int64) * n + edge_set.v for edge_set in (edges, nearest_edges)
    )
    preserved_mask = np.isin(edge_keys, nearest_keys[nearest_edges.values == 2])
    false_edges = nearest_edges.select_subset(~np.isin(nearest_keys, edge_keys))
    edge_sets = {
        "kept": edges.select_subset(preserved_mask),
        "lost": edges.select_subset(~preserved_mask),
        "false": false_edges,
    }
    counts = list(map(len, edge_sets.values()))
    kinds = np.repeat(np.arange(3, dtype=np.int32), counts)
    colors = Colors(
        parse_colors([GRAY, ORANGE, BLUE], "palette"),
        parse_colors([GRAY, ORANGE, LIGHT_BLUE], "palette"),
        kinds,
        "",
        {row: f"{counts[row]:,} {name}" for row, name in enumerate(edge_sets)},
    )
    u, v = np.concatenate([[edge_set.u, edge_set.v] for edge_set in edge_sets.values()], axis=1)
    edge_style = _create_edge_style(u, v, colors)
    if len(kinds) < _MAX_DASHED_EDGE_COUNT:
        edge_style = edge_style._replace(dashed_mask=kinds == 2)
    show_labels = bool(labels or (labels is None and n <= 40))
    node_style = _create_node_style(graph, None, show_labels=show_labels)
    style = Style(graph.nodes, points, node_style, edge_style, None, True, None)
    _render_style(ax, style, max_coverage=0.4, edges_in_front=True)
    return ax


def _create_edge_style(tails: Ints, heads: Ints, colors: Colors) -> EdgeStyle:
    count = len(tails)
    return EdgeStyle(tails, heads, np.ones(count), False, np.zeros(count), colors, None, {}, None)


def _create_node_style(graph: Graph, node_color: Any, *, show_labels: bool) -> NodeStyle:
    n = len(graph.nodes)
    colors = create_uniform_colors(n, LIGHT_THEME.foreground, DARK_THEME.foreground)
    if node_color is not None:
        endpoints = graph.edges.u, graph.edges.v
        colors = resolve_node_colors(graph, endpoints, node_color, ColorOptions())
    texts = format_texts(graph.nodes) if show_labels else []
    labels = Labels(texts, np.arange(len(texts)), forced=True)
    return NodeStyle(colors, None, resolve_shapes(graph, None), labels, None)


def _render_style(ax: Any, style: Style, **options: Any) -> None:
    from nx_embed.plot.render.graph_artist import GraphArtist, RenderOptions

    GraphArtist(ax, style, RenderOptions(is_diagnostic=True, **options))


def compare(
    G: GraphLike,
    layouts: Mapping[Any, Positions] | Sequence[Positions],
    *,
    length: Hashable | None = None,
    node_color: Any = None,
    ax: Any = None,
) -> Any:
    """Draw several layouts of one graph side by side, each with its recall and stress.

    Above 2,000 nodes the stress is estimated from 64 sources, and marked ≈.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    layouts : dict or list
        Layouts (dicts, DataFrames or arrays) by title.
        In a list, each is titled by the method in its report.
    length : hashable or None
        The edge attribute that `stress` takes as distances. By default it counts hops.
    node_color : str, color, dict or sequence, optional
        As in `draw`, without a legend.
    ax : matplotlib Axes, or one for each layout, optional
        A single Axes is divided. By default a new figure is made.

    Returns
    -------
    ndarray of matplotlib Axes
        One for each layout.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> G = nx.cycle_graph(8)
    >>> panels = ne.plot.compare(G, {"ring": nx.circular_layout(G)}, ax=Figure().subplots())
    >>> print(panels[0].get_title())
    ring
    recall 1.00, stress 0.02
    """
    pattern = read_pattern(G)
    lengths = None if length is None else read_lengths(G, length).edges
    edges = pattern.edges
    titled_layouts = _assign_titles(layouts)
    point_arrays: list[Floats] = [read_positions(pattern.nodes, pos) for _, pos in titled_layouts]
    canvas.import_pyplot()
    node_style = _create_node_style(pattern, node_color, show_labels=False)
    panels = _create_panels(ax, len(titled_layouts))
    sources, estimate_prefix = (
        (None, "") if edges.n <= MAX_EXACT_NODE_COUNT else (_STRESS_SOURCE_COUNT, "≈ ")
    )
    for panel, (title, _), points in zip(panels, titled_layouts, point_arrays, strict=True):
        stress = compute_path_stress(edges if lengths is None else lengths, points, sources)
        scores = (
            f"recall {compute_mean_recall(edges, points):.2f}, stress {estimate_prefix}{stress:.2f}"
        )
        dim_suffix = f" (2 of {points.shape[1]} axes)" if points.shape[1] > 2 else ""
        panel.set_title(
            f"{format_text(title)}{dim_suffix}\n{scores}",
            parse_math=False,
            usetex=False,
            fontsize="medium",
        )
    edge_style = _create_edge_style(edges.u, edges.v, create_default_edge_colors(len(edges)))
    # after the titles affect the axes size
    for panel, points in zip(panels, point_arrays, strict=True):
        _render_style(
            panel, Style(pattern.nodes, points, node_style, edge_style, None, False, None)
        )
    return panels


def _assign_titles(layouts: Any) -> list[tuple[Any, Positions]]:
    layout_list = list(layouts.values() if isinstance(layouts, Mapping) else layouts)
    if not layout_list or not all(
        isinstance(pos, Mapping) or np.ndim(pos) == 2 for pos in layout_list
    ):
        raise TypeError('layouts must be a list or a dict of position dicts, such as {"SPE": pos}')
    if isinstance(layouts, Mapping):
        return list(layouts.items())
    return [
        (pos.report.method if hasattr(pos, "report") else f"layout {number}", pos)
        for number, pos in enumerate(layout_list, 1)
    ]


def _create_panels(ax: Any, panel_count: int) -> Any:
    row_count = -(-panel_count // 4)
    column_count = -(-panel_count // row_count)
    if ax is None:
        figure = canvas.import_pyplot().figure(
            figsize=(4 * column_count, 4.3 * row_count), layout="constrained"
        )
        return np.array(
            [figure.add_subplot(row_count, column_count, index + 1) for index in range(panel_count)]
        )
    axes = np.ravel(ax)
    if len(axes) >= panel_count:
        return axes[:panel_count]
    if len(axes) > 1:
        raise ValueError(f"there are {panel_count} layouts but only {len(axes)} axes in ax")
    axes[0].set_axis_off()
    cells = [divmod(index, column_count) for index in range(panel_count)]
    boxes = [
        (x / column_count, 1 - (y + 1) / row_count, 1 / column_count, 0.85 / row_count)
        for y, x in cells
    ]
    return np.array([axes[0].inset_axes(box) for box in boxes])
