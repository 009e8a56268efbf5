"""Locally linear embedding."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Seed
from nx_embed.driver import Component, Extension, LayoutOptions, Method, run_layout
from nx_embed.driver.barycentric import make_barycentric_extension
from nx_embed.driver.local_methods import make_contracted_method, read_optional_vectors
from nx_embed.inputs.contraction import Contraction
from nx_embed.inputs.edges import Adjacency, merge_arcs
from nx_embed.inputs.graph import Graph, GraphLike, read_directed_lengths
from nx_embed.layouts.lle.solver import compute_lle_eigenpairs
from nx_embed.layouts.local_mds.solver import find_isometric_embedding
from nx_embed.neighbors.neighborhoods import keep_shortest_arcs
from nx_embed.result import Layout, Report


def lle_layout(
    G: GraphLike,
    *,
    length: Hashable | None = "length",
    vectors: Any = None,
    dim: int = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Embed nodes so as to preserve the weights that reconstruct each one from its neighbors.

    The axes have equal variance, so proportions are lost; `local_mds_layout` keeps them. Data of
    high intrinsic dimension is rejected if a breadth-first level has over 10,000 nodes.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        A directed graph or an asymmetric matrix gives each node its out-neighbors, as the method
        was published; ``knn_graph(X, k, directed=True)`` makes one. A group of nodes whose arcs
        all stay inside it also uses incoming ones. A hub uses its 64 nearest neighbors (up to 128
        in a dense graph), and ``report.approximate`` is then true. A matrix with only one
        triangle filled in is mirrored.
    length : hashable or None
        The edge attribute that holds distances. ``None`` counts hops.
    vectors : array, sparse matrix, DataFrame or dict, optional
        A row for each node, which gives the distances between neighbors. Without it they follow
        from the edges if those fit in `dim` dimensions, and else from paths in the neighborhood.
    dim : int
        The number of coordinates.
    scale : float or None
        The largest coordinate after centering. ``None`` keeps eigenvectors of length 1.
    center : array-like, optional
        The center of the layout.
    seed : int, Generator, RandomState or None
        The same seed gives the same layout.
    store_pos_as : hashable, optional
        A node attribute of `G` in which to store the positions too.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    Layout
        A dict from node to position. ``report.eigenvalues`` holds the reconstruction error along
        each axis.

    References
    ----------
    Roweis and Saul, "Nonlinear Dimensionality Reduction by Locally Linear Embedding", Science 2000.

    Examples
    --------
    >>> angle = np.linspace(0, 9, 60)
    >>> X = np.column_stack([np.cos(angle), np.sin(angle), angle / 3])
    >>> pos = ne.lle_layout(ne.knn_graph(X, 4, directed=True), vectors=X, dim=1)
    >>> sorted(pos, key=lambda node: pos[node][0])[0] in (0, 59)
    True
    """
    graph, _, method = _prepare_layout(G, length, vectors)
    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    return run_layout(graph, method, layout_options)


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that positions new nodes by barycentric weights of existing neighbors."""
    graph, rows, method = _prepare_layout(extension.G, extension.length, extension.vectors)
    return graph, make_barycentric_extension(method, rows)


def _prepare_layout(
    G: GraphLike, length: Hashable | None, vectors: Any
) -> tuple[Graph, Floats | None, Method]:
    """Read the inputs, and return the graph, its vectors (if any) and the LLE method."""
    graph, arcs = read_directed_lengths(G, length)
    n = len(graph.nodes)
    arc_matrix = None
    if arcs.directed:
        tails, heads, lengths = merge_arcs(n, arcs.tails, arcs.heads, arcs.values, np.minimum)
        is_triangular = graph.source is None and ((tails < heads).all() or (tails > heads).all())
        if len(tails) < 2 * len(graph.edges) and not is_triangular:
            arc_matrix = sparse.csr_array((lengths, (tails, heads)), shape=(n, n))

    def solve_component(
        component: Component, contraction: Contraction, rows: Floats | None
    ) -> tuple[Floats, Report]:
        edges = contraction.edges
        adjacency = (
            edges.adjacency
            if arc_matrix is None
            else _extract_component_arcs(arc_matrix, component, contraction)
        )
        capped_adjacency = keep_shortest_arcs(
            adjacency, int(np.clip(2 * np.median(np.diff(adjacency.indptr)), 64, 128))
        )
        if rows is None and len(edges) >= edges.n:  # a tree's edges do not determine its geometry
            rows = find_isometric_embedding(edges, component.dim, component.rng)
        eigenpairs = compute_lle_eigenpairs(
            edges, capped_adjacency, rows, component.dim, component.rng
        )
        return eigenpairs.vectors, replace(
            eigenpairs.to_report(), approximate=capped_adjacency is not adjacency
        )

    rows = read_optional_vectors(graph, vectors)
    method = make_contracted_method("lle", solve_component, rows, greedy=False)
    uses_rows = rows is not None or arc_matrix is not None
    return graph, rows, replace(method, preserves_lengths=False, uses_rows=uses_rows)


def _extract_component_arcs(arcs: Any, component: Component, contraction: Contraction) -> Adjacency:
    component_arcs = arcs[component.rows]
    n = contraction.edges.n
    tails = np.repeat(contraction.labels, np.diff(component_arcs.indptr))
    heads = (
        component_arcs.indices
        if component_arcs.shape[0] == component_arcs.shape[1]
        else np.searchsorted(component.rows, component_arcs.indices)
    )
    tails, heads, lengths = merge_arcs(
        n, tails, contraction.labels[heads], component_arcs.data, np.minimum
    )
    return Adjacency(np.searchsorted(tails, np.arange(n + 1)).astype(np.int32), heads, lengths)
