"""Minimum volume embedding."""

from collections.abc import Hashable
from typing import Any

from nx_embed.arrays import Seed
from nx_embed.connectivity.rules import RuleLike
from nx_embed.driver import Extension, LayoutOptions, Method, run_layout
from nx_embed.inputs.graph import Graph, GraphLike
from nx_embed.layouts.unfolding.method import prepare_unfolding, prepare_unfolding_extension
from nx_embed.layouts.unfolding.problem import UnfoldingProblem
from nx_embed.layouts.unfolding.volume import minimize_volume
from nx_embed.result import Layout, Report
from nx_embed.sdp.program import GramSolution


def mve_layout(
    G: GraphLike,
    *,
    length: Hashable | None = "length",
    isometric: bool = True,
    vectors: Any = None,
    rule: RuleLike | None = None,
    solver: str = "auto",
    dim: int | None = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Unfold a graph, maximizing variance in `dim` dimensions and minimizing it in the others.

    `mvu_layout` maximizes variance along every axis, so its first `dim` axes can omit most of it.
    This method has the same length constraints, but maximizes only the variance of the returned
    axes and penalizes the rest. The optimum is local.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    length : hashable or None
        The edge attribute that holds distances. ``None`` gives every edge length 1.
    isometric : bool
        Whether edges keep their exact length. If they may shrink, a high fidelity proves nothing.
        If the lengths fit no Euclidean space, some are violated and a warning is issued.
    vectors : array, sparse matrix, DataFrame or dict, optional
        A row for each node. The distances between a node's neighbors are then constrained too,
        and every length is measured between these rows.
    rule : "knn", "epsilon", "b_matching", "spanning_tree", an object or None
        A connectivity rule that must reconstruct the graph at full rank. On a k-NN graph,
        ``"knn"`` keeps each point's own k nearest. ``report.slack`` is the constraint violation.
    solver : "auto", "native" or "clarabel"
        The first two solve the full program where that is fast, and otherwise refine points of
        low rank. Clarabel is the reference, for up to 120 nodes.
    dim : int or None
        The target dimension. ``None`` optimizes for two axes and returns every axis.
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
        ``report.eigenvalues`` is the whole spectrum, and ``fidelity`` the fraction of it in the
        returned axes. ``objective`` is the variance beyond `dim` axes minus that within them, and
        ``history`` its value after each iteration. ``length_error`` is measured at full rank.

    References
    ----------
    Shaw and Jebara, "Minimum Volume Embedding", AISTATS 2007.

    Examples
    --------
    The leaf directions of a star are unconstrained. MVU gives each leaf its own direction.

    >>> G = nx.star_graph(6)
    >>> [round(layout(G).report.fidelity, 3) for layout in (ne.mvu_layout, ne.mve_layout)]
    [0.4, 1.0]
    """
    problem_arguments = G, length, isometric, vectors, rule, solver
    graph, method = prepare_unfolding("mve", _solve_problem, *problem_arguments)
    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    return run_layout(graph, method, layout_options)


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that positions new nodes by barycentric weights of existing neighbors."""
    return prepare_unfolding_extension("mve", _solve_problem, extension, isometric=True)


def _solve_problem(problem: UnfoldingProblem, dim: int) -> tuple[GramSolution, Report]:
    return minimize_volume(problem, dim or 2)
