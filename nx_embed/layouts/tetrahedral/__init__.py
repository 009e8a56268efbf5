"""Tetrahedral mapping."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from nx_embed.arrays import Floats, Seed
from nx_embed.driver import Component, Extension, LayoutOptions, Method, run_layout
from nx_embed.driver.barycentric import make_barycentric_extension
from nx_embed.driver.local_methods import (
    make_contracted_method,
    read_extension_input,
    read_optional_vectors,
)
from nx_embed.inputs.contraction import Contraction
from nx_embed.inputs.graph import Graph, GraphLike, read_lengths
from nx_embed.layouts.tetrahedral.solver import compute_tetrahedral_map
from nx_embed.linalg.classical_mds import rotate_to_principal_axes
from nx_embed.result import Layout, Report


def tetrahedral_layout(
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
    """Place nodes one by one, each at its exact distances from `dim` nodes already placed.

    Those `dim` nodes are a face of an earlier triangle, tetrahedron or higher simplex. There are
    no hyperparameters. Flat data is recovered exactly. On other data errors would accumulate, so
    each node takes the face and the reflection that are closest to `local_mds_layout`, or to
    `stress_layout` on a small graph with too few edges to be rigid.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    length : hashable or None
        The edge attribute that holds distances. ``None`` counts hops.
    vectors : array, sparse matrix, DataFrame or dict, optional
        A row for each node. With it, dim·n − dim(dim + 1)/2 of the distances between the n rows of
        a component are kept exactly. Without it a node keeps the lengths of up to `dim` edges.
    dim : int
        The number of coordinates.
    scale : float or None
        The largest coordinate after centering. ``None`` keeps the data's own units.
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
        A dict from node to position. ``report.length_error`` is the maximum relative error of a
        preserved distance. It exceeds rounding error only where edge lengths fit no simplex.

    References
    ----------
    Yang, "Distance-Preserving Projection of High-Dimensional Data for Nonlinear Dimensionality
    Reduction", IEEE TPAMI 2004.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 5))
    >>> ne.tetrahedral_layout(ne.knn_graph(X, 8), vectors=X, dim=3).report.length_error < 1e-8
    True
    """
    graph = read_lengths(G, length)
    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    return run_layout(graph, _create_method(read_optional_vectors(graph, vectors)), layout_options)


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that positions new nodes by barycentric weights of existing neighbors."""
    graph, rows = read_extension_input(extension)
    return graph, make_barycentric_extension(_create_method(rows), rows)


def _create_method(rows: Floats | None) -> Method:
    def solve_component(
        component: Component, contraction: Contraction, component_rows: Floats | None
    ) -> tuple[Floats, Report]:
        points, preserved_edges = compute_tetrahedral_map(
            contraction.edges, component_rows, component.dim, component.rng
        )
        preserved_edges = preserved_edges.select_subset(preserved_edges.values > 0)
        error = np.abs(preserved_edges.compute_lengths(points) / preserved_edges.values - 1).max(
            initial=0.0
        )
        return rotate_to_principal_axes(points), Report(length_error=float(error))

    return make_contracted_method("tetrahedral", solve_component, rows)
