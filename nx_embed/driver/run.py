"""Runs a method on each component and assembles the Layout."""

import warnings
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.driver.arrange import arrange_components, separate_solution
from nx_embed.driver.components import merge_reports, split_components
from nx_embed.driver.method import Component, Method, Solution, serialize_options
from nx_embed.driver.options import LayoutOptions
from nx_embed.inputs.arguments import create_rng
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph
from nx_embed.inputs.positions import Positions, read_initial_positions
from nx_embed.result import ConvergenceWarning, Layout
from nx_embed.runtime.progress import configure_progress, track_progress


class _SolvedComponent(NamedTuple):
    """A component's solution before (`raw`) and after (`separated`) separating coincident nodes."""

    rows: Ints
    raw: Solution
    separated: Solution


def run_layout(
    graph: Graph,
    method: Method,
    layout_options: LayoutOptions,
    pos: Positions | None = None,
    fixed: Iterable[Hashable] | None = None,
) -> Layout:
    """Lay out `graph` by `method`. Call it directly from the public function, for `stacklevel`."""
    layout_options.validate_arguments(graph, allows_auto_dim=method.allows_auto_dim)
    layout_options = replace(
        layout_options, dim=layout_options.dim and int(layout_options.dim)
    )  # a NumPy integer could overflow
    initial_positions, fixed_mask = read_initial_positions(graph, pos, fixed, layout_options.dim)
    entropy = int(create_rng(layout_options.seed).integers(2**63))
    length_scales = (
        () if initial_positions is None else _estimate_length_scales(graph.edges, initial_positions)
    )
    full_graph = Component(
        graph.edges,
        np.arange(len(fixed_mask)),
        layout_options.dim or 0,
        entropy,
        initial_positions,
        fixed_mask,
        *length_scales,
    )
    with configure_progress(layout_options.progress):
        solved = _solve_components(full_graph, method, is_drawing=layout_options.scale is not None)
        points = _assemble_coordinates(
            full_graph, method, solved, is_drawing=layout_options.scale is not None
        )
        if method.refine and len(points) > 1:
            refined = method.refine(replace(full_graph, initial_positions=points))
            is_drawing = layout_options.scale is not None and not fixed_mask.any()
            points = (
                separate_solution(graph.edges, refined) if is_drawing else refined
            ).coordinates
    if not fixed_mask.any():
        points = layout_options.rescale_points(points)

    report = merge_reports([solution.report for _, solution, _ in solved])
    scores: dict[str, Any] = method.compute_scores(points) if method.compute_scores else {}
    options = report.options or serialize_options(method.options)
    report = replace(
        report, method=method.name, attribute=graph.attribute, options=options, **scores
    )
    if not report.converged:
        warnings.warn(
            f"{method.name}_layout did not converge to its tolerance; see the layout's .report",
            ConvergenceWarning,
            stacklevel=3,
        )
    return layout_options.build_layout(graph, points, report)


def solve_graph(full_graph: Component, method: Method, *, is_drawing: bool) -> Floats:
    """Return the packed coordinates of the components of `full_graph`, unscaled."""
    solved = _solve_components(full_graph, method, is_drawing=is_drawing)
    return _assemble_coordinates(full_graph, method, solved, is_drawing=is_drawing)


def _solve_components(
    full_graph: Component, method: Method, *, is_drawing: bool
) -> list[_SolvedComponent]:
    """Solve the components, largest first, so that a size limit raises immediately."""
    unsplit = [(full_graph.rows, full_graph.edges)] if full_graph.edges.n > 1 else []
    subgraphs = split_components(full_graph.edges) if method.splits_components else unsplit
    keys, components = _deduplicate_components(full_graph, subgraphs, method)
    batch_solutions = _solve_batch(components, method)
    solutions: dict[Hashable, tuple[Solution, Solution]] = {}
    items = list(components.items())
    for key, component in track_progress(items, "components") if len(items) > 1 else items:
        edges = component.edges
        with configure_progress(False if solutions and edges.n < 1000 else None):
            raw_solution = separated_solution = batch_solutions.get(key) or method.solve(component)
        if not np.isfinite(raw_solution.coordinates).all():
            raise FloatingPointError(f"{method.name}_layout produced non-finite coordinates")
        # Packing always uses the separated coordinates, so that it is independent of `scale`.
        if (is_drawing or edges.n < full_graph.edges.n) and not component.fixed_mask.any():
            separated_solution = separate_solution(
                edges,
                replace(raw_solution, coordinates=raw_solution.pad_coordinates(component.dim)),
                preserves_lengths=method.preserves_lengths,
            )
        solutions[key] = raw_solution, separated_solution
    return [
        _SolvedComponent(rows, *solutions[key])
        for key, (rows, _) in zip(keys, subgraphs, strict=True)
    ]


def _deduplicate_components(
    full_graph: Component, subgraphs: list[tuple[Ints, Edges]], method: Method
) -> tuple[list[Hashable], dict[Hashable, Component]]:
    """Return a key for each subgraph, and a component for each key. Small ones often repeat."""
    keys: list[Hashable] = []
    components: dict[Hashable, Component] = {}
    for index, (rows, edges) in enumerate(subgraphs):
        positions = full_graph.initial_positions
        positions = (
            None if positions is None or np.isnan(positions[rows]).all() else positions[rows]
        )
        is_shared = len(subgraphs) > 1 and positions is None and not method.uses_rows
        key = edges.u.tobytes() + edges.v.tobytes() + edges.values.tobytes() if is_shared else index
        keys.append(key)
        if key not in components:
            components[key] = replace(
                full_graph,
                edges=edges,
                rows=rows,
                initial_positions=positions,
                fixed_mask=full_graph.fixed_mask[rows],
            )
    return keys, components


def _solve_batch(components: dict[Hashable, Component], method: Method) -> dict[Hashable, Solution]:
    keys = [key for key, component in components.items() if component.initial_positions is None]
    if method.solve_batch is None or len(keys) < 2:
        return {}
    solutions = method.solve_batch([components[key] for key in keys])
    return {keys[index]: solution for index, solution in solutions.items()}


def _assemble_coordinates(
    full_graph: Component, method: Method, solved: list[_SolvedComponent], *, is_drawing: bool
) -> Floats:
    """Return the whole graph's coordinates. Coincident nodes are separated only if `is_drawing`."""
    dim = full_graph.dim or max(
        (component.raw.coordinates.shape[1] for component in solved), default=1
    )

    def merge_solutions(solutions: list[tuple[Ints, Solution]]) -> Floats:
        points = np.zeros((full_graph.edges.n, dim))
        for rows, solution in solutions:
            selection = slice(None) if len(rows) == len(points) else rows
            points[selection, : solution.coordinates.shape[1]] = solution.coordinates
        return (
            points
            if full_graph.initial_positions is None
            else np.where(full_graph.fixed_mask, full_graph.initial_positions, points)
        )

    separated_solutions = [(component.rows, component.separated) for component in solved]
    points = merge_solutions(separated_solutions)
    if not method.splits_components or [len(component.rows) for component in solved] == [
        len(points)
    ]:
        return points
    resize = is_drawing and not method.preserves_lengths
    scale_factors, shifts = arrange_components(
        full_graph.edges, points, separated_solutions, full_graph.fixed_mask, resize=resize
    )
    points = (
        points
        if is_drawing
        else merge_solutions([(component.rows, component.raw) for component in solved])
    )
    return points * scale_factors[:, None] + shifts


def _estimate_length_scales(edges: Edges, initial_positions: Floats) -> tuple[float, float]:
    """Return `Component.edge_length` and `Component.length_unit`, measured on the known axes."""
    initial_positions = initial_positions[:, ~np.isnan(initial_positions).all(axis=0)]
    distances = edges.compute_lengths(initial_positions)
    positive_mask = (distances > 0) & (edges.values > 0)
    length_unit = (
        float(distances[positive_mask].sum() / edges.values[positive_mask].sum())
        if positive_mask.any()
        else 1.0
    )
    if (distances > 0).any():
        return float(distances[distances > 0].mean()), length_unit
    width = (
        np.nanmax(initial_positions, axis=0) - np.nanmin(initial_positions, axis=0)
    ).max() or 2.0
    return float(width / np.sqrt(len(initial_positions))), length_unit
