"""Embeds each graph of a collection as one point."""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any, Literal

from nx_embed.arrays import Seed
from nx_embed.driver import Component, LayoutOptions, Method, Solution, run_layout
from nx_embed.graph_space.distances import Distance, graph_distances
from nx_embed.graph_space.features import spectral_features
from nx_embed.graph_space.ica import compute_independent_components
from nx_embed.inputs.arguments import validate_choice
from nx_embed.inputs.collection import GraphCollection, read_collection
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph
from nx_embed.linalg.classical_mds import compute_classical_mds
from nx_embed.linalg.projections import compute_principal_components
from nx_embed.result import Layout


def graph_space_layout(
    graphs: GraphCollection,
    *,
    method: Literal["pca", "ica", "mds"] | None = None,
    distance: str | Distance | None = None,
    features: str | Iterable[str] = "eigenvalues",
    modes: int = 10,
    weight: Hashable | None = "weight",
    standardize: bool = True,
    n_jobs: int | None = None,
    dim: int = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    progress: bool | None = None,
) -> Layout:
    """Place each graph of a collection at one point, so that similar graphs lie close together.

    Parameters
    ----------
    graphs : list or dict
        NetworkX graphs or adjacency matrices, of any sizes.
    method : {"pca", "ica", "mds"}, optional
        The principal or independent components of the graphs' `spectral_features`, or classical
        scaling of their `graph_distances`. By default ``"pca"``, or ``"mds"`` given a `distance`.
    distance : str or callable, optional
        ``"euclidean"``, ``"cityblock"`` or ``"chebyshev"`` on the features, or your own function of
        two graphs. For a matrix of distances that you already have, use `mds_layout`.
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
    dim : int
        The number of axes.
    scale : float or None
        The largest coordinate, measured from `center`. ``None`` keeps the units of the features or
        distances. Graphs with equal features get the same position.
    center : array-like, optional
        The center of the layout; by default the origin.
    seed : int, NumPy generator or None
        The same seed gives the same result.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    Layout
        Keyed as the dict was, or by index in the list. ``report.eigenvalues`` holds the sum of
        squares that each axis explains.

    References
    ----------
    Luo, Wilson and Hancock, "Spectral Embedding of Graphs", Pattern Recognition 2003.

    Examples
    --------
    >>> graphs = {"path": nx.path_graph(9), "ring": nx.cycle_graph(9), "K9": nx.complete_graph(9)}
    >>> pos = ne.graph_space_layout(graphs)
    >>> min(["ring", "K9"], key=lambda key: np.linalg.norm(pos[key] - pos["path"]))
    'ring'
    """
    method = method or ("pca" if distance is None else "mds")
    validate_choice(method, "method", ("pca", "ica", "mds"))
    if distance is not None and method != "mds":
        raise ValueError(f'method={method!r} uses features; distance requires method="mds"')
    keyed_graphs = read_collection(graphs)
    key_graph = Graph(list(keyed_graphs), Edges.create_empty(len(keyed_graphs)))
    layout_options = LayoutOptions(dim, scale, center, seed, None, progress)
    layout_options.validate_arguments(key_graph, allows_auto_dim=False)
    compute_distances = partial(
        graph_distances, distance="euclidean" if distance is None else distance
    )
    matrix = (compute_distances if method == "mds" else spectral_features)(
        keyed_graphs,
        features=features,
        modes=modes,
        weight=weight,
        standardize=standardize,
        n_jobs=n_jobs,
        progress=progress,
    )

    def solve_component(component: Component) -> Solution:
        reduce_dimension = (
            compute_classical_mds if method == "mds" else compute_principal_components
        )
        eigenpairs = reduce_dimension(matrix, component.dim, component.rng)
        if method == "ica":
            eigenpairs = compute_independent_components(eigenpairs.vectors, component.rng)
        return Solution(eigenpairs.vectors, eigenpairs.to_report(), max_displacement=0.0)

    return run_layout(
        key_graph, Method("graph_space", solve_component, splits_components=False), layout_options
    )
