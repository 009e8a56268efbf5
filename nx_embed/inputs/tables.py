"""Reads a NumPy, pandas, polars or xarray table, tolerating artifacts of spreadsheet export."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.inputs.arcs import parse_floats

_BLANK_TEXT = ("", "-", "\N{EN DASH}", "\N{EM DASH}")
_MISSING_TEXT = ("nan", "na", "n/a", "null", "none", "<na>")  # pandas reads these labels as NaN


class Table(NamedTuple):
    """Cells of any type. An axis with a default index has a `range` as its labels.

    `has_header` is whether the input had column labels; `index_name` is the header of the row
    labels.
    """

    cells: Any
    rows: Sequence[Hashable] = range(0)
    columns: Sequence[Hashable] = range(0)
    has_header: bool = False
    index_name: Hashable = None

    def set_index_column(self, index: int) -> Table:
        """Return the table with column `index` moved to the row labels."""
        columns = [*self.columns[:index], *self.columns[index + 1 :]]
        rows = _restore_integers(self.cells[:, index].tolist())
        cells = np.delete(self.cells, index, axis=1)
        return Table(cells, rows, columns, True, self.columns[index])


def to_table(X: Any) -> Table:
    """Return the cells (possibly `X` itself) and labels of `X`, without unnamed blank columns."""
    if hasattr(X, "dims") and len(X.dims) == 2:
        X = X.to_pandas().rename_axis(index=None, columns=None)
    cells = np.asarray(X)
    if cells.ndim != 2:
        return Table(cells)
    table = Table(cells, range(cells.shape[0]), range(cells.shape[1]))
    if not hasattr(X, "columns"):
        return table
    table = table._replace(has_header=True)
    if hasattr(X, "index"):
        if cells.dtype == object:
            cells = np.where(X.isna(), np.nan, cells)
        table = Table(
            cells, _read_axis_labels(X.index), _read_axis_labels(X.columns), True, X.index.name
        )
    elif list(X.columns) != [f"column_{index}" for index in table.columns]:
        table = table._replace(columns=list(X.columns))
    keep_mask = [
        not (is_unnamed(label) and get_blank_mask(cells[:, index]).all())
        for index, label in enumerate(table.columns)
    ]
    if all(keep_mask):
        return table
    columns = [label for label, keep in zip(table.columns, keep_mask, strict=True) if keep]
    return table._replace(cells=cells[:, keep_mask], columns=columns)


def _read_axis_labels(index: Any) -> Sequence[Hashable]:
    is_range = type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)
    blank_mask = index.isna() if index.nlevels == 1 else np.zeros(len(index), dtype=bool)
    if blank_mask.all() or (is_range and index.name is None):
        return range(len(index))
    return (
        np.where(blank_mask, np.nan, index.astype(object)).tolist()
        if blank_mask.any()
        else index.tolist()
    )


def is_default_index(labels: Sequence[Hashable]) -> bool:
    return list(labels) == list(range(len(labels)))


def drop_blank_rows(table: Table) -> Table:
    """Drop the rows of a DataFrame that have neither a label nor an entry."""
    if not (table.has_header and table.cells.size):
        return table
    blank_mask = get_blank_mask(table.cells[:, -1])
    has_default_index = isinstance(table.rows, range)
    for row in np.flatnonzero(blank_mask).tolist():
        blank_mask[row] = (has_default_index or is_blank(table.rows[row])) and get_blank_mask(
            table.cells[row]
        ).all()
    if not blank_mask.any():
        return table
    retained_rows = np.flatnonzero(~blank_mask).tolist()
    rows = (
        range(len(retained_rows))
        if has_default_index
        else _restore_integers([table.rows[row] for row in retained_rows])
    )
    return table._replace(cells=table.cells[retained_rows], rows=rows)


def infer_row_labels(table: Table) -> Table:
    """Use a DataFrame's first column as the row labels if it contains names or a saved index."""
    if not (table.has_header and isinstance(table.rows, range) and len(table.columns) > 1):
        return table
    first_column = table.cells[:, 0]
    if is_unnamed(table.columns[0]):
        has_labels = not any(
            isinstance(cell, float) and cell % 1 > 0 for cell in first_column.tolist()
        )
    else:
        has_labels = (
            all(map(is_non_numeric_text, first_column))
            and len(set(first_column)) == len(first_column) > 0
        )
    return table.set_index_column(0) if has_labels else table


def parse_cells(cells: Any, describe_entry: Callable[[int, int], str]) -> Floats:
    """Convert cells to floats, blanks to NaN. `describe_entry(row, column)` names a bad cell."""
    if cells.dtype.kind in "biuf":
        return cells.astype(np.float64, copy=False)
    if cells.dtype.kind in "mM":
        cells = cells.astype(str)
    with suppress(TypeError, ValueError, OverflowError):
        return cells.astype(np.float64)
    raw_values = [np.nan if is_blank(cell) else cell for cell in cells.ravel().tolist()]
    return parse_floats(
        raw_values, lambda index: describe_entry(*divmod(index, cells.shape[1]))
    ).reshape(cells.shape)


def is_missing(value: Any) -> bool:
    """Return whether `value` is None, NaN, NaT or pandas' NA; the last three fail ``x == x``."""
    return value is None or str(value == value) in ("False", "<NA>")


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip() in _BLANK_TEXT
    return cell is None or (isinstance(cell, float | np.floating) and bool(np.isnan(cell)))


def get_blank_mask(cells: Any) -> Bools:
    """Return the mask of blank cells in one row or column."""
    if cells.dtype.kind in "biuf":
        return np.isnan(cells)
    return np.fromiter(map(is_blank, cells), bool, len(cells))


def is_non_numeric_text(cell: Any) -> bool:
    """Return whether `cell` is text that contains letters and does not parse as a number."""
    return (
        isinstance(cell, str)
        and any(map(str.isalpha, cell))
        and isinstance(normalize_label(cell), str)
    )


def is_unnamed(label: Hashable) -> bool:
    """Return whether `label` is the placeholder that pandas or polars gives an empty header."""
    return isinstance(label, str) and (not label or label.startswith(("Unnamed: ", "_duplicated_")))


def normalize_label(label: Hashable) -> Hashable:
    """Return a key that survives a file round trip, where headers are text and cells numbers."""
    text = normalize("NFKC", str(label)).strip().casefold().removesuffix(" 00:00:00")
    if text in _MISSING_TEXT:
        return ""
    for number_type in int, float:
        with suppress(ValueError):
            return number_type(text)
    return text


def find_indices(queries: Sequence[Hashable], labels: Sequence[Hashable]) -> list[int] | None:
    """Return each query's index in `labels`, exact or normalized; None unless one-to-one."""
    for to_key in (lambda label: label, str, normalize_label):
        key_to_index = {to_key(label): index for index, label in enumerate(labels)}
        with suppress(KeyError):
            indices = [key_to_index[to_key(label)] for label in queries]
            if len(key_to_index) == len(labels) and len(set(indices)) == len(indices):
                return indices
    return None


def to_labels(values: Iterable[Hashable]) -> list[Hashable]:
    """Convert to Python objects. Dates remain dates, where ``tolist`` would give nanoseconds."""
    if not isinstance(values, np.ndarray):
        return to_labels(values.to_numpy()) if hasattr(values, "dims") else list(values)  # type: ignore[attr-defined]
    if values.dtype.kind in "mM":
        microseconds = values.astype(f"{values.dtype.kind}8[us]")
        if values.size and isinstance(values.flat[0].item(), int):
            return microseconds.tolist() if (microseconds == values).all() else list(values)
    return values.tolist()


def _restore_integers(labels: list[Any]) -> list[Hashable]:
    """Undo the int-to-float conversion caused by a blank cell or by a float column."""
    if all(isinstance(label, float) and label.is_integer() for label in labels):
        return list(map(int, labels))
    return labels


def pad_digits(text: str) -> str:
    """Return a key for natural sort order, in which "item 9" precedes "item 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)
