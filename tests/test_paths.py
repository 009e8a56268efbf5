import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import floyd_warshall

from nx_embed.inputs.graph import read_lengths
from nx_embed.paths import compute_all_path_lengths
from tests.support.strategies import draw_graph


@given(
    G=draw_graph(), choices=st.sampled_from([[1], [2.5], [0], [0, 1e-9, 1, 2, 1e9]]), data=st.data()
)
def test_path_lengths_match_networkx(G, choices, data):
    for edge in G.edges:
        G.edges[edge]["length"] = data.draw(st.sampled_from(choices))
    distances = compute_all_path_lengths(read_lengths(G, "length").edges)
    assert np.allclose(distances, nx.floyd_warshall_numpy(G, weight="length"), rtol=1e-12, atol=0)


def test_dense_graphs_with_two_components():
    rng = np.random.default_rng(0)
    A = rng.random((251, 251)) ** 4 * (rng.random((251, 251)) < 0.3) + 0.0
    A[A > 0] += 1e-3
    A[::2, 1::2] = A[1::2, ::2] = 0
    assert np.allclose(
        compute_all_path_lengths(read_lengths(A, "length").edges), floyd_warshall(A, directed=False)
    )
