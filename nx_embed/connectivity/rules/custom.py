"""Adapts a user-defined rule, which works on node labels and position dicts."""

from collections.abc import Hashable, Iterable

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.rules.rule import Rule
from nx_embed.connectivity.user_rule import Pair, UserRule
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph
from nx_embed.sdp.constraints import Constraints


class CustomRule(Rule):
    def __init__(self, graph: Graph, rule: UserRule) -> None:
        super().__init__(graph.edges)
        self._graph = graph
        self._rule = rule
        self._simple_graph = convert_to_networkx(graph, graph.edges)

    def reconstruct_edges(self, points: Floats) -> Edges:
        pairs = self._rule.connect(self._simple_graph, self._make_position_dict(points))
        u, v = self._convert_pairs_to_rows(
            pairs.edges() if isinstance(pairs, nx.Graph) else pairs, "connect"
        )
        return Edges.from_pairs(self.edges.n, u, v, np.ones(len(u)))

    def find_constraints(self, points: Floats, margin: float, stretch: float = 1.0) -> Constraints:
        comparisons = list(
            self._rule.comparisons(self._simple_graph, self._make_position_dict(points))
        )
        sizes = np.array([(len(near), len(far)) for near, far in comparisons], dtype=np.int64)
        if not sizes.all():
            raise ValueError("each of the rule's comparisons needs a near pair and a far pair")
        sizes = sizes.reshape(-1, 2)
        endpoints = self._convert_pairs_to_rows(
            (pair for near, far in comparisons for pair in (*near, *far)), "comparisons"
        )
        signs = np.repeat(np.tile([-1.0, 1.0], len(sizes)), sizes.ravel())
        indptr = np.concatenate([[0], np.cumsum(sizes.sum(axis=1))])
        constraints = Constraints(indptr, *endpoints, signs, sizes[:, 0].astype(np.float64))
        slacks = constraints.sum_rows(
            constraints.evaluate_terms(points)[0] * np.where(signs < 0, stretch, 1.0)
        )
        return constraints.select_rows(slacks <= margin * constraints.margins)

    def _make_position_dict(self, points: Floats) -> dict[Hashable, Floats]:
        return dict(zip(self._graph.nodes, points.copy(), strict=True))

    def _convert_pairs_to_rows(self, pairs: Iterable[Pair], method: str) -> tuple[Ints, Ints]:
        row_by_node = self._graph.node_to_row
        rows = []
        for pair in pairs:
            try:
                u, v = pair
                rows.append((row_by_node[u], row_by_node[v]))
            except KeyError, TypeError, ValueError:
                raise ValueError(
                    f"the rule's {method}() gave {pair!r}, which is not a pair of the graph's nodes"
                ) from None
        first, second = np.array(rows, dtype=np.int64).reshape(-1, 2).T.copy()
        return first, second


def convert_to_networkx(graph: Graph, edges: Edges) -> nx.Graph:
    """Return a NetworkX graph with the nodes and node data of `graph`, and the given `edges`."""
    G = nx.Graph()
    G.add_nodes_from(graph.nodes if graph.source is None else graph.source.nodes(data=True))
    endpoints = (map(graph.nodes.__getitem__, rows.tolist()) for rows in (edges.u, edges.v))
    G.add_edges_from(zip(*endpoints, strict=True))
    return G
