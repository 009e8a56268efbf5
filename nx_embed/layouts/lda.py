"""Linear discriminant analysis."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints, Seed
from nx_embed.driver import Component, Extension, LayoutOptions, Method, Solution, run_layout
from nx_embed.driver.extension import make_projection_extension
from nx_embed.driver.out_of_sample import predict_affine
from nx_embed.inputs.arguments import check_size_limit
from nx_embed.inputs.graph import Graph, GraphLike
from nx_embed.inputs.keyed_vectors import read_keyed_vectors
from nx_embed.inputs.node_keys import is_keyed_by_node, match_nodes, read_node_values
from nx_embed.inputs.tables import is_missing
from nx_embed.inputs.vectors import read_vectors, to_dense_rows
from nx_embed.linalg.projections import compute_discriminants
from nx_embed.result import Layout

_MAX_SHORTER_DIMENSION = 4000


def lda_layout(
    G: GraphLike | None = None,
    *,
    vectors: Any,
    labels: Any,
    dim: int = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Project vectors on the axes that best separate their classes.

    With c classes there are at most c − 1 such axes, and further ones are zero. The projection is
    fitted to the labels, so with many columns and few rows it separates even random classes.

    Parameters
    ----------
    G : NetworkX graph, adjacency matrix or None
        Supplies only the keys. With ``None`` they are the vectors' labels, or row numbers.
    vectors : array, sparse matrix, DataFrame or dict
        A row for each node. Either the rows or the columns must number at most 4,000.
    labels : sequence, dict, Series or str
        Each node's class: in node order, by node, or as the name of a node attribute of `G`.
    dim : int
        The number of coordinates.
    scale : float or None
        The largest coordinate after centering. ``None`` keeps a variance of 1 within classes along
        each axis.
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
        A dict from node to position. ``report.eigenvalues`` holds each axis's sum of squares
        between classes divided by that within classes.

    References
    ----------
    Fisher, "The Use of Multiple Measurements in Taxonomic Problems", Annals of Eugenics 1936.

    Examples
    --------
    >>> X = [[0, 0], [0.1, 9], [0, 5], [1, 0], [1.1, 8], [1, 6]]
    >>> pos = ne.lda_layout(vectors=X, labels=list("aaabbb"), dim=1)
    >>> [bool(pos[node][0] * pos[0][0] > 0) for node in pos]
    [True, True, True, False, False, False]
    """
    graph, rows = read_keyed_vectors(G, vectors)
    _require_consistent_order(graph, vectors, labels)
    classes = _read_classes(graph, labels)
    check_size_limit(
        _MAX_SHORTER_DIMENSION,
        min(rows.shape),
        operation=f"lda_layout on more than {_MAX_SHORTER_DIMENSION:,} rows or columns",
        alternative="Reduce the columns first with pca_layout(vectors=X, dim=200, scale=None).",
        unit="of the other",
    )

    def solve_component(component: Component) -> Solution:
        if not classes.any():
            raise ValueError("labels has only one class; use pca_layout for unlabeled vectors")
        eigenpairs = compute_discriminants(to_dense_rows(rows), classes, component.dim)
        return Solution(eigenpairs.vectors, eigenpairs.to_report(), max_displacement=0.0)

    layout_options = LayoutOptions(dim, scale, center, seed, store_pos_as, progress)
    return run_layout(
        graph, Method("lda", solve_component, splits_components=False), layout_options
    )


def create_extension(extension: Extension) -> tuple[Graph, Method]:
    """Create the method that projects new rows on the existing discriminant axes."""
    return make_projection_extension("lda", extension, project_rows)


def project_rows(old_rows: Any, points: Floats, new_rows: Any) -> Floats:
    """Return positions for `new_rows`, given the positions `points` of `old_rows`."""
    if sparse.issparse(old_rows):
        old_rows, new_rows = np.split(
            to_dense_rows(sparse.vstack([old_rows, new_rows], "csr")), [old_rows.shape[0]]
        )
    column_std = np.where(np.ptp(old_rows, axis=0) > 0, old_rows.std(axis=0), np.inf)
    return predict_affine(old_rows / column_std, points, new_rows / column_std)


def _require_consistent_order(graph: Graph, vectors: Any, labels: Any) -> None:
    """Raise if `labels` has no keys and `vectors` and `graph` order the nodes differently."""
    if isinstance(labels, str) or is_keyed_by_node(labels):
        return
    order = read_vectors(vectors)[1]
    if order is not None and match_nodes(order, graph.nodes) != list(graph.nodes):
        raise ValueError(
            "the vectors and the graph list the nodes in different orders, so a plain sequence "
            "of labels is ambiguous; pass a dict or Series from node to label"
        )


def _read_classes(graph: Graph, labels: Any) -> Ints:
    """Return each node's class index, numbered in order of first appearance."""
    if isinstance(labels, str) and graph.source is None:
        raise TypeError(f"labels={labels!r} names a node attribute, so G must be a graph")
    if len(getattr(labels, "shape", ())) == 2 and not is_keyed_by_node(labels):
        if labels.shape[1] != 1:
            raise ValueError(f"labels must be one column of classes, not of shape {labels.shape}")
        labels = np.asarray(labels)[:, 0]
    label_list = read_node_values(graph, labels, "labels")
    class_indices = {label: index for index, label in enumerate(dict.fromkeys(label_list))}
    if any(map(is_missing, class_indices)):
        node = graph.nodes[list(map(is_missing, label_list)).index(True)]
        raise ValueError(f"node {node!r} has no label; add it to labels or remove the node")
    return np.fromiter(map(class_indices.__getitem__, label_list), np.intp, len(label_list))
