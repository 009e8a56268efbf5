"""Initial positions, which encode the graph's structure beyond each node's own edges."""

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats
from nx_embed.driver.components import split_components
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.embedding.spectrum import estimate_top_eigenpairs, multiply_sparse
from nx_embed.linalg.classical_mds import compute_coarse_embedding
from nx_embed.neighbors.ranking import compute_arc_ranks

DETAIL_AXIS_COUNT = 32  # trailing axes; they receive the noise and most of the displacement
_MIN_EIGENVECTORS = 48
_EIGENVECTORS_PER_AXIS = 1.125
# Relative to the mean degree. Without them, dangling chains have the leading eigenvectors.
_DEGREE_OFFSET = 0.05
_MIN_DEGREE = 0.6
_CHAIN_DEGREE = 0.75  # a node's degree plus its neighbors' mean degree is lower only on a chain
_WALK_LENGTH = 1.0  # an eigenvector is weighted as after this many steps of a lazy random walk,
_RESOLVENT_EXPONENT = 0.1  # and by this power of its relaxation time
_MIN_EIGENGAP = 0.03  # a wider gap separates communities from noise, so the weights drop there
_EIGENGAP_DECAY = 2.5
_HOP_AXIS_COUNT = 16
_HOP_WEIGHT = 0.6
_MAX_HOP_RADIUS = 2.5  # times the median distance from the center; curls up long tails
# in edge lengths
_NOISE_SCALE = 0.25
_FIELD_SCALE = 0.5
# A component below both limits has no global structure that is worth its own eigenvectors.
_MAX_SMALL_COMPONENT_NODES = 100
_MAX_SMALL_COMPONENT_FRACTION = 0.05
_SMALL_COMPONENT_WALK_LENGTH = 6
_MIN_SPHERE_RADIUS = 1.3  # in edge lengths; isolated nodes are then farther apart than neighbors
_SPHERE_AREA_PER_COMPONENT = 50  # relative; makes collisions rare in few dimensions


def compute_structural_coordinates(
    edges: Edges, dim: int, rng: np.random.Generator, occupied_radius: float | None = None
) -> Floats:
    """Return float32 coordinates in units of edge length, with the components around the largest.

    The other components lie in random directions, only as far out as their number requires, so
    that they are not outliers to a clustering or a linear model. If other nodes already surround
    the origin, at a root mean square of `occupied_radius`, all components lie around those.
    """
    labels = edges.component_labels
    sizes = np.bincount(labels)
    points = _embed_components(edges, dim, rng)
    averaging = sparse.csr_array(
        (1 / sizes[labels], (labels, np.arange(edges.n))), dtype=np.float32
    )
    points -= (averaging @ points)[labels]
    radii = np.sqrt(averaging @ np.einsum("ij,ij->i", points, points))
    central_radius = radii[sizes.argmax()] if occupied_radius is None else occupied_radius
    spread = (_SPHERE_AREA_PER_COMPONENT * len(sizes)) ** (1 / max(dim - 1, 1))
    distances = spread * (
        max(central_radius, _MIN_SPHERE_RADIUS)
        + radii * np.sqrt(sizes / max(int(sizes.max()), _MAX_SMALL_COMPONENT_NODES))
    )
    if occupied_radius is None:
        distances[sizes.argmax()] = 0.0
    directions = normalize_rows(rng.standard_normal((len(sizes), dim), np.float32))
    points += (distances[:, None] * directions).astype(np.float32)[labels]
    return points


def add_detail_noise(edges: Edges, points: Floats, rng: np.random.Generator) -> None:
    """Add noise to the trailing axes, in place. Part of it is shared by adjacent nodes.

    That separates nodes which have equal coordinates but no short path between them, and which
    the local impostor search would not find.
    """
    detail_axes = points[:, -DETAIL_AXIS_COUNT:]
    noise = normalize_rows(rng.standard_normal(detail_axes.shape, np.float32))
    field_scale = _FIELD_SCALE * detail_axes.shape[1] / DETAIL_AXIS_COUNT  # it tangles in few axes
    signs = edges.with_values(np.sign(edges.values)).to_sparse()
    detail_axes += _NOISE_SCALE * noise + field_scale * normalize_rows(
        multiply_sparse(signs, noise)
    )


def _embed_components(edges: Edges, dim: int, rng: np.random.Generator) -> Floats:
    labels = edges.component_labels
    min_size = min(_MAX_SMALL_COMPONENT_NODES, _MAX_SMALL_COMPONENT_FRACTION * edges.n)
    large_mask = (np.bincount(labels) >= min_size)[labels[edges.u]]
    if len(edges) and not labels.any():
        return _embed_component(edges, dim, rng)
    points = np.zeros((edges.n, dim), np.float32)
    if not large_mask.all():
        points += _diffuse_noise(edges.select_subset(~large_mask), dim, rng)
    for index, (rows, component) in enumerate(split_components(edges.select_subset(large_mask))):
        points[rows] = _embed_component(component, dim, rng)
        if index:  # or the leading axes of all components would be parallel
            points[rows] = points[rows] @ sample_rotation(dim, rng)
    return points


def _embed_component(edges: Edges, dim: int, rng: np.random.Generator) -> Floats:
    """Mix spectral coordinates with an MDS embedding of hop counts."""
    points = normalize_edge_length(edges, _compute_spectral_coordinates(edges, dim, rng))
    hop_coordinates = _compute_hop_coordinates(edges, min(dim, _HOP_AXIS_COUNT), rng)
    # The larger variance per edge length dominates: hops on a mesh, spectra in a small world.
    hop_variance = _HOP_WEIGHT * np.average((hop_coordinates**2).sum(axis=1), weights=edges.degrees)
    hop_fraction = float(hop_variance / (hop_variance + np.vdot(points, points) / edges.n))
    # eigenvectors are uninformative on tiny graphs
    hop_fraction = max(hop_fraction, 1 - edges.n / _HOP_AXIS_COUNT)
    points *= (1 - hop_fraction) ** 0.5
    points[:, ::-1][:, : hop_coordinates.shape[1]] += hop_fraction**0.5 * hop_coordinates
    return points


def _compute_spectral_coordinates(edges: Edges, dim: int, rng: np.random.Generator) -> Floats:
    """Return the regularized adjacency's leading eigenvectors, with unit rows, centered."""
    count = max(int(_EIGENVECTORS_PER_AXIS * dim), _MIN_EIGENVECTORS)
    values, vectors = estimate_top_eigenpairs(build_normalized_adjacency(edges), count, rng)
    values = values[:dim]
    gaps = (values[0] - values) / (values[0] - values[-1] or 1.0)
    weights = np.maximum(1 + values, 0) ** _WALK_LENGTH / (gaps + 0.02) ** _RESOLVENT_EXPONENT
    eigengaps = -np.diff(values, prepend=values[0])
    weights *= np.exp(-_EIGENGAP_DECAY * np.cumsum(np.maximum(eigengaps - _MIN_EIGENGAP, 0)))
    points = np.zeros((edges.n, dim), np.float32)
    points[:, : len(values)] = normalize_rows(vectors[:, :dim] * weights.astype(np.float32))
    points -= points.mean(axis=0)
    # A chain in a dense graph has parallel rows, which would make it a cluster. Center it instead.
    degrees = edges.degrees.astype(np.float64)
    local_degrees = degrees + edges.sum_per_node(degrees[edges.v], degrees[edges.u]) / degrees
    points *= np.minimum(local_degrees / (_CHAIN_DEGREE * degrees.mean()), 1)[:, None] ** 4
    return points


def _compute_hop_coordinates(edges: Edges, dim: int, rng: np.random.Generator) -> Floats:
    """Return landmark MDS of hop counts, with the outlying nodes folded back toward the center."""
    points = compute_coarse_embedding(edges.with_values(np.ones(len(edges))), dim, rng)
    endpoints = np.append(edges.u, edges.v)[:: 1 + len(edges) // 1000]
    points -= np.median(points[endpoints], axis=0)
    points = normalize_edge_length(edges, points)
    radii = np.linalg.norm(points, axis=1)
    max_radius = _MAX_HOP_RADIUS * max(float(np.median(radii[endpoints])), 1.0)
    points *= (max_radius / np.maximum(radii, max_radius))[:, None] ** 3
    return points


def _diffuse_noise(edges: Edges, dim: int, rng: np.random.Generator) -> Floats:
    """Return noise after a short lazy random walk, with edges about 1 long in every component."""
    matrix = build_normalized_adjacency(edges)
    noise = rng.standard_normal((edges.n, dim), np.float32) * (edges.degrees > 0)[:, None]
    points = noise
    for _ in range(_SMALL_COMPONENT_WALK_LENGTH):
        points = multiply_sparse(matrix, points, 0.5, points.copy(), 0.5)
    return normalize_rows(points + 0.1 * noise)


def build_normalized_adjacency(edges: Edges) -> sparse.csr_array:
    """Return the signed affinities, divided by the square roots of both regularized degrees."""
    affinities = compute_affinities(edges)
    degrees = edges.sum_per_node(np.abs(affinities), np.abs(affinities))
    mean_degree = degrees[degrees > 0].mean()
    degrees = np.maximum(degrees + _DEGREE_OFFSET * mean_degree, _MIN_DEGREE * mean_degree)
    values = affinities / np.sqrt(degrees[edges.u] * degrees[edges.v])
    return edges.with_values(values).to_sparse().astype(np.float32)


def sample_rotation(dim: int, rng: np.random.Generator) -> Floats:
    return np.linalg.qr(rng.standard_normal((dim, dim)))[0]


def normalize_rows(points: Floats) -> Floats:
    return points / (np.sqrt(np.einsum("ij,ij->i", points, points)) + 1e-15)[:, None]


def normalize_edge_length(edges: Edges, points: Floats) -> Floats:
    """Scale `points` so that the mean length of a sample of the edges is 1."""
    if not len(edges):
        return points
    sample = slice(None, None, 1 + len(edges) // 2000)
    lengths = np.linalg.norm(points[edges.u[sample]] - points[edges.v[sample]], axis=1)
    return points / (float(lengths.mean()) or 1.0)


def compute_affinities(edges: Edges) -> Floats:
    """Return signed diffusion weights, which depend more on an edge's rank than on its magnitude.

    In a dense graph all weights may be nearly equal, so that only their order carries the
    structure.
    """
    if edges.is_uniform:
        return np.where(edges.values < 0, -1.0, 1.0)
    magnitudes = np.abs(edges.values)
    negative_mask = edges.values < 0
    rank_factors = np.empty(len(edges))
    for sign_mask in filter(np.any, (negative_mask, ~negative_mask)):
        same_sign_edges = edges.with_values(magnitudes).select_subset(sign_mask)
        higher_counts, equal_counts, _ = compute_arc_ranks(same_sign_edges)
        counts = same_sign_edges.degrees[np.append(same_sign_edges.u, same_sign_edges.v)]
        rank_factors[sign_mask] = (
            (counts / (higher_counts + equal_counts)).reshape(2, -1).mean(axis=0)
        )
    magnitude_factors = np.sqrt(
        np.clip(magnitudes / np.median(magnitudes[magnitudes > 0]), 1e-2, 1e2)
    )
    return np.where(negative_mask, -1.0, 1.0) * rank_factors * magnitude_factors
