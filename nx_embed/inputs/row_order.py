"""Detects vectors whose row order differs from the node order of their graph."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.graph import Graph

_SAMPLE_NODE_COUNT = 400  # nodes whose edges are sampled
_PROBE_ROW_COUNT = 32  # rows whose nearest neighbor is computed
_Z_THRESHOLD = 3.5  # standard deviations of a sign test


def rank_nodes(nodes: Sequence[Hashable]) -> Ints | None:
    """Return each node's rank, or None if the nodes are unsortable. Digit strings sort as ints."""
    labels: Any = nodes
    if all(isinstance(node, str) and node.isdecimal() for node in labels):
        labels = list(map(int, labels))
    with suppress(TypeError):
        return np.argsort(sorted(range(len(labels)), key=labels.__getitem__))
    return None


def validate_row_order(graph: Graph, rows: Any, alternative_order: Ints | None) -> None:
    """Raise if the edges show that node i is not row i, or is row ``alternative_order[i]``.

    Vectors that are merely uncorrelated with the edges are accepted.
    """
    u, v, lengths = _sample_disjoint_edges(graph)
    distances = _compute_distances(rows, u, v)
    match_mask = np.isclose(distances, lengths, rtol=1e-6, atol=0)
    if match_mask.all():
        return
    if alternative_order is not None:
        alternative_distances = _compute_distances(rows, alternative_order[u], alternative_order[v])
        baseline_distances = _compute_distances(
            rows, alternative_order[u], np.roll(alternative_order[v], len(v) // 2)
        )
        is_exact_match = len(set(lengths)) > 2 and np.allclose(
            alternative_distances, lengths, rtol=1e-6, atol=0
        )
        if is_exact_match or (
            _is_significantly_shorter(alternative_distances, distances)
            and _is_significantly_shorter(alternative_distances, baseline_distances)
        ):
            raise _make_row_order_error(graph)
    baseline_distances = _compute_distances(rows, u, np.roll(v, len(v) // 2))
    is_suspect = (
        match_mask.mean() < 0.5
        and not _is_significantly_shorter(distances, baseline_distances)
        and not np.isnan(lengths).any()
    )
    if is_suspect and not sparse.issparse(rows) and _has_matching_lengths(graph, rows):
        raise _make_row_order_error(graph)


def _sample_disjoint_edges(graph: Graph) -> tuple[Ints, Ints, Floats]:
    """Sample node-disjoint, hence independent, edges. Return u, v and lengths (NaN if absent)."""
    used_rows = set()
    endpoints = []
    lengths = []
    for row in range(0, len(graph.nodes), 1 + len(graph.nodes) // _SAMPLE_NODE_COUNT):
        for neighbor, length in () if row in used_rows else islice(_iter_edges(graph, row), 16):
            if neighbor not in used_rows and neighbor != row:
                used_rows |= {row, neighbor}
                endpoints.append((row, neighbor))
                lengths.append(length if isinstance(length, Real) else np.nan)
                break
    u, v = np.array(endpoints, dtype=np.intp).reshape(-1, 2).T
    return u, v, np.array(lengths, dtype=np.float64)


def _iter_edges(graph: Graph, row: int) -> Iterator[tuple[int, Any]]:
    """Yield the other endpoint of each edge at `row`, with its "length" or its matrix entry."""
    if graph.source is None:
        indptr, indices, values = graph.edges.adjacency
        arcs = slice(indptr[row], indptr[row + 1])
        yield from zip(indices[arcs], values[arcs], strict=True)
    else:
        for neighbor, data in graph.source.adj[graph.nodes[row]].items():
            yield graph.node_to_row[neighbor], data.get("length")


def _compute_distances(rows: Any, u: Ints, v: Ints) -> Floats:
    return np.sqrt(((rows[u] - rows[v]) ** 2).sum(axis=1))


def _is_significantly_shorter(distances: Floats, baseline_distances: Floats) -> bool:
    """Apply a one-sided sign test to the paired distances."""
    shorter_count = (distances < baseline_distances).sum()
    longer_count = (distances > baseline_distances).sum()
    return bool(shorter_count - longer_count > _Z_THRESHOLD * np.sqrt(shorter_count + longer_count))


def _has_matching_lengths(graph: Graph, rows: Floats) -> bool:
    """Return whether nearest-neighbor distances of `rows` equal edge lengths, to within 1e-10."""
    from scipy.spatial.distance import cdist

    if graph.source is None:
        lengths = np.sort(graph.edges.values)
    else:
        edges = graph.source.edges(data="length")
        lengths = np.sort([length for *_, length in edges if isinstance(length, Real)])
    probes = rows[:: 1 + len(rows) // _PROBE_ROW_COUNT]
    nearest_distances = np.unique([np.partition(cdist([row], rows)[0], 1)[1] for row in probes])
    low, high = np.searchsorted(lengths, np.outer([1 - 1e-10, 1 + 1e-10], nearest_distances))
    return bool((high > low).sum() >= max(5, len(nearest_distances) / 2))


def _make_row_order_error(graph: Graph) -> ValueError:
    return ValueError(
        "the edges show that the rows of the vectors are in another order than the graph's nodes, "
        f"which begin {list(islice(graph.nodes, 4))}. Label the rows, as in "
        "vectors=dict(zip(names, X)), or put them in the order of list(G)."
    )
