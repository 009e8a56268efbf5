"""The local MDS solver."""

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.local_mds.alignment import synchronize_rotations
from nx_embed.layouts.local_mds.cover import build_patch_cover
from nx_embed.layouts.local_mds.patches import Patches
from nx_embed.linalg.approximate_cholesky import ApproximateCholesky
from nx_embed.linalg.classical_mds import compute_coarse_embedding, rotate_to_principal_axes
from nx_embed.linalg.lbfgs import Minimum, compute_dot_product, minimize_sum_of_squares
from nx_embed.linalg.stress import EXACT_STRESS_RATIO, Stress, refine_positions
from nx_embed.linalg.trilateration.simplices import build_simplex_layout
from nx_embed.result import Report

_FLATNESS_TOLERANCE = 0.02  # RMS relative error up to which a fit is accepted as isometric
_MAX_CORE_SIZE = 24


def compute_local_mds(
    edges: Edges, vectors: Floats | None, dim: int, rng: np.random.Generator
) -> tuple[Floats, Report]:
    """Return coordinates that minimize the distortion of every patch, and a report."""
    core_size = max(min(int(np.median(edges.degrees)), _MAX_CORE_SIZE), 4 * dim + 3)
    # Without vectors, use larger patches: path detours average out over more hops.
    members, primary_patches = build_patch_cover(
        edges, core_size if vectors is not None else core_size + core_size // 2
    )
    patches = Patches.from_members(edges, vectors, members, dim)
    if len(members) == 1:
        points = patches.shapes[0]
        report = Report(solver="one patch")
    else:
        fits = {}
        if vectors is not None:
            trimmed_patches = patches.drop_unused_axes()
            fits["eigenvectors"] = _align_patches(
                trimmed_patches,
                synchronize_rotations(trimmed_patches, primary_patches, rng),
                edges.n,
                rng,
            )
        # Overlaps of curved patches are inconsistent; long paths then give better rotations.
        if vectors is None or fits["eigenvectors"].value > _FLATNESS_TOLERANCE**2:
            rotations = patches.fit_rotations(
                compute_coarse_embedding(edges, patches.shapes.shape[2], rng)
            )
            fits["paths"] = _align_patches(patches, rotations, edges.n, rng)
        solver = min(fits, key=lambda name: fits[name].value * (0.8 if name == "paths" else 1))
        minimum = fits[solver]
        points = minimum.axes.T
        report = Report(solver=solver, converged=minimum.converged, iterations=minimum.iterations)
    if vectors is None and not edges.is_uniform:
        fitted_points = fit_edge_lengths(edges, points, rng)
        points = points if fitted_points is None else fitted_points
    return rotate_to_principal_axes(points), report


def find_isometric_embedding(edges: Edges, dim: int, rng: np.random.Generator) -> Floats | None:
    """Return points in `dim` dimensions that realize the edge lengths, or None on failure."""
    return (
        None
        if edges.is_uniform
        else fit_edge_lengths(edges, compute_coarse_embedding(edges, dim, rng), rng)
    )


def _align_patches(
    patches: Patches, rotations: Floats, n: int, rng: np.random.Generator
) -> Minimum:
    """Minimize the squared alignment error of `patches`, starting from `rotations`."""
    patch_count, patch_size, dim = patches.shapes.shape
    nodes = patches.members.ravel()
    weights = patches.weights
    length_unit = float(np.sqrt((weights[:, None] @ patches.shapes**2).sum())) or 1.0
    shapes = patches.shapes / length_unit
    # Each patch's translation is an auxiliary node, adjacent to all its members.
    translation_nodes = n + np.repeat(np.arange(patch_count), patch_size)
    solve = ApproximateCholesky(
        Edges.from_pairs(n + patch_count, nodes, translation_nodes, weights.ravel()), rng
    )

    def apply_preconditioner(rows: Floats) -> Floats:
        solution = solve(np.hstack([rows, np.zeros((dim, patch_count))]), np.ones(1))[:, :n]
        return solution - solution.mean(axis=1, keepdims=True)

    def evaluate_error(axes: Floats, rotations: Floats | None = None) -> tuple[float, Floats]:
        rotations = patches.fit_rotations(axes.T) if rotations is None else rotations
        errors = np.take(axes, patches.members, axis=1)
        errors -= np.vecdot(errors, weights)[..., None] + (shapes @ rotations).transpose(2, 0, 1)
        weighted_errors = errors * weights
        gradient = np.array(
            [np.bincount(nodes, axis.ravel(), n) for axis in weighted_errors], float
        )
        return compute_dot_product(errors, weighted_errors), gradient

    initial_axes: Floats = np.zeros((dim, n))
    for evaluate in (lambda axes: evaluate_error(axes, rotations), evaluate_error):
        minimum = minimize_sum_of_squares(
            evaluate,
            apply_preconditioner,
            initial_axes,
            target_value=1e-24,
            tolerance=0.01,
            max_iterations=500,
        )
        initial_axes = minimum.axes
    return minimum._replace(axes=minimum.axes * length_unit)


def has_rigid_edge_count(edges: Edges, dim: int) -> bool:
    """Return whether there are enough edges for the graph to be rigid in `dim` dimensions."""
    return len(edges) >= dim * edges.n - dim * (dim + 1) // 2


def fit_edge_lengths(edges: Edges, points: Floats, rng: np.random.Generator) -> Floats | None:
    """Refine `points` to fit the edge lengths only, or return None if they cannot all be realized.

    Path lengths overestimate distances, but edge lengths do not.
    """
    if not has_rigid_edge_count(edges, points.shape[1]):
        return None
    length_unit = float(np.median(edges.values))
    fixed_mask = np.zeros(points.shape[::-1], dtype=bool)
    stress = Stress(edges.with_values(edges.values / length_unit), 0, np.ones(edges.n))

    def refine_component(initial_positions: Floats, tolerance: float) -> Minimum:
        return refine_positions(
            stress, np.ascontiguousarray(initial_positions.T), fixed_mask, rng, tolerance
        )

    minimum = refine_component(points / length_unit, 0.01)
    if minimum.value > (5 * _FLATNESS_TOLERANCE) ** 2 * stress.collapsed_value:
        return None
    if minimum.value > EXACT_STRESS_RATIO * stress.collapsed_value:
        # Descent cannot undo a fold. Trilateration creates none if the lengths are realizable.
        trilaterated_points = build_simplex_layout(
            stress.edges, points.shape[1], minimum.axes.T, exact_distances=False
        )[0]
        if (
            stress.compute_value(np.ascontiguousarray(trilaterated_points.T))
            < _FLATNESS_TOLERANCE * stress.collapsed_value
        ):
            minimum = min(
                minimum,
                refine_component(trilaterated_points, 0.01),
                key=lambda result: result.value,
            )
        minimum = refine_component(minimum.axes.T, 1e-3)
    return (
        minimum.axes.T * length_unit
        if minimum.value <= (2 * _FLATNESS_TOLERANCE) ** 2 * stress.collapsed_value
        else None
    )
