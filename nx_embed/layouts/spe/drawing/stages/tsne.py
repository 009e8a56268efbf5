"""The second stage: Barnes-Hut t-SNE on the graph's edges, with a decreasing kernel width.

A wide kernel moves communities and a narrow one single nodes. Stress preserves global structure.
"""

from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.layouts.spe.drawing.adjacency import RankedAdjacency
from nx_embed.layouts.spe.drawing.spatial.kd_tree import CENTER, HIGH, LEAF_SIZE, LOW, KdTree
from nx_embed.layouts.spe.drawing.stages.pivot_stress import ForceField, GlobalForces
from nx_embed.layouts.spe.drawing.state import (
    Axes,
    LayoutState,
    compute_grid_side,
    interpolate_schedule,
    normalize_scale,
)
from nx_embed.runtime.compilation import disable_refcounts, fast_kernel
from nx_embed.runtime.progress import track_progress
from nx_embed.runtime.threads import run_parallel

_MAX_SOURCES = 768  # beyond this count, each further cell is one source, which bounds the cost
_REORDER_NODE_THRESHOLD = 60_000
_REORDER_INTERVAL = 48
_LANE_COUNT = 16  # source lists are padded to a multiple of this, so the SIMD loop has no remainder


class _StepParameters(NamedTuple):
    width: float
    max_exaggeration: float
    theta_squared: float
    spring_weight: float
    damping: float
    momentum: float


def run_barnes_hut_tsne(state: LayoutState, step_count: int) -> LayoutState:
    """Optimize `state` and return it. The rows of a large graph are permuted."""
    axes = state.axes
    points = state.points
    config = state.config.tsne
    tree = KdTree.from_points(points)
    global_forces = GlobalForces(state, config.stress_weight)
    repulsion = ForceField.create_zeros(points)
    attraction = ForceField.create_zeros(points)
    velocity = np.zeros_like(points)
    initial_width = max(config.initial_width * compute_grid_side(len(points), state.dim), 0.5)
    widths = initial_width, min(config.final_width, initial_width)
    constants = config.theta_squared, config.spring_weight, config.damping, config.momentum
    for iteration in track_progress(range(1, step_count + 1), "t-SNE"):
        width = interpolate_schedule(widths, iteration / step_count / config.annealing_fraction)
        step = _StepParameters(
            width,
            interpolate_schedule(config.max_exaggeration, 2 * iteration / step_count),
            *constants,
        )
        run_parallel(
            _compute_chunk_forces,
            tree.leaf_count,
            axes,
            tree,
            points,
            state.adjacency,
            step,
            repulsion,
            attraction,
            min_chunk_size=32,
        )
        _apply_momentum_step(
            axes,
            points,
            state.free_mask,
            velocity,
            step,
            repulsion,
            attraction,
            global_forces.field,
        )
        normalize_scale(axes, points, state.rms_radius)
        (tree.update_bounds if iteration % config.rebuild_interval else tree.rebuild)(points)
        if iteration % config.global_update_interval == 0:
            global_forces.update()
        if (
            len(points) > _REORDER_NODE_THRESHOLD
            and iteration % _REORDER_INTERVAL == _REORDER_INTERVAL // 2
        ):
            state = state.permute_nodes(tree.order)
            velocity = velocity[tree.order]
            points = state.points
            tree = KdTree.from_points(state.points)
            global_forces = GlobalForces(state, config.stress_weight)
    return state


def _compute_chunk_forces(begin: int, end: int, axes: Axes, *arguments: Any) -> None:
    sources = np.zeros((len(axes) + 1, _MAX_SOURCES + LEAF_SIZE + 4 * _LANE_COUNT), np.float32)
    _compute_forces(begin, end, sources, axes, *arguments)


@fast_kernel
@disable_refcounts
def _compute_forces(
    begin: int,
    end: int,
    sources: Floats,
    axes: Axes,
    tree: KdTree,
    points: Floats,
    adjacency: RankedAdjacency,
    step: _StepParameters,
    repulsion: ForceField,
    attraction: ForceField,
) -> None:
    """Compute the repulsion and attraction on each node in the leaves `begin` to `end`.

    `repulsion.stiffness` receives the sum of the kernel over all other points.
    """
    order, leaf_offsets, sorted_points, cells, counts = tree
    zero = np.float32(0)
    one = np.float32(1)
    width_squared = np.float32(step.width**2)
    theta_squared = np.float32(step.theta_squared)
    softening = np.float32(0.3) * width_squared
    linear = np.float32(step.spring_weight) / width_squared
    damping = np.float32(step.damping) / width_squared
    leaf_count = len(leaf_offsets) - 1
    last_axis = len(axes) - 1
    for leaf in range(begin, end):
        # The points of a leaf share one list of sources. XOR visits the near side first.
        cursor = np.uint32(1)
        depth = np.uint32(0)
        source_count = 0
        leaf_cell = np.uint32(leaf_count + leaf)
        while leaf_count >> depth > 1:
            depth += np.uint32(1)
        while cursor:
            cell = np.uint32(cursor ^ (np.uint32(leaf) >> depth))
            cell_distance = extent = zero
            for axis in range(len(axes)):
                center = cells[cell, CENTER, axis]
                cell_distance += (
                    max(
                        cells[leaf_cell, LOW, axis] - center,
                        center - cells[leaf_cell, HIGH, axis],
                        zero,
                    )
                    ** 2
                )
                extent += (cells[cell, HIGH, axis] - cells[cell, LOW, axis]) ** 2
            if extent < theta_squared * (cell_distance + softening) or source_count > _MAX_SOURCES:
                for axis in range(len(axes)):
                    sources[axis, source_count] = cells[cell, CENTER, axis]
                sources[last_axis + 1, source_count] = counts[cell]
                source_count += 1
            elif depth:
                cursor = np.uint32(2 * cursor)
                depth = np.uint32(depth - 1)
                continue
            else:
                for slot in range(
                    leaf_offsets[cell - leaf_count], leaf_offsets[cell - leaf_count + 1]
                ):
                    for axis in range(len(axes)):
                        sources[axis, source_count] = sorted_points[axis, slot]
                    sources[last_axis + 1, source_count] = 1
                    source_count += 1
            while cursor & 1:
                cursor = np.uint32(cursor >> 1)
                depth = np.uint32(depth + 1)
            cursor = np.uint32(cursor + (cursor > 0))
        while source_count % _LANE_COUNT:
            sources[last_axis + 1, source_count] = 0
            source_count += 1

        for slot in range(leaf_offsets[leaf], leaf_offsets[leaf + 1]):
            node = np.uint32(order[slot])
            node_x = points[node, 0]
            node_y = points[node, 1]
            node_z = points[node, last_axis]
            total = x_sum = y_sum = z_sum = zero
            for source in range(source_count):
                x, y = node_x - sources[0, source], node_y - sources[1, source]
                z = node_z - sources[last_axis, source] if last_axis > 1 else zero
                similarity = one / (width_squared + x * x + y * y + z * z)
                weight = sources[last_axis + 1, source] * similarity
                total = total + weight
                weight = weight * similarity
                x_sum = x_sum + weight * x
                y_sum = y_sum + weight * y
                z_sum = z_sum + weight * z
            repulsion.stiffness[node] = max(
                total - one / width_squared, np.float32(1e-3) / width_squared
            )
            repulsion.force[node, last_axis] = z_sum
            repulsion.force[node, 0] = x_sum
            repulsion.force[node, 1] = y_sum

            total = x_sum = y_sum = z_sum = zero
            for arc in range(
                np.uint32(adjacency.indptr[node]), np.uint32(adjacency.indptr[node + 1])
            ):
                other = np.uint32(adjacency.indices[arc])
                x, y = points[other, 0] - node_x, points[other, 1] - node_y
                z = points[other, last_axis] - node_z if last_axis > 1 else zero
                weight = adjacency.affinities[arc] * (
                    one / (width_squared + x * x + y * y + z * z) + linear
                )
                total += weight + adjacency.affinities[arc] * damping
                x_sum = x_sum + weight * x
                y_sum = y_sum + weight * y
                z_sum = z_sum + weight * z
            attraction.stiffness[node] = total + damping * damping * width_squared
            attraction.force[node, last_axis] = z_sum
            attraction.force[node, 0] = x_sum
            attraction.force[node, 1] = y_sum


@fast_kernel
@disable_refcounts
def _apply_momentum_step(
    axes: Axes,
    points: Floats,
    free_mask: Bools,
    velocity: Floats,
    step: _StepParameters,
    repulsion: ForceField,
    attraction: ForceField,
    global_forces: ForceField,
) -> None:
    """Move each node by its force divided by its stiffness, with momentum.

    The attraction is exaggerated to cancel the net expansion from the repulsion. At a fixed scale,
    a net radial force would fold the drawing, or collapse it to one cluster with a few outliers.
    """
    kernel_sum = 0.0
    expansion = 0.0
    contraction = 1e-30
    for node in range(len(points)):
        kernel_sum += repulsion.stiffness[node]
        for axis in range(len(axes)):
            expansion += repulsion.force[node, axis] * points[node, axis]
            contraction -= attraction.force[node, axis] * points[node, axis]
    normalizer = np.float32(len(points) / kernel_sum)
    exaggeration = np.float32(
        min(max(expansion / contraction * len(points) / kernel_sum, 0.05), step.max_exaggeration)
    )
    momentum = np.float32(step.momentum)
    max_speed = np.float32(max(step.width, 1.0))
    for node in range(len(points)):
        compliance = np.float32(1) / (
            exaggeration * attraction.stiffness[node] + global_forces.stiffness[node]
        )
        squared_speed = np.float32(1e-30)
        for axis in range(len(axes)):
            force = (
                exaggeration * attraction.force[node, axis]
                + normalizer * repulsion.force[node, axis]
            )
            speed = momentum * velocity[node, axis] + compliance * (
                force + global_forces.force[node, axis]
            )
            velocity[node, axis] = speed = speed if free_mask[node, axis] else np.float32(0)
            squared_speed += speed * speed
        clip_factor = min(np.float32(1), max_speed / np.sqrt(squared_speed))
        for axis in range(len(axes)):
            velocity[node, axis] *= clip_factor
            points[node, axis] += velocity[node, axis]
