"""Removes overlaps between nodes and non-incident edges, using small displacements.

Lengths in this module are in marker radii.
"""

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.layouts.spe.drawing.candidates.lattice import has_low_variation
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.refinement.arc_table import ArcTable
from nx_embed.layouts.spe.drawing.refinement.optimizer import (
    ClearanceTerms,
    Parameterization,
    build_schedule,
    optimize_positions,
    sample_complex_noise,
)
from nx_embed.layouts.spe.drawing.spatial.geometry import (
    compute_marker_radius,
    convert_to_complex,
    convert_to_real,
)
from nx_embed.layouts.spe.drawing.spatial.proximity import (
    build_local_pair_terms,
    find_edge_node_pairs,
)
from nx_embed.linalg.geometry import ComplexPoints

_CONFIG = DEFAULT_CONFIG.clearance


def clear_edges(problem: DrawingProblem, points: Floats, free_mask: Bools) -> Floats:
    """Return positions with fewer node-edge overlaps, or `points` for a large or dense graph.

    Only the coordinates in `free_mask` move, and only those of overlapping nodes and edges, and
    in a cold start of their neighbors.
    """
    edges = problem.edges
    is_sparse = 2 * len(edges) <= _CONFIG.max_sparse_mean_degree * edges.n
    max_edges = _CONFIG.max_sparse_edges if is_sparse else _CONFIG.max_dense_edges
    if problem.dim != 2 or edges.n < 3 or len(edges) > max_edges or not len(problem.positive_edges):
        return points
    complex_points = convert_to_complex(points)
    lengths = edges.compute_lengths(points)
    length_unit = min(
        float(compute_marker_radius(complex_points)),
        _CONFIG.max_radius_fraction * float(np.median(lengths)),
    )
    if length_unit == 0:
        return points
    initial_positions = complex_points / length_unit
    shifts = _resolve_overlaps(problem, initial_positions, free_mask) - initial_positions
    return points + convert_to_real(shifts) * length_unit


def _resolve_overlaps(
    problem: DrawingProblem, points: ComplexPoints, free_mask: Bools
) -> ComplexPoints:
    edges = problem.edges
    n = edges.n
    is_small = problem.is_small
    edge_indices, nodes = _find_close_pairs(problem, points, _CONFIG.overlap_distance)
    tolerated_count = 0 if is_small else _CONFIG.tolerated_overlap_fraction * n
    # The projection of a 3D grid or a tube must overlap itself; its regularity matters more.
    is_layered_mesh = len(nodes) > tolerated_count and has_low_variation(
        np.abs(points[edges.u] - points[edges.v]), _CONFIG.max_mesh_variation
    )
    if not is_small and (is_layered_mesh or len(nodes) > _CONFIG.max_overlaps_per_node * n):
        return points
    weights = _CONFIG.small_attempt_weights if is_small else _CONFIG.medium_attempt_weights
    for attempt, weight in enumerate(weights[: None if n <= _CONFIG.max_medium_nodes else 1]):
        overlap_count = len(np.unique(nodes))
        if overlap_count <= (tolerated_count if attempt else 0):
            break
        overlap_mask = np.zeros(n, bool)
        overlap_mask[np.concatenate([nodes, edges.u[edge_indices], edges.v[edge_indices]])] = True
        new_points = _optimize_clearance(problem, points, overlap_mask, free_mask, weight)
        overlaps = _find_close_pairs(problem, new_points, _CONFIG.overlap_distance)
        if len(np.unique(overlaps[1])) < overlap_count:
            points = new_points
            edge_indices, nodes = overlaps
    return points


def _find_close_pairs(
    problem: DrawingProblem, points: ComplexPoints, distance: float
) -> tuple[Ints, Ints]:
    """Return the non-incident (edge, node) pairs that are closer than `distance`."""
    edges = problem.edges
    node_radii = np.full(edges.n, distance)
    return find_edge_node_pairs(points, edges.u, edges.v, node_radii, np.zeros(len(edges)))


def _optimize_clearance(
    problem: DrawingProblem,
    points: ComplexPoints,
    overlap_mask: Bools,
    free_mask: Bools,
    clearance_weight: float,
) -> ComplexPoints:
    edges = problem.edges
    ones = np.ones(edges.n)
    arc_table = problem.arc_table
    node_radius = _CONFIG.node_radius
    if arc_table.edges.is_uniform and not problem.is_small:
        arc_table = ArcTable(arc_table.edges, max_ranked_twins=1)
        node_radius = _CONFIG.unweighted_node_radius
        clearance_weight *= _CONFIG.unweighted_weight
    step_scale, max_displacement, anchor_weight = _CONFIG.warm_start_mobility
    if problem.initial_positions is None and problem.groups is None:
        step_scale, max_displacement, anchor_weight = _CONFIG.cold_start_mobility
        overlap_mask = overlap_mask | (
            edges.sum_per_node(1.0 * overlap_mask[edges.v], 1.0 * overlap_mask[edges.u]) > 0
        )
    x, y = 1.0 * free_mask.T * overlap_mask
    parameterization = Parameterization.create_unconstrained(
        points, step_scale * ones, max_displacement * ones
    )._replace(direct=(x + y) / 2 + 0j, mirrored=(x - y) / 2 + 0j)

    rank_radii = arc_table.build_rank_radii(points)
    lengths = arc_table.compute_arc_lengths(points) + 1e-3
    is_leaf_arc = arc_table.degrees[arc_table.tails] == 1
    pairs = build_local_pair_terms(
        arc_table,
        points,
        _CONFIG.search_radius_factor * rank_radii.outer_radii + _CONFIG.search_margin,
        np.append(lengths, 1.0),  # a trailing isolated node's `indptr` is one past the last arc
        np.where(is_leaf_arc, _CONFIG.leaf_stiffness, _CONFIG.edge_stiffness) / lengths**2,
        min(node_radius, np.median(lengths) / 2) * ones,
    )
    edge_indices, nodes = _find_close_pairs(problem, points, _CONFIG.search_margin)
    tails, heads = (ends[edge_indices].astype(np.int64) for ends in (edges.u, edges.v))
    clearance_terms = ClearanceTerms(nodes, tails, heads, _CONFIG.target_distance * ones)
    keyframes = _CONFIG.large_schedule
    if edges.n <= _CONFIG.max_medium_nodes:
        keyframes = _CONFIG.schedule._replace(
            clearance_weight=tuple(clearance_weight * w for w in _CONFIG.schedule.clearance_weight)
        )
    schedule = build_schedule(*keyframes._replace(anchor_weight=(anchor_weight,)))
    noise = _CONFIG.noise * sample_complex_noise(edges.n, problem.rng)
    return optimize_positions(pairs, rank_radii, clearance_terms, parameterization, schedule, noise)
