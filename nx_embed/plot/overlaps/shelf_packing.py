"""Shelf packing: the fallback arrangement, and the test that a figure is large enough."""

import numpy as np

from nx_embed.arrays import Floats

_BOX_PADDING = 0.1  # in points; absorbs rounding error


def pack_in_rows(points: Floats, half_sizes: Floats, limits: Floats) -> tuple[Floats, bool]:
    """Pack boxes in evenly spaced rows, preserving their y and x order. Also return whether they
    fit.

    Box i has the half-sizes ``half_sizes[i]``, and its center stays within ``±limits[i]``.
    """
    box_sizes = 2 * half_sizes + _BOX_PADDING
    available_size = 2 * limits.max(axis=0)
    y_order = np.argsort(points[:, 1], kind="stable")
    widths = box_sizes[y_order, 0]
    centers = np.cumsum(widths) - widths / 2
    min_row_count = min(int(widths.sum() / (available_size[0] + widths.mean())) + 1, len(points))
    balanced_row_count = np.sqrt(
        widths.sum() / available_size[0] * available_size[1] / box_sizes[:, 1].mean()
    )
    packed_points = np.zeros_like(points)
    for row_count in np.unique(
        np.linspace(min_row_count, max(balanced_row_count, min_row_count + 1), 12).round()
    )[::-1]:
        row_starts = np.flatnonzero(np.diff(centers * row_count // widths.sum())) + 1
        rows = [
            row[np.argsort(points[row, 0], kind="stable")] for row in np.split(y_order, row_starts)
        ]
        heights = np.array([box_sizes[row, 1].max() for row in rows])
        y_centers, fits = _compute_spaced_centers(
            heights, np.array([limits[row, 1].min() for row in rows])
        )
        for row, y_center in zip(rows, y_centers, strict=True):
            packed_points[row, 0], row_fits = _compute_spaced_centers(
                box_sizes[row, 0], limits[row, 0]
            )
            packed_points[row, 1], fits = y_center, fits and row_fits
        if fits:
            break
    return packed_points, fits


def _compute_spaced_centers(lengths: Floats, limits: Floats) -> tuple[Floats, bool]:
    """Centers for lengths in a line, with equal gaps, and whether no gap is negative."""
    if len(lengths) == 1:
        return np.zeros(1), bool(limits[0] >= 0)
    centers = np.cumsum(lengths) - lengths / 2 - lengths[0] / 2
    slack = limits[0] + limits[-1] - centers[-1]
    return centers - limits[0] + np.linspace(0, slack, len(lengths)), bool(slack >= 0)
