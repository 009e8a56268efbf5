"""The `draw` function, which renders a graph as a complete figure."""

from collections.abc import Hashable
from types import EllipsisType
from typing import Any

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.graph import GraphLike
from nx_embed.inputs.positions import Positions
from nx_embed.plot import canvas
from nx_embed.plot.style import resolve_style


def draw(
    G: GraphLike,
    pos: Positions | None = None,
    node_color: Any = None,
    node_size: Any = None,
    labels: Any = None,
    ax: Any = None,
    *,
    weight: Hashable | EllipsisType | None = ...,
    edge_color: Any = None,
    edge_labels: Any = None,
    node_shape: Any = None,
    palette: Any = None,
    vmin: Any = None,
    vmax: Any = None,
    font_size: float | None = None,
    highlight: Any = None,
    legend: bool = True,
    rasterized: bool | None = None,
) -> Any:
    """Draw a graph as a finished figure, from ten nodes to a million edges.

    Marker size, edge width, opacity and text color are chosen from the graph, the axes' size and
    their background, and again after a zoom. Edges are wider and darker by their weight, blue and
    orange if some weights are negative, and have arrowheads if directed. In a small graph,
    parallel edges are drawn apart and edges bend around nodes. A legend explains all that is shown.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    pos : dict, DataFrame or array, optional
        A position for each node. By default, ``spe_layout(G)``. 2-D axes show the first two
        coordinates, and 3-D axes the first three.
    node_color : str, color, dict or sequence, optional
        A node attribute's name, one color, a value for each node, or a list of sets of nodes.
        Categories get a legend, numbers and dates a color bar, and colors are used as they are.
        Integers that look like class labels are categories. Nodes with no value are pale gray.
    node_size : number, dict, sequence or str, optional
        The markers' areas in square points, as in ``nx.draw``. The values of a node attribute, and
        values too small or large to be areas, such as PageRank, are proportions and get a legend.
    labels : bool, dict, str or collection of nodes, optional
        By default, the names of as many of the most important nodes as fit: those with the largest
        markers, and then with the most weight on their edges. A "label" or "name" attribute that
        identifies the nodes gives the names. A dict or a node attribute's name gives other texts,
        and a collection says which nodes to name. ``True`` writes every name, even where it does
        not fit, and ``False`` none. Text is written as it is, never as TeX.
    ax : matplotlib Axes, optional
        By default the current axes. If there are none, new ones, which are 3-D if `pos` is.
        Limits that you have set are kept.
    weight : hashable or None, optional
        The edge attribute that sets widths and signs. By default, the one that `pos` was computed
        from, or else ``"weight"``. ``None`` draws all edges alike. Weight 0 is not drawn.
    edge_color : str, color, dict or sequence, optional
        As `node_color`, with keys ``(u, v)`` or ``(u, v, key)``, or in the order of ``G.edges``.
        Negative edges are then dashed.
    edge_labels : bool, str, dict or sequence, optional
        An edge attribute's name, a text for each edge, or ``True`` for the weights. A label that
        would cover a node or another label is left out.
    node_shape : str, dict or sequence, optional
        A marker such as ``"s"`` or ``"square"``, one for each node, or up to 10 categories, given
        by a node attribute's name or for each node.
    palette : dict, list of colors, Colormap or its name, optional
        A dict fixes the color and order of categories, of nodes and edges; others are gray. A
        list or a colormap applies to `node_color`, or to `edge_color` if only that needs one.
    vmin, vmax : number or date, optional
        The limits of the color bar.
    font_size : float, optional
        The size of labels and of the legend, in points.
    highlight : node, collection of nodes or edges, graph, boolean mask or str, optional
        Fades everything else. An attribute's name selects where it is true. A list of nodes that
        is a path highlights the edges along it, and other nodes highlight all edges among them.
    legend : bool
        Whether to add the legend and color bars.
    rasterized : bool, optional
        Whether the edges are a bitmap in PDF, SVG and EPS files. By default they are while over
        10,000 are in view; those darken toward their heads in place of arrows.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> G = nx.karate_club_graph()
    >>> ax = ne.plot.draw(G, nx.circular_layout(G), node_color="club", ax=Figure().subplots())
    >>> [text.get_text() for text in ax.get_legend().get_texts()][:3]
    ['club', 'Mr. Hi', 'Officer']
    """
    plt = canvas.import_pyplot()
    from nx_embed.plot.render.graph_artist import GraphArtist, RenderOptions

    if ax is not None and not isinstance(ax, plt.Axes):
        raise TypeError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    panels = ax.get_figure(root=True).axes if ax else plt.gcf().axes if plt.get_fignums() else []
    style = resolve_style(
        G,
        pos,
        node_color,
        node_size,
        labels,
        weight=weight,
        edge_color=edge_color,
        edge_labels=edge_labels,
        node_shape=node_shape,
        palette=palette,
        vmin=vmin,
        vmax=vmax,
        font_size=font_size,
        highlight=highlight,
        legend=legend,
        previous_colors=[
            colors
            for panel in panels
            for artist in panel.artists
            if isinstance(artist, GraphArtist)
            for colors in artist.get_color_scales()
        ],
    )
    if ax is None and not plt.get_fignums():
        plt.figure(figsize=_choose_figure_size(style.points), layout="constrained")
    if ax is None and not panels and style.points.shape[1] == 3:
        ax = plt.gcf().add_subplot(projection="3d")
    ax = canvas.resolve_axes(ax)
    GraphArtist(ax, style, RenderOptions(None if rasterized is None else bool(rasterized)))
    return ax


def _choose_figure_size(points: Floats) -> tuple[float, float]:
    """Return the default figure width, and the height that the layout and a legend require."""
    width = max(canvas.import_pyplot().rcParams["figure.figsize"])
    x_extent, y_extent = np.ptp(canvas.project_to_plane(points), axis=0) if len(points) else (0, 0)
    aspect = 1 if points.shape[1] == 3 else y_extent / (x_extent or y_extent or 1)
    return width, round(width * float(np.clip(aspect + 0.06, 0.4, 1.1)), 1)
