"""The scores of drawings. The first axis of `points` is the drawing, and the second the node."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.refinement.arc_table import ArcTable
from nx_embed.layouts.spe.drawing.refinement.path_lengths import build_target_distances
from nx_embed.layouts.spe.drawing.spatial.geometry import (
    build_non_incidence_mask,
    compute_marker_radius,
    compute_nearest_distances,
    compute_segment_distances,
    convert_to_complex,
    count_edge_crossings,
)
from nx_embed.layouts.spe.drawing.state import compute_visible_spacing
from nx_embed.neighbors.ranking import compute_mean_recall, compute_mean_strong_recall
from nx_embed.paths import compute_path_lengths


class NodeScores(NamedTuple):
    recall: Floats  # includes the order of the weights
    stress: Floats
    marker_overlap: Floats  # mean shortfall of a node's distance to the nearest point, from 0 to 1


class EdgeScores(NamedTuple):
    crossings: Floats  # mean per edge
    edge_overlap: Floats  # fraction of nodes that overlap a non-incident edge or another node
    crowding: Floats  # penalty for near-overlaps


def score_drawing(edges: Edges, points: Floats) -> float:
    """Return the objective. It includes weight order, as a complete graph always has recall 1."""
    if edges.is_uniform:
        return compute_mean_recall(edges, points) if len(edges) and edges.values[0] > 0 else 0.0
    recall = compute_mean_recall(edges.select_subset(edges.values > 0), points)
    fraction = DEFAULT_CONFIG.selection.strong_recall_fraction
    return (1 - fraction) * recall + fraction * compute_mean_strong_recall(edges, points)


def compute_node_scores(problem: DrawingProblem, points: Floats) -> NodeScores:
    """Return the scores that exist in any dimension. The stress of a large graph is sampled."""
    edges = problem.positive_edges
    n = edges.n
    if problem.is_small and problem.has_edge_scores and len(edges):
        complex_points = convert_to_complex(points)
        distances = np.abs(complex_points[:, :, None] - complex_points[:, None])
        targets = build_target_distances(problem.arc_table, complex_points[0])[0](np.arange(n))
        stress = _compute_stress(distances, targets)
        distances[:, np.arange(n), np.arange(n)] = np.inf
        recall = _compute_ranked_recall(problem.arc_table, distances)
        nearest_distances = distances.min(axis=2)
    else:
        rows = _sample_rows(n, DEFAULT_CONFIG.selection.stress_source_count)
        targets = compute_path_lengths(edges.with_values(np.ones(len(edges))), rows)
        distances = np.array([[np.linalg.norm(p - p[row], axis=1) for row in rows] for p in points])
        stress = _compute_stress(distances, targets)
        recall = np.array([score_drawing(edges, drawing) for drawing in points])
        nearest_distances = np.array([compute_nearest_distances(drawing) for drawing in points])
    widths = np.ptp(points, axis=1).max(axis=1)[:, None]
    spacings = widths * compute_visible_spacing(n, problem.dim, DEFAULT_CONFIG)
    marker_overlap = np.maximum(1 - nearest_distances / (spacings + 1e-300), 0).mean(axis=1)
    return NodeScores(recall, stress, marker_overlap)


def compute_edge_scores(problem: DrawingProblem, points: Floats) -> EdgeScores:
    """Return the scores of 2D drawings, from a sample of the nodes and edges if there are many."""
    config = DEFAULT_CONFIG.selection
    edges = problem.edges
    sample_size = max(config.max_sampled_pairs // len(edges), config.min_sample_size)
    rows = _sample_rows(edges.n, sample_size)
    complex_points = convert_to_complex(points)
    complex_points /= np.abs(complex_points[:, edges.u] - complex_points[:, edges.v]).mean(
        axis=1, keepdims=True
    )
    distances = np.abs(complex_points[:, rows, None] - complex_points[:, None])
    distances[:, np.arange(len(rows)), rows] = np.inf
    tails = complex_points[:, None, edges.u]
    heads = complex_points[:, None, edges.v]
    edge_distances = compute_segment_distances(complex_points[:, rows, None], tails, heads).min(
        axis=2, where=build_non_incidence_mask(edges, rows), initial=np.inf
    )
    radius = compute_marker_radius(complex_points)[:, None]
    # `marker_overlap` covers markers that are large relative to the edges.
    capped_radius = np.minimum(
        radius, config.max_radius_fraction * np.median(np.abs(tails - heads), axis=2)
    )
    clearance = np.minimum(distances.min(axis=2) / config.node_distance_ratio, edge_distances)
    overlap_distance = DEFAULT_CONFIG.clearance.overlap_distance
    overlap_mask = (clearance < overlap_distance * capped_radius) | (
        (edge_distances < overlap_distance * radius) & problem.is_small
    )
    crowding = np.maximum(1 - clearance / (config.crowding_distance * capped_radius), 0) ** 2
    stride = 1 if problem.is_small else len(edges) // sample_size | 1
    crossings = count_edge_crossings(edges, complex_points, stride)
    return EdgeScores(crossings.mean(axis=1), overlap_mask.mean(axis=1), crowding.mean(axis=1))


def _sample_rows(n: int, count: int) -> Ints:
    return np.arange(n) if n <= count else np.random.default_rng(0).choice(n, count, replace=False)


def _compute_stress(distances: Floats, targets: Floats) -> Floats:
    """Return each drawing's mean squared relative error against `targets`, at its best scale."""
    mask = (targets > 0) & (targets < np.inf)
    ratios = distances[:, mask] / targets[mask]
    return 1 - ratios.sum(axis=1) ** 2 / ((ratios**2).sum(axis=1) * mask.sum() + 1e-300)


def _compute_ranked_recall(arc_table: ArcTable, distances: Floats) -> Floats:
    """Return each drawing's recall from all its `distances`, ignoring large classes of twins."""
    nodes = np.arange(arc_table.n)
    arcs = arc_table.find_arcs(nodes[:, None], nodes)
    ranks = arc_table.get_ranks(nodes[:, None], nodes, arcs)
    degrees = arc_table.degrees[:, None]
    # Break distance ties in favor of the non-neighbor.
    distances = np.where(ranks < 0, np.inf, distances * (1 + 1e-6 * (arcs >= 0)))
    nearest = np.argsort(distances)[..., : degrees.max()]
    nearest_ranks = np.where(ranks < 0, arc_table.n, ranks)[nodes[:, None], nearest]
    if arc_table.edges.is_uniform:
        hit_mask = (nearest_ranks < degrees) & (np.arange(degrees.max()) < degrees)
        return (hit_mask / np.maximum(degrees, 1)).sum(axis=2).mean(axis=1)
    counts = np.arange(1, min(int(degrees.max()), DEFAULT_CONFIG.refinement.rank_cutoffs[-1]) + 1)
    hit_mask = (nearest_ranks[..., None, : len(counts)] < counts[:, None]) & (
        counts <= counts[:, None]
    )
    weights = (counts <= degrees) / counts / np.clip(degrees, 1, len(counts))
    return (hit_mask.sum(axis=3) * weights).sum(axis=2).mean(axis=1)
