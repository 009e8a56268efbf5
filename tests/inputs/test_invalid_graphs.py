import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nx_embed as ne


@pytest.mark.parametrize("graph_type", [nx.Graph, nx.MultiDiGraph])
@pytest.mark.parametrize("options", [{}, {"dtype_backend": "numpy_nullable"}])
@pytest.mark.parametrize("rows", ["a,b\nb,", "a,b\n,b", "a,b\n,", "1,2\n2,", "1,2\n,"])
def test_a_blank_endpoint_raises(rows, options, graph_type):
    table = pd.read_csv(io.StringIO(f"source,target\n{rows}\n"), **options)
    with pytest.raises(ValueError, match="ends at NaN"):
        ne.spectral_layout(nx.from_pandas_edgelist(table, create_using=graph_type))


@pytest.mark.parametrize("node", [pd.NaT, np.float32("nan"), np.datetime64("NaT", "s")])
def test_every_missing_value_is_a_blank_endpoint(node):
    with pytest.raises(ValueError, match="ends at NaN"):
        ne.spectral_layout(nx.Graph([("a", node)]))


def test_another_librarys_graph_is_named_with_its_conversion():
    base = type("Graph", (), {"__module__": "igraph.graph"})
    with pytest.raises(TypeError, match=r"not igraph\.Graph; convert it with G\.to_networkx\(\)"):
        ne.spe_layout(base())
    with pytest.raises(TypeError, match=r"not app\.Network; convert it with G\.to_networkx\(\)"):
        ne.mds_layout(type("Network", (base,), {"__module__": "app"})())
    with pytest.raises(TypeError, match=r"not dict; convert it with nx\.Graph\(G\)"):
        ne.spe_layout({0: [1]})


def test_shuffled_vectors_are_detected_for_a_matrix_of_lengths():
    rng = np.random.default_rng(0)
    X = rng.random((80, 2))
    lengths = nx.to_scipy_sparse_array(ne.knn_graph(X, 6), weight="length")
    assert len(ne.lle_layout(lengths, vectors=X)) == 80
    with pytest.raises(ValueError, match="in another order"):
        ne.lle_layout(lengths, vectors=rng.permutation(X))


def test_names_split_by_a_space_after_each_comma_raise():
    G = nx.parse_edgelist(["a, b", "b, c", "c, a"], delimiter=",")
    with pytest.raises(ValueError, match="'b' and ' b' are two nodes"):
        ne.spectral_layout(G)
    assert len(ne.spectral_layout(nx.relabel_nodes(G, str.strip))) == 3
    tokens = nx.path_graph(["the", " cat", " saw", " the", " dog"])
    assert len(ne.spectral_layout(tokens)) == 5
