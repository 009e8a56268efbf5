"""A graph with an exact embedding in d dimensions is recovered at a sufficiently large `dim`."""

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import nx_embed as ne
from tests.support.strategies import draw_graph


def assert_recovered(G, dim):
    Y = ne.spe_layout(G, dim=dim).to_numpy()
    adjacency = nx.to_numpy_array(G) > 0
    distances = cdist(Y, Y)
    np.fill_diagonal(distances, np.inf)
    for neighbor_mask, row in zip(adjacency, distances, strict=True):
        assert row[neighbor_mask].max(initial=0) < row[~neighbor_mask].min()


@given(st.integers(1, 5), st.integers(10, 120), st.floats(0.02, 0.2), st.integers(0, 2**16))
def test_epsilon_graph_of_d_dimensional_points_is_recovered(d, n, share, seed):
    points = np.random.default_rng(seed).random((n, d))
    distances = cdist(points, points) + np.diag(np.full(n, np.inf))
    assert_recovered(nx.from_numpy_array(distances < np.quantile(distances, share)), 2 * d + 4)


@given(draw_graph(), st.sampled_from([8, 64]))
def test_components_of_up_to_nine_nodes_are_recovered_from_eight_dimensions_on(G, dim):
    assert_recovered(G, dim)
