"""Meshes: graphs with near-uniform degrees and long paths, drawn with uniform edge lengths."""

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges, build_incidence_matrix
from nx_embed.layouts.spe.drawing.config import MeshConfig
from nx_embed.layouts.spe.drawing.spatial.geometry import compute_nearest_distances
from nx_embed.layouts.spe.drawing.state import LayoutState
from nx_embed.neighbors.ranking import compute_mean_recall
from nx_embed.paths import compute_hop_counts
from nx_embed.runtime.progress import track_progress


def has_low_variation(values: Floats, max_variation: float) -> bool:
    """Return whether the coefficient of variation of `values` is below `max_variation`."""
    return bool(values.std() < max_variation * values.mean())


def is_mesh(edges: Edges, rng: np.random.Generator, config: MeshConfig) -> bool:
    """Return whether degrees are near-uniform and paths much longer than in a random graph."""
    degrees = edges.degrees.astype(np.float64)
    if not has_low_variation(degrees, config.max_degree_variation) or edges.component_labels.any():
        return False
    mean_path_length = np.mean(
        [
            compute_hop_counts(edges, node).mean()
            for node in rng.integers(edges.n, size=config.path_source_count)
        ]
    )
    random_path_length = np.log(edges.n) / np.log(max((degrees**2).sum() / degrees.sum(), 2))
    return bool(mean_path_length > config.min_path_ratio * random_path_length)


def is_lattice_candidate(edges: Edges, config: MeshConfig) -> bool:
    """Return whether weights are equal, and degrees are small and near-uniform."""
    degrees = edges.degrees.astype(np.float64)
    is_sparse = (
        degrees.mean() <= config.max_mean_degree and degrees @ degrees < config.max_pair_count
    )
    return (
        edges.is_uniform
        and bool(is_sparse)
        and has_low_variation(degrees, config.max_degree_variation)
    )


def anneal_stress(state: LayoutState, edges: Edges, rng: np.random.Generator) -> Floats:
    """Minimize stress on pivots and pairs within two hops by SGD, which removes twists."""
    from nx_embed.linalg.stress.descent import anneal_positions
    from nx_embed.linalg.stress.sweeps import DistanceRows
    from nx_embed.linalg.stress.terms import Stress

    n = edges.n
    pivots = state.pivots
    config = state.config.mesh
    second_neighbors = _find_second_neighbors(edges)
    endpoints = np.append(edges.u, second_neighbors.u), np.append(edges.v, second_neighbors.v)
    local_pairs = Edges.from_pairs(
        n, *endpoints, np.append(np.ones(len(edges)), second_neighbors.values)
    )
    pivot_distances = np.array(pivots.distances.T, np.float64, order="C")
    masses = n * pivots.weights.astype(float)
    stress = Stress(
        local_pairs,
        2,
        np.ones(n),
        DistanceRows(pivots.nodes, pivot_distances, masses, pivots.smoothing_distance),
    )
    initial_rate, final_rate = config.learning_rate
    rates = np.geomspace(
        initial_rate * pivot_distances.mean() ** 2 / masses.mean(), final_rate, config.epoch_count
    )
    axes = np.ascontiguousarray(state.get_positions().T)
    return anneal_positions(
        stress, axes, np.zeros(axes.shape, bool), rng, rates, np.zeros(len(rates))
    ).T


def find_exact_lattice(edges: Edges, points: Floats, config: MeshConfig) -> Floats | None:
    """Equalize edge lengths. Return the result if exact and well spaced, or else None."""
    if compute_mean_recall(edges, points) < config.min_recall:
        return None
    points = equalize_edge_lengths(edges, points, config)
    is_well_spaced = compute_nearest_distances(points).min() > config.min_lattice_spacing
    return points if is_well_spaced and compute_mean_recall(edges, points) == 1 else None


def equalize_edge_lengths(edges: Edges, points: Floats, config: MeshConfig) -> Floats:
    """Return positions with unit edge lengths and second neighbors as far apart as those allow.

    This is stress majorization on the edges. A decaying outward force straightens long structures.
    """
    from scipy.sparse.linalg import splu

    edge_incidence, pair_incidence = (
        build_incidence_matrix(edges.n, pairs.u, pairs.v, np.ones(len(pairs)))
        for pairs in (edges, _find_second_neighbors(edges))
    )
    laplacian = sparse.csc_array(
        edge_incidence.T @ edge_incidence + 1e-9 * sparse.eye_array(edges.n)
    )
    solve = splu(laplacian, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}).solve
    points = (points - points.mean(axis=0)) / edges.compute_lengths(points).mean()
    tensions = (
        np.geomspace(*config.tension, config.equalization_steps)
        / abs(edge_incidence @ solve(points)).max()
    )
    repulsions = (
        np.geomspace(*config.repulsion, len(tensions))
        * len(edges)
        / max(pair_incidence.shape[0], 1)
    )
    velocity = np.zeros_like(points)
    edge_incidence_t = edge_incidence.T
    pair_incidence_t = pair_incidence.T
    for tension, repulsion in track_progress(
        list(zip(tensions, repulsions, strict=True)), "equalizing edges"
    ):
        edge_vectors = edge_incidence @ points
        pair_vectors = pair_incidence @ points
        force = edge_incidence_t @ (
            edge_vectors / np.sqrt(np.vecdot(edge_vectors, edge_vectors) + 1e-18)[:, None]
        )
        squared_distances = np.vecdot(pair_vectors, pair_vectors) + config.repulsion_softening
        force += pair_incidence_t @ (pair_vectors * (repulsion / squared_distances)[:, None])
        target = solve(force + tension * points)
        velocity = config.equalization_momentum * velocity + target - target.mean(axis=0) - points
        points = points + velocity
    return points


def _find_second_neighbors(edges: Edges) -> Edges:
    matrix = edges.with_values(np.ones(len(edges))).to_sparse()
    paths = sparse.triu(matrix @ matrix - edges.n * matrix, 1)
    u, v = (endpoint[paths.data > 0] for endpoint in paths.coords)
    return Edges.from_pairs(edges.n, u, v, np.full(len(u), 2.0))
