"""Runs the stages after pivot stress, from global to local structure.

t-SNE brings neighbors together, and the soft recall makes them each other's nearest points.
"""

from dataclasses import replace

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.layouts.spe.drawing.candidates import lattice
from nx_embed.layouts.spe.drawing.config import (
    DEFAULT_CONFIG,
    FLAT_CONFIG,
    PINNED_MESH_CONFIG,
    Preset,
    blend_configs,
)
from nx_embed.layouts.spe.drawing.spatial.kd_tree import KdTree
from nx_embed.layouts.spe.drawing.stages.pivot_stress import compute_stress
from nx_embed.layouts.spe.drawing.stages.soft_recall import maximize_soft_recall
from nx_embed.layouts.spe.drawing.stages.tsne import run_barnes_hut_tsne
from nx_embed.layouts.spe.drawing.state import LayoutState
from nx_embed.neighbors.ranking import compute_mean_recall


def revise_preset(state: LayoutState) -> LayoutState:
    """Adapt the parameters to how flat the graph is, which only its stress shows."""
    config = state.config.mesh
    if state.config.preset not in (Preset.DEFAULT, Preset.MESH) or not state.pivots.distances.any():
        return state
    stress = compute_stress(state)
    if state.rms_radius == 0:  # with pins the scale is free, and a strong stress term inflates it
        if state.config.preset is Preset.DEFAULT:
            return state
        state = replace(state, config=PINNED_MESH_CONFIG)
    if state.config.preset is Preset.DEFAULT:
        fraction = float(np.interp(stress, config.flat_blend_stress, (1, 0)))
        return replace(state, config=blend_configs(state.config, FLAT_CONFIG, fraction))
    if stress <= config.max_stress:
        return state
    lengths = state.adjacency.to_edges().compute_lengths(state.points)
    if not lattice.has_low_variation(lengths, config.max_length_variation):
        return replace(state, config=DEFAULT_CONFIG)
    fraction = float(np.interp(stress, config.blend_stress, (0, 1)))
    return replace(state, config=blend_configs(state.config, DEFAULT_CONFIG, fraction))


def refine_layout(state: LayoutState, iteration_scale: float) -> Floats:
    """Run the t-SNE and soft-recall stages, and return the positions."""
    state = revise_preset(state)
    if _is_flat_mesh(state):
        soft_recall = state.config.soft_recall._replace(
            step_counts=state.config.mesh.flat_step_counts
        )
        state = replace(state, config=state.config._replace(soft_recall=soft_recall))
    else:
        state = reorder_nodes(state)
        state = run_barnes_hut_tsne(
            state, state.get_step_count(state.config.tsne.step_counts, iteration_scale)
        )
    return optimize_recall(state, iteration_scale)


def _is_flat_mesh(state: LayoutState) -> bool:
    """Return whether t-SNE would gain nothing. It would compress a thin mesh."""
    config = state.config.mesh
    if state.config.preset is not Preset.MESH or compute_stress(state) > config.max_flat_stress:
        return False
    recall = compute_mean_recall(state.adjacency.to_edges(), state.points.astype(float))
    return recall >= config.min_flat_recall


def optimize_recall(state: LayoutState, iteration_scale: float = 1.0) -> Floats:
    """Run the soft-recall stage, and return the positions."""
    state = reorder_nodes(state)
    maximize_soft_recall(
        state, state.get_step_count(state.config.soft_recall.step_counts, iteration_scale)
    )
    return state.get_positions()


def reorder_nodes(state: LayoutState) -> LayoutState:
    """Return the state in k-d tree order, for memory locality, if the graph is large."""
    if len(state.points) <= state.config.max_cache_resident_nodes:
        return state
    return state.permute_nodes(KdTree.from_points(state.points).order)
