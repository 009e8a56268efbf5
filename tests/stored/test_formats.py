"""The files that each release stored still open, extend, grow and transform."""

import json
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import nx_embed as ne
from tests.stored import write_format_2
from tests.stored.write_format_1 import BUILDERS, STORED_COUNT, create_sheet

X = create_sheet()
STORED_ROWS = X[:STORED_COUNT]
NEW_ROWS = X[STORED_COUNT:]
FORMAT_2 = write_format_2.OUTPUT_DIRECTORY
LAYOUTS = ["spe", "spe_sdp", "spectral", "spectral_default", "eigenmap", "isomap", "stress", "mds"]
WITH_VECTORS = ["lle", "local_mds", "pca", "pca_rbf", "lda"]
READERS = {
    "graphml": lambda path: nx.read_graphml(path, node_type=int),
    "gml": lambda path: nx.read_gml(path, destringizer=None, label="id"),
    "json": lambda path: nx.node_link_graph(json.loads(path.read_text())),
}


@pytest.fixture(params=["format_1", "format_2"])
def directory(request):
    return Path(__file__).parent / request.param


def load_pickle(directory, name):
    return pickle.loads((directory / f"{name}.pickle").read_bytes())


def assert_add_points_matches_rebuild(H, name):
    ne.add_points(H, STORED_ROWS, NEW_ROWS)
    assert nx.utils.edges_equal(H.edges, BUILDERS[name](X).edges)


def assert_new_leaf_is_near_parent(pos, expected_positions):
    G = write_format_2.create_graph()
    parent = list(G)[16]
    G.add_node("new", club=G.nodes[parent]["club"])
    G.add_edge("new", parent, weight=5)
    extended = ne.extend_layout(G, pos)
    for node, expected in expected_positions.items():
        assert np.array_equal(extended[node], expected)
    distances = {node: np.linalg.norm(extended[node] - extended["new"]) for node in G}
    assert parent in sorted(expected_positions, key=distances.get)[:3]


@pytest.mark.parametrize("name", [*LAYOUTS, *WITH_VECTORS, "tetrahedral", "mvu", "mve"])
def test_a_layout_opens_and_extends(directory, name):
    pos = load_pickle(directory, "layouts")[name]
    assert name.startswith(pos.report.method)
    assert pos.report.method in repr(pos.report)
    G = cdist(X, X) if name == "mds" else ne.knn_graph(X, 6)
    extended = ne.extend_layout(G, pos, vectors=X if name in WITH_VECTORS else None)
    points = np.array([extended[row] for row in range(len(X))])
    assert np.array_equal(points[:STORED_COUNT], list(pos.values()))
    # Each new point is drawn nearer to its nearest stored point than to most others.
    distances = cdist(points[STORED_COUNT:], points[:STORED_COUNT])
    nearest = cdist(NEW_ROWS, STORED_ROWS).argmin(axis=1)
    assert (distances[np.arange(len(distances)), nearest] < np.median(distances, axis=1)).all()


@pytest.mark.parametrize("name", BUILDERS)
def test_a_pickled_graph_grows(directory, name):
    assert_add_points_matches_rebuild(load_pickle(directory, "graphs")[name], name)


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("name", ["knn_mutual", "epsilon", "k_mst"])
def test_a_graph_file_grows(directory, name, suffix):
    assert_add_points_matches_rebuild(READERS[suffix](directory / f"{name}.{suffix}"), name)


@pytest.mark.parametrize("name", ["default", "spe", "cosine", "pca", "functions"])
def test_a_fitted_model_transforms(directory, name):
    model, expected = load_pickle(directory, "models")[name]
    width = np.ptp(model.embedding_)
    assert np.allclose(model.transform(STORED_ROWS), model.embedding_, atol=1e-6 * width)
    assert np.allclose(model.transform(NEW_ROWS), expected, atol=1e-6 * width)
    assert name == "pca" or len(model.graph_) == STORED_COUNT


def test_pickled_functions_resolve_to_the_public_functions(directory):
    functions = load_pickle(directory, "functions")
    assert all(function is getattr(ne, name) for name, function in functions.items())


@pytest.mark.parametrize("name", ["weighted", "grouped", "pinned", "sequence", "features"])
def test_an_spe_layout_opens_and_extends(name):
    pos = load_pickle(FORMAT_2, "spe_layouts")[name]
    assert pos.report.attribute == "weight"
    assert pos.report.recall == pytest.approx(
        ne.neighbor_recall(write_format_2.create_graph(), pos)
    )
    assert 0 < pos.report.strong_recall <= 1
    assert_new_leaf_is_near_parent(pos, pos)


@pytest.mark.parametrize("name", ["weighted", "features"])
def test_a_layout_csv_opens_and_extends(name):
    frame = pd.read_csv(FORMAT_2 / f"{name}.csv")
    assert_new_leaf_is_near_parent(frame, load_pickle(FORMAT_2, "spe_layouts")[name])


def test_an_approximate_graph_grows():
    H = load_pickle(FORMAT_2, "approximate_graph")
    rows = write_format_2.create_gaussian_rows()
    stored_count = write_format_2.APPROXIMATE_ROW_COUNT
    ne.add_points(H, rows[:stored_count], rows[stored_count:])
    nearest = cdist(rows, rows).argsort(axis=1)[:, 1:5]
    assert len(H) == len(rows)
    assert all(set(nearest[row]) <= set(H[row]) for row in range(stored_count, len(rows)))
