"""Places small components of the positive edges on the boundary of a signed graph's drawing.

Only negative edges tie them to the rest, so no force would bound their distance from it.
"""

import numpy as np
from scipy import sparse

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.driver.components import split_components
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.problem import DrawFunction, DrawingProblem
from nx_embed.layouts.spe.drawing.state import compute_grid_side


def find_repelled_nodes(problem: DrawingProblem) -> Bools:
    """Return the mask of nodes in small positive components, unless they are the majority."""
    labels = problem.positive_edges.component_labels
    sizes = np.bincount(labels)
    mask = sizes[labels] <= DEFAULT_CONFIG.signed.max_repelled_size_ratio * sizes.max()
    return mask & (2 * mask.sum() <= len(mask))


def draw_with_repelled_nodes(
    problem: DrawingProblem, repelled_mask: Bools, draw: DrawFunction
) -> Floats:
    """Draw the other nodes first. Each repelled component goes far from its negative neighbors."""
    config = DEFAULT_CONFIG.signed
    edges = problem.edges
    core_rows = np.flatnonzero(~repelled_mask)
    core_points = draw(problem.select_subgraph(core_rows, _induce_subgraph(edges, ~repelled_mask)))
    points = np.full((edges.n, problem.dim), np.nan)
    points[core_rows] = core_points
    core_side = compute_grid_side(len(core_rows), problem.dim)
    gap = config.boundary_gap * float(np.ptp(core_points, axis=0).max()) / core_side
    directions = _build_directions(problem.dim, config.direction_count)
    hull_radii = _compute_hull_radii(core_points, directions, gap)
    radii = hull_radii.copy()  # grows as components are placed
    repulsions = -edges.to_sparse().minimum(0)
    for rows, offsets in _draw_repelled_components(problem, repelled_mask, draw):
        spread = core_points.std() * compute_grid_side(len(rows), problem.dim) / core_side
        offsets = offsets * min(float(spread / (offsets.std() or 1.0)), 1.0)
        extent = np.linalg.norm(offsets, axis=1).max()
        centers = directions * (radii + extent)[:, None]
        scores = _measure_separation(centers, points, repulsions[rows])
        center = centers[np.argmax(scores - config.stacking_cost * radii / hull_radii)]
        points[rows] = center + offsets
        # Extend the rays that pass through the component to its far side.
        projections = directions @ center
        squared_chords = (extent + gap) ** 2 - center @ center + projections**2
        hit_mask = (squared_chords > 0) & (projections > 0)
        radii[hit_mask] = np.maximum(
            radii[hit_mask], projections[hit_mask] + np.sqrt(squared_chords[hit_mask])
        )
    return points


def _induce_subgraph(edges: Edges, node_mask: Bools) -> Edges:
    indices = np.cumsum(node_mask, dtype=np.int32) - 1
    subset = edges.select_subset(node_mask[edges.u] & node_mask[edges.v])
    return Edges(int(node_mask.sum()), indices[subset.u], indices[subset.v], subset.values)


def _draw_repelled_components(
    problem: DrawingProblem, repelled_mask: Bools, draw: DrawFunction
) -> list[tuple[Ints, Floats]]:
    """Return the rows and the centered drawing of each component, largest first."""
    positive_edges = problem.positive_edges
    components = split_components(positive_edges.select_subset(repelled_mask[positive_edges.u]))
    single_rows = np.flatnonzero(repelled_mask & (positive_edges.degrees == 0))
    drawings = [(rows, draw(problem.select_subgraph(rows, edges))) for rows, edges in components]
    return drawings + [(rows, np.zeros((1, problem.dim))) for rows in single_rows[:, None]]


def _build_directions(dim: int, count: int) -> Floats:
    """Return unit vectors that are spread over all directions."""
    if dim == 1:
        return np.array([[-1.0], [1.0]])
    angles = np.arange(count) * np.pi * (3 - np.sqrt(5))
    heights = np.linspace(-1, 1, count) * (dim == 3)
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles), heights])[:, :dim]


def _compute_hull_radii(points: Floats, directions: Floats, margin: float) -> Floats:
    """Return the distance along each direction to the convex hull, widened by `margin`."""
    supports = np.array([(points @ direction).max() for direction in directions]) + margin
    return 1 / (directions @ directions.T / supports).max(axis=1)


def _measure_separation(centers: Floats, points: Floats, repulsions: sparse.csr_array) -> Floats:
    """Return each center's weighted mean log distance to the placed nodes that repel it."""
    placed_mask = ~np.isnan(points[repulsions.indices, 0])
    weights = repulsions.data[placed_mask]
    distances = np.linalg.norm(centers[:, None] - points[repulsions.indices[placed_mask]], axis=2)
    return np.log(distances + 1e-9) @ weights / (weights.sum() or 1.0)
