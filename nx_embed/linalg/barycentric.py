"""The weights with which locally linear embedding reconstructs a point from its neighbors."""

import numpy as np

from nx_embed.arrays import Floats

RIDGE = 1e-3  # relative to a neighborhood's trace, as in Roweis and Saul's code


def compute_reconstruction_weights(
    grams: Floats, *, euclidean: bool = True, ridge: float = RIDGE
) -> Floats:
    """For each Gram matrix G of neighbor offsets, return w that sums to 1 and minimizes wᵀGw."""
    traces = np.trace(grams, axis1=1, axis2=2)[:, None, None]
    grams = grams / np.where(traces > 0, traces, 1.0)
    # Path lengths give negative eigenvalues, whose magnitude measures the non-Euclidean error.
    extra_ridge = 0.0 if euclidean else -2 * np.linalg.eigvalsh(grams)[:, :1, None].clip(max=0)
    regularized = grams + (ridge + extra_ridge) * np.eye(grams.shape[1])
    weights = np.linalg.solve(regularized, np.ones((*grams.shape[:2], 1)))[..., 0]
    if not euclidean:
        # If every path between neighbors passes through the node, only the lengths are known.
        # Inverse lengths weight an edge equally at both endpoints; ridge bias would accumulate
        # along a tree.
        lengths = np.sqrt(np.diagonal(grams, axis1=1, axis2=2))
        path_deviations = np.triu(grams + lengths[:, :, None] * lengths[:, None, :], 1)
        star_mask = (np.abs(path_deviations) < 1e-12).all(axis=(1, 2)) & lengths.all(axis=1)
        weights[star_mask] = 1 / lengths[star_mask]
    return weights / weights.sum(axis=1, keepdims=True)
