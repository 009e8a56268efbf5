import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nx_embed as ne
from nx_embed.link_prediction.features import FeatureExtractor
from nx_embed.link_prediction.graph import read_link_graph
from tests.support.link_metrics import (
    compute_heuristic_recalls,
    compute_recall,
    group_by_source,
    split_edges,
)


def measure_recall(observed, expected, **options):
    links = ne.predict_links(observed, list(expected), **options)
    return compute_recall(group_by_source(observed, links), expected)


def list_pairs(links):
    return [(source, target) for source, target, _ in links]


def generate_ratings():
    """300 users, each with 10 items out of the 25 in one of 8 genres."""
    rng = np.random.default_rng(0)
    G = nx.empty_graph(500)
    for user in range(300):
        items = 300 + 25 * (user % 8) + rng.choice(25, 10, replace=False)
        G.add_edges_from((user, item) for item in items.tolist())
    return G


def generate_citations():
    """Each paper cites two earlier ones, and some of their references."""
    rng = np.random.default_rng(0)
    G = nx.empty_graph(600, nx.DiGraph)
    for paper in range(10, 600):
        for cited in rng.choice(paper, 2, replace=False).tolist():
            G.add_edges_from((paper, other) for other in list(G[cited])[:4] if rng.random() < 0.6)
            G.add_edge(paper, cited)
    return G


@pytest.mark.parametrize(
    ("G", "min_ratio"),
    [
        (nx.powerlaw_cluster_graph(600, 4, 0.7, seed=0), 0.97),
        (generate_ratings(), 0.95),
        (generate_citations(), 1.1),
    ],
    ids=["clustered", "bipartite", "directed"],
)
def test_recall_matches_or_exceeds_the_best_heuristic(G, min_ratio):
    observed, expected = split_edges(G, seed=0)
    best_recall = max(compute_heuristic_recalls(observed, expected).values())
    assert measure_recall(observed, expected) >= min_ratio * best_recall


def test_probabilities_are_calibrated_when_a_tenth_of_the_edges_is_missing():
    G = nx.random_geometric_graph(1200, 0.055, seed=0)
    observed, _ = split_edges(G, seed=0)
    links = ne.predict_links(observed, k=3000)
    probabilities = np.array([probability for *_, probability in links])
    hit_mask = np.array([G.has_edge(*pair) for pair in list_pairs(links)])
    for ranks in slice(300), slice(300, 1000), slice(1000, 3000):
        assert probabilities[ranks].mean() == pytest.approx(hit_mask[ranks].mean(), abs=0.08)


def test_a_probability_is_independent_of_the_query():
    G = nx.powerlaw_cluster_graph(200, 3, 0.5, seed=0)
    all_links = ne.predict_links(G, G, k=20)
    probabilities = {frozenset(pair): probability for *pair, probability in all_links}
    for *pair, probability in ne.predict_links(G, [150, 7], k=5):
        assert probabilities[frozenset(pair)] == probability
    top_links = ne.predict_links(G, k=20)
    assert [link[2] for link in top_links] == [link[2] for link in all_links[:20]]


def test_the_global_top_may_all_belong_to_one_node():
    G = nx.disjoint_union(nx.complete_graph(70), nx.path_graph(300)).to_directed()
    G.remove_edges_from((0, target) for target in range(20, 70))
    assert set(list_pairs(ne.predict_links(G, k=50))) == {(0, target) for target in range(20, 70)}


def test_weights_select_between_equal_structures_in_a_small_graph():
    G = nx.Graph([("a", "b"), ("b", "c"), ("a", "d"), ("d", "e")])
    for strong_path in "abc", "ade":
        H = G.copy()
        nx.add_path(H, strong_path, weight=10)
        assert list_pairs(ne.predict_links(H, ["a"], k=1)) == [("a", strong_path[-1])]


def test_informative_weights_raise_recall_in_any_unit():
    G = nx.random_partition_graph([12] * 40, 0.3, 0.02, seed=0)
    blocks = dict(G.nodes(data="block"))
    nx.set_edge_attributes(
        G, {(u, v): 1e30 if blocks[u] == blocks[v] else 1e29 for u, v in G.edges}, "weight"
    )
    observed, expected = split_edges(G, seed=0)
    assert measure_recall(observed, expected) > 1.5 * measure_recall(
        observed, expected, weight=None
    )


def test_coordinates_raise_recall_and_noise_does_not_lower_it():
    G = nx.random_geometric_graph(800, 0.045, seed=0)
    observed, expected = split_edges(G, seed=0)
    baseline = measure_recall(observed, expected, k=10)
    noise = np.random.default_rng(0).normal(size=(len(G), 30))
    assert measure_recall(observed, expected, vectors=dict(G.nodes(data="pos"))) > max(
        baseline, 0.99
    )
    assert measure_recall(observed, expected, vectors=noise) > 0.95 * baseline


def test_an_isolated_node_is_linked_by_its_words():
    G = nx.random_partition_graph([20] * 10, 0.25, 0.002, seed=0)
    rng = np.random.default_rng(0)
    topics = np.arange(len(G)) // 20
    words = rng.random((len(G), 200)) < np.where(topics[:, None] == np.arange(200) // 20, 0.5, 0.01)
    words[199] = False
    G.remove_edges_from(list(G.edges(45)))
    links = ne.predict_links(G, [45], k=5, vectors=sparse.csr_array(words))
    assert [topics[target] for _, target, _ in links] == [2] * 5
    assert links == ne.predict_links(G, [45], k=5, vectors=words)


def test_vectors_alone_rank_the_pairs_of_an_edgeless_graph():
    vectors = pd.DataFrame({"x": [0.0, 5.0, 5.1, 9.0], "y": 1.0}, index=list("abcd"))
    assert list_pairs(ne.predict_links(nx.empty_graph("dcba"), k=1, vectors=vectors)) == [
        ("c", "b")
    ]


def test_constant_vectors_are_no_evidence():
    G = nx.path_graph(70)
    expected = ne.predict_links(G, k=1)[0][2]
    for vectors in np.ones((70, 80)), np.zeros((70, 80)):
        assert ne.predict_links(G, k=1, vectors=vectors)[0][2] == pytest.approx(expected, rel=0.01)


def test_a_large_graph_gets_the_nearest_vectors_as_candidates():
    points = np.random.default_rng(0).normal(size=(20_500, 2))
    points[[0, 12_345]] = [[9, 9], [9, 9.1]]
    links = ne.predict_links(nx.empty_graph(len(points)), [0], k=1, vectors=points)
    assert list_pairs(links) == [(0, 12_345)]


@pytest.mark.parametrize("G", [nx.path_graph(6), nx.random_labeled_tree(500, seed=0)])
def test_a_tree_gets_pairs_with_a_common_neighbor(G):
    links = ne.predict_links(G, k=4)
    assert [nx.shortest_path_length(G, *pair) for pair in list_pairs(links)] == [2] * 4


@pytest.mark.parametrize("G", [nx.karate_club_graph(), nx.gn_graph(30, seed=0)])
def test_a_matrix_gives_the_result_of_its_graph(G):
    expected = ne.predict_links(G, [0, 5])
    for convert in nx.to_numpy_array, nx.to_scipy_sparse_array, nx.to_pandas_adjacency:
        assert ne.predict_links(convert(G), [0, 5]) == expected


def test_nodes_match_as_text_and_count_once():
    G = nx.karate_club_graph()
    assert ne.predict_links(G, ["3", "3", "9"]) == ne.predict_links(G, np.array([9, 3]))
    assert ne.predict_links(G, []) == []


def test_a_zero_weight_is_an_edge_of_a_graph_but_not_of_a_matrix():
    G = nx.complete_graph(3)
    G.edges[0, 2]["weight"] = 0
    assert ne.predict_links(G) == []
    assert list_pairs(ne.predict_links(nx.to_scipy_sparse_array(G))) == [(0, 2)]


def test_sides_follow_from_the_attribute_of_one_side():
    G = nx.Graph([("ann", "x"), ("bob", "x"), ("bob", "y"), ("cy", "z")])
    nx.set_node_attributes(G, dict.fromkeys(["ann", "bob", "cy"], "user"), "bipartite")
    expected = {("ann", "y"), ("ann", "z"), ("bob", "z"), ("cy", "x"), ("cy", "y")}
    assert set(list_pairs(ne.predict_links(G, k=99))) == expected


def test_a_projection_is_one_mode_although_it_keeps_the_attribute():
    ratings = nx.davis_southern_women_graph()
    G = nx.bipartite.projected_graph(ratings, ratings.graph["top"])
    assert len(ne.predict_links(G, k=999)) == len(list(nx.non_edges(G)))


def test_path_scores_equal_their_definitions():
    G = nx.powerlaw_cluster_graph(60, 3, 0.5, seed=0)
    pairs = FeatureExtractor(read_link_graph(G, None)[1], False, None).find_pairs(np.arange(60), 60)
    adjacency = nx.to_numpy_array(G)
    transition = adjacency / adjacency.sum(axis=1, keepdims=True)
    half_normalized = adjacency / np.sqrt(adjacency.sum(axis=1, keepdims=True))
    pagerank = np.linalg.inv(np.eye(60) - 0.85 * transition)
    assert len(pairs.rows) == 2 * len(list(nx.non_edges(G)))
    for expected, tolerance in [
        (adjacency @ adjacency, 0),
        (adjacency @ transition, 1e-5),
        (adjacency @ half_normalized @ half_normalized, 1e-4),
        (pagerank, 0.01),
    ]:
        errors = np.abs(pairs.scores - expected[pairs.rows, pairs.targets, None]).max(axis=0)
        assert errors.min() <= tolerance


def test_a_hub_beyond_the_budget_keeps_its_edges_excluded():
    G = nx.star_graph(60_000)
    G.add_edges_from([(1, 2), (2, 3), (60_000, 60_001)])
    links = ne.predict_links(G, [0, 1, 59_999], k=2)
    targets = group_by_source(G, links)
    assert targets[0] == [60_001]
    assert targets[1][0] == 3
    assert len(targets[59_999]) == 2


def test_progress_is_shown_on_request(capsys):
    ne.predict_links(nx.karate_club_graph(), progress=True)
    assert "predicting links" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"nodes": [0, "zed"]}, ValueError, "nodes contains 'zed'"),
        ({"nodes": 0}, TypeError, r"collection of nodes, such as \[0\]"),
        ({"k": 0}, ValueError, "k must be at least 1"),
        ({"k": 2.5}, TypeError, "k must be an integer"),
        ({"vectors": np.eye(3)}, ValueError, "4 nodes but there are 3 vectors"),
        ({"vectors": [[0], [1], [np.nan], [2]]}, ValueError, "row 2, column 0 .* is nan"),
        ({"vectors": np.zeros((4, 0))}, ValueError, "no columns"),
        ({"weight": "cost"}, ValueError, "no edge has the attribute 'cost'"),
    ],
)
def test_invalid_arguments_are_named(options, error, message):
    with pytest.raises(error, match=message):
        ne.predict_links(nx.path_graph(4), **options)


def test_invalid_graphs_are_named():
    with pytest.raises(ValueError, match=r"edge \(0, 1\) is -1"):
        ne.predict_links(nx.Graph([(0, 1, {"weight": -1})]))
    G = nx.complete_graph(3)
    nx.set_node_attributes(G, {0: 0, 1: 1}, "bipartite")
    with pytest.raises(ValueError, match="node 2 has no 'bipartite' attribute"):
        ne.predict_links(G)
    G.nodes[2]["bipartite"] = 2
    with pytest.raises(ValueError, match="node 2 has a third"):
        ne.predict_links(G)
    with pytest.raises(ValueError, match="at most 50,000,000 pairs"):
        ne.predict_links(nx.empty_graph(10_000), k=10**8)


@pytest.mark.parametrize(
    "G",
    [nx.balanced_tree(3, 5, nx.DiGraph), nx.DiGraph([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)])],
    ids=["tree", "small"],
)
def test_the_fixed_model_keeps_an_acyclic_graph_acyclic(G):
    for source, target in list_pairs(ne.predict_links(G, k=2)):
        assert not nx.has_path(G, target, source)


def test_the_fixed_model_reciprocates_an_arc_where_most_arcs_are_reciprocated():
    G = nx.cycle_graph(12).to_directed()
    G.remove_edge(3, 4)
    assert list_pairs(ne.predict_links(G, k=1)) == [(3, 4)]
