"""PCA and LDA."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import laplacian_kernel

import nx_embed as ne
from tests.support.manifolds import is_equal_up_to_sign, stack_positions


def generate_rows(n, column_count):
    return (
        np.random.default_rng(0).normal(size=(n, column_count)) / np.arange(1, column_count + 1)
        + 0.1
    )


@pytest.mark.parametrize("shape", [(300, 5), (20, 3000), (400, 250), (1250, 1210)])
def test_pca_agrees_with_scikit_learn(shape):
    X = generate_rows(*shape)
    expected = PCA(3, svd_solver="arpack", random_state=0).fit_transform(X)
    for vectors in X, sparse.csr_array(X), X + 1e6:
        pos = ne.pca_layout(None, vectors=vectors, dim=3, scale=None)
        assert is_equal_up_to_sign(pos, expected)
        assert pos.report.eigenvalues == pytest.approx((expected**2).sum(axis=0))


@given(n=st.integers(1, 9), width=st.integers(1, 5), unit=st.sampled_from([1e-12, 1, 1e12]))
def test_pca_at_full_rank_keeps_distances(n, width, unit):
    X = generate_rows(n, width)
    Y = stack_positions(ne.pca_layout(vectors=X * unit, dim=6, scale=None))
    assert np.allclose(pdist(Y) / unit, pdist(X))
    assert not Y[:, min(width, n - 1) :].any()


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("kernel", "gamma"), [("rbf", 0.3), ("poly", 0.3), ("cosine", None)])
def test_kernel_pca_agrees_with_scikit_learn(kernel, gamma, store):
    X = generate_rows(600, 6)
    pos = ne.pca_layout(vectors=store(X), kernel=kernel, gamma=gamma, scale=None)
    assert is_equal_up_to_sign(pos, KernelPCA(2, kernel=kernel, gamma=gamma).fit_transform(X))


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_default_gamma_ignores_units(kernel):
    X = load_wine().data
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    expected = KernelPCA(2, kernel=kernel).fit_transform(X)
    for unit in 1e-12, 1e12:
        assert is_equal_up_to_sign(
            ne.pca_layout(vectors=X * unit, kernel=kernel, scale=None), expected
        )


def test_callable_kernel():
    X = generate_rows(50, 3)
    pos = ne.pca_layout(vectors=X, kernel=lambda A, B: laplacian_kernel(A, B), scale=None)
    expected = KernelPCA(2, kernel="precomputed").fit_transform(laplacian_kernel(X))
    assert is_equal_up_to_sign(pickle.loads(pickle.dumps(pos)), expected)
    with pytest.raises(ValueError, match="one row for each"):
        ne.pca_layout(vectors=X, kernel=lambda A, B: 1.0)


def test_the_graph_supplies_keys_and_is_never_split():
    G = nx.empty_graph("cab")
    frame = pd.DataFrame([[0, 0], [3, 0], [0, 4]], index=list("abc"))
    pos = ne.pca_layout(G, vectors=frame, scale=None, store_pos_as="xy")
    assert list(pos) == list("cab")
    assert np.allclose(pdist(stack_positions(pos)), [4, 5, 3])
    assert np.array_equal(G.nodes["a"]["xy"], pos["a"])


def test_duplicate_rows_get_the_same_position():
    Y = stack_positions(ne.pca_layout(vectors=np.repeat(generate_rows(6, 3), 5, axis=0))).reshape(
        6, 5, 2
    )
    assert np.ptp(Y, axis=1).max() < 1e-12
    for constant_rows in (
        np.full((7, 3), 0.1),
        np.full((3, 7), 0.1),
        sparse.csr_array(np.full((7, 3), 0.1)),
    ):
        assert not stack_positions(ne.pca_layout(vectors=constant_rows)).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vectors": [[1, 2], [3, np.nan]]}, "row 1, column 1"),
        ({"vectors": pd.DataFrame({"a": [1, 2]}, index=[7, 7])}, "7"),
        ({"vectors": np.zeros((200_000, 1)), "kernel": "rbf"}, "kernel=None"),
        ({"vectors": np.eye(2), "kernel": "gauss"}, "'rbf'"),
        ({"vectors": np.eye(2), "gamma": 1}, "gamma"),
    ],
)
def test_pca_errors(options, message):
    with pytest.raises(ValueError, match=message):
        ne.pca_layout(**options)


@pytest.mark.parametrize(
    ("X", "labels"),
    [
        load_wine(return_X_y=True),
        load_digits(return_X_y=True),
        (generate_rows(30, 80), np.arange(30) % 4),
    ],
)
def test_lda_agrees_with_scikit_learn(X, labels):
    expected = LinearDiscriminantAnalysis(n_components=2).fit_transform(X, labels)
    Y = stack_positions(ne.lda_layout(vectors=X, labels=labels, scale=None))
    assert is_equal_up_to_sign(Y / Y.std(), expected / expected.std())
    within_class_scatter = sum(
        Y[labels == c].var(axis=0) * (labels == c).sum() for c in set(labels)
    )
    assert within_class_scatter / (len(X) - len(set(labels))) == pytest.approx([1, 1])


def test_lda_labels_in_any_form_and_columns_in_any_unit():
    X, labels = load_wine(return_X_y=True)
    expected = stack_positions(ne.lda_layout(vectors=X, labels=labels, dim=3))
    assert not expected[:, 2].any()
    labels_by_node = {node: ("red", 2.5, (1, 2))[label] for node, label in enumerate(labels)}
    G = nx.empty_graph(len(X))
    nx.set_node_attributes(G, labels_by_node, "kind")
    for form in (
        "kind",
        labels_by_node,
        pd.Series(labels_by_node)[::-1],
        list(labels_by_node.values()),
    ):
        pos = ne.lda_layout(G, vectors=X * np.geomspace(1e-12, 1e12, 13), labels=form, dim=3)
        assert np.allclose(stack_positions(pos), expected)


def test_lda_uses_a_column_that_equals_the_label():
    labels = np.arange(60) % 2
    Y = stack_positions(
        ne.lda_layout(vectors=np.column_stack([generate_rows(60, 3), labels]), labels=labels)
    )
    assert abs(np.corrcoef(Y[:, 0], labels)[0, 1]) > 0.999


def test_lda_with_one_row_in_each_class():
    assert (
        pdist(stack_positions(ne.lda_layout(vectors=generate_rows(3, 4), labels=[0, 1, 2]))).min()
        > 0.1
    )


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "2 values for 3 nodes"),
        ([0, 0, 0], "one class"),
        (np.array([0, np.nan, 1]), "node 1 has no label"),
        (pd.Series([0, 1, None], dtype="Int64"), "node 2 has no label"),
        ({0: "a", 1: "b"}, "node 2 has no label"),
    ],
)
def test_lda_errors(labels, message):
    with pytest.raises(ValueError, match=message):
        ne.lda_layout(vectors=generate_rows(3, 2), labels=labels)


@pytest.mark.parametrize("shape", [(3000, 300), (300, 3000)])
def test_chunked_sparse_pca_agrees_with_lapack(shape):
    rows = sparse.random_array(shape, density=0.4, format="csr", rng=np.random.default_rng(0))
    rows = rows @ sparse.diags_array(1 / np.arange(1, shape[1] + 1))
    left, singular_values, _ = np.linalg.svd(
        rows.toarray() - rows.mean(axis=0), full_matrices=False
    )
    actual = stack_positions(ne.pca_layout(vectors=rows, dim=6, scale=None))
    assert np.allclose(np.abs(actual), np.abs(left * singular_values)[:, :6], atol=1e-6)


@pytest.mark.parametrize(
    ("table", "column"), [(pl.DataFrame, pl.Series), (xr.DataArray, xr.DataArray)]
)
def test_lda_reads_other_tables_as_arrays(table, column):
    X = np.random.default_rng(0).normal(size=(30, 4))
    y = np.arange(30) % 3
    expected = stack_positions(ne.lda_layout(vectors=X, labels=y))
    assert np.allclose(stack_positions(ne.lda_layout(vectors=table(X), labels=column(y))), expected)
