import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import nx_embed as ne
from nx_embed.layouts.spe.embedding.hinge import HingeOptimizer
from tests.support.naive_rules import (
    RULES,
    UserKnnRule,
    adapt_to_rule,
    get_edge_set,
    reconstruct_edges,
)


def get_dimension(pos):
    return len(next(iter(pos.values())))


@pytest.mark.parametrize(
    ("G", "most"),
    [
        (nx.path_graph(40), 1),
        (nx.complete_graph(9), 1),
        (nx.cycle_graph(30), 2),
        (nx.grid_2d_graph(9, 7), 2),
        (nx.karate_club_graph(), 4),
        (nx.les_miserables_graph(), 4),
    ],
)
def test_free_dimension_is_small(G, most):
    pos = ne.spe_layout(G, dim=None)
    assert get_dimension(pos) <= most
    assert reconstruct_edges(G, pos, "knn") == get_edge_set(G)
    assert pos.report.recall == 1


@pytest.mark.parametrize("rule", RULES)
def test_many_components_twins_and_isolated_nodes_stay_exact_and_distinct(rule):
    components = [
        nx.star_graph(7),
        nx.complete_graph(4),
        nx.lollipop_graph(4, 2),
        nx.empty_graph(3),
    ]
    G = adapt_to_rule(
        nx.disjoint_union_all([*components, nx.path_graph(2), nx.path_graph(2)]), rule
    )
    for layout in ne.spe_layout, ne.spe_sdp_layout:
        pos = layout(G, rule=rule, dim=None)
        assert reconstruct_edges(G, pos, rule) == get_edge_set(G)
        assert pdist(list(pos.values())).min() > 1e-6


@pytest.mark.parametrize(
    ("G", "rule"),
    [
        (nx.karate_club_graph(), "epsilon"),
        (nx.random_labeled_tree(120, seed=1), "spanning_tree"),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_a_rule_recovers_more_edges_and_preserves_stress_and_spacing(G, rule, seed):
    baseline = ne.spe_layout(G, seed=seed)
    refined = ne.spe_layout(G, rule=rule, seed=seed)
    missing_edge_counts = [
        len(get_edge_set(G) - reconstruct_edges(G, pos, rule)) for pos in (baseline, refined)
    ]
    assert missing_edge_counts[1] < 0.8 * missing_edge_counts[0]
    assert ne.stress(G, refined, length=None) < ne.stress(G, baseline, length=None) + 0.03
    assert pdist(list(refined.values())).min() > 0.5 * pdist(list(baseline.values())).min()


@pytest.mark.parametrize("rule", ["epsilon", "b_matching", UserKnnRule()])
def test_pinned_nodes_are_unchanged_under_every_rule(rule):
    G = nx.krackhardt_kite_graph()
    G.add_edge("a", "b")
    pinned_positions = {0: (0.0, 0.0), 9: (30.0, 5.0)}
    pos = ne.spe_layout(G, rule=rule, pos=pinned_positions, fixed=pinned_positions)
    assert all(np.array_equal(pos[node], pinned_positions[node]) for node in pinned_positions)
    assert pdist(list(pos.values())).min() > 0.5


def test_a_custom_rule_is_exact_or_raises():
    G = nx.disjoint_union_all([nx.petersen_graph(), nx.path_graph(3), nx.empty_graph(1)])
    assert reconstruct_edges(
        G, ne.spe_layout(G, rule=UserKnnRule(), dim=None), "knn"
    ) == get_edge_set(G)

    class InfeasibleRule(UserKnnRule):
        def comparisons(self, G, pos):
            return [([(0, 1)], [(1, 2)]), ([(1, 2)], [(0, 1)])]

        def connect(self, G, pos):
            return []

    with pytest.raises(nx.NetworkXError, match="comparisons"):
        ne.spe_layout(nx.path_graph(4), rule=InfeasibleRule(), dim=None)


def test_invalid_input_is_rejected_before_solving():
    with pytest.raises(nx.NetworkXError, match="cycle"):
        ne.spe_layout(nx.cycle_graph(4), rule="spanning_tree")
    with pytest.raises(ValueError, match="dim"):
        ne.spe_layout(nx.path_graph(3), dim=None, pos={0: (0, 0)})


def test_an_embedding_made_inexact_by_rounding_raises():
    with pytest.raises(FloatingPointError, match="rounding"):
        ne.spe_layout(nx.path_graph(9), dim=None, scale=1e-12, center=[1e6])


def is_exact_by_all_pairs(G, pos):
    D = squareform(pdist([pos[node] for node in G]))
    A = nx.to_numpy_array(G, weight=None)
    return (np.where(A + np.eye(len(G)) == 0, D, np.inf).min(axis=1) > (A * D).max(axis=1)).all()


def test_a_large_star_is_exact_in_few_dimensions():
    G = nx.star_graph(400)
    pos = ne.spe_layout(G, dim=None)
    assert get_dimension(pos) <= 15
    assert is_exact_by_all_pairs(G, pos)


def test_large_cliques_are_contracted_and_expanded_to_distinct_points():
    G = nx.ring_of_cliques(26, 40)
    pos = ne.spe_layout(G, dim=None, scale=None)
    assert get_dimension(pos) <= 3
    assert is_exact_by_all_pairs(G, pos)
    assert pdist(list(pos.values())).min() > 0


def test_the_result_is_exact_even_if_the_approximate_search_finds_no_impostor(monkeypatch):
    G = nx.barabasi_albert_graph(400, 1, seed=0)
    no_impostors = sparse.csr_array((400, 400), dtype=bool)
    monkeypatch.setattr(
        "nx_embed.layouts.spe.exact.anneal.find_nearest_impostors", lambda *_: no_impostors
    )
    assert is_exact_by_all_pairs(G, ne.spe_layout(G, dim=None))


def test_a_road_network_with_long_chains_is_exact_in_few_dimensions(monkeypatch):
    monkeypatch.setattr("nx_embed.layouts.spe.exact.anneal.MAX_ALL_PAIRS_NODES", 100)
    monkeypatch.setattr("nx_embed.layouts.spe.exact.anneal._MAX_WORK_BUDGET", 5e9)
    monkeypatch.setattr("nx_embed.layouts.spe.exact.search._MAX_LOW_DEGREE_DRAWING_NODES", 0)
    rng = np.random.default_rng(0)
    G = nx.Graph()
    for u, v in nx.grid_2d_graph(11, 11).edges:
        nx.add_path(G, [u, *((u, v, index) for index in range(int(rng.exponential(6)))), v])
    pos = ne.spe_layout(G, dim=None)
    assert len(G) > 1000
    assert get_dimension(pos) <= 5
    assert is_exact_by_all_pairs(G, pos)


def test_a_diverged_attempt_fails_and_the_next_one_is_exact(monkeypatch):
    apply_step = HingeOptimizer.apply_step
    optimizers = []

    def diverge_first_optimizer(optimizer, learning_rate):
        optimizers.append(optimizer)
        if optimizer is optimizers[0]:
            optimizer.points[0] = np.inf
        apply_step(optimizer, learning_rate)

    monkeypatch.setattr(HingeOptimizer, "apply_step", diverge_first_optimizer)
    G = nx.star_graph(30)
    assert is_exact_by_all_pairs(G, ne.spe_layout(G, dim=None))
    assert optimizers[0] is not optimizers[-1]
