"""Projects new vectors on the principal axes, which are recovered from existing positions."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, minres

from nx_embed.arrays import Floats
from nx_embed.layouts.pca import kernel_functions
from nx_embed.runtime.progress import track_progress


class PcaOptions(NamedTuple):
    kernel: str = "linear"
    gamma: float | None = None


def project_rows(
    options: PcaOptions, kernel_function: Any, old_rows: Any, points: Floats, new_rows: Any
) -> Floats:
    """Return positions for `new_rows`, given the positions `points` of `old_rows`.

    `kernel_function` is the kernel if that was a callable, which `options` cannot store.
    """
    kernel = kernel_function if callable(kernel_function) else options.kernel
    if kernel == "cosine":
        old_rows = kernel_functions.normalize_rows(old_rows)
        new_rows = kernel_functions.normalize_rows(new_rows)
    if kernel in ("linear", "cosine", "rbf") and not sparse.issparse(old_rows):
        old_rows, new_rows = old_rows - old_rows.mean(axis=0), new_rows - old_rows.mean(axis=0)
    if kernel in ("linear", "cosine"):
        weights = _solve_dual_weights(lambda column: old_rows @ (old_rows.T @ column), points)
        axes = old_rows.T @ weights
        return points.mean(axis=0) + new_rows @ axes - (old_rows @ axes).mean(axis=0)
    if not callable(kernel):
        kernel = kernel_functions.create_kernel(kernel, options.gamma or 1.0)
    gram = kernel_functions.compute_kernel_matrix(kernel, old_rows)
    weights = _solve_dual_weights(gram.__matmul__, points)
    blocks = [
        np.asarray(kernel(new_rows[start : start + 512], old_rows) @ weights)
        for start in track_progress(range(0, new_rows.shape[0], 512), "kernel")
    ]
    return points.mean(axis=0) + np.vstack(blocks) - (gram @ weights).mean(axis=0)


def _solve_dual_weights(multiply_gram: Callable[[Floats], Floats], points: Floats) -> Floats:
    """Solve P·K·P w = P·points for the Gram matrix K and the centering matrix P.

    The axes are top eigenvectors, so MINRES needs few iterations.
    """

    def multiply_centered_gram(column: Floats) -> Floats:
        product = multiply_gram(column - column.mean())
        return product - product.mean()

    n = len(points)
    axes = (points - points.mean(axis=0)).T
    operator_scale = np.abs(multiply_centered_gram(np.cos(np.arange(n) ** 2))).max() or 1.0
    operator = LinearOperator(
        (n, n), lambda column: multiply_centered_gram(column) / operator_scale, dtype=np.float64
    )
    weights = np.zeros(points.shape)
    for index, axis in enumerate(axes):
        if (axis_scale := np.abs(axis).max()) > 1e-12 * np.abs(axes).max():
            weights[:, index] = (
                minres(operator, axis / axis_scale, rtol=1e-11, maxiter=60)[0] * axis_scale
            )
    return (weights - weights.mean(axis=0)) / operator_scale
