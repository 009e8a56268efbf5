"""Unlabeled vectors must not be assigned to the wrong nodes."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nx_embed as ne
from nx_embed.inputs.graph import read_pattern
from nx_embed.inputs.vectors import read_node_vectors

X = np.random.default_rng(0).normal(size=(600, 3))
H = ne.knn_graph(X, 8)
EDGE_ORDER_GRAPH = nx.Graph(list(H.edges))
SUBSET_ROWS = np.flatnonzero(X[:, 0] > 1)


@pytest.mark.parametrize(
    "f",
    [
        ne.pca_layout,
        ne.lle_layout,
        ne.local_mds_layout,
        ne.mvu_layout,
        ne.intrinsic_dimension,
        lambda G, vectors: ne.trustworthiness(G, dict(enumerate(X)), vectors=vectors),
    ],
)
def test_sorted_rows_with_unsorted_nodes_are_rejected(f):
    for G, rows in (H.subgraph(SUBSET_ROWS.tolist()), X[SUBSET_ROWS]), (EDGE_ORDER_GRAPH, X):
        with pytest.raises(ValueError, match="another order"):
            f(G, vectors=rows)


@pytest.mark.parametrize(
    ("G", "rows"),
    [
        (nx.relabel_nodes(EDGE_ORDER_GRAPH, str), X),
        (EDGE_ORDER_GRAPH, sparse.csr_array(X)),
        (EDGE_ORDER_GRAPH, pd.DataFrame(X[list(EDGE_ORDER_GRAPH)])),
        (H, X[::-1]),
        (nx.Graph(list(ne.knn_graph(X[:12], 3).edges(data=True))), X[:12]),
    ],
    ids=["digits", "sparse", "default index", "any order", "few nodes"],
)
def test_other_row_order_mismatches_are_rejected(G, rows):
    with pytest.raises(ValueError, match="another order"):
        read_node_vectors(read_pattern(G), rows)


def test_rows_in_node_order_or_with_labels_pass():
    rows = X[list(EDGE_ORDER_GRAPH)]
    for vectors in rows, pd.DataFrame(X), dict(enumerate(X)):
        assert np.array_equal(read_node_vectors(read_pattern(EDGE_ORDER_GRAPH), vectors), rows)
    text_labeled_graph = nx.relabel_nodes(EDGE_ORDER_GRAPH, "n{}".format)
    assert np.array_equal(
        read_node_vectors(read_pattern(text_labeled_graph), pd.DataFrame(rows)), rows
    )


@pytest.mark.parametrize("seed", range(10))
def test_rows_uncorrelated_with_the_edges_pass(seed):
    rng = np.random.default_rng(seed)
    star = nx.star_graph(rng.permutation(600).tolist())
    for G in H, EDGE_ORDER_GRAPH, star:
        for rows in rng.standard_cauchy((600, 2)), rng.integers(3, size=(600, 4)):
            assert np.array_equal(read_node_vectors(read_pattern(G), rows), rows)
