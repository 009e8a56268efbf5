"""Parses the `highlight` argument."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from itertools import compress, pairwise
from typing import Any

import networkx as nx
import numpy as np

from nx_embed.arrays import Bools
from nx_embed.inputs.node_keys import find_node_rows, read_node_values
from nx_embed.inputs.tables import is_missing
from nx_embed.plot.style.columns import has_node_attribute
from nx_embed.plot.style.edge_table import EdgeTable


def read_highlight(table: EdgeTable, highlight: Any) -> tuple[Bools, Bools]:
    """Return the masks of the highlighted nodes and edges.

    Edges include their endpoints. A sequence of nodes that is a path includes the edges along it,
    and any other collection of nodes includes all edges among them.
    """
    graph = table.graph
    arcs = table.arcs
    if isinstance(highlight, nx.Graph):
        nodes = list(highlight)
        edges = list(highlight.edges)
    else:
        items = _list_items(table, highlight)
        edges = [item for item in items if _is_edge(table, item)]
        nodes = [item for item in items if not _is_edge(table, item)]
    node_mask = np.zeros(len(graph.nodes), bool)
    node_mask[find_node_rows(graph, nodes, "highlight")] = True
    matches = table.find_edges(edges, "highlight")
    if not all(matches):
        raise ValueError(
            f"highlight contains {edges[matches.index([])]!r}, which is neither a node nor an "
            "edge of the graph"
        )
    is_ordered = isinstance(highlight, Sequence | np.ndarray) and not _is_mask(highlight)
    if not edges and is_ordered and not isinstance(highlight, str):
        matches = table.find_edges(list(pairwise(nodes)), "highlight")
    if isinstance(highlight, nx.Graph) or (matches and all(matches)):
        edge_mask = np.zeros(len(arcs.tails), bool)
        edge_mask[[index for indices in matches for index in indices]] = True
    else:
        edge_mask = node_mask[arcs.tails] & node_mask[arcs.heads]
    node_mask[arcs.tails[edge_mask]] = True
    node_mask[arcs.heads[edge_mask]] = True
    return node_mask, edge_mask


def _list_items(table: EdgeTable, highlight: Any) -> list[Any]:
    """Return the nodes and edges that `highlight` lists, or for which it has a true value."""
    graph = table.graph
    if _is_node(table, highlight) or not isinstance(highlight, Iterable):
        return [highlight]
    if isinstance(highlight, str) and not has_node_attribute(graph, highlight):
        if graph.source is None or highlight not in table.attributes:
            return [highlight]
        flags: Iterable[bool] = (_is_true(edge[-1]) for edge in graph.source.edges(data=highlight))
        return list(compress(graph.source.edges, flags))
    if isinstance(highlight, Mapping) and _is_mask(highlight.values()):
        return list(compress(highlight, highlight.values()))
    if isinstance(highlight, str) or _is_mask(highlight):
        flags = map(_is_true, read_node_values(graph, highlight, "highlight"))
        return list(compress(graph.nodes, flags))
    return highlight.tolist() if isinstance(highlight, np.ndarray) else list(highlight)


def _is_mask(values: Any) -> bool:
    """Return whether `values` are booleans, which would otherwise match the nodes 0 and 1."""
    is_sized = isinstance(values, Sized) and len(values) > 0
    return is_sized and all(isinstance(value, bool | np.bool_) for value in values)


def _is_true(value: Any) -> bool:
    return not is_missing(value) and bool(value)


def _is_node(table: EdgeTable, item: Any) -> bool:
    try:
        return item in table.graph.node_to_row
    except TypeError:  # such as an edge with its data dict
        return False


def _is_edge(table: EdgeTable, item: Any) -> bool:
    return isinstance(item, tuple | list) and not _is_node(table, item)
