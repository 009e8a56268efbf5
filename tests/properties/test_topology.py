"""Invariants of the graph that is reconstructed from an embedding."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import nx_embed as ne
from tests.support.naive_rules import (
    RULES,
    adapt_to_rule,
    draw_rule_name,
    get_edge_set,
    reconstruct_edges,
)
from tests.support.strategies import (
    draw_connected_graph,
    draw_graph,
    draw_large_graph,
    draw_relabeled_graph,
)
from tests.support.unfolding_cases import (
    FULL_RANK_OPTIONS,
    compute_actual_and_target_lengths,
    compute_spectrum,
    find_neighbor_sets,
    generate_graphs_with_vectors,
    stack_positions,
)

parametrize_unfolding_layouts = pytest.mark.parametrize(
    "layout", [ne.mvu_layout, ne.mve_layout], ids=["mvu", "mve"]
)


@pytest.mark.parametrize("rule", RULES)
@given(G=draw_graph(max_nodes=8), scale=st.sampled_from([1, None]))
def test_spe_with_dim_none_reconstructs_the_graph(rule, G, scale):
    G = adapt_to_rule(G, rule)
    assert reconstruct_edges(
        G, ne.spe_layout(G, rule=rule, dim=None, scale=scale), rule
    ) == get_edge_set(G)


@given(draw_large_graph(), st.sampled_from(["knn", "knn", "epsilon", "spanning_tree"]))
def test_spe_with_dim_none_reconstructs_large_components(G, rule):
    G = adapt_to_rule(G, rule)
    assert reconstruct_edges(G, ne.spe_layout(G, rule=rule, dim=None), rule) == get_edge_set(G)


@given(draw_graph(max_components=1), draw_rule_name())
def test_a_rule_never_recovers_less_than_the_knn_drawing_does(G, rule):
    G = adapt_to_rule(G, rule)
    knn_edge_count, rule_edge_count = (
        len(reconstruct_edges(G, ne.spe_layout(G, rule=name), rule) & get_edge_set(G))
        for name in ("knn", rule)
    )
    assert rule_edge_count >= knn_edge_count


@pytest.mark.parametrize("rule", RULES)
@given(G=draw_graph(max_nodes=7), scale=st.sampled_from([1, None]))
def test_full_rank_sdp_reconstructs_the_graph(rule, G, scale):
    G = adapt_to_rule(G, rule)
    pos = ne.spe_sdp_layout(G, rule=rule, dim=None, scale=scale)
    assert reconstruct_edges(G, pos, rule) == get_edge_set(G)
    if G.edges:
        assert pos.report.bound >= pos.report.objective
        assert 0 <= pos.report.gap <= 5e-4


@given(draw_large_graph(), st.sampled_from(["knn", "epsilon"]))
def test_sdp_reconstructs_large_components_with_a_small_duality_gap(G, rule):
    pos = ne.spe_sdp_layout(G, rule=rule, dim=None)
    assert reconstruct_edges(G, pos, rule) == get_edge_set(G)
    assert 0 <= pos.report.gap <= 5e-4


@given(draw_connected_graph(max_nodes=9), draw_rule_name(), st.sampled_from([None, None, 0.3, 3.0]))
def test_sdp_solvers_agree_and_each_bounds_the_other(G, rule, slack_weight):
    G = adapt_to_rule(G, rule)
    native, reference = (
        ne.spe_sdp_layout(
            G, **FULL_RANK_OPTIONS, rule=rule, slack_weight=slack_weight, solver=solver
        ).report
        for solver in ("native", "clarabel")
    )
    assert (native.solver, reference.solver) == ("native", "clarabel")
    assert native.objective == pytest.approx(reference.objective, rel=1e-3, abs=1e-4)
    assert native.bound >= reference.objective - 1e-6
    assert reference.bound >= native.objective
    assert reference.gap < 1e-4


@given(draw_connected_graph(), draw_rule_name(), st.data())
def test_sdp_optimum_is_invariant_to_relabeling(G, rule, data):
    G = adapt_to_rule(G, rule)
    relabeled_pos = ne.spe_sdp_layout(
        data.draw(draw_relabeled_graph(G)), **FULL_RANK_OPTIONS, rule=rule
    )
    optimum = ne.spe_sdp_layout(G, **FULL_RANK_OPTIONS, rule=rule).report.objective
    assert relabeled_pos.report.objective == pytest.approx(optimum, rel=1e-3, abs=1e-4)


@parametrize_unfolding_layouts
@given(case=generate_graphs_with_vectors(), isometric=st.booleans())
def test_unfolding_preserves_edge_lengths(layout, case, isometric):
    G, _ = case
    pos = layout(G, isometric=isometric, **FULL_RANK_OPTIONS)
    embedded_lengths, target_lengths = compute_actual_and_target_lengths(G, pos)
    assert not embedded_lengths[target_lengths == 0].any()
    errors = embedded_lengths[target_lengths > 0] / target_lengths[target_lengths > 0] - 1
    max_error = (np.abs(errors) if isometric else errors).max(initial=0)
    assert max_error <= 1e-3
    assert pos.report.length_error == pytest.approx(max_error, abs=1e-8)


@parametrize_unfolding_layouts
@given(G=draw_connected_graph(3, 9), seed=st.integers(0, 2**16))
def test_unfolding_ignores_a_rigid_motion_of_the_vectors(layout, G, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(len(G), 5))
    X_transformed = X @ np.linalg.qr(rng.normal(size=(5, 5)))[0] + 10 * rng.normal(size=5)
    distances, transformed_distances = (
        pdist(stack_positions(layout(G, vectors=rows, **FULL_RANK_OPTIONS)))
        for rows in (X, X_transformed)
    )
    assert np.allclose(distances, transformed_distances, atol=1e-3 * distances.max())


@parametrize_unfolding_layouts
@given(seed=st.integers(0, 2**16), k=st.integers(2, 5), given_vectors=st.booleans())
def test_unfolding_with_knn_rule_preserves_nearest_neighbors(layout, seed, k, given_vectors):
    X = np.random.default_rng(seed).normal(size=(14, 2 + seed % 5))
    G = ne.knn_graph(X, k, connect=True)
    pos = layout(G, rule="knn", vectors=X if given_vectors else None, **FULL_RANK_OPTIONS)
    assert np.array_equal(find_neighbor_sets(stack_positions(pos), k), find_neighbor_sets(X, k))


@given(case=generate_graphs_with_vectors(), isometric=st.booleans())
def test_mvu_bound_is_at_least_the_embedding_and_input_variance(case, isometric):
    G, X = case
    pos = ne.mvu_layout(G, isometric=isometric, **FULL_RANK_OPTIONS)
    trace = compute_spectrum(stack_positions(pos)).sum()
    report = pos.report
    assert report.objective == pytest.approx(trace)
    if trace:
        assert max(trace, compute_spectrum(X).sum()) <= report.bound * (1 + 1e-9)
        assert report.gap == pytest.approx(report.bound / trace - 1, abs=1e-9)
        assert report.gap < 0.01
