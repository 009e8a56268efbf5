"""Reads vectors: one row for each point."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.inputs.arguments import check_size_limit, validate_magnitude
from nx_embed.inputs.from_matrix import is_dataframe, to_canonical_csr
from nx_embed.inputs.graph import Graph
from nx_embed.inputs.node_keys import match_nodes
from nx_embed.inputs.row_order import rank_nodes, validate_row_order
from nx_embed.inputs.tables import (
    Table,
    drop_blank_rows,
    find_indices,
    infer_row_labels,
    is_default_index,
    normalize_label,
    parse_cells,
    to_table,
)


def read_vectors(
    X: Any, *, allow_any_magnitude: bool = True, allow_nan: bool = False
) -> tuple[Any, list[Hashable] | None]:
    """Return float64 rows (CSR if X is sparse), and their labels if X has any."""
    table = _to_vector_table(X)
    rows = table.cells
    columns = table.columns
    if rows.ndim != 2:
        raise ValueError(
            f"vectors must have one row for each point, but the shape is {rows.shape}; "
            "use reshape(-1, 1) for single numbers, or reshape(1, -1) for a single point"
        )
    if rows.dtype.kind == "c":
        raise TypeError("vectors must hold real numbers, not complex ones")
    labels = list(table.rows) if is_dataframe(X) or not isinstance(table.rows, range) else None

    def describe_entry(row: int, column: int) -> str:
        return f"row {table.rows[row]!r}, column {columns[column]!r} of the vectors"

    rows = parse_cells(rows, describe_entry)
    values: Any = rows.data if sparse.issparse(rows) else rows.ravel(order="K")
    if 1e-100 < np.einsum("i,i", values, values) < 1e100:  # single-pass fast path
        return rows, labels
    if np.isinf(values).any() or (not allow_nan and np.isnan(values).any()):
        cells = sparse.coo_array(rows)
        index = np.argmax(np.isinf(cells.data) if allow_nan else ~np.isfinite(cells.data))
        raise ValueError(
            f"{describe_entry(cells.row[index], cells.col[index])} is {cells.data[index]}; "
            "impute the value or drop the row"
        )
    if not allow_any_magnitude:
        validate_magnitude(np.abs(values).max(initial=0.0), "the vectors")
    return rows, labels


def read_labeled_vectors(vectors: Any) -> tuple[Any, list[Hashable] | None]:
    """Like `read_vectors`, for a layout: also check the magnitude and reject duplicate labels."""
    rows, labels = read_vectors(vectors, allow_any_magnitude=False)
    if labels and len(set(labels)) < len(labels):
        duplicate_label = Counter(labels).most_common(1)[0][0]
        raise ValueError(f"more than one vector is labeled {duplicate_label!r}; use reset_index()")
    return rows, labels


def _to_vector_table(X: Any) -> Table:
    if sparse.issparse(X):  # first, since a DOK matrix is a dict too
        return Table(to_canonical_csr(X), range(X.shape[0]), range(X.shape[-1]))
    if isinstance(X, Mapping):
        return _stack_rows(list(X.values()))._replace(rows=list(X))
    if hasattr(X, "items") and getattr(X, "dtype", None) == np.dtype(object):  # a Series of rows
        return _stack_rows(list(X))._replace(rows=list(X.index))
    if isinstance(X, list | tuple):
        return _stack_rows(X)
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    table = to_table(X)
    return infer_row_labels(drop_blank_rows(table)) if len(table.columns) > 1 else table


def _stack_rows(rows: Sequence[Any]) -> Table:
    """Stack rows into a table. Rows with labeled entries (Series, dicts) are aligned by label."""
    if rows and all(hasattr(row, "keys") for row in rows):
        columns = list(rows[0].keys())
        cells = [_align_row(row, columns, row_index) for row_index, row in enumerate(rows)]
        return Table(np.asarray(cells), range(len(rows)), columns)
    sizes = [np.size(row) for row in rows]
    if len(set(sizes)) > 1:
        row = next(row for row, size in enumerate(sizes) if size != sizes[0])
        raise ValueError(f"row {row} has {sizes[row]} numbers, but row 0 has {sizes[0]}")
    return to_table(rows)


def _align_row(row: Any, columns: list[Hashable], row_index: int) -> Any:
    row_labels = list(row.keys())
    cells = np.asarray(list(row.values()) if isinstance(row, Mapping) else row)
    if row_labels == columns:
        return cells
    if len(row_labels) != len(columns) or (order := find_indices(columns, row_labels)) is None:
        unmatched_label = min(set(row_labels) ^ set(columns) or row_labels, key=str)
        raise ValueError(
            f"rows 0 and {row_index} of the vectors must each have one entry {unmatched_label!r}"
        )
    return cells[order]


def read_node_vectors(graph: Graph, vectors: Any) -> Any:
    """Return a row for each node: by label, else in node order unless the edges contradict that."""
    nodes = graph.nodes
    (rows, labels) = read_labeled_vectors(vectors)
    has_default_index = is_dataframe(vectors) and is_default_index(labels or ())
    labels = None if labels is None else match_nodes(labels, nodes)
    label_to_row = {label: row for row, label in enumerate(labels or ())}
    is_labeled = labels is not None and all(map(label_to_row.__contains__, nodes))
    order = [label_to_row[node] for node in nodes] if is_labeled else None
    if order is not None:
        rows = rows[order]
        if not has_default_index or len(labels or ()) != len(nodes):
            return rows
    elif labels is not None and not (
        has_default_index and len(labels) == len(nodes) and _is_all_non_numeric(nodes)
    ):
        unmatched_node = next(node for node in nodes if node not in label_to_row)
        raise ValueError(f"the vectors have no row labeled {unmatched_node!r}")
    elif rows.shape[0] != len(nodes):
        raise ValueError(
            f"the graph has {len(nodes)} nodes but there are {rows.shape[0]} vectors; "
            "give one row for each node, in the graph's node order"
        )
    # Unlabeled rows may be in sorted node order, and rows with a default index in node order.
    validate_row_order(graph, rows, rank_nodes(nodes) if order is None else np.argsort(order))
    return rows


def _is_all_non_numeric(nodes: Sequence[Hashable]) -> bool:
    return all(isinstance(normalize_label(node), str) for node in nodes)


def read_dense_vectors(graph: Graph, vectors: Any) -> Floats:
    """Return a dense row for each node."""
    return to_dense_rows(read_node_vectors(graph, vectors))


def to_dense_rows(rows: Any) -> Floats:
    """Convert sparse rows to dense, dropping empty columns, which preserves all distances."""
    if not sparse.issparse(rows):
        return rows
    nonempty_columns = np.unique(rows.indices)
    check_size_limit(
        500_000_000,
        len(nonempty_columns) * rows.shape[0],
        operation="making sparse vectors dense",
        alternative="Reduce them first with pca_layout(vectors=X, dim=100, scale=None).",
        unit="cells",
    )
    return rows[:, nonempty_columns].toarray()
