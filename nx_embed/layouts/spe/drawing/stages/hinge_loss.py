"""Descent on a squared hinge loss over all pairs of a small graph."""

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.runtime.compilation import fast_kernel


@fast_kernel
def minimize_hinge_loss(
    signs: Floats, points: Floats, radii: Floats, margin: float, spacing: float, step_count: int
) -> bool:
    """Return whether descent gets exactly the neighbors inside `radii`, without overlap."""
    n, dim = points.shape
    velocity = np.zeros((n, dim + 1))  # the last column belongs to the radius
    for _ in range(step_count):
        violation_count = 0
        for i in range(n):
            for j in range(i):
                squared_distance = 1e-12
                for axis in range(dim):
                    squared_distance += (points[i, axis] - points[j, axis]) ** 2
                distance = np.sqrt(squared_distance)
                sign = signs[i, j]
                hinge_i = max(sign * (distance - radii[i]) + margin, 0.0)
                hinge_j = max(sign * (distance - radii[j]) + margin, 0.0)
                overlap = max(spacing - distance, 0.0)
                violation_count += max(hinge_i, hinge_j) > 0.8 * margin or overlap > 0.1 * spacing
                velocity[i, dim] += sign * hinge_i
                velocity[j, dim] += sign * hinge_j
                coefficient = (sign * (hinge_i + hinge_j) - overlap) / distance
                for axis in range(dim):
                    velocity[i, axis] -= coefficient * (points[i, axis] - points[j, axis])
                    velocity[j, axis] += coefficient * (points[i, axis] - points[j, axis])
        if not violation_count:
            return True
        sum_of_squares = 0.0
        for i in range(n):
            radii[i] += 0.05 * velocity[i, dim]
            for axis in range(dim):
                points[i, axis] += 0.05 * velocity[i, axis]
                sum_of_squares += points[i, axis] ** 2
        # rescale, since shrinking would reduce every hinge term
        factor = np.sqrt(n / sum_of_squares)
        for i in range(n):
            radii[i] *= factor
            velocity[i, dim] *= 0.93
            for axis in range(dim):
                points[i, axis] *= factor
                velocity[i, axis] *= 0.93
    return False
