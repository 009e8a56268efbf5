"""Separates overlapping shapes by scaling them up to full size under repulsive contact forces."""

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.plot.overlaps.neighbor_forces import NeighborForces, accumulate_pair_forces
from nx_embed.plot.overlaps.shapes import Shapes
from nx_embed.plot.overlaps.shelf_packing import pack_in_rows

_INITIAL_SCALE = 0.25
_MAX_CLUSTER_WIDTH = 12
# Each round runs one contact search.
_GROWTH_ROUNDS = 14
_RELAXATION_ROUNDS = 8
_CLEANUP_ROUNDS = 30
_STEPS_PER_ROUND = 10
_TARGET_GAP = 0.08  # extra separation, so that the last overlaps are resolved in finite time
_MAX_STEP_SIZE = 0.15  # this and _TARGET_GAP are fractions of the mean half-size
_MOMENTUM = 0.85
# Relative to a weight of 1 for an overlap one length unit deep.
_NEIGHBOR_WEIGHT = 0.25
_ANCHOR_WEIGHT = 0.003


def separate_shapes(edges: Edges, points: Floats, shapes: Shapes, limits: Floats) -> Floats | None:
    """Return points near `points`, each within ``±limits``, at which no shapes overlap; or None.

    If the layout is too dense, or relaxation fails, the initial positions are interpolated toward a
    shelf packing.
    """
    jitter = np.random.default_rng(0).normal(size=points.shape) * 1e-6 * shapes.mean_half_size
    points = points + jitter
    packed_points, packing_fits = pack_in_rows(points, shapes.half_sizes, limits)
    has_failed = False
    for fraction in (0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1):
        initial_positions = points + fraction * (packed_points - points)
        if fraction < 1 and (
            (has_failed and fraction != 1 / 2) or _is_too_dense(initial_positions, shapes)
        ):
            continue
        if (
            separated := _relax_positions(
                NeighborForces(edges, points), initial_positions, shapes, limits
            )
        ) is not None:
            return separated
        has_failed = True
    return packed_points if packing_fits else None


def _is_too_dense(points: Floats, shapes: Shapes) -> bool:
    """Return whether nodes would pass through each other, or a cluster is too wide to converge."""
    return (
        shapes.compute_density(points, _INITIAL_SCALE) > 3
        # A square cluster, _MAX_CLUSTER_WIDTH shapes wide.
        or shapes.compute_density(points, _MAX_CLUSTER_WIDTH / 2) > _MAX_CLUSTER_WIDTH**2
    )


def _relax_positions(
    neighbor_forces: NeighborForces, anchors: Floats, shapes: Shapes, limits: Floats
) -> Floats | None:
    n = len(anchors)
    length_unit = float(shapes.mean_half_size.min())
    points = np.clip(anchors, -limits, limits)
    velocity = np.zeros_like(anchors)
    for round_index in range(_GROWTH_ROUNDS + _RELAXATION_ROUNDS + _CLEANUP_ROUNDS):
        shape_scale = min(_INITIAL_SCALE + (1 - _INITIAL_SCALE) * round_index / _GROWTH_ROUNDS, 1)
        cleanup_round = max(round_index - _GROWTH_ROUNDS - _RELAXATION_ROUNDS, 0)
        penalty_weight = 0.5**cleanup_round if cleanup_round < 6 else 0  # non-overlap terms
        contacts = shapes.find_contacts(points, shape_scale, 1.5 * length_unit)
        if cleanup_round and not len(contacts.find_overlaps(points, 1, 0)[0]):
            return points
        if penalty_weight and round_index % 2 == 0:
            neighbor_forces.update_pairs(points)
        for _ in range(_STEPS_PER_ROUND):
            pairs, depths, directions = contacts.find_overlaps(
                points, shape_scale, _TARGET_GAP * length_unit
            )
            u, v = contacts.u[pairs], contacts.v[pairs]
            forces = accumulate_pair_forces(n, u, v, directions * depths[:, None])
            if penalty_weight:
                forces += (
                    penalty_weight
                    * _NEIGHBOR_WEIGHT
                    * length_unit
                    * neighbor_forces.compute_forces(points, 0.3 * length_unit)
                )
                forces += (
                    penalty_weight
                    * _ANCHOR_WEIGHT
                    * np.clip(anchors - points, -length_unit, length_unit)
                )
            stiffness = 2 + np.bincount(u, minlength=n) + np.bincount(v, minlength=n)
            velocity = _MOMENTUM * velocity + forces / stiffness[:, None]
            velocity /= np.maximum(
                np.hypot(*(velocity / shapes.mean_half_size).T) / _MAX_STEP_SIZE, 1
            )[:, None]
            points = np.clip(points + velocity, -limits, limits)
    return None
