"""Stress minimization: metric MDS, Kamada-Kawai, Sammon and curvilinear mapping."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from nx_embed.arrays import Floats, Seed
from nx_embed.driver import Component, Extension, LayoutOptions, Method, Solution, run_layout
from nx_embed.driver.extension import make_extension
from nx_embed.inputs.arguments import validate_choice
from nx_embed.inputs.graph import Graph, GraphLike, read_lengths
from nx_embed.inputs.positions import Positions, read_fixed_nodes, read_initial_positions
from nx_embed.layouts.stress.out_of_sample import extend_by_stress
from nx_embed.layouts.stress.pins import scale_lengths_to_pins, solve_with_local_scale
from nx_embed.linalg.stress import WEIGHTINGS, minimize_stress
from nx_embed.quality.stress import compute_path_stress, is_sampled
from nx_embed.result import Layout

_MAX_SCORED_EDGES_PER_NODE = 50  # on a denser graph the score would cost more than the layout


class StressOptions(NamedTuple):
    weighting: str = "kamada_kawai"
    geodesic: bool = True


def stress_layout(
    G: GraphLike,
    *,
    length: Hashable | None = "length",
    weighting: str = "kamada_kawai",
    geodesic: bool = True,
    pos: Positions | None = None,
    fixed: Iterable[Hashable] | None = None,
    dim: int = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Position nodes so that layout distances approximate graph distances.

    Minimizes the stress, Σ w_ij (|y_i − y_j| − δ_ij)², where δ_ij is the length of the shortest
    path. Above 10,000 nodes, a random sample approximates the distant nodes, memory is linear, and
    ``report.approximate`` is true.

    Parameters
    ----------
    G : NetworkX graph or matrix
        In a matrix of distances, NaN marks a pair as unknown, and so does a dense zero.
    length : hashable or None
        The edge attribute that holds distances. ``None`` counts hops.
    weighting : {"kamada_kawai", "sammon", "uniform", "curvilinear"}
        The weights w: 1/δ², so that relative errors count; 1/δ; 1, which is metric MDS; or a weight
        that decreases with layout distance, which cuts a closed surface instead of overlapping it.
    geodesic : bool
        If False, only the given pairs count, at their given lengths. Use that for a matrix of
        measured distances, with or without missing values.
    pos : dict, DataFrame or array, optional
        Initial positions for some or all nodes. They are refined, not recomputed, so the result
        stays similar to them.
    fixed : iterable of nodes, optional
        Nodes that stay exactly at their `pos`. A NaN coordinate leaves that axis free, as for a
        timeline. Lengths are scaled to match the distances between fixed nodes, unless
        ``scale=None``, and the result is neither centered nor scaled.
    dim : int
        The number of coordinates.
    scale : float or None
        The largest coordinate after centering. ``None`` keeps the units of the lengths.
    center : array-like, optional
        The center of the layout.
    seed : int, Generator, RandomState or None
        The same seed gives the same layout.
    store_pos_as : hashable, optional
        A node attribute of `G` in which to store the positions too.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    Layout
        A dict from node to position. ``report.objective`` is the sum above. ``report.stress`` is
        the score `stress`, given for geodesic layouts of graphs with up to 50 edges for each node.
        Above 2,000 nodes it is an estimate, and ``report.approximate`` is true.

    References
    ----------
    Zheng, Pawar and Goodman, "Graph Drawing by Stochastic Gradient Descent", IEEE TVCG 2019.
    Ortmann, Klimenta and Brandes, "A Sparse Stress Model", Graph Drawing 2016.
    Demartines and Hérault, "Curvilinear Component Analysis", IEEE Trans. Neural Networks 1997.

    Examples
    --------
    >>> ne.stress_layout(nx.grid_2d_graph(6, 6)).report.stress < 0.03
    True

    A unit square of which one diagonal was not measured:

    >>> D = [[0, 1, 2**0.5, 1], [1, 0, 1, np.nan], [2**0.5, 1, 0, 1], [1, np.nan, 1, 0]]
    >>> pos = ne.stress_layout(D, geodesic=False, scale=None)
    >>> print(np.linalg.norm(pos[0] - pos[2]).round(6))
    1.414214
    """
    validate_choice(weighting, "weighting", WEIGHTINGS)
    graph = read_lengths(G, length, nan_is_missing=True)
    fixed = read_fixed_nodes(fixed)
    options = StressOptions(weighting, bool(geodesic))
    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    method = _create_method(graph, options)
    if fixed and scale is not None:
        layout_options.validate_arguments(graph, allows_auto_dim=False)
        initial_positions, fixed_mask = read_initial_positions(graph, pos, fixed, dim)
        if initial_positions is not None and fixed_mask.any():
            edges, has_local_scale = scale_lengths_to_pins(
                graph.edges, initial_positions, fixed_mask, *options
            )
            if has_local_scale:
                method = replace(
                    method,
                    solve=lambda component: Solution(
                        *solve_with_local_scale(component.edges, component)
                    ),
                )
            graph = replace(graph, edges=edges)
    return run_layout(graph, method, layout_options, pos, fixed)


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that positions new nodes by minimizing their stress."""
    graph = read_lengths(extension.G, extension.length, nan_is_missing=True)
    options = StressOptions(**extension.options)
    return graph, make_extension(
        _create_method(graph, options), lambda component: extend_by_stress(component, *options)
    )


def _create_method(graph: Graph, options: StressOptions) -> Method:
    def solve_component(component: Component) -> Solution:
        points, report = minimize_stress(
            component.edges,
            component.dim,
            component.rng,
            weighting=options.weighting,
            geodesic=options.geodesic,
            initial_positions=component.initial_positions,
            fixed_mask=component.fixed_mask,
        )
        return Solution(points, report)

    def compute_scores(points: Floats) -> dict[str, float]:
        is_scored = (
            options.geodesic and len(graph.edges) <= _MAX_SCORED_EDGES_PER_NODE * graph.edges.n
        )
        if not is_scored:
            return {}
        sampling_fields = {"approximate": True} if is_sampled(graph.edges) else {}
        return {"stress": compute_path_stress(graph.edges, points), **sampling_fields}

    return Method(
        "stress",
        solve_component,
        preserves_lengths=True,
        compute_scores=compute_scores,
        options=options,
    )
