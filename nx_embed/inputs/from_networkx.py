"""Reads the edges of a NetworkX graph, with no Python-level loop over them."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, compress
from operator import itemgetter, methodcaller
from typing import Any, Literal, NamedTuple

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.arcs import Arcs, clip_negative_roundoff, parse_floats, validate_values
from nx_embed.inputs.tables import is_missing


class EdgeList(NamedTuple):
    """The nodes, and the endpoint indices and data dict of each edge that is not a self-loop."""

    nodes: list[Hashable]
    tails: Ints
    heads: Ints
    records: list[Any]
    attributes: set[Hashable]

    def resolve_attribute(self, name: Hashable) -> Hashable | None:
        """Return the edge attribute for `name`, or None. "Weight" and " weight" match "weight"."""
        present = self.attributes
        if name not in ("weight", "length"):
            return name if name in present else None
        matches = sorted(
            key for key in present if isinstance(key, str) and key.strip().lower() == name
        )
        if len(matches) < 2:
            return matches[0] if matches else None
        if all(name in record for record in self.records if not record.keys().isdisjoint(matches)):
            return name
        raise ValueError(
            f"the edges have both {matches[0]!r} and {matches[1]!r}; merge them into one attribute"
        )

    def read_values(self, name: Hashable, *, signed: bool, required: bool = False) -> Floats:
        """Return each edge's value of attribute `name`. Unless `required`, the default is 1."""

        def describe_entry(index: int) -> str:
            endpoints = self.nodes[self.tails[index]], self.nodes[self.heads[index]]
            return f"the {name!r} of edge {endpoints!r}"

        try:
            getter = itemgetter(name) if required else methodcaller("get", name, 1)
            values = parse_floats(list(map(getter, self.records)), describe_entry)
        except KeyError:
            raise ValueError(
                f"{describe_entry([name in record for record in self.records].index(False))} "
                "is missing, though other edges have one. Give every edge a length, or pass "
                "length=None to count each as 1."
            ) from None
        values = values if signed else clip_negative_roundoff(values)
        validate_values(values, describe_entry, signed=signed)
        return values


def read_networkx(
    G: nx.Graph,
    name: Hashable | None,
    keyword: Literal["weight", "length"],
    *,
    signed: bool = False,
    edge_list: EdgeList | None = None,
) -> Arcs:
    """The arcs of G with the attribute `name`, which the caller passed as `keyword`."""
    edge_list = edge_list or list_edges(G, with_data=name is not None)
    _reject_missing_endpoints(G)
    _reject_padded_endpoints(edge_list)
    attribute = None if name is None else edge_list.resolve_attribute(name)
    if attribute is not None:
        values = edge_list.read_values(attribute, signed=signed, required=keyword == "length")
    else:
        if name is not None:
            _check_missing_attribute(edge_list, name, keyword)
        values = np.ones(len(edge_list.tails))
    return Arcs(
        edge_list.nodes, edge_list.tails, edge_list.heads, values, G.is_directed(), attribute
    )


def list_edges(G: nx.Graph, *, with_data: bool) -> EdgeList:
    nodes = list(map(itemgetter(0), G.adjacency()))
    neighbor_dicts = list(map(itemgetter(1), G.adjacency()))
    if nodes != (graph_order := list(G)):  # views may list their adjacency in another order
        nodes, neighbor_dicts = (
            graph_order,
            list(map(dict(zip(nodes, neighbor_dicts, strict=True)).get, graph_order)),
        )
    neighbors: Iterator[Any] = chain.from_iterable(neighbor_dicts)
    if set(map(type, nodes)) != {int} or nodes != list(range(len(nodes))):
        neighbors = map(dict(zip(nodes, range(len(nodes)), strict=True)).__getitem__, neighbors)
    tails = np.repeat(
        np.arange(len(nodes), dtype=np.int32), np.fromiter(map(len, neighbor_dicts), np.intp)
    )
    heads = np.fromiter(neighbors, np.int32, count=len(tails))
    keep_mask = tails != heads if G.is_directed() else tails < heads
    tails = tails[keep_mask]
    heads = heads[keep_mask]

    records: list[Any] = []
    if G.is_multigraph():
        parallel_edges = list(compress(_chain_values(neighbor_dicts), keep_mask.tobytes()))
        multiplicities = np.fromiter(map(len, parallel_edges), np.intp)
        tails = np.repeat(tails, multiplicities)
        heads = np.repeat(heads, multiplicities)
        records = list(_chain_values(parallel_edges))
    elif with_data:
        records = list(compress(_chain_values(neighbor_dicts), keep_mask.tobytes()))
    return EdgeList(nodes, tails, heads, records, set(chain.from_iterable(filter(None, records))))


def _reject_missing_endpoints(G: nx.Graph) -> None:
    """Raise if an edge or a self-loop ends at NaN, NA or NaT, as blank cells of an edge list do."""
    nullable_types = {
        node_type
        for node_type in set(map(type, G))
        if issubclass(node_type, float | np.floating | np.datetime64)
        or node_type.__name__ in ("NAType", "NaTType")
    }
    for node in G if nullable_types else ():
        if type(node) in nullable_types and is_missing(node):
            for neighbor in nx.all_neighbors(G, node):
                raise ValueError(
                    f"edge {(neighbor, node)!r} ends at NaN, as when an edge list has a blank "
                    "cell, a title or a row of totals. Drop such rows first; if a node is named "
                    '"NA", read the file with keep_default_na=False.'
                )


def _reject_padded_endpoints(edge_list: EdgeList) -> None:
    """Raise if one endpoint of every edge has spaces around it, and names are duplicated by that.

    An edge list with a space after each comma gives such a graph.
    """
    nodes = edge_list.nodes
    if len(edge_list.tails) < 2 or not (
        _is_padded(nodes[edge_list.tails[0]]) or _is_padded(nodes[edge_list.heads[0]])
    ):
        return
    padded_mask = np.fromiter(map(_is_padded, nodes), bool)
    if (padded_mask[edge_list.tails] == padded_mask[edge_list.heads]).any():
        return
    node_set = set(nodes)
    for name in map(str, compress(nodes, padded_mask)):
        if name.strip() in node_set:
            raise ValueError(
                f"{name.strip()!r} and {name!r} are two nodes, as when an edge list has a space "
                "after each comma. Read the file with skipinitialspace=True, or merge them with "
                "nx.relabel_nodes(G, str.strip)."
            )


def _is_padded(node: Hashable) -> bool:
    return isinstance(node, str) and node != node.strip()


def _chain_values(mappings: Iterable[Any]) -> Iterator[Any]:
    return chain.from_iterable(map(methodcaller("values"), mappings))


def _check_missing_attribute(edge_list: EdgeList, name: Hashable, keyword: str) -> None:
    """Raise unless the value 1 is a valid default when no edge has the attribute `name`."""
    records = edge_list.records
    if records and name != keyword:
        raise ValueError(
            f"no edge has the attribute {name!r}; the edges have "
            f"{sorted(map(str, edge_list.attributes)) or 'no attributes'}. "
            f"Name one of those, or pass {keyword}=None to count each edge as 1."
        )
    if keyword == "length" and (weight_attribute := edge_list.resolve_attribute("weight")):
        weights = [record.get(weight_attribute, 1) for record in records]
        if any(weight != weights[0] for weight in weights):
            raise ValueError(
                f"the edges have a varying {weight_attribute!r} but no 'length', and this "
                'function needs distances. Pass length="weight" if the weights are distances, '
                "or length=None to count each edge as 1."
            )
