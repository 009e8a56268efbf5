"""The proximity graph builders: k-NN and epsilon."""

from typing import Any, cast

import networkx as nx
import numpy as np

from nx_embed.arrays import Bools, Ints
from nx_embed.connectivity.boruvka import find_connecting_pairs
from nx_embed.connectivity.builders.points import (
    MAX_EDGES,
    Metric,
    NodeLabels,
    Points,
    check_edge_limit,
    read_degree,
    read_points,
)
from nx_embed.connectivity.builders.record import Links, make_graph
from nx_embed.connectivity.builders.settings import Settings
from nx_embed.inputs.arguments import validate_positive
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.approximate import find_approximate_pairs
from nx_embed.neighbors.order import Pairs, unpack_endpoints
from nx_embed.neighbors.projection import find_exact_pairs
from nx_embed.neighbors.queries import iter_pairs_within_radius
from nx_embed.neighbors.space import Space
from nx_embed.neighbors.vector_space import VectorSpace

DEFAULT_NEIGHBORS = 10
APPROXIMATE_METRICS = ("euclidean", "sqeuclidean", "cosine", "correlation")
_MAX_UNCHECKED_DEGREE = 100  # a default epsilon with at most this mean degree is always accepted
_MAX_DEGREE_RATIO = 40  # relative to the epsilon that connects 99% of rows; Gaussian: 5 to 30


def knn_graph(
    X: Any,
    k: int | None = None,
    *,
    metric: Metric = "euclidean",
    nodes: NodeLabels = None,
    mutual: bool = False,
    directed: bool = False,
    connect: bool = False,
    approximate: bool = False,
) -> nx.Graph:
    """Connect each point to its k nearest neighbors.

    By default the search is exact, and distance ties go to the lower row index. On non-uniform
    data the graph may be disconnected: `connect` connects its components, and
    `k_edge_connected_graph` makes it k-edge-connected.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or dict
        One row for each point, or the matrix of distances if ``metric="precomputed"``.
    k : int, optional
        From 1 to n − 1. By default 10, or n − 1 if that is less.
    metric : str or callable
        A metric of `scipy.spatial.distance.cdist`, a function of two rows, or ``"precomputed"``.
    nodes : iterable, optional
        A name for each row. By default a DataFrame's index, a dict's keys, or 0..n-1.
    mutual : bool
        Connect two points only if each is among the other's k nearest. By default either suffices.
    directed : bool
        Return a DiGraph, with an arc from each point to each of its k nearest.
    connect : bool
        Add the shortest pairs that make the graph connected; in a DiGraph, as arcs both ways.
    approximate : bool
        Find at least 95% of the true neighbors, much faster for many rows and columns.
        Lengths stay exact, but the edges added by `connect` may not be the shortest. Supports the
        Euclidean, cosine and correlation metrics, and sets ``H.graph["nx_embed_approximate"]``.

    Returns
    -------
    NetworkX graph
        Its nodes are in row order, and each edge has its distance as ``length``.

    References
    ----------
    von Luxburg, "A Tutorial on Spectral Clustering", Statistics and Computing 17, 2007.

    Examples
    --------
    >>> X = [[0.0], [1.0], [10.0], [12.0]]
    >>> list(ne.knn_graph(X, 1).edges(data="length"))
    [(0, 1, 1.0), (2, 3, 2.0)]
    >>> list(ne.knn_graph(X, 1, connect=True).edges)
    [(0, 1), (1, 2), (2, 3)]
    """
    points = read_points(X, metric, nodes)
    links, settings, nearest = compute_knn_links(
        points, k, mutual=mutual, directed=directed, connect=connect, approximate=approximate
    )
    return make_graph(points, links, settings, directed=directed, pairs=nearest)


def compute_knn_links(
    points: Points,
    k: int | None = None,
    *,
    mutual: bool = False,
    directed: bool = False,
    connect: bool = False,
    approximate: bool = False,
) -> tuple[Links, Settings, Pairs]:
    """Return the edges and settings of `knn_graph`, and each point's k nearest pairs."""
    if mutual and directed:
        raise ValueError("a mutual graph has no direction; pass mutual or directed, not both")
    if approximate and points.metric not in APPROXIMATE_METRICS:
        raise ValueError(
            f"approximate=True supports the metrics {', '.join(APPROXIMATE_METRICS)}, not "
            f"{points.metric}; omit approximate= for an exact search"
        )
    n = len(points.nodes)
    space = points.space
    degree = read_degree(k, "k", n, default=DEFAULT_NEIGHBORS, max_degree=n - 1)
    if not degree:
        nearest = np.zeros((0, 1), complex)
    elif approximate:
        nearest = find_approximate_pairs(cast(VectorSpace, space), degree)
    else:
        nearest = find_exact_pairs(space, degree)
    tails = np.repeat(np.arange(n), degree)
    pairs = nearest.ravel()
    links = convert_to_links(tails, pairs, directed)
    if not directed:  # keep a reciprocal pair once, from its lower-index endpoint
        other_endpoints = links.tails + links.heads - tails
        reciprocal_mask = pairs <= nearest[other_endpoints, 0]
        if approximate:  # the other endpoint's search may have missed the pair
            reciprocal_mask[reciprocal_mask] = _has_pairs(
                nearest, other_endpoints[reciprocal_mask], pairs[reciprocal_mask]
            )
        links = links.select_subset(np.where(reciprocal_mask, tails == links.tails, not mutual))
    if connect and degree:
        labels = Edges.from_pairs(n, *links).component_labels
        connecting_links = Links.from_pairs(
            find_connecting_pairs(space, labels, sampled=approximate)
        )
        link_groups = [
            links,
            connecting_links,
            Links(connecting_links.heads, connecting_links.tails, connecting_links.lengths),
        ]
        links = Links(*map(np.concatenate, zip(*link_groups[: 2 + directed], strict=True)))
    settings = {"builder": "knn_graph", "k": degree, "automatic": k is None}
    settings |= {"mutual": bool(mutual), "connect": bool(connect), "approximate": bool(approximate)}
    return links, settings, nearest


def _has_pairs(nearest: Pairs, rows: Ints, pairs: Pairs) -> Bools:
    """Return whether each ``pairs[i]`` is in ``nearest[rows[i]]``."""
    found_mask = np.zeros(len(rows), dtype=bool)
    keys = pairs.imag.copy()
    for column in nearest.imag.T:
        found_mask |= column.copy()[rows] == keys
    return found_mask


def epsilon_graph(
    X: Any, epsilon: float | None = None, *, metric: Metric = "euclidean", nodes: NodeLabels = None
) -> nx.Graph:
    """Connect every pair of points at distance at most `epsilon`.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or dict
        One row for each point, or the matrix of distances if ``metric="precomputed"``.
    metric : str or callable
        A metric of `scipy.spatial.distance.cdist`, a function of two rows, or ``"precomputed"``.
    nodes : iterable, optional
        A name for each row. By default a DataFrame's index, a dict's keys, or 0..n-1.
    epsilon : float, optional
        By default the minimum that makes the graph connected, which is stored in
        ``H.graph["nx_embed_epsilon"]``.
        If a few outliers would make that graph nearly complete, an error names one of them.
        An epsilon that would produce more than 25 million edges raises ValueError.

    References
    ----------
    von Luxburg, "A Tutorial on Spectral Clustering", Statistics and Computing 17, 2007.

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [5.0]]
    >>> list(ne.epsilon_graph(X, 1).edges)
    [(0, 1), (1, 2)]
    >>> ne.epsilon_graph(X).graph["nx_embed_epsilon"]
    3.0
    """
    radius = 0.0 if epsilon is None or epsilon == 0 else validate_positive(epsilon, "epsilon")
    points = read_points(X, metric, nodes)
    if epsilon is None:
        radius = _compute_connecting_radius(points)
    settings = {"builder": "epsilon_graph", "epsilon": radius, "automatic": epsilon is None}
    pairs = find_pairs_within_radius(points.space, radius)
    return make_graph(points, Links.from_pairs(pairs), settings, pairs=pairs[:0].copy())


def _compute_connecting_radius(points: Points) -> float:
    """Return the minimum connecting epsilon. Raise ValueError if outliers make the graph dense."""
    space = points.space
    n = len(points.nodes)
    mst_pairs = np.sort(find_connecting_pairs(space, np.arange(n)))
    if n <= _MAX_UNCHECKED_DEGREE:
        return float(mst_pairs.real.max(initial=0.0))
    radius = float(mst_pairs[-1].real)
    typical_radius = float(mst_pairs[-2 - n // 100].real)
    sample = np.random.default_rng(0).choice(n, 32, replace=False)
    lengths = space.compute_block(sample, np.arange(n))
    degree, typical_degree = (
        (lengths <= limit).sum() / len(sample) for limit in (radius, typical_radius)
    )
    if degree > max(
        _MAX_UNCHECKED_DEGREE,
        min(_MAX_DEGREE_RATIO * typical_degree, max(0.6 * n, 2 * typical_degree)),
    ):
        labels = Edges.from_pairs(n, *Links.from_pairs(mst_pairs[:-1])).component_labels
        outliers = np.flatnonzero(labels == np.bincount(labels).argmin())
        row = points.nodes[int(np.intersect1d(outliers, unpack_endpoints(mst_pairs[-1:]))[0])]
        raise ValueError(
            f"row {row!r}"
            f"{f', with {len(outliers) - 1:,} near it,' if len(outliers) > 1 else ''} is "
            f"{radius:.6g} from all other rows, so an epsilon that connects the graph would give "
            f"each of the {n:,} points about {degree - 1:,.0f} neighbors. Drop the outliers, "
            f"pass epsilon={typical_radius:.3g} to leave them disconnected, or use "
            "knn_graph(X, connect=True)."
        )
    return radius


def convert_to_links(tails: Ints, pairs: Pairs, directed: bool) -> Links:
    """Convert the nearest `pairs` of the query points `tails` to arcs or edges."""
    u, v = unpack_endpoints(pairs)
    return Links(tails, u + v - tails, pairs.real) if directed else Links(u, v, pairs.real)


def find_pairs_within_radius(space: Space, radius: float, first_new_row: int = 0) -> Pairs:
    """Return the pairs within `radius`, checking `MAX_EDGES` on a sample and during the search."""
    n = space.n
    rng = np.random.default_rng(0)
    suggestion = f"Use an epsilon below {radius:.6g}, or knn_graph."
    pair_count = (n * (n - 1) - first_new_row * (first_new_row - 1)) // 2
    if pair_count > MAX_EDGES and not first_new_row:
        u = rng.integers(n, size=min(pair_count * 200 // MAX_EDGES, 2_000_000))
        hit_count = np.count_nonzero(
            space.compute_lengths(u, (u + rng.integers(1, n, len(u))) % n) <= radius
        )
        if (hit_count - 4 * hit_count**0.5) / len(u) * pair_count > MAX_EDGES:
            check_edge_limit(
                int(hit_count / len(u) * pair_count), f"That is an estimate. {suggestion}"
            )
    pair_batches = [np.zeros(0, np.complex128)]
    edge_count = 0
    for pairs in iter_pairs_within_radius(space, radius, first_new_row) if n > 1 else ():
        pair_batches.append(pairs)
        edge_count += len(pairs)
        check_edge_limit(edge_count, suggestion)
    return np.concatenate(pair_batches)
