"""Refines a drawing for a connectivity rule, preserving its shape and its node spacing."""

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.connectivity.rules import Rule
from nx_embed.inputs.pair_index import PairIndex
from nx_embed.layouts.spe.exact.hinge_loss import (
    MAX_IDLE_ITERATIONS,
    PROXIMAL_WEIGHT,
    LossParameters,
    find_candidate_constraints,
    is_exact,
    minimize_loss,
    update_multipliers,
)
from nx_embed.neighbors.euclidean import NearestPoints
from nx_embed.runtime.progress import track_progress
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.working_set import WorkingSet

_CROWDING_WEIGHT = 3.0
_MIN_RECOVERED_FRACTION = 0.85  # of the edges; below it, no exact drawing is attempted
_SEARCH_FACTOR = 1.5
_MAX_SEPARATION_STEPS = 20


def refine_for_rule(rule: Rule, drawing: Floats, pinned_mask: Bools) -> Floats:
    """Return an exact drawing near `drawing` if one is found, else the best approximation."""
    if is_exact(rule, drawing) or pinned_mask.all():
        return drawing
    n = len(drawing)
    length_unit = rule.edges.compute_lengths(drawing).mean() or 1.0
    initial_positions = drawing / length_unit
    spacing = _estimate_min_spacing(initial_positions)
    # Two extra fixed points, `spacing` apart, give the distance that close pairs must exceed.
    reference_pair = np.zeros((2, drawing.shape[1]))
    reference_pair[1, 0] = spacing
    initial_anchors = np.vstack([initial_positions, reference_pair])
    fixed_mask = np.append(pinned_mask, [True, True])[:, None] + np.zeros(
        initial_anchors.shape, dtype=bool
    )

    def run_round(
        state: WorkingSet, loss: LossParameters, anchors: Floats, proximal_weight: float
    ) -> tuple[WorkingSet, Floats]:
        points = state.points[:n]
        candidates = (
            find_candidate_constraints(rule, points, loss, _SEARCH_FACTOR),
            _build_spacing_constraints(points, 1.5 * spacing),
        )
        state = state.add_constraints(Constraints.stack_rows(candidates), MAX_IDLE_ITERATIONS)
        state.history[state.rows.first[state.rows.indptr[:-1]] == n] = _CROWDING_WEIGHT - 1
        return minimize_loss(state, loss, anchors, np.where(fixed_mask, np.inf, proximal_weight))

    # The bounded loss ignores infeasible constraints, and the anchors preserve the shape.
    smoothing = 0.1 * spacing**2
    state = WorkingSet(initial_anchors).add_constraints(
        find_candidate_constraints(rule, initial_positions, LossParameters(0.0, smoothing), 1.0),
        MAX_IDLE_ITERATIONS,
    )
    # sets the thresholds
    state, _ = minimize_loss(
        state, LossParameters(0.0, smoothing), initial_anchors, initial_anchors + np.inf
    )
    best_points = initial_anchors
    best_count = _count_recovered_edges(rule, initial_positions)
    for round_index, progress in enumerate(track_progress(np.linspace(0, 1, 21), "refining")):
        loss = LossParameters(0.12, smoothing, robust_scale=0.6 * 0.3**progress)
        state, _ = run_round(
            state, loss, (state.points + initial_anchors) / 2, 0.5 * 0.06**progress
        )
        if round_index % 4:
            continue
        # The bounded loss also gives up on some spacing constraints.
        points = _separate_close_pairs(state.points[:n], 0.8 * spacing, pinned_mask)
        if (recovered_count := _count_recovered_edges(rule, points)) > best_count:
            best_points = np.vstack([points, reference_pair])
            best_count = recovered_count
    if best_count < _MIN_RECOVERED_FRACTION * len(rule.edges):
        return best_points[:n] * length_unit

    # The unbounded loss enforces every constraint, so its result is used only if it is exact.
    state = WorkingSet(best_points)
    min_violation_count = np.inf
    stalled_rounds = 0
    for _ in track_progress(iter(range(40)), "enforcing constraints"):
        if is_exact(rule, points := state.points[:n]) and not len(
            _build_spacing_constraints(points, 0.7 * spacing)
        ):
            return points * length_unit
        state, violations = update_multipliers(
            *run_round(state, LossParameters(0.08, smoothing), state.points, PROXIMAL_WEIGHT), 0.08
        )
        violation_count = float(np.count_nonzero(violations > 0.08))
        min_violation_count, stalled_rounds = (
            (violation_count, 0)
            if violation_count < min_violation_count
            else (min_violation_count, stalled_rounds + 1)
        )
        if stalled_rounds > 8 or (stalled_rounds and min_violation_count > 10 + n / 4):
            break
    return best_points[:n] * length_unit


def _count_recovered_edges(rule: Rule, points: Floats) -> int:
    """Count the edges that `rule` recovers from `points`, minus any surplus in the edge count."""
    recovered_edges = rule.reconstruct_edges(points)
    edges = rule.edges
    edge_index = PairIndex.from_csr(*edges.adjacency[:2])
    common_count = (edge_index.find_indices(recovered_edges.u, recovered_edges.v) >= 0).sum()
    return int(common_count) - max(len(recovered_edges) - len(edges), 0)


def _estimate_min_spacing(points: Floats) -> float:
    """Return a distance slightly below the 10th percentile of nearest-point distances."""
    nearest_distances = NearestPoints(points).find_neighbors(np.arange(len(points)), 1)[1]
    return float(np.clip(0.9 * np.quantile(nearest_distances, 0.1), 0.02, 0.5))


def _separate_close_pairs(points: Floats, distance: float, pinned_mask: Bools) -> Floats:
    """Move each free node away from its nearest point, until that is about `distance` away."""
    for _ in range(_MAX_SEPARATION_STEPS):
        nearest_indices, distances = NearestPoints(points).find_neighbors(np.arange(len(points)), 1)
        deficits = np.maximum(distance - distances, 0) * ~pinned_mask[:, None]
        if deficits.max() < 0.1 * distance:
            break
        offsets = points - points[nearest_indices[:, 0]]
        points = points + offsets * (deficits / 2 / np.maximum(distances, 1e-12))
    return points


def _build_spacing_constraints(points: Floats, distance: float) -> Constraints:
    """Constrain each pair closer than `distance` to be farther apart than the reference pair."""
    n = len(points)
    nearest_indices, distances = NearestPoints(points).find_neighbors(np.arange(n), min(6, n - 1))
    nodes, columns = np.nonzero(distances < distance)
    return Constraints.from_comparisons(
        (np.full(len(nodes), n), n + 1), (nodes, nearest_indices[nodes, columns])
    )
