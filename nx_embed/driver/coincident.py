"""Separates nodes that a method has placed at the same position."""

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges

_COINCIDENCE_TOLERANCE = 1e-9  # relative to the layout width; a solver's rounding error
_MIN_RESOLUTION = 1e-14  # relative to the layout width; the limit of any solver's precision
_MAX_GAP_FRACTION = 0.4  # of the distance to the nearest distinct node, which may also move
_MAX_SEARCH_DIM = 8
_MAX_SPACING = 0.35  # between separated nodes, relative to a uniform grid over the layout
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
# Irregular offsets keep round coordinates off cell boundaries. A group on a boundary of one grid is
# inside a cell of the next.
_GRID_OFFSETS = 0.382, 0.715, 0.049


def separate_coincident(
    edges: Edges,
    points: Floats,
    max_displacement: float = np.inf,
    *,
    resolution: float = np.inf,
    min_radius: float = 0.0,
) -> Floats:
    """Move coincident points onto a small Fermat spiral, each by at most `max_displacement`.

    Points farther apart than `resolution` do not coincide. A point moves less than half the
    distance to the nearest distinct point, or up to `min_radius` if that is larger. Points joined
    by zero-length edges move together.
    """
    if not edges.values.all():
        merged_labels = edges.select_subset(edges.values == 0).component_labels
        first_rows = np.unique(merged_labels, return_index=True)[1]
        merged_edges = Edges.from_pairs(
            len(first_rows), merged_labels[edges.u], merged_labels[edges.v], edges.values
        )
        separated_points = separate_coincident(
            merged_edges,
            points[first_rows],
            max_displacement,
            resolution=resolution,
            min_radius=min_radius,
        )
        return points + (separated_points - points[first_rows])[merged_labels]
    n, dim = points.shape
    width = float(np.ptp(np.asfortranarray(points), axis=0).max()) if n else 0.0
    if width == 0:
        return points
    cell_size = max(min(_COINCIDENCE_TOLERANCE * width, resolution), _MIN_RESOLUTION * width)
    representatives = _find_representatives(points, cell_size, np.zeros(n, dtype=np.int64))
    if np.array_equal(representatives, np.arange(n)):
        return points
    unique_rows, group_labels, counts = np.unique(
        representatives, return_inverse=True, return_counts=True
    )
    members = np.argsort(group_labels, kind="stable")
    starts = np.cumsum(counts) - counts
    ranks = np.empty(n)
    ranks[members] = np.arange(n) - np.repeat(starts, counts)
    offsets = _compute_spiral_offsets(ranks, counts[group_labels], min(dim, 2))
    if dim > 1 and (counts == 2).any():
        pairs = members[starts[counts == 2] + [[0], [1]]]
        offsets[pairs[0]] = _compute_pair_normals(edges, points / width, *pairs) / 2
        offsets[pairs[1]] = -offsets[pairs[0]]
    coincident_groups = np.flatnonzero(counts > 1)
    spacings = np.zeros(len(unique_rows))
    radii = np.maximum.reduceat(np.linalg.norm(offsets, axis=1)[members], starts)[coincident_groups]
    max_radii = np.maximum(
        _MAX_GAP_FRACTION
        * width
        * _bound_nearest_distances((points[unique_rows] - points[0]) / width, coincident_groups),
        min_radius,
    )
    spacings[coincident_groups] = np.minimum(
        np.minimum(max_radii, max_displacement) / radii,
        _MAX_SPACING * width / n ** (1 / min(dim, 2)),
    )
    result = points.copy()
    result[:, :2] += offsets * spacings[group_labels, None]
    return result


def _bound_nearest_distances(points: Floats, rows: Ints) -> Floats:
    """Return a lower bound on the distance from each of `rows` to the nearest other point."""
    from scipy.spatial import KDTree

    if points.shape[1] > _MAX_SEARCH_DIM:  # a k-d tree is slow; projecting only shrinks distances
        projection = np.random.default_rng(0).normal(size=(points.shape[1], _MAX_SEARCH_DIM))
        points = points @ np.linalg.qr(projection)[0]
    return KDTree(points, balanced_tree=False).query(points[rows], [2])[0][:, 0]


def snap_coincident(points: Floats, cell_size: float, classes: Ints | int = 0) -> Floats:
    """Snap points of the same class that differ only by solver error to one position."""
    return points[
        _find_representatives(points, cell_size, classes + np.zeros(len(points), dtype=np.int64))
    ]


def _find_representatives(points: Floats, cell_size: float, classes: Ints) -> Ints:
    """Return for each point the first point of its class in its cell, over several offset grids."""
    representatives = np.arange(len(points))
    projection = points[:, 0] + 0.618 * points[:, -1]  # oblique, so lattice rows project apart
    order = np.argsort(projection)
    close_indices = np.flatnonzero(np.diff(projection[order]) < 2 * cell_size)
    if not len(close_indices):
        return representatives
    rows = np.flatnonzero(np.bincount(np.append(order[close_indices], order[close_indices + 1])))
    # a hash; overflow is intended
    hash_multipliers = np.cumprod(np.full(points.shape[1], 0x5851F42D4C957F2D))
    for offset in _GRID_OFFSETS:
        cells = np.floor((points[representatives[rows]] - points[0]) / cell_size + offset).astype(
            np.int64
        )
        keys = cells @ hash_multipliers + classes[rows]
        _, first_indices, group_labels = np.unique(keys, return_index=True, return_inverse=True)
        representatives[rows] = representatives[rows[first_indices[group_labels]]]
    return representatives


def _compute_spiral_offsets(ranks: Floats, group_sizes: Ints, dim: int) -> Floats:
    """Return each point's offset from its rank and group size, at a spacing of about 1."""
    if dim == 1:
        return (ranks - (group_sizes - 1) / 2)[:, None]
    ring_mask = group_sizes <= 6
    angle = np.where(ring_mask, 2 * np.pi * ranks / group_sizes, _GOLDEN_ANGLE * ranks) + 0.5
    radius = np.where(
        ring_mask, 0.5 / np.sin(np.pi / np.maximum(group_sizes, 2)), 0.65 * np.sqrt(ranks + 0.5)
    )
    return np.column_stack([np.cos(angle), np.sin(angle)]) * (radius * (group_sizes > 1))[:, None]


def _compute_pair_normals(edges: Edges, points: Floats, first: Ints, second: Ints) -> Floats:
    """Return the direction, normal to its edges, in which each pair's `first` node moves.

    Adjacent pairs are oriented consistently, so that a collapsed ladder graph separates without
    crossings.
    """
    n = edges.n
    partner = np.arange(edges.n)
    partner[first] = second
    partner[second] = first
    complex_points = points[:, 0] + 1j * points[:, 1]
    # squaring removes the edge orientation
    squared_directions = (complex_points[edges.v] - complex_points[edges.u]) ** 2
    squared_directions /= np.abs(squared_directions) + 1e-12
    axes = edges.sum_per_node(
        squared_directions.real, squared_directions.real
    ) + 1j * edges.sum_per_node(squared_directions.imag, squared_directions.imag)
    normals = 1j * np.exp(0.5j * np.angle(axes + axes[partner] + 1e-3j))
    # Constraint graph: node i means "i moves along its normal", and its partner the negation.
    u, v = edges.u, edges.v
    between_pairs_mask = (partner[u] != u) & (partner[v] != v) & (partner[u] != v)
    same_side_nodes = np.where((normals[u] * normals[v].conj()).real > 0, v, partner[v])[
        between_pairs_mask
    ]
    endpoints = (
        np.append(u[between_pairs_mask], partner[u[between_pairs_mask]]),
        np.append(same_side_nodes, partner[same_side_nodes]),
    )
    side_labels = Edges.from_pairs(n, *endpoints, np.ones(len(endpoints[0]))).component_labels
    directions = np.where(
        side_labels[first] <= side_labels[second], normals[first], -normals[first]
    )
    return np.column_stack([directions.real, directions.imag])
