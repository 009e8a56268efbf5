"""Places new rows independently in an SPE drawing of vectors."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.neighbors.euclidean import NearestPoints

_DUPLICATE_TOLERANCE = 1e-7  # relative to the distance to the farthest neighbor
_MEAN_SHIFT_STEPS = 2


def find_neighbor_modes(points: Floats, neighbors: Ints, distances: Floats) -> Floats:
    """Return the mode of each row's `neighbors` (sorted nearest first), found by mean shift.

    A drawing splits some neighborhoods, and their mean would fall between the fragments.
    """
    k = neighbors.shape[1]
    (unique_neighbors, inverse_indices) = np.unique(neighbors, return_inverse=True)
    radii = NearestPoints(points).find_neighbors(unique_neighbors, min(k, len(points) - 1))[1][
        :, -1
    ]
    bandwidths = np.maximum(
        np.median(radii[inverse_indices], axis=1), 1e-9 * np.ptp(points) + 1e-100
    )
    relative_distances = distances / (distances[:, -1:] + 1e-300)
    weights = 1 / (
        np.maximum(relative_distances, _DUPLICATE_TOLERANCE) * np.sqrt(np.arange(1, k + 1))
    )
    neighbor_points = points[neighbors]

    def evaluate_kernel(modes: Floats) -> Floats:
        return 1 / (
            1 + (((neighbor_points - modes[:, None]) / bandwidths[:, None, None]) ** 2).sum(axis=2)
        )

    densities = [
        (weights * evaluate_kernel(neighbor_points[:, slot])).sum(axis=1) for slot in range(k)
    ]
    modes = neighbor_points[np.arange(len(neighbors)), np.argmax(densities, axis=0)]
    for _ in range(_MEAN_SHIFT_STEPS):
        shift_weights = weights * evaluate_kernel(modes) ** 2
        modes = (shift_weights[:, None] @ neighbor_points)[:, 0] / shift_weights.sum(
            axis=1, keepdims=True
        )
    return np.where(relative_distances[:, :1] <= _DUPLICATE_TOLERANCE, neighbor_points[:, 0], modes)
