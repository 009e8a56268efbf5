import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from sklearn.manifold import Isomap

import nx_embed as ne
from tests.support.manifolds import (
    build_knn_matrix,
    compute_disparity,
    embed_isometrically,
    generate_swiss_roll,
    is_equal_up_to_sign,
    stack_positions,
)


@pytest.mark.parametrize("n", [150, 500])
def test_isomap_agrees_with_scikit_learn(n):
    X, _ = generate_swiss_roll(n)
    pos = ne.isomap_layout(build_knn_matrix(X, 8), dim=3, scale=None)
    assert is_equal_up_to_sign(pos, Isomap(n_neighbors=8, n_components=3).fit_transform(X))
    assert pos.report.eigenvalues == pytest.approx((stack_positions(pos) ** 2).sum(axis=0))
    assert not pos.report.approximate


def test_landmarks_unfold_the_swiss_roll_at_true_scale():
    X, expected = generate_swiss_roll(2001)
    pos = ne.isomap_layout(build_knn_matrix(X, 12), scale=None)
    assert pos.report.approximate
    assert compute_disparity(expected, pos) < 0.001
    assert np.ptp(stack_positions(pos)[:, 0]) == pytest.approx(np.ptp(expected[:, 0]), rel=0.05)
    assert pos.report.eigenvalues[0] == pytest.approx(
        (stack_positions(pos)[:, 0] ** 2).sum(), rel=0.02
    )


def test_a_few_landmarks_recover_euclidean_distances_exactly():
    X = np.random.default_rng(0).normal(size=(40, 2))
    pos = ne.isomap_layout(cdist(X, X), landmarks=4, scale=None)
    assert np.allclose(pdist(stack_positions(pos)), pdist(X))


def test_paths_that_are_not_euclidean_give_zero_axes():
    pos = ne.isomap_layout(nx.complete_bipartite_graph(2, 3), dim=5, scale=None)
    assert pos.report.eigenvalues[-1] < 0
    assert stack_positions(pos).any(axis=0).tolist() == [True, True, True, False, False]


def test_exact_isomap_rejects_a_graph_above_the_size_limit():
    path = sparse.eye_array(200_000, k=1, format="csr")
    with pytest.raises(ValueError, match=r'200,000.*landmarks="auto"'):
        ne.isomap_layout(path, landmarks=None)


@pytest.mark.parametrize("landmarks", [2, "all", 2.5])
def test_invalid_landmarks(landmarks):
    with pytest.raises((TypeError, ValueError), match="landmarks"):
        ne.isomap_layout(nx.path_graph(9), landmarks=landmarks)


@given(n=st.integers(1, 12), dim=st.integers(1, 4), seed=st.integers(0, 999))
def test_mds_recovers_points_including_duplicates(n, dim, seed):
    X = np.random.default_rng(seed).integers(3, size=(n, dim))
    pos = ne.mds_layout(cdist(X, X), dim=dim, scale=None)
    assert np.allclose(pdist(stack_positions(pos)), pdist(X), atol=1e-7)


def test_mds_agrees_with_scikit_learn():
    reference_module = pytest.importorskip("sklearn.manifold._classical_mds")
    X = np.random.default_rng(0).normal(size=(300, 5)) * [5, 4, 3, 2, 1]
    D = cdist(X, X, "cityblock")
    before = D.copy()
    expected = reference_module.ClassicalMDS(metric="precomputed").fit_transform(D)
    assert is_equal_up_to_sign(ne.mds_layout(D, scale=None), expected)
    assert np.array_equal(D, before)


TRIANGLE = np.array([[0, 3, 4], [3, 0, 5], [4, 5, 0]])


@pytest.mark.parametrize(
    "given",
    [
        TRIANGLE,
        np.triu(TRIANGLE),
        np.tril(TRIANGLE),
        np.where(np.tril(TRIANGLE), TRIANGLE, np.nan),
        sparse.csr_array(TRIANGLE),
        pd.DataFrame(TRIANGLE, index=list("abc"), columns=list("abc")),
        nx.from_numpy_array(TRIANGLE, edge_attr="length"),
    ],
)
def test_mds_takes_any_storage(given):
    assert np.allclose(pdist(stack_positions(ne.mds_layout(given, scale=None))), [3, 4, 5])


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_mds_gives_duplicate_rows_one_position_in_any_unit(unit):
    unique_points = np.random.default_rng(0).normal(size=(6, 2))
    X = np.repeat(unique_points, 5, axis=0)
    pos = ne.mds_layout(cdist(X, X) * unit)
    assert compute_disparity(X, pos) < 1e-20


def test_mds_errors_name_the_cause():
    with pytest.raises(nx.NetworkXError, match=r"\(0, 2\).*isomap_layout"):
        ne.mds_layout(nx.path_graph(3))
    with pytest.raises(nx.NetworkXError, match=r"\(1, 2\).*stress_layout"):
        ne.mds_layout(np.where(TRIANGLE == 5, np.nan, TRIANGLE))
    with pytest.raises(ValueError, match=r"edge \(0, 2\) is -4"):
        ne.mds_layout(np.where(TRIANGLE == 4, -4, TRIANGLE))
    with pytest.raises(ValueError, match='length="weight"'):
        ne.mds_layout(nx.from_numpy_array(TRIANGLE))
    assert ne.mds_layout(nx.Graph()) == ne.mds_layout(np.zeros((0, 0))) == {}


DISTANCE_PRESERVING_LAYOUTS = {
    "mds": lambda X: ne.mds_layout(cdist(X, X)),
    "isomap": lambda X: ne.isomap_layout(cdist(X, X)),
    "stress": lambda X: ne.stress_layout(cdist(X, X)),
    "pca": lambda X: ne.pca_layout(vectors=X),
    "wide pca": lambda X: ne.pca_layout(vectors=embed_isometrically(X, 400)),
    "kernel pca": lambda X: ne.pca_layout(vectors=X, kernel=np.inner),
}


@pytest.mark.parametrize("n", [30, 300])
@pytest.mark.parametrize("method", DISTANCE_PRESERVING_LAYOUTS)
def test_low_variance_axis_is_preserved_and_zero_variance_axis_stays_zero(method, n):
    X = np.random.default_rng(0).random((n, 2)) * [1e6, 1]
    minor_axis = PCA(2, svd_solver="full").fit_transform(X)[:, 1]
    assert (
        abs(
            np.corrcoef(stack_positions(DISTANCE_PRESERVING_LAYOUTS[method](X))[:, 1], minor_axis)[
                0, 1
            ]
        )
        > 0.99
    )
    assert (
        np.abs(stack_positions(DISTANCE_PRESERVING_LAYOUTS[method](X * [1, 0]))[:, 1]).max() < 1e-12
    )


@pytest.mark.parametrize("method", ["isomap", "lle"])
def test_twins_in_a_large_graph_are_separated(method):
    G = nx.convert_node_labels_to_integers(nx.grid_2d_graph(25, 18))
    G.add_edges_from((node, (node, twin)) for node in (0, 17, 200) for twin in range(3))
    assert pdist(stack_positions(getattr(ne, f"{method}_layout")(G))[-9:]).min() > 1e-6
