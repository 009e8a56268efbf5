"""Packs the components of a layout without overlap."""

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints

_MAX_BIN_COUNT = 4096


def pack_components(points: Floats, starts: Ints, radii: Floats, gap: float) -> Floats:
    """Return the shift of each component, such that their bounding boxes are `gap` apart.

    Component c has the rows from ``starts[c]`` to ``starts[c + 1]``. Component 0 does not move. No
    point of another component is within ``radii[i]`` of point i. Only the first two axes are used.
    """
    planar_points = points[:, :2]
    clearances = (radii * 1.05)[:, None]
    # Every box has a margin of gap / 2, which counts towards its neighbor's clearance.
    margin = np.maximum(clearances - gap / 2, gap / 2)
    low = np.minimum.reduceat(planar_points - margin, starts)
    sizes = np.maximum.reduceat(planar_points + margin, starts) - low
    if planar_points.shape[1] == 1:
        corners = np.cumsum(sizes, axis=0) - sizes + low[0]
    else:
        strip_corners = _pack_strips(sizes) + low[0]
        first_component = slice(starts[1])
        corner = (
            _find_diagonal_corner(planar_points[first_component], clearances[first_component], gap)
            - gap / 2
        )
        diagonal_corners = np.vstack([low[0], _pack_strips(sizes[1:]) + corner])
        labels = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(points)))
        corners = min(
            strip_corners,
            diagonal_corners,
            key=lambda candidate: np.ptp(planar_points + (candidate - low)[labels], axis=0).max(),
        )
    shifts = np.zeros((len(starts), points.shape[1]))
    shifts[:, :2] = corners - low
    return shifts


def pack_along_free_axes(points: Floats, labels: Ints, fixed_mask: Bools, gap: float) -> Floats:
    """Return per-point shifts that separate the components' boxes along their free axes.

    Skyline packing, largest first: each component is placed `gap` beyond those that overlap it on
    the cross axis, so components with disjoint intervals on the fixed axis can be aligned.
    """
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    order = np.argsort(labels, kind="stable")
    starts = np.cumsum(sizes) - sizes
    low, high = (reducer.reduceat(points[order], starts) for reducer in (np.minimum, np.maximum))
    free_mask = ~np.logical_or.reduceat(fixed_mask[order], starts)
    shifts = np.zeros(low.shape)
    placed_mask = np.all(~free_mask, axis=1)
    for axis in np.flatnonzero(free_mask.any(axis=0)):
        movable_indices = np.flatnonzero(free_mask[:, axis] & ~placed_mask)
        cross_axis = (
            int(free_mask[movable_indices].sum(axis=0).argmin()) if len(movable_indices) else axis
        )
        cross_axis = (axis + 1) % low.shape[1] if cross_axis == axis else cross_axis
        intervals = (
            np.stack([low[:, cross_axis] - gap / 4, high[:, cross_axis] + gap / 4])
            + shifts[:, cross_axis]
        )
        bin_width = max(gap / 8, np.ptp(intervals) / _MAX_BIN_COUNT)
        bin_slices = [
            slice(a, b + 1)
            for a, b in ((intervals - intervals.min()) / bin_width).astype(int).T.tolist()
        ]
        skyline = np.full(_MAX_BIN_COUNT + 2, -np.inf)
        for index in np.flatnonzero(placed_mask).tolist():
            skyline[bin_slices[index]] = np.maximum(
                skyline[bin_slices[index]], high[index, axis] + shifts[index, axis]
            )
        for index in movable_indices[np.argsort(-sizes[movable_indices], kind="stable")].tolist():
            top = skyline[bin_slices[index]].max()
            centered = -(low[index, axis] + high[index, axis]) / 2
            shifts[index, axis] = max(top + gap - low[index, axis], centered)
            skyline[bin_slices[index]] = high[index, axis] + shifts[index, axis]
        placed_mask[movable_indices] = True
    return shifts[labels]


def _pack_strips(sizes: Floats) -> Floats:
    """Return the boxes' lower corners: box 0, then strips added so as to stay square."""
    corners = np.zeros_like(sizes)
    boxes = sizes.tolist()
    total_size = sizes[0].tolist()
    strip_axis = 0
    used_length = np.inf
    thickness = 0.0
    for box in (1 + np.argsort(-sizes[1:].max(axis=1), kind="stable")).tolist():
        size = boxes[box]
        if used_length + size[strip_axis] > total_size[strip_axis] * 1.001:
            total_size[1 - strip_axis] += thickness
            strip_axis = int(total_size[0] + size[0] <= total_size[1] + size[1])
            used_length = 0.0
            thickness = 0.0
            total_size[strip_axis] = max(total_size[strip_axis], size[strip_axis])
        corners[box, strip_axis], corners[box, 1 - strip_axis] = (
            used_length,
            total_size[1 - strip_axis],
        )
        used_length += size[strip_axis]
        total_size[strip_axis] = max(total_size[strip_axis], used_length)
        thickness = max(thickness, size[1 - strip_axis])
    return corners


def _find_diagonal_corner(points: Floats, clearances: Floats, gap: float) -> Floats:
    """Return the nearest point diagonally beyond the bounding box that meets all `clearances`.

    A dense component needs a large clearance, which enlarges the layout least along the diagonal.
    """
    top = points.max(axis=0)
    dx, dy = (top - points).T
    step = (np.sqrt(np.maximum(2 * clearances[:, 0] ** 2 - (dx - dy) ** 2, 0)) - dx - dy) / 2
    return top + max(step.max(), gap)
