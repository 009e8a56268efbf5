"""Out-of-sample formulas that several methods use. Rows still to be placed are NaN."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.classical_mds import triangulate_points
from nx_embed.linalg.procrustes import align_rigidly
from nx_embed.paths import compute_path_lengths

_BASE_LANDMARK_COUNT = 48


def get_known_mask(initial_positions: Floats) -> Bools:
    return ~np.isnan(initial_positions[:, 0])


def predict_affine(
    inputs: Floats, outputs: Floats, new_inputs: Floats, ridge: float = 0.0
) -> Floats:
    """Fit an affine map from `inputs` to `outputs` by ridge regression; apply to `new_inputs`."""
    input_mean = inputs.mean(axis=0)
    output_mean = outputs.mean(axis=0)
    U, singular_values, Vt = np.linalg.svd(inputs - input_mean, full_matrices=False)
    rank_mask = singular_values > 1e-9 * singular_values[0]
    filter_factors = np.divide(
        singular_values,
        singular_values**2 + ridge,
        out=np.zeros(len(singular_values)),
        where=rank_mask,
    )
    return output_mean + (new_inputs - input_mean) @ (
        Vt.T * filter_factors @ (U.T @ (outputs - output_mean))
    )


def place_by_guide(edges: Edges, initial_positions: Floats, guide_layout: Floats) -> Floats:
    """Fit `guide_layout` to the known rows of `initial_positions`, and use it to fill the others.

    Both must have about the same scale. Residuals at known nodes are interpolated to nearby new
    nodes.
    """
    known_mask = get_known_mask(initial_positions)
    guide_layout = align_rigidly(guide_layout, initial_positions, known_mask)
    # The ridge term keeps a scaling fitted to a few close nodes from being extrapolated far away.
    ridge = 0.1 * float(guide_layout.var(axis=0).sum())
    guide_layout = guide_layout + predict_affine(
        guide_layout[known_mask],
        initial_positions[known_mask] - guide_layout[known_mask],
        guide_layout,
        ridge,
    )
    return guide_layout + interpolate_harmonic(edges, initial_positions - guide_layout)


def interpolate_harmonic(edges: Edges, values: Floats) -> Floats:
    """Fill each NaN row with the mean of its neighbors' rows."""
    known_mask = get_known_mask(values)
    result = values.copy()
    adjacency = edges.with_values(np.ones(len(edges))).to_sparse()[~known_mask]
    degrees = edges.degrees[~known_mask].astype(np.float64)
    laplacian = sparse.diags_array(degrees) - adjacency[:, ~known_mask]
    known_mean = values[known_mask].mean(axis=0)
    right_hand_sides = adjacency[:, known_mask] @ (values[known_mask] - known_mean)
    preconditioner = sparse.diags_array(1 / degrees)
    solutions = [
        cg(laplacian, right_hand_side, rtol=1e-8, maxiter=500, M=preconditioner)[0]
        for right_hand_side in right_hand_sides.T
    ]
    result[~known_mask] = known_mean + np.column_stack(solutions)
    return result


def place_by_triangulation(
    edges: Edges, initial_positions: Floats, rng: np.random.Generator
) -> Floats:
    """Place new nodes by landmark Isomap's formula, from their path lengths to old landmarks."""
    known_mask = get_known_mask(initial_positions)
    landmarks = _sample_farthest_points(
        initial_positions, _BASE_LANDMARK_COUNT + 2 * initial_positions.shape[1], rng
    )
    path_lengths = compute_path_lengths(edges, landmarks)
    path_lengths /= path_lengths.max() or 1.0
    landmark_weights = (
        np.bincount(path_lengths[:, known_mask].argmin(axis=0), minlength=len(landmarks))
        / known_mask.sum()
    )
    estimate = triangulate_points(
        initial_positions[landmarks], path_lengths[:, landmarks], path_lengths, landmark_weights
    )
    # also fits scale
    estimate = predict_affine(estimate[known_mask], initial_positions[known_mask], estimate)
    # Half the residual is used: at an old node it is partly this formula's error, which its new
    # neighbors share, and partly due to paths changed by new edges, which they should not inherit.
    return np.where(
        known_mask[:, None],
        initial_positions,
        estimate + interpolate_harmonic(edges, initial_positions - estimate) / 2,
    )


def place_by_nystrom(edges: Edges, initial_positions: Floats, matrix: str) -> Floats:
    """Nyström extension: place new nodes by the eigenvector equation that the old nodes satisfy.

    Its coefficients are fitted to the old nodes, so it holds after any affine transformation.
    """
    known_mask = get_known_mask(initial_positions)
    adjacency = edges.to_sparse()[:, known_mask] / edges.values.max()
    degrees = adjacency.sum(axis=1)[:, None]
    has_known_neighbor = degrees[:, 0] > 0
    degrees[~has_known_neighbor] = 1.0
    centered = initial_positions - initial_positions[known_mask].mean(axis=0)
    length_unit = np.abs(centered[known_mask]).max() or 1.0
    neighbor_means = adjacency @ centered[known_mask] / degrees / length_unit
    # Of d y − Σ y_j = λ d y, d y − Σ y_j = λ y and Σ y_j = λ y, the last two involve the degree.
    factor = {"laplacian": 1 / np.maximum(degrees, 1e-3), "adjacency": degrees}.get(matrix)
    inputs = (
        neighbor_means
        if factor is None
        else np.hstack([neighbor_means, neighbor_means * factor, factor])
    )
    positions = initial_positions.copy()
    if (training_mask := has_known_neighbor & known_mask).sum() > 10 * inputs.shape[1]:
        positions[has_known_neighbor & ~known_mask] = predict_affine(
            inputs[training_mask],
            initial_positions[training_mask],
            inputs[has_known_neighbor & ~known_mask],
        )
    return positions


def _sample_farthest_points(
    initial_positions: Floats, count: int, rng: np.random.Generator
) -> Ints:
    """Select up to `count` known rows by farthest-point sampling."""
    rows = rng.permutation(np.flatnonzero(get_known_mask(initial_positions)))[: 20 * count]
    points = initial_positions[rows]
    squared_distances = np.full(len(rows), np.inf)
    selected = [0]
    for _ in range(count - 1):
        squared_distances = np.minimum(
            squared_distances, ((points - points[selected[-1]]) ** 2).sum(axis=1)
        )
        selected.append(int(squared_distances.argmax()))
    return np.unique(rows[selected])
