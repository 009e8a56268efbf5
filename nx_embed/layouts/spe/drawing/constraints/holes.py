"""The penalty term that keeps the holes of a mesh open."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.layouts.spe.drawing.config import MeshConfig


class HoleRepulsion:
    """Keeps the nodes around each hole away from their centroid, the farther the more they are."""

    def __init__(self, boundaries: list[Ints], config: MeshConfig) -> None:
        self._nodes = np.concatenate(boundaries)
        self._sizes = np.array([len(boundary) for boundary in boundaries])
        self._radii = np.repeat(config.hole_radius * np.sqrt(self._sizes), self._sizes)
        self._stiffness = config.hole_stiffness

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        sums = np.add.reduceat(points[self._nodes], np.cumsum(self._sizes) - self._sizes)
        offsets = points[self._nodes] - np.repeat(sums / self._sizes[:, None], self._sizes, axis=0)
        excess = np.maximum(self._radii / (np.linalg.norm(offsets, axis=1) + 1e-9) - 1, 0)
        force = np.zeros_like(points)
        force[self._nodes] = self._stiffness * excess[:, None] * offsets
        stiffness = np.zeros(len(points))
        stiffness[self._nodes] = self._stiffness * (excess > 0)
        return force, stiffness
