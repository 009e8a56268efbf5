"""Places nodes among others whose positions are given."""

from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import dijkstra

from nx_embed.arrays import Bools, Floats
from nx_embed.inputs.edges import Adjacency, Edges
from nx_embed.layouts.spe.embedding.descent import preserve_neighbors
from nx_embed.layouts.spe.embedding.impostors import find_nearest_impostors
from nx_embed.layouts.spe.embedding.initialization import (
    compute_affinities,
    compute_structural_coordinates,
)

_CONTEXT_POINT_COUNT = 32  # nearest points included per free node and per neighbor of one


def extract_subgraph(edges: Edges, node_mask: Bools) -> Edges:
    """Return the subgraph induced by `node_mask`, with its nodes renumbered."""
    edges = edges.select_subset(node_mask[edges.u] & node_mask[edges.v])
    new_indices = np.cumsum(node_mask, dtype=np.int32) - 1
    return Edges(int(node_mask.sum()), new_indices[edges.u], new_indices[edges.v], edges.values)


def interpolate_values(
    edges: Edges, values: Floats, known_mask: Bools, offsets: Floats | None = None
) -> Floats:
    """Fill `values` breadth-first from `known_mask`: the mean of filled neighbors plus offset.

    Nodes with no path to `known_mask` get zeros.
    """
    values = np.where(known_mask[:, None], values, 0.0)
    edges = edges.select_subset(~(known_mask[edges.u] & known_mask[edges.v]))
    sources = np.flatnonzero(known_mask & (edges.degrees > 0))
    if not len(sources):
        return values
    affinity_matrix = edges.with_values(np.maximum(compute_affinities(edges), 1e-6)).to_sparse()
    hop_counts = dijkstra(affinity_matrix, indices=sources, unweighted=True, min_only=True)
    unknown_rows = np.flatnonzero(~known_mask)
    rows = unknown_rows[np.isfinite(hop_counts[unknown_rows])]
    rows = rows[np.argsort(hop_counts[rows], kind="stable")]
    is_filled = known_mask.astype(np.float64)
    for layer_start, layer_end in pairwise(
        np.flatnonzero(np.diff(hop_counts[rows], prepend=0, append=0))
    ):
        layer = rows[layer_start:layer_end]
        layer_affinities = affinity_matrix[layer]
        values[layer] = (layer_affinities @ values) / (layer_affinities @ is_filled)[:, None]
        if offsets is not None:
            values[layer] += offsets[np.searchsorted(unknown_rows, layer)]
        is_filled[layer] = 1.0
    return values


def initialize_new_nodes(
    edges: Edges, initial_positions: Floats, known_mask: Bools, rng: np.random.Generator
) -> Floats:
    """Return `initial_positions` with each unknown node near the mean of its neighbors.

    Components with no known node are placed around the others. `known_mask` must contain an edge.
    """
    known_edges = edges.select_subset(known_mask[edges.u] & known_mask[edges.v])
    lengths = known_edges.compute_lengths(initial_positions)
    spacing = (known_edges.sum_per_node(lengths, lengths) + 0.1 * lengths.mean()) / (
        known_edges.degrees + 0.1
    )
    spacing = interpolate_values(edges, spacing[:, None], known_mask)[~known_mask]
    offsets = rng.standard_normal((len(spacing), initial_positions.shape[1])) / np.sqrt(
        initial_positions.shape[1]
    )
    points = interpolate_values(edges, initial_positions, known_mask, 0.5 * spacing * offsets)
    labels = edges.component_labels
    detached_mask = ~np.isin(labels, labels[known_mask])
    if detached_mask.any():
        length_unit = float(lengths.mean()) or 1.0
        center = points[known_mask].mean(axis=0)
        radius = np.sqrt(points[known_mask].var(axis=0).sum()) / length_unit
        detached_points = compute_structural_coordinates(
            extract_subgraph(edges, detached_mask), points.shape[1], rng, radius
        )
        points[detached_mask] = center + length_unit * detached_points
    return points


def refine_free_nodes(
    edges: Edges,
    points: Floats,
    pinned_mask: Bools,
    rng: np.random.Generator,
    fixed_axes: Floats | None = None,
) -> Floats:
    """Move the unpinned `points` as little as the neighbor constraints require, in place.

    They do not move along the orthonormal columns of `fixed_axes`.
    """
    affected_mask = (
        _find_affected_nodes(edges, points, ~pinned_mask, rng)
        if pinned_mask.mean() > 0.5
        else np.ones_like(pinned_mask)
    )
    edges = edges.select_subset(affected_mask[edges.u] | affected_mask[edges.v])
    if not len(edges):
        return points
    rows = np.flatnonzero(affected_mask | (edges.degrees > 0))
    edges = extract_subgraph(edges, affected_mask | (edges.degrees > 0))
    local_points = points[rows]
    free_mask = ~pinned_mask[rows]
    arc_mask = np.repeat(affected_mask[rows], edges.degrees)
    indptr, indices, values = edges.adjacency
    adjacency = Adjacency(
        np.append(0, np.cumsum(arc_mask))[indptr].astype(np.int32),
        indices[arc_mask],
        values[arc_mask],
    )

    origin = local_points.mean(axis=0)
    length_unit = edges.compute_lengths(local_points).mean() or 1.0
    dim = points.shape[1]
    fixed_axes = np.zeros((dim, 0)) if fixed_axes is None else fixed_axes
    basis = np.linalg.qr(fixed_axes, mode="complete")[0]
    axis_scales = 1.0 * (np.arange(dim) >= fixed_axes.shape[1])
    local_points = (local_points - origin) @ (basis / length_unit)
    # Add noise: the gradient cannot separate coincident points or leave a degenerate subspace.
    local_points[free_mask] += (
        1e-3 / np.sqrt(local_points.shape[1]) * rng.standard_normal(local_points[free_mask].shape)
    )
    local_points = preserve_neighbors(
        adjacency, local_points, ~free_mask, axis_scales, rng, warm_start=True
    )
    points[rows[free_mask]] = origin + local_points[free_mask] @ (length_unit * basis.T)
    return points


def _find_affected_nodes(
    edges: Edges, points: Floats, free_mask: Bools, rng: np.random.Generator
) -> Bools:
    """Return a mask of the free nodes, their neighbors, and the points nearest to either."""
    affected_mask = free_mask.copy()
    incident_mask = free_mask[edges.u] | free_mask[edges.v]
    affected_mask[edges.u[incident_mask]] = affected_mask[edges.v[incident_mask]] = True
    normalized_points = ((points - points[0]) / (np.ptp(points, axis=0).max() or 1.0)).astype(
        np.float32
    )
    unbounded_radii = np.full(edges.n, 1e18)
    affected_mask[
        find_nearest_impostors(
            edges.adjacency,
            normalized_points,
            unbounded_radii,
            _CONTEXT_POINT_COUNT * affected_mask,
            rng,
        ).indices
    ] = True
    return affected_mask
