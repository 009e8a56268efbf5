"""Tests common to mvu_layout and mve_layout."""

import itertools

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import nx_embed as ne
from tests.support.unfolding_cases import (
    FULL_RANK_OPTIONS,
    build_graph_from_triples,
    compute_actual_and_target_lengths,
    compute_spectrum,
    copy_with_lengths,
    stack_positions,
)


@pytest.fixture(params=["mvu", "mve"], scope="module")
def layout(request):
    return getattr(ne, f"{request.param}_layout")


def test_vectors_fix_the_distances_between_neighbors(layout):
    G = nx.random_labeled_tree(15, seed=0)
    X = np.random.default_rng(0).normal(size=(15, 6))
    for vectors in X, sparse.csr_array(X), dict(reversed(list(enumerate(X)))):
        pos = layout(G, vectors=vectors, isometric=True, **FULL_RANK_OPTIONS)
        for node in G:
            patch = [node, *G[node]]
            assert np.allclose(pdist(stack_positions(pos)[patch]), pdist(X[patch]), rtol=1e-3)


def test_report_describes_the_full_rank_result(layout):
    G = ne.knn_graph(np.random.default_rng(2).normal(size=(20, 9)), 4, connect=True)
    full_rank_pos = layout(G, **FULL_RANK_OPTIONS)
    truncated_pos = layout(G, scale=None)
    values = compute_spectrum(stack_positions(full_rank_pos))
    assert len(values) > 2
    assert np.allclose(stack_positions(truncated_pos), stack_positions(full_rank_pos)[:, :2])
    assert np.allclose(truncated_pos.report.eigenvalues, values)
    assert truncated_pos.report.fidelity == pytest.approx(values[:2].sum() / values.sum())


@pytest.mark.parametrize("rule", ["knn", "epsilon", "b_matching", "spanning_tree"])
def test_rules_make_an_unweighted_graph_recoverable(layout, rule):
    G = nx.balanced_tree(2, 3)
    G.add_edges_from([] if rule == "spanning_tree" else [(1, 2), (7, 9), (4, 13)])
    assert not ne.is_structure_preserving(G, layout(G, **FULL_RANK_OPTIONS), rule=rule)
    pos = layout(G, rule=rule, **FULL_RANK_OPTIONS)
    assert ne.is_structure_preserving(G, pos, rule=rule)
    assert pos.report.slack == 0


def test_b_matching_that_needs_many_cuts(layout):
    G = nx.connected_watts_strogatz_graph(25, 4, 0.3, seed=1)
    assert ne.is_structure_preserving(
        G, layout(G, rule="b_matching", **FULL_RANK_OPTIONS), rule="b_matching"
    )


@pytest.mark.parametrize("isometric", [False, True])
def test_rule_agrees_with_clarabel(isometric):
    native, reference = (
        ne.mvu_layout(nx.lollipop_graph(4, 3), rule="knn", isometric=isometric, solver=name).report
        for name in ("native", "clarabel")
    )
    assert native.objective == pytest.approx(reference.objective, rel=1e-4)
    assert native.bound == pytest.approx(reference.objective, rel=1e-3)


def test_infeasible_rule_uses_slack_and_preserves_the_lengths(layout):
    # Node 1 has a neighbor at distance 10, but a non-neighbor at distance at most 2.
    G = build_graph_from_triples((0, 1, 10), (1, 2, 1), (2, 3, 1))
    pos = layout(G, rule="knn", isometric=True, **FULL_RANK_OPTIONS)
    assert np.allclose(*compute_actual_and_target_lengths(G, pos), rtol=1e-3)
    assert pos.report.slack == pytest.approx(10**2 - 2**2, rel=0.01)


def test_custom_rule(layout):
    class LeafSeparationRule:
        def connect(self, G, pos):
            return G.edges

        def comparisons(self, G, pos):
            return [([(0, 1)], [pair]) for pair in itertools.combinations([3, 4, 5, 6], 2)]

    G = nx.balanced_tree(2, 2)
    assert (
        pdist(
            stack_positions(
                layout(G, rule=LeafSeparationRule(), isometric=True, **FULL_RANK_OPTIONS)
            )[3:]
        ).min()
        > 1
    )
    G.add_node("stray")
    with pytest.raises(nx.NetworkXError, match="connected"):
        layout(G, rule=LeafSeparationRule())


@pytest.mark.parametrize("short", [1, 0])
def test_non_euclidean_lengths_warn(layout, short):
    G = build_graph_from_triples((0, 1, short), (1, 2, 1), (0, 2, 3))
    with pytest.warns(ne.ConvergenceWarning) as caught:
        pos = layout(G, isometric=True, scale=None)
    assert "fit no Euclidean space" in str(caught[0].message)
    assert caught[0].filename == __file__
    actual_lengths, target_lengths = compute_actual_and_target_lengths(G, pos)
    assert not pos.report.converged
    assert pos.report.length_error == pytest.approx(
        1 - actual_lengths[target_lengths == 3][0] / 3, rel=1e-3
    )


def test_clarabel_rejects_non_euclidean_lengths(layout):
    with pytest.raises(ValueError, match="no Euclidean space"):
        layout(
            build_graph_from_triples((0, 1, 1), (1, 2, 1), (0, 2, 3)),
            isometric=True,
            solver="clarabel",
        )


def test_lengths_across_eight_orders_of_magnitude(layout):
    G = nx.random_labeled_tree(39, seed=0)
    rng = np.random.default_rng(0)
    nx.set_edge_attributes(G, {edge: 10 ** rng.uniform(-3, 5) for edge in G.edges}, "length")
    assert np.allclose(
        *compute_actual_and_target_lengths(G, layout(G, isometric=True, **FULL_RANK_OPTIONS)),
        rtol=1e-3,
        atol=0,
    )


def test_knn_rule_with_ties_and_duplicates(layout):
    X = np.array([*itertools.product(range(5), repeat=2), (0, 0), (2, 2)], dtype=float)
    G = ne.knn_graph(X, 4)
    layout_distances = squareform(
        pdist(stack_positions(layout(G, rule="knn", vectors=X, **FULL_RANK_OPTIONS)))
    )
    input_distances = squareform(pdist(X))
    for row, limit in enumerate(np.sort(input_distances)[:, 4]):
        assert (
            layout_distances[row, input_distances[row] < limit].max()
            < layout_distances[row, input_distances[row] > limit].min()
        )


def test_true_scale(layout):
    pos = layout(build_graph_from_triples((0, 1, 3), (0, 2, 4), (1, 2, 5)), scale=None)
    assert np.allclose(pdist(stack_positions(pos)), [3, 4, 5])


def test_duplicate_rows_get_the_same_position(layout):
    X = np.repeat(np.random.default_rng(0).normal(size=(6, 3)), 5, axis=0)
    for connect in False, True:
        pos = layout(ne.knn_graph(X, 4, connect=connect))
        assert len(np.unique(stack_positions(pos), axis=0)) == 6


def test_missing_diagonal(layout):
    G = copy_with_lengths(nx.diamond_graph(), np.array([[0, 0], [1, 0], [0, 1], [1, 1]]))
    assert np.allclose(
        *compute_actual_and_target_lengths(G, layout(G, isometric=True, scale=None)), rtol=1e-3
    )


def test_ladder_has_no_crossing(layout):
    Y = stack_positions(layout(nx.ladder_graph(20)))
    assert len(set(np.sign(Y[:20, 1] - Y[20:, 1]))) == 1
    assert len(set(np.sign(np.diff(Y[:20, 0])))) == 1


def test_hubs_and_cliques(layout):
    assert layout(nx.star_graph(5000)).report.length_error < 1e-3
    assert layout(nx.complete_graph(200)).report.eigenvalues == pytest.approx([0.5] * 199)


@pytest.mark.parametrize(
    ("n", "options", "error", "message"),
    [
        (5, {"solver": "scs"}, ValueError, "solver"),
        (5, {"isometric": "no"}, TypeError, "isometric"),
        (5, {"rule": "nearest"}, ValueError, "rule"),
        (5, {"vectors": np.ones((4, 2))}, ValueError, "5 nodes"),
        (200, {"solver": "clarabel"}, ValueError, "at most 120.*native"),
        (2000, {"rule": "knn"}, ValueError, "at most 1,000.*rule=None"),
    ],
)
def test_invalid_arguments_are_rejected(layout, n, options, error, message):
    with pytest.raises(error, match=message):
        layout(nx.path_graph(n), **options)


def build_grid_with_log_uniform_lengths(side):
    G = nx.grid_2d_graph(side, side)
    rng = np.random.default_rng(1)
    nx.set_edge_attributes(G, {edge: 10 ** rng.uniform(-9, 0) for edge in G.edges}, "length")
    return G


def test_bounds_across_nine_orders_of_magnitude_are_certified():
    G = build_grid_with_log_uniform_lengths(30)
    pos = ne.mvu_layout(G, **FULL_RANK_OPTIONS)
    actual_lengths, target_lengths = compute_actual_and_target_lengths(G, pos)
    assert pos.report.solver == "reduced"
    assert 0 <= pos.report.gap <= 0.01
    assert (actual_lengths <= target_lengths * (1 + 1e-6)).all()


def test_only_the_infeasible_edge_length_is_violated(layout):
    G = nx.cycle_graph(12)
    nx.set_edge_attributes(G, 1.0, "length")
    G.add_edge(0, 3, length=1000.0)
    with pytest.warns(ne.ConvergenceWarning) as caught:
        pos = layout(G, isometric=True, **FULL_RANK_OPTIONS)
    assert "fit no Euclidean space" in str(caught[0].message)
    actual_lengths, target_lengths = compute_actual_and_target_lengths(G, pos)
    assert np.allclose(actual_lengths[target_lengths == 1], 1, rtol=1e-3)
    assert pos.report.length_error > 0.99


def test_the_report_counts_the_error_of_a_tiny_edge(layout):
    X = np.array([[-1.58090921], [-1.58091016], [-1.51432301], [2.05983585]])
    G = copy_with_lengths(nx.Graph([(0, 1), (0, 3), (1, 3), (2, 3)]), X)
    pos = layout(G, isometric=True, **FULL_RANK_OPTIONS)
    actual_lengths, target_lengths = compute_actual_and_target_lengths(G, pos)
    assert pos.report.length_error == pytest.approx(
        np.abs(actual_lengths / target_lengths - 1).max(), abs=1e-8
    )


@pytest.mark.parametrize("orders", [13, 30, 100])
def test_length_ratio_beyond_float_precision_names_the_edge(layout, orders):
    G = build_graph_from_triples(
        (0, 1, 1.0), ("a", "b", 10.0 ** -(orders / 2)), ("b", "c", 10 ** (orders / 2))
    )
    with pytest.raises(ValueError, match=r"edge \('b', 'c'\).* as long as \('a', 'b'\)"):
        layout(G)


def test_huge_length_bound_parallel_to_a_short_path_is_inactive(layout):
    G = build_graph_from_triples((0, 1, 1.0), (1, 2, 1.0), (0, 2, 1e30))
    assert pdist(stack_positions(layout(G, isometric=False, **FULL_RANK_OPTIONS))) == pytest.approx(
        [1, 2, 1], rel=1e-3
    )


def test_a_large_expander_keeps_its_lengths():
    G = nx.random_regular_graph(6, 7000, seed=0)
    actual_lengths, target_lengths = compute_actual_and_target_lengths(
        G, ne.mve_layout(G, **FULL_RANK_OPTIONS)
    )
    assert np.abs(actual_lengths / target_lengths - 1).max() < 1e-3
