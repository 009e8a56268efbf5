"""Reads an adjacency matrix: an array, a SciPy sparse matrix or a DataFrame."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Bools, Ints
from nx_embed.inputs.arcs import Arcs, clip_negative_roundoff, validate_values
from nx_embed.inputs.square_tables import read_dense_matrix, to_upper_triangular, validate_square
from nx_embed.inputs.table_semantics import resembles_similarities

_CONVERSION_HINT = "Similarities S that reach 1 become distances by np.sqrt(2 - 2 * S.clip(max=1))."


def is_dataframe(table: Any) -> bool:
    return hasattr(table, "columns") and hasattr(table, "index")


def read_matrix(
    matrix: Any, *, signed: bool = False, are_lengths: bool = False, nan_is_missing: bool = False
) -> Arcs:
    """The arcs of a square matrix: its non-zero entries if dense, its stored ones if sparse."""
    if sparse.issparse(matrix):
        validate_square(matrix)
        nodes: Sequence[Hashable] = range(matrix.shape[0])
        table = csr = to_canonical_csr(matrix)
        if matrix.format in ("bsr", "dia"):  # their zeros are padding
            csr.eliminate_zeros()
        tails: Ints = np.repeat(np.arange(len(nodes), dtype=np.int32), np.diff(csr.indptr))
        heads = csr.indices
        values = csr.data.astype(np.float64)
        csc = csr.tocsc()
        directed = not all(
            np.array_equal(getattr(csr, array_name), getattr(csc, array_name))
            for array_name in ("indptr", "indices", "data")
        )
    else:
        nodes, table = read_dense_matrix(matrix)
        edge_mask = (table != 0) if signed else (clip_negative_roundoff(table) != 0)
        if (nan_mask := np.isnan(table)).any() and _is_nan_allowed(nodes, nan_mask):
            edge_mask &= ~nan_mask
        tails, heads = np.divmod(np.flatnonzero(edge_mask), max(len(nodes), 1))
        values = table[tails, heads]
        directed = not np.array_equal(values, table[heads, tails])
    if are_lengths:
        reject_similarities(table, complete=False)
    keep_mask = tails != heads if directed else tails < heads
    if nan_is_missing:
        keep_mask &= ~np.isnan(values)
    if not keep_mask.all():
        tails = tails[keep_mask]
        heads = heads[keep_mask]
        values = values[keep_mask]

    def describe_entry(index: int) -> str:
        return f"the entry for edge {(nodes[tails[index]], nodes[heads[index]])!r}"

    values = values if signed else clip_negative_roundoff(values)
    validate_values(values, describe_entry, signed=signed)
    return Arcs(
        nodes, tails, heads, values, directed, table=None if sparse.issparse(table) else table
    )


def _is_nan_allowed(nodes: Sequence[Hashable], nan_mask: Bools) -> bool:
    """In a DataFrame NaN means no edge. In an array it is an error, unless it fills a triangle."""
    return not isinstance(nodes, range) or to_upper_triangular(1.0 - nan_mask) is not None


def reject_similarities(matrix: Any, *, complete: bool) -> None:
    """Raise if the entries are similarities, or the diagonal exceeds their mean in most rows.

    Zero entries count toward the mean only if `complete`.
    """
    if not sparse.issparse(matrix) and resembles_similarities(matrix):
        raise ValueError(
            "the large entries form clusters and violate the triangle inequality, as similarities "
            f"do, but this needs distances. {_CONVERSION_HINT} If these are distances, pass "
            'nx.from_numpy_array(D, edge_attr="length") to a layout.'
        )
    diagonal = matrix.diagonal()
    diagonal_is_larger = []
    for row in range(0, len(diagonal) if (diagonal > 0).any() else 0, 1 + len(diagonal) // 64):
        entries = matrix[[row]].toarray()[0] if sparse.issparse(matrix) else matrix[row]
        off_diagonal = np.delete(entries, row)
        if (entries > 0).any() and len(
            valid_entries := off_diagonal[off_diagonal >= 0 if complete else off_diagonal > 0]
        ):
            diagonal_is_larger.append(valid_entries.mean() < diagonal[row] < np.inf)
    if 2 * sum(diagonal_is_larger) > len(diagonal_is_larger):
        raise ValueError(
            "the diagonal is larger than the other entries, as in a table of similarities, but "
            f"this needs distances. {_CONVERSION_HINT} If these are distances, set the diagonal "
            "to zero."
        )


def to_canonical_csr(matrix: Any) -> Any:
    """Return a CSR copy with duplicates summed. Integers become floats, to avoid overflow."""
    csr = sparse.csr_array(matrix.astype(float) if matrix.dtype.kind in "iu" else matrix, copy=True)
    csr.sum_duplicates()
    return csr
