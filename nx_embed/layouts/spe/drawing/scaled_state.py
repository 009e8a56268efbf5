"""Converts the caller's positions to the scale that the stages work at."""

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.adjacency import compute_edge_ranks
from nx_embed.layouts.spe.drawing.constraints.groups import add_group_constraint
from nx_embed.layouts.spe.drawing.stages.pivot_mds import initialize_state
from nx_embed.layouts.spe.drawing.stages.sequence import revise_preset
from nx_embed.layouts.spe.drawing.state import LayoutState
from nx_embed.linalg.procrustes import SimilarityTransform


def create_scaled_state(
    edges: Edges, points: Floats, fixed_mask: Bools, rng: np.random.Generator, groups: Ints | None
) -> tuple[LayoutState, SimilarityTransform]:
    """Return a state with `points` at the stages' scale, and the inverse transform."""
    center = points.mean(axis=0)
    dim = points.shape[1]
    state = initialize_state(edges, dim, rng)
    config = state.config.warm_start
    if groups is not None:
        state, regions = add_group_constraint(revise_preset(state), groups)
    labels = edges.component_labels
    # Drop stress terms between components, so that each keeps its position.
    state.pivots.distances[labels[:, None] != labels[state.pivots.nodes]] = 0
    rms_radius = float(np.sqrt(points.var(axis=0).sum()))
    lengths = measure_strongest_edges(edges, points)
    factor = rms_radius / state.rms_radius or 1.0
    if groups is not None:
        factor = regions.estimate_length_unit(points) or factor
    elif lengths.any():  # distant dense clusters need a larger scale than a uniform drawing
        median_length = float(np.median(lengths[lengths > 0]))
        factor = min(
            factor, config.edge_length_divisor * median_length / state.config.min_edge_length
        )
    jitter = config.jitter * rng.standard_normal(points.shape) * ~fixed_mask
    state = state.with_points((points - center) / factor + jitter)
    state.free_mask[:, :dim] = ~fixed_mask
    state = state.with_radius(0.0 if fixed_mask.any() else rms_radius / factor)
    return state, SimilarityTransform(np.zeros(dim), np.eye(dim), factor, center)


def measure_strongest_edges(edges: Edges, points: Floats) -> Floats:
    """Return the drawn lengths of each node's strongest edges with both ends known."""
    positive_edges = edges.select_subset(edges.values > 0)
    if not positive_edges.is_uniform:
        positive_edges = positive_edges.select_subset(compute_edge_ranks(positive_edges) == 0)
    lengths = positive_edges.compute_lengths(points)
    return lengths[~np.isnan(lengths)]
