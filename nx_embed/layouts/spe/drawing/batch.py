"""Draws many small components at once. One by one, each would cost milliseconds of overhead."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from nx_embed.arrays import Floats, Ints
from nx_embed.driver import Component, Solution
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.twins import find_twin_classes
from nx_embed.layouts.spe.drawing.adjacency import build_ranked_adjacency
from nx_embed.layouts.spe.drawing.config import BATCH_CONFIG
from nx_embed.layouts.spe.drawing.constraints.anchors import Anchors
from nx_embed.layouts.spe.drawing.spatial.geometry import convert_to_complex, count_edge_crossings
from nx_embed.layouts.spe.drawing.stages.pivot_mds import create_state
from nx_embed.layouts.spe.drawing.stages.soft_recall import maximize_soft_recall
from nx_embed.linalg.classical_mds import Landmarks
from nx_embed.neighbors.ranking import find_degree_neighbors


def draw_small_components(components: list[Component]) -> dict[int, Solution]:
    """Return the solutions, by index, of the small unsigned `components` if there are many."""
    max_size = BATCH_CONFIG.search.small_component_limits[0]
    indices = [
        index
        for index, component in enumerate(components)
        if component.edges.n < max_size and component.edges.values.min() > 0
    ]
    if len(indices) < BATCH_CONFIG.batch.min_component_count:
        return {}
    graphs = [components[index].edges for index in indices]
    points, radii = _draw_union(graphs, components[0].dim, components[indices[0]].rng)
    solutions = {}
    for index, edges, drawing, neighbor_radii in zip(indices, graphs, points, radii, strict=True):
        is_tree_2d = len(edges) == edges.n - 1 > 2 and drawing.shape[1] == 2
        if is_tree_2d and count_edge_crossings(edges, convert_to_complex(drawing)).any():
            continue
        solutions[index] = Solution(drawing, neighbor_radii=neighbor_radii)
    return solutions


def _draw_union(
    graphs: list[Edges], dim: int, rng: np.random.Generator
) -> tuple[list[Floats], list[Floats]]:
    """Return each graph's positions, and its nodes' distances to their degree-th nearest point."""
    config = BATCH_CONFIG.batch
    sizes = np.array([edges.n for edges in graphs])
    starts = np.cumsum(sizes) - sizes
    n = int(sizes.sum())
    edge_starts = np.repeat(starts, [len(edges) for edges in graphs]).astype(np.int32)
    union = Edges(
        n,
        np.concatenate([edges.u for edges in graphs]) + edge_starts,
        np.concatenate([edges.v for edges in graphs]) + edge_starts,
        np.concatenate([edges.values for edges in graphs]),
    )
    adjacency, path_edges = build_ranked_adjacency(union, BATCH_CONFIG)
    points = _minimize_component_stress(path_edges, starts, sizes, dim, rng)

    no_pivots = Landmarks(np.zeros(1, int), np.zeros((1, n)), np.zeros(n, int))
    state = create_state(BATCH_CONFIG, adjacency, find_twin_classes(union), no_pivots, dim)
    state = state.with_points(points).with_radius(0.0)
    # Each component gets a grid cell in the first two axes, which a 1D state has too.
    cells = np.divmod(np.repeat(np.arange(len(graphs)), sizes), int(np.sqrt(len(graphs))))
    offsets = np.zeros(state.points.shape)
    offsets[:, :2] = np.column_stack(cells) * config.cell_size * (np.abs(points).max() + 1)
    state.points[:] += offsets
    anchors = Anchors(state.get_positions(), config.anchor_force, config.anchor_transition_distance)
    step_count = state.get_step_count(BATCH_CONFIG.soft_recall.step_counts)
    maximize_soft_recall(state.add_constraint(anchors), step_count)

    radii = find_degree_neighbors(union, state.points.astype(float)).radii
    points = (state.points - offsets)[:, :dim]
    return np.split(points, starts[1:]), np.split(radii, starts[1:])


def _minimize_component_stress(
    path_edges: Edges, starts: Ints, sizes: Ints, dim: int, rng: np.random.Generator
) -> Floats:
    """Return each component's stress layout, centered at the origin."""
    matrix = path_edges.to_sparse()
    # Column k is each node's distance to the k-th node of its own component.
    distances = np.column_stack(
        [dijkstra(matrix, indices=starts[sizes > k] + k, min_only=True) for k in range(sizes.max())]
    )
    points = np.empty((path_edges.n, dim))
    for size in np.unique(sizes):
        rows = starts[sizes == size, None] + np.arange(size)
        points[rows] = _run_majorization(distances[rows, :size], dim, rng)
    return points


def _run_majorization(targets: Floats, dim: int, rng: np.random.Generator) -> Floats:
    """Run classical MDS and then stress majorization on a stack of distance matrices."""
    config = BATCH_CONFIG.batch
    identity = np.eye(targets.shape[1])
    centering = identity - 1 / len(identity)
    eigenvalues, eigenvectors = np.linalg.eigh(-0.5 * centering @ targets**2 @ centering)
    axes = (eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))[:, None])[..., ::-1][..., :dim]
    points = config.jitter * rng.standard_normal((*targets.shape[:2], dim))
    points[..., : axes.shape[2]] += axes
    weights = (1 - identity) / (targets + identity) ** 2
    laplacians = identity * weights.sum(axis=2, keepdims=True) - weights
    inverses = np.linalg.inv(laplacians + 1 / len(identity))
    for _ in range(config.stress_steps):
        squares = sum((axis[:, None] - axis[..., None]) ** 2 for axis in np.moveaxis(points, 2, 0))
        ratios = weights * targets / np.sqrt(squares + 1e-12)
        points = inverses @ (ratios.sum(axis=2, keepdims=True) * points - ratios @ points)
    return points
