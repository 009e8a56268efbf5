"""The penalty term that keeps the endpoints of negative edges apart."""

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import DrawingConfig
from nx_embed.neighbors.ranking import compute_arc_ranks


class NegativeEdgeRepulsion:
    """Repels the endpoints of negative edges until they are one drawing diameter apart."""

    def __init__(self, edges: Edges, config: DrawingConfig) -> None:
        negative_edges = edges.select_subset(edges.values < 0)
        unit = float(np.abs(edges.values).max())
        negative_edges = negative_edges.with_values(-negative_edges.values / unit)
        positive_weights = np.maximum(edges.values / unit, 0)
        positive_totals = edges.sum_per_node(positive_weights, positive_weights)
        negative_means = negative_edges.weighted_degrees / np.maximum(negative_edges.degrees, 1)
        positive_means = positive_totals / np.maximum(edges.degrees - negative_edges.degrees, 1)
        weight_ratios = np.divide(
            negative_means, positive_means, out=np.ones(edges.n), where=positive_means > 1e-30
        )
        # A node's total repulsion is its fraction of negative edges, or more if they are heavy.
        factors = negative_edges.degrees / np.maximum(edges.degrees, 1)
        factors *= np.maximum(weight_ratios, 1) ** config.signed.weight_exponent
        node_repulsion = config.signed.force * np.minimum(factors, config.signed.max_force_factor)
        strongest_mask = (
            compute_arc_ranks(negative_edges)[0].reshape(2, -1).min(axis=0)
            < config.max_edges_per_node
        )
        self._negative_edges = negative_edges = negative_edges.select_subset(strongest_mask)
        total_weights = np.maximum(negative_edges.weighted_degrees, 1e-300)
        self._weights = sum(
            negative_edges.values / total_weights[endpoint] * node_repulsion[endpoint]
            for endpoint in (negative_edges.u, negative_edges.v)
        )

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        negative_edges = self._negative_edges
        diameter = 2 * np.sqrt(points.var(axis=0).sum())
        stiffness = self._weights / diameter**2
        repulsions = stiffness * np.maximum(
            diameter / (negative_edges.compute_lengths(points) + 1e-9) - 1, 0
        )
        axis_forces = (
            repulsions * (axis[negative_edges.u] - axis[negative_edges.v]) for axis in points.T
        )
        force = np.column_stack(
            [negative_edges.sum_per_node(edge_forces, -edge_forces) for edge_forces in axis_forces]
        )
        return force, negative_edges.sum_per_node(stiffness, stiffness)
