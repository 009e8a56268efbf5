"""Adds nodes to an existing layout."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import networkx as nx

from nx_embed.arrays import Seed
from nx_embed.driver import Extension, LayoutOptions, run_layout
from nx_embed.inputs.graph import GraphLike, read_pattern
from nx_embed.inputs.position_tables import to_position_dict
from nx_embed.inputs.positions import Positions, read_positions
from nx_embed.layouts import (
    eigenmap,
    isomap,
    layered,
    lda,
    lle,
    local_mds,
    mds,
    mve,
    mvu,
    pca,
    spe,
    spectral,
    stress,
    tetrahedral,
)
from nx_embed.result import Layout, Report

_EXTENSION_FACTORIES = {
    "spe": spe.create_extension,
    "spe_sdp": spe.create_extension,
    "spectral": spectral.create_extension,
    "eigenmap": eigenmap.create_extension,
    "isomap": isomap.create_extension,
    "mds": mds.create_extension,
    "stress": stress.create_extension,
    "lle": lle.create_extension,
    "local_mds": local_mds.create_extension,
    "tetrahedral": tetrahedral.create_extension,
    "mvu": mvu.create_extension,
    "mve": mve.create_extension,
    "layered": layered.create_extension,
    "pca": pca.create_extension,
    "lda": lda.create_extension,
}


def extend_layout(
    G: GraphLike | None,
    pos: Positions,
    *,
    vectors: Any = None,
    kernel: Any = None,
    seed: Seed = 0,
    store_pos_as: Hashable | None = None,
    progress: bool | None = None,
) -> Layout:
    """Compute positions for the nodes of `G` that are missing from `pos`; keep the others fixed.

    New nodes are positioned by the method that computed `pos`, with the same options, edge
    attribute and scale. New components are packed around the existing ones. The result can be
    extended again, but existing nodes never move: after a large change to the graph, compute a new
    layout and align it with `align_layout`.

    Parameters
    ----------
    G : NetworkX graph or adjacency matrix
        The graph with both existing and new nodes. For PCA and LDA it may be ``None``.
    pos : dict, DataFrame or array
        A `Layout`, or any dict of positions, which is extended as `spe_layout` would. Keys that
        are no longer in `G` are dropped. The rows of an array belong to the first nodes of `G`.
    vectors : array, sparse matrix, DataFrame or dict, optional
        One row per node, existing and new, if the method takes vectors. Required for PCA and LDA.
        After `spe_layout` they are node attributes, which also place nodes that have no edge yet.
    kernel : callable, optional
        The callable that was passed to `pca_layout`, if any, since a layout does not store it.
    seed : int, Generator, RandomState or None
        The same seed gives the same layout.
    store_pos_as : hashable, optional
        A node attribute of `G` in which to store the positions too.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    Layout
        A new dict, in the order of `G`. ``report.approximate`` is true if any node was added.

    References
    ----------
    Bengio et al., "Out-of-Sample Extensions for LLE, Isomap, MDS, Eigenmaps, and Spectral
    Clustering", NIPS 2003.

    Examples
    --------
    >>> G = nx.path_graph(6)
    >>> pos = ne.isomap_layout(G, dim=1, scale=None)
    >>> G.add_edge(5, 6)
    >>> print(abs(ne.extend_layout(G, pos)[6] - pos[0]).round(6))
    [6.]
    """
    old_report = pos.report if isinstance(pos, Layout) and pos.report.method else Report("spe")
    if old_report.method not in _EXTENSION_FACTORIES:
        raise ValueError(
            f"a {old_report.method}_layout cannot be extended; recompute it and use align_layout"
        )
    if isinstance(G, nx.Graph):
        pos = to_position_dict(pos, list(G), allow_prefix=True)
    else:
        pos = to_position_dict(pos, None if G is None else read_pattern(G).nodes, allow_prefix=True)
    extension = Extension(G, pos, old_report, vectors, kernel)
    if (extension.options.get("kernel") == "callable") != callable(kernel):
        raise ValueError("kernel must be a callable if and only if pca_layout used one")
    graph, method = _EXTENSION_FACTORIES[old_report.method](extension)
    if vectors is not None and not method.uses_rows:
        raise ValueError(
            f"pos is extended as {old_report.method}_layout would, which takes no vectors"
        )
    existing_nodes = [node for node in graph.nodes if node in pos]
    if len(graph.nodes) and not existing_nodes and not method.splits_components:
        raise ValueError(f"pos contains no node of G; call {old_report.method}_layout instead")
    dim = read_positions(existing_nodes or list(pos)[:1], pos).shape[1] if pos else 2
    layout_options = LayoutOptions(dim, 1, None, seed, store_pos_as, progress)
    layout = run_layout(graph, method, layout_options, pos, existing_nodes)
    layout.report = replace(
        layout.report,
        converged=old_report.converged and layout.report.converged,
        approximate=old_report.approximate or len(existing_nodes) < len(layout),
        options=old_report.options,
    )
    return layout
