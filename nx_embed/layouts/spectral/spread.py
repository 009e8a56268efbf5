"""Spreads out a spectral layout whose first eigenvectors localize on weakly connected nodes."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.eigen import Eigenpairs, normalize_signs

MODE_COUNT = 15  # with the solver's one extra vector, this fills four panels
TOLERANCE = 0.03  # the modes are linearly combined, so only their span matters
_MARKER_DIAMETER = 1 / 20  # a node in nx.draw, as a fraction of the layout width
_SAMPLE_SIZE = 400
_ALLOWED_OVERLAP_COUNT = 8  # nodes that may overlap in any layout
_EQUALITY_TOLERANCE = 1e-9
_MIN_EXPLAINED_FRACTION = 0.1  # of a row's squared norm; below it the position is unreliable
_MAX_CG_ITERATIONS = 20


def compute_max_overlap(points: Floats) -> float:
    """Return the largest fraction of the nodes that one node's marker covers."""
    sample = points
    if len(points) > _SAMPLE_SIZE:  # a regular stride could alias with the rows of a grid
        sample = points[np.random.default_rng(0).choice(len(points), _SAMPLE_SIZE, replace=False)]
    width = max(np.ptp(axis) for axis in points.T) or 1.0
    axes = (sample.T / width).astype(np.float32)
    squared_distances = sum(np.subtract.outer(axis, axis) ** 2 for axis in axes)
    return float(np.mean(squared_distances <= (_MARKER_DIAMETER / 2) ** 2, axis=1).max())


def is_collapsed(points: Floats) -> bool:
    """Return whether one marker covers over 1/8 of the nodes, or 1/4 on a single axis."""
    n, dim = points.shape
    return n > _ALLOWED_OVERLAP_COUNT and compute_max_overlap(points) > max(
        1 / 8 if dim > 1 else 1 / 4, _ALLOWED_OVERLAP_COUNT / n
    )


def project_normalized_rows(edges: Edges, eigenpairs: Eigenpairs, dim: int) -> Floats:
    """Project the row-normalized eigenvectors on their first `dim` principal axes.

    A weakly connected node is an outlier along one eigenvector, and row normalization corrects that
    (Ng, Jordan and Weiss 2002). Short rows stay shorter, or all nodes would lie on the boundary.
    """
    weighted_degrees = edges.with_values(np.abs(edges.values)).weighted_degrees
    # One diffusion step damps high frequencies. Drop eigenvalues >= 1, which separate twins.
    rows = (
        edges.to_sparse()
        @ eigenpairs.vectors
        / weighted_degrees[:, None]
        * (eigenpairs.values < 1 - _EQUALITY_TOLERANCE)
    )
    rows -= np.average(rows, axis=0, weights=weighted_degrees)
    # Weight by eigenvalue^(-1/2), as in commute distance; the offset caps the largest weight.
    rows /= np.sqrt(eigenpairs.values + (eigenpairs.values[-1] / 10 or 1.0))
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    rows /= norms + (np.median(norms) / 2 or 1.0)
    rows -= rows.mean(axis=0)
    points = rows @ np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :dim]
    explained_fraction = (points**2).sum(axis=1) / np.maximum((rows**2).sum(axis=1), 1e-300)
    return normalize_signs(
        _interpolate_unexplained_nodes(edges, weighted_degrees, points, explained_fraction)
    )


def _interpolate_unexplained_nodes(
    edges: Edges, weighted_degrees: Floats, points: Floats, explained_fraction: Floats
) -> Floats:
    """Move nodes that lie along the discarded axes from the origin toward their neighbors."""
    unexplained_mask = explained_fraction < _MIN_EXPLAINED_FRACTION
    confidence = (explained_fraction[unexplained_mask] / _MIN_EXPLAINED_FRACTION) ** 4
    adjacency_rows = edges.to_sparse()[unexplained_mask]
    # Each position is the confidence-weighted average of its own value and its neighbors' mean.
    diagonal = weighted_degrees[unexplained_mask] / (1 - confidence)
    system = sparse.diags_array(diagonal) - adjacency_rows[:, unexplained_mask]
    jacobi = sparse.diags_array(1 / diagonal)
    for axis in points.T if unexplained_mask.any() else ():
        right_hand_side = diagonal * confidence * axis[
            unexplained_mask
        ] + adjacency_rows @ np.where(unexplained_mask, 0.0, axis)
        axis[unexplained_mask] = cg(
            system,
            right_hand_side,
            axis[unexplained_mask],
            rtol=1e-4,
            maxiter=_MAX_CG_ITERATIONS,
            M=jacobi,
        )[0]
    return points


def blend_with_ranks(points: Floats) -> Floats:
    """Average each coordinate with its scaled rank, to expand dense clusters and preserve order."""
    axes = []
    for axis in points.T:
        if (extent := np.ptp(axis)) > _EQUALITY_TOLERANCE * np.abs(points).max():
            quantized = np.round(axis / (_EQUALITY_TOLERANCE * extent))
            _, value_indices, counts = np.unique(quantized, return_inverse=True, return_counts=True)
            axis = (axis + extent * (counts.cumsum() - counts / 2)[value_indices] / len(axis)) / 2
        axes.append(axis)
    return np.column_stack(axes)
