import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import nx_embed as ne
from tests.support.naive_rules import UserKnnRule, get_edge_set, reconstruct_edges

BALABAN_LCF_SHIFTS = [
    -9,
    -25,
    -19,
    29,
    13,
    35,
    -13,
    -29,
    19,
    25,
    9,
    -29,
    29,
    17,
    33,
    21,
    9,
    -13,
    -31,
    -9,
    25,
]
BALABAN_LCF_SHIFTS += [
    17,
    9,
    -31,
    27,
    -9,
    17,
    -19,
    -29,
    27,
    -17,
    -9,
    -29,
    33,
    -25,
    25,
    -21,
    17,
    -17,
    29,
    35,
]
BALABAN_LCF_SHIFTS += [
    -29,
    17,
    -17,
    21,
    -25,
    25,
    -33,
    29,
    9,
    17,
    -27,
    29,
    19,
    -17,
    9,
    -27,
    31,
    -9,
    -17,
    -25,
]
BALABAN_LCF_SHIFTS += [9, 31, 13, -9, -21, -33, -17, -29, 29]


def compute_full_rank_layout(G, **options):
    return ne.spe_sdp_layout(G, dim=None, scale=None, **options)


def make_approx(value, tolerance=1e-3):
    return pytest.approx(value, rel=tolerance, abs=tolerance / 10)


@pytest.mark.parametrize(
    ("G", "optimum"),
    [
        (nx.hypercube_graph(4), 2),
        (nx.circulant_graph(20, [1, 10]), 2.5870),
        (nx.karate_club_graph(), 2.978),
        (nx.LCF_graph(70, BALABAN_LCF_SHIFTS, 1), 2.4093),
        (nx.les_miserables_graph(), 6.461),
    ],
)
def test_known_optima_are_reached_by_feasible_points(G, optimum):
    pos = compute_full_rank_layout(G)
    points = np.array(list(pos.values()))
    A = nx.to_numpy_array(G, weight=None)
    assert np.trace(points.T @ A @ points) == pytest.approx(pos.report.objective)
    assert pos.report.objective == make_approx(optimum)
    assert optimum - 5e-4 <= pos.report.bound <= 1.001 * optimum
    assert np.linalg.eigvalsh(points.T @ points)[::-1] == pytest.approx(pos.report.eigenvalues)
    assert sum(pos.report.eigenvalues) == pytest.approx(1)
    D = squareform(pdist(points, "sqeuclidean"))
    gaps = np.where(A + np.eye(len(G)) == 0, D, np.inf).min(axis=1) - (A * D).max(axis=1)
    assert gaps.min() >= 0.2 / (len(G) * -np.linalg.eigvalsh(A)[0]) * (1 - 1e-9)


def test_a_custom_rule_gives_the_same_optimum_and_spans_components():
    G = nx.krackhardt_kite_graph()
    assert compute_full_rank_layout(G, rule=UserKnnRule()).report.objective == make_approx(
        compute_full_rank_layout(G).report.objective
    )
    G.add_edges_from(["ab", "bc"])
    G.add_node("alone")
    pos = ne.spe_sdp_layout(G, rule=UserKnnRule(), dim=None)
    assert reconstruct_edges(G, pos, "knn") == get_edge_set(G)


def test_truncation_takes_the_leading_axes_and_reports_their_recall():
    G = nx.karate_club_graph()
    full_rank = compute_full_rank_layout(G)
    truncated = ne.spe_sdp_layout(G, scale=None)
    orbits = [{4, 10}, {5, 6}, {17, 21}, {14, 15, 18, 20, 22}]  # of the automorphism group
    for node in G:
        sources = next((group for group in orbits if node in group), {node})
        assert any(np.array_equal(full_rank[source][:2], truncated[node]) for source in sources)
    assert (
        truncated.report.recall == ne.neighbor_recall(G, truncated) < full_rank.report.recall == 1
    )
    assert truncated.report.fidelity == pytest.approx(sum(full_rank.report.eigenvalues[:2]))


def test_low_slack_weight_gives_the_spectral_embedding_and_high_gives_zero_slack():
    G = nx.karate_club_graph()
    centering_matrix = np.eye(34) - 1 / 34
    max_eigenvalue = np.linalg.eigvalsh(
        centering_matrix @ nx.to_numpy_array(G, weight=None) @ centering_matrix
    )[-1]
    low_weight_report, high_weight_report = (
        compute_full_rank_layout(G, slack_weight=weight).report for weight in (1e-4, 1e4)
    )
    assert low_weight_report.objective == make_approx(max_eigenvalue)
    assert low_weight_report.slack > 0.01
    assert high_weight_report.objective == make_approx(2.978)
    assert high_weight_report.slack < 1e-7


@pytest.mark.parametrize("margin", [1e-4, 1])
@pytest.mark.parametrize("seed", range(4))
def test_extreme_margins_stay_exact(margin, seed):
    G = nx.circulant_graph(20, [1, 10])
    pos = compute_full_rank_layout(G, margin=margin, seed=seed)
    assert reconstruct_edges(G, pos, "knn") == get_edge_set(G)
    assert pos.report.gap <= 5e-4


def test_nearly_coincident_twins_are_separated():
    G = nx.Graph([(0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (1, 2), (1, 3), (2, 3), (4, 5)])
    pos = ne.spe_sdp_layout(G)
    assert np.linalg.norm(pos[4] - pos[5]) > 0.01
    assert pos.report.recall == 1


def test_a_graph_too_large_for_dense_eigenvalues_is_certified():
    G = nx.random_regular_graph(3, 250, seed=0)
    pos = compute_full_rank_layout(G)
    assert pos.report.recall == 1
    assert 0 <= pos.report.gap < 0.002


def test_an_exhausted_work_budget_warns_and_is_still_exact(monkeypatch):
    monkeypatch.setattr("nx_embed.sdp.burer_monteiro._MAX_OPERATION_COUNT", 1)
    with pytest.warns(ne.ConvergenceWarning):
        report = compute_full_rank_layout(nx.les_miserables_graph()).report
    assert not report.converged
    assert report.recall == 1
    assert report.objective < 6.461 < report.bound


@pytest.mark.parametrize("solver", ["native", "clarabel"])
def test_an_infeasible_margin_raises(solver):
    with pytest.raises(nx.NetworkXError, match="margin=30"):
        compute_full_rank_layout(nx.petersen_graph(), margin=30, solver=solver)


def test_invalid_input_is_rejected_before_solving():
    with pytest.raises(ValueError, match='solver="native"'):
        ne.spe_sdp_layout(nx.path_graph(500), solver="clarabel")
    with pytest.raises(ValueError, match="spe_layout"):
        ne.spe_sdp_layout(nx.path_graph(20_000))
    with pytest.raises(nx.NetworkXError, match="cycle"):
        ne.spe_sdp_layout(nx.cycle_graph(4), rule="spanning_tree")
    for name, value in ("margin", 0), ("slack_weight", -1), ("solver", "scs"):
        with pytest.raises(ValueError, match=name):
            ne.spe_sdp_layout(nx.path_graph(3), **{name: value})


@pytest.mark.parametrize("seed", range(3))
def test_solver_converges_when_slack_equals_the_margin(seed):
    G = nx.Graph([(0, 1), (0, 5), (0, 6), (0, 7), (0, 8), (1, 2), (1, 3), (1, 4)])
    assert (
        compute_full_rank_layout(G, rule="spanning_tree", slack_weight=3.0, seed=seed).report.gap
        <= 5e-4
    )
