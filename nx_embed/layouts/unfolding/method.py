"""Argument validation, unit scaling and reporting shared by `mvu_layout` and `mve_layout`."""

import warnings
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats
from nx_embed.connectivity.rules import RuleLike, read_rule
from nx_embed.driver import Component, Extension, Method, Solution
from nx_embed.driver.barycentric import make_barycentric_extension
from nx_embed.driver.coincident import snap_coincident
from nx_embed.driver.local_methods import read_optional_vectors
from nx_embed.inputs.arguments import check_size_limit, validate_choice
from nx_embed.inputs.contraction import contract_zero_edges
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph, GraphLike, read_lengths
from nx_embed.layouts.local_mds import create_local_mds_method
from nx_embed.layouts.unfolding.neighbor_pairs import (
    MAX_NEIGHBORS,
    add_neighbor_pairs,
    measure_edge_lengths,
)
from nx_embed.layouts.unfolding.overlong_edges import remove_overlong_edges
from nx_embed.layouts.unfolding.problem import UnfoldingProblem
from nx_embed.layouts.unfolding.refine import LENGTH_TOLERANCE
from nx_embed.layouts.unfolding.rules import add_rule_constraints
from nx_embed.paths import compute_max_level_width
from nx_embed.result import ConvergenceWarning, Report
from nx_embed.sdp import clarabel
from nx_embed.sdp.program import GramProgram, GramSolution, Objective

type Solver = Callable[[UnfoldingProblem, int], tuple[GramSolution, Report]]

MAX_LENGTH_COUNT = 2_000_000
_MAX_CUT_SIZE = 10_000  # nodes; beyond it the optimum has a high rank, and takes many minutes
_MAX_LENGTH_RATIO = 1e12  # longest / shortest length; above it, the shortest is lost to rounding


class UnfoldingOptions(NamedTuple):
    """A custom rule is recorded as None, since a report holds only plain data."""

    isometric: bool
    vectors: bool = False
    rule: str | None = None
    solver: str = "auto"


def prepare_unfolding_extension(
    name: str, method: Solver, extension: Extension, *, isometric: bool
) -> tuple[Graph, Method]:
    """Interpolate new nodes from existing neighbors. `isometric` is the method's default."""
    options = UnfoldingOptions(**{"isometric": isometric, **extension.options})
    arguments = (
        extension.G,
        extension.length,
        options.isometric,
        extension.vectors,
        options.rule,
        options.solver,
    )
    graph, base_method = prepare_unfolding(name, method, *arguments)
    rows = read_optional_vectors(graph, extension.vectors)
    # Unfolding a large graph again would be slow, and local MDS gives a similar embedding.
    return graph, make_barycentric_extension(
        base_method, rows, large_method=create_local_mds_method(rows)
    )


def prepare_unfolding(
    name: str,
    method: Solver,
    G: GraphLike,
    length: Hashable | None,
    isometric: bool,
    vectors: Any,
    rule: RuleLike | None,
    solver: str,
) -> tuple[Graph, Method]:
    """Validate the arguments, and return the graph and the method to run."""
    validate_choice(solver, "solver", ["auto", "native", "clarabel"])
    if not isinstance(isometric, bool | np.bool_):
        raise TypeError(f"isometric must be True or False, not {isometric!r}")
    graph = read_lengths(G, length)
    data = read_optional_vectors(graph, vectors)
    if data is not None:
        graph = replace(graph, edges=measure_edge_lengths(graph.edges, data), attribute=None)
    rule_factory = None if rule is None else read_rule(rule, graph)
    if not isinstance(rule, str | None) and graph.edges.component_labels.any():
        raise nx.NetworkXError("a custom rule requires a connected graph; lay out each component")
    rule_name = rule if isinstance(rule, str) else None
    options = UnfoldingOptions(bool(isometric), data is not None, rule_name, solver)

    def solve_component(component: Component) -> Solution:
        edges = component.edges
        component_vectors = None if data is None else data[component.rows]
        _check_problem_size(name, solver, edges)
        lengths = (
            edges if component_vectors is None else add_neighbor_pairs(edges, component_vectors)
        )
        _check_problem_size(name, solver, lengths)
        contraction = contract_zero_edges(lengths)
        length_unit = float(np.median(contraction.edges.values)) if contraction.edges.n > 1 else 1.0
        edges, lengths, contracted_edges = (
            edge_set.with_values(edge_set.values / length_unit)
            for edge_set in (edges, lengths, contraction.edges)
        )
        retained_edges = (
            remove_overlong_edges(contracted_edges)
            if component_vectors is None and solver != "clarabel"
            else contracted_edges
        )
        _check_length_ratio(graph, component, lengths, retained_edges.values, length_unit)
        infeasible = bool(isometric) and len(retained_edges) < len(contracted_edges)
        program = GramProgram(edges.n, Objective(), lengths, bool(isometric))
        component_rule = rule_factory(edges) if rule_factory else None
        if component_rule:
            program = add_rule_constraints(
                program,
                component_rule,
                edges,
                None if component_vectors is None else component_vectors / length_unit,
            )
        problem = UnfoldingProblem(
            program,
            contraction._replace(edges=retained_edges),
            solver == "clarabel",
            infeasible,
            component.rng,
        )
        if contracted_edges.n > 1:
            solution, report = method(problem, component.dim)
        else:
            solution = GramSolution(np.zeros((edges.n, 1)), 0, True)
            report = Report(objective=0.0)
        report = _finalize_report(report, problem, solution, component.dim, length_unit)
        neighbors_truncated = component_vectors is not None and bool(
            edges.degrees.max() > MAX_NEIGHBORS
        )
        report = replace(report, approximate=report.approximate or neighbors_truncated)
        points = solution.points[:, : component.dim or None]
        if component_rule:
            radii = component_rule.compute_clearance(points)[0] * length_unit
            return Solution(
                points * length_unit,
                report,
                radii,
                max_displacement=np.inf if component.dim else 0.0,
            )
        return Solution(
            (_merge_coincident_points(points, edges) if component.dim else points) * length_unit,
            report,
        )

    uses_rows = data is not None or not isinstance(rule, str | None)
    return graph, Method(
        name,
        solve_component,
        preserves_lengths=True,
        uses_rows=uses_rows,
        allows_auto_dim=True,
        options=options,
    )


def _check_problem_size(name: str, solver: str, lengths: Edges) -> None:
    job = f"{name}_layout"
    alternative = "Use isomap_layout."
    check_size_limit(
        MAX_LENGTH_COUNT, len(lengths), operation=job, alternative=alternative, unit="lengths"
    )
    if lengths.n > _MAX_CUT_SIZE:
        check_size_limit(
            _MAX_CUT_SIZE,
            compute_max_level_width(lengths, min_degree=3),
            operation=f"{job} on a graph of high intrinsic dimension",
            alternative=alternative,
            unit="nodes of degree >= 3 in one breadth-first level",
        )
    if solver == "clarabel":
        job = 'solver="clarabel"'
        alternative = 'Use solver="native".'
        check_size_limit(clarabel.MAX_NODES, lengths.n, operation=job, alternative=alternative)


def _check_length_ratio(
    graph: Graph, component: Component, lengths: Edges, retained: Floats, length_unit: float
) -> None:
    """`retained` holds the `lengths` that are neither negligible nor overlong."""
    if not len(retained) or retained.max() <= _MAX_LENGTH_RATIO * retained.min():
        return

    def format_edge(value: np.floating) -> str:
        edge = np.argmax(lengths.values == value)
        endpoints = (graph.nodes[component.rows[side[edge]]] for side in (lengths.u, lengths.v))
        return f"{tuple(endpoints)!r}, of length {value * length_unit:.3g}"

    raise ValueError(
        f"the edge {format_edge(retained.max())}, is over {_MAX_LENGTH_RATIO:.0e} "
        f"times as long as {format_edge(retained.min())}, which exceeds float64 precision. "
        "Correct or remove it, or pass length=None."
    )


def _finalize_report(
    report: Report, problem: UnfoldingProblem, solution: GramSolution, dim: int, length_unit: float
) -> Report:
    """Convert `report` to the caller's units, and add the fields common to MVU and MVE."""
    spectrum = (solution.points**2).sum(axis=0)
    error = problem.compute_length_error(solution.points)
    if error > LENGTH_TOLERANCE:
        solved_full_program = report.solver != "reduced" and (solution.converged or error > 0.01)
        infeasible = problem.infeasible or solved_full_program
        cause = (
            "these lengths fit no Euclidean space"
            if infeasible
            else "no feasible points were found"
        )
        warnings.warn(
            f"{cause}: the maximum relative length error is {error:.1%}. "
            "Pass isometric=False to read the lengths as upper bounds.",
            ConvergenceWarning,
            stacklevel=6,
        )
    squared_unit = length_unit**2
    margin = problem.program.margin
    return replace(
        report,
        converged=bool(report.converged and error <= LENGTH_TOLERANCE),
        eigenvalues=tuple((spectrum * squared_unit).tolist()),
        objective=report.objective and report.objective * squared_unit,
        bound=report.bound and report.bound * squared_unit,
        history=report.history and tuple(value * squared_unit for value in report.history),
        slack=solution.slack * squared_unit * (solution.slack > 1e-4 * margin) if margin else None,
        fidelity=float(spectrum[: dim or None].sum() / spectrum.sum()) if spectrum.any() else 1.0,
        length_error=error,
    )


def _merge_coincident_points(points: Floats, edges: Edges) -> Floats:
    """Merge points that differ only by the solver's tolerance."""
    positive_lengths = edges.values[edges.values > 0]
    if not len(positive_lengths) or not points.any():
        return points
    cell_size = min(0.03 * float(positive_lengths.min()), 0.01 * float(np.ptp(points[:, 0])))
    return snap_coincident(points, cell_size)
