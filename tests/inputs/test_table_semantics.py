import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris

import nx_embed as ne
from nx_embed.inputs.table_semantics import resembles_distances, resembles_similarities

POINTS = np.random.default_rng(0).random((60, 2))
D = cdist(POINTS, POINTS)
DIGITS = load_digits().data[:300]
IRIS = load_iris().data  # has a repeated row


def zero_diagonal(table):
    return table * (1 - np.eye(len(table)))


DISTANCES = {
    "plane": D,
    "ten_points": D[:10, :10],
    "rounded": np.round(100 * D),
    "triangle": np.tril(D),
    "digits": cdist(DIGITS, DIGITS),
    "iris": cdist(IRIS, IRIS),
    "hops": nx.floyd_warshall_numpy(nx.karate_club_graph(), weight=None),
}
SIMILARITIES = {
    "gaussian": zero_diagonal(np.exp(-(D**2) / 0.1)),
    "inverse": zero_diagonal(1 / (D + 0.01)),
    "complement": zero_diagonal(D.max() - D),
    "digits": zero_diagonal(np.exp(-cdist(DIGITS, DIGITS, "sqeuclidean") / 1000)),
    "blocks": zero_diagonal(0.1 + np.kron(np.eye(4), np.ones((5, 5)))),
}


@pytest.mark.parametrize("table", DISTANCES.values(), ids=DISTANCES)
def test_distances_are_not_read_as_weights(table):
    assert not resembles_similarities(table)
    assert not resembles_similarities(table**2)
    for layout in ne.spe_layout, ne.spectral_layout:
        for matrix in table, pd.DataFrame(table):
            with pytest.raises(ValueError, match=r'length="weight".*are weights'):
                layout(matrix)


@pytest.mark.parametrize("table", SIMILARITIES.values(), ids=SIMILARITIES)
def test_similarities_with_a_zero_diagonal_are_not_read_as_distances(table):
    assert not resembles_distances(table)
    for layout in ne.mds_layout, ne.isomap_layout, lambda D: ne.knn_graph(D, metric="precomputed"):
        with pytest.raises(ValueError, match="as similarities do"):
            layout(table)


def test_the_suggested_calls_select_either_reading():
    pos = dict(enumerate(POINTS))
    assert ne.strong_recall(D, pos, length="weight") == pytest.approx(1)
    assert ne.strong_recall(D, pos, length=None) < 0.05
    expected = ne.spectral_layout(sparse.csr_array(D)).to_numpy()
    assert np.allclose(ne.spectral_layout(nx.Graph(D)).to_numpy(), expected)
    G = nx.from_numpy_array(SIMILARITIES["gaussian"], edge_attr="length")
    assert len(ne.mds_layout(G)) == len(D)


def test_weights_that_obey_the_triangle_inequality_trivially_are_accepted():
    one_weak_edge = zero_diagonal(np.ones((20, 20)))
    one_weak_edge[0, 1] = one_weak_edge[1, 0] = 0.01
    multipartite = nx.to_numpy_array(nx.complete_multipartite_graph(*[2] * 10))
    for table in one_weak_edge, multipartite, zero_diagonal(1 + D / D.max()), D + np.eye(60):
        assert not resembles_distances(table)


@pytest.mark.parametrize("n", [4, 6, 8, 12, 20, 100])
def test_random_tables_are_accepted_either_way(n):
    rng = np.random.default_rng(n)
    for exponent in np.tile([0.3, 1, 4], 10):
        table = np.triu(rng.random((n, n)) ** exponent, 1)
        assert not resembles_distances(table)
        assert not resembles_similarities(table)
