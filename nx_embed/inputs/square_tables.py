"""Reads a dense table with a row and a column for each node, and matches rows to columns."""

from collections import Counter
from collections.abc import Hashable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.tables import (
    Table,
    drop_blank_rows,
    find_indices,
    get_blank_mask,
    infer_row_labels,
    is_blank,
    is_default_index,
    is_non_numeric_text,
    is_unnamed,
    normalize_label,
    parse_cells,
    to_table,
)

_CONVERSION_BY_PACKAGE = {
    "igraph": "G.to_networkx()",
    "rustworkx": "rustworkx.adjacency_matrix(G)",
    "graph_tool": "graph_tool.spectral.adjacency(G)",
    "networkit": "networkit.nxadapter.nk2nx(G)",
    "torch_geometric": "torch_geometric.utils.to_networkx(G)",
    "dgl": "dgl.to_networkx(G)",
    "pygraphviz": "nx.nx_agraph.from_agraph(G)",
    "pydot": "nx.nx_pydot.from_pydot(G)",
}
_TITLE_ROW_HINT = (
    "Most columns have no heading: if a title stands above them, read with skiprows=. "
)
_OTHER_FORMATS_HINT = (
    "If the rows are vectors, make a graph of them with a builder such as knn_graph(X); if they "
    "are edges, with nx.from_edgelist or nx.from_pandas_edgelist; if rows and columns are two "
    "kinds of node, with nx.bipartite.from_biadjacency_matrix."
)


def read_dense_matrix(matrix: Any, fill_value: float = 0.0) -> tuple[Sequence[Hashable], Floats]:
    """Return the nodes (a `range` unless `matrix` is a DataFrame) and the entries.

    The entries may be the caller's array, not a copy. A blank cell is NaN.
    """
    if not (isinstance(matrix, list | tuple) or hasattr(matrix, "__array__")):
        raise _make_graph_type_error(type(matrix))
    if np.ma.is_masked(matrix):
        matrix = np.where(np.ma.getmask(matrix), fill_value, matrix)
    table = to_table(matrix)
    if table.cells.ndim == 2:
        table = _clean_table(table)
    validate_square(table.cells, _diagnose_shape(table))
    if not table.has_header:
        return table.rows, _parse_entries(table.cells, table.rows)
    nodes, cells = _align_columns(table)
    entries = _parse_entries(cells, nodes)
    _reject_totals(nodes, entries)
    return nodes, entries


def _make_graph_type_error(graph_type: type) -> TypeError:
    packages = [base.__module__.partition(".")[0] for base in graph_type.__mro__]
    prefix = "" if packages[0] == "builtins" else f"{packages[0]}."
    conversions = [
        _CONVERSION_BY_PACKAGE[name] for name in packages if name in _CONVERSION_BY_PACKAGE
    ]
    if issubclass(graph_type, dict):
        conversions.append("nx.Graph(G)")
    return TypeError(
        f"expected a NetworkX graph or an adjacency matrix, not {prefix}{graph_type.__name__}"
        + (f"; convert it with {conversions[0]}" if conversions else "")
    )


def validate_square(matrix: Any, hint: str = "") -> None:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"a matrix of edges or distances must be square, but this has shape {matrix.shape}. "
            f"{hint}{_OTHER_FORMATS_HINT} Give the result of pdist to squareform."
        )
    if matrix.dtype.kind == "c":
        raise TypeError("an adjacency matrix must hold real numbers, not complex ones")


def to_upper_triangular(entries: Floats) -> Floats | None:
    """Return `entries` or its transpose if it has only 0 and NaN below the diagonal, else None."""
    for candidate in entries, entries.T:
        if not any((np.abs(candidate[row, :row]) > 0).any() for row in range(len(candidate))):
            return candidate
    return None


def _clean_table(raw_table: Table) -> Table:
    """Drop blank rows, and convert a column of labels to the row labels."""
    table = drop_blank_rows(raw_table)
    _reject_label_row(table)
    table = infer_row_labels(table)
    column_count = len(raw_table.columns)
    if table.has_header and isinstance(table.rows, range):
        if (index := _find_label_column(table)) is not None:
            table = table.set_index_column(index)
        elif (
            len(table.rows) < column_count <= len(raw_table.rows)
            and get_blank_mask(raw_table.cells[column_count:].ravel()).all()
        ):
            # blank nodes
            table = raw_table._replace(
                cells=raw_table.cells[:column_count], rows=range(column_count)
            )
    if isinstance(table.index_name, str) and not isinstance(normalize_label(table.index_name), str):
        raise ValueError(
            f"the header of the row labels is the number {table.index_name}, so a line of entries "
            "may have been read as labels. If the file has none, read it with header=None and no "
            "index_col; if it has no labels at the side, with no index_col. Else clear that cell."
        )
    return table


def _find_label_column(table: Table) -> int | None:
    """Return the index of an extra column that contains the other columns' headers, or None."""
    if len(table.columns) != len(table.rows) + 1 or not table.rows:
        return None
    text_header_indices = [
        index for index, header in enumerate(table.columns) if is_non_numeric_text(header)
    ]
    text_column_indices = [
        index for index in text_header_indices if is_non_numeric_text(table.cells[0, index])
    ]
    for index in (0, *text_column_indices[:1], *text_header_indices[-1:]):
        other_headers = [*table.columns[:index], *table.columns[index + 1 :]]
        if find_indices(table.cells[:, index].tolist(), other_headers):
            return index
    return None


def _reject_label_row(table: Table) -> None:
    """Raise if the first row and column are labels, which would be read as an extra node."""
    cells = table.cells
    if not (is_default_index(table.columns) and len(cells) == cells.shape[1] > 2):
        return
    if not (is_blank(cells[0, 0]) or isinstance(normalize_label(cells[0, 0]), str)):
        return
    first_row = cells[0, 1:]
    first_column = cells[1:, 0]
    has_diagonal = not get_blank_mask(cells.diagonal()[1:]).all()
    # np.genfromtxt reads text as NaN
    if get_blank_mask(first_row).any() or get_blank_mask(first_column).any():
        has_labels = (
            has_diagonal
            and get_blank_mask(first_row).all()
            and get_blank_mask(first_column).all()
            and not table.has_header
        )
    else:
        normalized_labels = list(map(normalize_label, first_row))
        is_sequential = len(first_row) > 3 and set(normalized_labels) in (
            {*range(len(first_row))},
            {*range(1, len(cells))},
        )
        is_all_text = all(isinstance(label, str) for label in normalized_labels)
        has_labels = (has_diagonal or is_sequential or is_all_text) and find_indices(
            first_column, first_row
        ) is not None
    if has_labels:
        raise ValueError(
            "the first row and column hold labels, not entries. Read the file with "
            "pd.read_csv(path, index_col=0), or pass table[1:, 1:]. If they are a node's entries, "
            "put 0 in the corner."
        )


def _diagnose_shape(table: Table) -> str:
    """Return a hint on which file parsing error may have made the DataFrame non-square."""
    if not table.has_header:
        return ""
    row_count, column_count = table.cells.shape
    if column_count <= 1 or any(set(";\t|") & set(str(label)) for label in table.columns):
        return "The columns seem not to have been split: read the file with the right sep=. "
    if 2 * sum(map(is_unnamed, table.columns)) >= column_count:
        return _TITLE_ROW_HINT
    if column_count == row_count + 1:
        return (
            "If one column holds labels, they must be those of the header; drop any other column "
            "that is not a node. If the file has no header, read it with header=None. "
        )
    if row_count > column_count:
        return "Drop any row of totals or notes; use index_col=0 only if there are row labels. "
    return "Drop any column that is not a node. "


def _align_columns(table: Table) -> tuple[list[Hashable], Any]:
    """Return the nodes of a square DataFrame, and its cells with the columns in row order."""
    rows = list(table.rows)
    columns = list(table.columns)
    cells = table.cells
    if 2 * sum(map(is_unnamed, columns)) > len(columns):
        raise ValueError(_TITLE_ROW_HINT.strip())
    if len(set(rows)) < len(rows):
        raise ValueError(
            f"the table has more than one row labeled {Counter(rows).most_common(1)[0][0]!r}; "
            "if the first column of its file holds entries, read it with no index_col"
        )
    # With header=None and index_col=0, pandas names the index 0 and numbers the columns from 1.
    has_no_header = isinstance(table.index_name, Integral) and is_default_index(
        [table.index_name, *columns]
    )
    if (order := find_indices(rows, columns)) is None:
        if is_default_index(rows) and any(_score_alignment(cells)):
            return columns, cells
        if (has_no_header or is_default_index(columns)) and any(_score_alignment(cells)):
            return rows, cells
        row_order = find_indices(range(len(rows)), rows)
        if row_order and _score_alignment(cells[row_order])[0]:
            return columns, cells[row_order]
        raise _make_unmatched_row_error(table)
    nodes = [
        columns[index] if is_blank(row) else row for row, index in zip(rows, order, strict=True)
    ]
    if is_default_index(order):
        return nodes, cells
    is_from_file = all(isinstance(label, str) for label in columns) and table.index_name is None
    if isinstance(table.rows, range) or (is_from_file and is_default_index(rows)):
        if _is_aligned_by_index(cells, order):
            return [nodes[row] for row in np.argsort(order)], cells
    elif (has_no_header or isinstance(table.columns, range)) and _is_aligned_by_index(cells, order):
        return nodes, cells
    return nodes, cells[:, order]


def _score_alignment(cells: Any) -> tuple[bool, bool]:
    """Return whether `cells` is symmetric or triangular, and whether its diagonal is constant."""
    entries = np.nan_to_num(_parse_entries(cells, range(len(cells))))
    if np.count_nonzero(entries) == np.count_nonzero(entries.diagonal()):
        return not entries.any(), False
    tolerance = 1e-6 * np.abs(entries).max()
    is_symmetric = (
        np.abs(entries - entries.T).max() <= tolerance or to_upper_triangular(entries) is not None
    )
    return bool(is_symmetric), bool(np.ptp(entries.diagonal()) <= tolerance)


def _is_aligned_by_index(cells: Any, order: list[int]) -> bool:
    """Return whether an axis numbered from 0 is a default index, not the other axis's labels."""
    index_score = _score_alignment(cells)
    label_score = _score_alignment(cells[:, order])
    if index_score != label_score:
        return index_score > label_score
    entries = np.nan_to_num(_parse_entries(cells, range(len(cells))))
    if np.array_equal(entries, entries[:, order]) and np.array_equal(entries, entries[order]):
        return False
    raise ValueError(
        "one axis of the table is numbered in order, and the other has the same numbers in another "
        "order, so it is ambiguous which row belongs to which column. If the rows follow the "
        "header, pass df.set_axis(df.columns). If the numbers are labels on both axes, pass "
        'df.rename_axis(index="node", columns="node").'
    )


def _make_unmatched_row_error(table: Table) -> ValueError:
    column_labels = set(map(normalize_label, table.columns))
    unmatched_label = next(
        (row for row in table.rows if normalize_label(row) not in column_labels), table.rows[0]
    )
    return ValueError(
        f"row {unmatched_label!r} of the table has no matching column, and a matrix of edges or "
        f"distances needs the same labels on both axes. If unlabeled rows follow the "
        f"header, pass df.set_axis(df.columns). {_OTHER_FORMATS_HINT}"
    )


def _parse_entries(cells: Any, nodes: Sequence[Hashable]) -> Floats:
    if cells.dtype.kind in "OU":  # spreadsheets may have "x" or "*" on the diagonal
        cells = cells.astype(object)
        placeholder_rows = [
            row for row, cell in enumerate(cells.diagonal()) if normalize_label(cell) in ("x", "*")
        ]
        cells[placeholder_rows, placeholder_rows] = np.nan
    return parse_cells(cells, lambda u, v: f"the entry for edge {(nodes[u], nodes[v])!r}")


def _reject_totals(nodes: Sequence[Hashable], entries: Floats) -> None:
    if len(nodes) < 4 or not (entries[-1, :-1] > 0).any():
        return
    has_total_label = normalize_label(nodes[-1]) in ("total", "totals", "sum", "all", "grand total")
    if has_total_label or np.isclose(
        entries[-1, -1], np.nansum(entries[-1, :-1]), rtol=1e-3, atol=0
    ):
        column_sums = np.nansum(entries[:-1, :-1], axis=0)
        if np.allclose(np.nan_to_num(entries[-1, :-1]), column_sums, rtol=1e-3, atol=0):
            raise ValueError(
                f"the last row and column, {nodes[-1]!r}, hold totals; pass df.iloc[:-1, :-1]"
            )
