"""Maximum variance unfolding."""

from collections.abc import Hashable
from typing import Any

from nx_embed.arrays import Seed
from nx_embed.connectivity.rules import RuleLike
from nx_embed.driver import Extension, LayoutOptions, Method, run_layout
from nx_embed.inputs.graph import Graph, GraphLike
from nx_embed.layouts.unfolding.method import prepare_unfolding, prepare_unfolding_extension
from nx_embed.layouts.unfolding.problem import UnfoldingProblem
from nx_embed.layouts.unfolding.variance import maximize_variance
from nx_embed.result import Layout, Report
from nx_embed.sdp.program import GramSolution


def mvu_layout(
    G: GraphLike,
    *,
    length: Hashable | None = "length",
    isometric: bool = False,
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
    """Maximize the variance of the positions subject to the edge lengths, to unfold a manifold.

    The program is solved at full rank, and the `dim` axes of largest variance are returned.
    It is convex, so the report can certify the optimality gap.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    length : hashable or None
        The edge attribute that holds distances. ``None`` gives every edge length 1.
    isometric : bool
        Whether edge lengths are equality constraints or upper bounds. Equalities make a dense graph
        rigid. If they fit no Euclidean space, some are violated and a warning is issued.
    vectors : array, sparse matrix, DataFrame or dict, optional
        A row for each node. The distances between a node's neighbors are then constrained too,
        and every length is measured between these rows.
    rule : "knn", "epsilon", "b_matching", "spanning_tree", an object or None
        A connectivity rule that must reconstruct the graph at full rank. On a k-NN graph,
        ``"knn"`` keeps each point's own k nearest. ``report.slack`` is the constraint violation.
    solver : "auto", "native" or "clarabel"
        The first two solve the full program where that is fast, and otherwise refine a reduced
        one. Clarabel is the reference, for up to 120 nodes.
    dim : int or None
        The number of principal axes to return, or ``None`` for all.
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
        ``report.eigenvalues`` is the whole spectrum, ``objective`` its sum, and ``fidelity`` the
        fraction in the returned axes. No layout has a sum above ``bound``, which exceeds
        ``objective`` by the fraction ``gap``. ``length_error`` is measured at full rank.

    References
    ----------
    Weinberger and Saul, "Unsupervised Learning of Image Manifolds by Semidefinite Programming",
    CVPR 2004.

    Examples
    --------
    A path unfolds to a straight line, so one axis has all its variance.

    >>> pos = ne.mvu_layout(nx.path_graph(5), dim=None, scale=None)
    >>> print(abs(pos[0] - pos[4]).round(3), round(pos.report.bound, 3))
    [4.] 10.0
    """
    problem_arguments = G, length, isometric, vectors, rule, solver
    graph, method = prepare_unfolding("mvu", _solve_problem, *problem_arguments)
    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    return run_layout(graph, method, layout_options)


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that positions new nodes by barycentric weights of existing neighbors."""
    return prepare_unfolding_extension("mvu", _solve_problem, extension, isometric=False)


def _solve_problem(problem: UnfoldingProblem, _: int) -> tuple[GramSolution, Report]:
    return maximize_variance(problem)
