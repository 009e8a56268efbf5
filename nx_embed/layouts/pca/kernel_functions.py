"""Kernel functions for kernel PCA: inner products in a feature space."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.runtime.progress import track_progress

Kernel = Callable[[Any, Any], Any]


def normalize_rows(rows: Any) -> Any:
    """Scale `rows` to unit norm, so that inner products are cosines. Zero rows stay zero."""
    norms = np.sqrt(_compute_squared_norms(rows))
    return sparse.diags_array(1 / np.where(norms > 0, norms, 1.0)) @ rows


def compute_default_gamma(kernel_name: str, rows: Any) -> float:
    """Return 1 / mean squared row norm (centered for "rbf"), so the kernel is scale-invariant."""
    if kernel_name == "rbf" and not sparse.issparse(rows):
        return 1 / (float(rows.var(axis=0).sum()) or 1.0)
    center = rows.mean(axis=0) if kernel_name == "rbf" else np.zeros(1)
    return 1 / (max(float(_compute_squared_norms(rows).mean() - center @ center), 0.0) or 1.0)


def create_kernel(kernel_name: str, gamma: float) -> Kernel:
    """Create the "rbf" or "poly" kernel minus 1; centering cancels it, and it costs precision."""

    def evaluate_kernel(block: Any, rows: Any) -> Floats:
        products = _to_dense(block @ rows.T)
        if kernel_name == "poly":
            products *= gamma
            return products * (3 + products * (3 + products))
        products *= 2 * gamma
        products -= gamma * _compute_squared_norms(block)[:, None]
        products -= gamma * _compute_squared_norms(rows)
        return np.expm1(np.minimum(products, 0.0, out=products), out=products)

    return evaluate_kernel


def compute_kernel_matrix(kernel: Kernel, rows: Any) -> Floats:
    n = rows.shape[0]
    block_size = 512
    matrix = np.empty((n, n))
    for start in track_progress(range(0, n, block_size), "kernel"):
        block = _to_dense(kernel(rows[start : start + block_size], rows))
        if block.shape != matrix[start : start + block_size].shape or not np.isfinite(block).all():
            raise ValueError(
                "kernel(A, B) must return finite numbers, one row for each row of A and one column "
                "for each row of B"
            )
        matrix[start : start + block_size] = block
    return matrix


def _compute_squared_norms(rows: Any) -> Floats:
    return (rows * rows).sum(axis=1) if sparse.issparse(rows) else np.vecdot(rows, rows)


def _to_dense(matrix: Any) -> Floats:
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix, dtype=np.float64)
