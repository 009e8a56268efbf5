"""Wraps any function from vectors to a graph or a matrix as a builder."""

from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from nx_embed.arrays import Ints
from nx_embed.connectivity.builders.points import Metric, NodeLabels, Points, read_points
from nx_embed.connectivity.builders.record import Links, make_graph
from nx_embed.inputs.edges import merge_arcs
from nx_embed.inputs.from_matrix import is_dataframe, read_matrix
from nx_embed.inputs.from_networkx import read_networkx
from nx_embed.inputs.square_tables import read_dense_matrix


def from_vectors(
    X: Any,
    builder: Callable[[Any], Any],
    *,
    metric: Metric = "euclidean",
    nodes: NodeLabels = None,
    directed: bool = False,
) -> nx.Graph:
    """Build a graph whose edges come from `builder`, with lengths computed from `X`.

    Only the sparsity pattern of the result is used, since its values may be ones or similarities.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or dict
        One row for each point, or the matrix of distances if ``metric="precomputed"``.
    metric : str or callable
        A metric of `scipy.spatial.distance.cdist`, a function of two rows, or ``"precomputed"``.
    nodes : iterable, optional
        A name for each row. By default a DataFrame's index, a dict's keys, or 0..n-1.
    builder : callable
        Takes the rows, as a float array or a CSR array. Returns a NetworkX graph whose nodes are
        row numbers, or an n × n matrix, in which every non-zero or stored entry is an edge.
    directed : bool
        Keep the direction of its arcs, in a DiGraph. By default either direction makes an edge.

    Examples
    --------
    >>> X = [[0.0, 0.0], [3.0, 4.0], [3.0, 5.0]]
    >>> list(ne.from_vectors(X, lambda rows: nx.path_graph(len(rows))).edges(data="length"))
    [(0, 1, 5.0), (1, 2, 1.0)]
    """
    if not callable(builder):
        raise TypeError(f"builder must be a function of the vectors, not {builder!r}")
    points = read_points(X, metric, nodes)
    u, v = _read_builder_arcs(builder(points.rows), points, directed)
    if not directed:
        u, v = np.minimum(u, v), np.maximum(u, v)
    u, v, _ = merge_arcs(len(points.nodes), u, v, np.zeros(len(u)), np.minimum)
    links = Links(u, v, points.space.compute_lengths(u, v))
    return make_graph(points, links, {"builder": "from_vectors"}, directed=directed)


def _read_builder_arcs(result: Any, points: Points, directed: bool) -> tuple[Ints, Ints]:
    n = len(points.nodes)
    if isinstance(result, nx.Graph):
        arcs = read_networkx(result, None, "length")
        names = arcs.nodes
    elif not (
        isinstance(result, np.ndarray | list) or sparse.issparse(result) or is_dataframe(result)
    ):
        raise TypeError(
            f"the builder must return a NetworkX graph or a matrix, not {type(result).__name__}"
        )
    elif np.shape(result) != (n, n):
        raise ValueError(
            f"the builder must return a {n} × {n} matrix, but its shape is {np.shape(result)}"
        )
    elif sparse.issparse(result):  # similarities may be negative
        names = range(n)
        arcs = read_matrix(abs(result.tocsr() if result.format in ("lil", "dok") else result))
    else:
        names, entries = read_dense_matrix(result)
        # in a DataFrame, NaN means no edge
        if not is_dataframe(result) and np.isnan(entries).any():
            raise ValueError("the builder's matrix contains nan; use 0 where there is no edge")
        arcs = read_matrix(np.abs(entries))
    for known_nodes in (range(n), points.nodes):
        row_by_node = dict(zip(known_nodes, range(n), strict=True))
        if all(name in row_by_node for name in names):
            rows = np.array([row_by_node[name] for name in names], dtype=np.int64)
            u, v = rows[arcs.tails], rows[arcs.heads]
            return (np.r_[u, v], np.r_[v, u]) if directed and not arcs.directed else (u, v)
    unknown_node = next((name for name in names if name not in range(n)), None)
    raise ValueError(f"the builder's node {unknown_node!r} is not a row number from 0 to {n - 1}")
