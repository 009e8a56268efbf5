"""Layered (hierarchical, Sugiyama-style) drawings of directed graphs, trees and timelines."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints, Seed
from nx_embed.driver import Component, Extension, LayoutOptions, Method, Solution, run_layout
from nx_embed.inputs.arcs import Arcs
from nx_embed.inputs.arguments import check_size_limit, validate_choice
from nx_embed.inputs.graph import Graph, GraphLike, read_directed_weights
from nx_embed.layouts.layered.layer_values import Tick, is_attribute_name, read_layers
from nx_embed.result import Layout

MAX_SIZE = 250_000  # nodes, and edges; counting the crossings takes quadratic time


class LayeredOptions(NamedTuple):
    align: str = "horizontal"
    layer_ticks: tuple[Tick, ...] | None = None
    layers: Hashable | None = None  # the node attribute, if layers were given by its name
    is_bipartite: bool = False  # whether the layers are the two sides of an undirected graph


def layered_layout(
    G: GraphLike,
    *,
    layers: Any = None,
    align: Literal["horizontal", "vertical"] = "horizontal",
    weight: Hashable | None = "weight",
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Position nodes in layers, so that directed edges point down and few straight edges cross.

    This is the hierarchical layout of Graphviz's ``dot``, for dependencies, pipelines, citations,
    trees and timelines. If there are cycles, few edges point back, and each of those lies on a
    cycle. A tree has no crossing.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        An asymmetric matrix is directed from row to column. At most 250,000 nodes and edges.
    layers : hashable, dict, Series or sequence of node sets, optional
        Each node's layer: a node attribute's name, a mapping from node to value or from value to
        nodes, or the node sets in order. Numbers and dates are spaced to scale, and other values
        are sorted. By default, an undirected tree is rooted at its center, a bipartite graph gets
        two layers, and any other undirected graph is layered by distance from its center.
    align : {"horizontal", "vertical"}
        Layers are rows from top to bottom, or columns from left to right.
    weight : hashable or None
        The edge attribute that holds weights. Heavier edges are kept shorter and straighter.
    scale : float or None
        The largest coordinate, measured from `center`. With ``None``, a layer is at x = value or
        y = −value, where the value is its index, its number, or its date in days since 1970.
    center : array-like, optional
        The center of the layout; by default the origin.
    seed : int, NumPy generator or None
        The same seed gives the same result.
    store_pos_as : hashable, optional
        A node attribute of `G` in which to store the positions as well.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    Layout
        ``report.crossings`` counts the crossings, and ``report.backward_edges`` lists the edges
        that point to an earlier layer.

    References
    ----------
    Sugiyama, Tagawa and Toda, "Methods for Visual Understanding of Hierarchical System
    Structures", 1981. Gansner et al., "A Technique for Drawing Directed Graphs", 1993. Reingold and
    Tilford, "Tidier Drawings of Trees", 1981.

    Examples
    --------
    >>> G = nx.DiGraph([("edit", "build"), ("build", "test"), ("test", "edit"), ("test", "ship")])
    >>> pos = ne.layered_layout(G)
    >>> sorted(G, key=lambda node: -pos[node][1])
    ['edit', 'build', 'test', 'ship']
    >>> pos.report.backward_edges, pos.report.crossings
    ((('test', 'edit'),), 0)
    """
    validate_choice(align, "align", ("horizontal", "vertical"))
    graph, arcs = _read_graph(G, weight)
    options = LayeredOptions(align)
    levels = None
    if layers is not None:
        levels, ticks = read_layers(graph, layers)
        attribute = layers if is_attribute_name(layers) else None
        options = LayeredOptions(align, ticks, attribute)
    elif not arcs.directed and len(graph.edges):
        from nx_embed.layouts.layered.ranking import rank_undirected_graph

        ranks, is_bipartite = rank_undirected_graph(graph.edges, _read_sides(graph))
        levels = ranks.astype(np.float64)
        options = LayeredOptions(align, is_bipartite=is_bipartite)
    keeps_levels = layers is not None or options.is_bipartite
    draw = partial(_draw_layers, arcs, levels, keeps_levels, align == "vertical")
    layout_options = LayoutOptions(2, scale, center, seed, store_pos_as, progress)
    return run_layout(graph, _build_method(graph, arcs, options, draw), layout_options)


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Return the method that assigns new nodes to layers by their attribute or their edges."""
    options = LayeredOptions(**extension.options)
    attribute = extension.report.attribute
    is_matrix = not hasattr(extension.G, "adjacency")
    graph, arcs = _read_graph(extension.G, "weight" if is_matrix and attribute else attribute)
    levels = None if options.layers is None else read_layers(graph, options.layers).levels
    draw = partial(_place_new_nodes, arcs, levels, options)
    return graph, _build_method(graph, arcs, options, draw)


def _read_graph(G: GraphLike, weight: Hashable | None) -> tuple[Graph, Arcs]:
    """Return the graph, and its arcs of non-zero weight."""
    graph, arcs = read_directed_weights(G, weight)
    for size, unit in (len(graph.nodes), "nodes"), (len(graph.edges), "edges"):
        alternative = "Draw a subgraph, or use spe_layout."
        check_size_limit(
            MAX_SIZE, size, operation="layered_layout", alternative=alternative, unit=unit
        )
    mask = arcs.values > 0
    return graph, replace(
        arcs, tails=arcs.tails[mask], heads=arcs.heads[mask], values=arcs.values[mask]
    )


def _read_sides(graph: Graph) -> Ints | None:
    """Return NetworkX's "bipartite" node attribute, if it is 0 or 1 for every node."""
    if graph.source is None:
        return None
    sides = [graph.source.nodes[node].get("bipartite") for node in graph.nodes]
    is_valid = all(isinstance(side, int | np.integer) and side in (0, 1) for side in sides)
    return np.array(sides, dtype=np.int64) if is_valid else None


def _build_method(
    graph: Graph,
    arcs: Arcs,
    options: LayeredOptions,
    draw: Callable[[Component], tuple[Floats, Floats]],
) -> Method:
    """Wrap `draw`, which returns the coordinates along and across the layers."""
    is_vertical = options.align == "vertical"

    def solve_graph(component: Component) -> Solution:
        return Solution(_join_axes(*draw(component), is_vertical), max_displacement=0.0)

    def compute_scores(points: Floats) -> dict[str, Any]:
        from nx_embed.layouts.layered.crossings import count_crossings

        y = _split_axes(points, is_vertical)[1]
        mask = (y[arcs.tails] > y[arcs.heads]) & arcs.directed
        pairs = zip(arcs.tails[mask].tolist(), arcs.heads[mask].tolist(), strict=True)
        return {
            "crossings": count_crossings(graph.edges, points),
            "backward_edges": tuple((graph.nodes[u], graph.nodes[v]) for u, v in pairs),
        }

    return Method(
        "layered",
        solve_graph,
        splits_components=False,
        compute_scores=compute_scores,
        options=options,
    )


def _join_axes(x: Floats, y: Floats, is_vertical: bool) -> Floats:
    return np.column_stack([y, 0.0 - x] if is_vertical else [x, 0.0 - y])


def _split_axes(points: Floats, is_vertical: bool) -> tuple[Floats, Floats]:
    return (-points[:, 1], points[:, 0]) if is_vertical else (points[:, 0], -points[:, 1])


def _draw_layers(
    arcs: Arcs, levels: Floats | None, keeps_levels: bool, is_vertical: bool, component: Component
) -> tuple[Floats, Floats]:
    from nx_embed.layouts.layered.coordinates import compute_coordinates
    from nx_embed.layouts.layered.ranking import rank_directed_graph

    if levels is None:
        levels = rank_directed_graph(component.edges, arcs, component.rng).astype(np.float64)
    return compute_coordinates(
        component.edges, levels, component.rng, is_vertical=is_vertical, keeps_levels=keeps_levels
    )


def _place_new_nodes(
    arcs: Arcs, levels: Floats | None, options: LayeredOptions, component: Component
) -> tuple[Floats, Floats]:
    from nx_embed.layouts.layered import out_of_sample

    assert component.initial_positions is not None
    edges = component.edges
    x, y = _split_axes(component.initial_positions, options.align == "vertical")
    if component.pinned_mask.all():
        return x, y
    if levels is not None:
        y = out_of_sample.interpolate_levels(y, levels)
    elif options.is_bipartite:
        y = out_of_sample.choose_sides(edges, y)
    else:
        y = out_of_sample.choose_levels(edges, arcs, y, component.rng)
    return out_of_sample.choose_offsets(edges, x, y, component.rng), y
