"""Geometry of a rendered figure, read from its matplotlib artists."""

import io
from itertools import combinations

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.image import imread
from matplotlib.text import Text


def get_markers(ax):
    return next(c for c in ax.collections if isinstance(c, PathCollection) and not c.get_gid())


def render_pixels(ax, dpi=100):
    """Return the figure's RGB pixels, with the bottom row first."""
    ax.get_figure(root=True).savefig(file := io.BytesIO(), format="png", dpi=dpi)
    return imread(io.BytesIO(file.getvalue()))[::-1, :, :3]


def get_legend_labels(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()] if ax.get_legend() else []


def get_label_boxes(ax):
    """Return the bounding box of each visible label, in pixels."""
    ax.get_figure(root=True).draw_without_rendering()
    visible_labels = [text for text in ax.texts if text.get_visible() and text.get_text()]
    return [Text.get_window_extent(text).get_points() for text in visible_labels]


def get_marker_circles(ax):
    """Return the centers and radii of the markers, outlines included, in pixels."""
    markers = get_markers(ax)
    centers = ax.transData.transform(markers.get_offsets())
    sizes = np.broadcast_to(markers.get_sizes(), len(centers))
    diameters = np.sqrt(sizes) + markers.get_linewidths()[0] * (sizes > 0)
    return centers, diameters / 2 * ax.figure.dpi / 72


def count_label_overlaps(ax):
    return sum(
        (a[0] < b[1]).all() and (b[0] < a[1]).all() for a, b in combinations(get_label_boxes(ax), 2)
    )


def count_overlaps(ax):
    """Count the overlaps among markers and labels, excluding each label's own marker."""
    boxes = get_label_boxes(ax)
    (centers, radii) = get_marker_circles(ax)
    distances = np.linalg.norm(centers[:, None] - centers, axis=2)
    both_visible = np.outer(radii, radii) > 0
    overlap_count = np.triu(both_visible & (distances < radii[:, None] + radii), 1).sum()
    for lower_corner, upper_corner in boxes:
        covered_mask = (
            np.linalg.norm(np.clip(centers, lower_corner, upper_corner) - centers, axis=1) < radii
        )
        labeled_index = np.linalg.norm(centers - (lower_corner + upper_corner) / 2, axis=1).argmin()
        overlap_count += covered_mask.sum() - covered_mask[labeled_index]
    return int(overlap_count + count_label_overlaps(ax))
