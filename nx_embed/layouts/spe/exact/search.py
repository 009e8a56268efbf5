"""Exact low-dimensional Structure Preserving Embedding, and exactness-preserving packing."""

from collections.abc import Callable
from functools import partial

import networkx as nx
import numpy as np

from nx_embed.arrays import Floats
from nx_embed.connectivity.rules import Rule
from nx_embed.connectivity.rules.knn import KnnRule
from nx_embed.driver import Solution
from nx_embed.driver.coincident import separate_coincident
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.packing_radii import compute_packing_radii
from nx_embed.layouts.spe.exact.anneal import Annealer
from nx_embed.layouts.spe.exact.axis_penalty import AxisPenaltySolver
from nx_embed.layouts.spe.exact.dimension_search import DimensionSearch
from nx_embed.layouts.spe.exact.hinge_loss import is_exact
from nx_embed.layouts.spe.exact.quotient import solve_on_quotient
from nx_embed.linalg.eigen import compute_laplacian_eigenpairs
from nx_embed.sdp.program import project_onto_principal_axes

_MAX_DRAWING_NODES = 1000
_MAX_LOW_DEGREE_DRAWING_NODES = 50_000
_MAX_AXIS_PENALTY_NODES = 300  # up to here, it removes the last axis more often than restarts
_MAX_INITIAL_EXTENT = 1e4  # in edge lengths; above it, float32 cannot resolve an edge


def find_exact_embedding(
    rule: Rule, rng: np.random.Generator, min_dim: int, draw: Callable[[int], Floats] | None
) -> Floats:
    """Return exact points in the lowest dimension found, searching down to `min_dim`."""
    edges = rule.edges
    # Prefer an exact 2D or 3D drawing. That of a large graph with hubs is never exact.
    should_try_drawing = edges.n <= _MAX_DRAWING_NODES or (
        edges.n <= _MAX_LOW_DEGREE_DRAWING_NODES and edges.degrees.max() <= 12
    )
    # A path's 2D drawing is curved, so no projection of it is exact.
    is_path = len(edges) < edges.n and edges.degrees.max() <= 2
    drawings = map(draw, (1, 2, 3) if is_path else (2, 3)) if draw and should_try_drawing else ()
    drawing = next((drawing for drawing in drawings if is_exact(rule, drawing)), None)

    def search_dimension(subproblem: Rule, exact_points: Floats | None = None) -> Floats | None:
        table = subproblem.edges
        solver: Annealer | AxisPenaltySolver = AxisPenaltySolver(subproblem)
        strategies = [AxisPenaltySolver(subproblem).build_strategy()]
        if isinstance(subproblem, KnnRule):
            solver = Annealer(table.with_values(np.ones(len(table))), rng)
            is_large = table.n > _MAX_AXIS_PENALTY_NODES
            uses_axis_penalty = not is_large and exact_points is None
            strategies = solver.build_strategies(restarts=is_large) + strategies * uses_axis_penalty
        initialize = partial(_initialize_spectral, table, rng)
        search = DimensionSearch(strategies, initialize, min_dim, table.n - 1)
        if exact_points is None:
            return search.minimize_dimension(solver.estimate_dimension())
        return search.reduce_dimension(exact_points)

    if drawing is None and isinstance(rule, KnnRule):
        points = solve_on_quotient(edges, lambda quotient: search_dimension(KnnRule(quotient)))
    else:
        points = search_dimension(rule, drawing)
    if drawing is not None:
        assert points is not None
        return points
    if points is None:
        points = _compute_full_rank_embedding(edges)
        if not rule.is_satisfied(points):
            raise nx.NetworkXError(
                "no positions were found from which the rule gives this graph. Check that its "
                "comparisons() can all hold at once, and that they make connect() return the graph."
            )
    return project_onto_principal_axes(points, 0.0)


def build_solution(
    rule: Rule, points: Floats, *, is_only_component: bool, separate: bool
) -> Solution:
    """Return a solution in which separating coincident nodes and packing preserve `rule`."""
    if is_only_component and (not separate or separate_coincident(rule.edges, points) is points):
        return Solution(points)
    if not rule.is_satisfied(points):
        return Solution(
            points,
            neighbor_radii=None if is_only_component else compute_packing_radii(rule.edges, points),
        )
    if separate and (separated_points := separate_coincident(rule.edges, points)) is not points:
        candidates = (points + (separated_points - points) / 2**halvings for halvings in range(30))
        points = next((candidate for candidate in candidates if is_exact(rule, candidate)), points)
    radii, length_unit = (None, None) if is_only_component else rule.compute_clearance(points)
    return Solution(points, neighbor_radii=radii, length_unit=length_unit, max_displacement=0.0)


def _initialize_spectral(edges: Edges, rng: np.random.Generator, dim: int) -> Floats:
    """Return Laplacian eigenvectors, with enough noise to separate coincident nodes."""
    points = rng.normal(size=(edges.n, dim))
    if len(edges) and not edges.component_labels.any():
        modes = compute_laplacian_eigenpairs(
            edges, min(dim, 12), rng, normalized=True, tolerance=1e-2
        )
        length_unit = edges.compute_lengths(modes.vectors).mean()
        spectral_coordinates = modes.vectors / max(
            length_unit, np.abs(modes.vectors).max() / _MAX_INITIAL_EXTENT
        )
        points *= 0.7 / np.sqrt(dim)
        points[:, : spectral_coordinates.shape[1]] += spectral_coordinates
    return points


def _compute_full_rank_embedding(edges: Edges) -> Floats:
    """Factor K = A − λI, which gives all edges one length and all other pairs a greater one."""
    eigenvalues, eigenvectors = np.linalg.eigh((edges.to_dense() > 0).astype(np.float64))
    return project_onto_principal_axes(eigenvectors * np.sqrt(eigenvalues - eigenvalues[0]))
