"""Aligns a cold start to initial positions that do not reflect the graph, and fits it to pins."""

from collections.abc import Iterator

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.problem import DrawFunction, DrawingProblem
from nx_embed.layouts.spe.drawing.scaled_state import create_scaled_state
from nx_embed.layouts.spe.drawing.selection import Candidate
from nx_embed.layouts.spe.drawing.stages.pivot_stress import minimize_pivot_stress
from nx_embed.layouts.spe.drawing.stages.sequence import refine_layout
from nx_embed.linalg.procrustes import SimilarityTransform


def generate_candidates(problem: DrawingProblem, draw: DrawFunction) -> Iterator[Candidate]:
    """Yield the aligned cold start, and the initial positions if they are complete and distinct."""
    initial_positions = problem.initial_positions
    assert initial_positions is not None
    clearance_mask = ~problem.fixed_mask if problem.pinned_mask.sum() > 1 else None
    points = align_to_positions(problem, draw(problem.drop_initial_positions()))
    yield Candidate(points, clearance_mask=clearance_mask)
    if (
        problem.groups is None
        and not np.isnan(initial_positions).any()
        and len(np.unique(initial_positions, axis=0)) == problem.edges.n
    ):
        margin = DEFAULT_CONFIG.warm_start.replacement_margin
        yield Candidate(initial_positions, margin, clearance_mask)


def align_to_positions(problem: DrawingProblem, points: Floats) -> Floats:
    """Align `points` to the initial positions, then re-optimize around the pins."""
    initial_positions = problem.initial_positions
    assert initial_positions is not None
    points = points * problem.edge_length
    pinned_mask = problem.pinned_mask
    known_mask = ~np.isnan(initial_positions).any(axis=1)
    reference_mask = pinned_mask if pinned_mask.sum() > 1 else known_mask
    points = SimilarityTransform.from_point_sets(
        points[reference_mask], initial_positions[reference_mask]
    )(points)
    if pinned_mask.sum() == 1:
        return points + (initial_positions[pinned_mask] - points[pinned_mask])
    if not pinned_mask.any():
        return points
    max_error = np.abs(points - initial_positions)[pinned_mask].max()
    tolerance = (
        DEFAULT_CONFIG.warm_start.pin_tolerance * problem.edges.compute_lengths(points).sum()
    )
    points[pinned_mask] = initial_positions[pinned_mask]
    if max_error * len(problem.edges) < tolerance:
        return points
    state, inverse_transform = create_scaled_state(
        problem.edges,
        points,
        np.outer(pinned_mask, [True] * problem.dim),
        problem.rng,
        problem.groups,
    )
    if problem.groups is None:
        step_count = state.get_step_count(state.config.pivot_stress.step_counts)
        minimize_pivot_stress(state, problem.rng, step_count)
    return inverse_transform(refine_layout(state, 1.0))
