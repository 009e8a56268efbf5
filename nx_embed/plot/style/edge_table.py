"""The edges of the input, self-loops included, and arguments that give a value for each."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.arcs import Arcs, drop_direction_if_symmetric
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.from_networkx import EdgeList, list_edges
from nx_embed.inputs.graph import Graph, GraphLike, read_arcs
from nx_embed.inputs.node_keys import match_nodes
from nx_embed.inputs.tables import to_labels
from nx_embed.plot.style.columns import Column, create_column, get_parent_graph


@dataclass(frozen=True)
class EdgeTable:
    """The `arcs` of `graph`, each with its data dict in `records` unless the input is a matrix."""

    graph: Graph
    arcs: Arcs
    records: list[Any]
    attributes: set[Hashable]

    def compute_pair_keys(self, tails: Ints, heads: Ints) -> Ints:
        """Return an integer for each pair of rows, regardless of their order if undirected."""
        if not self.arcs.directed:
            tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
        return tails.astype(np.int64) * len(self.graph.nodes) + heads

    @cached_property
    def _sorted_keys(self) -> tuple[Ints, Ints]:
        keys = self.compute_pair_keys(self.arcs.tails, self.arcs.heads)
        order = np.argsort(keys, kind="stable")
        return keys[order], order

    def find_edges(self, edges: list[Any], keyword: str) -> list[list[int]]:
        """Return the indices that match each ``(u, v)`` or, in a multigraph, ``(u, v, key)``."""
        for edge in edges:
            if not isinstance(edge, tuple | list) or len(edge) < 2:
                raise ValueError(f"{keyword} contains {edge!r}, which is not an edge (u, v)")
        nodes = match_nodes((node for edge in edges for node in edge[:2]), self.graph.nodes)
        rows = np.array([self.graph.node_to_row.get(node, -1) for node in nodes], np.int64)
        rows = rows.reshape(-1, 2)
        keys = np.where(rows.min(axis=1) < 0, -1, self.compute_pair_keys(*rows.T))
        sorted_keys, order = self._sorted_keys
        bounds = np.searchsorted(sorted_keys, [keys, keys + 1]).T.tolist()
        matches = [order[begin:end].tolist() for begin, end in bounds]
        source = self.graph.source
        for index, edge in enumerate(edges if source and source.is_multigraph() else ()):
            if matches[index] and len(edge) > 2 and not isinstance(edge[2], dict):
                record = source.get_edge_data(*nodes[2 * index : 2 * index + 2], edge[2])  # type: ignore[union-attr]
                matches[index] = [i for i in matches[index] if self.records[i] is record]
        return matches

    def read_column(self, argument: Any, keyword: str) -> Column:
        """Read an attribute's name, a mapping or Series keyed by edge, or a sequence."""
        if isinstance(argument, str):
            parent = get_parent_graph(self.graph)
            population = parent and [value for *_, value in parent.edges(data=argument)]
            values = self._read_attribute(argument, keyword)
            return create_column(keyword, argument, values, population or None)
        if not isinstance(argument, Iterable):
            raise TypeError(
                f"{keyword} must be an attribute's name, a dict keyed by edge, or a value for "
                f"each edge, not {argument!r}"
            )
        # A column of an edge list has the default index, and so is a sequence.
        has_row_index = type(getattr(argument, "index", None)).__name__ == "RangeIndex"
        if hasattr(argument, "items") and not has_row_index:
            pairs = list(argument.items())
        else:
            pairs = self._pair_with_edges(to_labels(argument), keyword)
        values = [None] * len(self.arcs.tails)
        matches = self.find_edges([edge for edge, _ in pairs], keyword)
        if pairs and values and not any(matches):
            raise ValueError(f"no key of {keyword}, such as {pairs[0][0]!r}, is an edge")
        for indices, (_, value) in zip(matches, pairs, strict=True):
            for index in indices:
                values[index] = value
        return create_column(keyword, argument, values, [value for _, value in pairs])

    def _read_attribute(self, name: str, keyword: str) -> list[Any]:
        if self.graph.source is None and name == "weight":
            return self.arcs.values.tolist()
        if len(self.arcs.tails) and name not in self.attributes:
            raise ValueError(
                f"{keyword} is {name!r}, but no edge has that attribute; "
                f"the edges have {sorted(map(str, self.attributes)) or 'no attributes'}"
            )
        return [record.get(name) for record in self.records]

    def _pair_with_edges(self, values: list[Any], keyword: str) -> list[tuple[Any, Any]]:
        if self.graph.source is None:
            raise TypeError(f"for a matrix, {keyword} must be 'weight' or a dict keyed by edge")
        if len(values) != len(self.arcs.tails):
            raise ValueError(
                f"{keyword} has {len(values):,} values for {len(self.arcs.tails):,} edges"
            )
        return list(zip(self.graph.source.edges, values, strict=True))


def read_edge_table(G: GraphLike, weight: Any, layout_weight: Hashable | None) -> EdgeTable:
    """Read `G`. If `weight` is Ellipsis, use `layout_weight` if `G` has it, or else "weight"."""
    if not isinstance(G, nx.Graph):
        arcs = _read_matrix_arcs(G, "weight" if weight is ... else weight)
        graph = Graph(arcs.nodes, Edges.create_empty(len(arcs.nodes)))
        return EdgeTable(graph, arcs, [], {"weight"})
    edge_list = list_edges(G, with_data=True)
    graph = Graph(edge_list.nodes, Edges.create_empty(len(G)), source=G)
    if loops := list(nx.selfloop_edges(G, data=True)):
        rows = np.array([graph.node_to_row[node] for node, _, _ in loops], np.int32)
        records = [record for _, _, record in loops]
        edge_list = EdgeList(
            edge_list.nodes,
            np.append(edge_list.tails, rows),
            np.append(edge_list.heads, rows),
            edge_list.records + records,
            edge_list.attributes.union(*records),
        )
    if weight is ...:
        weight = layout_weight if layout_weight in edge_list.attributes else "weight"
    arcs = read_arcs(G, weight, "weight", signed=True, edge_list=edge_list)
    return EdgeTable(graph, arcs, edge_list.records, edge_list.attributes)


def _read_matrix_arcs(matrix: GraphLike, weight: Hashable | None) -> Arcs:
    arcs = read_arcs(matrix, weight, "weight", signed=True)
    diagonal = (matrix if arcs.table is None else arcs.table).diagonal()
    arcs = drop_direction_if_symmetric(arcs)
    rows = np.flatnonzero(np.isfinite(diagonal) & (diagonal != 0)).astype(np.int32)
    if not _is_self_similarity(arcs, diagonal):
        arcs = replace(
            arcs,
            tails=np.append(arcs.tails, rows),
            heads=np.append(arcs.heads, rows),
            values=np.append(arcs.values, diagonal[rows]),
        )
    return replace(arcs, values=1.0 * (arcs.values != 0)) if weight is None else arcs


def _is_self_similarity(arcs: Arcs, diagonal: Floats) -> bool:
    """Return whether `diagonal` is that of a correlation, covariance or kernel matrix."""
    if arcs.directed or not (diagonal > 0).all():
        return False
    n = len(diagonal)
    row_sums = np.bincount(arcs.tails, arcs.values, n) + np.bincount(arcs.heads, arcs.values, n)
    is_markov_chain = (arcs.values >= 0).all() and np.allclose(row_sums + diagonal, 1)
    return not (is_markov_chain and len(arcs.values))
