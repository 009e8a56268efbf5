"""Draws vectors from their neighbor graph, with pivot distances taken from the data."""

from dataclasses import replace

import numpy as np

from nx_embed.arrays import Floats, Ints, Seed
from nx_embed.driver import Component, LayoutOptions, Solution, run_layout
from nx_embed.inputs.edge_weights import invert_lengths
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph
from nx_embed.layouts.spe.drawing.adjacency import build_ranked_adjacency
from nx_embed.layouts.spe.drawing.config import (
    CLUSTER_CONFIG,
    DEFAULT_CONFIG,
    MANIFOLD_CONFIG,
    DrawingConfig,
)
from nx_embed.layouts.spe.drawing.postprocessing import normalize_positions
from nx_embed.layouts.spe.drawing.stages.pivot_mds import create_state
from nx_embed.layouts.spe.drawing.stages.pivot_stress import minimize_pivot_stress
from nx_embed.layouts.spe.drawing.stages.sequence import refine_layout
from nx_embed.layouts.spe.drawing.state import interpolate_budget, interpolate_schedule
from nx_embed.layouts.spe.drawing.vector_distances import (
    Geometry,
    classify_geometry,
    compress_distances,
    compute_direct_distances,
    substitute_path_lengths,
)
from nx_embed.layouts.spe.drawing.vector_outliers import (
    close_outer_gaps,
    mark_outliers,
    place_outliers,
)
from nx_embed.layouts.spe.method import MAX_DRAWING_DIM, Options, SpeSolver
from nx_embed.linalg.classical_mds import Landmarks
from nx_embed.neighbors.ranking import compute_arc_ranks
from nx_embed.neighbors.space import Space
from nx_embed.result import Layout


def compute_vector_layout(
    edges: Edges, space: Space, *, dim: int, seed: Seed, repeated_fraction: float = 0.0
) -> Layout:
    """Return unscaled positions of rows 0..n-1. `edges` holds lengths, which may be 0.

    `repeated_fraction` is the fraction of the data that had a copy before copies were merged.
    """
    graph = Graph(range(edges.n), invert_lengths(edges), "length")
    method = SpeSolver(graph).build_method(None, Options(lengths=True), dim)

    def solve_component(component: Component) -> Solution:
        return Solution(
            _draw_vectors(edges, space, repeated_fraction, component.dim, component.rng)
        )

    if dim <= MAX_DRAWING_DIM and edges.n > 2 and edges.values.any():
        method = replace(method, solve=solve_component, splits_components=False)
    return run_layout(graph, method, LayoutOptions(dim, None, None, seed, None, None))


def _draw_vectors(
    edges: Edges, space: Space, repeated_fraction: float, dim: int, rng: np.random.Generator
) -> Floats:
    """Draw all rows but the outliers, then place those at the boundary."""
    length_unit = float(np.median(edges.values[edges.values > 0]))
    edges = edges.with_values(edges.values / length_unit)
    pivot_count = interpolate_budget(
        CLUSTER_CONFIG.pivot_stress.pivot_counts, edges.n, CLUSTER_CONFIG
    )
    pivots = rng.permutation(edges.n)[:pivot_count]
    distances = compute_direct_distances(space, pivots, length_unit)
    outlier_mask = mark_outliers(edges, distances)
    if not outlier_mask.any():
        return _draw_bulk(edges, pivots, distances, repeated_fraction, dim, rng)
    bulk_indices = np.cumsum(~outlier_mask) - 1
    kept = edges.select_subset(~(outlier_mask[edges.u] | outlier_mask[edges.v]))
    bulk_edges = Edges.from_pairs(
        int(bulk_indices[-1]) + 1, bulk_indices[kept.u], bulk_indices[kept.v], kept.values
    )
    pivot_mask = ~outlier_mask[pivots]
    pivots = pivots[pivot_mask]
    outlier_distances = distances[np.ix_(pivot_mask, outlier_mask)]
    distances = distances[np.ix_(pivot_mask, ~outlier_mask)]
    points = np.empty((edges.n, dim))
    points[~outlier_mask] = _draw_bulk(
        bulk_edges, bulk_indices[pivots], distances, repeated_fraction, dim, rng
    )
    nearest_points = points[pivots[outlier_distances.argmin(axis=0)]]
    points[outlier_mask] = place_outliers(
        points[~outlier_mask], nearest_points, outlier_distances.min(axis=0)
    )
    return points


def _draw_bulk(
    edges: Edges,
    pivots: Ints,
    distances: Floats,
    repeated_fraction: float,
    dim: int,
    rng: np.random.Generator,
) -> Floats:
    """Return positions. Pivot distances keep components arranged as they are in the data."""
    n = edges.n
    geometry, intrinsic_dim = classify_geometry(edges, pivots, distances, rng)
    ordinality = 0.0
    if repeated_fraction and len(edges) and geometry is not Geometry.CLUSTERS:
        # In a few ordinal columns, a row's nearest rows are its copies and the next ones are tied,
        # so only the distances are informative.
        tie_counts = compute_arc_ranks(edges.with_values(edges.values.round(6)))[1]
        ordinality = min(repeated_fraction, float((tie_counts > 1).mean()))
    config = _select_config(edges, geometry, intrinsic_dim, ordinality)
    if geometry is Geometry.MANIFOLD:
        substitute_path_lengths(edges, pivots, distances)
    compress_distances(distances)
    if geometry is Geometry.CLUSTERS:
        distances **= DEFAULT_CONFIG.vectors.distance_exponent
    landmarks = Landmarks(pivots, distances, np.arange(n) % len(pivots))
    adjacency = build_ranked_adjacency(invert_lengths(edges), config)[0]
    state = create_state(config, adjacency, np.arange(n, dtype=np.int32), landmarks, dim)
    smoothing_distance = max(
        state.pivots.smoothing_distance,
        ordinality * DEFAULT_CONFIG.vectors.ordinal_smoothing_distance,
    )
    state = replace(state, pivots=replace(state.pivots, smoothing_distance=smoothing_distance))
    state = state.with_points(landmarks.compute_mds(dim, rng).vectors)
    if (
        geometry is Geometry.MANIFOLD
    ):  # a curve is much longer than the side of a grid of its points
        extent = float(np.sqrt(state.points.var(axis=0).sum()))
        state = state.with_radius(max(state.rms_radius, 2 * config.min_edge_length * extent))
    minimize_pivot_stress(state, rng, state.get_step_count(config.pivot_stress.step_counts))
    return close_outer_gaps(normalize_positions(edges, refine_layout(state, 1.0)))


def _select_config(
    edges: Edges, geometry: Geometry, intrinsic_dim: float, ordinality: float
) -> DrawingConfig:
    """Return the preset for `geometry`, with more weight on distances where neighbors say less."""
    config = MANIFOLD_CONFIG
    if geometry is Geometry.CLUSTERS:
        exponent = np.clip(
            DEFAULT_CONFIG.vectors.kernel_exponent / intrinsic_dim,
            *DEFAULT_CONFIG.vectors.affinity_exponent_range,
        )
        config = CLUSTER_CONFIG._replace(affinity_exponent=float(exponent))
    # Fraction of node pairs in different components.
    disconnected_fraction = float(1 - ((np.bincount(edges.component_labels) / edges.n) ** 2).sum())
    tsne_weight = max(
        config.tsne.stress_weight, disconnected_fraction * config.disconnected_stress_weight
    )
    factor = interpolate_schedule((1.0, DEFAULT_CONFIG.vectors.ordinal_stress_factor), ordinality)
    return config._replace(
        tsne=config.tsne._replace(stress_weight=factor * tsne_weight),
        soft_recall=config.soft_recall._replace(
            stress_weight=factor * config.soft_recall.stress_weight
        ),
    )
