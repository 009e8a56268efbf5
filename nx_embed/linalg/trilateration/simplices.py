"""Builds a layout by placing each point at its exact distances from an already placed face."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Adjacency, Edges
from nx_embed.linalg.trilateration.placement_order import compute_placement_order
from nx_embed.linalg.trilateration.point import compute_distance, trilaterate_point
from nx_embed.neighbors.neighborhoods import get_edge_length
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress

_MAX_NEIGHBORS = 12  # the nearest placed neighbors supply candidate faces and extra anchors
_ESTIMATE_WEIGHT = 1e-8  # weight of an anchor whose distance is only estimated
_GUIDE_WEIGHT = 10.0  # weight of the distance to the guide position; a neighbor's error has 1


class _PlacementState(NamedTuple):
    simplices: Ints  # each node and its face
    frame: Ints  # the nodes that introduced a new axis
    face_distances: Floats  # each node's distances to its face
    points: Floats


def build_simplex_layout(
    edges: Edges, dim: int, vectors: Floats, *, exact_distances: bool, guide: Floats | None = None
) -> tuple[Floats, Edges]:
    """Return the coordinates, and the pairs whose distances they are meant to preserve.

    Unless `exact_distances`, distances between `vectors` are only estimates, and only edge lengths
    are preserved. If a node has several valid positions, its distances to other nodes select one,
    or else the `guide` layout does.
    """
    n = edges.n
    dim = min(dim, edges.n - 1)
    order = compute_placement_order(edges, dim + 3)
    guide = vectors[:0] if guide is None else guide
    vectors, guide = (np.require(rows, np.float64, ["C", "W"]) for rows in (vectors, guide))
    points = np.zeros((n, dim))
    face_distances = np.zeros((n, dim))
    simplices = np.full((n, dim + 1), -1, np.int32)
    frame = np.full(dim + 1, order[0], np.int32)
    simplices[order[0], 0] = order[0]
    if len(guide):
        guide = np.pad(guide, [(0, 0), (0, dim - guide.shape[1])])
        points[order[0]] = guide[order[0]]
    cost_per_node = (
        _MAX_NEIGHBORS * (dim + 1) * (2 * vectors.shape[1] + dim * dim * (4 * dim + _MAX_NEIGHBORS))
    )
    batch_size = 1 + 100_000_000 // cost_per_node
    state = _PlacementState(simplices, frame, face_distances, points)
    for start in track_progress(range(1, n, batch_size), "placing"):
        _place_nodes(
            start,
            min(start + batch_size, n),
            order,
            edges.adjacency,
            vectors,
            exact_distances,
            guide,
            state,
        )
    nodes, vertices = np.nonzero(simplices[:, 1:] >= 0)
    return points, Edges.from_pairs(
        n, nodes, simplices[nodes, 1 + vertices], face_distances[nodes, vertices]
    )


@kernel
def _place_nodes(
    begin_index: int,
    end_index: int,
    order: Ints,
    adjacency: Adjacency,
    vectors: Floats,
    exact_distances: bool,
    guide: Floats,
    state: _PlacementState,
) -> None:
    """Try each node on every face of its neighbors' simplices, and keep the lowest error."""
    (indptr, indices, lengths) = adjacency
    (simplices, frame, face_distances, points) = state
    dim = points.shape[1]
    neighbors = np.empty(_MAX_NEIGHBORS + 1, np.int32)
    neighbor_lengths = np.empty(_MAX_NEIGHBORS + 1)
    vertices = np.empty(dim + 2, np.int32)
    vertex_distances = np.empty(dim + 2)
    best_position = np.empty(dim)
    # The face ends at index `dim`. Extra anchors follow: neighbors, the frame, and the face's
    # simplex.
    anchors = np.empty(3 * dim + 2 + _MAX_NEIGHBORS, np.int32)
    distances = np.empty(len(anchors))
    weights = np.empty(len(anchors))
    for order_index in range(begin_index, end_index):
        node = order[order_index]
        neighbor_count = 0
        for slot in range(indptr[node], indptr[node + 1]):
            if simplices[indices[slot], 0] >= 0:
                neighbor_count = _insert_sorted(
                    neighbors, neighbor_lengths, neighbor_count, indices[slot], lengths[slot]
                )
        for i in range(neighbor_count + 2 * dim + 2):
            weights[dim + i] = 1.0 if exact_distances or i < neighbor_count else _ESTIMATE_WEIGHT
            if i <= neighbor_count + dim:
                anchor = anchors[dim + i] = (
                    neighbors[i] if i < neighbor_count else frame[i - neighbor_count]
                )
                use_edge_length = i < neighbor_count and not exact_distances
                distances[dim + i] = (
                    neighbor_lengths[i]
                    if use_edge_length
                    else compute_distance(vectors, node, anchor)
                )
        end = 2 * dim + neighbor_count + 1
        best_face_size = 1
        best_error = np.inf
        new_axis = -1
        for candidate in range(neighbor_count + 1):
            if candidate == neighbor_count and best_face_size == dim:
                break
            # Until the first simplex is complete, no other has enough vertices.
            owner = (
                neighbors[candidate]
                if candidate < neighbor_count
                else order[min(order_index - 1, dim)]
            )
            vertex_count = 0
            for i in range(dim + 1):
                vertex = simplices[owner, i]
                anchors[end + i] = vertex if vertex >= 0 else owner
                vertex_distance = distances[end + i] = compute_distance(
                    vectors, node, anchors[end + i]
                )
                if not exact_distances:
                    vertex_distance = get_edge_length(
                        indptr, indices, lengths, node, anchors[end + i]
                    )
                if vertex >= 0 and vertex_distance < np.inf:
                    vertex_count = _insert_sorted(
                        vertices, vertex_distances, vertex_count, vertex, vertex_distance
                    )
            face_size = min(vertex_count, dim)
            # Above three dimensions there are too many faces: drop only the farthest vertices.
            for dropped in range(
                max(vertex_count - 4, 0) if vertex_count > dim else vertex_count,
                max(vertex_count, face_size + 1),
            ):
                if face_size < best_face_size:
                    break
                begin = dim - face_size
                for i in range(face_size):
                    anchors[begin + i] = vertices[i + (i >= dropped)]
                    distances[begin + i] = vertex_distances[i + (i >= dropped)]
                active_anchors = anchors[begin : dim if len(guide) else end + dim + 1]
                axis = trilaterate_point(
                    points,
                    node,
                    active_anchors,
                    distances[begin:],
                    weights[begin:],
                    face_size,
                    guide,
                )
                error = 0.0
                for i in range(dim, dim + neighbor_count):
                    error += (compute_distance(points, node, anchors[i]) - distances[i]) ** 2
                for i in range(dim if len(guide) else 0):
                    error += _GUIDE_WEIGHT * (points[node, i] - guide[node, i]) ** 2
                if face_size > best_face_size or error < best_error:
                    best_face_size = face_size
                    best_error = error
                    new_axis = axis
                    for i in range(dim):
                        best_position[i] = points[node, i]
                    for i in range(face_size):
                        simplices[node, 1 + i] = anchors[begin + i]
                        face_distances[node, i] = distances[begin + i]
        simplices[node, 0] = node
        for i in range(dim):
            points[node, i] = best_position[i]
        if new_axis >= 0 and frame[new_axis] == order[0]:
            frame[new_axis] = node


@kernel
def _insert_sorted(nodes: Ints, keys: Floats, count: int, node: int, key: float) -> int:
    """Insert into a sorted array whose last slot is scratch space. Return the new count."""
    index = count
    while index and keys[index - 1] > key:
        nodes[index], keys[index] = nodes[index - 1], keys[index - 1]
        index -= 1
    nodes[index] = node
    keys[index] = key
    return min(count + 1, len(nodes) - 1)
