"""How much of the variation in path lengths a drawing leaves unexplained."""

from collections.abc import Hashable

import numpy as np

from nx_embed.arrays import Ints, Seed
from nx_embed.inputs.graph import GraphLike, read_lengths
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.paths import iter_distance_batches
from nx_embed.quality.sampling import resolve_source_count, sample_rows_by_importance


def residual_variance(
    G: GraphLike,
    pos: Positions,
    *,
    length: Hashable | None = "length",
    sources: int | None = None,
    seed: Seed = 0,
) -> float:
    """1 − r², where r is the correlation of drawn distances with path lengths.

    0 is a perfect fit. Unlike `stress`, it is dominated by long distances. Pairs with no path are
    excluded. If all paths are equally long, the score is 0 when drawn distances are too, or else 1.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    pos : dict, DataFrame or array
        A position for each node, in any dimension and at any scale.
    length : hashable or None
        The edge attribute that holds distances. ``None`` counts hops.
    sources : int, optional
        Score only the pairs that start at this many random nodes, which gives an estimate. By
        default all pairs are scored up to 5,000 nodes, and 500 sources above that.
    seed : int, Generator, RandomState or None
        Picks the sources.

    References
    ----------
    Tenenbaum, de Silva and Langford, "A Global Geometric Framework for Nonlinear Dimensionality
    Reduction", Science 2000.

    Examples
    --------
    >>> G = nx.cycle_graph(40)
    >>> line, ring = (ne.residual_variance(G, ne.isomap_layout(G, dim=dim)) for dim in (1, 2))
    >>> ring < 0.1 < line
    True
    """
    from scipy.spatial.distance import cdist

    graph = read_lengths(G, length)
    edges = graph.edges
    points = read_positions(graph.nodes, pos)
    rows: Ints = np.flatnonzero(edges.degrees)
    source_count = resolve_source_count(len(rows), sources)
    if not len(rows):
        return 0.0
    points = points / (np.ptp(points, axis=0).max() or 1.0)
    # Outliers, in the layout or in the graph, dominate both variances.
    min_edge_lengths = np.full(edges.n, np.inf)
    np.minimum.at(min_edge_lengths, np.append(edges.u, edges.v), np.tile(edges.values, 2))
    normalizers = (
        points[rows].var(axis=0).sum() or 1.0,
        float(np.mean(min_edge_lengths[rows] ** 2)) or 1.0,
    )
    importance = ((points - points[rows].mean(axis=0)) ** 2).sum(axis=1) / normalizers[
        0
    ] + min_edge_lengths**2 / normalizers[1]
    rows, counts = sample_rows_by_importance(rows, source_count, importance[rows], seed)
    source_weights = np.bincount(rows, counts)
    total_weight = 0.0
    means = np.zeros(2)
    comoments = np.zeros((2, 2))
    for batch, path_lengths in iter_distance_batches(edges, rows, "residual variance"):
        path_lengths[np.arange(len(batch)), batch] = np.inf
        reachable_mask = path_lengths < np.inf
        pairs = np.stack(
            [
                path_lengths[reachable_mask] / (edges.values.max() or 1.0),
                cdist(points[batch], points)[reachable_mask],
            ]
        )
        weights = np.repeat(source_weights[batch], reachable_mask.sum(axis=1))
        # Merging centered sums avoids cancellation (Chan, Golub and LeVeque).
        batch_weight = weights.sum()
        batch_means = pairs @ weights / batch_weight
        pairs -= batch_means[:, None]
        comoments += pairs * weights @ pairs.T
        comoments += (
            np.outer(batch_means - means, batch_means - means)
            * total_weight
            * batch_weight
            / (total_weight + batch_weight)
        )
        means += (batch_means - means) * batch_weight / (total_weight + batch_weight)
        total_weight += batch_weight
    constant_mask = comoments.diagonal() <= 1e-18 * total_weight * means**2
    if constant_mask.any():
        return 0.0 if constant_mask.all() else 1.0
    return float(max(1 - comoments[0, 1] ** 2 / comoments.diagonal().prod(), 0.0))
