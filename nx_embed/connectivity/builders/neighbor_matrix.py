"""Reads a sparse matrix of distances to each row's neighbors, as scikit-learn produces."""

from typing import Any

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.builders.record import Links, add_links
from nx_embed.inputs.arcs import clip_negative_roundoff
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.from_matrix import read_matrix


def read_neighbor_edges(matrix: Any) -> Edges:
    """Return every stored pair of a square sparse `matrix`. A stored zero is a length."""
    arcs = read_matrix(matrix, are_lengths=True)
    return Edges.from_pairs(len(arcs.nodes), arcs.tails, arcs.heads, arcs.values)


def select_nearest_edges(edges: Edges, k: int) -> Edges:
    """Return the edges that are among the `k` shortest of either endpoint."""
    rows, columns, lengths, ranks = _rank_entries(edges.to_sparse())
    nearest_mask = ranks < k
    return Edges.from_pairs(
        edges.n, rows[nearest_mask], columns[nearest_mask], lengths[nearest_mask]
    )


def convert_to_graph(edges: Edges) -> nx.Graph:
    H = nx.empty_graph(edges.n)
    add_links(H, range(edges.n), Links(edges.u, edges.v, edges.values))
    return H


def find_nearest_columns(matrix: Any, k: int) -> tuple[Ints, Floats]:
    """Return the columns and values of each row's `k` smallest stored entries, ascending.

    A row with fewer entries repeats its last one.
    """
    counts = np.diff(matrix.indptr)
    if not counts.all():
        raise ValueError(f"row {counts.argmin()} of the sparse matrix stores no distance")
    _, columns, lengths, _ = _rank_entries(matrix)
    slots = matrix.indptr[:-1, None] + np.minimum(np.arange(k), counts[:, None] - 1)
    return columns[slots], lengths[slots]


def _rank_entries(matrix: Any) -> tuple[Ints, Ints, Floats, Ints]:
    """Return the row, column, value and rank within its row of each entry, by row and rank."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    lengths = clip_negative_roundoff(matrix.data)
    order = np.lexsort((lengths, rows))
    return rows, matrix.indices[order], lengths[order], np.arange(len(rows)) - matrix.indptr[rows]
