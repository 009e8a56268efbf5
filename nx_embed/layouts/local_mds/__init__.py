"""Local multidimensional scaling."""

from collections.abc import Hashable
from typing import Any

from nx_embed.arrays import Floats, Seed
from nx_embed.driver import Component as Component
from nx_embed.driver import Extension, LayoutOptions, Method, run_layout
from nx_embed.driver.barycentric import make_barycentric_extension
from nx_embed.driver.local_methods import (
    make_contracted_method,
    read_extension_input,
    read_optional_vectors,
)
from nx_embed.inputs.contraction import Contraction as Contraction
from nx_embed.inputs.graph import Graph, GraphLike, read_lengths
from nx_embed.layouts.local_mds.solver import compute_local_mds
from nx_embed.result import Layout
from nx_embed.result import Report as Report


def local_mds_layout(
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
    """Embed small overlapping patches by classical MDS, then align them by rigid motions.

    Only short distances are used, so a manifold with holes or a non-convex boundary keeps its
    shape, where `isomap_layout` would distort it. Flat data is recovered exactly.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
    length : hashable or None
        The edge attribute that holds distances. ``None`` counts hops.
    vectors : array, sparse matrix, DataFrame or dict, optional
        A row for each node, which gives the distances within a patch. Without it paths give them,
        and the result is then adjusted until the edges have their lengths, if they all can.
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
        A dict from node to position. ``report.solver`` names the source of the initial rotations:
        ``"eigenvectors"``, or ``"paths"`` (a coarse shortest-path embedding), which fits better
        where the patches are far from flat.

    References
    ----------
    Yang, "Alignment of Overlapping Locally Scaled Patches for Multidimensional Scaling and
    Dimensionality Reduction", IEEE TPAMI 2008. Here the patches are aligned rigidly, not affinely.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((200, 2)) @ [[0.6, 0, 0.8], [0, 1, 0]]
    >>> pos = ne.local_mds_layout(ne.knn_graph(X, 8), vectors=X, scale=None)
    >>> bool(np.isclose(np.linalg.norm(pos[0] - pos[1]), np.linalg.norm(X[0] - X[1])))
    True
    """
    graph = read_lengths(G, length)
    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    return run_layout(
        graph, create_local_mds_method(read_optional_vectors(graph, vectors)), layout_options
    )


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that positions new nodes by barycentric weights of existing neighbors."""
    graph, rows = read_extension_input(extension)
    return graph, make_barycentric_extension(create_local_mds_method(rows), rows)


def create_local_mds_method(rows: Floats | None) -> Method:
    return make_contracted_method(
        "local_mds",
        lambda component, contraction, component_rows: compute_local_mds(
            contraction.edges, component_rows, component.dim, component.rng
        ),
        rows,
    )
