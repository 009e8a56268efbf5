"""Searches for an exact drawing of a small graph, starting from a nearly exact one.

The soft recall saturates for a neighbor that is hard to fit. A squared hinge loss over all pairs
does not, so it finds exact drawings more often, but gives a worse result if none exists.
"""

from collections.abc import Iterator

import numpy as np

from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.scores import score_drawing
from nx_embed.layouts.spe.drawing.selection import Candidate
from nx_embed.layouts.spe.drawing.stages.hinge_loss import minimize_hinge_loss


def generate_candidates(problem: DrawingProblem, best: Candidate) -> Iterator[Candidate]:
    """Yield an exact drawing near `best`, if one is found."""
    config = DEFAULT_CONFIG.search
    edges = problem.edges
    if edges.n > config.max_nodes or not edges.is_uniform or best.clearance_mask is None:
        return
    if not config.min_recall <= score_drawing(edges, best.points) < 1:
        return
    signs = np.where(edges.to_dense() > 0, 1.0, -1.0)
    spacing = edges.n ** (-1 / min(problem.dim, 2))
    initial_positions = best.points - best.points.mean(axis=0)
    initial_positions /= np.sqrt((initial_positions**2).sum(axis=1).mean())
    max_attempts = config.max_attempts_2d if problem.dim == 2 else config.max_attempts
    for attempt in range(min(max_attempts, 1 + config.pair_budget // edges.n**2)):
        noise = config.noise * spacing * problem.rng.standard_normal(best.points.shape)
        points = initial_positions + attempt * noise
        radii = np.full(edges.n, edges.compute_lengths(initial_positions).mean())
        margin = config.margin * spacing
        if minimize_hinge_loss(signs, points, radii, margin, spacing, config.step_count):
            yield best._replace(points=points)
            return
