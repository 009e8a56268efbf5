"""Initial positions from node attributes and edges together.

Attributes that adjacent nodes share are averaged over the graph, which removes their noise (S²GC,
Zhu and Koniusz 2021). Attributes that they do not share would be lost in that average, so they keep
axes of their own. Each part is weighted by a statistic that is near zero for noise.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Bools, Floats
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.attributes import NodeAttributes
from nx_embed.layouts.spe.embedding.impostors import find_nearest_impostors
from nx_embed.layouts.spe.embedding.initialization import (
    build_normalized_adjacency,
    compute_affinities,
    compute_structural_coordinates,
    normalize_edge_length,
)
from nx_embed.layouts.spe.embedding.spectrum import estimate_top_eigenpairs, multiply_sparse

_SMOOTHING_STEPS = 4
_INPUT_WEIGHT = 0.15  # of a node's own attributes, beside the mean over the steps
_SPECTRUM_EXPONENT = 0.35  # each smoothed axis is multiplied by this power of its deviation
_SIMILAR_NODE_COUNT = 10
_SIMILAR_NODE_WEIGHT = 0.6
_NODES_PER_SIMILAR_NODE = 50
# Correlations across edges: from the first an attribute is smoothed, and from the second only that.
_WEAK_CORRELATION = 0.05
_SHARED_CORRELATION = 0.25
_MIN_LEVEL = 0.1  # of a part that is worth computing
_WEAK_COMPONENT_WEIGHT = 0.5  # of a component within the noise, if others exceed it
_FULL_SHARED_RANK = 12  # fewer shared components cannot replace the structural coordinates
_UNSHARED_AXIS_FRACTION = 0.25
# Each part's contribution to the length of an edge.
_SHARED_EDGE_LENGTH = 0.45
_UNSHARED_EDGE_LENGTH = 0.65
_MIN_STRUCTURE_LENGTH = 0.2  # in a graph without communities
_CLEAR_SPECTRAL_EXCESS = 0.2
_RIDGE_PENALTY = 0.02  # relative to the largest variance


class AttributeCoordinates(NamedTuple):
    """Initial positions. The first `unshared_count` axes are attributes, which must not change."""

    points: Floats
    unshared_count: int


def compute_attribute_coordinates(
    edges: Edges, attributes: NodeAttributes, dim: int, rng: np.random.Generator
) -> AttributeCoordinates:
    """Return the unshared attributes, then the shared ones mixed with structural coordinates."""
    scores = attributes.scores
    correlations = _compute_edge_correlations(edges, scores)
    shared_levels = np.clip(correlations / _SHARED_CORRELATION, 0, 1)
    unshared_levels = attributes.signal_levels * (1 - shared_levels) ** 2
    unshared: Floats = np.zeros((edges.n, 0))
    structure_length = 1.0
    if unshared_levels.max() > _MIN_LEVEL:
        weights = (
            np.maximum(attributes.signal_levels, _WEAK_COMPONENT_WEIGHT) * (1 - shared_levels) ** 2
        )
        unshared = _denoise_rows(scores * weights, max(int(_UNSHARED_AXIS_FRACTION * dim), 1), rng)
        length = unshared_levels.max() * _UNSHARED_EDGE_LENGTH
        unshared *= length / np.sqrt(2 * unshared.var(axis=0).sum() + 1e-30)
        structure_length = max(_compute_structure_score(edges, rng), _MIN_STRUCTURE_LENGTH)

    remaining_dim = dim - unshared.shape[1]
    blocks = []
    if (shared_level := shared_levels.max()) > _MIN_LEVEL:
        weights = _compute_shared_weights(correlations)
        smoothed = _denoise_rows(smooth_attributes(edges, scores * weights), remaining_dim, rng)
        blocks.append(shared_level * _SHARED_EDGE_LENGTH * normalize_edge_length(edges, smoothed))
        structure_length *= 1 - (1 - _SHARED_EDGE_LENGTH) * shared_level
        structure_length *= np.sqrt(max(1 - np.sum(shared_levels**2) / _FULL_SHARED_RANK, 0))
    if structure_length and remaining_dim:
        blocks.append(structure_length * compute_structural_coordinates(edges, remaining_dim, rng))
    if len(blocks) > 1:
        blocks = [_project_onto_top_axes(np.hstack(blocks), remaining_dim)]
    points = np.hstack([unshared, *blocks], dtype=np.float32)
    return AttributeCoordinates(
        np.pad(points, [(0, 0), (0, dim - points.shape[1])]), unshared.shape[1]
    )


def predict_positions(
    edges: Edges,
    attributes: NodeAttributes,
    points: Floats,
    known_mask: Bools,
    rng: np.random.Generator,
) -> Floats:
    """Return every node's position by ridge regression of the known `points` on the attributes."""
    scores = attributes.scores
    shared_weights = _compute_shared_weights(_compute_edge_correlations(edges, scores))
    weights = np.maximum(np.maximum(attributes.signal_levels, shared_weights), _MIN_LEVEL)
    scores = (scores * weights).astype(np.float32)
    blocks = smooth_attributes(edges, scores), scores
    features = np.hstack([_denoise_rows(block, points.shape[1], rng) for block in blocks])
    features = features.astype(np.float64) - features[known_mask].mean(axis=0)
    center = points[known_mask].mean(axis=0)
    known_features = features[known_mask]
    variances, axes = np.linalg.eigh(known_features.T @ known_features)
    inverse = axes / (variances + _RIDGE_PENALTY * (variances[-1] or 1.0)) @ axes.T
    return center + features @ (inverse @ (known_features.T @ (points[known_mask] - center)))


def smooth_attributes(edges: Edges, scores: Floats) -> Floats:
    """Return the mean over 1 to `_SMOOTHING_STEPS` steps of the normalized adjacency with loops."""
    edges = edges.select_subset(edges.values >= 0)
    if not len(edges):
        return scores
    affinities = compute_affinities(edges)
    edges = edges.with_values(affinities / affinities.mean())
    scaling = sparse.diags_array((1 + edges.weighted_degrees) ** -0.5)
    matrix = (scaling @ (edges.to_sparse() + sparse.eye_array(edges.n)) @ scaling).tocsr()
    total = _INPUT_WEIGHT * _SMOOTHING_STEPS * scores
    for _ in range(_SMOOTHING_STEPS):
        scores = multiply_sparse(matrix, scores)
        total += scores
    return total


def _denoise_rows(points: Floats, dim: int, rng: np.random.Generator) -> Floats:
    """Return at most `dim` principal components, after a mean shift step among similar rows."""
    n = len(points)
    points = _project_onto_top_axes(_equalize_norms(points), dim)
    points = _equalize_norms(points * (points.std(axis=0) + 1e-12) ** _SPECTRUM_EXPONENT)
    counts = np.full(n, min(_SIMILAR_NODE_COUNT, n // _NODES_PER_SIMILAR_NODE))
    if not counts[0]:
        return points
    no_edges = Edges.create_empty(n).adjacency
    nearest = find_nearest_impostors(no_edges, points, np.full(n, 3.0), counts, rng)
    factor = _SIMILAR_NODE_WEIGHT / counts[0]
    return _equalize_norms(
        multiply_sparse(nearest, points, factor, points.copy(), 1 - _SIMILAR_NODE_WEIGHT)
    )


def _equalize_norms(points: Floats) -> Floats:
    """Scale rows to nearly unit norm, but less so in few dimensions, where the norm is signal."""
    squared_norms = np.einsum("ij,ij->i", points, points)
    offset = 2 * points.var(axis=0).max() + 1e-30
    return np.ascontiguousarray(points / np.sqrt(squared_norms + offset)[:, None], np.float32)


def _compute_edge_correlations(edges: Edges, scores: Floats) -> Floats:
    """Return each column's correlation across the edges, less two standard errors."""
    edges = edges.select_subset(edges.values >= 0)
    if not len(edges):
        return np.zeros(scores.shape[1])
    edges = edges.with_values(compute_affinities(edges))
    degrees = edges.weighted_degrees
    weights = edges.values / np.sqrt(degrees[edges.u] * degrees[edges.v])
    products = np.einsum(
        "ij,ij->j", scores, multiply_sparse(edges.with_values(weights).to_sparse(), scores)
    )
    correlations = products / (2 * weights.sum() * (scores.var(axis=0) + 1e-30))
    return correlations - 2 * np.linalg.norm(weights) / weights.sum()


def _compute_shared_weights(correlations: Floats) -> Floats:
    return np.sqrt(np.clip(correlations / _WEAK_CORRELATION, 0, 1))


def _compute_structure_score(edges: Edges, rng: np.random.Generator) -> float:
    """Return 0 if the leading eigenvalues are those of a random graph, and 1 if clearly larger."""
    if not len(edges):
        return 0.0
    endpoints = rng.permutation(np.append(edges.u, edges.v)).reshape(2, -1)
    random_edges = Edges.from_pairs(edges.n, endpoints[0], endpoints[1], edges.values)
    if not len(random_edges):
        return 0.0
    values, random_values = (
        estimate_top_eigenpairs(build_normalized_adjacency(table), 32, rng)[0]
        for table in (edges, random_edges)
    )
    excess = ((values - random_values) / (1 - random_values))[1:].max()
    return float(np.clip(2 * excess / _CLEAR_SPECTRAL_EXCESS - 1, 0, 1))


def _project_onto_top_axes(points: Floats, dim: int) -> Floats:
    """Return at most `dim` principal components of `points`."""
    points = points - points.mean(axis=0)
    return points @ np.linalg.eigh(points.T @ points)[1][:, ::-1][:, :dim]
