"""The last stage: gradient ascent on a smoothed recall with increasing steepness.

A point at distance d counts among a node's k nearest by a sigmoid of d / r, where the radius r is
defined so that those counts sum to k. Moving a point near the radius therefore changes r, so the
attraction of neighbors is balanced by a repulsion of all points near r, with no parameter to tune.
One level has k equal to the degree. If weights differ, further levels cover the k strongest edges.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.layouts.spe.drawing.constraints.leaf_rings import (
    LeafRings,
    project_ring_forces,
    project_ring_positions,
)
from nx_embed.layouts.spe.drawing.spatial.kd_tree import KdTree
from nx_embed.layouts.spe.drawing.spatial.neighbor_lists import (
    LANE_COUNT,
    NON_NEIGHBOR_RANK,
    SPACING_ONLY_RANK,
    NeighborLists,
)
from nx_embed.layouts.spe.drawing.stages.pivot_stress import GlobalForces
from nx_embed.layouts.spe.drawing.state import (
    Axes,
    LayoutState,
    compute_min_spacing,
    interpolate_schedule,
    normalize_scale,
)
from nx_embed.runtime.compilation import disable_refcounts, fast_kernel
from nx_embed.runtime.progress import track_progress
from nx_embed.runtime.threads import run_parallel

_MAX_PARTITIONS = 8  # each has its own force array, so threads never write to the same element
_PAIRS_PER_PARTITION = 25_000
_SOFTENING = 0.05  # of the squared spacing; caps force spikes, which would stall Adam
_WARMUP_STEPS = 5  # steps that only update the radii
# Bounds that are safe in float32.
_MIN_SQUARED_RADIUS = np.float32(1e-6)
_MAX_SQUARED_RADIUS = np.float32(1e12)


class _RankLevels(NamedTuple):
    """Level l counts edges of rank below ``cutoffs[l]``. 3D arrays are [level, block, lane]."""

    cutoffs: Floats
    weights: Floats
    target_counts: Floats
    steepness: Floats
    squared_radii: Floats


class _StepParameters(NamedTuple):
    steepness: float
    attraction: float
    spring_weight: float
    min_spacing: float
    step_size: float
    first_decay: float
    second_decay: float


class _AdamState(NamedTuple):
    first_moment: Floats
    second_moment: Floats


def maximize_soft_recall(state: LayoutState, step_count: int) -> None:
    state = _unmark_twin_leaves(state)
    axes = state.axes
    points = state.points
    config = state.config.soft_recall
    tree = KdTree.from_points(points)
    lists = NeighborLists.from_state(state)
    global_forces = GlobalForces(state, config.stress_weight)
    rings = _build_leaf_rings(state)
    min_spacing = _compute_spacing(state, global_forces.edge_length)
    if len(rings.parents):
        project_ring_positions(rings, points, points[rings.parents], min_spacing)
    lists.update(state, tree.rebuild(points))
    levels = _build_rank_levels(state, lists)
    displacement = 0.0
    partition_count = min(
        1 << (len(lists.indices) // _PAIRS_PER_PARTITION).bit_length(), _MAX_PARTITIONS
    )
    boundaries = np.searchsorted(
        lists.block_offsets, np.linspace(0, lists.block_offsets[-1], partition_count + 1)
    )
    forces = np.zeros((partition_count, *points.shape), np.float32)
    max_height = np.diff(lists.block_offsets).max()
    pair_buffers = np.empty((partition_count, 7, max_height, LANE_COUNT), np.float32)
    # Six rows are used; the others keep the threads' buffers on separate cache lines.
    lane_buffers = np.empty((partition_count, 32, LANE_COUNT), np.float32)
    adam = _AdamState(np.zeros_like(points), np.zeros(len(points), np.float32))
    for iteration in track_progress(range(-_WARMUP_STEPS, step_count), "soft recall"):
        progress = iteration / step_count
        (first_decay, second_decay) = config.moment_decays
        step_size = interpolate_schedule(config.step_size, progress) if iteration >= 0 else 0.0
        bias_correction = np.sqrt(1 - (1 - second_decay) ** (iteration + _WARMUP_STEPS + 1))
        step = _StepParameters(
            interpolate_schedule(config.steepness, progress),
            interpolate_schedule(config.attraction, progress),
            config.spring_weight,
            min_spacing,
            float(step_size * bias_correction),
            first_decay,
            second_decay,
        )
        run_parallel(
            _accumulate_recall_forces,
            partition_count,
            axes,
            boundaries,
            points,
            lists,
            levels,
            step,
            forces,
            pair_buffers,
            lane_buffers,
        )
        forces[0] += global_forces.field.force
        if len(rings.parents):
            project_ring_forces(rings, forces)
        arguments = (axes, points, state.free_mask, forces, adam, step)
        centers = points[rings.parents]
        run_parallel(_apply_adam_step, len(points), *arguments, min_chunk_size=20_000)
        if len(rings.parents):
            project_ring_positions(rings, points, centers, min_spacing)
        normalize_scale(axes, points, state.rms_radius)
        displacement += step_size
        if displacement > config.search_displacement:
            lists.update(state, tree.rebuild(points))
            min_spacing = _compute_spacing(state, global_forces.edge_length)
            displacement = 0.0
        if iteration % config.global_update_interval == 0:
            global_forces.update()


def _compute_spacing(state: LayoutState, edge_length: float) -> float:
    width = max(float(axis.max() - axis.min()) for axis in state.points.T)
    min_spacing = compute_min_spacing(len(state.points), state.dim, width, state.config)
    return min(min_spacing, state.config.max_spacing_fraction * edge_length)


def _unmark_twin_leaves(state: LayoutState) -> LayoutState:
    """Let a few twin leaves outside of a ring repel each other, until their parent is nearest."""
    if state.dim == 2:
        return state
    class_sizes = np.bincount(state.twins)[state.twins]
    max_size = state.config.max_exact_leaves[state.dim - 1]
    mask = (state.adjacency.degrees == 1) & (class_sizes <= max_size)
    unique_labels = state.twins.max() + 1 + np.arange(len(mask), dtype=np.int32)
    return replace(state, twins=np.where(mask, unique_labels, state.twins))


def _build_leaf_rings(state: LayoutState) -> LeafRings:
    """Return the rings of twin leaves for which both the leaves and the parent are free."""
    adjacency = state.adjacency
    free_mask = np.all(state.free_mask, axis=1) & (state.dim == 2)
    leaves = np.flatnonzero((adjacency.degrees == 1) & free_mask)
    parents = adjacency.indices[adjacency.indptr[leaves]]
    leaves = leaves[free_mask[parents]]
    parents = parents[free_mask[parents]]
    return LeafRings.from_leaves(
        leaves, parents, state.twins[leaves], state.points, state.config.ring_sizes
    )


def _build_rank_levels(state: LayoutState, lists: NeighborLists) -> _RankLevels:
    config = state.config.soft_recall
    is_ranked = state.adjacency.ranks.any()
    cutoffs = np.array(
        [*config.rank_cutoffs[: None if is_ranked else 0], NON_NEIGHBOR_RANK], np.float32
    )
    weights = config.cutoff_weights if is_ranked else ()
    target_counts = np.minimum(cutoffs[:, None, None], lists.neighbor_counts[lists.nodes]).astype(
        np.float32
    )
    squared_ranges = np.minimum(lists.squared_ranges[lists.nodes], np.float32(len(state.points)))
    squared_radii = 0.3 * squared_ranges * (target_counts + 1) / (
        target_counts[-1] + 1
    ) + np.float32(1e-3)
    steepness = np.maximum(target_counts, 1) ** np.float32(config.steepness_exponent)
    fractions = np.array([*weights, 1 - sum(weights)], np.float32)
    return _RankLevels(
        cutoffs,
        np.float32(config.recall_weight) * fractions,
        target_counts,
        steepness,
        squared_radii,
    )


@fast_kernel
@disable_refcounts
def _accumulate_recall_forces(
    begin: int,
    end: int,
    axes: Axes,
    boundaries: Ints,
    points: Floats,
    lists: NeighborLists,
    levels: _RankLevels,
    step: _StepParameters,
    forces: Floats,
    pair_buffers: Floats,
    lane_buffers: Floats,
) -> None:
    """Add each node's forces to `forces`, and take a Newton step on its squared radii.

    Neighbors far outside the radius get `step.attraction` plus `step.spring_weight` times their
    relative distance.
    """
    zero = np.float32(0)
    half = np.float32(0.5)
    one = np.float32(1)
    attraction = np.float32(step.attraction)
    spring_weight = np.float32(step.spring_weight)
    spacing_scale = np.float32(1 / step.min_spacing**2)
    last_axis = len(axes) - 1
    softening = np.float32(_SOFTENING * step.min_spacing**2)
    lane_count = lists.nodes.shape[1]  # a constant would be unrolled before it could be vectorized
    pair_buffer = pair_buffers[begin]
    lane_buffer = lane_buffers[begin]
    offsets = pair_buffer[:3]
    squared_distances = pair_buffer[3]
    ranks = pair_buffer[4]
    coefficients = pair_buffer[5]
    slopes = pair_buffer[6]
    scales = lane_buffer[0]
    steepness = lane_buffer[1]
    weights = lane_buffer[2]
    soft_counts = lane_buffer[3]
    slope_sums = lane_buffer[4]
    gradient_sums = lane_buffer[5]
    for partition in range(begin, end):
        for block in range(boundaries[partition], boundaries[partition + 1]):
            first_row = lists.block_offsets[block]
            height = lists.block_offsets[block + 1] - lists.block_offsets[block]
            for row in range(height):
                slot = np.uint64(LANE_COUNT * (first_row + row))
                for lane in range(lane_count):
                    node = np.uint32(lists.nodes[block, lane])
                    other = np.uint32(lists.indices[slot + np.uint64(lane)])
                    for axis in range(len(axes)):
                        offsets[axis, row, lane] = points[other, axis] - points[node, axis]
                for lane in range(lane_count):
                    squared_distance = np.float32(1e-9)
                    for axis in range(len(axes)):
                        squared_distance += offsets[axis, row, lane] ** 2
                    squared_distances[row, lane] = squared_distance
                    coefficients[row, lane] = min(squared_distance * spacing_scale - one, zero) / (
                        squared_distance + softening
                    )
                    ranks[row, lane] = lists.ranks[slot + np.uint64(lane)]
            for level in range(len(levels.cutoffs)):
                cutoff = levels.cutoffs[level]
                radii = levels.squared_radii[level, block]
                target_counts = levels.target_counts[level, block]
                for lane in range(lane_count):
                    steepness[lane] = (
                        np.float32(step.steepness / 2) * levels.steepness[level, block, lane]
                    )
                    scales[lane] = one / radii[lane]
                    weights[lane] = levels.weights[level] / max(target_counts[lane], one)
                    soft_counts[lane] = 0
                    slope_sums[lane] = 1e-9
                    gradient_sums[lane] = 0
                for row in range(height):
                    for lane in range(lane_count):
                        ratio = squared_distances[row, lane] * scales[lane]
                        rank = ranks[row, lane]
                        excess = steepness[lane] * (ratio - one)
                        normalizer = one / np.sqrt(ratio + excess * excess)
                        outside = half + half * excess * normalizer
                        is_counted = one if rank < SPACING_ONLY_RANK else zero
                        weight = weights[lane]
                        slope = (ratio * normalizer) * ((ratio + one) * normalizer) * normalizer
                        slope *= is_counted * half * steepness[lane]
                        gradient = slope + (attraction + spring_weight * np.sqrt(ratio)) * outside
                        gradient *= weight if rank < cutoff else zero
                        soft_counts[lane] += is_counted * (one - outside)
                        slope_sums[lane] += slope
                        gradient_sums[lane] += gradient
                        inverse_square = one / (squared_distances[row, lane] + softening)
                        coefficients[row, lane] += gradient * inverse_square
                        slopes[row, lane] = slope * inverse_square
                for lane in range(lane_count):
                    change = (
                        np.float32(2) * (target_counts[lane] - soft_counts[lane]) / slope_sums[lane]
                    )
                    radius = radii[lane] * min(max(one + change, np.float32(0.6)), np.float32(1.6))
                    radii[lane] = min(max(radius, _MIN_SQUARED_RADIUS), _MAX_SQUARED_RADIUS)
                    gradient_sums[lane] /= slope_sums[lane] + np.float32(0.05)
                for row in range(height):
                    for lane in range(lane_count):
                        coefficients[row, lane] -= gradient_sums[lane] * slopes[row, lane]
            for lane in range(lane_count):
                x_sum = y_sum = z_sum = zero
                for row in range(height):
                    other = np.uint32(
                        lists.indices[np.uint64(LANE_COUNT * (first_row + row) + lane)]
                    )
                    coefficient = coefficients[row, lane]
                    x, y = coefficient * offsets[0, row, lane], coefficient * offsets[1, row, lane]
                    forces[partition, other, 0] -= x
                    forces[partition, other, 1] -= y
                    x_sum = x_sum + x
                    y_sum = y_sum + y
                    if last_axis > 1:
                        forces[partition, other, last_axis] -= (
                            coefficient * offsets[last_axis, row, lane]
                        )
                        z_sum += coefficient * offsets[last_axis, row, lane]
                node = np.uint32(lists.nodes[block, lane])
                forces[partition, node, 0] += x_sum
                forces[partition, node, 1] += y_sum
                forces[partition, node, last_axis] += z_sum


@fast_kernel
@disable_refcounts
def _apply_adam_step(
    begin: int,
    end: int,
    axes: Axes,
    points: Floats,
    free_mask: Bools,
    forces: Floats,
    adam: _AdamState,
    step: _StepParameters,
) -> None:
    """Take one Adam step, with one second moment per node for rotation invariance."""
    first_moment, second_moment = adam
    for node in range(np.uint32(begin), np.uint32(end)):
        squared_norm = np.float32(0)
        for axis in range(len(axes)):
            force = np.float32(0)
            for partition in range(len(forces)):
                force += forces[partition, node, axis]
                forces[partition, node, axis] = 0
            force = force if free_mask[node, axis] else np.float32(0)
            squared_norm += force * force
            first_moment[node, axis] += np.float32(step.first_decay) * (
                force - first_moment[node, axis]
            )
        second_moment[node] += np.float32(step.second_decay) * (squared_norm - second_moment[node])
        rate = np.float32(step.step_size) / np.sqrt(second_moment[node] + np.float32(1e-20))
        for axis in range(len(axes)):
            points[node, axis] += rate * first_moment[node, axis]
