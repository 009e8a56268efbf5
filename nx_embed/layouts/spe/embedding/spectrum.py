"""A rough basis of a graph's smooth eigenvectors, at a fixed cost.

Features need only the span of the leading eigenvectors, not each of them to a tolerance, so two
passes of Chebyshev-filtered subspace iteration in float32 replace an eigensolver.
"""

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.progress import track_progress
from nx_embed.runtime.threads import run_parallel

_FILTER_DEGREES = 6, 10
_INITIAL_CUTOFF = 0.3  # eigenvalues below it are damped in the first pass
_MAX_AMPLIFICATION = 1e3  # of the top eigenvector; the float32 Gram matrix holds its square
_GRAIN_SIZE = 1_000_000  # minimum multiplications per thread


def estimate_top_eigenpairs(
    matrix: sparse.csr_array, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return `count` Ritz values and vectors of a symmetric matrix of norm <= 1, largest first."""
    n = matrix.shape[0]
    if n <= 2 * count:
        values, vectors = np.linalg.eigh(matrix.toarray())
        return values[::-1][:count], vectors[:, ::-1][:, :count]
    vectors = rng.random((n, count), np.float32) - np.float32(0.5)
    cutoff = _INITIAL_CUTOFF
    for max_degree in track_progress(_FILTER_DEGREES, "eigenvectors"):
        # maps the eigenvalues from -1 to `cutoff` onto [-1, 1], where the polynomials are small
        shifted = (2 * matrix + (1 - cutoff) * sparse.eye_array(n, format="csr")) / (1 + cutoff)
        growth_rate = np.arccosh((3 - cutoff) / (1 + cutoff))
        previous = vectors
        vectors = multiply_sparse(shifted, vectors)
        for _ in range(min(max_degree, int(np.arccosh(_MAX_AMPLIFICATION) / growth_rate)) - 1):
            previous, vectors = vectors, multiply_sparse(shifted, vectors, 2.0, previous, -1.0)
        image = multiply_sparse(matrix, vectors, 1.0, previous, 0.0)
        gram = (vectors.T @ vectors).astype(np.float64)
        whitening = np.linalg.inv(np.linalg.cholesky(gram + 1e-6 * gram.trace() * np.eye(count)))
        values, rotation = np.linalg.eigh(whitening @ (vectors.T @ image) @ whitening.T)
        vectors = vectors @ (whitening.T @ rotation[:, ::-1]).astype(np.float32)
        cutoff = float(np.clip(values[0], 0.0, 0.99))
    return values[::-1], vectors


def multiply_sparse(
    matrix: sparse.csr_array,
    columns: Floats,
    factor: float = 1.0,
    out: Floats | None = None,
    out_factor: float = 0.0,
) -> Floats:
    """Return ``factor * matrix @ columns + out_factor * out`` in float32, overwriting `out`."""
    columns = np.ascontiguousarray(columns, np.float32)
    out = np.zeros_like(columns) if out is None else out
    run_parallel(
        _accumulate_products,
        len(out),
        matrix.indptr.astype(np.int32, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        (factor * matrix.data).astype(np.float32),
        columns,
        out,
        np.float32(out_factor),
        min_chunk_size=1 + _GRAIN_SIZE * len(out) // (1 + matrix.nnz * columns.shape[1]),
    )
    return out


@fast_kernel
def _accumulate_products(
    begin: int,
    end: int,
    indptr: Ints,
    indices: Ints,
    values: Floats,
    columns: Floats,
    out: Floats,
    out_factor: float,
) -> None:
    width = np.uint64(columns.shape[1])
    for row in range(np.uint64(begin), np.uint64(end)):
        for axis in range(width):
            out[row, axis] *= out_factor
        for slot in range(np.uint64(indptr[row]), np.uint64(indptr[row + np.uint64(1)])):
            other = np.uint64(indices[slot])
            value = values[slot]
            for axis in range(width):
                out[row, axis] += value * columns[other, axis]
