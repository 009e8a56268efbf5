import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import nx_embed as ne
from tests.support.strategies import draw_graph_with_positions


@given(draw_graph_with_positions())
def test_stress_matches_its_definition(placed):
    G, pos = placed
    ratios = np.array(
        [
            math.dist(pos[u], pos[v]) / hops
            for u, row in nx.all_pairs_shortest_path_length(G)
            for v, hops in row.items()
            if hops
        ]
    )
    best_scale = np.linalg.lstsq(ratios[:, None], np.ones(len(ratios)))[0]
    expected = np.mean((best_scale * ratios - 1) ** 2) if len(ratios) else 0
    assert ne.stress(G, pos) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_stress_is_invariant_to_the_length_unit(unit):
    G = nx.Graph()
    G.add_weighted_edges_from([(0, 1, 3 * unit), (1, 2, 4 * unit), (0, 2, 5 * unit)], "length")
    pos = {0: (0, 0), 1: (3, 0), 2: (3, 4)}
    assert ne.stress(G, pos) == pytest.approx(0, abs=1e-12)
    assert ne.stress(G, pos, length=None) == pytest.approx(0.04)


def test_sampled_sources_approximate_the_exact_stress():
    G = nx.grid_2d_graph(50, 50)
    pos = {(i, j): (i, j**1.3) for i, j in G}
    assert ne.stress(G, pos) == pytest.approx(ne.stress(G, pos, sources=len(G)), rel=0.05)


@pytest.mark.parametrize("score", [ne.stress, ne.residual_variance])
def test_sampling_includes_outliers_that_dominate_the_score(score):
    rng = np.random.default_rng(0)
    X = rng.random((700, 2))
    X[:3], X[9] = X[3:6] + 2e-4 * rng.normal(size=(3, 2)), (20, 0)
    G = ne.knn_graph(X, 8)
    pos = dict(enumerate(X + 0.01 * rng.normal(size=X.shape)))
    pos[9] = (3, 0)
    exact = score(G, pos)
    assert 0.2 < exact < 0.95
    assert [score(G, pos, sources=80, seed=s) for s in range(5)] == pytest.approx(
        [exact] * 5, abs=0.03
    )


def test_report_marks_a_sampled_score_as_approximate(monkeypatch):
    monkeypatch.setattr("nx_embed.quality.stress.MAX_EXACT_NODE_COUNT", 20)
    assert [ne.stress_layout(nx.path_graph(n)).report.approximate for n in (20, 21)] == [
        False,
        True,
    ]
