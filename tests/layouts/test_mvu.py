import networkx as nx
import numpy as np
import pytest
from scipy.spatial import procrustes

import nx_embed as ne
from tests.support.unfolding_cases import (
    FULL_RANK_OPTIONS,
    build_graph_from_triples,
    build_reference_program,
    compute_actual_and_target_lengths,
    compute_spectrum,
    copy_with_lengths,
    generate_swiss_roll,
    stack_positions,
)


@pytest.mark.parametrize("isometric", [False, True])
@pytest.mark.parametrize("n", [2, 3, 10, 61, 700])
def test_closed_forms(n, isometric):
    cases = [(nx.path_graph(n), n * (n * n - 1) / 12)]
    cases += [(nx.cycle_graph(n), n / (4 * np.sin(np.pi / n) ** 2))] * (n > 2)
    for G, optimum in cases:
        pos = ne.mvu_layout(G, isometric=isometric, **FULL_RANK_OPTIONS)
        assert compute_spectrum(stack_positions(pos)).sum() == pytest.approx(optimum, rel=1e-3)
        assert optimum * (1 - 1e-9) <= pos.report.bound <= optimum * 1.01
        assert pos.report.solver == ("reduced" if n == 700 else "native")
        assert pos.report.approximate == (n == 700)


@pytest.mark.parametrize("isometric", [False, True])
def test_agrees_with_the_reference_program(isometric):
    G = ne.knn_graph(np.random.default_rng(0).normal(size=(25, 8)), 3, connect=True)
    optimum = build_reference_program(G, isometric=isometric).solve(solver="CLARABEL")
    for solver in "native", "clarabel":
        report = ne.mvu_layout(G, isometric=isometric, solver=solver).report
        assert report.solver == solver
        assert report.objective == pytest.approx(optimum, rel=1e-3)
        assert report.bound == pytest.approx(optimum, rel=1e-3)


def test_unrolls_a_swiss_roll_with_a_certificate():
    X, intrinsic_coordinates = generate_swiss_roll(1500)
    G = ne.knn_graph(X, 10)
    pos = ne.mvu_layout(G, **FULL_RANK_OPTIONS)
    actual_lengths, target_lengths = compute_actual_and_target_lengths(G, pos)
    assert (actual_lengths <= target_lengths * (1 + 1e-9)).all()
    assert procrustes(intrinsic_coordinates, stack_positions(pos)[:, :2])[2] < 0.01
    assert 0 <= pos.report.gap < 0.01


def test_large_graph_with_repeated_points():
    X = np.repeat(np.arange(600.0), 1 + np.arange(600) % 3)[:, None]
    pos = ne.mvu_layout(copy_with_lengths(nx.path_graph(len(X)), X), **FULL_RANK_OPTIONS)
    assert pos.report.objective == pytest.approx(compute_spectrum(X).sum(), rel=1e-3)
    assert compute_spectrum(X).sum() <= pos.report.bound < 1.01 * compute_spectrum(X).sum()


def test_rank_increases_adaptively():
    G = nx.convert_node_labels_to_integers(nx.cartesian_product(*[nx.complete_graph(16)] * 2))
    pos = ne.mvu_layout(G)
    assert pos.report.solver == "reduced"
    assert pos.report.objective == pytest.approx(len(G) * 15 / 16, rel=0.01)
    assert len(pos.report.eigenvalues) > 12


def test_length_bound_above_the_path_length_is_inactive():
    pos = ne.mvu_layout(build_graph_from_triples((0, 1, 1), (1, 2, 1), (0, 2, 3)), scale=None)
    assert np.linalg.norm(pos[0] - pos[2]) == pytest.approx(2, rel=1e-4)
    assert pos.report.length_error < 1e-9
