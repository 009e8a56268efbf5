"""Node features and node attributes, through the public functions."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score

import nx_embed as ne
from tests.support.drawing_metrics import compute_node_recalls

BLOCKS = np.repeat(np.arange(4), [100, 80, 60, 60])
CLASSES = np.arange(600) // 150


def sort_nodes(G):
    H = nx.empty_graph(len(G))
    H.add_edges_from(G.edges)
    return H


def build_block_graph():
    return sort_nodes(nx.random_partition_graph([100, 80, 60, 60], 0.12, 0.005, seed=0))


def build_class_graph(inside, between):
    return sort_nodes(nx.planted_partition_graph(4, 150, inside, between, seed=0))


def generate_words(classes, seed=0):
    """Return sparse 0/1 rows in which each class prefers 50 of 400 words."""
    probabilities = 0.03 + 0.09 * (np.arange(400) // 50 == classes[:, None])
    return sparse.csr_array(np.random.default_rng(seed).random(probabilities.shape) < probabilities)


def compute_accuracy(points, classes):
    points = (points - points.mean(axis=0)) / np.sqrt(points.var(axis=0).sum())
    return cross_val_score(LogisticRegression(), points, classes).mean()


def compute_block_ari(points):
    return adjusted_rand_score(
        BLOCKS, KMeans(4, n_init=5, random_state=0).fit_predict(points)[:300]
    )


@pytest.mark.parametrize(
    "extra", [[nx.path_graph(3)] * 10, [nx.empty_graph(40)], [nx.complete_graph(5)] * 4]
)
def test_small_components_do_not_change_the_clusters(extra):
    G = nx.disjoint_union_all([build_block_graph(), *extra])
    pos = ne.spe_layout(G, dim=32)
    assert compute_block_ari(pos.to_numpy()) > 0.93
    assert pos.report.recall == 1


@pytest.mark.parametrize("length", [30, 100, 300])
def test_a_long_tail_does_not_reduce_accuracy_at_the_default_scale(length):
    G = build_block_graph()
    nx.add_path(G, [0, *range(300, 300 + length)])
    points = ne.spe_layout(G, dim=32).to_numpy()
    assert cross_val_score(LogisticRegression(), points[:300], BLOCKS).mean() > 0.97
    assert compute_block_ari(points if length < 300 else points[:300]) > 0.93


def test_isolated_nodes_are_farther_apart_than_edges_are_long():
    G = nx.karate_club_graph()
    G.add_nodes_from([34, 35, 36])
    points = ne.spe_layout(G, weight=None, dim=32, scale=None).to_numpy()
    max_length = max(np.linalg.norm(points[u] - points[v]) for u, v in G.edges)
    assert min(pdist(points[34:]).min(), cdist(points[34:], points[:34]).min()) > max_length


@pytest.mark.parametrize("dim", [6, 32])
def test_many_small_components_have_perfect_recall(dim):
    G = nx.disjoint_union_all(nx.random_labeled_tree(12, seed=seed) for seed in range(60))
    assert compute_node_recalls(G, ne.spe_layout(G, dim=dim).to_numpy()).min() == 1


def test_two_large_components_are_two_clusters():
    points = ne.spe_layout(nx.disjoint_union(build_block_graph(), build_block_graph()), dim=32)
    labels = KMeans(2, n_init=5, random_state=0).fit_predict(points.to_numpy())
    assert adjusted_rand_score(np.arange(600) // 300, labels) == 1


@pytest.mark.parametrize("function", ["spe_layout", "sequence_layout"])
def test_a_node_that_changes_community_moves_there(function):
    G = build_block_graph()
    H = G.copy()
    rng = np.random.default_rng(0)
    for node in range(10):
        H.remove_edges_from(list(H.edges(node)))
        H.add_edges_from(
            (node, other) for other in rng.choice(range(100, 180), 8, replace=False).tolist()
        )
    if function == "spe_layout":
        old = ne.spe_layout(G, dim=32, scale=None)
        new = ne.spe_layout(H, dim=32, pos=old, scale=None)
    else:
        old, new = ne.sequence_layout([G, H], dim=32, scale=None)
    predictions = LogisticRegression().fit(old.to_numpy(), BLOCKS).predict(new.to_numpy())
    assert (predictions[:10] == 1).all()
    assert (predictions[10:] == BLOCKS[10:]).mean() > 0.98
    assert new.report.recall == 1


def test_an_unchanged_graph_keeps_its_features():
    G = build_block_graph()
    old = ne.spe_layout(G, dim=32, scale=None)
    new = ne.spe_layout(G, dim=32, pos=old, scale=None)
    assert np.linalg.norm(new.to_numpy() - old.to_numpy(), axis=1).max() < 0.02


def test_new_components_are_placed_near_the_old_nodes():
    G = build_block_graph()
    old = ne.spe_layout(G, dim=32)
    pos = ne.extend_layout(nx.disjoint_union_all([G, nx.path_graph(3), nx.empty_graph(2)]), old)
    radii = np.linalg.norm(pos.to_numpy(), axis=1)
    assert pos.report.recall == 1
    assert radii[300:].max() < 2.5 * np.median(radii[:300])


def test_attributes_and_edges_together_are_better_than_either():
    G = build_class_graph(0.016, 0.002)
    X = generate_words(CLASSES)
    pos = ne.spe_layout(G, dim=64, vectors=X)
    edge_accuracy = compute_accuracy(ne.spe_layout(G, dim=64).to_numpy(), CLASSES)
    attribute_accuracy = compute_accuracy(PCA(64).fit_transform(X.toarray()), CLASSES)
    assert compute_accuracy(pos.to_numpy(), CLASSES) > 0.01 + max(edge_accuracy, attribute_accuracy)
    assert pos.report.recall > 0.99


@pytest.mark.parametrize("column_count", [5, 200])
def test_noise_attributes_do_not_reduce_accuracy(column_count):
    G = build_class_graph(0.04, 0.003)
    X = np.random.default_rng(0).normal(size=(600, column_count))
    expected = compute_accuracy(ne.spe_layout(G, dim=64).to_numpy(), CLASSES)
    assert (
        compute_accuracy(ne.spe_layout(G, dim=64, vectors=X).to_numpy(), CLASSES) > expected - 0.01
    )


@pytest.mark.parametrize("inside", [0.0, 0.007])
def test_attributes_are_preserved_where_neighbors_are_unlike(inside):
    X = generate_words(CLASSES)
    pos = ne.spe_layout(build_class_graph(inside, 0.007), dim=64, vectors=X)
    expected = compute_accuracy(PCA(64).fit_transform(X.toarray()), CLASSES)
    # Unlike neighbors must still be nearest, which adds noise. The edges alone give about 0.3.
    assert compute_accuracy(pos.to_numpy(), CLASSES) > expected - 0.06
    assert pos.report.recall > 0.99


def test_the_format_and_units_of_attributes_do_not_matter():
    G = build_block_graph()
    measurements = np.random.default_rng(0).normal(size=(300, 2)) + BLOCKS[:, None]
    X = np.hstack([generate_words(BLOCKS).toarray(), measurements])
    expected = ne.spe_layout(G, dim=16, vectors=X).to_numpy()
    for vectors in sparse.csr_array(X), pd.DataFrame(X)[::-1], X * 2.0 ** (np.arange(402) % 40):
        assert np.allclose(ne.spe_layout(G, dim=16, vectors=vectors).to_numpy(), expected)


@pytest.mark.parametrize("dim", [2, 16])
def test_constant_attributes_are_ignored(dim):
    G = nx.karate_club_graph()
    pos = ne.spe_layout(G, dim=dim, vectors=np.full((34, 3), 7.0))
    assert np.allclose(pos.to_numpy(), ne.spe_layout(G, dim=dim).to_numpy())


@pytest.mark.parametrize("dim", [1, 2, 4, 40])
@pytest.mark.parametrize(
    "G",
    [
        nx.empty_graph(0),
        nx.empty_graph(1),
        nx.empty_graph(6),
        nx.path_graph(2),
        nx.star_graph(5),
        nx.complete_graph(7),
    ],
    ids=str,
)
def test_tiny_graphs_with_attributes_have_distinct_points(G, dim):
    pos = ne.spe_layout(G, dim=dim, vectors=np.arange(len(G))[:, None] % 3)
    assert list(pos) == list(G)
    assert len(G) < 2 or pdist(pos.to_numpy()).min() > 0.01


def test_isolated_nodes_are_placed_by_their_attributes():
    G = build_class_graph(0.03, 0.002)
    G.remove_edges_from(list(G.edges(range(0, 600, 6))))
    points = ne.spe_layout(G, dim=64, vectors=generate_words(CLASSES)).to_numpy()
    isolated_mask = np.arange(600) % 6 == 0
    model = LogisticRegression().fit(points[~isolated_mask], CLASSES[~isolated_mask])
    assert model.score(points[isolated_mask], CLASSES[isolated_mask]) > 0.7


@pytest.mark.parametrize(("has_edges", "min_accuracy"), [(False, 0.7), (True, 0.93)])
def test_new_nodes_are_placed_by_their_attributes(has_edges, min_accuracy):
    G = build_class_graph(0.03, 0.002)
    X = generate_words(CLASSES)
    new_mask = np.arange(600) % 6 == 0
    old_graph = G.copy()
    old_graph.remove_nodes_from(range(0, 600, 6))
    old = ne.spe_layout(old_graph, dim=64, vectors=X[~new_mask])
    if not has_edges:
        G.remove_edges_from(list(G.edges(range(0, 600, 6))))
    pos = ne.extend_layout(G, old, vectors=X)
    model = LogisticRegression().fit(old.to_numpy(), CLASSES[~new_mask])
    assert np.array_equal(pos.to_numpy()[~new_mask], old.to_numpy())
    assert model.score(pos.to_numpy()[new_mask], CLASSES[new_mask]) > min_accuracy
    assert pos.report.recall > 0.9


def compute_nearest_agreement(points, classes):
    return np.mean(classes[cdist(points, points).argsort(axis=1)[:, 1]] == classes)


@pytest.mark.parametrize(
    "G",
    [
        nx.star_graph(90),
        nx.empty_graph(91),
        nx.disjoint_union_all([nx.empty_graph(1), *[nx.path_graph(2)] * 45]),
    ],
    ids=["twins", "isolated", "pairs"],
)
def test_a_drawing_only_permutes_interchangeable_nodes(G):
    classes = (np.arange(91) + 1) // 2 % 3
    X = np.eye(3)[classes] + 0.05 * np.random.default_rng(0).normal(size=(91, 3))
    plain = ne.spe_layout(G)
    pos = ne.spe_layout(G, vectors=X)
    segments = [
        {frozenset([tuple(p[u].round(9)), tuple(p[v].round(9))]) for u, v in G.edges}
        for p in (plain, pos)
    ]
    assert segments[0] == segments[1]
    assert cdist(pos.to_numpy(), plain.to_numpy()).min(axis=0).max() < 1e-9
    representatives = pos.to_numpy()[1::2]
    assert compute_nearest_agreement(representatives, classes[1::2]) > 0.75


def test_attributes_move_no_pinned_node():
    G = nx.star_graph(12)
    pins = {1: (1.0, 0.0), 2: (-1.0, 0.0)}
    pos = ne.spe_layout(G, vectors=np.arange(13)[:, None] % 2, pos=pins, fixed=pins)
    assert all(np.array_equal(pos[node], pins[node]) for node in pins)


@pytest.mark.parametrize(
    ("vectors", "dim", "message"),
    [
        (np.ones((3, 2)), 8, "4 nodes but there are 3 vectors"),
        (np.array([[1.0], [2], [np.nan], [4]]), 8, "row 2"),
        (np.ones((4, 0)), 8, "no columns"),
        (np.eye(4), None, "integer dim"),
    ],
)
def test_invalid_attributes_are_rejected(vectors, dim, message):
    with pytest.raises(ValueError, match=message):
        ne.spe_layout(nx.path_graph(4), dim=dim, vectors=vectors)
