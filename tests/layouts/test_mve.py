import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy.spatial import procrustes

import nx_embed as ne
from tests.support.unfolding_cases import (
    FULL_RANK_OPTIONS,
    build_spider_graph,
    compute_actual_and_target_lengths,
    compute_spectrum,
    generate_graphs_with_vectors,
    generate_swiss_roll,
    stack_positions,
)


def compute_objective(pos, dim=2):
    values = compute_spectrum(stack_positions(pos))
    return values[dim:].sum() - values[:dim].sum()


@pytest.mark.parametrize(("spokes", "nodes"), [(5, 3), (8, 6), (12, 5)])
def test_spider_graph_is_planar_with_evenly_spaced_spokes(spokes, nodes):
    G = build_spider_graph(spokes, nodes)
    pos = ne.mve_layout(G, **FULL_RANK_OPTIONS)
    values = compute_spectrum(stack_positions(pos))
    assert values[:2].sum() / values.sum() >= 0.999
    assert np.allclose(*compute_actual_and_target_lengths(G, pos), rtol=1e-3)
    leaf_points = stack_positions(pos)[nodes::nodes]
    angles = np.sort(np.arctan2(leaf_points[:, 1], leaf_points[:, 0]))
    assert np.diff(angles).min() > 0.8 * 2 * np.pi / spokes
    assert ne.mvu_layout(G).report.fidelity == pytest.approx(2 / (spokes - 1), rel=0.01)


@given(case=generate_graphs_with_vectors())
def test_objective_is_nonincreasing_and_no_worse_than_mvu(case):
    G, _ = case
    pos = ne.mve_layout(G, **FULL_RANK_OPTIONS)
    tolerance = 2e-3 * compute_spectrum(stack_positions(pos)).sum()
    assert (np.diff(pos.report.history or ()) <= 0).all()
    assert pos.report.objective == pytest.approx(compute_objective(pos), abs=1e-6 * tolerance)
    assert (
        compute_objective(pos)
        <= compute_objective(ne.mvu_layout(G, isometric=True, **FULL_RANK_OPTIONS)) + tolerance
    )


def test_iterations_decrease_the_objective_and_clarabel_agrees():
    G = ne.knn_graph(np.random.default_rng(1).normal(size=(16, 10)), 3, connect=True)
    native, reference = (ne.mve_layout(G, solver=name).report for name in ("native", "clarabel"))
    assert native.history[-1] < native.history[0]
    assert native.objective == native.history[-1] == pytest.approx(reference.objective, rel=1e-3)


@pytest.mark.parametrize("dim", [1, 3])
def test_rank_equals_the_requested_dim(dim):
    report = ne.mve_layout(nx.star_graph(8), dim=dim).report
    assert report.fidelity > 0.999
    assert len(report.eigenvalues) == dim


def test_large_swiss_roll_preserves_edge_lengths():
    X, intrinsic_coordinates = generate_swiss_roll(1200)
    G = ne.knn_graph(X, 8)
    pos = ne.mve_layout(G, **FULL_RANK_OPTIONS)
    assert pos.report.solver == "reduced"
    assert np.allclose(*compute_actual_and_target_lengths(G, pos), rtol=1e-3, atol=0)
    assert procrustes(intrinsic_coordinates, stack_positions(pos)[:, :2])[2] < 0.01
