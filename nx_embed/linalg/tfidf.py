"""TF-IDF weights for sparse rows of counts or indicators."""

from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats


def compute_tfidf(rows: Any, *, sublinear: bool) -> tuple[Any, Floats]:
    """Return CSR rows of unit length without the all-zero columns, and their norms before scaling.

    If `sublinear`, the term frequencies are logarithmic.
    """
    rows = sparse.csr_array(rows, copy=True)
    rows.eliminate_zeros()
    n = rows.shape[0]
    _, columns, counts = np.unique(rows.indices, return_inverse=True, return_counts=True)
    # Dividing by the mean non-zero magnitude keeps a column with a large unit from dominating.
    values = rows.data / (np.bincount(columns, np.abs(rows.data)) / counts)[columns]
    if sublinear:
        values = np.sign(values) * np.log2(1 + np.abs(values))
    values *= (1 + np.log(n / counts))[columns]
    row_indices = np.repeat(np.arange(n), np.diff(rows.indptr))
    norms = np.sqrt(np.bincount(row_indices, values**2, n))
    arrays = values / norms[row_indices], columns.astype(rows.indices.dtype), rows.indptr
    return sparse.csr_array(arrays, shape=(n, len(counts))), norms
