"""Stress: the error of layout distances relative to path lengths."""

from collections.abc import Hashable

import numpy as np

from nx_embed.arrays import Floats, Ints, Seed
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import GraphLike, read_lengths
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.paths import iter_distance_batches
from nx_embed.quality.sampling import resolve_source_count, sample_rows_by_importance
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.threads import run_parallel

MAX_EXACT_NODE_COUNT = 2000
SOURCE_SAMPLE_SIZE = 300


def stress(
    G: GraphLike,
    pos: Positions,
    *,
    length: Hashable | None = "length",
    sources: int | None = None,
    seed: Seed = 0,
) -> float:
    """The mean squared relative error of drawn distances against path lengths, at the best scale.

    0 means that distances are proportional to path lengths, and 1 that all points coincide.
    Pairs with no path between them, or a path of length zero, are left out.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    pos : dict, DataFrame or array
        A position for each node, in any dimension and at any scale.
    length : hashable or None
        The edge attribute that holds distances. ``None`` counts hops.
    sources : int, optional
        Score only the pairs that start at this many random nodes, which gives an estimate. Nodes
        on badly stretched edges, which dominate the score, are oversampled and reweighted.
        By default all pairs are scored up to 2,000 nodes, and 300 sources above that.
    seed : int, Generator, RandomState or None
        Picks the sources.

    Examples
    --------
    >>> round(ne.stress(nx.path_graph(5), {i: (3 * i, 0) for i in range(5)}), 9)
    0.0
    """
    graph = read_lengths(G, length)
    return compute_path_stress(graph.edges, read_positions(graph.nodes, pos), sources, seed)


def is_sampled(edges: Edges) -> bool:
    """Whether the default score is an estimate."""
    return bool(np.count_nonzero(edges.degrees) > MAX_EXACT_NODE_COUNT)


def compute_path_stress(
    edges: Edges, points: Floats, sources: int | None = None, seed: Seed = 0
) -> float:
    """`stress` on arrays."""
    rows: Ints = np.flatnonzero(edges.degrees)
    source_count = resolve_source_count(
        len(rows), sources, max_exact_count=MAX_EXACT_NODE_COUNT, sample_size=SOURCE_SAMPLE_SIZE
    )
    if not len(rows):
        return 0.0
    points = np.ascontiguousarray(points / (np.ptp(points, axis=0).max() or 1.0))
    length_unit = edges.values.max() or 1.0
    weights = np.ones(edges.n)
    totals = np.zeros(3)
    if source_count < len(rows):
        rows, counts = sample_rows_by_importance(
            rows, source_count, _compute_node_stretch(edges, points)[rows], seed
        )
        weights[rows] = counts
    for batch, path_lengths in iter_distance_batches(edges, rows, "stress"):
        sums = np.zeros((len(batch), 3))
        grain = 1 + 50_000 // edges.n
        run_parallel(
            _accumulate_ratio_sums,
            len(batch),
            points,
            points[batch],
            path_lengths,
            length_unit,
            sums,
            min_chunk_size=grain,
        )
        totals += weights[batch] @ sums
    pair_count, ratio_sum, squared_ratio_sum = totals
    if not squared_ratio_sum:
        return 1.0 if pair_count else 0.0
    return float(max(1 - ratio_sum**2 / (pair_count * squared_ratio_sum), 0.0))


def _compute_node_stretch(edges: Edges, points: Floats) -> Floats:
    """Return each node's sum, over its edges, of (layout length / edge length)².

    No path is stretched more than its edges, so this locates the pairs that dominate the score.
    Nodes joined by a zero-length edge have the same paths, so their sums are pooled.
    """
    lengths = edges.values / (edges.values.max() or 1.0)
    layout_lengths = edges.compute_lengths(points)
    squared_ratios = (
        np.divide(layout_lengths, lengths, out=np.zeros(len(edges)), where=lengths > 0) ** 2
    )
    coincident_labels = edges.select_subset(lengths == 0).component_labels
    return np.bincount(
        coincident_labels, edges.sum_per_node(squared_ratios, squared_ratios)
    ).astype(np.float64)[coincident_labels]


@fast_kernel
def _accumulate_ratio_sums(
    begin: int,
    end: int,
    points: Floats,
    origins: Floats,
    path_lengths: Floats,
    length_unit: float,
    out: Floats,
) -> None:
    """The count, sum and sum of squares of drawn distance / path length, for each origin."""
    for row in range(begin, end):
        pair_count = ratio_sum = square_sum = 0.0
        for node in range(len(points)):
            if 0 < path_lengths[row, node] < np.inf:
                squared_distance = 0.0
                for axis in range(points.shape[1]):
                    squared_distance += (points[node, axis] - origins[row, axis]) ** 2
                ratio = np.sqrt(squared_distance) * length_unit / path_lengths[row, node]
                pair_count = pair_count + 1
                ratio_sum = ratio_sum + ratio
                square_sum = square_sum + ratio * ratio
        out[row, 0] = pair_count
        out[row, 1] = ratio_sum
        out[row, 2] = square_sum
