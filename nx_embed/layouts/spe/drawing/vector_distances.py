"""Pivot distances between vectors, and the test for whether the vectors lie on a manifold."""

from collections.abc import Iterable
from enum import Enum, auto

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.linalg.classical_mds import compute_classical_mds
from nx_embed.neighbors.space import Space
from nx_embed.paths import compute_path_lengths
from nx_embed.runtime.progress import track_progress

_CONFIG = DEFAULT_CONFIG.vectors
_COLUMN_BATCH_SIZE = 20_000
_MAX_FLOAT32_RANGE = 300  # in edge lengths; beyond it, float32 products blur short distances
_MAX_DISTANCE = 1e15  # in edge lengths; its square fits in float32


class Geometry(Enum):
    MANIFOLD = auto()  # a curve, a tree or a surface, which is unrolled along its paths
    CONVEX = auto()  # a filled region of few dimensions, in which any gap would be an artifact
    CLUSTERS = auto()


def compute_direct_distances(space: Space, pivots: Ints, length_unit: float) -> Floats:
    """Return the distances from `pivots` to all rows, divided by `length_unit`.

    Unknown distances, which are infinite in `space`, become the largest known one.
    """
    distances = np.empty((len(pivots), space.n), np.float32)
    for begin in track_progress(range(0, space.n, _COLUMN_BATCH_SIZE), "pivot distances"):
        columns = slice(begin, begin + _COLUMN_BATCH_SIZE)
        block = space.compute_approximate_block(pivots, np.arange(space.n)[columns]) / length_unit
        distances[:, columns] = np.minimum(block, _MAX_DISTANCE, out=block, where=block < np.inf)
    distances[np.arange(len(pivots)), pivots] = 0
    max_distance = distances.max(initial=1, where=distances < np.inf)
    if max_distance > _MAX_FLOAT32_RANGE and space.tighten_bounds():
        return compute_direct_distances(space, pivots, length_unit)
    return np.minimum(distances, max_distance, out=distances)


def substitute_path_lengths(edges: Edges, pivots: Ints, distances: Floats) -> None:
    """Overwrite `distances` with the path lengths from `pivots`, wherever a path exists."""
    for begin in range(0, len(pivots), _CONFIG.probe_count):
        batch = slice(begin, begin + _CONFIG.probe_count)
        path_lengths = compute_path_lengths(edges, pivots[batch])
        np.copyto(distances[batch], path_lengths, "same_kind", where=path_lengths < _MAX_DISTANCE)


def estimate_bulk_radius(distances: Floats) -> float:
    """Return the distance within which a typical pivot has all rows but the farthest few."""
    sample = _sample_columns(distances)
    radii = np.quantile(sample, 1 - _CONFIG.tail_fraction, axis=1, method="lower")
    return float(np.median(radii))


def compress_distances(distances: Floats) -> None:
    """Shrink empty ranges and the upper tail of `distances` in place, preserving their order.

    Otherwise a few far rows, or a wide gap between two groups, would set the scale.
    """
    sample = _sample_columns(distances)
    knots = np.unique(np.append(sample[sample > 1], [1, distances.max(initial=1)]))
    excess_ratios = knots[1:] / knots[:-1] / _CONFIG.max_gap_ratio
    for index in np.flatnonzero(excess_ratios > 1)[::-1]:
        lower = knots[index]
        shrunk = np.maximum(distances / excess_ratios[index], lower)
        np.minimum(distances, shrunk, out=distances, casting="same_kind")
    limit = _CONFIG.saturation_distance * max(estimate_bulk_radius(distances), 1)
    tail_mask = distances > limit
    distances[tail_mask] = limit * (2 - limit / distances[tail_mask])


def classify_geometry(
    edges: Edges, pivots: Ints, distances: Floats, rng: np.random.Generator
) -> tuple[Geometry, float]:
    """Return the geometry and intrinsic dimension, given the direct pivot `distances`.

    A low local dimension alone does not show a manifold: near-duplicate texts have it too, and so
    do many short curves that together fill a space of high dimension.
    """
    probes = pivots[: _CONFIG.probe_count]
    direct = distances[: _CONFIG.probe_count]
    geodesic = direct.copy()
    substitute_path_lengths(edges, probes, geodesic)
    path_mask = (edges.component_labels[probes, None] == edges.component_labels) & (direct > 0)
    if not path_mask.any():
        return Geometry.CLUSTERS, np.inf
    local_dimension = _estimate_local_dimension(edges, rng)
    within_components = [
        row[mask] for row, mask in zip(geodesic, path_mask, strict=True) if mask.any()
    ]
    global_dimension = max(
        _estimate_global_dimension(geodesic), _estimate_global_dimension(within_components)
    )
    dimension = max(local_dimension, global_dimension)
    if global_dimension < _CONFIG.max_global_dimension and (
        local_dimension < _CONFIG.max_local_dimension
        or _compute_planar_residual(geodesic[:, probes], rng) < _CONFIG.max_planar_residual
    ):
        return Geometry.MANIFOLD, dimension
    is_convex = (
        dimension < _CONFIG.max_convex_dimension
        and np.median(geodesic[path_mask] / direct[path_mask]) < _CONFIG.max_detour_ratio
    )
    return Geometry.CONVEX if is_convex else Geometry.CLUSTERS, dimension


def _estimate_global_dimension(distance_rows: Iterable[Floats]) -> float:
    """Estimate the dimension above the noise scale, from the radii of balls of two sizes."""
    quantiles = [_CONFIG.ball_fraction, 10 * _CONFIG.ball_fraction]
    radii = np.array([np.quantile(row, quantiles) for row in distance_rows]) + 1e-9
    return 1 / max(float(np.log10(np.median(radii[:, 1] / radii[:, 0]))), 1e-9)


def _compute_planar_residual(distances: Floats, rng: np.random.Generator) -> float:
    """Return the residual variance of the square matrix `distances` after MDS in two dimensions."""
    from scipy.spatial.distance import pdist

    planar_distances = pdist(compute_classical_mds(distances.astype(np.float64), 2, rng).vectors)
    targets = distances[np.triu_indices(len(distances), 1)].astype(np.float64)
    targets -= targets.mean()
    planar_distances -= planar_distances.mean()
    variance_product = (targets @ targets) * (planar_distances @ planar_distances)
    return float(1 - (targets @ planar_distances) ** 2 / (variance_product or 1.0))


def _estimate_local_dimension(edges: Edges, rng: np.random.Generator) -> float:
    """Estimate the intrinsic dimension from each row's 2nd and last neighbor distances."""
    indptr, _, values = edges.adjacency
    nodes = rng.permutation(edges.n)[: _CONFIG.local_sample_size]
    sorted_lengths = (
        np.sort(values[indptr[node] : indptr[node + 1]])[: _CONFIG.local_neighbor_count]
        for node in nodes
    )
    slopes = [
        np.log(r[-1] / r[1]) / np.log(len(r) / 2) for r in sorted_lengths if len(r) > 2 and r[1]
    ]
    return 1 / max(float(np.mean(slopes)), 1e-9) if slopes else np.inf


def _sample_columns(distances: Floats) -> Floats:
    row_count, column_count = _CONFIG.sample_shape
    columns = np.random.default_rng(0).permutation(distances.shape[1])[:column_count]
    return distances[:row_count, columns]
