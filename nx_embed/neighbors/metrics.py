"""The compiled metrics. They sum terms in SciPy's order, so that lengths and ties match SciPy's.

That order is left to right, except in dot products, where its x86 builds sum even and odd terms
separately and add an unpaired term last.
"""

from typing import Any, NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import kernel

EUCLIDEAN, SQEUCLIDEAN, CITYBLOCK, CHEBYSHEV, COSINE, DOT = range(6)
_COSINE_ZERO_TOLERANCE = 2e-15  # rounding error of the cosine distance between parallel rows
COMPILED_METRICS = {
    "euclidean": EUCLIDEAN,
    "sqeuclidean": SQEUCLIDEAN,
    "cityblock": CITYBLOCK,
    "chebyshev": CHEBYSHEV,
    "cosine": COSINE,
}


@kernel
def add_term(metric: int, total: float, a: float, b: float) -> float:
    if metric <= SQEUCLIDEAN:
        return total + (a - b) * (a - b)
    if metric == CITYBLOCK:
        return total + abs(a - b)
    if metric == CHEBYSHEV:
        return max(total, abs(a - b))
    return total + a * b


@kernel
def finalize_length(metric: int, total: float, norm_product: float) -> float:
    """The length, from the sum of terms and the product of the two rows' norms."""
    if metric == EUCLIDEAN:
        return np.sqrt(total)
    if metric == COSINE:
        length = 1.0 - max(-1.0, total / norm_product)
        return length if length > _COSINE_ZERO_TOLERANCE else 0.0
    return total


@kernel
def compute_dense_length(metric: int, points: Floats, norms: Floats, a: int, b: int) -> float:
    dim = points.shape[1]
    total = 0.0
    odd_total = 0.0
    paired_axis_count = dim - dim % 2 if metric >= COSINE else 0
    for axis in range(0, paired_axis_count, 2):
        total += points[a, axis] * points[b, axis]
        odd_total += points[a, axis + 1] * points[b, axis + 1]
    total += odd_total
    for axis in range(paired_axis_count, dim):
        total = add_term(metric, total, points[a, axis], points[b, axis])
    return finalize_length(metric, total, norms[a] * norms[b])


@kernel
def compute_dense_lengths(
    begin: int, end: int, metric: int, u: Ints, v: Ints, norms: Floats, out: Floats, points: Floats
) -> None:
    remainder_start = end - (end - begin) % 4 if metric <= SQEUCLIDEAN else begin
    for i in range(begin, remainder_start, 4):  # unrolled by 4 to hide the latency of each sum
        total0 = total1 = total2 = total3 = 0.0
        a, c, e, g = u[i], u[i + 1], u[i + 2], u[i + 3]
        b, d, f, h = v[i], v[i + 1], v[i + 2], v[i + 3]
        for axis in range(points.shape[1]):
            total0 += (points[a, axis] - points[b, axis]) ** 2
            total1 += (points[c, axis] - points[d, axis]) ** 2
            total2 += (points[e, axis] - points[f, axis]) ** 2
            total3 += (points[g, axis] - points[h, axis]) ** 2
        for offset, total in enumerate((total0, total1, total2, total3)):
            out[i + offset] = finalize_length(metric, total, 1.0)
    for i in range(remainder_start, end):
        out[i] = compute_dense_length(metric, points, norms, u[i], v[i])


class SparseRows(NamedTuple):
    indptr: Ints
    indices: Ints
    data: Floats
    dim: int

    @classmethod
    def from_csr(cls, csr: Any) -> SparseRows:
        return cls(
            csr.indptr.astype(np.int64), csr.indices.astype(np.int64), csr.data, csr.shape[1]
        )


@kernel
def compute_sparse_lengths(
    begin: int, end: int, metric: int, u: Ints, v: Ints, norms: Floats, out: Floats, csr: SparseRows
) -> None:
    indptr, indices, data, dim = csr
    for i in range(begin, end):
        a = indptr[u[i]]
        a_end = indptr[u[i] + 1]
        b = indptr[v[i]]
        b_end = indptr[v[i] + 1]
        total = odd_total = unpaired_term = 0.0
        while a < a_end or b < b_end:
            in_a = b == b_end or (a < a_end and indices[a] <= indices[b])
            in_b = a == a_end or (b < b_end and indices[b] <= indices[a])
            if metric < COSINE:
                total = add_term(metric, total, data[a] if in_a else 0.0, data[b] if in_b else 0.0)
            elif in_a and in_b:
                if indices[a] % 2:
                    odd_total += data[a] * data[b]
                elif indices[a] == dim - 1:
                    unpaired_term = data[a] * data[b]
                else:
                    total += data[a] * data[b]
            a, b = a + in_a, b + in_b
        out[i] = finalize_length(
            metric, total + odd_total + unpaired_term, norms[u[i]] * norms[v[i]]
        )
