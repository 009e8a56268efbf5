import inspect
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import nx_embed as ne
from tests.support.manifolds import compute_disparity, generate_swiss_roll, stack_positions
from tests.support.strategies import draw_graph

FAST_METHODS = [
    "spe",
    "spectral",
    "eigenmap",
    "isomap",
    "stress",
    "lle",
    "local_mds",
    "tetrahedral",
]


def compute_layout(method, G, **options):
    return getattr(ne, f"{method}_layout")(G, **options)


def assert_extends(pos, old, G):
    assert list(pos) == list(G)
    assert np.isfinite(stack_positions(pos)).all()
    assert all(np.array_equal(pos[node], old[node]) for node in old if node in G)


@pytest.mark.parametrize("method", [*FAST_METHODS, "mvu", "mve", "spe_sdp", "dict"])
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_node_appended_to_a_path_continues_its_direction(method, dim):
    line = {node: [node, 0, 0][:dim] for node in range(6)}
    old = line if method == "dict" else compute_layout(method, nx.path_graph(6), dim=dim)
    pos = ne.extend_layout(G := nx.path_graph(7), old)
    assert_extends(pos, old, G)
    assert np.dot(pos[6] - pos[5], pos[5] - pos[4]) > 0
    assert pos.report.method == method.replace("dict", "spe")
    assert pos.report.approximate


@pytest.mark.filterwarnings("ignore::nx_embed.ConvergenceWarning")
@pytest.mark.parametrize("method", FAST_METHODS)
@given(G=draw_graph(), data=st.data())
def test_layout_of_any_subgraph_can_be_extended(method, G, data):
    existing_nodes = data.draw(st.lists(st.sampled_from(list(G)), min_size=1, unique=True))
    old = compute_layout(method, G.subgraph(existing_nodes), dim=data.draw(st.integers(1, 3)))
    pos = ne.extend_layout(G, old)
    assert_extends(pos, old, G)
    assert np.abs(stack_positions(pos)).max() < 100
    assert np.array_equal(
        stack_positions(pos), stack_positions(ne.extend_layout(G, pickle.loads(pickle.dumps(old))))
    )


@pytest.mark.parametrize("arrival", ["scattered", "at one end"])
@pytest.mark.parametrize("method", ["isomap", "stress", "local_mds", "tetrahedral"])
def test_streamed_swiss_roll_matches_the_full_layout(method, arrival):
    X, intrinsic_coordinates = generate_swiss_roll(1200)
    X = X if arrival == "scattered" else X[np.argsort(intrinsic_coordinates[:, 0])]
    accepts_vectors = "vectors" in inspect.signature(getattr(ne, f"{method}_layout")).parameters

    def get_vector_options(n):
        return {"vectors": X[:n]} if accepts_vectors else {}

    H = ne.knn_graph(X[:1140], 8)
    pos = compute_layout(method, H, scale=5, center=(40, -3), **get_vector_options(1140))
    for n in 1140, 1160, 1180:
        ne.add_points(H, X[:n], X[n : n + 20])
        pos = ne.extend_layout(H, pos, **get_vector_options(n + 20))
    expected = stack_positions(
        ne.align_layout(compute_layout(method, H, **get_vector_options(1200)), pos)
    )
    errors = np.linalg.norm(stack_positions(pos) - expected, axis=1)[1140:]
    assert errors.mean() < 0.01 * pdist(expected).max()


@pytest.mark.parametrize(
    ("method", "options"),
    [("lle", {}), ("eigenmap", {}), ("stress", {"weighting": "sammon"})]
    + [("spectral", {"matrix": name}) for name in ("normalized", "laplacian", "adjacency")],
)
def test_removed_node_is_restored_to_its_position(method, options):
    H = ne.knn_graph(np.random.default_rng(0).random((300, 2)) * (1.6, 1), 10)
    expected = ne.align_layout(
        compute_layout(method, H, **options), {0: (5, 5), 1: (7, 4), 2: (6, 9)}
    )
    old = expected.copy()
    for node in 10, 20, 30:
        del old[node]
    pos = ne.extend_layout(H, old)
    assert (
        np.abs(stack_positions(pos) - stack_positions(expected)).max()
        < 0.02 * np.ptp(stack_positions(expected), axis=0).max()
    )


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("width", [4, 90])
@pytest.mark.parametrize("kernel", ["linear", "cosine", "rbf", "poly"])
def test_pca_projects_as_scikit_learn_does(kernel, width, storage):
    X = np.random.default_rng(0).normal(size=(60, width)) * np.linspace(2, 1, width) + 1
    gamma = {"gamma": 0.3 / width} if kernel in ("rbf", "poly") else {}
    pos = ne.pca_layout(vectors=storage(X[:40]), kernel=kernel, **gamma)
    for n in 50, 60:
        pos = ne.extend_layout(None, pos, vectors=storage(X[:n]))
    assert (
        compute_disparity(KernelPCA(2, kernel=kernel, **gamma).fit(X[:40]).transform(X), pos)
        < 1e-10
    )


def test_lda_mds_and_a_callable_kernel_project_exactly():
    X = np.random.default_rng(0).normal(size=(60, 5)) * [5, 4, 1, 1, 1]
    X[55] = X[3]
    y = np.arange(45) % 3
    expected = PCA(2).fit(X[:45]).transform(X)
    pos = ne.extend_layout(None, ne.lda_layout(vectors=X[:45], labels=y), vectors=X)
    assert compute_disparity(LinearDiscriminantAnalysis().fit(X[:45], y).transform(X), pos) < 1e-12
    D = cdist(X, X)
    assert compute_disparity(expected, ne.extend_layout(D, ne.mds_layout(D[:45, :45]))) < 1e-12
    old = ne.pca_layout(vectors=X[:45], kernel=np.inner)
    assert (
        compute_disparity(expected, ne.extend_layout(None, old, vectors=X, kernel=np.inner)) < 1e-12
    )
    with pytest.raises(ValueError, match="kernel must be a callable"):
        ne.extend_layout(None, old, vectors=X)
    with pytest.raises(nx.NetworkXError, match="every pair"):
        ne.extend_layout(nx.path_graph(4), ne.mds_layout(nx.complete_graph(3)))


def test_new_nodes_keep_most_of_their_recall():
    G = nx.convert_node_labels_to_integers(nx.les_miserables_graph())
    new_nodes = range(3, 77, 8)

    def compute_recall(pos):
        ranks = np.argsort(cdist(stack_positions(pos), stack_positions(pos)), axis=1)
        return np.mean([np.isin(ranks[v, 1 : 1 + len(G[v])], list(G[v])).mean() for v in new_nodes])

    pos = ne.extend_layout(G, ne.spe_layout(G.subgraph(set(G) - set(new_nodes))))
    assert compute_recall(pos) > 0.8 * compute_recall(ne.spe_layout(G))
    assert pos.report.recall == ne.neighbor_recall(G, pos)


@pytest.mark.parametrize("method", ["spe", "spectral", "isomap", "stress"])
def test_many_new_leaves_do_not_overlap(method):
    G = nx.grid_2d_graph(12, 12)
    old = compute_layout(method, G)
    G.add_edges_from(((5, 5), leaf) for leaf in range(100))
    assert pdist(stack_positions(ne.extend_layout(G, old))[144:]).min() > 0.005


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
@pytest.mark.parametrize("method", ["isomap", "stress", "local_mds"])
def test_lengths_keep_their_attribute_and_scale(method, unit):
    G = nx.Graph()
    G.add_weighted_edges_from([(0, 1, 3 * unit), (1, 2, 4 * unit), (0, 2, 5 * unit)], "km")
    old = compute_layout(method, G, length="km", scale=None)
    new_edges = [
        (2, 3, 3 * unit),
        (0, 3, 4 * unit),
        (1, 3, 5 * unit),
        (1, 4, 0),
        ("a", "b", 7 * unit),
    ]
    G.add_weighted_edges_from(new_edges, "km")
    pos = ne.extend_layout(G, old, store_pos_as="pos")
    for u, v, km in G.edges(data="km"):
        assert np.linalg.norm(pos[u] - pos[v]) == pytest.approx(km, rel=1e-3, abs=0)
    assert np.array_equal(G.nodes["a"]["pos"], pos["a"])


def test_new_components_are_separated_and_removed_nodes_are_dropped():
    old = ne.spe_layout(nx.cycle_graph(5)) | {"gone": np.ones(2)}
    G = nx.disjoint_union_all([nx.cycle_graph(5)] * 3 + [nx.empty_graph(2)])
    pos = ne.extend_layout(G, old)
    assert_extends(pos, old, G)
    assert ne.is_structure_preserving(G, pos)
    assert np.ptp([np.linalg.norm(pos[u] - pos[v]) for u, v in G.edges]) < 0.01


def test_matrix_and_empty_inputs():
    G = nx.karate_club_graph()
    old = ne.spectral_layout(G.subgraph(range(30)))
    matrix_pos = ne.extend_layout(nx.to_scipy_sparse_array(G), old)
    assert np.array_equal(stack_positions(matrix_pos), stack_positions(ne.extend_layout(G, old)))
    assert ne.extend_layout(nx.Graph(), old) == {}
    assert ne.extend_layout(G, {}).report.recall > 0.6
    assert not ne.extend_layout(G, ne.spectral_layout(G)).report.approximate


def test_errors_name_the_cause():
    G = nx.path_graph(4)
    X = np.eye(4)
    with pytest.raises(ValueError, match="no key of pos"):
        ne.extend_layout(G, {"a": (0, 0)})
    with pytest.raises(ValueError, match="node 1"):
        ne.extend_layout(G, {0: (0, 0), 1: (np.nan, 0)})
    with pytest.raises(TypeError, match="dict"):
        ne.extend_layout(G, G)
    with pytest.raises(ValueError, match="takes no vectors"):
        ne.extend_layout(G, ne.spectral_layout(nx.path_graph(3)), vectors=X)
    with pytest.raises(ValueError, match="needs vectors"):
        ne.extend_layout(G, ne.pca_layout(vectors=X[:3]))
    with pytest.raises(ValueError, match="cannot be extended"):
        ne.extend_layout(G, ne.graph_space_layout([G, G]))


def test_a_stream_may_start_from_one_point():
    X = np.array([[0.0], [2], [5], [9]])
    H = ne.k_mst_graph(X, 1)
    pos = ne.isomap_layout(H.subgraph([0]), scale=None)
    for n in 2, 3, 4:
        pos = ne.extend_layout(H.subgraph(range(n)), pos)
    assert np.allclose(pdist(stack_positions(pos)), pdist(X))


@pytest.mark.parametrize("side", [6, 12])
@pytest.mark.parametrize(
    ("weighting", "power"), [("uniform", 0), ("sammon", 1), ("kamada_kawai", 2)]
)
def test_new_nodes_minimize_stress_with_the_requested_weighting(weighting, power, side):
    G = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
    old = ne.stress_layout(G, weighting=weighting, scale=None)
    G.add_edge("new", side + 2)
    pos = ne.extend_layout(G, old)
    path_lengths = np.array([nx.shortest_path_length(G, "new", node) for node in old])

    def compute_stress(position):
        return (
            (cdist([position], stack_positions(old))[0] - path_lengths) ** 2 / path_lengths**power
        ).sum()

    assert np.linalg.norm(minimize(compute_stress, pos["new"]).x - pos["new"]) < 0.05


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("eigenmap", {"bandwidth": 0.2}),
        ("spectral", {"matrix": "adjacency"}),
        ("mvu", {"isometric": True}),
        ("stress", {"geodesic": False}),
        ("isomap", {"landmarks": 4}),
    ],
)
@pytest.mark.filterwarnings("ignore::nx_embed.ConvergenceWarning")
def test_a_new_component_is_laid_out_under_the_old_options(method, options):
    H = ne.knn_graph(np.random.default_rng(0).random((30, 3)), 4)
    pos = ne.extend_layout(nx.disjoint_union(H, H), compute_layout(method, H, **options))
    old, new = (pdist(half) / pdist(half).mean() for half in np.split(stack_positions(pos), 2))
    default = pdist(stack_positions(compute_layout(method, H)))
    assert np.abs(new - old).max() < 0.2 * np.abs(default / default.mean() - old).max()


@pytest.mark.parametrize("method", ["isomap", "stress", "local_mds"])
def test_new_component_uses_the_scale_of_the_existing_layout(method):
    pos = ne.extend_layout(
        nx.Graph([(0, 1), (2, 3)]), compute_layout(method, nx.path_graph(2), scale=50)
    )
    assert np.linalg.norm(pos[2] - pos[3]) == pytest.approx(100)


def test_few_new_nodes_minimize_their_joint_stress():
    G = nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 12))
    old = ne.stress_layout(G, scale=None)
    G.add_edges_from([(14, 144), (14, 145), (145, 146)])
    path_lengths = squareform(nx.floyd_warshall_numpy(G))
    actual = stack_positions(ne.extend_layout(G, old))[144:]

    def compute_stress(positions):
        return (
            (pdist(np.vstack([stack_positions(old), positions.reshape(3, 2)])) / path_lengths - 1)
            ** 2
        ).sum()

    assert np.abs(minimize(compute_stress, actual.ravel()).x - actual.ravel()).max() < 0.05


@pytest.mark.parametrize("method", ["local_mds", "tetrahedral"])
def test_vectors_set_the_unit_where_edges_have_no_lengths(method):
    X = np.random.default_rng(0).random((60, 2)) * 1000
    X[40:] += 5000
    G = nx.empty_graph(60)
    G.add_edges_from(ne.knn_graph(X, 8).edges)
    old = compute_layout(method, G.subgraph(range(32)), vectors=X[:32], scale=None)
    extended_points = stack_positions(ne.extend_layout(G, old, vectors=X))
    for rows in slice(40), slice(40, 60):
        assert pdist(extended_points[rows]) == pytest.approx(pdist(X[rows]), rel=1e-3)


def test_integer_keys_of_pos_match_text_nodes():
    old = ne.spe_layout(nx.path_graph(5))
    pos = ne.extend_layout(nx.relabel_nodes(nx.path_graph(6), str), old)
    assert all(np.array_equal(pos[str(node)], old[node]) for node in old)
