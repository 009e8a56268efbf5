"""Independent component analysis, by symmetric FastICA with the log cosh contrast."""

import numpy as np
from scipy.linalg import polar

from nx_embed.arrays import Floats
from nx_embed.linalg.eigen import Eigenpairs, normalize_signs
from nx_embed.runtime.progress import track_progress

_MAX_ITERATIONS = 2000
_TOLERANCE = 1e-6


def compute_independent_components(
    principal_coordinates: Floats, rng: np.random.Generator
) -> Eigenpairs:
    """Whiten `principal_coordinates`, and rotate them to maximize non-Gaussianity.

    The values are the sums of squares that the axes explain, in descending order.
    """
    axis_std = principal_coordinates.std(axis=0)
    if not axis_std.any():
        return Eigenpairs(np.zeros(1), principal_coordinates[:, :1], solver="fastica")
    whitened = principal_coordinates[:, axis_std > 0] / axis_std[axis_std > 0]
    axis_std = axis_std[axis_std > 0]
    rotation = polar(rng.normal(size=(len(axis_std), len(axis_std))))[0]
    change = np.inf
    for iteration in track_progress(range(1, _MAX_ITERATIONS + 1), "independent components"):
        activations = np.tanh(whitened @ rotation)
        target_rotation = polar(
            whitened.T @ activations / len(whitened) - rotation * (1 - activations**2).mean(axis=0)
        )[0]
        target_rotation *= np.where((target_rotation * rotation).sum(axis=0) < 0, -1.0, 1.0)
        if (change := np.abs(target_rotation - rotation).max()) < _TOLERANCE:
            break
        # With few points, full steps can cycle indefinitely, so later steps are damped.
        rotation = polar(rotation + min(1.0, 20 / iteration) * (target_rotation - rotation))[0]
    explained = len(whitened) * axis_std**2 @ rotation**2
    order = np.argsort(-explained, kind="stable")
    sources = normalize_signs(whitened @ rotation[:, order])
    return Eigenpairs(explained[order], sources, bool(change < 1e-2), iteration, "fastica")
