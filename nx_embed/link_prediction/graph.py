"""The input of link prediction: the arcs, and the pairs of nodes that may become one."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from nx_embed.arrays import Bools, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph, GraphLike, read_directed_weights
from nx_embed.inputs.tables import normalize_label


@dataclass(frozen=True)
class LinkGraph:
    """`edges` has the positive weights, without direction. `arcs` is None if undirected.

    Source s may link to target t if ``parts[t] == target_parts[s]`` and ``excluded[s, t]`` is zero.
    """

    edges: Edges
    arcs: Any
    excluded: Any
    parts: Ints
    target_parts: Ints

    @cached_property
    def in_degrees(self) -> Ints:
        if self.arcs is None:
            return self.edges.degrees
        return np.bincount(self.arcs.indices, minlength=self.edges.n)

    @cached_property
    def cycle_odds(self) -> tuple[float, float]:
        """The smoothed odds, at most 1, that an arc is reciprocated, and that it is on a cycle."""
        components = connected_components(self.arcs, connection="strong")[1]
        tails, heads = self.arcs.nonzero()
        counts = (
            self.arcs.multiply(self.arcs.T).sum(),
            (components[tails] == components[heads]).sum(),
        )
        reciprocal, cyclic = (min((count + 1) / (len(tails) - count + 1), 1) for count in counts)
        return float(reciprocal), float(cyclic)

    def hide_edges(self, hidden_mask: Bools) -> tuple[LinkGraph, Any]:
        """Return the graph without the masked `edges`, and the matrix of the removed arcs."""
        hidden = self.edges.select_subset(hidden_mask).to_sparse().astype(bool)
        if self.arcs is not None:
            hidden = hidden.multiply(self.arcs)
        return replace(
            self,
            edges=self.edges.select_subset(~hidden_mask),
            arcs=None if self.arcs is None else self.arcs > hidden,
            excluded=self.excluded > hidden,
        ), hidden


def read_link_graph(G: GraphLike, weight: Hashable | None) -> tuple[Graph, LinkGraph]:
    graph, arcs = read_directed_weights(G, weight)
    n = len(graph.nodes)

    def build_matrix(mask: Bools) -> Any:
        entries = np.ones(mask.sum(), bool), (arcs.tails[mask], arcs.heads[mask])
        matrix = sparse.csr_array(entries, shape=(n, n))
        return matrix if arcs.directed else matrix + matrix.T

    nonzero_mask = arcs.values != 0
    # A NetworkX edge of weight zero is no evidence, but it is not a new edge either.
    excluded = build_matrix(nonzero_mask | (graph.source is not None))
    directed_arcs = build_matrix(nonzero_mask) if arcs.directed else None
    # Weights relative to their geometric mean are independent of the unit, and fit in float32.
    log_weights = np.log(graph.edges.values)
    log_weights -= log_weights.sum() / max(len(log_weights), 1)
    edges = graph.edges.with_values(np.exp(np.clip(log_weights, -14, 14)))
    return graph, LinkGraph(edges, directed_arcs, excluded, *_find_parts(graph))


def _find_parts(graph: Graph) -> tuple[Ints, Ints]:
    """Return each node's part and the part of its targets. A one-mode graph has a single part."""
    edges = graph.pattern
    n = edges.n
    sides = _read_sides(graph.source) if graph.source is not None else np.full(n, -1)
    if len(labeled := np.flatnonzero(sides >= 0)):
        if len(labeled) == n and sides.any():
            return sides, 1 - sides
        # Two adjacent extra nodes join the labeled nodes, so the edges imply the other sides.
        u = np.r_[edges.u, labeled, n]
        v = np.r_[edges.v, n + sides[labeled], n + 1]
        parts, target_parts = _color_components(n + 2, u, v)
        if (parts != target_parts).all():
            return parts[:n], target_parts[:n]
        if sides.max() == 1:
            raise ValueError(
                f"node {graph.nodes[int(sides.argmin())]!r} has no 'bipartite' attribute, and the "
                "graph is not bipartite; set the attribute on every node or on none"
            )
        # A projection of a bipartite graph keeps the attribute, with one value on all nodes.
    parts, target_parts = _color_components(n, edges.u, edges.v)
    if (parts != target_parts).all() and len(edges) > n - len(np.union1d(parts, target_parts)) // 2:
        return parts, target_parts
    return np.zeros(n, np.int32), np.zeros(n, np.int32)


def _read_sides(G: nx.Graph) -> Ints:
    """Return each node's `bipartite` attribute as 0 or 1 in order of appearance, or -1 if none."""
    value_to_side: dict[Hashable, int] = {None: -1}
    label_to_side: dict[Hashable, int] = {"": -1}
    sides = []
    for node, value in G.nodes(data="bipartite"):
        if value not in value_to_side:
            side = label_to_side.setdefault(normalize_label(value), len(label_to_side) - 1)
            if side > 1:
                raise ValueError(
                    f"the 'bipartite' attribute must have two values, but node {node!r} has a "
                    f"third, {value!r}"
                )
            value_to_side[value] = side
        sides.append(value_to_side[value])
    return np.array(sides, dtype=np.int32)


def _color_components(n: int, u: Ints, v: Ints) -> tuple[Ints, Ints]:
    """Return the components of both copies of each node in the bipartite double cover.

    They differ exactly where the node's component is bipartite, and then identify its two sides.
    """
    entries = np.ones(2 * len(u), bool), (np.r_[u, v], np.r_[v, u] + n)
    labels = connected_components(sparse.coo_array(entries, shape=(2 * n, 2 * n)), directed=False)[
        1
    ]
    return labels[:n], labels[n:]
