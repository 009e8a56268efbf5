"""Initialization: classical MDS of the path lengths from a few pivots."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.twins import find_twin_classes
from nx_embed.layouts.spe.drawing.adjacency import RankedAdjacency, build_ranked_adjacency
from nx_embed.layouts.spe.drawing.candidates.lattice import is_mesh
from nx_embed.layouts.spe.drawing.config import (
    DEFAULT_CONFIG,
    MESH_CONFIG,
    DrawingConfig,
    Preset,
)
from nx_embed.layouts.spe.drawing.constraints.negative_edges import NegativeEdgeRepulsion
from nx_embed.layouts.spe.drawing.state import (
    LayoutState,
    Pivots,
    compute_grid_side,
    interpolate_budget,
)
from nx_embed.linalg.classical_mds import Landmarks
from nx_embed.paths import compute_path_lengths

_BATCH_SIZE = 8  # rows of distances in double precision at a time


def initialize_state(edges: Edges, dim: int, rng: np.random.Generator) -> LayoutState:
    """Return the initial state for signed weights, with points in units of path length."""
    config = DEFAULT_CONFIG
    is_signed = edges.values.min(initial=0) < 0
    adjacency, path_edges = build_ranked_adjacency(
        edges.select_subset(edges.values > 0) if is_signed else edges, config
    )
    pivot_count = interpolate_budget(config.pivot_stress.pivot_counts, edges.n, config)
    if is_mesh(path_edges, rng, config.mesh):
        config = MESH_CONFIG
    elif is_signed:
        path_edges = _add_negative_edges(
            path_edges, edges.select_subset(edges.values < 0), rng, config
        )
    if config.preset is Preset.MESH and edges.n > pivot_count:
        landmarks = _select_spread_landmarks(path_edges, pivot_count, rng)
    else:  # in a small-world graph, evenly spread pivots would all be peripheral
        nodes = rng.permutation(edges.n)[:pivot_count]
        landmarks = Landmarks(
            nodes, _compute_path_lengths(path_edges, nodes), np.arange(edges.n) % len(nodes)
        )
    points = landmarks.compute_mds(dim + 2 * (config.preset is Preset.MESH), rng).vectors
    if config.preset is Preset.MESH:
        # In a long strip, a bending axis can have a larger eigenvalue than the transverse axis.
        energies = np.array(
            [((axis[path_edges.u] - axis[path_edges.v]) ** 2).sum() for axis in points.T]
        )
        points = points[
            :,
            np.argsort(energies < config.mesh.min_axis_energy_ratio * energies[0], kind="stable")[
                :dim
            ],
        ]
    state = create_state(config, adjacency, find_twin_classes(edges), landmarks, dim).with_points(
        points
    )
    extent = np.sqrt(points.var(axis=0).sum()) / (
        np.median(path_edges.values) if len(path_edges) else 1
    )
    state = state.with_radius(max(state.rms_radius, config.min_edge_length * float(extent)))
    return state.add_constraint(NegativeEdgeRepulsion(edges, config)) if is_signed else state


def create_state(
    config: DrawingConfig, adjacency: RankedAdjacency, twins: Ints, landmarks: Landmarks, dim: int
) -> LayoutState:
    """Return a state with all points free and at the origin."""
    n = len(twins)
    distances = np.array(landmarks.distances.T, dtype=np.float32, order="C")
    mean_pivot_distance = float(landmarks.distances.min(axis=0).mean())
    smoothing_distance = max(1.0, config.pivot_stress.smoothing * mean_pivot_distance)
    pivots = Pivots(
        landmarks.nodes, distances, (landmarks.masses / n).astype(np.float32), smoothing_distance
    )
    free_mask = np.tile(np.arange(max(dim, 2)) < dim, (n, 1))
    rows = np.arange(n, dtype=np.int32)
    points = np.zeros(free_mask.shape, np.float32)
    radius = config.relative_rms_radius * compute_grid_side(n, dim)
    return LayoutState(config, adjacency, twins, pivots, points, free_mask, rows, dim, radius)


def _add_negative_edges(
    path_edges: Edges, negative_edges: Edges, rng: np.random.Generator, config: DrawingConfig
) -> Edges:
    """Add negative edges as long edges, so opposing clusters are connected but distant."""
    distances = compute_path_lengths(path_edges, rng.permutation(path_edges.n)[: 2 * _BATCH_SIZE])
    finite_distances = distances[np.isfinite(distances) & (distances > 0)]
    negative_length = config.signed.edge_length * (
        finite_distances.mean() if len(finite_distances) else 1.0
    )
    endpoints = np.append(path_edges.u, negative_edges.u), np.append(path_edges.v, negative_edges.v)
    return Edges.from_pairs(
        path_edges.n,
        *endpoints,
        np.append(path_edges.values, np.full(len(negative_edges), negative_length)),
    )


def _select_spread_landmarks(
    path_edges: Edges, pivot_count: int, rng: np.random.Generator
) -> Landmarks:
    """Select spread pivots plus the farthest nodes, which those cannot distinguish."""
    landmarks = Landmarks.sample_from_graph(path_edges, pivot_count, rng)
    farthest_nodes = np.setdiff1d(landmarks.distances.argmax(axis=1), landmarks.nodes)[:_BATCH_SIZE]
    distances = np.concatenate(
        [landmarks.distances, _compute_path_lengths(path_edges, farthest_nodes)], dtype=np.float32
    )
    nodes = np.append(landmarks.nodes, farthest_nodes)
    assignments = landmarks.assignments
    for index in range(len(landmarks.nodes), len(nodes)):
        assignments[distances[index] < distances[assignments, np.arange(path_edges.n)]] = index
    return Landmarks(nodes, distances, assignments)


def _compute_path_lengths(path_edges: Edges, nodes: Ints) -> Floats:
    """Return float32 path lengths from `nodes`. Unreachable nodes get the maximum plus 1."""
    distances = np.empty((len(nodes), path_edges.n), np.float32)
    batch_size = max(_BATCH_SIZE, 1_000_000 // path_edges.n)
    max_distance = 0.0
    for begin in range(0, len(nodes), batch_size):
        batch = distances[begin : begin + batch_size] = compute_path_lengths(
            path_edges, nodes[begin : begin + batch_size]
        )
        max_distance = max(max_distance, float(batch.max(initial=0, where=batch < np.inf)))
    return np.minimum(distances, max_distance + 1, out=distances)
