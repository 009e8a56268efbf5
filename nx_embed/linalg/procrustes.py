"""Procrustes fits: rotating, reflecting and scaling whole sets of points."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Floats


def compute_nearest_rotations(matrices: Floats) -> Floats:
    """Return the nearest orthogonal matrix to each of `matrices`."""
    left, _, right = np.linalg.svd(matrices)
    return left @ right


class SimilarityTransform(NamedTuple):
    """Maps x to ``factor * (x - origin) @ rotation + destination``."""

    origin: Floats
    rotation: Floats
    factor: float
    destination: Floats

    @classmethod
    def from_point_sets(cls, source: Floats, target: Floats) -> SimilarityTransform:
        """Fit the rotation or reflection from `source` to `target`, scaled to match its norm."""
        # quicker to sum
        source = np.asfortranarray(source)
        target = np.asfortranarray(target)
        origin = source.mean(axis=0)
        destination = target.mean(axis=0)
        source = source - origin
        target = target - destination
        norms = float(np.linalg.norm(source)), float(np.linalg.norm(target))
        if not min(norms):
            return cls(origin, np.eye(len(origin)), 1.0, destination)
        # A small multiple of the identity resolves degenerate cases in favor of no rotation.
        cross_covariance = (source / norms[0]).T @ (target / norms[1]) + 1e-13 * np.eye(len(origin))
        return cls(
            origin, compute_nearest_rotations(cross_covariance), norms[1] / norms[0], destination
        )

    def __call__(self, points: Floats) -> Floats:
        return self.factor * (points - self.origin) @ self.rotation + self.destination


def align_rigidly(points: Floats, target: Floats, rows: Bools) -> Floats:
    """Move `points` rigidly so that ``points[rows]`` best matches ``target[rows]``."""
    return SimilarityTransform.from_point_sets(points[rows], target[rows])._replace(factor=1.0)(
        points
    )


def rotate_to_min_bounding_box(points: Floats) -> Floats:
    """Rotate 2D `points` to their minimum-area bounding box, with the long side horizontal."""
    sample = points[:: 1 + len(points) // 20_000]
    best_angle = np.pi / 4
    for search_radius in np.pi / 4, np.pi / 80, np.pi / 1600:
        angles = best_angle + np.linspace(-search_radius, search_radius, 41)
        directions = np.column_stack([np.cos(angles), np.sin(angles)])
        widths = np.ptp(directions @ sample.T, axis=1)
        heights = np.ptp(directions[:, ::-1] * (-1, 1) @ sample.T, axis=1)
        best_index = np.argmin(widths * heights)
        best_angle = angles[best_index]
    best_angle += np.pi / 2 * (heights[best_index] > widths[best_index])
    return points @ np.array(
        [[np.cos(best_angle), -np.sin(best_angle)], [np.sin(best_angle), np.cos(best_angle)]]
    )
