"""The `explore` function, which renders a graph as an interactive, self-contained HTML page."""

from collections.abc import Hashable, Iterable
from typing import Any

from nx_embed.inputs.graph import GraphLike
from nx_embed.inputs.positions import Positions
from nx_embed.plot.explore.attributes import read_attribute_texts
from nx_embed.plot.explore.limits import validate_graph_size
from nx_embed.plot.explore.page import render_page
from nx_embed.plot.explore.payload import encode_payload
from nx_embed.plot.explore.scene import build_scene
from nx_embed.plot.explore.view import GraphView
from nx_embed.plot.style import resolve_style


def explore(
    G: GraphLike,
    pos: Positions | None = None,
    node_color: Any = None,
    node_size: Any = None,
    labels: Any = None,
    *,
    weight: Any = ...,
    edge_color: Any = None,
    edge_labels: Any = None,
    node_shape: Any = None,
    palette: Any = None,
    vmin: Any = None,
    vmax: Any = None,
    font_size: float | None = None,
    highlight: Any = None,
    legend: bool = True,
    node_attributes: bool | str | Iterable[Hashable] | None = None,
) -> GraphView:
    """Return an interactive view of a graph, with zoom, search and each node's neighbors. It
    displays itself in a notebook, and ``view.save(path)`` writes one HTML file that works offline.

    The file contains each node's name and position, the edges with their weights, the styles with
    their legends, and `node_attributes`. It contains no other data, and makes no request.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        At most 1,000,000 nodes and 2,000,000 edges.
    pos : dict, DataFrame or array, optional
        A position for each node; the first two axes are drawn. By default, ``spe_layout(G)``.
    node_color, node_size, node_shape, edge_color, edge_labels, weight : optional
        As in `draw`.
    palette, vmin, vmax, font_size, highlight, legend : optional
        As in `draw`.
    labels : bool, dict, str or collection of nodes, optional
        As in `draw`, except that labels never overlap: more appear as the user zooms in. A node
        without a label still shows its name on hover, and search finds it.
    node_attributes : bool, str or collection of attribute names, optional
        The node attributes to store in the file, which appear when a node is selected. By default,
        only those that `node_color`, `node_size` and `node_shape` name, so that a shared file
        discloses no other attribute. ``True`` stores all, and ``False`` none.

    Returns
    -------
    GraphView
        It has the methods ``save(path)`` and ``to_html()``.

    Examples
    --------
    >>> G = nx.karate_club_graph()
    >>> view = ne.plot.explore(G, nx.circular_layout(G), node_color="club")
    >>> view
    GraphView(34 nodes, 78 edges, node_attributes=['club'])
    >>> view.save("network.html")
    """
    validate_graph_size(G)
    attribute_texts = read_attribute_texts(G, node_attributes, [node_color, node_size, node_shape])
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
    )
    page = render_page(encode_payload(build_scene(style, attribute_texts)))
    return GraphView(page, len(style.nodes), len(style.edge_style.tails), list(attribute_texts))
