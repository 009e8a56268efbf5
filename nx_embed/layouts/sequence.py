"""Layouts of snapshots of a changing graph, in one coordinate system."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nx_embed.arrays import Bools, Floats, Seed
from nx_embed.driver import LayoutOptions, run_layout
from nx_embed.inputs.arguments import create_rng
from nx_embed.inputs.collection import GraphCollection, read_collection
from nx_embed.inputs.edge_weights import read_ranking_weights
from nx_embed.inputs.graph import Graph
from nx_embed.inputs.positions import read_initial_positions
from nx_embed.layouts.spe.drawing.drift import DriftMonitor
from nx_embed.layouts.spe.method import MAX_DRAWING_DIM, Options, SpeSolver
from nx_embed.result import Layout
from nx_embed.runtime.progress import configure_progress, track_progress


def sequence_layout(
    graphs: GraphCollection,
    *,
    weight: Hashable | None = "weight",
    length: Hashable | None = "length",
    dim: int = 2,
    scale: float | None = 1,
    center: Any = None,
    seed: Seed = 0,
    progress: bool | None = None,
) -> list[Layout] | dict[Hashable, Layout]:
    """Lay out snapshots of a changing graph by `spe_layout`, so that only what changed moves.

    Nodes, edges and components may be added and removed. A node keeps its exact position unless
    its edges or a neighbor's have changed. A node that reappears starts from its last position.
    If errors have accumulated so that a new drawing is far better, that replaces the snapshot's.

    Parameters
    ----------
    graphs : iterable or dict of NetworkX graphs or adjacency matrices
        The snapshots, in order.
    weight, length : hashable or None
        The edge attribute that holds weights, or else the one that holds distances.
    dim : int
        The number of coordinates.
    scale : float or None
        The largest coordinate in any snapshot, after centering them all together. With ``None``
        the first snapshot's mean edge is 1 long.
    center : array-like, optional
        The middle of the drawings.
    seed : int, Generator, RandomState or None
        The same seed gives the same layouts.
    progress : bool, optional
        Whether to show a progress bar. By default, long work shows one in a terminal or notebook.

    Returns
    -------
    list or dict of Layout
        One for each graph. A dict of graphs gives a dict with the same keys.

    Examples
    --------
    >>> first, second = ne.sequence_layout([nx.path_graph(8), nx.path_graph(9)])
    >>> bool((first[0] == second[0]).all())
    True
    """
    snapshots = read_collection(graphs)
    rng = create_rng(seed)
    if not snapshots:
        raise ValueError("graphs is empty; a sequence needs at least one graph")
    sequence_options, snapshot_options = (
        LayoutOptions(dim, *frame, rng, None, False) for frame in [(scale, center), (None, None)]
    )
    last_positions: dict[Hashable, Floats] = {}
    layouts = []
    previous_graph: Graph | None = None
    drift_monitor = DriftMonitor()
    with configure_progress(progress):
        for G in track_progress(snapshots.values(), "snapshots"):
            graph, uses_lengths = read_ranking_weights(G, weight, length)
            sequence_options.validate_arguments(graph, allows_auto_dim=False)
            pos = {
                node: last_positions[node] for node in graph.nodes if node in last_positions
            } or None
            changed_mask = (
                _find_changed_nodes(previous_graph, graph) if previous_graph and pos else None
            )
            solver = SpeSolver(graph, changed_mask=changed_mask)
            method = solver.build_method(
                read_initial_positions(graph, pos, None, dim)[0], Options(uses_lengths), dim
            )
            if changed_mask is not None and dim <= MAX_DRAWING_DIM and not method.splits_components:
                method = replace(method, solve=partial(drift_monitor.draw_snapshot, changed_mask))
            layouts.append(run_layout(graph, method, snapshot_options, pos))
            last_positions.update(layouts[-1])
            previous_graph = graph
    rows = iter(
        sequence_options.rescale_points(
            np.reshape([row for pos in layouts for row in pos.values()], (-1, dim))
        )
    )
    frames = [Layout(zip(pos, rows, strict=False), pos.report) for pos in layouts]
    is_mapping = isinstance(graphs, Mapping) or hasattr(graphs, "items")
    return dict(zip(snapshots, frames, strict=True)) if is_mapping else frames


def _find_changed_nodes(previous_graph: Graph, graph: Graph) -> Bools:
    """Return a mask of the nodes that are new, or whose edges or edge ranks have changed."""
    from scipy import sparse

    from nx_embed.neighbors.ranking import compute_arc_ranks

    n = len(graph.nodes)
    rows = np.array(
        [graph.node_to_row.get(node, n) for node in previous_graph.nodes], dtype=np.int64
    )
    rank_matrices = []
    for edges, row_map in (previous_graph.edges, rows), (graph.edges, np.arange(n)):
        signed_ranks = (1 + compute_arc_ranks(edges)[0]) * np.tile(np.sign(edges.values), 2)
        arcs = row_map[np.append(edges.u, edges.v)], row_map[np.append(edges.v, edges.u)]
        rank_matrices.append(sparse.csr_array((signed_ranks, arcs), (n + 1, n + 1)))
    changed_mask = np.diff((rank_matrices[0] != rank_matrices[1]).indptr)[:n] > 0
    return changed_mask | ~np.isin(np.arange(n), rows)
