"""Cutting planes: solve over a set of rows, add those that the solution violates, and repeat."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nx_embed.runtime.progress import track_progress
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.program import GramProgram, GramSolution

_EARLY_ROUND_COUNT = 8  # rounds in which solves may be inexact and inactive rows are dropped


class CuttingPlaneSettings(NamedTuple):
    """Limits and tolerances of the cutting-plane loop.

    Rows with a surplus below `activation_margin` are added. Rows with a surplus below
    ``-violation_tolerance`` count as violated.
    """

    activation_margin: float
    violation_tolerance: float
    max_rows: int = 1 << 62
    max_rows_per_round: int = 1 << 62
    max_rounds: int = 300


def solve_with_cutting_planes(
    program: GramProgram,
    solve: Callable[[Constraints, bool], GramSolution],
    constraints: Constraints,
    settings: CuttingPlaneSettings,
) -> GramSolution:
    """`solve` takes the constraints, and whether a low-accuracy solution is sufficient."""
    if program.separator is None:
        return solve(constraints, False)
    iteration_count = 0
    low_accuracy = not len(constraints)
    for round_index in track_progress(range(settings.max_rounds), "cutting planes"):
        solution = solve(constraints, low_accuracy)
        iteration_count = iteration_count + solution.iterations
        margin = program.margin - solution.slack
        # A search at the larger margin need not return the rows that are violated at the true one.
        candidates = [
            program.separator(solution.points, search_margin)
            for search_margin in (margin, max(margin, 0) + settings.activation_margin)
        ]
        rows = Constraints.stack_rows(
            [constraints, Constraints.stack_rows(candidates).exclude_rows(constraints)]
        )
        surplus = rows.sum_rows(rows.evaluate_terms(solution.points)[0]) - rows.margins * margin
        is_new = np.arange(len(rows)) >= len(constraints)
        is_lower_bound = rows.margins == 0
        # A new row may raise a threshold, and so cause an existing row to be violated.
        violation_count = (
            surplus[~is_lower_bound if (is_new & is_lower_bound).any() else is_new]
            < -settings.violation_tolerance
        ).sum()
        if not violation_count and not low_accuracy:
            return replace(solution, iterations=iteration_count)
        low_accuracy = bool(
            low_accuracy and violation_count > program.n // 20 and round_index < _EARLY_ROUND_COUNT
        )
        row_mask = is_lower_bound | (
            ~is_new
            & ((surplus < 2 * settings.activation_margin) | (round_index >= _EARLY_ROUND_COUNT))
        )
        if (capacity := min(settings.max_rows - row_mask.sum(), settings.max_rows_per_round)) <= 0:
            break
        if violation_count:
            new_rows = np.flatnonzero(
                is_new & ~is_lower_bound & (surplus < settings.activation_margin)
            )
            row_mask[new_rows[np.argsort(surplus[new_rows], kind="stable")[:capacity]]] = True
            constraints = rows.select_rows(row_mask)
    return replace(solution, iterations=iteration_count, converged=False)
