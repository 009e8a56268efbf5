"""Distances between whole graphs."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.graph_space.features import spectral_features
from nx_embed.graph_space.jobs import run_jobs
from nx_embed.inputs.arcs import parse_floats, validate_values
from nx_embed.inputs.arguments import check_size_limit, validate_choice
from nx_embed.inputs.collection import GraphCollection, read_collection
from nx_embed.runtime.progress import configure_progress, track_progress

_METRICS = ("euclidean", "cityblock", "chebyshev")
_MAX_GRAPH_COUNT = 30_000  # 7.2 GB

Distance = Callable[[Any, Any], float]
KeyedGraphs = Sequence[tuple[Hashable, Any]]


def graph_distances(
    graphs: GraphCollection,
    *,
    distance: str | Distance = "euclidean",
    features: str | Iterable[str] = "eigenvalues",
    modes: int = 10,
    weight: Hashable | None = "weight",
    standardize: bool = False,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Floats:
    """Compute the pairwise distances between the graphs of a collection.

    Parameters
    ----------
    graphs : list or dict
        Up to 30,000 NetworkX graphs or adjacency matrices.
    distance : {"euclidean", "cityblock", "chebyshev"} or callable
        A metric on the graphs' `spectral_features`, or your own symmetric function of two graphs,
        such as ``nx.graph_edit_distance``, which is called once for each pair. It replaces
        `features`, `modes`, `weight` and `standardize`.
    features : str or list of str
        What describes a graph: ``"eigenvalues"`` of its adjacency matrix, ``"volumes"``,
        ``"perimeters"``, ``"cheeger"``, ``"adjacency"``, ``"distances"`` or ``"all"``.
        `spectral_features` defines them.
    modes : int
        How many of the largest eigenvalues and their eigenvectors to use, up to 200.
    weight : hashable or None
        The edge attribute that holds weights. ``None`` counts each edge as 1.
    standardize : bool
        Scale each feature by its standard deviation over the collection, for equal weighting.
    n_jobs : int, optional
        The number of joblib workers; −1 is all.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    ndarray
        A symmetric matrix with a zero diagonal, in the order of the graphs.

    References
    ----------
    Wilson and Zhu, "A Study of Graph Spectra for Comparing Graphs and Trees", Pattern Recognition
    2008.

    Examples
    --------
    >>> ne.graph_distances([nx.path_graph(3), nx.cycle_graph(3)], distance=nx.graph_edit_distance)
    array([[0., 1.],
           [1., 0.]])
    """
    from scipy.spatial.distance import cdist

    keyed_graphs = read_collection(graphs)
    alternative = 'Use spectral_features, or graph_space_layout(method="pca").'
    check_size_limit(
        _MAX_GRAPH_COUNT,
        len(keyed_graphs),
        operation="graph_distances",
        alternative=alternative,
        unit="graphs",
    )
    with configure_progress(progress):
        if callable(distance):
            return _compute_custom_distances(list(keyed_graphs.items()), distance, n_jobs)
        validate_choice(distance, "distance", _METRICS)
        rows = spectral_features(
            keyed_graphs,
            features=features,
            modes=modes,
            weight=weight,
            standardize=standardize,
            n_jobs=n_jobs,
        )
        matrix = np.empty((len(rows), len(rows)))
        for start in track_progress(range(0, len(rows), 64), "distances"):
            matrix[start : start + 64] = cdist(rows[start : start + 64], rows, distance)
    return matrix


def _compute_custom_distances(
    keyed_graphs: KeyedGraphs, distance: Distance, n_jobs: int | None
) -> Floats:
    """Evaluate `distance` in square tiles, which minimizes the graphs sent to each worker."""
    n = len(keyed_graphs)
    tile_size = 1 + min(n // 16, 63)
    slices = [slice(start, start + tile_size) for start in range(0, n, tile_size)]
    tiles = list(combinations_with_replacement(slices, 2))
    jobs = [
        (distance, keyed_graphs[row_slice], keyed_graphs[column_slice], row_slice == column_slice)
        for row_slice, column_slice in tiles
    ]
    matrix = np.zeros((n, n))
    for (row_slice, column_slice), tile in zip(
        tiles, run_jobs(_compute_tile, jobs, n_jobs, "pairs"), strict=True
    ):
        matrix[row_slice, column_slice] = tile
        matrix[column_slice, row_slice] += tile.T
    return matrix


def _compute_tile(
    distance: Distance, row_graphs: KeyedGraphs, column_graphs: KeyedGraphs, on_diagonal: bool
) -> Floats:
    raw_distances = [
        0.0 if on_diagonal and column <= row else distance(G, H)
        for row, (_, G) in enumerate(row_graphs)
        for column, (_, H) in enumerate(column_graphs)
    ]

    def describe_entry(index: int) -> str:
        row, column = divmod(index, len(column_graphs))
        return (
            f"the distance between graphs {row_graphs[row][0]!r} and {column_graphs[column][0]!r}"
        )

    values = parse_floats(raw_distances, describe_entry)
    validate_values(values, describe_entry)
    return values.reshape(len(row_graphs), len(column_graphs))
