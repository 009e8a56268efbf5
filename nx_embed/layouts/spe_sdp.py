"""Structure Preserving Embedding as a semidefinite program."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Literal

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats, Ints, Seed
from nx_embed.connectivity.rules import Rule, RuleLike, read_rule
from nx_embed.driver import Component, LayoutOptions, Method, Solution, run_layout
from nx_embed.driver.coincident import snap_coincident
from nx_embed.inputs.arguments import check_size_limit, validate_choice, validate_positive
from nx_embed.inputs.graph import GraphLike, read_pattern
from nx_embed.inputs.twins import find_twin_classes
from nx_embed.layouts.spe.exact.search import build_solution
from nx_embed.linalg.eigen import compute_top_eigenpairs
from nx_embed.neighbors.ranking import compute_mean_recall
from nx_embed.result import Layout, Report
from nx_embed.sdp.bound import compute_dual_bound, get_objective_scale
from nx_embed.sdp.burer_monteiro import solve_burer_monteiro
from nx_embed.sdp.clarabel import solve_with_clarabel
from nx_embed.sdp.program import GramProgram, InfeasibleError, Objective

MAX_NODES = 3000  # above it, a sparse graph needs too high a rank to close the duality gap


def spe_sdp_layout(
    G: GraphLike,
    *,
    rule: RuleLike = "knn",
    margin: float = 0.1,
    slack_weight: float | None = None,
    solver: Literal["auto", "native", "clarabel"] = "auto",
    dim: int | None = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Solve Shaw and Jebara's semidefinite program, with an optimality certificate.

    It maximizes tr(KA) over centered Gram matrices K of trace 1, as a spectral embedding does, but
    only among those from which `rule` recovers the graph. That is guaranteed at full rank
    (``dim=None``). The leading two axes are rarely a good drawing; for that, use `spe_layout`.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        Direction, loops and edge attributes are ignored. Components are solved one by one, and may
        have up to 3,000 nodes.
    rule : {"knn", "epsilon", "spanning_tree", "b_matching"} or object
        How the graph is recovered from the positions; see `is_structure_preserving`.
    margin : float
        By how much the rule must hold. Every graph can meet a margin of up to 1.
    slack_weight : float, optional
        Lets the margin shrink, even below zero, at this cost for each unit of squared distance.
        Smaller values trade exactness for fewer dimensions.
    solver : {"auto", "native", "clarabel"}
        ``"auto"`` is the low-rank ``"native"`` solver, the faster at all sizes. ``"clarabel"`` is
        the reference, for up to 120 nodes.
    dim : int or None
        The number of leading axes to return, or ``None`` for all. With a number, nodes that
        differ only within the solver's tolerance count as coincident.
    scale : float or None
        The largest coordinate after centering. With ``None``, and ``dim=None``, the positions of a
        connected graph are a factor Y of K = YYᵀ.
    center : array-like, optional
        The center of the drawing.
    seed : int, Generator, RandomState or None
        The same seed gives the same layout.
    store_pos_as : hashable, optional
        A node attribute of `G` in which to store the positions too.
    progress : bool, optional
        Whether to show a progress bar. By default, long runs show one in a terminal or notebook.

    Returns
    -------
    Layout
        A dict from node to position. Its ``.report`` has K's `eigenvalues`, the `objective`, a
        `bound` that no solution exceeds, their relative `gap`, the `slack`, and the `fidelity` and
        `recall` of the axes returned.

    References
    ----------
    Shaw and Jebara, "Structure Preserving Embedding", ICML 2009.

    Examples
    --------
    >>> G = nx.hypercube_graph(4)
    >>> pos = ne.spe_sdp_layout(G, dim=None)
    >>> ne.is_structure_preserving(G, pos), len(pos.report.eigenvalues)
    (True, 4)
    >>> round(pos.report.objective, 3), pos.report.gap < 0.001
    (2.0, True)
    """
    validate_choice(solver, "solver", ("auto", "native", "clarabel"))
    margin = validate_positive(margin, "margin")
    if slack_weight is not None:
        slack_weight = validate_positive(slack_weight, "slack_weight")
    graph = read_pattern(G)
    build_rule = read_rule(rule, graph)

    def solve_component(component: Component) -> Solution:
        alternative = "For an exact embedding of a larger graph, use spe_layout(G, dim=None)."
        check_size_limit(
            MAX_NODES, component.edges.n, operation="spe_sdp_layout", alternative=alternative
        )
        component_rule = build_rule(component.edges)
        solver_name = "native" if solver == "auto" else solver
        program = _build_program(component_rule, margin, slack_weight, component.rng)
        try:
            is_native = solver_name == "native"
            result = (
                solve_burer_monteiro(program, component.rng)
                if is_native
                else solve_with_clarabel(program)
            )
        except InfeasibleError:
            raise nx.NetworkXError(
                f"no positions meet the rule with margin={margin}. Lower the margin, which the "
                "built-in rules can always meet up to 1, or pass a slack_weight."
            ) from None
        objective = program.compute_value(result.points, result.slack)
        bound = compute_dual_bound(program, result.constraints, result.multipliers)
        spectrum = (result.points**2).sum(axis=0)
        axis_slice = slice(component.dim or None)
        report = Report(
            converged=result.converged
            and (slack_weight is not None or component_rule.is_satisfied(result.points)),
            solver=solver_name,
            iterations=result.iterations,
            eigenvalues=tuple(spectrum.tolist()),
            objective=objective,
            bound=bound,
            gap=(bound - objective) / get_objective_scale(objective),
            slack=None if slack_weight is None else result.slack,
            fidelity=float(spectrum[axis_slice].sum() / spectrum.sum()),
        )
        is_only_component = component.edges.n == graph.edges.n
        separate = scale is not None
        points = result.points[:, axis_slice]
        if component.dim or separate:
            points = _merge_near_coincident(component_rule, points, truncated=bool(component.dim))
        return replace(
            build_solution(
                component_rule, points, is_only_component=is_only_component, separate=separate
            ),
            report=report,
        )

    method = Method(
        "spe_sdp",
        solve_component,
        splits_components=isinstance(rule, str),
        allows_auto_dim=True,
        compute_scores=lambda points: {"recall": compute_mean_recall(graph.edges, points)},
    )
    return run_layout(
        graph, method, LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    )


def _merge_near_coincident(rule: Rule, points: Floats, *, truncated: bool) -> Floats:
    """Merge nodes that differ only within the solver's tolerance, unless that violates `rule`."""
    n = len(points)
    width = float(np.ptp(points))
    grids: list[tuple[float, Ints | int]] = [(1e-6 * width, 0)]
    if truncated:
        non_adjacent_twins = find_twin_classes(rule.edges.with_values(np.ones(len(rule.edges))))
        adjacent_twins = n + find_twin_classes(rule.edges, adjacent=True)
        twins = np.where(
            np.bincount(non_adjacent_twins)[non_adjacent_twins] > 1,
            non_adjacent_twins,
            adjacent_twins,
        )
        grids = [(0.3 * width / np.sqrt(n), twins), (0.1 * width / n, 0)]
    for cell_size, class_labels in grids:
        merged_points = snap_coincident(points, cell_size, class_labels)
        if not np.array_equal(merged_points, points) and (
            rule.is_satisfied(merged_points) or not rule.is_satisfied(points)
        ):
            points = merged_points
    return points


def _build_program(
    rule: Rule, margin: float, slack_weight: float | None, rng: np.random.Generator
) -> GramProgram:
    n = rule.edges.n
    adjacency = rule.edges.to_sparse()
    # K ∝ A − λI, for the lowest eigenvalue λ, separates edges from non-edges by > 2 / (n |λ|).
    eigenvalue_magnitude = max(
        float(compute_top_eigenpairs(-adjacency, 1, rng, tolerance=1e-6).values[0]), 1.0
    )
    return GramProgram(
        n,
        Objective(matrix=adjacency),
        separator=rule.find_constraints,
        heuristic_separator=rule.suggest_constraints,
        margin=margin * 2 / (n * eigenvalue_magnitude),
        slack_weight=slack_weight,
    )
