"""Adds points to a built graph."""

from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np

from nx_embed.connectivity.builders import changes, connected, custom, near, record, regular
from nx_embed.connectivity.builders.new_rows import read_combined_points, read_metric
from nx_embed.connectivity.builders.points import (
    Metric,
    NodeLabels,
    Points,
    check_edge_limit,
    read_points,
)
from nx_embed.connectivity.builders.record import BuildCache, Links
from nx_embed.connectivity.builders.settings import Settings, read_settings, write_settings

_BUILDERS: dict[str, Callable[..., nx.Graph]] = {
    "knn_graph": near.knn_graph,
    "epsilon_graph": near.epsilon_graph,
    "b_matching_graph": regular.b_matching_graph,
    "from_vectors": custom.from_vectors,
    **{name: getattr(connected, name) for name in connected.RULES},
}


def add_points(
    H: nx.Graph,
    X: Any,
    X_new: Any,
    *,
    nodes: NodeLabels = None,
    metric: Metric | None = None,
    builder: Callable[[Any], Any] | None = None,
) -> None:
    """Add points to a built graph in place. The result equals a rebuild from all the points.

    Existing edges may be removed. The remaining nodes and edges keep their attributes. If an
    argument is invalid, `H` is unchanged.

    Parameters
    ----------
    H : NetworkX graph
        From one of the builders, with its edges unchanged. It may have been copied, pickled, or
        read back from GraphML or GML: the builder's settings are in ``H.graph``.
    X : array, sparse matrix, DataFrame or dict
        All the points that are in `H`, in its node order or labeled by node.
    X_new : array, sparse matrix, DataFrame or dict
        The m new points. For ``"precomputed"``, their m × (n + m) distances to the old points and
        then to each other; labeled columns may come in any order.
    nodes : iterable, optional
        Names for the new points. By default their labels, or the numbers from n on.
    metric, builder : callable, optional
        The functions that `H` was built with, if any, since callables are not stored in the graph.

    Examples
    --------
    >>> X = [[0.0], [1.0], [5.0]]
    >>> H = ne.k_mst_graph(X, 1)
    >>> ne.add_points(H, X, [[3.0]])
    >>> list(H.edges)
    [(0, 1), (1, 3), (2, 3)]
    """
    settings = _read_graph_settings(H, builder)
    metric = read_metric(settings["metric"], metric)
    points = read_combined_points(H, X, X_new, metric, nodes)
    fingerprint = record.compute_fingerprint(points.space)
    is_incremental = changes.should_update_incrementally(settings, points, len(H))
    cache = record.load_cache(H, fingerprint) if is_incremental else None
    if cache is None:
        links, is_exact = _read_verified_links(H, settings["checksum"], points, metric)
        if not (is_exact and is_incremental) or settings.get("mutual"):
            rebuilt_graph = _rebuild_graph(settings, H.is_directed(), points, metric, builder)
            _apply_diff(H, points, changes.diff_links(links, record.read_links(rebuilt_graph)))
            write_settings(H, read_settings(rebuilt_graph))
            if cache := record.load_cache(rebuilt_graph, fingerprint):
                record.store_cache(H, cache)
            return
        cache = BuildCache(
            changes.recover_cached_pairs(H, settings, links), len(links.tails), fingerprint
        )
    edge_diff, pairs = changes.compute_incremental_diff(H, settings, points.space, cache.pairs)
    edge_count = cache.edge_count + len(edge_diff.added.tails) - len(edge_diff.removed.tails)
    check_edge_limit(edge_count, "Add fewer points.")
    _apply_diff(H, points, edge_diff)
    settings["checksum"] += (
        edge_diff.added.compute_checksum() - edge_diff.removed.compute_checksum()
    )
    write_settings(H, settings)
    record.store_cache(H, BuildCache(pairs, edge_count, fingerprint))


def _read_graph_settings(H: nx.Graph, builder: object) -> Settings:
    if not isinstance(H, nx.Graph):
        raise TypeError(f"H must be a NetworkX graph, not {type(H).__name__}")
    settings = read_settings(H)
    if settings.get("builder") not in _BUILDERS or H.is_multigraph():
        raise nx.NetworkXError(
            "add_points needs a graph from a builder such as knn_graph, with the settings that "
            "it stored in H.graph"
        )
    if nx.is_frozen(H):
        raise nx.NetworkXError("the graph is frozen or a view; add the points to H.copy()")
    if (settings["builder"] == "from_vectors") != (builder is not None):
        raise ValueError("pass builder= again if, and only if, the graph came from from_vectors")
    return settings


def _read_verified_links(
    H: nx.Graph, checksum: int, points: Points, metric: Metric
) -> tuple[Links, bool]:
    """Return the edges of H, and whether X reproduces their lengths bit for bit."""
    links = record.read_links(H)
    old_count = len(H)
    if links.compute_checksum() != checksum:
        raise nx.NetworkXError(
            "the graph's edges or node order have changed since it was built; build it again"
        )
    rows = (
        points.rows[:old_count, :old_count]
        if points.metric == "precomputed"
        else points.rows[:old_count]
    )
    lengths = read_points(rows, metric).space.compute_lengths(links.tails, links.heads)
    mismatch_mask = np.abs(lengths - links.lengths) > 1e-4 * links.lengths.max(initial=0.0)
    if mismatch_mask.any():
        u, v, length = links.select_subset(mismatch_mask.argmax())
        raise ValueError(
            f"X is not the data that the graph was built from: edge "
            f"{(points.nodes[int(u)], points.nodes[int(v)])!r} has length {length}, but its rows "
            f"are at distance {lengths[mismatch_mask.argmax()]}"
        )
    return links, np.array_equal(lengths, links.lengths)


def _rebuild_graph(
    settings: Settings, directed: bool, points: Points, metric: Metric, builder: object
) -> nx.Graph:
    options = {name: True for name in ("mutual", "connect", "approximate") if settings.get(name)}
    if directed:
        options["directed"] = True
    builder_argument = settings.get("k", settings.get("b", settings.get("epsilon", builder)))
    builder_argument = None if settings.get("automatic") else builder_argument
    return _BUILDERS[settings["builder"]](points.rows, builder_argument, metric=metric, **options)


def _apply_diff(H: nx.Graph, points: Points, edge_diff: changes.EdgeDiff) -> None:
    names = points.nodes
    H.add_nodes_from(names[len(H) :])
    tails, heads = (map(names.__getitem__, rows.tolist()) for rows in edge_diff.removed[:2])
    H.remove_edges_from(zip(tails, heads, strict=True))
    record.add_links(H, names, edge_diff.added)
