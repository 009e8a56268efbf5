"""Out-of-sample LLE: place a new point by the weights that reconstruct it from old neighbors."""

from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.driver.extension import make_guided_extension
from nx_embed.driver.method import Component, Method
from nx_embed.driver.out_of_sample import get_known_mask
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.barycentric import compute_reconstruction_weights
from nx_embed.neighbors.neighborhoods import iter_gram_batches

_MAX_NEIGHBOR_COUNT = 64
_DUPLICATE_TOLERANCE = 1e-7  # relative to the distance to the farthest neighbor


def make_barycentric_extension(
    method: Method, vectors: Floats | None, large_method: Method | None = None
) -> Method:
    """Extend `method` with LLE placement of new nodes. See `make_guided_extension`."""

    def place_new_nodes(component: Component, initial_positions: Floats) -> Floats:
        component_vectors = None if vectors is None else vectors[component.rows]
        return _place_barycentric(
            component.edges,
            initial_positions,
            component_vectors,
            component.length_unit if method.preserves_lengths else None,
        )

    return make_guided_extension(method, place_new_nodes, large_method)


def _place_barycentric(
    edges: Edges, initial_positions: Floats, vectors: Floats | None, length_unit: float | None
) -> Floats:
    """Place each new node that has enough old neighbors. The other rows remain NaN.

    Without `vectors`, the distances between those neighbors come from the layout if `length_unit`
    (the layout distance of a length of 1) is given, and otherwise from path lengths.
    """
    known_mask = get_known_mask(initial_positions)
    positions = initial_positions.copy()
    new_rows = np.flatnonzero(~known_mask)
    tails = np.repeat(np.arange(edges.n), edges.degrees)
    adjacency = edges.adjacency
    new_to_old_mask = ~known_mask[tails] & known_mask[adjacency.indices]
    tails = tails[new_to_old_mask]
    heads = adjacency.indices[new_to_old_mask]
    lengths = adjacency.values[new_to_old_mask]
    order = np.lexsort((lengths, tails))
    group_starts = np.searchsorted(tails, new_rows)
    neighbor_counts = np.minimum(
        np.bincount(tails, minlength=edges.n)[new_rows], _MAX_NEIGHBOR_COUNT
    )
    # A node with mostly new neighbors would be extrapolated, so its old neighbors are unreliable.
    neighbor_counts[
        (2 * neighbor_counts < np.minimum(edges.degrees[new_rows], _MAX_NEIGHBOR_COUNT))
    ] = 0
    for neighbor_count in np.unique(neighbor_counts[neighbor_counts > initial_positions.shape[1]]):
        nodes = new_rows[neighbor_counts == neighbor_count]
        arc_indices = order[
            group_starts[neighbor_counts == neighbor_count, None] + np.arange(neighbor_count)
        ]
        neighbor_positions = initial_positions[heads[arc_indices]]
        for batch, grams in iter_gram_batches(
            edges, vectors, np.column_stack([nodes, heads[arc_indices]])
        ):
            grams = grams[:, 1:, 1:]
            if vectors is None and length_unit:
                offsets = (
                    neighbor_positions[batch, :, None] - neighbor_positions[batch, None]
                ) / length_unit
                squared_lengths = lengths[arc_indices[batch]] ** 2
                grams = (
                    squared_lengths[:, None]
                    + squared_lengths[:, :, None]
                    - (offsets**2).sum(axis=3)
                ) / 2
            positions[nodes[batch]] = interpolate_positions(
                initial_positions, heads[arc_indices[batch]], grams, euclidean=vectors is not None
            )
    return positions


def interpolate_positions(
    points: Floats,
    neighbor_indices: Ints,
    offsets: Floats,
    *,
    euclidean: bool = True,
    discontinuous: bool = False,
) -> Floats:
    """Return a weighted mean of `points` for each row of `neighbor_indices`.

    `offsets` holds either the Gram matrices of the offsets to those neighbors (exactly Euclidean if
    `euclidean`), or only their distances, for inverse distance weighting. `discontinuous` means
    that the layout may place neighboring vectors far apart.
    """
    grams = offsets if offsets.ndim == 3 else None
    distances = offsets if grams is None else np.sqrt(grams.diagonal(axis1=1, axis2=2))
    distances = np.maximum(
        distances / (distances.max(axis=1, keepdims=True) + 1e-300), _DUPLICATE_TOLERANCE
    )
    neighbor_positions = points[neighbor_indices]
    if discontinuous:
        weights = _select_densest_half(neighbor_positions) / distances
    else:
        weights = (
            distances**-2
            if grams is None
            else compute_reconstruction_weights(grams, euclidean=euclidean)
        )
    # Duplicates of an old row may have different positions; use the first.
    duplicate_mask = distances <= _DUPLICATE_TOLERANCE
    first_duplicate_mask = neighbor_indices == np.where(
        duplicate_mask, neighbor_indices, len(points)
    ).min(axis=1, keepdims=True)
    weights = np.where(duplicate_mask.any(axis=1, keepdims=True), first_duplicate_mask, weights)
    return (weights[:, None] @ neighbor_positions)[:, 0] / weights.sum(axis=1, keepdims=True)


def compute_offset_grams(old_vectors: Any, neighbor_indices: Ints, rows: Any) -> Floats:
    """Return the Gram matrix of each row's offsets to its neighbors in `old_vectors`."""
    neighbor_vectors = old_vectors[neighbor_indices.ravel()]
    if sparse.issparse(rows):
        neighbor_vectors = neighbor_vectors.toarray()
        rows = rows.toarray()
    offsets = neighbor_vectors.reshape(*neighbor_indices.shape, -1) - rows[:, None]
    return offsets @ offsets.mT


def _select_densest_half(neighbor_positions: Floats) -> Floats:
    """Return 1 for the densest half of the neighbors; the full mean may lie between clusters."""
    distances = np.linalg.norm(neighbor_positions[:, :, None] - neighbor_positions[:, None], axis=3)
    median_distances = np.median(distances, axis=2)
    rows = np.arange(len(neighbor_positions))
    medoids = median_distances.argmin(axis=1)
    return 1.0 * (distances[rows, medoids] <= median_distances[rows, medoids, None])
