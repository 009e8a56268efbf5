"""Trustworthiness: whether nearest neighbors in the layout are also near in the input."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from nx_embed.arrays import Floats, Ints, Seed
from nx_embed.inputs.arguments import validate_count
from nx_embed.inputs.graph import GraphLike, read_lengths, read_pattern
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.inputs.vectors import read_dense_vectors
from nx_embed.neighbors.euclidean import NearestPoints
from nx_embed.paths import iter_distance_batches
from nx_embed.quality.sampling import sample_source_rows
from nx_embed.runtime.progress import track_progress

_TIE_TOLERANCE = 1e-12  # relative rounding error from summing the same lengths in another order


def trustworthiness(
    G: GraphLike,
    pos: Positions,
    *,
    k: int | None = None,
    length: Hashable | None = "length",
    vectors: Any = None,
    sources: int | None = None,
    seed: Seed = 0,
) -> float:
    """1 if each node's `k` nearest points in the drawing are truly among its `k` nearest.

    Each false neighbor costs the amount by which its true rank exceeds `k`. Random positions score
    about 0.5, or more where many distances tie, since tied nodes share the best of their ranks.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    pos : dict, DataFrame or array
        A position for each node, in any dimension and at any scale.
    k : int, optional
        Less than half the number of nodes. By default 5, or fewer on a tiny graph.
    length : hashable or None
        The edge attribute that holds distances. ``None`` counts hops.
    vectors : array, sparse matrix, DataFrame or dict, optional
        Rank by the Euclidean distances of these rows, as scikit-learn does, and not by paths.
    sources : int, optional
        Score only this many random nodes, which gives an estimate. By default all are scored up to
        5,000 nodes, and 500 above that.
    seed : int, Generator, RandomState or None
        Picks the sources.

    References
    ----------
    Venna and Kaski, "Neighborhood Preservation in Nonlinear Projection Methods", ICANN 2001.

    Examples
    --------
    >>> G = nx.cycle_graph(20)
    >>> ne.trustworthiness(G, nx.circular_layout(G))
    1.0
    """
    graph = read_lengths(G, length) if vectors is None else read_pattern(G)
    n = len(graph.nodes)
    points = read_positions(graph.nodes, pos)
    k = min(5, (n - 1) // 2) if k is None else validate_count(k, "k")
    if k <= 0:
        return 1.0
    if 2 * k >= n:
        raise ValueError(f"k must be less than half the {n} nodes, got k={k}")
    rows = sample_source_rows(np.arange(n), sources, seed)
    search = NearestPoints(points)
    rank_excess = 0
    if vectors is None:
        batches = iter_distance_batches(graph.edges, rows, "trustworthiness")
    else:
        batches = _iter_vector_distance_batches(read_dense_vectors(graph, vectors), rows)
    for batch, distances in batches:
        neighbor_distances = np.take_along_axis(
            distances, search.find_neighbors(batch, k)[0], axis=1
        ) * (1 - _TIE_TOLERANCE)
        distances.sort(axis=1)
        # The count of strictly nearer nodes includes the node itself, so it is a 1-based rank.
        ranks = np.array(list(map(np.searchsorted, distances, neighbor_distances, strict=False)))
        rank_excess += int(np.maximum(ranks - k, 0).sum())
    return 1 - 2 * rank_excess / (len(rows) * k * (2 * n - 3 * k - 1))


def _iter_vector_distance_batches(vectors: Floats, rows: Ints) -> Iterator[tuple[Ints, Floats]]:
    from scipy.spatial.distance import cdist

    batch_size = 1 + 100_000_000 // (len(vectors) * max(vectors.shape[1], 25))
    for start in track_progress(range(0, len(rows), batch_size), "trustworthiness"):
        yield (
            rows[start : start + batch_size],
            cdist(vectors[rows[start : start + batch_size]], vectors),
        )
