"""Reads the arguments of `add_points`: old and new rows as one set of points."""

from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.builders.neighbor_matrix import find_nearest_columns
from nx_embed.connectivity.builders.points import (
    Metric,
    NodeLabels,
    Points,
    get_metric_name,
    make_points,
    read_node_labels,
    read_points,
)
from nx_embed.inputs.arcs import clip_negative_roundoff
from nx_embed.inputs.distances import read_distances, read_new_distances
from nx_embed.inputs.tables import find_indices, to_table
from nx_embed.inputs.vectors import read_vectors
from nx_embed.neighbors.queries import find_nearest_pairs, unpack_neighbors


def read_metric(stored_metric: str, metric: Metric | None) -> Metric:
    if metric is None and stored_metric == "callable":
        raise ValueError("a callable metric is not stored in the graph; pass it again as metric=")
    if metric is not None and get_metric_name(metric) != stored_metric:
        raise ValueError(f"the graph was built with the {stored_metric} metric, not {metric!r}")
    return stored_metric if metric is None else metric


def read_combined_points(
    H: nx.Graph, X: Any, X_new: Any, metric: Metric, nodes: NodeLabels
) -> Points:
    """Return the points of H in its node order, followed by the new points."""
    old_nodes = list(H)
    is_precomputed = get_metric_name(metric) == "precomputed"
    allow_nan = get_metric_name(metric) == "nan_euclidean"
    n = len(old_nodes)
    has_columns = hasattr(X, "columns") and hasattr(X_new, "columns")
    if not is_precomputed and has_columns and list(X.columns) != list(X_new.columns):
        if unmatched_columns := set(X.columns) ^ set(X_new.columns):
            raise ValueError(
                f"column {min(unmatched_columns, key=str)!r} is in only one of X and X_new"
            )
        X_new = X_new[list(X.columns)]
    rows, labels = read_distances(X)[:2] if is_precomputed else read_vectors(X, allow_nan=allow_nan)
    if rows.shape[0] != n:
        raise ValueError(
            f"the graph has {n} nodes but X has {rows.shape[0]} rows; X must contain every point "
            "that is in the graph, including those added by earlier calls"
        )
    if is_precomputed:
        # Columns not labeled by node are matched to the rows of X, by label or else by position.
        columns = range(0) if sparse.issparse(X_new) else to_table(X_new).columns
        is_labeled_by_node = (
            not isinstance(columns, range) and find_indices(old_nodes, columns) is not None
        )
        new_rows, new_labels = read_new_distances(
            X_new, old_nodes if is_labeled_by_node else labels or old_nodes
        )
    else:
        new_rows, new_labels = read_vectors(X_new, allow_nan=allow_nan)
    m = new_rows.shape[0]
    if new_rows.shape[1] != (column_count := n + m if is_precomputed else rows.shape[1]):
        description = (
            "the distances to the old points and then to the new" if is_precomputed else "as X has"
        )
        raise ValueError(
            f"X_new must have {column_count} columns, {description}, not {new_rows.shape[1]}"
        )
    if (
        labels is not None
        and list(labels) != old_nodes
        and (order := find_indices(old_nodes, labels))
    ):
        rows = rows[np.ix_(order, order)] if is_precomputed else rows[order]
        new_rows = (
            new_rows[:, [*order, *range(n, n + m)]]
            if is_precomputed and not is_labeled_by_node
            else new_rows
        )

    new_nodes = list(read_node_labels(nodes, new_labels, m))
    if nodes is None and new_labels is None:
        new_nodes = list(range(n, n + m))
        # integer nodes that a file format converted to strings
        if n and old_nodes[-1] == str(n - 1):
            new_nodes = list(map(str, new_nodes))
    if duplicate_nodes := [name for name in new_nodes if name in H]:
        raise ValueError(
            f"the graph already has a node {duplicate_nodes[0]!r}; name the new rows with nodes="
        )
    if is_precomputed:
        return read_points(
            np.block([[rows, new_rows[:, :n].T], [new_rows]]), metric, old_nodes + new_nodes
        )
    return make_points(_stack_rows(rows, new_rows), metric, old_nodes + new_nodes)


def find_nearest_old_rows(
    old_rows: Any, new_rows: Any, metric: Metric, k: int
) -> tuple[Ints, Floats]:
    """Return the indices and distances of the k nearest old rows, independently per new row."""
    n, m = old_rows.shape[0], new_rows.shape[0]
    if get_metric_name(metric) == "precomputed":
        if sparse.issparse(new_rows):
            return find_nearest_columns(new_rows, k)
        distances = clip_negative_roundoff(new_rows)
        nearest_indices = np.argsort(distances, axis=1, kind="stable")[:, :k]
        return nearest_indices, np.take_along_axis(distances, nearest_indices, axis=1)
    all_rows = _stack_rows(old_rows, new_rows)
    if get_metric_name(metric) == "cosine":
        all_rows = _append_empty_indicator(all_rows)
    space = make_points(all_rows, metric, [*range(n), *range(m)], fit_row_count=n).space
    space.max_scan_points += m  # new rows are not compared with each other
    rows = np.arange(n, n + m)
    return unpack_neighbors(find_nearest_pairs(space, rows, k, np.repeat([0, 1], [n, m])), rows)


def _append_empty_indicator(rows: Any) -> Any:
    """Append a column that is 1 in all-zero rows, so that a new one matches an old one."""
    indicator = 1.0 * ((rows != 0).sum(axis=1) == 0)[:, None]
    if not indicator.any():
        return rows
    if sparse.issparse(rows):
        return sparse.hstack([rows, sparse.csr_array(indicator)], "csr")
    return np.hstack([rows, indicator])


def _stack_rows(old_rows: Any, new_rows: Any) -> Any:
    if sparse.issparse(old_rows):
        return sparse.vstack([old_rows, sparse.csr_array(new_rows)], "csr")
    return np.concatenate([old_rows, new_rows.toarray() if sparse.issparse(new_rows) else new_rows])
