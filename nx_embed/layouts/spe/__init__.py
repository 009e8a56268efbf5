"""Structure Preserving Embedding in a given dimension, or in the lowest exact dimension."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np

from nx_embed.arrays import Seed
from nx_embed.connectivity.user_rule import RuleLike
from nx_embed.driver import Component, Extension, LayoutOptions, Method, Solution, run_layout
from nx_embed.inputs.edge_weights import read_ranking_weights
from nx_embed.inputs.graph import Graph, GraphLike
from nx_embed.inputs.positions import Positions, read_fixed_nodes, read_initial_positions
from nx_embed.inputs.vectors import read_node_vectors
from nx_embed.layouts.spe.drawing.batch import draw_small_components
from nx_embed.layouts.spe.drawing.constraints.groups import read_groups
from nx_embed.layouts.spe.method import MAX_DRAWING_DIM, Options, SpeSolver
from nx_embed.result import Layout


def spe_layout(
    G: GraphLike,
    *,
    rule: RuleLike = "knn",
    weight: Hashable | None = "weight",
    length: Hashable | None = "length",
    groups: Hashable | Mapping[Any, Hashable] | None = None,
    vectors: Any = None,
    pos: Positions | None = None,
    fixed: Iterable[Hashable] | None = None,
    dim: int | None = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Place nodes so that each node's neighbors are its nearest points, as far as `dim` allows.

    Nearby nodes are then adjacent in the graph, and a shorter distance means a larger weight.
    Large distances follow path lengths, twin nodes are placed alike, and no nodes overlap.
    Above three dimensions the result is not a drawing but node features for analysis. Time and
    memory grow about linearly with the number of edges.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        Direction and loops are ignored. In a drawing, components are packed side by side.
    rule : {"knn", "epsilon", "spanning_tree", "b_matching"} or object
        How the graph should be readable from the positions; see `is_structure_preserving`. Under
        another rule than ``"knn"``, the knn drawing is adapted to it.
    weight : hashable or None
        The edge attribute that holds weights. A node's heavier edges are shorter, and negative
        edges are long. A matrix's entries are its weights.
    length : hashable or None
        The edge attribute that holds distances, read if there are no weights. Edges are drawn
        in order of length. With ``weight=None, length=None`` all edges count equally.
    groups : hashable or dict, optional
        A node attribute, or a dict from node to group. Each group gets a region of its own. Nodes
        with no group are positioned by their edges. Requires ``dim <= 3``.
    vectors : array, sparse matrix, DataFrame or dict, optional
        Node attributes, one row per node, in any units. Above three dimensions the features combine
        them with the edges. In a drawing they decide only what the edges leave open: which twin
        takes which position, and where isolated nodes and small components go.
    pos : dict, DataFrame or array, optional
        Initial positions for some or all nodes. If they reflect the graph, they are a warm start
        and move only where they no longer fit. Otherwise they only set the result's orientation.
    fixed : iterable of nodes, optional
        Nodes that stay exactly at their `pos`. A NaN there leaves that axis free. With any,
        `scale` and `center` are not applied.
    dim : int or None
        The number of coordinates. ``None`` searches for the fewest in which `rule` reconstructs the
        graph exactly, ignoring weights, and verifies that for all pairs. It accepts components of
        up to 2 million nodes, or 200,000 in a small-world graph, and no `pos`.
    scale : float or None
        The largest coordinate after centering. ``None`` keeps the method's own units, in which the
        mean edge is 1 long, or those of `pos`.
    center : array-like, optional
        The middle of the drawing.
    seed : int, Generator, RandomState or None
        The same seed gives the same layout.
    store_pos_as : hashable, optional
        A node attribute of `G` in which to store the positions too.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    Layout
        A dict from node to position. ``.report.recall`` is its `neighbor_recall`, and if weights
        differ ``.report.strong_recall`` is its `strong_recall`.

    References
    ----------
    Shaw and Jebara, "Structure Preserving Embedding", ICML 2009.

    Examples
    --------
    >>> ne.spe_layout(nx.frucht_graph()).report.recall
    1.0
    >>> ne.spe_layout(nx.karate_club_graph()).report.strong_recall > 0.7
    True
    >>> G = nx.petersen_graph()
    >>> ne.is_structure_preserving(G, ne.spe_layout(G, dim=None))
    True
    """
    if dim is None:  # an exact embedding preserves every edge, regardless of weight
        weight = length = None
    graph, uses_lengths = read_ranking_weights(G, weight, length)
    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    layout_options.validate_arguments(graph, allows_auto_dim=True)
    if groups is not None and (dim is None or dim > MAX_DRAWING_DIM):
        raise ValueError(f"groups requires dim <= 3, got dim={dim}")
    if vectors is not None and dim is None:
        raise ValueError("vectors requires an integer dim: dim=None preserves only the edges")
    solver = SpeSolver(graph, read_groups(graph, groups), vectors=_read_attributes(graph, vectors))
    fixed = read_fixed_nodes(fixed)
    options = Options(uses_lengths, groups if isinstance(groups, str) else None)
    method = solver.build_method(read_initial_positions(graph, pos, fixed, dim)[0], options, dim)
    if dim is None or not (isinstance(rule, str) and rule == "knn"):
        # Lazy import, to keep the startup time of the default path low.
        from nx_embed.layouts.spe.exact.methods import build_rule_method

        method = build_rule_method(method, solver, rule, layout_options)
    elif dim <= MAX_DRAWING_DIM and solver.vectors is None:
        method = replace(method, solve_batch=draw_small_components)
    return run_layout(graph, method, layout_options, pos, fixed)


def create_extension(previous: Extension) -> tuple[Graph, Method]:
    """Return the graph and the method that insert new nodes near their neighbors and group."""
    options = Options(**previous.options if previous.report.method == "spe" else {})
    attribute = previous.report.attribute
    if attribute is not None and not isinstance(previous.G, nx.Graph):
        attribute = "weight"
    graph = read_ranking_weights(
        previous.G, *((None, attribute) if options.lengths else (attribute, None))
    )[0]
    solver = SpeSolver(graph, vectors=_read_attributes(graph, previous.vectors))
    known_mask = np.array([node in previous.pos for node in graph.nodes], bool)
    if previous.dim > MAX_DRAWING_DIM:
        method = solver.build_method(None, None, previous.dim)
        return graph, replace(
            method, name=previous.report.method, splits_components=not known_mask.any()
        )
    component_labels = graph.edges.component_labels
    needs_packing = not np.isin(component_labels, component_labels[known_mask]).all()

    def solve_component(component: Component) -> Solution:
        points = solver.extend_component(component)
        return solver.build_solution(component, points) if needs_packing else Solution(points)

    method = Method(
        previous.report.method,
        solve_component,
        uses_rows=previous.vectors is not None,
        compute_scores=solver.compute_scores,
        refine=solver.build_attribute_pass(~known_mask),
    )
    if options.groups is not None and graph.source is not None:
        grouped_solver = SpeSolver(
            graph,
            read_groups(graph, options.groups),
            ~known_mask,
        )
        refine = replace(grouped_solver, vectors=solver.vectors).build_attribute_pass(~known_mask)
        method = replace(
            method, solve=grouped_solver.solve_component, splits_components=False, refine=refine
        )
    return graph, method


def _read_attributes(graph: Graph, vectors: Any) -> Any:
    if vectors is None:
        return None
    rows = read_node_vectors(graph, vectors)
    if graph.nodes and not rows.shape[1]:
        raise ValueError("the vectors have no columns")
    return rows
