"""Estimation of the intrinsic dimension."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats, Ints, Seed
from nx_embed.inputs.arguments import create_rng
from nx_embed.inputs.contraction import contract_zero_edges
from nx_embed.inputs.graph import GraphLike, read_lengths
from nx_embed.inputs.vectors import read_dense_vectors
from nx_embed.neighbors.neighborhoods import center_gram_matrices, iter_gram_batches
from nx_embed.paths import iter_distance_batches

_CENTER_COUNT = 60
_NEIGHBORHOOD_SIZES = (16, 32, 64, 128, 256)
_MIN_RELATIVE_GAIN = 0.25  # an axis counts if it adds this fraction of the earlier axes' mean gain


@dataclass(frozen=True)
class DimensionEstimate:
    """An intrinsic dimension, and the evidence for it.

    Attributes
    ----------
    dimension : int
        The number of axes after which the fit stops improving.
    curve : dict
        For 1, 2, 3, ... axes, the mean unexplained fraction of a neighborhood's variance.
    neighborhood : int
        The number of nodes in the neighborhoods that the curve describes.
    """

    dimension: int
    curve: dict[int, float]
    neighborhood: int


def intrinsic_dimension(
    G: GraphLike,
    *,
    vectors: Any = None,
    length: Hashable | None = "length",
    seed: Seed = 0,
) -> DimensionEstimate:
    """Estimate the dimension of the curve, sheet or solid on which the nodes lie.

    Neighborhoods are fitted by classical scaling in more and more dimensions, until one more axis
    adds less than a quarter of what the earlier ones did on average. Noise inflates the estimate
    in small neighborhoods and curvature in large ones, so sizes from 16 to 256 nodes are tried, and
    the most frequent result is returned. Estimates above about 8 are imprecise: inspect ``.curve``.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        Its shortest paths define the neighborhoods.
    vectors : array, sparse matrix, DataFrame or dict, optional
        A row for each node, which gives the distances in a neighborhood. By default path lengths
        are used, which is less accurate.
    length : hashable or None
        The edge attribute that holds distances. ``None`` counts hops.
    seed : int, Generator, RandomState or None
        Picks the 60 nodes whose neighborhoods are fitted.

    Returns
    -------
    DimensionEstimate
        With ``.dimension``, ``.curve`` and ``.neighborhood``.

    References
    ----------
    Fukunaga and Olsen, "An Algorithm for Finding Intrinsic Dimensionality of Data", IEEE Trans.
    Computers 1971.

    Examples
    --------
    >>> turn = np.linspace(0, 20, 400)
    >>> X = np.column_stack([np.cos(turn), np.sin(turn), turn / 5])
    >>> ne.intrinsic_dimension(ne.knn_graph(X, 6), vectors=X).dimension
    1
    """
    graph = read_lengths(G, length)
    if not len(graph.edges):
        raise nx.NetworkXError("intrinsic_dimension requires edges in G; use knn_graph(X, 10)")
    contraction = contract_zero_edges(graph.edges)
    edges = contraction.edges
    node_vectors = (
        None if vectors is None else read_dense_vectors(graph, vectors)[contraction.representatives]
    )
    if not len(edges):
        return DimensionEstimate(0, {1: 0.0}, 1)
    component_sizes = np.bincount(edges.component_labels)[edges.component_labels]
    # A neighborhood that covers much of its component reflects global shape, not local dimension.
    median_size = int(np.quantile(component_sizes[component_sizes > 1], 0.5, method="lower"))
    sizes = [size for size in _NEIGHBORHOOD_SIZES if 4 * size <= median_size] or [
        min(median_size, _NEIGHBORHOOD_SIZES[0])
    ]
    centers = create_rng(seed).permutation(np.flatnonzero(component_sizes >= sizes[-1]))[
        :_CENTER_COUNT
    ]
    neighborhoods = np.vstack(
        [
            _find_nearest_nodes(path_lengths, sizes[-1])
            for _, path_lengths in iter_distance_batches(edges, centers, "dimension")
        ]
    )
    estimates = []
    for size in sizes:
        batches = iter_gram_batches(edges, node_vectors, neighborhoods[:, :size])
        eigenvalues = np.vstack(
            [np.linalg.eigvalsh(center_gram_matrices(grams)) for _, grams in batches]
        )
        if node_vectors is None and edges.is_uniform:
            # Hop counts are non-Euclidean: subtract the error that the lowest eigenvalue indicates.
            eigenvalues += np.minimum(eigenvalues[:, :1], 0)
        estimates.append(_estimate_from_eigenvalues(eigenvalues[:, ::-1].clip(0), size))
    # A small neighborhood cannot resolve a high dimension.
    reliable_estimates = [
        estimate for estimate in estimates if 8 * estimate.dimension <= estimate.neighborhood
    ] or estimates[-1:]
    modal_dimension = np.bincount([estimate.dimension for estimate in reliable_estimates]).argmax()
    return next(
        estimate for estimate in reliable_estimates if estimate.dimension == modal_dimension
    )


def _find_nearest_nodes(path_lengths: Floats, neighbor_count: int) -> Ints:
    nearest = np.argpartition(path_lengths, neighbor_count - 1, axis=1)[:, :neighbor_count]
    return np.take_along_axis(
        nearest, np.take_along_axis(path_lengths, nearest, axis=1).argsort(axis=1), axis=1
    )


def _estimate_from_eigenvalues(eigenvalues: Floats, neighborhood_size: int) -> DimensionEstimate:
    """Estimate the dimension from each neighborhood's eigenvalues, in descending order."""
    totals = eigenvalues.sum(axis=1, keepdims=True)
    if not totals.any():
        return DimensionEstimate(0, {1: 0.0}, neighborhood_size)
    gains = (eigenvalues / np.where(totals > 0, totals, 1.0)).sum(axis=0) / np.count_nonzero(totals)
    cumulative_gains = np.cumsum(gains)
    dimension = 1 + int(
        np.argmax(
            gains[1:]
            < _MIN_RELATIVE_GAIN * (cumulative_gains / np.arange(1, neighborhood_size + 1))[:-1]
        )
    )
    axis_counts = range(1, min(max(10, 2 * dimension), neighborhood_size - 1) + 1)
    curve = {
        axis_count: max(float(1 - cumulative_gains[axis_count - 1]), 0.0)
        for axis_count in axis_counts
    }
    return DimensionEstimate(dimension, curve, neighborhood_size)
