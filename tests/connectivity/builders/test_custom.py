import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

import nx_embed as ne

X = np.random.default_rng(0).normal(size=(30, 3))


def build_knn_adjacency(rows):
    return kneighbors_graph(rows, 3)


@pytest.mark.parametrize(
    "builder",
    [
        build_knn_adjacency,
        lambda rows: kneighbors_graph(rows, 4, include_self=True),
        lambda rows: kneighbors_graph(rows, 3, mode="distance").tolil(),
        lambda rows: -0.3 * build_knn_adjacency(rows),
        lambda rows: -7 * build_knn_adjacency(rows).toarray(),
        lambda rows: build_knn_adjacency(rows).toarray() > 0,
        lambda rows: pd.DataFrame(build_knn_adjacency(rows).toarray()),
        lambda rows: nx.MultiDiGraph(
            [
                (u, v, {"length": "?"})
                for u, v in zip(*build_knn_adjacency(rows).nonzero(), strict=True)
            ][::-1]
        ),
    ],
)
@pytest.mark.parametrize("directed", [False, True])
def test_only_the_sparsity_pattern_is_used(builder, directed):
    frame = pd.DataFrame(X, index=range(29, -1, -1))
    H = ne.from_vectors(frame, builder, directed=directed)
    assert list(H) == list(frame.index)
    assert H.adj == ne.knn_graph(frame, 3, directed=directed).adj


def test_stored_zeros_are_edges_between_repeated_rows():
    H = ne.from_vectors(np.repeat(X, 2, 0), lambda rows: kneighbors_graph(rows, 1, mode="distance"))
    assert list(H.edges(data="length")) == [(i, i + 1, 0) for i in range(0, 60, 2)]


def test_lengths_use_the_metric_and_isolated_nodes_are_kept():
    H = ne.from_vectors(
        [[0, 0], [3, 4], [9, 9]], lambda _: nx.Graph(["ab"]), metric="cityblock", nodes="abc"
    )
    assert nx.to_dict_of_dicts(H) == {"a": {"b": {"length": 7}}, "b": {"a": {"length": 7}}, "c": {}}


@pytest.mark.parametrize(
    ("builder", "message"),
    [
        ("knn", "must be a function"),
        (lambda rows: None, "not NoneType"),
        (lambda rows: rows, "30 × 30"),
        (lambda rows: sparse.eye_array(29), "30 × 30"),
        (lambda rows: nx.path_graph(31), "node 30"),
        (lambda rows: np.full((30, 30), np.nan), "nan"),
    ],
)
def test_invalid_builders_raise_descriptive_errors(builder, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ne.from_vectors(X, builder)
