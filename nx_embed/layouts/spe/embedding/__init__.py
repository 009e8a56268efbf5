"""Structure Preserving Embedding for dim > 3: node features for analysis, not for drawing.

Eigenvectors, hop counts and attributes give the initial positions, which provide the
generalization. A hinge loss then moves them until each node's neighbors are its nearest points, as
far as `dim` allows. All components are embedded together.
"""

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.attributes import NodeAttributes
from nx_embed.layouts.spe.embedding.attributes import (
    compute_attribute_coordinates,
    predict_positions,
)
from nx_embed.layouts.spe.embedding.descent import preserve_neighbors
from nx_embed.layouts.spe.embedding.impostors import compute_cell_order
from nx_embed.layouts.spe.embedding.initialization import (
    DETAIL_AXIS_COUNT,
    add_detail_noise,
    compute_structural_coordinates,
    sample_rotation,
)
from nx_embed.layouts.spe.embedding.out_of_sample import (
    extract_subgraph,
    initialize_new_nodes,
    interpolate_values,
    refine_free_nodes,
)
from nx_embed.layouts.spe.embedding.recall import compute_node_recalls, estimate_recall
from nx_embed.linalg.procrustes import SimilarityTransform
from nx_embed.neighbors.pairs import compute_squared_distances

__all__ = ["embed_graph", "estimate_recall"]

_MIN_WARM_START_RECALL = 0.25  # initial positions with a lower recall are not refined
_MAX_RECALL_DEFICIT = 0.5  # a node this far below the mean recall is placed again
_MAX_SUSPECT_COUNT = 5000
# The axes that hold the initial positions start with smaller steps, which keeps noise out of them.
# A large graph needs those axes to separate its nodes.
_MIN_COARSE_AXIS_SCALE = 0.05
_UNDAMPED_NODE_COUNT = 100_000
_FIXED_VARIANCE_FRACTION = 0.6  # of the predicted positions, which the hinge loss leaves alone
_NEW_NODE_NOISE = 0.2, 0.6  # with and without a neighbor, relative to the regression's residuals


def embed_graph(
    edges: Edges,
    dim: int,
    rng: np.random.Generator,
    initial_positions: Floats | None = None,
    pinned_mask: Bools | None = None,
    attributes: NodeAttributes | None = None,
) -> Floats:
    """Return `dim` coordinates for each node.

    `edges.values` are weights: a higher weight means a shorter distance, and negative edges repel.
    `initial_positions` has NaN in the rows of unknown nodes; its rows in `pinned_mask` are returned
    unchanged. Valid initial positions are refined; low-recall or mostly unknown ones only determine
    the similarity transform of the result. Without them the mean edge length is 1.
    """
    if initial_positions is None or np.isnan(initial_positions).any(axis=1).all():
        return _compute_embedding(edges, dim, attributes, rng)
    known_mask = np.asarray(~np.isnan(initial_positions).any(axis=1))
    pinned_mask = np.zeros_like(known_mask) if pinned_mask is None else pinned_mask & known_mask
    if pinned_mask.all():
        return initial_positions.copy()
    if _is_valid_initialization(edges, initial_positions, known_mask, pinned_mask):
        if (known_mask & ~pinned_mask).any():
            known_mask &= pinned_mask | ~_find_misplaced_nodes(edges, initial_positions, known_mask)
        points = initialize_new_nodes(edges, initial_positions, known_mask, rng)
        if attributes is None or known_mask.all():
            return refine_free_nodes(edges, points, pinned_mask, rng)
        predicted = predict_positions(edges, attributes, points, known_mask, rng)
        points[~known_mask] = _correct_prediction(edges, predicted, points, known_mask, rng)
        # Among pinned nodes, one unlike neighbor would drag a new node far from its prediction.
        fixed_axes = _find_leading_axes(predicted) if pinned_mask[known_mask].all() else None
        return refine_free_nodes(edges, points, pinned_mask, rng, fixed_axes)
    points = _compute_embedding(edges, dim, attributes, rng)
    reference_mask = pinned_mask if pinned_mask.sum() > 1 else known_mask
    points = SimilarityTransform.from_point_sets(
        points[reference_mask], initial_positions[reference_mask]
    )(points)
    if not pinned_mask.any():
        return points
    points += interpolate_values(edges, initial_positions - points, pinned_mask)
    points[pinned_mask] = initial_positions[pinned_mask]
    return refine_free_nodes(edges, points, pinned_mask, rng)


def _compute_embedding(
    edges: Edges, dim: int, attributes: NodeAttributes | None, rng: np.random.Generator
) -> Floats:
    effective_dim = min(dim, edges.n - 1)
    if not effective_dim:
        return np.zeros((1, dim))
    axis_scales: Floats = np.ones(effective_dim)
    axis_scales[:-DETAIL_AXIS_COUNT] = np.clip(
        edges.n / _UNDAMPED_NODE_COUNT, _MIN_COARSE_AXIS_SCALE, 1
    )
    if attributes is None:
        points = compute_structural_coordinates(edges, effective_dim, rng)
        add_detail_noise(edges, points, rng)
    else:
        points, unshared_count = compute_attribute_coordinates(
            edges, attributes, effective_dim, rng
        )
        add_detail_noise(edges, points[:, unshared_count:], rng)
        if unshared_count:
            axis_scales = 1.0 * (np.arange(effective_dim) >= unshared_count)
    if len(edges):
        order = compute_cell_order(points, rng)
        ranks = np.argsort(order)
        adjacency = Edges.from_pairs(
            edges.n, ranks[edges.u], ranks[edges.v], edges.values
        ).adjacency
        pinned_mask = np.zeros(edges.n, bool)
        points = preserve_neighbors(
            adjacency, points[order], pinned_mask, axis_scales, rng, warm_start=False
        )[ranks]
        points /= np.sqrt(compute_squared_distances(points, edges.u, edges.v)).mean()
    # A random rotation equalizes the axes' variances, so standardizing them amplifies no noise.
    points = (points - points.mean(axis=0)) @ sample_rotation(effective_dim, rng)
    return np.pad(points, [(0, 0), (0, dim - effective_dim)])


def _is_valid_initialization(
    edges: Edges, initial_positions: Floats, known_mask: Bools, pinned_mask: Bools
) -> bool:
    known_edges = extract_subgraph(edges.select_subset(edges.values >= 0), known_mask)
    if (
        known_mask.mean() < 0.5
        or not len(known_edges)
        or not np.ptp(initial_positions[known_mask], axis=0).any()
    ):
        return False
    return bool(
        pinned_mask.mean() >= 0.5
        or estimate_recall(known_edges, initial_positions[known_mask])[0] > _MIN_WARM_START_RECALL
    )


def _find_misplaced_nodes(edges: Edges, initial_positions: Floats, known_mask: Bools) -> Bools:
    """Return the known nodes whose neighbors now lie elsewhere, as after a change of community.

    The hinge loss alone would keep such a node where it is, and move it along unused axes.
    """
    edges = extract_subgraph(edges.select_subset(edges.values >= 0), known_mask)
    points = np.ascontiguousarray(initial_positions[known_mask])
    lengths = np.sqrt(compute_squared_distances(points, edges.u, edges.v))
    mean_lengths = edges.sum_per_node(lengths, lengths) / np.maximum(edges.degrees, 1)
    suspects = np.argsort(-mean_lengths)[: min(_MAX_SUSPECT_COUNT, np.count_nonzero(mean_lengths))]
    recalls = np.ones(edges.n)
    recalls[suspects] = compute_node_recalls(edges, points, suspects)
    misplaced_mask = recalls < estimate_recall(edges, points)[0] - _MAX_RECALL_DEFICIT
    result = np.zeros_like(known_mask)
    result[known_mask] = (
        misplaced_mask & (~(misplaced_mask[edges.u] | misplaced_mask[edges.v])).any()
    )
    return result


def _find_leading_axes(points: Floats) -> Floats:
    """Return as columns the few principal axes that hold most of the variance."""
    variances, axes = np.linalg.eigh(np.cov(points.T))
    count = 1 + np.count_nonzero(
        np.cumsum(variances[::-1]) < _FIXED_VARIANCE_FRACTION * variances.sum()
    )
    return axes[:, -min(int(count), len(axes) // 4) :]


def _correct_prediction(
    edges: Edges, predicted: Floats, points: Floats, known_mask: Bools, rng: np.random.Generator
) -> Floats:
    """Return the unknown nodes' `predicted` positions, corrected by their neighbors' `points`."""
    residuals = points - predicted
    # The regression explains part of each position; the neighbors share much of the remainder.
    corrections = interpolate_values(edges, residuals, known_mask)[~known_mask]
    noise = rng.standard_normal(corrections.shape) * residuals[known_mask].std(axis=0)
    noise_scales = np.where(corrections.any(axis=1), *_NEW_NODE_NOISE)[:, None]
    return predicted[~known_mask] + corrections + noise_scales * noise
