"""The builder that gives every point the same number of neighbors."""

from typing import Any

import networkx as nx
import numpy as np

from nx_embed.arrays import Ints
from nx_embed.connectivity.builders.points import Metric, NodeLabels, read_degree, read_points
from nx_embed.connectivity.builders.record import Links, make_graph
from nx_embed.connectivity.matching.b_matching import solve_b_matching
from nx_embed.connectivity.matching.pricing import PairCosts
from nx_embed.inputs.arguments import check_size_limit
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.order import Pairs, unpack_endpoints
from nx_embed.neighbors.queries import find_nearest_pairs
from nx_embed.neighbors.space import Space

DEFAULT_DEGREE = 6
EXTRA_CANDIDATE_COUNT = 8  # per point, beyond b; fewer usually cost another pricing round
MAX_POINTS = 100_000
MAX_MATCHING_SIZE = 20_000_000  # limit on n × b², to which memory use is proportional


def b_matching_graph(
    X: Any, b: int | None = None, *, metric: Metric = "euclidean", nodes: NodeLabels = None
) -> nx.Graph:
    """Give every point exactly b neighbors, minimizing the sum of squared lengths.

    Unlike a k-NN graph it has no hubs, which helps in high dimensions. It need not be connected.
    The optimum is exact, and the same input always gives the same one of several optima.

    Parameters
    ----------
    X : array, sparse matrix, DataFrame or dict
        One row for each point, or the matrix of distances if ``metric="precomputed"``.
    metric : str or callable
        A metric of `scipy.spatial.distance.cdist`, a function of two rows, or ``"precomputed"``.
    nodes : iterable, optional
        A name for each row. By default a DataFrame's index, a dict's keys, or 0..n-1.
    b : int, optional
        From 1 to n − 1, with n·b even. By default 6, if n allows.

    References
    ----------
    Jebara, Wang and Chang, "Graph Construction and b-Matching for Semi-Supervised Learning",
    ICML 2009.

    Examples
    --------
    >>> list(ne.b_matching_graph([[0.0], [2.0], [3.0], [5.0]], 1).edges)
    [(0, 1), (2, 3)]
    """
    points = read_points(X, metric, nodes)
    n = len(points.nodes)
    degree = read_degree(b, "b", n, default=DEFAULT_DEGREE, max_degree=n - 1)
    if n * degree % 2:
        raise ValueError(
            f"n·b must be even, since each edge has two ends, but {n} points × b={degree} is odd; "
            "use an even b, or add or drop a point"
        )
    check_size_limit(
        MAX_POINTS, n, operation="b-matching", unit="points", alternative="Use knn_graph."
    )
    suggestion = "Lower b, or use k_edge_connected_graph."
    check_size_limit(
        MAX_MATCHING_SIZE,
        n * degree**2,
        operation="b-matching",
        unit="for n·b²",
        alternative=suggestion,
    )
    u, v = _match_points(points.space, degree) if degree else np.zeros((2, 0), np.int64)
    settings = {"builder": "b_matching_graph", "b": degree, "automatic": b is None}
    return make_graph(points, Links(u, v, points.space.compute_lengths(u, v)), settings)


def _match_points(space: Space, b: int) -> tuple[Ints, Ints]:
    """Return the endpoints of the b-regular graph with the minimum sum of squared lengths."""
    n = space.n
    nearest = find_nearest_pairs(space, np.arange(n), min(b + EXTRA_CANDIDATE_COUNT, n - 1))
    length_unit = nearest.real.max() or 1.0
    if space.tree:
        # Chunk by radius too: an outlier's large dual would prevent pruning its whole chunk.
        radii = np.maximum(nearest[:, 0].real, np.median(nearest[:, 0].real) or length_unit)
        chunks, lower_bounds = space.tree.split_into_chunks(
            256, (np.log2(radii / radii.min()) / 1.5).astype(int)
        )
    else:
        chunks = np.array_split(np.arange(n), 1 + n // space.tile_side)
        lower_bounds = np.zeros((len(chunks), len(chunks)))
    order = np.concatenate(chunks)  # renumber by chunk, for cache locality
    inverse_order = np.argsort(order)
    costs = PairCosts(
        lambda rows, columns: (space.compute_block(order[rows], order[columns]) / length_unit) ** 2,
        lambda u, v: (space.compute_lengths(order[u], order[v]) / length_unit) ** 2,
        [inverse_order[chunk] for chunk in chunks],
        (lower_bounds / length_unit) ** 2,
    )
    u, v = _build_ring_lattice(np.arange(n), b)
    candidate_u, candidate_v = _select_candidate_pairs(nearest)
    u, v = solve_b_matching(
        costs,
        np.full(n, b),
        np.r_[u, inverse_order[candidate_u]],
        np.r_[v, inverse_order[candidate_v]],
    )
    return np.minimum(order[u], order[v]), np.maximum(order[u], order[v])


def _select_candidate_pairs(nearest: Pairs) -> tuple[Ints, Ints]:
    """Return the nearest pairs. Duplicate rows get a ring lattice, as they share their nearest."""
    n, k = nearest.shape
    zero_length_pairs = nearest[nearest.real == 0]
    labels = Edges.from_pairs(n, *Links.from_pairs(zero_length_pairs)).component_labels
    order = np.argsort(labels, kind="stable")
    sizes = np.bincount(labels)
    group_sizes = np.repeat(sizes, sizes)
    group_starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    indices = np.flatnonzero(group_sizes > k)[:, None]
    successors = (
        group_starts[indices]
        + (indices - group_starts[indices] + np.arange(1, k // 2 + 1)) % group_sizes[indices]
    )
    u, v = unpack_endpoints(nearest[(nearest.real > 0) | (sizes[labels] <= k)[:, None]])
    return np.r_[u, order[indices].repeat(k // 2)], np.r_[v, order[successors].ravel()]


def _build_ring_lattice(order: Ints, b: int) -> tuple[Ints, Ints]:
    """Return pairs that contain a b-regular subgraph, which the nearest pairs alone may not."""
    offsets = [*range(1, b // 2 + 1), *[len(order) // 2] * (b % 2)]
    return np.tile(order, len(offsets)), np.concatenate(
        [np.roll(order, offset) for offset in offsets]
    )
