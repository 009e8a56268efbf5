"""The full program, with its structure constraints found by cutting planes."""

from dataclasses import replace

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.contraction import Contraction
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.unfolding.basis import TOLERANCE, solve_in_basis
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.cutting_planes import CuttingPlaneSettings, solve_with_cutting_planes
from nx_embed.sdp.program import GramProgram, GramSolution

MAX_NODES = 1000
MAX_LENGTH_COUNT = 5000
_MAX_ROWS = 8000  # of all kinds; the Newton system is dense
_MAX_ROUNDS = 60
_COARSE_TOLERANCE = 1e-3  # sufficient to identify the violated rows
_FINE_TOLERANCE = TOLERANCE / 10
_ACTIVATION_MARGIN = 0.15  # in median squared lengths; rows with a lower surplus are added


def solve_full_program(
    program: GramProgram, contraction: Contraction, constraints: Constraints
) -> GramSolution:
    """Solve with one point per contracted node, starting from the structure `constraints`.

    The length multipliers correspond to the contracted edges.
    """
    edges = contraction.edges
    representatives = contraction.representatives
    lengths = Edges(program.n, representatives[edges.u], representatives[edges.v], edges.values)
    program = replace(program, lengths=lengths)
    basis = np.eye(edges.n)[contraction.labels, 1:]
    basis -= basis.mean(axis=0)
    if program.isometric and (separator := program.separator):
        program = replace(
            program,
            separator=lambda *arguments: _eliminate_fixed_thresholds(
                separator(*arguments), lengths
            ),
        )
    squared_unit = float(np.median(lengths.values)) ** 2
    settings = CuttingPlaneSettings(
        _ACTIVATION_MARGIN * squared_unit,
        TOLERANCE * _ACTIVATION_MARGIN * squared_unit,
        _MAX_ROWS - len(lengths),
        100 + 3 * program.n,
        _MAX_ROUNDS,
    )

    def solve_round(rows: Constraints, low_accuracy: bool) -> GramSolution:
        return solve_in_basis(
            program,
            basis,
            rows,
            _COARSE_TOLERANCE
            if low_accuracy
            else _FINE_TOLERANCE
            if program.separator
            else TOLERANCE,
        )

    return solve_with_cutting_planes(program, solve_round, constraints, settings)


def _eliminate_fixed_thresholds(rows: Constraints, lengths: Edges) -> Constraints:
    """Eliminate thresholds bounded below only by exact lengths, which removes most rows."""
    is_lower_bound = (rows.margins == 0)[rows.rows]
    threshold_mask = rows.is_threshold
    pair_mask = is_lower_bound & ~threshold_mask
    known_lengths = np.zeros(len(threshold_mask))
    if not pair_mask.any() or (np.diff(rows.indptr)[rows.margins == 0] != 2).any():
        return rows
    known_lengths[pair_mask] = lengths.to_sparse()[rows.first[pair_mask], rows.second[pair_mask]]
    all_fixed = (
        known_lengths[pair_mask].all()
        and pair_mask.sum() == (is_lower_bound & threshold_mask).sum()
    )
    return replace_thresholds_with_longest_pairs(rows, known_lengths) if all_fixed else rows


def replace_thresholds_with_longest_pairs(rows: Constraints, terms: Floats) -> Constraints:
    """Replace each threshold with the lower-bounding pair that has the largest value in `terms`."""
    is_lower_bound = (rows.margins == 0)[rows.rows]
    threshold_mask = rows.is_threshold
    threshold_indices = rows.first[is_lower_bound & threshold_mask]
    pairs = np.flatnonzero(is_lower_bound & ~threshold_mask)
    order = np.lexsort((terms[pairs], threshold_indices))
    source_terms = np.arange(len(threshold_mask))
    source_terms[threshold_mask] = pairs[
        order[np.searchsorted(threshold_indices[order], rows.first[threshold_mask], "right") - 1]
    ]
    replaced = replace(rows, first=rows.first[source_terms], second=rows.second[source_terms])
    return replaced.select_rows(rows.margins > 0)
