"""The distances that the stress of a 2D drawing is measured against."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from nx_embed.arrays import Floats, Ints
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.refinement.arc_table import ArcTable
from nx_embed.layouts.spe.drawing.spatial.geometry import compute_marker_radius
from nx_embed.linalg.geometry import ComplexPoints

type DistanceLookup = Callable[[Ints], Floats]  # from source nodes to their rows of path lengths


def build_distance_lookup(arc_table: ArcTable, lengths: Floats) -> DistanceLookup:
    matrix = sparse.csr_array((lengths, arc_table.heads, arc_table.indptr), (arc_table.n,) * 2)
    if arc_table.n <= DEFAULT_CONFIG.max_small_nodes:
        distance_matrix = dijkstra(matrix)
        return lambda sources: distance_matrix[sources]
    get_row = cache(lambda source: dijkstra(matrix, indices=source))
    return lambda sources: np.array([get_row(source) for source in sources.tolist()])


def build_target_distances(
    arc_table: ArcTable, points: ComplexPoints
) -> tuple[DistanceLookup, ComplexPoints]:
    """Return the target distances, and `points` centered and scaled to fit them.

    In a small graph, the edges of cliques are lengthened to make room for the markers.
    """
    is_small = arc_table.n <= DEFAULT_CONFIG.max_small_nodes
    get_distances = build_distance_lookup(arc_table, arc_table.lengths)
    stride = 1 if is_small else 1 + arc_table.n // DEFAULT_CONFIG.selection.stress_source_count
    rows = np.arange(0, arc_table.n, stride)
    targets = get_distances(rows)
    ratios = np.abs(points[rows, None] - points)[targets > 0] / targets[targets > 0]
    points = (points - points.mean()) * (ratios.sum() / (ratios @ ratios))
    if is_small:
        factors = _compute_clique_factors(arc_table, float(compute_marker_radius(points)))
        if factors.max() > DEFAULT_CONFIG.refinement.min_clique_expansion:
            get_distances = build_distance_lookup(arc_table, arc_table.lengths * factors)
    return get_distances, points


def _compute_clique_factors(arc_table: ArcTable, marker_radius: float) -> Floats:
    """Return the factor by which each arc must grow for its clique to fit `marker_radius`.

    On a circle of k nodes, a chord clears the node that it skips by about (pi / k)² diameters.
    """
    config = DEFAULT_CONFIG.refinement
    adjacency = np.zeros((arc_table.n, arc_table.n))
    adjacency[arc_table.tails, arc_table.heads] = 1
    common_neighbor_counts = (adjacency @ adjacency)[arc_table.tails, arc_table.heads]
    clique_sizes = np.minimum(common_neighbor_counts + 2, config.max_clique_size)
    return np.maximum(config.clique_clearance * marker_radius * (clique_sizes / np.pi) ** 2, 1)
