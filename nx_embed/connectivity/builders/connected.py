"""Li Yang's four builders, whose graphs are k-connected for any input."""

from typing import Any

import networkx as nx
import numpy as np

from nx_embed.connectivity.builders.k_connected.all_pairs import select_from_all_pairs
from nx_embed.connectivity.builders.k_connected.disjoint_paths import (
    select_by_edge_connectivity,
    select_by_vertex_connectivity,
)
from nx_embed.connectivity.builders.k_connected.greedy import GreedyRule, renumber_rule
from nx_embed.connectivity.builders.k_connected.trees import (
    select_disjoint_trees,
    select_successive_forests,
)
from nx_embed.connectivity.builders.points import Metric, NodeLabels, read_degree, read_points
from nx_embed.connectivity.builders.record import Links, make_graph
from nx_embed.neighbors.order import unpack_endpoints

DEFAULT_CONNECTIVITY = 5
RULES: dict[str, GreedyRule] = {
    "k_mst_graph": select_successive_forests,
    "min_k_spanning_trees_graph": select_disjoint_trees,
    "k_edge_connected_graph": select_by_edge_connectivity,
    "k_vertex_connected_graph": select_by_vertex_connectivity,
}


def k_mst_graph(
    X: Any, k: int | None = None, *, metric: Metric = "euclidean", nodes: NodeLabels = None
) -> nx.Graph:
    """The union of k minimum spanning forests, each over the pairs not used by earlier ones.

    The graph stays connected when any k − 1 edges are removed, and has at most k(n − 1) edges.
    This is the fastest of the connected builders.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or dict
        One row for each point, or the matrix of distances if ``metric="precomputed"``.
    metric : str or callable
        A metric of `scipy.spatial.distance.cdist`, a function of two rows, or ``"precomputed"``.
    nodes : iterable, optional
        A name for each row. By default a DataFrame's index, a dict's keys, or 0..n-1.
    k : int, optional
        From 1, which gives the minimum spanning tree, to n − 1. By default 5, if n allows.

    Notes
    -----
    This is k-MST, one of Li Yang's connected neighborhood graphs (2004–2006).

    Examples
    --------
    >>> X = np.r_[np.eye(6), np.eye(6) + 50]
    >>> nx.is_connected(ne.knn_graph(X, 3)), nx.edge_connectivity(ne.k_mst_graph(X, 3))
    (False, 3)
    """
    return _build_k_connected_graph("k_mst_graph", X, k, metric, nodes)


def min_k_spanning_trees_graph(
    X: Any, k: int | None = None, *, metric: Metric = "euclidean", nodes: NodeLabels = None
) -> nx.Graph:
    """The k edge-disjoint spanning trees of minimum total length.

    The trees are optimized jointly, not sequentially as in `k_mst_graph`. The graph has exactly
    k(n − 1) edges, and stays connected when any k − 1 are removed.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or dict
        One row for each point, or the matrix of distances if ``metric="precomputed"``.
    metric : str or callable
        A metric of `scipy.spatial.distance.cdist`, a function of two rows, or ``"precomputed"``.
    nodes : iterable, optional
        A name for each row. By default a DataFrame's index, a dict's keys, or 0..n-1.
    k : int, optional
        From 1 to n / 2. By default 5, if n allows.

    Notes
    -----
    This is Min-k-ST, one of Li Yang's connected neighborhood graphs (2004–2006).

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(20, 3))
    >>> ne.min_k_spanning_trees_graph(X, 3).number_of_edges()
    57
    """
    return _build_k_connected_graph("min_k_spanning_trees_graph", X, k, metric, nodes)


def k_edge_connected_graph(
    X: Any, k: int | None = None, *, metric: Metric = "euclidean", nodes: NodeLabels = None
) -> nx.Graph:
    """Add pairs in order of length, if their endpoints have fewer than k edge-disjoint paths.

    The graph stays connected when any k − 1 edges are removed. It contains the k-NN graph and is a
    subgraph of the other three connected builders' graphs, so it adds the fewest long edges.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or dict
        One row for each point, or the matrix of distances if ``metric="precomputed"``.
    metric : str or callable
        A metric of `scipy.spatial.distance.cdist`, a function of two rows, or ``"precomputed"``.
    nodes : iterable, optional
        A name for each row. By default a DataFrame's index, a dict's keys, or 0..n-1.
    k : int, optional
        From 1 to n − 1. By default 5, if n allows.

    Notes
    -----
    This is k-EC, one of Li Yang's connected neighborhood graphs (2004–2006).

    Examples
    --------
    >>> X = np.r_[np.eye(6), np.eye(6) + 50]
    >>> nx.edge_connectivity(ne.k_edge_connected_graph(X, 3))
    3
    """
    return _build_k_connected_graph("k_edge_connected_graph", X, k, metric, nodes)


def k_vertex_connected_graph(
    X: Any, k: int | None = None, *, metric: Metric = "euclidean", nodes: NodeLabels = None
) -> nx.Graph:
    """Add pairs in order of length, if their endpoints have fewer than k vertex-disjoint paths.

    The graph stays connected when any k − 1 points are removed, so the edges between two
    clusters cannot all share one endpoint.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or dict
        One row for each point, or the matrix of distances if ``metric="precomputed"``.
    metric : str or callable
        A metric of `scipy.spatial.distance.cdist`, a function of two rows, or ``"precomputed"``.
    nodes : iterable, optional
        A name for each row. By default a DataFrame's index, a dict's keys, or 0..n-1.
    k : int, optional
        From 1 to n − 1. By default 5, if n allows.

    Notes
    -----
    This is k-VC, one of Li Yang's connected neighborhood graphs (2004–2006).

    Examples
    --------
    >>> X = np.r_[np.eye(6), np.eye(6) + 50]
    >>> nx.node_connectivity(ne.k_vertex_connected_graph(X, 3))
    3
    """
    return _build_k_connected_graph("k_vertex_connected_graph", X, k, metric, nodes)


def _build_k_connected_graph(
    builder: str, X: Any, k: int | None, metric: Metric, nodes: NodeLabels
) -> nx.Graph:
    points = read_points(X, metric, nodes)
    rule = RULES[builder]
    space = points.space
    n = len(points.nodes)
    max_k = n // 2 if rule is select_disjoint_trees else n - 1
    degree = read_degree(k, "k", n, default=DEFAULT_CONNECTIVITY, max_degree=max_k)
    pairs = np.zeros(0, np.complex128)
    if degree:
        order = space.tree.order if space.tree else np.arange(n)
        if rule is select_by_edge_connectivity:  # k-EC is a subgraph of the cheaper k-MST
            pairs = select_from_all_pairs(
                space, renumber_rule(select_successive_forests, order), degree
            )
            pairs = pairs[
                renumber_rule(rule, order)(n, degree, *unpack_endpoints(pairs)).accepted_mask
            ]
        else:
            pairs = select_from_all_pairs(space, renumber_rule(rule, order), degree)
    settings = {"builder": builder, "k": degree, "automatic": k is None}
    return make_graph(points, Links.from_pairs(pairs), settings, pairs=pairs)
