import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import nx_embed as ne
from nx_embed.connectivity.matching import b_matching


def test_a_distant_cluster_does_not_reduce_b_matching_precision():
    rng = np.random.default_rng(0)
    X = rng.standard_cauchy((300, 2))
    expected = ne.b_matching_graph(X, 4)
    H = ne.b_matching_graph(np.r_[X, 1e12 + rng.normal(size=(5, 2))], 4)
    assert set(H.subgraph(expected).edges) == set(expected.edges)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev", "cosine"])
def test_b_matching_cost_is_equal_for_kd_tree_and_precomputed(metric):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, 3)) + 9 * rng.normal(size=(8, 3))[rng.integers(8, size=700)]
    D = squareform(pdist(X, metric))
    graphs = (
        ne.b_matching_graph(X, 3, metric=metric),
        ne.b_matching_graph(D, 3, metric="precomputed"),
    )
    tree_cost, precomputed_cost = (sum(D[edge] ** 2 for edge in H.edges) for H in graphs)
    assert tree_cost == pytest.approx(precomputed_cost, rel=1e-9)


def test_pricing_finds_pairs_between_distant_chunks():
    """Clusters of odd size must be matched to each other."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(8 * 255, 2)) + 30 * rng.normal(size=(8, 2)).repeat(255, axis=0)
    D = squareform(pdist(X))
    graphs = ne.b_matching_graph(X, 1), ne.b_matching_graph(D, 1, metric="precomputed")
    tree_cost, precomputed_cost = (sum(D[edge] ** 2 for edge in H.edges) for H in graphs)
    assert tree_cost == pytest.approx(precomputed_cost, rel=1e-9)


def test_warm_start_matches_most_vertices_of_duplicate_rows(monkeypatch):
    unmatched_counts = []
    solve = b_matching.solve_perfect_matching

    def count_unmatched(endpoints, costs, mates, phases):
        unmatched_counts.append((mates < 0).sum())
        return solve(endpoints, costs, mates, phases)

    monkeypatch.setattr(b_matching, "solve_perfect_matching", count_unmatched)
    H = ne.b_matching_graph(np.random.default_rng(0).integers(1, 6, (7000, 3)))
    assert H.size("length") == 0
    assert {degree for _, degree in H.degree} == {6}
    assert sum(unmatched_counts) < 0.1 * 6 * 7000


def test_heavy_tailed_rows_give_the_same_edges_as_precomputed():
    X = np.random.default_rng(1).standard_cauchy((1200, 3))
    D = squareform(pdist(X))
    graphs = ne.b_matching_graph(X, 3), ne.b_matching_graph(D, 3, metric="precomputed")
    assert set(graphs[0].edges) == set(graphs[1].edges)
