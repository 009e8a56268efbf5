import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from nx_embed.inputs.graph import read_pattern
from nx_embed.linalg import multifrontal

GRAPHS = {
    "solid": nx.grid_graph([6, 6, 7]),
    "star": nx.star_graph(100),
    "clique": nx.complete_graph(70),
    "tree": nx.random_labeled_tree(200, seed=0),
    "expander": nx.random_regular_graph(4, 200, seed=0),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_multifrontal_solves_a_system_and_its_transpose(name, monkeypatch):
    monkeypatch.setattr(multifrontal, "_MAX_LEAF_SIZE", 10)
    rng = np.random.default_rng(0)
    G = GRAPHS[name]
    entries = rng.normal(size=(len(G), len(G))) * (rng.random((len(G), len(G))) < 0.7)
    A = nx.to_numpy_array(G) * entries + 20 * np.eye(len(G))
    solve = multifrontal.Multifrontal(sparse.csr_array(A), read_pattern(G).edges, rng)
    columns = rng.normal(size=(len(G), 3))
    assert np.allclose(A @ solve(columns), columns)
    assert np.allclose(A.T @ solve(columns[:, 0], "T"), columns[:, 0])
