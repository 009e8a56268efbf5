import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import nx_embed as ne


@pytest.mark.parametrize("shape", [(20, 3), (1000, 2), (800, 64)], ids=["brute", "tree", "scan"])
def test_result_equals_a_full_sort(shape):
    points = np.random.default_rng(0).normal(size=shape)
    distances = cdist(points, points)
    nearest = ne.nearest_nodes({(row, "x"): point for row, point in enumerate(points)}, k=5)
    assert list(nearest) == [(row, "x") for row in range(len(points))]
    for (row, _), neighbors in nearest.items():
        expected = np.argsort(distances[row])[1:6]
        assert [other for (other, _), _ in neighbors] == expected.tolist()
        assert [distance for _, distance in neighbors] == pytest.approx(distances[row, expected])


def test_a_node_is_not_its_own_neighbor_among_coincident_nodes():
    nearest = ne.nearest_nodes(np.zeros((600, 2)), k=3)
    assert all(len(dict(pairs).keys() - {node}) == 3 for node, pairs in nearest.items())


def test_tables_and_text_labels_are_matched():
    frame = pd.DataFrame({"x": [0.0, 1.0, 3.0], "y": 0.0}, index=[7, 8, 9])
    nearest = ne.nearest_nodes(frame, ["9", "7"], k=1)
    assert list(nearest.items()) == [(9, [(8, 2.0)]), (7, [(8, 1.0)])]


def test_k_is_capped_by_the_node_count():
    assert ne.nearest_nodes({}) == {}
    assert ne.nearest_nodes({"a": (0, 0)}) == {"a": []}
    assert ne.nearest_nodes({"a": (0, 0), "b": (0, 2)}, ["b"]) == {"b": [("a", 2.0)]}
    assert ne.nearest_nodes({"a": (0, 0), "b": (0, 2)}, []) == {}


def test_invalid_input_is_named():
    pos = {"a": (0, 0), "b": (0, 2)}
    with pytest.raises(ValueError, match="nodes contains 'c'"):
        ne.nearest_nodes(pos, ["c"])
    with pytest.raises(ValueError, match="k must be at least 1"):
        ne.nearest_nodes(pos, k=0)
    with pytest.raises(ValueError, match="position of node 'c'"):
        ne.nearest_nodes(pos | {"c": (np.nan, 0)})
    with pytest.raises(ValueError, match="at most 50,000,000 pairs"):
        ne.nearest_nodes(np.zeros((10_000, 1)), k=9000)
