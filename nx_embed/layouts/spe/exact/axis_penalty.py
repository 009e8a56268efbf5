"""Exact embedding under any rule, by a growing penalty on the axes that are to be removed."""

from dataclasses import replace

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.connectivity.rules import Rule
from nx_embed.layouts.spe.exact.dimension_search import Strategy
from nx_embed.layouts.spe.exact.hinge_loss import (
    MAX_IDLE_ITERATIONS,
    PROXIMAL_WEIGHT,
    STEPS_PER_ROUND,
    LossParameters,
    find_candidate_constraints,
    is_exact,
    minimize_loss,
    update_multipliers,
)
from nx_embed.runtime.progress import track_progress
from nx_embed.sdp.working_set import WorkingSet

_MAX_ROUNDS = 150
_AXIS_PENALTY_RANGE = 0.01, 2.4  # on the trailing axes: initially, and when they are dropped
# per round
_FAST_PENALTY_GROWTH = 3.0
_SLOW_PENALTY_GROWTH = 1.3
_WORK_BUDGET = 2e10  # constraints × dimensions × steps; no lower dimension is tried after it
_RESTART_WORK_BUDGET = 1.5e9
_MAX_RESTARTS = 2
_MAX_STALLED_ROUNDS = 4  # before the gap is reduced
_MAX_GAP_REDUCTIONS = 2
_MAX_VIOLATIONS_PER_EDGE = 2.0  # above this, a dimension reduction never converges


class AxisPenaltySolver:
    """Solves one graph under one rule, within a work budget."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._work = 0.0

    def estimate_dimension(self) -> int:
        """Return a dimension in which the first attempt is likely to succeed."""
        edges = self._rule.edges
        return min(6 + 2 * len(edges) // edges.n + int(2 * np.log2(1 + edges.n / 1000)), 48)

    def build_strategy(self) -> Strategy:
        return Strategy(
            self._solve_in_dimension,
            has_budget=lambda _: self._work < _WORK_BUDGET,
            step_fraction=1 / 7,
            restart_offset=3,
            restart_count=_MAX_RESTARTS,
            can_restart=lambda _: self._work < _RESTART_WORK_BUDGET,
        )

    def _solve_in_dimension(self, points: Floats, dim: int) -> Floats | None:
        """Return exact points in `dim` dimensions, or None. `points` may have more dimensions."""
        rule = self._rule
        state = WorkingSet(points)
        is_reducing = points.shape[1] > dim
        # Distances concentrate in high dimensions, so only a small gap is feasible.
        loss = LossParameters(min(1.6 / dim**2, 0.15), min(5 / dim**2, 0.4))
        search_factor = 1 + min(2.5 / dim, 0.4)
        axis_penalty = (
            _AXIS_PENALTY_RANGE[1] if is_exact(rule, points[:, :dim]) else _AXIS_PENALTY_RANGE[0]
        )
        best_scores = np.full(2, np.inf)
        stalled_rounds = 0
        gap_reductions = 0
        for round_index in track_progress(iter(range(_MAX_ROUNDS)), f"{dim} dimensions"):
            points = state.points[:, : dim if axis_penalty >= _AXIS_PENALTY_RANGE[1] else None]
            lengths = rule.edges.compute_lengths(points)
            length_unit = lengths.mean() if lengths.any() else 1.0
            points = points / length_unit
            state = replace(state, points=points, thresholds=state.thresholds / length_unit**2)
            candidates = find_candidate_constraints(rule, points, loss, search_factor)
            has_target_dim = points.shape[1] == dim
            if (
                has_target_dim
                and candidates.compute_min_margin(points) > 0
                and is_exact(rule, points)
            ):
                return points
            anchors = points.copy()
            proximal_weights = np.full(points.shape, PROXIMAL_WEIGHT)
            anchors[:, dim:] = 0.0
            proximal_weights[:, dim:] = axis_penalty
            state, excess = minimize_loss(
                state.add_constraints(candidates, MAX_IDLE_ITERATIONS),
                loss,
                anchors,
                proximal_weights,
            )
            self._work += (len(state.rows) * STEPS_PER_ROUND + len(points) ** 2 / 8) * dim

            state, violations = update_multipliers(state, excess, loss.gap)
            violation_count = np.count_nonzero(violations > loss.gap)
            if is_reducing and (
                self._work > 2 * _WORK_BUDGET
                or violation_count > _MAX_VIOLATIONS_PER_EDGE * len(lengths)
            ):
                break
            if not has_target_dim:
                # If the penalty grows too fast, a hub's neighbors stall in a local minimum.
                axis_penalty *= _SLOW_PENALTY_GROWTH if violation_count else _FAST_PENALTY_GROWTH
                continue
            scores = np.array([violation_count, violations @ violations])
            improved = scores < 0.85 * best_scores
            best_scores = np.where(
                improved | (round_index <= _MAX_STALLED_ROUNDS), scores, best_scores
            )
            stalled_rounds = (
                0 if improved.any() or round_index <= _MAX_STALLED_ROUNDS else stalled_rounds + 1
            )
            if stalled_rounds > _MAX_STALLED_ROUNDS:
                if gap_reductions == _MAX_GAP_REDUCTIONS:
                    break
                loss = loss._replace(gap=loss.gap / 4)
                stalled_rounds = 0
                gap_reductions = gap_reductions + 1
        return None
