"""Draws a triangulated surface with boundary from its Tutte embedding, which has no crossing.

If such a mesh is curved, fitting its path lengths twists its narrow parts and closes its holes.
"""

from dataclasses import replace
from itertools import compress

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import depth_first_order

from nx_embed.arrays import Floats, Ints
from nx_embed.driver.components import split_components
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import PLANAR_CONFIG
from nx_embed.layouts.spe.drawing.constraints.holes import HoleRepulsion
from nx_embed.layouts.spe.drawing.stages.sequence import optimize_recall
from nx_embed.layouts.spe.drawing.state import LayoutState, normalize_scale


def find_boundary_cycles(edges: Edges) -> list[Ints]:
    """Return each boundary's nodes in order, longest first, or none if not a triangle mesh."""
    config = PLANAR_CONFIG.mesh
    if edges.n > config.max_planar_nodes or not 2 * edges.n < len(edges) < 3 * edges.n:
        return []
    matrix = edges.with_values(np.ones(len(edges))).to_sparse()
    triangle_counts = (matrix @ matrix)[edges.u, edges.v]
    boundaries = split_components(edges.select_subset(triangle_counts == 1))
    is_cycle = [(boundary.degrees == 2).all() for _, boundary in boundaries]
    if np.mean(triangle_counts >= 2) < config.min_interior_fraction or not any(is_cycle[:1]):
        return []
    return [
        rows[depth_first_order(boundary.to_sparse(), 0, return_predecessors=False)]
        for rows, boundary in compress(boundaries, is_cycle)
    ]


def draw_planar_mesh(state: LayoutState, edges: Edges, boundaries: list[Ints]) -> Floats:
    """Return positions in which the first of `boundaries` is the outline and the rest are holes."""
    state = replace(state, config=PLANAR_CONFIG)
    state = state.with_points(_compute_tutte_embedding(edges, boundaries[0]))
    normalize_scale(state.axes, state.points, state.rms_radius)
    if len(boundaries) > 1:
        state = state.add_constraint(HoleRepulsion(boundaries[1:], PLANAR_CONFIG.mesh))
    return optimize_recall(state)


def _compute_tutte_embedding(edges: Edges, outline: Ints) -> Floats:
    """Put `outline` on a circle, and every other node at the mean of its neighbors."""
    from scipy.sparse.linalg import splu

    angles = np.linspace(0, 2 * np.pi, len(outline), endpoint=False)
    points = np.zeros((edges.n, 2))
    points[outline] = np.column_stack([np.cos(angles), np.sin(angles)])
    interior = np.setdiff1d(np.arange(edges.n), outline)
    matrix = edges.with_values(np.ones(len(edges))).to_sparse()
    laplacian = sparse.diags_array(1.0 * edges.degrees) - matrix
    points[interior] = splu(laplacian[interior][:, interior].tocsc()).solve(
        matrix[interior] @ points
    )
    return points
