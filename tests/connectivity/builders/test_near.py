import networkx as nx
import numpy as np
import pytest

import nx_embed as ne

rng = np.random.default_rng(0)
GAUSSIAN_POINTS = rng.normal(size=(4000, 2))
UNIFORM_POINTS = rng.random((4000, 2))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.r_[GAUSSIAN_POINTS, [[1e3, 0]]], "row 'p4000' is 99"),
        (np.r_[[[50, 0]], GAUSSIAN_POINTS[:300]], "row 'p0' is 4"),
        (np.r_[UNIFORM_POINTS, [[1.4, 0.5]]], "row 'p4000' is 0.4"),
        (np.r_[GAUSSIAN_POINTS, GAUSSIAN_POINTS[:5] + 99], "row 'p400.', with 4 near it"),
    ],
)
def test_outliers_that_inflate_the_default_epsilon_are_reported(X, message):
    with pytest.raises(ValueError, match=message + ".*epsilon=.*knn_graph"):
        ne.epsilon_graph(X, nodes=[f"p{row}" for row in range(len(X))])


@pytest.mark.parametrize(
    "X",
    [
        GAUSSIAN_POINTS[:1500],
        UNIFORM_POINTS,
        rng.normal(size=(600, 50)),
        np.r_[GAUSSIAN_POINTS[:200], GAUSSIAN_POINTS[200:400] + 20],
        np.zeros((200, 2)),
    ],
)
def test_the_default_epsilon_is_accepted_without_outliers(X):
    assert nx.is_connected(ne.epsilon_graph(X))
