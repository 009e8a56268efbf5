"""Point sets with known geometry, and functions that compare a layout with it."""

import numpy as np
from scipy.spatial import procrustes
from scipy.stats import ortho_group
from sklearn.datasets import make_swiss_roll
from sklearn.neighbors import kneighbors_graph


def generate_swiss_roll(n, *, hole=False, noise=0.0, seed=0):
    """Return the points, and their intrinsic coordinates: arc length and height."""
    X, angle = make_swiss_roll(n, hole=hole, noise=noise, random_state=seed)
    return X, np.column_stack([(angle * np.hypot(1, angle) + np.arcsinh(angle)) / 2, X[:, 1]])


def embed_isometrically(points, dim):
    """Map `points` into `dim` dimensions by a fixed random orthogonal matrix."""
    return points @ ortho_group.rvs(dim, random_state=0)[: points.shape[1]]


def build_knn_matrix(X, k):
    """Return the directed k-NN graph as a sparse matrix of lengths."""
    return kneighbors_graph(X, k, mode="distance")


def stack_positions(pos):
    return np.array(list(pos.values())) if isinstance(pos, dict) else np.asarray(pos)


def compute_disparity(truth, pos):
    return float(procrustes(truth, stack_positions(pos))[2])


def is_equal_up_to_sign(pos, expected, tolerance=1e-6):
    actual = stack_positions(pos)
    signs = np.sign((actual * expected).sum(axis=0))
    return np.abs(actual * signs - expected).max() <= tolerance * np.abs(expected).max()
