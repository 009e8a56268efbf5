import networkx as nx
import numpy as np
import pytest

import nx_embed as ne
from nx_embed.connectivity.builders.k_connected.local_cuts import BfsLayers


@pytest.mark.parametrize(
    "builder", [ne.k_mst_graph, ne.k_edge_connected_graph, ne.k_vertex_connected_graph]
)
def test_the_largest_k_gives_the_complete_graph(builder):
    assert builder(np.random.default_rng(0).normal(size=(9, 2)), 8).number_of_edges() == 36


def test_k_vc_of_a_line_joins_each_point_to_the_next_k():
    X = np.sort(np.random.default_rng(0).random((3000, 1)), axis=0)
    expected = nx.power(nx.path_graph(3000), 4)
    assert nx.utils.edges_equal(ne.k_vertex_connected_graph(X, 4).edges, expected.edges)


@pytest.mark.parametrize("k", [2, 5])
@pytest.mark.parametrize("shape", ["arc", "loop", "ribbon", "figure of eight"])
def test_local_cuts_along_a_curve_change_no_edge(shape, k, monkeypatch):
    rng = np.random.default_rng(k)
    t = rng.random(2000) * (4 if shape in ("arc", "ribbon") else 2 * np.pi)
    X = np.c_[np.cos(t), np.sin(t * (2 if shape == "figure of eight" else 1))]
    X += rng.normal(size=X.shape) * (3e-3 if shape == "ribbon" else 0)
    H = ne.k_vertex_connected_graph(X, k)

    def make_single_layer(n, u, v):
        return BfsLayers(np.full(n, 3), np.arange(n), np.repeat([0, n], 4))

    monkeypatch.setattr(BfsLayers, "from_pairs", make_single_layer)
    assert H.adj == ne.k_vertex_connected_graph(X, k).adj
