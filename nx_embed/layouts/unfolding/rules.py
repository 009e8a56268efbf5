"""Adds a connectivity rule's constraints to a program whose lengths are given."""

from dataclasses import replace
from functools import partial

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.connectivity.rules import Rule
from nx_embed.connectivity.rules.knn import KnnRule, find_knn_constraints
from nx_embed.inputs.arguments import check_size_limit
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.unfolding import full
from nx_embed.layouts.unfolding.neighbor_pairs import NearestNeighborSets, infer_nearest_neighbors
from nx_embed.paths import compute_all_path_lengths
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.program import GramProgram, Separator

_MARGIN = 0.01  # relative to the median squared length


def add_rule_constraints(
    program: GramProgram, rule: Rule, edges: Edges, vectors: Floats | None
) -> GramProgram:
    """`edges` are the input graph's edges and `vectors` its points, both in the program's units."""
    assert program.lengths is not None
    check_limit = partial(
        check_size_limit, operation="unfolding with a rule", alternative="Pass rule=None."
    )
    check_limit(full.MAX_NODES, edges.n)
    row_count = len(program.lengths) + (0 if program.isometric else len(edges))
    check_limit(full.MAX_LENGTH_COUNT, row_count, unit="constraints")
    separator: Separator = rule.find_constraints
    if isinstance(rule, KnnRule) and (levels := infer_nearest_neighbors(edges, vectors)):
        separator = partial(_build_nearest_neighbor_constraints, levels)
        if vectors is not None:  # the vectors satisfy every row, so no slack is needed
            return replace(program, separator=separator, margin=_MARGIN)
    # Slack equal to the whole margin costs far more than the maximum possible trace.
    max_trace = float((compute_all_path_lengths(edges) ** 2).sum()) / (2 * edges.n)
    return replace(
        program, separator=separator, margin=_MARGIN, slack_weight=30 * max_trace / _MARGIN
    )


def _build_nearest_neighbor_constraints(
    levels: list[NearestNeighborSets], points: Floats, margin: float
) -> Constraints:
    """Limit each node's margin to half its gap in the data, so that the data satisfy every row.

    A node has only one threshold, so later levels compare with its currently farthest neighbor.
    """
    blocks = []
    for level_index, level in enumerate(levels):
        rows = find_knn_constraints(level.indptr, level.indices, points, max(margin, 0.0))
        margin_fractions = np.clip(level.gaps / (2 * _MARGIN), 1e-9, 1.0)[
            rows.first[rows.is_threshold]
        ]
        rows = replace(rows, margins=rows.margins * margin_fractions)
        blocks.append(
            full.replace_thresholds_with_longest_pairs(rows, rows.evaluate_terms(points)[0])
            if level_index
            else rows
        )
    return Constraints.stack_rows(blocks)
