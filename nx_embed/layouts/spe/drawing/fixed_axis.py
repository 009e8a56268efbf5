"""Drawings in which the caller fixes one coordinate of many nodes, such as timelines and layers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG, FIXED_AXIS_CONFIG
from nx_embed.layouts.spe.drawing.constraints.groups import add_group_constraint
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.selection import Candidate, score_drawing
from nx_embed.layouts.spe.drawing.spatial.geometry import convert_to_complex, count_edge_crossings
from nx_embed.layouts.spe.drawing.stages.pivot_mds import initialize_state
from nx_embed.layouts.spe.drawing.stages.pivot_stress import minimize_pivot_stress
from nx_embed.layouts.spe.drawing.stages.sequence import refine_layout

_CONFIG = DEFAULT_CONFIG.fixed_axis


def find_layer_axis(initial_positions: Floats) -> int | None:
    """Return the axis of two on which most nodes have a coordinate, if the other is all NaN."""
    fractions = np.isfinite(initial_positions).sum(axis=0) / max(len(initial_positions), 1)
    if (
        len(fractions) == 2
        and fractions.min() == 0
        and fractions.max() > _CONFIG.min_layer_fraction
    ):
        return int(fractions.argmax())
    return None


def generate_candidates(problem: DrawingProblem) -> Iterator[Candidate]:
    """Yield rows ordered as in `layered_layout` if the pins are layers, or else an SPE drawing."""
    assert problem.initial_positions is not None
    edges = problem.edges
    axis = find_layer_axis(problem.initial_positions)
    # Row ordering has no terms for groups or negative edges.
    if axis is None or problem.groups is not None or (edges.values < 0).any():
        points = _draw_free_axes(problem, is_final=True)
        if axis is not None and (extents := np.ptp(points, axis=0)).all():
            ratio = extents[1 - axis] / extents[axis]
            max_ratio = _CONFIG.max_aspect_ratio
            points[:, 1 - axis] *= np.clip(ratio, 1 / max_ratio, max_ratio) / ratio
        yield Candidate(points, clearance_mask=~problem.fixed_mask)
        return

    from nx_embed.layouts.layered.coordinates import compute_coordinates

    points = problem.initial_positions.copy()
    if not problem.fixed_mask[:, axis].all():  # SPE supplies the missing layer values
        points = _draw_free_axes(problem, is_final=False)
    points[:, 1 - axis] = compute_coordinates(
        edges, points[:, axis], problem.rng, is_vertical=axis == 0, keeps_levels=True
    )[0]
    yield Candidate(points)


def _draw_free_axes(problem: DrawingProblem, *, is_final: bool) -> Floats:
    """Return SPE positions that keep the fixed coordinates. Free axes use their units."""
    edges = problem.edges
    initial_positions = problem.initial_positions
    fixed_mask = problem.fixed_mask
    rng = problem.rng
    iteration_scale = problem.iteration_scale
    assert initial_positions is not None
    n, dim = initial_positions.shape
    state = initialize_state(edges, dim, rng)
    state = replace(state, config=FIXED_AXIS_CONFIG, rms_radius=0.0)
    if problem.groups is not None:
        state = add_group_constraint(state, problem.groups)[0]
    state.free_mask[:, :dim] = ~fixed_mask
    fixed_counts = np.maximum(fixed_mask.sum(axis=0), 1)
    target_spread = state.config.relative_rms_radius * np.sqrt(n / 2)
    center = np.where(fixed_mask, initial_positions, 0).sum(axis=0) / fixed_counts
    fixed_coordinates = np.where(fixed_mask, initial_positions - center, 0)
    length_unit = (
        float(np.sqrt((fixed_coordinates**2).sum(axis=0) / fixed_counts).max()) / target_spread
        or 1.0
    )
    is_small = is_final and dim == 2 and len(edges) <= _CONFIG.max_search_edges
    coarse_points = state.get_positions()
    candidates = []
    for attempt in range(_CONFIG.attempt_count if is_small and iteration_scale == 1 else 1):
        estimate = _initialize_free_axes(
            rng.normal(size=(n, dim)) if attempt else coarse_points,
            fixed_coordinates,
            fixed_mask,
            target_spread,
        )
        trial_state = state.with_points(
            np.where(fixed_mask, fixed_coordinates / length_unit, estimate)
        )
        minimize_pivot_stress(
            trial_state,
            rng,
            trial_state.get_step_count(
                trial_state.config.pivot_stress.step_counts, iteration_scale / 2
            ),
        )
        points = refine_layout(trial_state, iteration_scale / 2 if is_small else iteration_scale)
        cost = 0.0
        if is_small:
            crossing_count = count_edge_crossings(edges, convert_to_complex(points)).sum() // 2
            cost = crossing_count - score_drawing(edges, points)
        candidates.append((cost, points))
    best_points = min(candidates, key=lambda pair: pair[0])[1]
    return np.where(fixed_mask, initial_positions, best_points * length_unit + center)


def _initialize_free_axes(
    coarse_points: Floats, fixed_coordinates: Floats, fixed_mask: Bools, spread: float
) -> Floats:
    """Regress the fixed axes on `coarse_points`, and take the free axes from the residual."""
    estimate = np.empty_like(coarse_points)
    residual = coarse_points - coarse_points.mean(axis=0)
    for axis in np.argsort(-fixed_mask.sum(axis=0)):
        fixed_rows = fixed_mask[:, axis]
        projection = (
            residual @ np.linalg.lstsq(residual[fixed_rows], fixed_coordinates[fixed_rows, axis])[0]
        )
        if not projection.any():
            projection = residual @ np.linalg.svd(residual, full_matrices=False)[2][0]
        estimate[:, axis] = projection * spread / (projection.std() or 1.0)
        residual = residual - np.outer(projection, projection @ residual) / (
            projection @ projection or 1.0
        )
    return estimate
