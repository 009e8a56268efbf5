"""The spanning_tree rule: the graph is the minimum spanning tree of the points."""

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.boruvka import find_connecting_pairs
from nx_embed.connectivity.dendrogram import Dendrogram
from nx_embed.connectivity.rules.rule import Rule, compute_non_neighbor_quota
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph
from nx_embed.neighbors.order import unpack_endpoints
from nx_embed.neighbors.pairs import find_nearest_non_neighbors
from nx_embed.neighbors.ranking import compute_tie_tolerance
from nx_embed.neighbors.vector_space import VectorSpace
from nx_embed.sdp.constraints import Constraints


def require_forest(graph: Graph) -> None:
    edges = graph.edges
    if len(edges) and len(edges) > edges.n - 1 - edges.component_labels.max():
        cycle = nx.find_cycle(nx.Graph(zip(edges.u.tolist(), edges.v.tolist(), strict=True)))
        u, v = (graph.nodes[row] for row in cycle[0])
        raise nx.NetworkXError(
            f'rule="spanning_tree" describes only trees and forests, but the edge {(u, v)!r} '
            'lies on a cycle. Use another rule, such as "knn", or nx.minimum_spanning_tree(G).'
        )


class SpanningTreeRule(Rule):
    def reconstruct_edges(self, points: Floats) -> Edges:
        """Run Kruskal's algorithm until it has as many edges as the target graph."""
        edges = self.edges
        if not len(edges):
            return edges
        u, v, lengths = self._compute_non_edge_forest(points)
        u = np.append(u, edges.u)
        v = np.append(v, edges.v)
        lengths = np.append(lengths, edges.compute_lengths(points) + compute_tie_tolerance(points))
        order = np.argsort(lengths, kind="stable")
        selected = order[
            np.sort(Dendrogram.from_pairs(edges.n, u[order], v[order], None).merge_steps)[
                : len(edges)
            ]
        ]
        return Edges.from_pairs(edges.n, u[selected], v[selected], lengths[selected])

    def find_constraints(self, points: Floats, margin: float, stretch: float = 1.0) -> Constraints:
        """Each non-edge must be longer than the longest edge on the path between its endpoints."""
        edges = self.edges
        squared_lengths = edges.compute_lengths(points) ** 2
        order = np.argsort(squared_lengths, kind="stable")
        dendrogram = Dendrogram.from_pairs(
            edges.n, edges.u[order], edges.v[order], np.append(order, order[-1])
        )
        limits = np.full(edges.n, stretch * squared_lengths.max() + margin)
        quota = compute_non_neighbor_quota(edges.degrees, margin)
        close_non_edges = find_nearest_non_neighbors(*edges.adjacency[:2], points, limits, quota)
        # If any non-edge violates the rule, so does one in the non-edges' minimum spanning forest.
        u, v, lengths = self._compute_non_edge_forest(points)
        u = np.r_[close_non_edges[0], u]
        v = np.r_[close_non_edges[1], v]
        non_edge_squared_lengths = np.r_[close_non_edges[2], lengths**2]
        bottleneck_edges = dendrogram.get_merge_heights(u, v)
        violated_mask = (
            non_edge_squared_lengths <= stretch * squared_lengths[bottleneck_edges] + margin
        )
        violated_edges = bottleneck_edges[violated_mask]
        return Constraints.from_comparisons(
            (edges.u[violated_edges], edges.v[violated_edges]), (u[violated_mask], v[violated_mask])
        )

    def compute_clearance(self, points: Floats) -> tuple[Floats, float | None]:
        max_length = float(self.edges.compute_lengths(points).max())
        return np.full(len(points), max_length), max_length

    def _compute_non_edge_forest(self, points: Floats) -> tuple[Ints, Ints, Floats]:
        pairs = find_connecting_pairs(VectorSpace(points), np.arange(len(points)), self.edges)
        return *unpack_endpoints(pairs), pairs.real
