"""Results are invariant to the order of the rows, columns or nodes of a labeled input."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import nx_embed as ne
from nx_embed.inputs.graph import read_lengths, read_weights

NAMING_SCHEMES = {
    "words": lambda n: [f"node {i}" for i in range(n)],
    "from zero": lambda n: list(range(n)),
    "from one": lambda n: list(range(1, n + 1)),
    "sparse numbers": lambda n: [7 * i - 9 for i in range(n)],
}
given_named_nodes = given(
    st.integers(0, 2**32), st.integers(3, 12), st.sampled_from(list(NAMING_SCHEMES))
)


def get_nodes_and_edges(graph):
    weighted_edges = zip(graph.edges.u, graph.edges.v, graph.edges.values, strict=True)
    return set(graph.nodes), {
        frozenset((graph.nodes[u], graph.nodes[v])): w for u, v, w in weighted_edges
    }


def generate_shuffled_frames(frame, rng):
    """Yield `frame` with rows, columns or both shuffled, before and after a CSV round trip."""
    rows = rng.permutation(len(frame))
    columns = rng.permutation(len(frame))
    for table in frame.iloc[rows], frame.iloc[:, columns], frame.iloc[rows, columns]:
        yield table
        for index_col in 0, None:
            yield pd.read_csv(io.StringIO(table.to_csv()), index_col=index_col)


@given_named_nodes
def test_an_adjacency_table_gives_the_same_graph(seed, n, naming):
    rng = np.random.default_rng(seed)
    names = NAMING_SCHEMES[naming](n)
    upper = np.triu(rng.permutation(n * n).reshape(n, n) + 1.0, 1) * (rng.random((n, n)) < 0.6)
    upper[range(n - 1), range(1, n)] = np.arange(1, n) + 0.5
    expected = {frozenset((names[u], names[v])): upper[u, v] for u, v in np.argwhere(upper)}
    for table in generate_shuffled_frames(pd.DataFrame(upper + upper.T, names, names), rng):
        assert get_nodes_and_edges(read_weights(table, "weight")) == (set(names), expected)
        assert get_nodes_and_edges(read_lengths(table, "length")) == (set(names), expected)


@given_named_nodes
def test_a_distance_table_gives_the_same_graph(seed, n, naming):
    rng = np.random.default_rng(seed)
    names = NAMING_SCHEMES[naming](n)
    X = rng.normal(size=(n, 2))
    expected = set(map(frozenset, ne.knn_graph(X, 2, nodes=names).edges))
    for table in generate_shuffled_frames(pd.DataFrame(cdist(X, X), names, names), rng):
        assert set(map(frozenset, ne.knn_graph(table, 2, metric="precomputed").edges)) == expected


@given_named_nodes
def test_labeled_vectors_give_the_same_graph_and_score(seed, n, naming):
    rng = np.random.default_rng(seed)
    names = NAMING_SCHEMES[naming](n)
    frame = pd.DataFrame(rng.normal(size=(n, 3)), names, list("xyz"))
    H = ne.knn_graph(frame, 2)
    shuffled = frame.sample(frac=1, random_state=rng)
    rows = {name: row.sample(frac=1, random_state=rng) for name, row in shuffled.iterrows()}
    for vectors in shuffled, rows:
        assert set(map(frozenset, ne.knn_graph(vectors, 2).edges)) == set(map(frozenset, H.edges))
        pos = ne.pca_layout(H, vectors=vectors, dim=3, scale=None)
        assert ne.stress(H, pos) == pytest.approx(ne.stress(H, dict(frame.iterrows())), abs=1e-9)


@given_named_nodes
def test_edges_and_eigenvalues_are_invariant_to_insertion_order(seed, n, naming):
    rng = np.random.default_rng(seed)
    names = NAMING_SCHEMES[naming](n)
    pairs = [*rng.integers(n, size=(2 * n, 2)), *((i, i + 1) for i in range(n - 1))]
    arcs = [(names[u], names[v], int(rng.integers(1, 9))) for u, v in pairs]
    G, H = (nx.empty_graph(rng.permutation(names).tolist(), nx.MultiDiGraph) for _ in range(2))
    G.add_weighted_edges_from(arcs)
    H.add_weighted_edges_from(arcs[index] for index in rng.permutation(len(arcs)))
    assert get_nodes_and_edges(read_weights(G, "weight")) == get_nodes_and_edges(
        read_weights(H, "weight")
    )
    eigenvalues, shuffled_eigenvalues = (
        ne.spectral_layout(graph, scale=None).report.eigenvalues for graph in (G, H)
    )
    assert eigenvalues == pytest.approx(shuffled_eigenvalues)
