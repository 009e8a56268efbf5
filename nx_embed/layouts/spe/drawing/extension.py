"""Places new nodes in a drawing whose other nodes stay where they are."""

from dataclasses import replace

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.driver import Solution
from nx_embed.driver.arrange import arrange_components
from nx_embed.driver.components import split_components
from nx_embed.layouts.spe.drawing import alignment
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.problem import DrawFunction, DrawingProblem
from nx_embed.layouts.spe.drawing.stages.edge_clearance import clear_edges


def extend_drawing(problem: DrawingProblem, draw: DrawFunction) -> Floats:
    """Draw a component whose known nodes are all pinned. Fast if few nodes are new."""
    edges = problem.edges
    initial_positions = problem.initial_positions
    known_mask = problem.pinned_mask
    if initial_positions is None:
        return draw(problem) * problem.edge_length
    if known_mask.all():
        return initial_positions
    max_fraction, max_count = DEFAULT_CONFIG.warm_start.insertion_limits
    has_extent = np.ptp(initial_positions[known_mask], axis=0).any()
    if (~known_mask).sum() > max(max_fraction * edges.n, max_count) or not has_extent:
        candidate = next(alignment.generate_candidates(problem, draw))
        if candidate.clearance_mask is None:
            return candidate.points
        return clear_edges(problem, candidate.points, candidate.clearance_mask)
    from nx_embed.layouts.spe.drawing.insertion import insert_nodes

    return insert_nodes(edges, initial_positions, problem.edge_length, problem.rng, DEFAULT_CONFIG)


def fill_missing_positions(problem: DrawingProblem, draw: DrawFunction) -> Floats:
    """Return the initial positions with missing nodes placed and all others unchanged."""
    assert problem.initial_positions is not None
    points = problem.initial_positions.copy()
    known_mask = ~np.isnan(points.sum(axis=1))
    if known_mask.all():
        return points
    solutions = []
    placed_mask = np.repeat(known_mask[:, None], problem.dim, axis=1)
    known_positions = np.where(placed_mask, points, np.nan)
    points[~known_mask] = 0.0
    for rows, edges in split_components(problem.edges):
        subproblem = replace(
            problem,
            edges=edges,
            initial_positions=known_positions[rows] if known_mask[rows].any() else None,
            fixed_mask=placed_mask[rows],
            groups=None,
            changed_mask=None,
        )
        points[rows] = extend_drawing(subproblem, draw)
        solutions.append((rows, Solution(points[rows])))
    points += arrange_components(problem.edges, points, solutions, placed_mask, resize=False)[1]
    return np.where(problem.fixed_mask | placed_mask, problem.initial_positions, points)
