"""Bends a long, thin 2D drawing into an arc or a serpentine, so that it fills the frame."""

from collections.abc import Iterator

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.selection import Candidate
from nx_embed.layouts.spe.drawing.spatial.geometry import compute_nearest_distances, convert_to_real
from nx_embed.layouts.spe.drawing.state import compute_visible_spacing
from nx_embed.linalg.classical_mds import rotate_to_principal_axes


def generate_candidates(problem: DrawingProblem, best: Candidate) -> Iterator[Candidate]:
    """Yield a bent `best` if its markers overlap, or if a negative edge runs along it."""
    edges = problem.edges
    if problem.dim != 2 or edges.n < 3:
        return
    config = DEFAULT_CONFIG.bending
    points = rotate_to_principal_axes(best.points)
    if np.ptp(points[:, 1]) > config.max_curve_height * np.ptp(points[:, 0]):
        return
    points = _straighten_points(points)
    length, thickness = np.ptp(points, axis=0)
    if thickness > config.max_thickness * length:
        return
    spacing = np.quantile(compute_nearest_distances(points), config.spacing_quantile)
    max_width = spacing / compute_visible_spacing(edges.n, 2, DEFAULT_CONFIG)
    if length * config.min_overlap_ratio < max_width and edges.values.min() > 0:
        return
    row_count = 1
    while length / _build_centerline(row_count)[0][-1] > config.width_fraction * max_width:
        row_gap = length / _build_centerline(row_count + 1)[0][-1] * config.aspect_ratio / row_count
        if row_gap < config.min_row_gap * max(thickness, spacing):
            break
        row_count += 1
    bonus = config.signed_bonus if edges.values.min() < 0 else 0.0
    yield Candidate(_map_to_centerline(points, row_count), bonus, best.clearance_mask, True)


def _straighten_points(points: Floats) -> Floats:
    """Return each point's arc length along a polynomial fit of y to x, and its offset from it."""
    config = DEFAULT_CONFIG.bending
    x, y = points.T
    degree = min(len(points) // config.nodes_per_degree, config.max_degree)
    curve = np.polynomial.Chebyshev.fit(x, y, degree, full=True)[0]
    grid = np.linspace(x.min(), x.max(), config.curve_sample_count)
    arc_lengths = np.append(0, np.cumsum(np.hypot(np.diff(grid), np.diff(curve(grid)))))
    angles = np.arctan(curve.deriv()(x))
    residuals = y - curve(x)
    x = np.interp(x, grid, arc_lengths) + residuals * np.sin(angles)
    return np.column_stack([x, residuals * np.cos(angles)])


def _build_centerline(row_count: int) -> tuple[Floats, Floats]:
    """Return the arc lengths and headings at the joints of a curve of width 1.

    One row is a semicircle. More rows are straight, and joined by semicircles.
    """
    if row_count == 1:
        return np.array([0, np.pi / 2]), np.array([np.pi / 2, -np.pi / 2])
    row_gap = DEFAULT_CONFIG.bending.aspect_ratio / (row_count - 1)
    piece_lengths = np.resize([1 - row_gap, np.pi * row_gap / 2], 2 * row_count - 1)
    piece_lengths[[0, -1]] += row_gap / 2
    headings = np.resize([0, 0, -np.pi, -np.pi], 2 * row_count)
    return np.append(0, np.cumsum(piece_lengths)), headings


def _map_to_centerline(points: Floats, row_count: int) -> Floats:
    """Use the first coordinate as the arc length, and the second as the offset from the curve."""
    x = points[:, 0] - points[:, 0].min()
    joints, joint_headings = _build_centerline(row_count)
    joints = joints * (x.max() / joints[-1])
    arc_lengths = np.union1d(x, joints)
    headings = np.interp(arc_lengths, joints, joint_headings)
    turns = np.diff(headings)
    chords = np.diff(arc_lengths) * np.sinc(turns / (2 * np.pi))
    centerline = np.append(0, np.cumsum(chords * np.exp(1j * (headings[:-1] + turns / 2))))
    indices = np.searchsorted(arc_lengths, x)
    normals = 1j * np.exp(1j * headings[indices])
    return convert_to_real(centerline[indices] + points[:, 1] * normals)
