"""The working set of a first-order solver: active, recently active and nearly active rows."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.sdp.constraints import Constraints

_EMPTY_ARRAY_FACTORY = partial(np.zeros, 0)


@dataclass(frozen=True)
class WorkingSet:
    """Points, thresholds and rows, with three per-row arrays whose entries start at zero.

    `history` is a solver-specific summary of past rounds. `idle_rounds` counts the rounds since the
    row was last active.
    """

    points: Floats
    thresholds: Floats = field(default_factory=_EMPTY_ARRAY_FACTORY)
    rows: Constraints = field(default_factory=Constraints.create_empty)
    multipliers: Floats = field(default_factory=_EMPTY_ARRAY_FACTORY)
    history: Floats = field(default_factory=_EMPTY_ARRAY_FACTORY)
    idle_rounds: Floats = field(default_factory=_EMPTY_ARRAY_FACTORY)

    def add_constraints(self, candidates: Constraints, max_idle_rounds: int) -> Self:
        """Add `candidates`, and remove other rows that have been idle for `max_idle_rounds`."""
        candidate_keys = np.append(np.sort(candidates.keys), np.uint64(2**64 - 1))
        current_keys = self.rows.keys
        row_mask = (self.idle_rounds < max_idle_rounds) | (
            candidate_keys[np.searchsorted(candidate_keys, current_keys)] == current_keys
        )
        new_rows = candidates.exclude_rows(self.rows)
        rows = Constraints.stack_rows([self.rows.select_rows(row_mask), new_rows])
        row_arrays = (self.multipliers, self.history, self.idle_rounds)
        multipliers, history, idle_rounds = (
            np.pad(array[row_mask], (0, len(new_rows))) for array in row_arrays
        )
        state = replace(
            self, rows=rows, multipliers=multipliers, history=history, idle_rounds=idle_rounds
        )
        if len(self.thresholds) < rows.threshold_count:
            return replace(state, thresholds=rows.evaluate_terms(self.points)[1])
        return state
