import pickle
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import nx_embed as ne
from tests.support.builder_cases import BUILDERS, assert_same_graph

PARAMETRIZE_BUILDERS = pytest.mark.parametrize("build", BUILDERS.values(), ids=BUILDERS)
X = np.random.default_rng(0).normal(size=(60, 3))


@pytest.mark.parametrize("name", ["union", "epsilon", "k-MST"])
@pytest.mark.parametrize("shift", [0, 1e5])
def test_adding_a_few_points_to_a_large_graph_matches_a_rebuild(name, shift):
    X = np.random.default_rng(1).normal(size=(4000, 3)) * 5
    X[-40:] += shift
    H = BUILDERS[name](X[:-50])
    ne.add_points(H, X[:-50], X[-50:])
    assert_same_graph(H, BUILDERS[name](X))


@PARAMETRIZE_BUILDERS
@pytest.mark.parametrize("way", ["copy", "pickle", "graphml", "gml"])
def test_points_can_be_added_to_a_copied_or_deserialized_graph(build, way, tmp_path):
    H = build(X[:50])
    if way in ("copy", "pickle"):
        stored = H.copy() if way == "copy" else pickle.dumps(H)
    else:
        getattr(nx, f"write_{way}")(H, tmp_path / "graph")
        stored = getattr(nx, f"read_{way}")(tmp_path / "graph")
    if way != "copy":
        del H  # also drops its cache entry
    H = pickle.loads(stored) if way == "pickle" else stored
    ne.add_points(H, X[:50], X[50:])
    H.graph.pop("node_default", None), H.graph.pop("edge_default", None)
    assert len(set(map(type, H))) == 1
    assert_same_graph(nx.relabel_nodes(H, int), build(X))


@pytest.mark.parametrize("name", ["union", "k-MST"])
@pytest.mark.parametrize("metric", ["cosine", "cityblock", "canberra", "seuclidean", "mahalanobis"])
def test_the_stored_metric_is_reused(name, metric):
    H = BUILDERS[name](X[:50], metric=metric)
    ne.add_points(H, X[:50], X[50:])
    assert_same_graph(H, BUILDERS[name](X, metric=metric))


@pytest.mark.parametrize("name", ["union", "k-MST", "b-matching"])
def test_precomputed_and_sparse(name):
    build = BUILDERS[name]
    D = cdist(X, X)
    H = build(D[:50, :50], metric="precomputed")
    ne.add_points(H, D[:50, :50], D[50:])
    assert_same_graph(H, build(D, metric="precomputed"))
    S = sparse.random_array((60, 100), density=0.1, rng=0, format="csr")
    H = build(S[:50])
    ne.add_points(H, S[:50], S[50:].toarray())
    assert_same_graph(H, build(S))


def test_callables_must_be_passed_again():
    def compute_distance(a, b):
        return abs(a[0] - b[0])

    H = ne.k_mst_graph(X[:50], 2, metric=compute_distance)
    with pytest.raises(ValueError, match="pass it again"):
        ne.add_points(H, X[:50], X[50:])
    ne.add_points(H, X[:50], X[50:], metric=compute_distance)
    assert_same_graph(H, ne.k_mst_graph(X, 2, metric=compute_distance))

    H = ne.from_vectors(X[:50], ne.knn_graph)
    with pytest.raises(ValueError, match="builder="):
        ne.add_points(H, X[:50], X[50:])
    ne.add_points(H, X[:50], X[50:], builder=ne.knn_graph)
    assert_same_graph(H, ne.from_vectors(X, ne.knn_graph))


def test_frames_are_matched_by_label_and_attributes_are_preserved():
    frame = pd.DataFrame(X, index=[f"p{i}" for i in range(60)], columns=list("xyz"))
    H = ne.knn_graph(frame[:50], 3)
    nx.set_edge_attributes(H, "old", "age")
    nx.set_node_attributes(H, "old", "age")
    ne.add_points(H, frame[:50][::-1], frame[50:][list("zxy")])
    for u, v, data in H.edges(data=True):
        assert ("age" in H.nodes[u] and "age" in H.nodes[v]) == (data.pop("age", 0) == "old")
    assert_same_graph(H, ne.knn_graph(frame, 3))


def test_adding_points_to_a_copy_does_not_affect_the_original():
    H = ne.knn_graph(X[:50], 3)
    ne.add_points(H.copy(), X[:50], X[55:])
    ne.add_points(H, X[:50], X[50:])
    assert_same_graph(H, ne.knn_graph(X, 3))


@pytest.mark.parametrize(
    ("old", "new", "options", "message"),
    [
        (X[:49], X[50:], {}, "50 nodes but X has 49"),
        (X[1:51], X[51:], {}, "not the data that the graph was built from"),
        (X[:50], X[50:, :2], {}, "3 columns"),
        (X[:50], X[50], {}, r"reshape\(1, -1\)"),
        (X[:50], X[50:] * np.nan, {}, "row 0, column 0"),
        (X[:50], pd.DataFrame(X[50:]), {}, "already has a node 0"),
        (X[:50], X[50:], {"metric": "cosine"}, "built with the euclidean"),
    ],
)
def test_invalid_arguments_leave_the_graph_unchanged(old, new, options, message):
    H = ne.knn_graph(X[:50], 3)
    with pytest.raises(ValueError, match=message):
        ne.add_points(H, old, new, **options)
    assert_same_graph(H, ne.knn_graph(X[:50], 3))


@PARAMETRIZE_BUILDERS
@pytest.mark.parametrize("copied", [False, True])
def test_a_degree_preserving_edit_is_rejected(build, copied):
    original = build(X[:50])
    H = original.copy() if copied else original
    (a, b), (c, d) = next(
        ((a, b), (c, d))
        for (a, b), (c, d) in combinations(H.edges, 2)
        if len({a, b, c, d}) == 4 and not H.has_edge(a, d) and not H.has_edge(c, b)
    )
    H.remove_edges_from([(a, b), (c, d)])
    H.add_edges_from([(a, d), (c, b)], length=1.0)
    with pytest.raises(nx.NetworkXError, match="changed"):
        ne.add_points(H, X[:50], X[50:])


def test_add_points_requires_an_unmodified_built_graph():
    edited = ne.knn_graph(X[:50], 3)
    edited.remove_edge(*next(iter(edited.edges)))
    frozen = nx.freeze(ne.knn_graph(X[:50], 3))
    for H, message in [
        (nx.path_graph(50), "from a builder"),
        (edited, "changed"),
        (frozen, "copy"),
    ]:
        with pytest.raises(nx.NetworkXError, match=message):
            ne.add_points(H, X[:50], X[50:])


def test_rounded_rows_update_every_edge_length():
    H = ne.knn_graph(X[:50], 3)
    rounded = X.astype(np.float32)
    ne.add_points(H, rounded[:50], rounded[50:])
    assert_same_graph(H, ne.knn_graph(rounded, 3))


def test_the_edge_limit_applies_to_the_search_and_to_add_points(monkeypatch):
    H = ne.epsilon_graph(X[:55], 99)
    monkeypatch.setattr("nx_embed.connectivity.builders.points.MAX_EDGES", H.size())
    with pytest.raises(ValueError, match="Add fewer points"):
        ne.add_points(H, X[:55], X[55:])
    with pytest.raises(ValueError, match="epsilon below 99"):
        ne.epsilon_graph(X[:56], 99)


@pytest.mark.parametrize("names", [[f"p{i}" for i in range(60)], list(range(100, 160))])
@pytest.mark.parametrize("renamed", [False, True])
def test_new_distances_are_matched_by_label(names, renamed):
    D = pd.DataFrame(cdist(X, X), names, names)
    permute = np.random.default_rng(0).permutation
    nodes = [f"n{i}" for i in range(50)] if renamed else names[:50]
    old = D.iloc[:50, :50] if renamed else D.iloc[49::-1, 49::-1]
    for new in (D.iloc[50:, permute(60)], D.iloc[50:].loc[:, [*old.index, *names[50:]]].values):
        H = ne.knn_graph(D.iloc[:50, :50], 3, metric="precomputed", nodes=nodes)
        ne.add_points(H, old, new, nodes=names[50:])
        assert_same_graph(H, ne.knn_graph(D, 3, metric="precomputed", nodes=nodes + names[50:]))


def test_rows_without_an_index_get_consecutive_integer_labels():
    frame = pl.DataFrame(X, schema=list("xyz"))
    H = ne.knn_graph(frame[:50], 3)
    ne.add_points(H, frame[:50], frame[50:][list("zxy")])
    assert_same_graph(H, ne.knn_graph(X, 3))
