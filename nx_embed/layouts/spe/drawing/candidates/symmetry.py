"""Generates candidate drawings of a small or highly symmetric graph."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.layouts.spe.drawing.candidates.automorphisms import (
    Symmetry,
    find_symmetries,
    refine_colors,
    sample_automorphisms,
)
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.refinement.arc_table import ArcTable
from nx_embed.layouts.spe.drawing.refinement.optimizer import (
    ClearanceTerms,
    PairTerms,
    Parameterization,
    build_schedule,
    optimize_positions,
    sample_complex_noise,
)
from nx_embed.layouts.spe.drawing.refinement.path_lengths import (
    DistanceLookup,
    build_distance_lookup,
    build_target_distances,
)
from nx_embed.layouts.spe.drawing.scores import compute_node_scores
from nx_embed.layouts.spe.drawing.selection import Candidate
from nx_embed.layouts.spe.drawing.spatial.geometry import (
    build_non_incidence_mask,
    compute_marker_radius,
    convert_to_complex,
    convert_to_real,
)
from nx_embed.linalg.geometry import ComplexPoints


class _Attempt(NamedTuple):
    points: ComplexPoints
    symmetry: Symmetry
    orbit_count: int
    cost: float  # in pair evaluations


def generate_candidates(problem: DrawingProblem, best: Candidate) -> Iterator[Candidate]:
    """Yield symmetric drawings, and for a small graph also asymmetric ones from other starts."""
    config = DEFAULT_CONFIG.symmetry
    edges = problem.edges
    if not _should_search(problem, best):
        return
    is_small = problem.is_small
    arc_table = problem.arc_table if is_small or not edges.is_uniform else ArcTable(edges, 1)
    round_count = None if is_small else config.refinement_rounds
    colors = refine_colors(arc_table, arc_table.degrees.astype(np.int64), round_count)[0]
    class_count = len(np.unique(colors))
    if not is_small and class_count > config.max_orbits:
        return
    get_distances, points = build_target_distances(arc_table, convert_to_complex(best.points))
    symmetry_groups = _find_symmetry_groups(problem, arc_table, colors, points, get_distances)
    if not symmetry_groups:
        return
    attempt_limit, remaining_work = _compute_budget(problem, best)
    min_attempt_count = min(len(symmetry_groups), config.min_attempts)
    attempts = _generate_attempts(arc_table, points, symmetry_groups, get_distances, problem.rng)
    for attempt_count, attempt in enumerate(attempts, 1):
        yield _build_candidate(problem, attempt, class_count)
        remaining_work -= attempt.cost
        is_out_of_work = remaining_work < attempt.cost and attempt_count >= min_attempt_count
        if is_out_of_work or attempt_count >= attempt_limit:
            return


def _should_search(problem: DrawingProblem, best: Candidate) -> bool:
    """Return whether the graph is unsigned, small or sparse, and not yet drawn as a lattice."""
    edges = problem.edges
    config = DEFAULT_CONFIG.clearance
    if not problem.has_edge_scores or edges.values.min() < 0:
        return False
    if problem.is_tree:
        return problem.is_small and problem.iteration_scale == 1 and bool(edges.degrees.max() > 2)
    is_sparse = 2 * len(edges) <= config.max_sparse_mean_degree * edges.n
    lengths = edges.compute_lengths(best.points)
    is_lattice = np.ptp(lengths) < DEFAULT_CONFIG.mesh.length_tolerance * lengths.mean()
    return (is_sparse or len(edges) <= config.max_dense_edges) and not is_lattice


def _find_symmetry_groups(
    problem: DrawingProblem,
    arc_table: ArcTable,
    colors: Ints,
    points: ComplexPoints,
    get_distances: DistanceLookup,
) -> list[Symmetry]:
    """Return the groups to try, largest first. A small graph also gets the trivial group."""
    config = DEFAULT_CONFIG.symmetry
    n = arc_table.n
    if not problem.is_small:
        # Paths through a hub have equal lengths; penalizing hubs distinguishes more nodes.
        lengths = 1.0 * arc_table.degrees[arc_table.tails] * arc_table.degrees[arc_table.heads]
        get_distances = build_distance_lookup(arc_table, lengths)
    permutations = sample_automorphisms(arc_table, colors, get_distances, problem.rng)
    groups = find_symmetries(arc_table, permutations, points) if len(permutations) else []
    smallest_groups = [group for group in groups[config.max_groups :] if group.size == 2]
    groups = groups[: config.max_groups] + smallest_groups[: config.max_smallest_groups]
    if problem.is_small:
        return [*groups, Symmetry(1, np.arange(n), None)]
    return [group for group in groups if group.size * config.max_orbits >= n]


def _compute_budget(problem: DrawingProblem, best: Candidate) -> tuple[float, float]:
    """Return the number of attempts and of pair evaluations that the search may use."""
    config = DEFAULT_CONFIG.symmetry
    if problem.is_small and compute_node_scores(problem, best.points[None]).recall[0] > 1 - 1e-9:
        attempt_count, work_fraction = config.exact_budget
    else:
        attempt_count = config.max_attempts if problem.is_small else config.max_large_attempts
        work_fraction = (config.full_budget_nodes / problem.edges.n) ** 2
        work_fraction = min(max(work_fraction, config.min_work_fraction), 1.0)
    if not problem.edges.is_uniform:
        work_fraction *= config.weighted_work_fraction
    scale = problem.iteration_scale
    return scale * attempt_count, scale * work_fraction * config.work_budget


def _build_candidate(problem: DrawingProblem, attempt: _Attempt, class_count: int) -> Candidate:
    """Attach the symmetry bonus. `class_count` is the number of color refinement classes."""
    config = DEFAULT_CONFIG.symmetry
    symmetry = attempt.symmetry
    points = convert_to_real(attempt.points)
    if symmetry.size == 1:
        return Candidate(points, clearance_mask=problem.free_mask)
    log_size = np.log2(symmetry.weighted_size)
    bonus = config.size_bonus * min(
        log_size**config.size_bonus_exponent, config.size_bonus_offset + log_size
    )
    if symmetry.weighted_size > config.min_orbit_bonus_size:
        bonus += config.orbit_bonus * class_count / attempt.orbit_count
    width, height = np.ptp(points, axis=0)
    if height > config.max_aspect_ratio * width:
        points = points[:, ::-1]
    return Candidate(points, bonus, is_oriented=symmetry.mirror is not None)


def _generate_attempts(
    arc_table: ArcTable,
    points: ComplexPoints,
    symmetry_groups: list[Symmetry],
    get_distances: DistanceLookup,
    rng: np.random.Generator,
) -> Iterator[_Attempt]:
    """Yield drawings for each symmetry, initialized from `points` or from noise."""
    config = DEFAULT_CONFIG.symmetry
    n = arc_table.n
    marker_radius = min(float(compute_marker_radius(points)), config.max_marker_radius)
    rank_radii = arc_table.build_rank_radii(points)
    mean_radius = float(np.abs(points).mean())
    cold_start_schedule = build_schedule(*config.cold_start_schedule)
    warm_start_schedule = build_schedule(*config.warm_start_schedule)
    # The first steps must span the whole drawing.
    cold_start_schedule[:, 0] *= max(1.0, mean_radius) ** np.clip(
        np.linspace(1, config.final_step_exponent, len(cold_start_schedule)), 0, 1
    )

    @cache
    def get_parameterization(symmetry_index: int, angle_index: int) -> Parameterization:
        return symmetry_groups[symmetry_index].build_parameterization(get_distances, angle_index)

    @cache
    def get_loss_terms(rows: tuple[int, ...]) -> tuple[PairTerms, ClearanceTerms]:
        return _build_loss_terms(
            arc_table, np.array(rows), get_distances(np.array(rows)), marker_radius
        )

    def optimize_candidate(
        symmetry_index: int, angle_index: int, initial_positions: ComplexPoints | None
    ) -> _Attempt:
        parameterization = get_parameterization(
            symmetry_index, angle_index // 2 if symmetry_groups[symmetry_index].order > 4 else 0
        )
        symmetry = symmetry_groups[symmetry_index]
        pairs, clearance_terms = get_loss_terms(
            tuple(
                range(n)
                if n <= DEFAULT_CONFIG.max_small_nodes
                else np.flatnonzero(parameterization.multiplicities)
            )
        )
        shifts = mean_radius * sample_complex_noise(len(parameterization.step_scales), rng)
        schedule = cold_start_schedule
        if initial_positions is None and symmetry.order > 2 and not angle_index:
            shifts = config.scaling_noise * shifts + mean_radius * _run_classical_scaling(
                parameterization, shifts, get_distances
            )
        if initial_positions is not None:
            shifts = (
                parameterization.project_points(initial_positions)
                + config.warm_start_noise * shifts
            )
            schedule = warm_start_schedule
        result = optimize_positions(
            pairs,
            rank_radii._replace(radii=rank_radii.radii.copy()),
            clearance_terms,
            parameterization,
            schedule,
            shifts,
        )
        cost = len(parameterization.step_scales) * (n + len(arc_table.u)) * len(schedule)
        return _Attempt(result, symmetry, len(shifts), cost)

    # The most symmetric drawings have the fewest unknowns, and cost least.
    for symmetry_index in range(len(symmetry_groups)):
        if symmetry_groups[symmetry_index].size > 2:
            yield optimize_candidate(symmetry_index, 0, None)
    # If `points` is nearly symmetric, a warm start suffices.
    for symmetry_index, symmetry in reversed(list(enumerate(symmetry_groups))):
        if (
            n <= DEFAULT_CONFIG.max_small_nodes
            and (initial_positions := symmetry.align_points(points)) is not None
        ):
            yield optimize_candidate(symmetry_index, 0, initial_positions)
    for attempt in range(1, config.max_attempts):
        for symmetry_index in range(len(symmetry_groups)):
            yield optimize_candidate(symmetry_index, attempt % config.angle_count, None)


def _run_classical_scaling(
    parameterization: Parameterization,
    shifts: ComplexPoints,
    get_distances: DistanceLookup,
) -> ComplexPoints:
    """Run power iterations in the rotation-symmetric subspace; return shifts of unit max norm."""
    representatives = np.flatnonzero(parameterization.multiplicities)
    squared_distances = get_distances(representatives) ** 2
    for _ in range(DEFAULT_CONFIG.symmetry.scaling_iterations):
        node_shifts = shifts[parameterization.orbits]
        product = -squared_distances @ (
            parameterization.direct * node_shifts + parameterization.mirrored * node_shifts.conj()
        )
        shifts = (
            parameterization.direct[representatives] * product
            + parameterization.mirrored[representatives] * product.conj()
        )
        shifts /= np.abs(shifts).max() + 1e-300
    return shifts


def _build_loss_terms(
    arc_table: ArcTable, rows: Ints, distances: Floats, marker_radius: float
) -> tuple[PairTerms, ClearanceTerms]:
    """Pair each of `rows` with every other node and every non-incident edge."""
    config = DEFAULT_CONFIG.symmetry
    row_indices, others = np.nonzero(distances)
    nodes = rows[row_indices]
    lengths = distances[row_indices, others]
    arcs = arc_table.find_arcs(nodes, others)
    stiffness = config.stress_weight / arc_table.n / lengths**2
    # Otherwise leaves would gain recall from unequal distances to their hub.
    stiffness[(arcs >= 0) & (arc_table.degrees[nodes] == 1)] = config.leaf_stiffness
    indptr = np.searchsorted(nodes, np.arange(arc_table.n + 1))
    ranks = arc_table.get_ranks(nodes, others, arcs)
    clearance = np.clip(
        config.edge_clearance, *np.multiply(config.edge_clearance_radii, marker_radius)
    )
    clearances = np.full(arc_table.n, clearance)
    pairs = PairTerms(
        indptr,
        others.copy(),
        ranks,
        lengths,
        stiffness,
        np.full(
            len(others), min(config.node_distance_radii * marker_radius, config.max_node_distance)
        ),
    )
    row_indices, edge_indices = np.nonzero(build_non_incidence_mask(arc_table.edges, rows))
    return pairs, ClearanceTerms(
        rows[row_indices], arc_table.u[edge_indices], arc_table.v[edge_indices], clearances
    )
