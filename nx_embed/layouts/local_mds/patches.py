"""Patches of a graph, each embedded independently."""

from dataclasses import dataclass, replace

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.classical_mds import ZERO_EIGENVALUE_RATIO
from nx_embed.linalg.procrustes import compute_nearest_rotations
from nx_embed.neighbors.neighborhoods import center_gram_matrices, iter_gram_batches


@dataclass(frozen=True)
class Patches:
    """Patch p has the nodes ``members[p]`` at local coordinates ``shapes[p]``, on principal axes.

    Its `weights` sum to 1 and give it a weighted mean of zero. They decrease with the distance from
    the center, to avoid discontinuities at patch boundaries.
    """

    members: Ints
    shapes: Floats
    weights: Floats

    @classmethod
    def from_members(cls, edges: Edges, vectors: Floats | None, members: Ints, dim: int) -> Patches:
        """Embed each row of `members` by classical scaling."""
        dim = min(dim, members.shape[1] - 1)
        shapes = np.empty((*members.shape, dim))
        for batch, grams in iter_gram_batches(edges, vectors, members):
            values, axes = (
                factor[..., : -dim - 1 : -1]
                for factor in np.linalg.eigh(center_gram_matrices(grams))
            )
            shapes[batch] = (
                axes * np.sqrt(values * (values > ZERO_EIGENVALUE_RATIO * values[:, :1]))[:, None]
            )
        squared_norms = (shapes**2).sum(axis=2)
        weights = (
            1.1 - squared_norms / np.maximum(squared_norms.max(axis=1, keepdims=True), 1e-300)
        ) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        return cls(members, shapes - weights[:, None] @ shapes, weights)

    def drop_unused_axes(self) -> Patches:
        """Return a copy without the axes that are zero in every patch."""
        return replace(self, shapes=self.shapes[..., : max(1, self.shapes.any(axis=(0, 1)).sum())])

    def fit_rotations(self, points: Floats) -> Floats:
        """Return the rotation or reflection that best aligns each patch with `points`."""
        return compute_nearest_rotations(
            self.shapes.mT * self.weights[:, None] @ points[self.members]
        )
