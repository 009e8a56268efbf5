"""Reads a complete distance matrix. Unlike in an adjacency matrix, a zero is a distance."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.inputs.arcs import clip_negative_roundoff, validate_values
from nx_embed.inputs.arguments import validate_magnitude
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.from_matrix import reject_similarities
from nx_embed.inputs.graph import Graph, GraphLike, read_lengths
from nx_embed.inputs.square_tables import read_dense_matrix, to_upper_triangular
from nx_embed.inputs.tables import (
    drop_blank_rows,
    find_indices,
    infer_row_labels,
    parse_cells,
    to_table,
)

_RELATIVE_TOLERANCE = 1e-6  # relative to each entry; allows for float32
_ZERO_TOLERANCE = 1e-7  # relative to the largest entry; error of sqrt(a - b) where a == b


class MissingDistanceError(nx.NetworkXError, ValueError):  # type: ignore[misc]
    """Layouts are documented to raise NetworkXError, and builders ValueError."""


def read_distances(D: Any) -> tuple[Floats, Sequence[Hashable] | None, float]:
    """Return the symmetric matrix (possibly `D` itself), its labels and its maximum asymmetry."""
    graph, matrix, max_distance = _read_distance_table(D, "length")
    nodes = graph.nodes
    asymmetry = 0.0
    for rows, columns in _iter_tiles(len(nodes)):
        differences = np.abs(matrix[rows, columns] - matrix[columns, rows].T)
        if differences.any():
            close_mask = (
                differences
                <= _RELATIVE_TOLERANCE * matrix[rows, columns] + _ZERO_TOLERANCE * max_distance
            )
            if not close_mask.all():
                i, j = np.add(np.argwhere(~close_mask)[0], (rows.start, columns.start))
                raise ValueError(
                    f"the distance from {nodes[i]!r} to {nodes[j]!r} is {matrix[i, j]}, but "
                    f"{matrix[j, i]} in reverse; precomputed distances must be symmetric"
                )
            asymmetry = max(asymmetry, differences.max())
    return matrix, None if isinstance(nodes, range) else nodes, asymmetry


def read_complete_distances(G: GraphLike, length: Hashable | None) -> tuple[Graph, Floats]:
    """Return a graph whose edges join coincident nodes, and a new matrix ``fmin(D, D.T)``."""
    graph, entries, max_distance = _read_distance_table(G, length)
    validate_magnitude(max_distance, "the distances")
    n = len(entries)
    distances = np.empty(entries.shape)
    for rows, columns in _iter_tiles(n):
        distances[rows, columns] = np.fmin(entries[rows, columns], entries[columns, rows].T)
        distances[columns, rows] = distances[rows, columns].T
    np.fill_diagonal(distances, 0.0)
    first_coincident = (distances == 0).argmax(axis=1) if n else np.arange(0)
    return replace(
        graph, edges=Edges.from_pairs(n, first_coincident, np.arange(n), np.zeros(n))
    ), distances


def read_new_distances(
    X_new: Any, old_nodes: Sequence[Hashable]
) -> tuple[Floats, list[Hashable] | None]:
    """Return the distances from new points to `old_nodes` and each other, and the row labels.

    Labeled columns are sorted into that order.
    """
    table = to_table(X_new.toarray() if sparse.issparse(X_new) else X_new)
    if table.cells.ndim != 2:
        raise ValueError(f"X_new must have a row for each new point, not shape {table.cells.shape}")
    cells, rows, columns, *_ = infer_row_labels(drop_blank_rows(table))
    entries = parse_cells(cells, lambda u, v: f"row {rows[u]!r}, column {columns[v]!r} of X_new")
    labels = None if isinstance(rows, range) else list(rows)
    if isinstance(columns, range) or len(columns) != len(old_nodes) + len(rows):
        return entries, labels
    if (order := find_indices(old_nodes, columns)) is None:
        if set(old_nodes) & set(columns):
            unmatched_node = next((node for node in old_nodes if node not in columns), old_nodes[0])
            raise ValueError(f"X_new must have exactly one column labeled {unmatched_node!r}")
        return entries, labels
    new_columns = np.setdiff1d(np.arange(len(columns)), order)
    new_labels = [columns[index] for index in new_columns]
    if labels is None:
        return entries[:, [*order, *new_columns]], new_labels
    if (new_order := find_indices(labels, new_labels)) is None:
        raise ValueError(
            f"the new columns of X_new, such as {new_labels[0]!r}, must be labeled as its rows are"
        )
    return entries[:, [*order, *new_columns[new_order]]], labels


def _read_distance_table(G: GraphLike, length: Hashable | None) -> tuple[Graph, Floats, float]:
    """Return the graph, the entries and their maximum. Each pair has at least one direction set."""
    if isinstance(G, nx.Graph) or sparse.issparse(G) or length not in ("length", "weight"):
        graph = read_lengths(G, length)
        if (degrees := graph.edges.degrees).min(initial=len(degrees)) < len(degrees) - 1:
            row = int(degrees.argmin())
            adjacent = np.append(graph.edges.to_sparse()[[row]].indices, row)
            raise _make_missing_distance_error(
                graph, row, np.setdiff1d(np.arange(len(degrees)), adjacent)[0]
            )
        return graph, graph.edges.to_dense(), float(graph.edges.values.max(initial=0.0))
    nodes, entries = read_dense_matrix(G, fill_value=np.nan)
    graph = Graph(nodes, Edges.create_empty(len(nodes)), length)
    n = len(nodes)
    reject_similarities(entries, complete=True)
    if (triangular := to_upper_triangular(entries)) is not None:
        entries = np.triu(triangular, 1) + np.triu(triangular, 1).T
    max_distance = entries.max(initial=0.0)
    max_diagonal = entries.diagonal().max(initial=0.0)
    if not (
        entries.min(initial=0.0) >= 0
        and max_distance < np.inf
        and max_diagonal <= _RELATIVE_TOLERANCE * max_distance
    ):
        entries = clip_negative_roundoff(entries).copy()
        np.fill_diagonal(entries, 0.0)
        missing_mask = np.isnan(entries)
        validate_values(
            np.where(missing_mask, 0.0, entries).ravel(),
            lambda index: f"the entry for edge {(nodes[index // n], nodes[index % n])!r}",
        )
        if (missing_mask := missing_mask & missing_mask.T).any():
            raise _make_missing_distance_error(graph, *divmod(int(missing_mask.argmax()), n))
        max_distance = np.nanmax(entries)
    return graph, entries, float(max_distance)


def _iter_tiles(n: int) -> Iterator[tuple[slice, slice]]:
    """Yield square blocks that cover the upper triangle, small enough to transpose in cache."""
    return combinations_with_replacement(
        [slice(start, start + 256) for start in range(0, n, 256)], 2
    )


def _make_missing_distance_error(graph: Graph, row: int, column: int) -> MissingDistanceError:
    return MissingDistanceError(
        f"this needs a distance for every pair, but {(graph.nodes[row], graph.nodes[column])!r} "
        "has none. isomap_layout replaces missing distances with path lengths, and "
        "stress_layout(geodesic=False) ignores them."
    )
