"""The entry point for graph input. Edge values are read as weights or lengths, or ignored."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import networkx as nx
import numpy as np

from nx_embed.inputs.arcs import Arcs, drop_direction_if_symmetric
from nx_embed.inputs.arguments import validate_magnitude
from nx_embed.inputs.edges import Edges, merge_arcs
from nx_embed.inputs.from_matrix import read_matrix
from nx_embed.inputs.from_networkx import EdgeList, list_edges, read_networkx
from nx_embed.inputs.table_semantics import resembles_distances

type GraphLike = Any  # a NetworkX graph, or a dense, sparse or DataFrame adjacency matrix

_DISTANCES_HINT = (
    'Use mds_layout(D), spe_layout(D, length="weight") or knn_graph(D, metric="precomputed"). '
    "If they are weights, pass nx.Graph(A)."
)


@dataclass(frozen=True)
class Graph:
    """A validated graph. Row i of every array belongs to ``nodes[i]``.

    `source` is the caller's NetworkX graph, if any, and `attribute` the edge attribute that was
    read. `pattern_edges` holds the edges of `pattern` if they differ from `edges`.
    """

    nodes: Sequence[Hashable]
    edges: Edges
    attribute: Hashable | None = None
    source: nx.Graph | None = None
    pattern_edges: Edges | None = None

    @cached_property
    def pattern(self) -> Edges:
        """The edges that `read_pattern` returns: zero-weight edges included, all with value 1."""
        edges = self.edges if self.pattern_edges is None else self.pattern_edges
        return edges if (edges.values == 1).all() else edges.with_values(np.ones(len(edges)))

    @cached_property
    def node_to_row(self) -> dict[Hashable, int]:
        return dict(zip(self.nodes, range(len(self.nodes)), strict=True))


def read_pattern(G: GraphLike) -> Graph:
    """Read only the sparsity pattern: every edge has the value 1."""
    return _build_pattern_graph(G, read_arcs(G, None, "weight"))


def read_weights(
    G: GraphLike, weight: Hashable | None, *, signed: bool = False, allow_distances: bool = False
) -> Graph:
    """Read edge values as weights: larger is closer, and zero is no edge.

    Parallel edges are summed, and of two opposite arcs the one of larger magnitude is used. If
    `signed`, weights may be negative, and opposite arcs with weights w and -w cancel.
    """
    arcs = read_arcs(G, weight, "weight", signed=signed)
    if not allow_distances:
        _reject_distances(arcs)
    return build_weight_graph(G, arcs)


def read_directed_weights(G: GraphLike, weight: Hashable | None) -> tuple[Graph, Arcs]:
    """Like `read_weights`, but also return the unmerged arcs, for methods that use direction."""
    arcs = read_arcs(G, weight, "weight")
    _reject_distances(arcs)
    if arcs.attribute is None:
        arcs = replace(arcs, values=(arcs.values != 0).astype(np.float64))
    graph = build_weight_graph(G, arcs)
    return graph, arcs if isinstance(G, nx.Graph) else drop_direction_if_symmetric(arcs)


def _reject_distances(arcs: Arcs, suggestion: str = _DISTANCES_HINT) -> None:
    if arcs.attribute is not None and arcs.table is not None and resembles_distances(arcs.table):
        raise ValueError(
            "the entries obey the triangle inequality, as distances do, but a matrix is read as "
            f"weights, where larger means closer. {suggestion}"
        )


def read_lengths(G: GraphLike, length: Hashable | None, *, nan_is_missing: bool = False) -> Graph:
    """Read edge values as lengths: zero means coincident. Parallel edges merge by minimum."""
    return read_directed_lengths(G, length, nan_is_missing=nan_is_missing)[0]


def read_directed_lengths(
    G: GraphLike, length: Hashable | None, *, nan_is_missing: bool = False
) -> tuple[Graph, Arcs]:
    """Like `read_lengths`, but also return the unmerged arcs, for methods that use direction."""
    arcs = read_arcs(G, length, "length", nan_is_missing=nan_is_missing)
    if length is None:
        arcs = replace(arcs, values=np.ones(len(arcs.values)))
    return _build_length_graph(G, arcs), arcs


def read_weights_or_lengths(
    G: GraphLike, weight: Hashable | None, length: Hashable | None
) -> tuple[Graph, bool]:
    """Read signed weights, else lengths, else the pattern. Also return whether lengths were read.

    A non-default `length` overrides the default `weight`. A matrix has only "weight". It is
    an error if that holds distances, unless `length` is None.
    """
    _validate_attribute_name(weight, "weight")
    _validate_attribute_name(length, "length")
    if weight == "weight" and length not in (None, "length"):
        weight = None
    with_data = weight is not None or length is not None
    edge_list = list_edges(G, with_data=with_data) if isinstance(G, nx.Graph) else None

    def is_selected(name: Hashable | None, default: str) -> bool:
        if name != default:  # a non-default name is always read, and raises if absent
            return name is not None
        return edge_list.resolve_attribute(name) is not None if edge_list else name == "weight"

    if is_selected(weight, "weight"):
        arcs = read_arcs(G, weight, "weight", signed=True, edge_list=edge_list)
        if length is not None:
            _reject_distances(
                arcs,
                'Pass length="weight" if they are distances, or length=None if they are weights.',
            )
        return build_weight_graph(G, arcs), False
    if is_selected(length, "length"):
        return _build_length_graph(G, read_arcs(G, length, "length", edge_list=edge_list)), True
    return _build_pattern_graph(G, read_arcs(G, None, "weight", edge_list=edge_list)), False


def _validate_attribute_name(name: Hashable | None, keyword: str) -> None:
    if callable(name) or not isinstance(name, Hashable):
        raise TypeError(f"{keyword} must name an edge attribute or be None, not {name!r}")


def read_arcs(
    G: GraphLike,
    name: Hashable | None,
    keyword: Literal["weight", "length"],
    *,
    signed: bool = False,
    nan_is_missing: bool = False,
    edge_list: EdgeList | None = None,
) -> Arcs:
    """Return the edges with their directions and duplicates, and the values of attribute `name`."""
    _validate_attribute_name(name, keyword)
    if isinstance(G, nx.Graph):
        return read_networkx(G, name, keyword, signed=signed, edge_list=edge_list)
    are_lengths = keyword == "length" and name is not None
    signed = signed or name is None
    arcs = read_matrix(G, signed=signed, are_lengths=are_lengths, nan_is_missing=nan_is_missing)
    if name not in (None, "weight", "length"):
        raise ValueError(
            f"a matrix has no attribute {name!r}. Pass {keyword}={keyword!r} to use its entries, "
            f"or {keyword}=None to count each edge as 1."
        )
    return replace(arcs, attribute=name)


def _build_pattern_graph(G: GraphLike, arcs: Arcs) -> Graph:
    """A zero is an edge in a NetworkX graph, but not in a matrix."""
    selection = slice(None) if isinstance(G, nx.Graph) else arcs.values != 0
    tails = arcs.tails[selection]
    heads = arcs.heads[selection]
    return _build_graph(
        G, arcs, Edges.from_pairs(len(arcs.nodes), tails, heads, np.ones(len(tails)))
    )


def build_weight_graph(G: GraphLike, arcs: Arcs) -> Graph:
    """Merge the `arcs` of `G` as `read_weights` describes."""
    n = len(arcs.nodes)
    tails = arcs.tails
    heads = arcs.heads
    values = (arcs.values != 0).astype(np.float64) if arcs.attribute is None else arcs.values
    with np.errstate(over="ignore", invalid="ignore"):
        if arcs.directed:
            summed_arcs = merge_arcs(n, tails, heads, values, np.add)
            edges = Edges.from_pairs(n, *summed_arcs, np.maximum)
            if (values < 0).any():
                max_values = edges.values
                min_values = Edges.from_pairs(n, *summed_arcs, np.minimum).values
                edges = edges.with_values(
                    max_values * (max_values > -min_values)
                    + min_values * (max_values < -min_values)
                )
        else:
            edges = Edges.from_pairs(n, tails, heads, values, np.add)
    if not np.isfinite(edges.values).all():
        raise ValueError("the sum of parallel edge weights overflows float64; rescale the weights")
    if edges.values.all():
        return _build_graph(G, arcs, edges)
    return _build_graph(
        G, arcs, edges.select_subset(edges.values != 0), _build_pattern_graph(G, arcs).edges
    )


def _build_length_graph(G: GraphLike, arcs: Arcs) -> Graph:
    edges = Edges.from_pairs(len(arcs.nodes), arcs.tails, arcs.heads, arcs.values)
    validate_magnitude(float(edges.values.max(initial=0.0)), "the lengths")
    matches_pattern = isinstance(G, nx.Graph) or edges.values.all()
    return _build_graph(
        G, arcs, edges, None if matches_pattern else _build_pattern_graph(G, arcs).edges
    )


def _build_graph(
    G: GraphLike, arcs: Arcs, edges: Edges, pattern_edges: Edges | None = None
) -> Graph:
    return Graph(
        arcs.nodes, edges, arcs.attribute, G if isinstance(G, nx.Graph) else None, pattern_edges
    )
