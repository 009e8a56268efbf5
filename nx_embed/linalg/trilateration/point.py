"""Places one point from its distances to others."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import kernel

# Both apply to squared lengths, relative to the squared anchor distances. A height is either zero
# or far above rounding error, so a later face is either degenerate or well-conditioned.
_HEIGHT_TOLERANCE = 1e-11
_DIRECTION_TOLERANCE = 1e-18


@kernel
def trilaterate_point(
    points: Floats,
    node: int,
    anchors: Ints,
    distances: Floats,
    weights: Floats,
    face_size: int,
    guide: Floats,
) -> int:
    """Place `node` at its `distances` from the first `face_size` of `anchors`, nearest first.

    The remaining anchors select among the positions that satisfy those distances. If `guide` is not
    empty, the node's position in it selects instead.

    Return the new axis that was used if no anchor determined the direction, and otherwise −1.
    """
    anchor_count = len(anchors)
    dim = points.shape[1]
    origin = points[anchors[0]]
    # Gram-Schmidt on the anchors' offsets, then on the coordinate axes. Row r is the equation x ·
    # rows[r, :dim] = rows[r, dim].
    rows = np.zeros((anchor_count + dim, dim + 1))
    norms = np.zeros(anchor_count + dim)
    direction = np.zeros(dim)
    normal_offset = np.zeros(dim)
    position = points[node]
    for r in range(anchor_count):
        for axis in range(dim):
            rows[r, axis] = points[anchors[r], axis] - origin[axis]
            norms[r] += rows[r, axis] ** 2
        rows[r, dim] = (distances[0] ** 2 + norms[r] - distances[r] ** 2) / 2
    for axis in range(dim):
        rows[anchor_count + axis, axis] = norms[anchor_count + axis] = 1.0
        rows[anchor_count + axis, dim] = guide[node, axis] - origin[axis] if len(guide) else 0.0
        position[axis] = origin[axis]
    height_squared = distances[0] ** 2
    offset_squared = 0.0
    new_axis = -1
    noise_floor = _HEIGHT_TOLERANCE * distances[face_size - 1] ** 2
    for _ in range(dim):
        pivot = -1
        best_score = 0.0
        for r in range(1, anchor_count + dim):
            if pivot >= 0 and r in (face_size, anchor_count):
                break
            if r < face_size:
                score = norms[r] if norms[r] > _DIRECTION_TOLERANCE * distances[r] ** 2 else 0.0
            elif r < anchor_count and height_squared > noise_floor:
                score = norms[r] / (distances[r] ** 2 + height_squared)
                score = score * weights[r] if score > _DIRECTION_TOLERANCE else 0.0
            else:
                score = norms[r] if r >= anchor_count else 0.0
            if score > best_score * (1 + 1e-9):
                pivot = r
                best_score = score
        length = np.sqrt(norms[pivot])
        for axis in range(dim):
            direction[axis] = rows[pivot, axis] / length
        coordinate = rows[pivot, dim] / length
        numerator = 0.0
        denominator = 0.0
        projections = np.zeros(anchor_count + dim)
        for r in range(1, anchor_count + dim):
            norms[r] = 0.0
            for axis in range(dim):
                projections[r] += rows[r, axis] * direction[axis]
            for axis in range(dim):
                rows[r, axis] -= projections[r] * direction[axis]
                norms[r] += rows[r, axis] ** 2
            if (
                face_size <= pivot < anchor_count
                and face_size <= r < anchor_count
                and norms[r] <= 1e-12 * projections[r] ** 2
            ):
                term_weight = (
                    weights[r]
                    * projections[r]
                    * (height_squared / (distances[r] ** 2 + height_squared)) ** 2
                )
                numerator = numerator + term_weight * rows[r, dim]
                denominator = denominator + term_weight * projections[r]
        if pivot < face_size:
            coordinate = min(max(coordinate, -np.sqrt(height_squared)), np.sqrt(height_squared))
            height_squared = max(height_squared - coordinate**2, 0.0)
        elif pivot < anchor_count:
            coordinate = numerator / denominator if denominator > 0 else coordinate
        elif not len(guide) and height_squared - offset_squared > noise_floor:
            coordinate = np.sqrt(height_squared - offset_squared)
            new_axis = pivot - anchor_count
        elif not len(guide):
            coordinate = 0.0
        for r in range(1, anchor_count + dim):
            rows[r, dim] -= projections[r] * coordinate
        for axis in range(dim):
            (position if pivot < face_size else normal_offset)[axis] += coordinate * direction[axis]
        offset_squared += coordinate**2 if pivot >= face_size else 0.0
    if height_squared > noise_floor:
        for axis in range(dim):
            position[axis] += np.sqrt(height_squared) * (
                normal_offset[axis] / np.sqrt(offset_squared) if offset_squared else direction[axis]
            )
    return new_axis


@kernel
def compute_distance(points: Floats, node: int, other: int) -> float:
    squared_distance = 0.0
    for axis in range(points.shape[1]):
        squared_distance += (points[node, axis] - points[other, axis]) ** 2
    return np.sqrt(squared_distance)
