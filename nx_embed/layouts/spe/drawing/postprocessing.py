"""The last steps on a selected drawing: edge clearance, group regions, orientation and scale."""

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.constraints.groups import GroupRegions
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.selection import Candidate
from nx_embed.layouts.spe.drawing.stages.edge_clearance import clear_edges
from nx_embed.linalg.classical_mds import rotate_to_principal_axes
from nx_embed.linalg.procrustes import rotate_to_min_bounding_box


def postprocess_candidate(problem: DrawingProblem, candidate: Candidate) -> Floats:
    """Return the final positions. Those of a cold start are normalized."""
    points = candidate.points
    is_cold_start = problem.initial_positions is None
    if is_cold_start:
        points = normalize_positions(problem.edges, points, rotate=not candidate.is_oriented)
    if candidate.clearance_mask is not None:
        points = clear_edges(problem, points, candidate.clearance_mask)
    if problem.groups is not None and (is_cold_start or has_group_overlap(problem, points)):
        regions = GroupRegions(problem.groups, problem.dim, DEFAULT_CONFIG.groups)
        points = regions.separate_groups(points.copy())
    return normalize_positions(problem.edges, points, rotate=False) if is_cold_start else points


def normalize_positions(edges: Edges, points: Floats, *, rotate: bool = True) -> Floats:
    """Return `points` axis-aligned if `rotate`, centered, and scaled to mean edge length 1."""
    if rotate:
        is_2d = points.shape[1] == 2
        points = rotate_to_min_bounding_box(points) if is_2d else rotate_to_principal_axes(points)
    length_unit = edges.compute_lengths(points).mean() if len(edges) else 1.0
    return (points - points.mean(axis=0)) / (length_unit or 1.0)


def has_group_overlap(problem: DrawingProblem, points: Floats) -> bool:
    """Return whether group purity is too low although no coordinate is fixed."""
    if problem.groups is None or problem.fixed_mask.any():
        return False
    regions = GroupRegions(problem.groups, problem.dim, DEFAULT_CONFIG.groups)
    return regions.compute_purity(points) < DEFAULT_CONFIG.groups.min_purity
