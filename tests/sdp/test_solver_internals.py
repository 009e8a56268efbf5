import networkx as nx
import numpy as np
import pytest

import nx_embed as ne
from nx_embed.sdp.bound import make_dual_feasible
from nx_embed.sdp.constraints import THRESHOLD, Constraints
from nx_embed.sdp.working_set import WorkingSet


def make_node_0_constraints(inside, outside):
    inside = np.array(inside, dtype=int)
    outside = np.array(outside, dtype=int)
    lower_bounds = Constraints.from_comparisons(
        (0 * inside, inside), (0 * inside, THRESHOLD), margins=0.0
    )
    upper_bounds = Constraints.from_comparisons((0 * outside, THRESHOLD), (0 * outside, outside))
    return Constraints.stack_rows([lower_bounds, upper_bounds])


def test_multipliers_are_reduced_until_the_threshold_terms_cancel():
    rows = make_node_0_constraints([1, 2], [3, 4])
    assert make_dual_feasible(rows, np.array([2.0, -1, 1, 3]), None) == pytest.approx(
        [2, 0, 0.5, 1.5]
    )


def test_an_idle_row_is_removed_from_the_working_set_unless_it_is_added_again():
    state = WorkingSet(np.eye(6)).add_constraints(
        make_node_0_constraints([1], [2, 3, 4]), max_idle_rounds=3
    )
    state.idle_rounds[:], state.multipliers[:] = [0, 2, 3, 3], [1, 2, 3, 4]
    state = state.add_constraints(make_node_0_constraints([], [4, 5]), max_idle_rounds=3)
    assert state.rows.second[~state.rows.is_threshold].tolist() == [1, 2, 4, 5]
    assert state.multipliers.tolist() == [1, 2, 4, 0]


def test_cutting_planes_warn_at_the_round_limit(monkeypatch):
    monkeypatch.setattr("nx_embed.layouts.unfolding.full._MAX_ROUNDS", 1)
    with pytest.warns(ne.ConvergenceWarning):
        assert not ne.mvu_layout(nx.balanced_tree(2, 3), rule="knn").report.converged
