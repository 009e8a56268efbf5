"""Empty documents and missing values get the distances that scikit-learn gives them."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import pairwise_distances

import nx_embed as ne


def compute_neighbor_recall(H, distances, k):
    """Check the lengths, and return the fraction of arcs that are among the k shortest."""
    tails, heads, lengths = map(np.array, zip(*H.edges(data="length"), strict=True))
    assert np.allclose(lengths, distances[tails, heads], atol=1e-6)
    np.fill_diagonal(distances, np.inf)
    return (lengths <= np.partition(distances, k - 1)[tails, k - 1] + 1e-6).mean()


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("n", "dim"), [(60, 3), (200, 100), (2100, 100)])
def test_an_empty_row_is_at_cosine_distance_one(n, dim, storage):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, dim)) + rng.normal(size=(20, dim))[rng.integers(20, size=n)] / 2
    X[::7] = 0
    H = ne.knn_graph(storage(X), 5, metric="cosine", directed=True, approximate=n > 2000)
    recall = compute_neighbor_recall(H, pairwise_distances(X, metric="cosine"), 5)
    assert recall >= (0.95 if n > 2000 else 1)


def test_nan_euclidean_matches_scikit_learn():
    rng = np.random.default_rng(0)
    X = np.where(rng.random((300, 20)) < 0.2, np.nan, rng.normal(50, size=(300, 20)))
    H = ne.knn_graph(X, 5, metric="nan_euclidean", directed=True)
    assert compute_neighbor_recall(H, pairwise_distances(X, metric="nan_euclidean"), 5) == 1
    grown = ne.knn_graph(X[:280], 5, metric="nan_euclidean", directed=True)
    ne.add_points(grown, X[:280], X[280:])
    assert nx.utils.graphs_equal(grown, H)


def test_rows_that_share_no_column_are_farthest_apart():
    X = [[0, np.nan], [np.nan, 0], [1, 3], [2, 1]]
    H = ne.knn_graph(X, 3, metric="nan_euclidean")
    assert H[0][1]["length"] == max(length for *_, length in H.edges(data="length"))
    with pytest.raises(ValueError, match="row 1, column 0 of the vectors is inf"):
        ne.knn_graph([[np.nan, 0], [np.inf, 0]], metric="nan_euclidean")
