"""Splits a graph into components, and merges their reports."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nx_embed.arrays import Ints
from nx_embed.inputs.edges import Edges
from nx_embed.result import Report

_FIELD_REDUCERS: dict[str, Callable[[list[Any]], Any]] = {
    "converged": all,
    "approximate": any,
    "iterations": max,
    "objective": sum,
    "bound": sum,
    "gap": max,
    "slack": max,
    "fidelity": min,
    "length_error": max,
}


def split_components(edges: Edges) -> list[tuple[Ints, Edges]]:
    """Return the rows and edges of each component that has an edge, largest first."""
    if not len(edges):
        return []
    labels = edges.component_labels
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return [(np.arange(edges.n), edges)]
    rows = np.argsort(labels, kind="stable")
    row_ends = np.cumsum(sizes)
    local_indices = np.empty(edges.n, dtype=np.int32)
    local_indices[rows] = np.arange(edges.n) - np.repeat(row_ends - sizes, sizes)
    order = np.argsort(labels[edges.u], kind="stable")
    u = local_indices[edges.u[order]]
    v = local_indices[edges.v[order]]
    values = edges.values[order]
    edge_counts = np.bincount(labels[edges.u], minlength=len(sizes))
    edge_ends = np.cumsum(edge_counts)
    components: list[tuple[Ints, Edges]] = []
    for label in np.argsort(-sizes, kind="stable")[: np.count_nonzero(edge_counts)].tolist():
        size = int(sizes[label])
        edge_slice = slice(edge_ends[label] - edge_counts[label], edge_ends[label])
        members = rows[row_ends[label] - size : row_ends[label]]
        components.append((members, Edges(size, u[edge_slice], v[edge_slice], values[edge_slice])))
    return components


def merge_reports(reports: Sequence[Report]) -> Report:
    """Merge the components' reports. Fields with no reducer come from the first, the largest."""
    if len(reports) < 2:
        return reports[0] if reports else Report()
    merged_fields = {}
    for name, reducer in _FIELD_REDUCERS.items():
        values = [value for report in reports if (value := getattr(report, name)) is not None]
        if values:
            merged_fields[name] = reducer(values)
    return replace(reports[0], **merged_fields)
