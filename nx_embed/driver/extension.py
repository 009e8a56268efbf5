"""Shared code with which methods place new nodes for `extend_layout`."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats
from nx_embed.driver.coincident import separate_coincident
from nx_embed.driver.method import Component, Method, Solution
from nx_embed.driver.out_of_sample import get_known_mask, place_by_guide
from nx_embed.inputs.graph import Graph, GraphLike, read_pattern, read_weights
from nx_embed.inputs.keyed_vectors import read_keyed_vectors
from nx_embed.inputs.positions import Positions
from nx_embed.result import Report

# Up to this size a new layout is cheap, and there are too few old nodes to fit a formula.
_MAX_SMALL_NODE_COUNT = 100


@dataclass(frozen=True)
class Extension:
    """The arguments of `extend_layout`, and the report of the layout to extend."""

    G: GraphLike | None
    pos: Positions
    report: Report
    vectors: Any
    kernel: Any

    @property
    def options(self) -> dict[str, Any]:
        """The fields of the method's options record."""
        return dict(self.report.options or ())

    @property
    def dim(self) -> int:
        """The number of coordinates in the old layout."""
        return np.size(next(iter(self.pos.values()))) if self.pos else 2

    @property
    def length(self) -> Hashable | None:
        """The `length` argument that reads `G` in the same way as the old graph."""
        if self.report.attribute is None:
            return "length" if len(self.pos) < 2 else None  # the old graph had no edges
        return self.report.attribute if isinstance(self.G, nx.Graph) else "length"

    def read_weights(self) -> Graph:
        """Read `G` with the weight attribute that was used for the old graph."""
        if (name := self.report.attribute) is None:
            return read_pattern(self.G)
        return read_weights(self.G, name if isinstance(self.G, nx.Graph) else "weight")


def make_extension(
    method: Method, place_new_nodes: Callable[[Component], tuple[Floats, bool]]
) -> Method:
    """Return a method that uses `method` for new components and `place_new_nodes` for old ones.

    `place_new_nodes` returns coordinates, whose old rows are ignored, and a convergence flag.
    """

    def solve_component(component: Component) -> Solution:
        if component.initial_positions is not None and component.pinned_mask.all():
            return Solution(component.initial_positions)
        points, converged = (
            _compute_layout(method, component)
            if component.initial_positions is None
            else place_new_nodes(component)
        )
        if component.initial_positions is not None:
            points[component.pinned_mask] = component.initial_positions[component.pinned_mask]
            points = _resolve_coincident(component, points, separate=not method.uses_rows)
        return Solution(points, Report(converged=converged))

    return Method(method.name, solve_component, preserves_lengths=True, uses_rows=method.uses_rows)


def make_guided_extension(
    method: Method,
    formula: Callable[[Component, Floats], Floats],
    large_method: Method | None = None,
) -> Method:
    """Return a method that places new nodes by the out-of-sample `formula`, if most nodes are old.

    `formula` returns NaN for nodes that it cannot place. Those are placed from a guide layout: a
    new layout by `method` or, for a large component, by `large_method` if that is given.
    """

    def place_new_nodes(component: Component) -> tuple[Floats, bool]:
        assert component.initial_positions is not None
        positions = component.initial_positions
        is_small = component.edges.n <= _MAX_SMALL_NODE_COUNT
        if not is_small and 2 * component.pinned_mask.sum() > component.edges.n:
            positions = formula(component, positions)
        if get_known_mask(positions).all():
            return positions, True
        guide_layout, converged = _compute_layout(
            method if is_small else large_method or method, component
        )
        return place_by_guide(component.edges, positions, guide_layout), converged

    return make_extension(method, place_new_nodes)


def make_projection_extension(
    name: str, extension: Extension, project: Callable[[Any, Floats, Any], Floats]
) -> tuple[Graph, Method]:
    """Extend a linear method, by ``project(old_vectors, old_positions, new_vectors)``."""
    if extension.vectors is None:
        raise ValueError(f"extending a {name}_layout needs vectors=, with a row for every node")
    graph, rows = read_keyed_vectors(extension.G, extension.vectors)

    def solve_component(component: Component) -> Solution:
        assert component.initial_positions is not None
        points = component.initial_positions.copy()
        known_mask = component.pinned_mask
        if not known_mask.all():
            points[~known_mask] = project(rows[known_mask], points[known_mask], rows[~known_mask])
        return Solution(points, max_displacement=0.0)

    return graph, Method(name, solve_component, uses_rows=True, splits_components=False)


def _compute_layout(method: Method, component: Component) -> tuple[Floats, bool]:
    """Lay out the component from scratch with `method`, at the scale of the old layout."""
    solution = method.solve(
        replace(component, initial_positions=None, fixed_mask=np.zeros_like(component.fixed_mask))
    )
    points = solution.pad_coordinates(component.dim)
    factor = (
        component.length_unit
        if method.preserves_lengths
        else _estimate_scale_factor(component, points)
    )
    return points * factor, solution.report.converged


def _estimate_scale_factor(component: Component, points: Floats) -> float:
    """Return the scale that restores the old edges' mean length or, failing that, `edge_length`."""
    lengths = component.edges.compute_lengths(points)
    old_lengths = (
        np.zeros(len(lengths))
        if component.initial_positions is None
        else component.edges.compute_lengths(component.initial_positions)
    )
    old_mask = old_lengths > 0
    if old_mask.any() and lengths[old_mask].mean() > 0.05 * lengths.mean():
        return float(old_lengths[old_mask].mean() / lengths[old_mask].mean())
    return component.edge_length / float(lengths.mean() or 1.0)


def _resolve_coincident(component: Component, points: Floats, *, separate: bool) -> Floats:
    """Merge nodes joined by zero-length edges and, if `separate`, separate other new nodes."""
    zero_edges = component.edges.select_subset(component.edges.values == 0)
    merged_labels = zero_edges.component_labels if len(zero_edges) else np.arange(len(points))
    merged_points = np.empty((merged_labels.max() + 1, points.shape[1]))
    merged_points[merged_labels] = points
    merged_points[merged_labels[component.pinned_mask]] = points[component.pinned_mask]
    points = merged_points[merged_labels]
    fixed_mask = np.bincount(merged_labels, component.pinned_mask)[merged_labels, None] > 0
    if not separate:
        return points
    # A new node's position is an estimate, so it may move up to the median edge length to be
    # visible.
    min_radius = float(np.median(component.edges.compute_lengths(points)))
    return np.where(
        fixed_mask, points, separate_coincident(component.edges, points, min_radius=min_radius)
    )
