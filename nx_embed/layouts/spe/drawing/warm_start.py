"""Draws a graph from the caller's initial positions, some of which may be pinned."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.alignment import align_to_positions
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG, DrawingConfig
from nx_embed.layouts.spe.drawing.constraints.anchors import Anchors
from nx_embed.layouts.spe.drawing.constraints.groups import GroupRegions
from nx_embed.layouts.spe.drawing.problem import DrawFunction, DrawingProblem
from nx_embed.layouts.spe.drawing.scaled_state import create_scaled_state, measure_strongest_edges
from nx_embed.layouts.spe.drawing.selection import Candidate, score_drawing
from nx_embed.layouts.spe.drawing.stages.sequence import (
    optimize_recall,
    reorder_nodes,
    revise_preset,
)
from nx_embed.layouts.spe.drawing.stages.tsne import run_barnes_hut_tsne
from nx_embed.layouts.spe.drawing.state import LayoutState
from nx_embed.linalg.procrustes import SimilarityTransform


def can_warm_start(
    edges: Edges, initial_positions: Floats, groups: Ints | None, changed_mask: Bools | None
) -> bool:
    """Return whether most nodes are unchanged, or else the positions reflect the graph."""
    if changed_mask is not None and 2 * changed_mask.sum() <= len(changed_mask):
        return True
    return is_valid_initialization(edges, initial_positions, groups)


def generate_candidates(
    problem: DrawingProblem, initial_positions: Floats, draw: DrawFunction
) -> Iterator[Candidate]:
    """Yield the continuation of the complete `initial_positions`, and an aligned cold start."""
    assert problem.initial_positions is not None
    edges = problem.edges
    fixed_mask = problem.fixed_mask
    missing_mask = np.isnan(problem.initial_positions)
    if problem.changed_mask is not None:
        changed = problem.changed_mask[problem.rows].astype(float)
        unaffected_mask = changed + edges.sum_per_node(changed[edges.v], changed[edges.u]) == 0
        fixed_mask = fixed_mask | unaffected_mask[:, None]
    elif (
        problem.groups is None
        and (fixed_mask == ~missing_mask).all()
        and problem.pinned_mask.mean() > 1 - DEFAULT_CONFIG.warm_start.insertion_limits[0]
    ):
        fixed_mask = np.ones_like(fixed_mask)  # only new nodes are free, and they are placed
    if fixed_mask.all():
        yield Candidate(initial_positions)
        return
    # a new node's edges may have placed it in another group's region
    if problem.groups is not None:
        regions = GroupRegions(problem.groups, problem.dim, DEFAULT_CONFIG.groups)
        initial_positions = np.where(
            missing_mask,
            regions.relocate_outliers(initial_positions, problem.rng),
            initial_positions,
        )
    cold_start_points = None
    config = DEFAULT_CONFIG.warm_start
    if problem.compares_cold_start and problem.pinned_mask.mean() <= config.max_pinned_fraction:
        cold_start_points = draw(problem.drop_initial_positions())
    min_gain = _compute_min_gain(edges.n) * float((~fixed_mask).any(axis=1).mean())
    baseline_gain = 0.0
    if cold_start_points is not None and problem.changed_mask is None:
        cold_start_score = score_drawing(edges, cold_start_points)
        if score_drawing(edges, initial_positions) > cold_start_score - min_gain:
            yield Candidate(initial_positions)
            return
        # A cold start trades recall for clearance or symmetry. Undoing that is no gain.
        trial_points = _run_trial(problem, cold_start_points, np.zeros_like(fixed_mask)).points
        baseline_gain = max(score_drawing(edges, trial_points) - cold_start_score, 0.0)
    points = _refine_positions(problem, initial_positions, fixed_mask, min_gain, baseline_gain)
    yield Candidate(points, clearance_mask=None if points is initial_positions else ~fixed_mask)
    if cold_start_points is None:
        return
    points = align_to_positions(problem, cold_start_points)
    displacements = np.linalg.norm(points - initial_positions, axis=1)[~missing_mask.any(axis=1)]
    movement_cost = config.movement_weight * displacements.mean() / np.ptp(points, axis=0).max()
    if problem.changed_mask is not None:  # often valid for a lattice, whose drawing is unique
        yield Candidate(np.where(fixed_mask, initial_positions, points), -movement_cost)
    yield Candidate(
        np.where(problem.fixed_mask, initial_positions, points),
        -config.replacement_margin - movement_cost,
        problem.free_mask if problem.pinned_mask.sum() > 1 else None,
    )


def _compute_min_gain(n: int) -> float:
    """Return the least gain in score that exceeds the noise between two runs."""
    constant, factor = DEFAULT_CONFIG.warm_start.min_gain
    return float(max(constant, factor / np.sqrt(n)))


def is_valid_initialization(edges: Edges, initial_positions: Floats, groups: Ints | None) -> bool:
    """Return whether most nodes are placed, with strongest edges shorter than random."""
    known_mask = ~np.isnan(initial_positions).any(axis=1)
    lengths = measure_strongest_edges(edges, initial_positions)
    if 2 * known_mask.sum() < edges.n or len(lengths) < 2:
        return False
    if groups is not None and (groups[known_mask] >= 0).any():
        regions = GroupRegions(
            groups[known_mask], initial_positions.shape[1], DEFAULT_CONFIG.groups
        )
        return (
            regions.compute_purity(initial_positions[known_mask])
            >= DEFAULT_CONFIG.groups.min_purity
        )
    first, second = initial_positions[known_mask][
        np.random.default_rng(0).integers(
            known_mask.sum(), size=(2, DEFAULT_CONFIG.warm_start.pair_sample_size)
        )
    ]
    random_distances = np.linalg.norm(first - second, axis=1)
    confidence_margin = (
        DEFAULT_CONFIG.warm_start.min_z_score * random_distances.std() / np.sqrt(len(lengths))
    )
    return bool(
        lengths.mean()
        < min(
            DEFAULT_CONFIG.warm_start.max_length_ratio * random_distances.mean(),
            random_distances.mean() - confidence_margin,
        )
    )


class _Trial(NamedTuple):
    """A short run of the soft recall under anchors. `points` is at the stages' scale."""

    state: LayoutState
    inverse_transform: SimilarityTransform
    anchors: Anchors
    points: Floats


def _run_trial(problem: DrawingProblem, initial_positions: Floats, fixed_mask: Bools) -> _Trial:
    config = DEFAULT_CONFIG.warm_start
    state, inverse_transform = create_scaled_state(
        problem.edges, initial_positions, fixed_mask, problem.rng, problem.groups
    )
    state = revise_preset(state)
    max_force = config.anchor_force / np.sqrt(problem.edges.n)
    anchors = Anchors(state.get_positions(), max_force, config.anchor_transition_distance)
    points = optimize_recall(
        state.add_constraint(anchors).with_points(anchors.positions), config.trial_iteration_scale
    )
    return _Trial(state, inverse_transform, anchors, points)


def _refine_positions(
    problem: DrawingProblem,
    initial_positions: Floats,
    fixed_mask: Bools,
    min_gain: float,
    baseline_gain: float,
) -> Floats:
    """Re-optimize `initial_positions` where they no longer fit the graph, keeping `fixed_mask`.

    Unless the changed nodes are known, return `initial_positions` itself if the gain in score
    exceeds `baseline_gain` by less than `min_gain`.
    """
    config = DEFAULT_CONFIG.warm_start
    edges = problem.edges
    force_update = problem.changed_mask is not None
    initial_score = score_drawing(edges, initial_positions)
    state, inverse_transform, anchors, recall_points = _run_trial(
        problem, initial_positions, fixed_mask
    )
    gain = score_drawing(edges, recall_points) - initial_score
    if not force_update and gain < baseline_gain + min_gain:
        return initial_positions
    # no positive edges, so skip t-SNE
    if not len(lengths := measure_strongest_edges(edges, anchors.positions)):
        return np.where(fixed_mask, initial_positions, inverse_transform(recall_points))
    kernel_width = config.initial_width * np.median(lengths) / np.sqrt(edges.n)
    # Worse initial positions get weaker anchors and more steps.
    initial_quality = min(initial_score / max(initial_score + gain, 1e-9), 1.0) ** 2
    state = state.add_constraint(replace(anchors, max_force=initial_quality * anchors.max_force))
    iteration_scale = config.iteration_scale**initial_quality
    state = reorder_nodes(
        replace(state, config=_apply_warm_start_config(state.config, float(kernel_width)))
    )
    state = run_barnes_hut_tsne(
        state, state.get_step_count(state.config.tsne.step_counts, iteration_scale)
    )
    tsne_points = optimize_recall(state, iteration_scale)
    is_tsne_better = score_drawing(edges, tsne_points) > initial_score + gain + (
        0 if force_update else min_gain
    )
    return np.where(
        fixed_mask,
        initial_positions,
        inverse_transform(tsne_points if is_tsne_better else recall_points),
    )


def _apply_warm_start_config(config: DrawingConfig, initial_width: float) -> DrawingConfig:
    warm_start = config.warm_start
    return config._replace(
        tsne=config.tsne._replace(
            initial_width=initial_width,
            momentum=warm_start.momentum,
            global_update_interval=warm_start.global_update_interval,
        ),
        soft_recall=config.soft_recall._replace(
            step_size=warm_start.step_size, steepness=warm_start.steepness
        ),
    )
