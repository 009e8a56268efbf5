"""Inserts new nodes into an existing drawing by a direct search for the best recall.

In a small-world graph, the mean of a node's neighbors is often near none of them. So candidate
positions are sampled around each neighbor, and scored against the points nearby.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.spatial.grid import (
    UniformGrid,
    insert_point,
    query_nearest,
    remove_point,
)
from nx_embed.layouts.spe.drawing.state import compute_min_spacing
from nx_embed.runtime.compilation import fast_kernel, kernel
from nx_embed.runtime.progress import track_progress

if TYPE_CHECKING:
    from nx_embed.layouts.spe.drawing.config import DrawingConfig

_MAX_ANCHORS = 16  # neighbors around which positions are sampled
_TRIALS_PER_NEIGHBOR = 32  # for each neighbor near an anchor; as many again refine the best
_MAX_LOCAL_POINTS = 96  # points against which a position is scored
_OVERLAP_PENALTY = 10.0
_NOISE_SAMPLES = 1021  # precomputed random offsets, used cyclically
# Rows of the local point table, after the coordinate rows.
_WEIGHT_ROW, _RADIUS_ROW, _RECALL_ROW, _DISTANCE_ROW = range(-4, 0)


class _InsertionState(NamedTuple):
    """`edge_length` is a typical short edge; `min_spacing` is the least visible distance."""

    indptr: Ints
    indices: Ints
    weights: Floats
    points: Floats
    squared_radii: Floats  # to each node's degree-th nearest point; negative until computed
    neighbor_weights: Floats  # of each node, for the node being placed
    recall_weights: Floats  # score change when a node gains or loses one neighbor
    noise: Floats
    edge_length: float
    min_spacing: float


def insert_nodes(
    edges: Edges,
    initial_positions: Floats,
    default_edge_length: float,
    rng: np.random.Generator,
    config: DrawingConfig,
) -> Floats:
    """Fill the NaN rows of `initial_positions` for a connected graph.

    `default_edge_length` sets the scale if no edge has both endpoints placed.
    """
    known_mask = ~np.isnan(initial_positions[:, 0])
    (n, dim) = initial_positions.shape
    lengths = edges.compute_lengths(initial_positions)
    edge_length = (
        float(np.quantile(lengths[lengths > 0], config.insertion.edge_length_quantile))
        if (lengths > 0).any()
        else default_edge_length
    )
    low, high = np.quantile(initial_positions[known_mask], config.insertion.width_quantiles, axis=0)
    width = max(float((high - low).max()), edge_length)
    cells_per_axis = 1 + int(np.sqrt(n / 2))
    min_spacing = min(
        compute_min_spacing(n, dim, width, config), config.max_spacing_fraction * edge_length
    )
    cell_size = width / cells_per_axis
    points = (initial_positions - low) / cell_size
    noise = rng.standard_normal((_NOISE_SAMPLES, dim)) / np.sqrt(dim)
    recall_weights = (
        np.where(
            known_mask, config.insertion.existing_node_weight, config.insertion.new_node_weight
        )
        / edges.degrees
    )
    indptr, indices, weights = edges.adjacency
    state = _InsertionState(
        indptr,
        indices,
        np.maximum(weights / abs(weights).max(), 1e-9),  # negative edges only guide the search
        points,
        np.full(n, -1.0),
        np.zeros(n),
        recall_weights,
        noise,
        edge_length / cell_size,
        min_spacing / cell_size,
    )
    grid = UniformGrid.create_empty(cells_per_axis, n)
    order = _initialize_grid(state, grid)
    schedule = np.concatenate([order, order])  # in the second pass, all other nodes are placed
    for batch_start in track_progress(range(0, len(schedule), 200), "inserting nodes"):
        _place_nodes(state, grid, schedule[batch_start : batch_start + 200], batch_start)
    return np.where(known_mask[:, None], initial_positions, points * cell_size + low)


@kernel
def _initialize_grid(state: _InsertionState, grid: UniformGrid) -> Ints:
    """Insert the placed nodes into `grid`, and return the others in breadth-first order."""
    queue = np.empty(len(state.squared_radii), np.int64)
    visited = np.zeros(len(state.squared_radii), np.int32)
    size = 0
    for node in range(len(queue)):
        if not np.isnan(state.points[node, 0]):
            insert_point(grid, state.points, node)
            queue[size], visited[node], size = node, 1, size + 1
    known_count = size
    for head in range(len(queue)):
        for slot in range(state.indptr[queue[head]], state.indptr[queue[head] + 1]):
            other = state.indices[slot]
            if not visited[other]:
                queue[size], visited[other], size = other, 1, size + 1
    return queue[known_count:]


@kernel
def _place_nodes(state: _InsertionState, grid: UniformGrid, nodes: Ints, noise_index: int) -> None:
    points = state.points
    dim = state.points.shape[1]
    anchors = np.empty_like(grid.next_indices)
    center = np.empty(dim)
    best_point = np.empty(dim)
    for node in nodes:
        is_placed = not np.isnan(points[node, 0])
        if is_placed:
            remove_point(grid, points, node)
        degree = 0
        total_weight = 0.0
        for slot in range(state.indptr[node], state.indptr[node + 1]):
            if not np.isnan(points[state.indices[slot], 0]):
                anchors[degree], degree = state.indices[slot], degree + 1
                state.neighbor_weights[state.indices[slot]] = state.weights[slot]
                total_weight += state.weights[slot]
        for anchor in anchors[:degree]:
            state.neighbor_weights[anchor] /= total_weight
        best_score = -np.inf
        anchor_count = min(degree, _MAX_ANCHORS)
        if is_placed:
            best_score = _search_position(
                state, grid, points[node], degree, noise_index, best_score, best_point
            )
        for attempt in range(anchor_count + 60):
            if attempt >= anchor_count and best_score > 0:
                break
            # If all nearby positions are occupied, as around a hub, widen the search.
            search_radius = (
                0.0
                if attempt < anchor_count
                else 2 * state.min_spacing * 1.2 ** (attempt - anchor_count)
            )
            anchor = anchors[attempt % anchor_count * degree // anchor_count]
            noise_index = noise_index + 331
            for axis in range(dim):
                center[axis] = (
                    points[anchor, axis]
                    + search_radius * state.noise[noise_index % _NOISE_SAMPLES, axis]
                )
            best_score = _search_position(
                state, grid, center, degree, noise_index, best_score, best_point
            )
            if attempt >= anchor_count + 2 and best_score > -_OVERLAP_PENALTY / 2:
                break
        for axis in range(dim):
            points[node, axis] = best_point[axis]
        for anchor in anchors[:degree]:
            state.neighbor_weights[anchor], state.squared_radii[anchor] = 0.0, -1.0
        state.squared_radii[node] = -1.0
        insert_point(grid, points, node)


@kernel
def _search_position(
    state: _InsertionState,
    grid: UniformGrid,
    center: Floats,
    degree: int,
    noise_index: int,
    best_score: float,
    best_point: Floats,
) -> float:
    """Sample around `center`, update `best_point` on improvement, and return the best score."""
    query_size = min(20 + 2 * degree, _MAX_LOCAL_POINTS)
    dim = len(center)
    local_nodes = np.empty(query_size, np.int32)
    local_degree = 0
    scratch = np.empty(_MAX_LOCAL_POINTS, np.int32)
    squared_distances = np.empty(_MAX_LOCAL_POINTS)
    trial = np.empty(dim)
    local_best = np.empty(dim)
    size = query_nearest(grid, state.points, center, query_size, local_nodes, squared_distances)
    score_bound = 0.0
    query_radius = np.sqrt(squared_distances[size - 1]) if size == query_size else np.inf
    for slot in range(size):
        if state.neighbor_weights[local_nodes[slot]]:
            score_bound += (
                state.neighbor_weights[local_nodes[slot]] + state.recall_weights[local_nodes[slot]]
            )
            local_nodes[local_degree], local_nodes[slot], local_degree = (
                local_nodes[slot],
                local_nodes[local_degree],
                local_degree + 1,
            )
    if score_bound < best_score:
        return best_score
    table = np.empty((dim + 4, size))
    for slot in range(size):
        other = local_nodes[slot]
        if state.squared_radii[other] < 0:
            state.squared_radii[other] = _compute_squared_radius(
                state, grid, other, scratch, squared_distances
            )
        for axis in range(dim):
            table[axis, slot] = state.points[other, axis]
        table[_WEIGHT_ROW, slot], table[_RADIUS_ROW, slot] = (
            state.neighbor_weights[other],
            state.squared_radii[other],
        )
        table[_RECALL_ROW, slot] = state.recall_weights[other]
    search_radius = max(min(0.4 * query_radius, 4 * state.edge_length), 1.5 * state.min_spacing)
    local_score = -np.inf
    trial_count = _TRIALS_PER_NEIGHBOR * min(max(local_degree, 1), 3)
    for attempt in range(2 * trial_count):
        sample = (noise_index + attempt + 1) % _NOISE_SAMPLES
        refine_progress = attempt / trial_count - 1
        step_size = search_radius * (
            0.3 * 0.1**refine_progress if refine_progress >= 0 else 0.25 * (1 + attempt % 4)
        )
        partner = attempt // 4 % max(local_degree, 1)
        squared_shift = 0.0
        for axis in range(dim):
            base = (
                local_best[axis]
                if refine_progress >= 0
                else (center[axis] + table[axis, partner]) / 2
            )
            trial[axis] = base + step_size * state.noise[sample, axis] if attempt else center[axis]
            squared_shift += (trial[axis] - center[axis]) ** 2
        squared_cutoff = max(query_radius - 0.7 * np.sqrt(squared_shift), 0.0) ** 2
        score = _score_position(
            table, trial, local_degree, degree, squared_cutoff, state.edge_length, state.min_spacing
        )
        # a point beyond the query radius may overlap
        if np.sqrt(squared_shift) + state.min_spacing > query_radius:
            score -= 3 * _OVERLAP_PENALTY
        if score > local_score:
            local_score = score
            for axis in range(dim):
                local_best[axis] = trial[axis]
    if local_score > best_score:
        for axis in range(dim):
            best_point[axis] = local_best[axis]
    return max(local_score, best_score)


@kernel
def _compute_squared_radius(
    state: _InsertionState, grid: UniformGrid, node: int, neighbors: Ints, squared_distances: Floats
) -> float:
    """Return the squared distance to a node's degree-th nearest point, or 0 for a hub."""
    degree = state.indptr[node + 1] - state.indptr[node]
    if degree > 16:
        return 0.0
    query_size = 1
    for other in state.indices[state.indptr[node] : state.indptr[node + 1]]:
        query_size += not np.isnan(state.points[other, 0])
    return squared_distances[
        query_nearest(
            grid, state.points, state.points[node], query_size, neighbors, squared_distances
        )
        - 1
    ]


@fast_kernel
def _score_position(
    table: Floats,
    position: Floats,
    local_degree: int,
    degree: int,
    squared_cutoff: float,
    edge_length: float,
    min_spacing: float,
) -> float:
    """Return the recall gain from a new node at `position`, minus a penalty for uneven spacing.

    The first `local_degree` columns of `table` are among the node's `degree` neighbors. Points not
    in `table` are assumed to be at a squared distance above `squared_cutoff`.
    """
    size = table.shape[1]
    distance_row = len(table) + _DISTANCE_ROW
    for slot in range(size):
        table[distance_row, slot] = 1e-30
    for axis in range(len(position)):
        for slot in range(size):
            table[distance_row, slot] += (table[axis, slot] - position[axis]) ** 2
    score = 0.0
    nearest_point = 1e30
    nearest_neighbor = 1e6 * edge_length**2
    energy = 0.0
    for slot in range(size):
        squared_distance = table[distance_row, slot]
        nearest_point = min(nearest_point, squared_distance)
        energy = energy + 1 / squared_distance
        sign = 1.0 if slot < local_degree else -1.0
        score += (
            sign
            * table[_RECALL_ROW, slot]
            * (squared_distance < (1.1 + 0.09 * sign) * table[_RADIUS_ROW, slot])
        )
    for slot in range(local_degree):
        squared_distance = table[distance_row, slot]
        rank = 0
        for non_neighbor in range(size):
            rank += table[distance_row, non_neighbor] < 1.005 * squared_distance
        # Partial credit for a near miss guides the search.
        credit = 1.0 if rank <= degree else 0.15 / (rank - degree)
        score = score + table[_WEIGHT_ROW, slot] * credit * (squared_distance < squared_cutoff)
        nearest_neighbor = min(nearest_neighbor, squared_distance)
    if nearest_point < min_spacing**2:
        score -= _OVERLAP_PENALTY * (2 - nearest_point / min_spacing**2)
    energy = energy * edge_length**2 + nearest_neighbor / edge_length**2
    return score - 0.03 * energy / (energy + 10)
