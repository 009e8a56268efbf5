"""Converts positions in a DataFrame or an array to a dict, also after a CSV round trip."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from nx_embed.inputs.node_keys import match_nodes
from nx_embed.inputs.tables import (
    Table,
    drop_blank_rows,
    infer_row_labels,
    normalize_label,
    parse_cells,
    to_table,
)

_AXIS_NAMES = "x", "y", "z"


def to_position_dict(
    pos: Any, nodes: Sequence[Hashable] | None = None, *, allow_prefix: bool = False
) -> Mapping[Any, Any]:
    """Return positions by node. Labeled rows are matched by label, and unlabeled rows by index.

    There must be one unlabeled row for each of `nodes` or, if `allow_prefix`, for a prefix of them.
    """
    if isinstance(pos, Mapping):
        if nodes is None or all(map(pos.__contains__, nodes)):
            return pos
        keys = match_nodes(pos, nodes)
        return pos if keys == list(pos) else dict(zip(keys, pos.values(), strict=True))
    table = _to_coordinate_table(pos)
    labels = table.rows

    def describe_entry(row: int, column: int) -> str:
        return f"row {labels[row]!r}, column {table.columns[column]!r} of pos"

    points = parse_cells(table.cells, describe_entry)
    if len(set(labels)) < len(labels):
        raise ValueError(f"pos has more than one row for {Counter(labels).most_common(1)[0][0]!r}")
    if nodes is not None and isinstance(labels, range):
        labels = _match_rows_by_index(table, nodes, allow_prefix)
    elif nodes is not None:
        labels = match_nodes(labels, nodes)
    return dict(zip(labels, points, strict=True))


def to_matching_dicts(first: Any, second: Any) -> tuple[Mapping[Any, Any], Mapping[Any, Any]]:
    """Convert two layouts without a graph. The one with node labels supplies the other's keys."""
    if isinstance(first, Mapping) or not (
        isinstance(second, Mapping) or hasattr(second, "columns")
    ):
        first = to_position_dict(first)
        return first, to_position_dict(second, list(first))
    second = to_position_dict(second)
    return to_position_dict(first, list(second)), second


def _to_coordinate_table(pos: Any) -> Table:
    """Return only the coordinates. If columns are named x, y and z, the others are dropped."""
    if hasattr(pos, "items") and getattr(pos, "ndim", 0) == 1:  # a Series of positions
        return _to_coordinate_table(list(pos))._replace(rows=list(pos.index))
    if hasattr(pos, "adj") or not (isinstance(pos, list | tuple) or hasattr(pos, "__array__")):
        raise TypeError(
            "pos must be a dict from node to position, a DataFrame or an array, "
            f"not {type(pos).__name__}"
        )
    if isinstance(pos, list | tuple) and len(set(map(np.size, pos))) > 1:
        raise ValueError("every row of pos needs the same number of coordinates")
    table = to_table(pos)
    if table.cells.ndim == 1:
        table = to_table(table.cells[:, None])
    if table.cells.ndim != 2:
        raise ValueError(f"pos needs a row for each node, but its shape is {table.cells.shape}")
    headers = list(map(normalize_label, table.columns))
    if (
        isinstance(table.rows, range)
        and {"x", "x0"} & set(headers[1:])
        and headers[0] not in _AXIS_NAMES
    ):
        # Read from the DataFrame: in `cells`, float columns make large integers lose precision.
        table = table.set_index_column(0)._replace(rows=pos[table.columns[0]].to_list())
    table = infer_row_labels(drop_blank_rows(table))
    headers = list(map(normalize_label, table.columns))
    axes = [headers.index(name) for name in _AXIS_NAMES if name in headers and "x" in headers]
    if not axes:
        return table
    return table._replace(
        cells=table.cells[:, axes], columns=[table.columns[index] for index in axes]
    )


def _match_rows_by_index(
    table: Table, nodes: Sequence[Hashable], allow_prefix: bool
) -> Sequence[Hashable]:
    """Return the node for each row of a table that has a default index."""
    row_count = len(table.rows)
    if (
        table.has_header
        and list(nodes[:row_count]) != match_nodes(table.rows, nodes)
        and set(match_nodes(table.rows, nodes)) <= set(nodes)
    ):
        raise ValueError(
            "the rows of pos are numbered from 0, and so are the nodes, but in another order. Pass "
            'pos.rename_axis("node") if the numbers are nodes, or pos.to_numpy() if the rows '
            "follow list(G)."
        )
    if row_count != len(nodes) and not (allow_prefix and row_count < len(nodes)):
        raise ValueError(
            f"pos has {row_count:,} rows for {len(nodes):,} nodes; give a row for each node in the "
            "graph's order, or a DataFrame indexed by node"
        )
    return nodes[:row_count]
