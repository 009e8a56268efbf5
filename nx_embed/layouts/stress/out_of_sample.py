"""Positions new nodes by minimizing their stress."""

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.driver import Component
from nx_embed.driver.out_of_sample import place_by_triangulation
from nx_embed.layouts.stress.pins import scale_lengths_to_pins, solve_with_local_scale
from nx_embed.linalg.stress import WEIGHTINGS, minimize_stress
from nx_embed.linalg.stress.descent import refine_free_nodes
from nx_embed.paths import compute_path_lengths

_MIN_NODES_PER_NEW_NODE = 16  # above this ratio, only paths from the new nodes are computed
_MAX_PAIR_COUNT = 10_000_000


def extend_by_stress(component: Component, weighting: str, geodesic: bool) -> tuple[Floats, bool]:
    """Return the coordinates of `component`, and whether the solver converged."""
    initial_positions = component.initial_positions
    new_nodes = np.flatnonzero(~component.pinned_mask)
    assert initial_positions is not None
    edges = component.edges.with_values(component.edges.values * component.length_unit)
    # paths then estimate the scale better than edges
    if geodesic and component.pinned_mask.sum() >= 12:
        edges, has_local_scale = scale_lengths_to_pins(
            edges, initial_positions, component.fixed_mask, weighting, geodesic
        )
        if has_local_scale:
            points, report = solve_with_local_scale(edges, component)
            return points, report.converged
    has_few_new_nodes = (
        _MIN_NODES_PER_NEW_NODE * len(new_nodes) < edges.n
        and len(new_nodes) * edges.n <= _MAX_PAIR_COUNT
        and edges.n > 100
    )
    if not (has_few_new_nodes and geodesic) or weighting == "curvilinear":
        points, report = minimize_stress(
            edges,
            component.dim,
            component.rng,
            weighting=weighting,
            geodesic=geodesic,
            initial_positions=initial_positions,
            fixed_mask=component.fixed_mask,
        )
        return points, report.converged
    points = place_by_triangulation(edges, initial_positions, component.rng)
    origin = points.mean(axis=0)
    length_unit = float(np.median(edges.values)) or component.edge_length
    axes = (points - origin).T.copy() / length_unit
    axes[:, new_nodes] += 0.01 * component.rng.standard_normal((component.dim, len(new_nodes)))
    minimum = refine_free_nodes(
        compute_path_lengths(edges, new_nodes) / length_unit, new_nodes, WEIGHTINGS[weighting], axes
    )
    return minimum.axes.T * length_unit + origin, minimum.converged
