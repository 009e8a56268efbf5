"""Classical MDS: coordinates from distances, exact or approximated with landmarks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.eigen import Eigenpairs, compute_top_eigenpairs, normalize_signs
from nx_embed.paths import compute_path_lengths
from nx_embed.runtime.progress import track_progress

ZERO_EIGENVALUE_RATIO = 1e-13  # an eigenvalue below this fraction of the largest gives a zero axis
MIN_RESOLVED_RATIO = 1e-6  # below this fraction, an iterative solver's eigenvector is unreliable
_ENTRY_PRECISION = 1e-15  # rounding error of an entry, relative to the largest
_LANDMARK_BATCH_SIZE = 8


def compute_principal_coordinates(gram: Any, dim: int, rng: np.random.Generator) -> Eigenpairs:
    """Return the top eigenvalues of P·gram·P, with the vectors scaled to point coordinates.

    If `gram` is an array, it is overwritten to save memory.
    """
    n = gram.shape[0]
    matrix_scale = float(np.abs(gram @ rng.normal(size=(n, 1))).max())
    if not matrix_scale:
        return Eigenpairs(np.zeros(min(dim, n - 1)), np.zeros((n, 1)))
    pairs = compute_top_eigenpairs(gram, dim, rng, centered=True)
    resolved = np.abs(pairs.values) > MIN_RESOLVED_RATIO * np.abs(pairs.values).max()
    if resolved.all() or not resolved.any() or not isinstance(gram, np.ndarray):
        return _to_coordinates(pairs, matrix_scale)
    # Small eigenvalues are below the solver's tolerance until the large ones are deflated.
    coordinates = _to_coordinates(pairs, matrix_scale)
    noise_floor = _ENTRY_PRECISION * max(gram.max(), -gram.min())
    if (residual_norm := _deflate_gram(gram, pairs.vectors[:, resolved])) > noise_floor * n / 2:
        residual_pairs = compute_top_eigenpairs(gram, int((~resolved).sum()), rng, centered=True)
        nonzero = residual_pairs.values > max(
            4 * noise_floor * np.sqrt(n), ZERO_EIGENVALUE_RATIO * residual_norm
        )
        coordinates.values[~resolved] = residual_pairs.values
        coordinates.vectors[:, ~resolved] = residual_pairs.vectors * np.sqrt(
            residual_pairs.values * nonzero
        )
    return coordinates


def _deflate_gram(gram: Floats, vectors: Floats) -> float:
    """Project the constant and `vectors` out of `gram` in place. Return the residual norm."""
    # One more power iteration makes the vectors accurate to working precision.
    basis = np.linalg.qr(np.column_stack([np.ones(len(gram)), gram @ vectors]))[0]
    for _ in range(2):  # the second pass removes the rounding error of the first
        image = gram @ basis
        image -= basis @ (basis.T @ image) / 2
        left = np.hstack([basis, image])
        right = np.hstack([image, basis]).T
        for start in range(0, len(gram), 256):
            gram[start : start + 256] -= left[start : start + 256] @ right
    return float(np.linalg.norm(gram))


def compute_classical_mds(distances: Floats, dim: int, rng: np.random.Generator) -> Eigenpairs:
    """Return the principal coordinates of `distances`, which is overwritten to save memory."""
    for start in range(0, len(distances), 64):
        rows = distances[start : start + 64]
        rows *= -0.5 * rows
    return compute_principal_coordinates(distances, dim, rng)


def _to_coordinates(pairs: Eigenpairs, matrix_scale: float = 0.0) -> Eigenpairs:
    """`matrix_scale` is measured before centering, which may leave only rounding error."""
    nonzero = pairs.values > ZERO_EIGENVALUE_RATIO * max(np.abs(pairs.values).max(), matrix_scale)
    return pairs._replace(vectors=pairs.vectors * np.sqrt(np.where(nonzero, pairs.values, 0.0)))


@dataclass(frozen=True)
class Landmarks:
    """Landmark nodes, their distances to all nodes, and each node's nearest landmark index."""

    nodes: Ints
    distances: Floats
    assignments: Ints

    @classmethod
    def sample_from_graph(cls, edges: Edges, count: int, rng: np.random.Generator) -> Landmarks:
        """Sample landmarks with probability proportional to squared distance from earlier ones."""
        count = min(count, edges.n)
        nodes = np.empty(count, dtype=np.int32)
        distances = np.empty((count, edges.n))
        assignments = np.zeros(edges.n, dtype=np.int32)
        min_distances = np.full(edges.n, np.inf)
        sampling_weights = np.ones(edges.n)
        for start in track_progress(range(0, count, _LANDMARK_BATCH_SIZE), "landmarks"):
            batch_size = min(_LANDMARK_BATCH_SIZE, count - start)
            batch = rng.choice(
                edges.n, batch_size, replace=False, p=sampling_weights / sampling_weights.sum()
            )
            nodes[start : start + batch_size] = batch
            distances[start : start + batch_size] = compute_path_lengths(edges, batch)
            for index in range(start, start + batch_size):
                assignments[distances[index] < min_distances] = index
                np.minimum(min_distances, distances[index], out=min_distances)
            sampling_weights = (min_distances / (min_distances.max() or 1.0)) ** 2 + 1e-12
            sampling_weights[nodes[: start + batch_size]] = 0.0
        return cls(nodes, distances, assignments)

    @classmethod
    def from_rows(cls, nodes: Ints, distances: Floats) -> Landmarks:
        return cls(nodes, distances, distances.argmin(axis=0))

    @property
    def masses(self) -> Floats:
        """The number of nodes assigned to each landmark."""
        return np.bincount(self.assignments, minlength=len(self.nodes)).astype(np.float64)

    def compute_mds(self, dim: int, rng: np.random.Generator) -> Eigenpairs:
        """Approximate `compute_classical_mds` on all nodes (de Silva and Tenenbaum 2004).

        Each landmark is weighted by its mass, so the estimate does not require uniform sampling.
        """
        landmark_distances = self.distances[:, self.nodes]
        masses = np.maximum(self.masses, 1e-6)
        weights = masses / masses.sum()
        sqrt_masses = np.sqrt(masses)[:, None]
        gram = -0.5 * landmark_distances**2
        gram -= weights @ gram
        gram -= (gram @ weights)[:, None]
        pairs = _to_coordinates(
            compute_top_eigenpairs(sqrt_masses * gram * sqrt_masses.T, dim, rng)
        )
        points = triangulate_points(
            pairs.vectors / sqrt_masses, landmark_distances, self.distances, weights
        )
        return pairs._replace(vectors=normalize_signs(points - points.mean(axis=0)))


def compute_coarse_embedding(edges: Edges, dim: int, rng: np.random.Generator) -> Floats:
    """Return a fast landmark MDS embedding of path lengths, in at most `dim` dimensions."""
    return Landmarks.sample_from_graph(edges, 28 + 2 * dim, rng).compute_mds(dim, rng).vectors


def triangulate_points(
    anchors: Floats, anchor_distances: Floats, distances: Floats, weights: Floats
) -> Floats:
    """Place one point for each column of `distances`, whose rows correspond to `anchors`.

    `anchor_distances` holds the distances between anchors. Their `weights` sum to 1.
    """
    center = weights @ anchors
    sqrt_weights = np.sqrt(weights)
    pseudoinverse = (
        -0.5 * np.linalg.pinv((anchors - center) * sqrt_weights[:, None], rcond=1e-9) * sqrt_weights
    )
    mean_squares = (anchor_distances**2 @ weights)[:, None]
    blocks = np.array_split(distances, 1 + distances.size // 1_000_000, axis=1)
    return center + np.vstack([(pseudoinverse @ (block**2 - mean_squares)).T for block in blocks])


def rotate_to_principal_axes(points: Floats) -> Floats:
    """Center and rotate `points` so that the axes are in order of decreasing variance."""
    points = points - points.mean(axis=0)
    return normalize_signs(points @ np.linalg.eigh(points.T @ points)[1][:, ::-1])
