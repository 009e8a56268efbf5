import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from nx_embed.connectivity.matching import solve_b_matching
from nx_embed.connectivity.matching.pricing import PairCosts
from tests.support.builder_oracles import compute_min_b_matching_cost, draw_point_set


def assert_optimal_matching(costs, G):
    """Assert that, with only G's edges as candidates, pricing finds the optimum for G's degrees."""
    degrees = np.array([degree for _, degree in G.degree])
    pair_costs = PairCosts(
        lambda rows, columns: costs[np.ix_(rows, columns)],
        lambda u, v: costs[u, v],
        [np.arange(len(G))],
        np.zeros((1, 1)),
    )
    u, v = solve_b_matching(pair_costs, degrees, *np.array(G.edges, int).reshape(-1, 2).T)
    assert (u < v).all()
    assert len(set(zip(u, v, strict=True))) == len(u)
    assert (np.bincount(np.r_[u, v], minlength=len(G)) == degrees).all()
    assert costs[u, v].sum() == pytest.approx(compute_min_b_matching_cost(costs, degrees), rel=1e-9)


@given(draw_point_set(2, 30), st.floats(0.02, 0.9), st.integers(0, 999))
def test_matching_equals_the_milp_optimum_for_any_degrees(X, density, seed):
    assert_optimal_matching(cdist(X, X, "sqeuclidean"), nx.gnp_random_graph(len(X), density, seed))


@given(st.integers(2, 20), st.integers(1, 3), st.integers(0, 999))
def test_matching_is_optimal_with_tied_costs(half, b, seed):
    costs = np.random.default_rng(seed).integers(18, size=(2 * half, 2 * half)).astype(float)
    assert_optimal_matching(costs + costs.T, nx.random_regular_graph(b, 2 * half, seed))
