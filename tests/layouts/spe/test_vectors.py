"""The default drawing of vectors keeps clusters separated and manifolds connected."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn.cluster import HDBSCAN
from sklearn.datasets import make_blobs, make_swiss_roll
from sklearn.metrics import adjusted_rand_score

from nx_embed.layouts.spe.drawing.config import CLUSTER_CONFIG
from nx_embed.sklearn import _MAX_EXACT_ROW_COUNT, GraphEmbedding
from tests.benchmarks.vector_data import render_rotating_objects


def measure_largest_gap(Y):
    """Return the longest minimum spanning tree edge, as a fraction of the drawing's width."""
    return minimum_spanning_tree(cdist(Y, Y)).max() / np.ptp(Y, axis=0).max()


def test_clusters_are_separated_and_their_hierarchy_is_preserved():
    rng = np.random.default_rng(0)
    centers = (8 * rng.normal(size=(3, 1, 20)) + 2 * rng.normal(size=(3, 3, 20))).reshape(9, 20)
    labels = rng.integers(9, size=600)
    Y = GraphEmbedding().fit_transform(centers[labels] + rng.normal(size=(600, 20)))
    embedded_centers = np.array([Y[labels == label].mean(axis=0) for label in range(9)])
    assert (cdist(Y, embedded_centers).argmin(axis=1) == labels).all()
    assert (
        cdist(embedded_centers, embedded_centers).argsort(axis=1)[:, :3] // 3
        == np.arange(9)[:, None] // 3
    ).all()


@pytest.mark.parametrize("columns", [2, 3])
def test_uniform_data_has_no_large_gap(columns):
    X = np.random.default_rng(0).random((2000, columns))
    assert measure_largest_gap(GraphEmbedding().fit_transform(X)) < 0.05


def test_a_swiss_roll_is_unrolled():
    X, angle = make_swiss_roll(1500, random_state=1)
    unrolled = np.column_stack([angle**2 / 2, X[:, 1]])
    assert np.corrcoef(pdist(unrolled), pdist(GraphEmbedding().fit_transform(X)))[0, 1] > 0.98


def test_a_closed_curve_is_drawn_as_a_circle():
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)[:, None] * [1, 2, 3]
    Y = GraphEmbedding().fit_transform(
        np.hstack([np.cos(angles), np.sin(angles)]) / [1, 2, 3, 1, 2, 3]
    )
    radii = np.linalg.norm(Y - Y.mean(axis=0), axis=1)
    assert radii.min() > 0.7 * radii.max()


def generate_clusters(n, seed):
    """Return rows in six clusters, each of intrinsic dimension 5, and their labels."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(6, size=n)
    offsets = np.einsum("ij,ijk->ik", rng.normal(size=(n, 5)), rng.normal(size=(6, 5, 30))[labels])
    return 2 * rng.normal(size=(6, 30))[labels] + offsets, labels


def measure_recall(X, Y):
    """Return the fraction of each row's ten nearest rows that are among its ten nearest points."""
    expected, actual = (cdist(Z, Z).argsort(axis=1)[:, 1:11] for Z in (X, Y))
    return (expected[:, :, None] == actual[:, None]).any(axis=2).mean()


def add_one_far_cell(X):
    return np.vstack([X, X[0] + 99999 * np.eye(X.shape[1])[1]])


CHANGES = {
    "far_cell": add_one_far_cell,
    "very_far_row": lambda X: np.vstack([X, X[0] + 1e15]),
    "nearby_outlier": lambda X: np.vstack([X, X.mean(axis=0) + 6 * X.std(axis=0)]),
    "opposite_outliers": lambda X: np.vstack([X, X[:4] * [[1e2], [-1e3], [1e5], [-1e7]]]),
    "small_far_group": lambda X: np.vstack([X, X[:5] + 1e4]),
    "large_far_group": lambda X: np.vstack([X, X[:25] + 1e4]),
    "one_repeated_row": lambda X: np.vstack([X, X[[0] * len(X)]]),
    "all_rows_repeated": lambda X: np.tile(X, (15, 1)),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize("kind", ["clusters", "swiss_roll"])
def test_added_rows_do_not_degrade_the_others(kind, change):
    X = (
        generate_clusters(500, 0)[0]
        if kind == "clusters"
        else make_swiss_roll(900, random_state=0)[0]
    )
    Y = GraphEmbedding().fit_transform(change(X))
    assert (
        measure_recall(X, Y[: len(X)]) > measure_recall(X, GraphEmbedding().fit_transform(X)) - 0.15
    )
    assert np.ptp(Y[: len(X)], axis=0).max() > 0.6 * np.ptp(Y, axis=0).max()


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_an_outlier_or_an_empty_row_is_at_the_boundary(metric, dim):
    X = np.abs(generate_clusters(300, 1)[0])
    X = add_one_far_cell(X) if metric == "euclidean" else np.vstack([X, 0 * X[0]])
    Y = GraphEmbedding(n_components=dim, metric=metric).fit_transform(X)
    convex_weights = linprog(np.zeros(300), A_eq=np.c_[Y[:-1], np.ones(300)].T, b_eq=[*Y[-1], 1])
    assert not convex_weights.success


def test_a_wide_gap_between_two_halves_shrinks_neither():
    X, labels = generate_clusters(600, 2)
    X[labels < 3] += 1e7
    Y = GraphEmbedding().fit_transform(X)
    for half in labels < 3, labels >= 3:
        assert np.ptp(Y[half], axis=0).max() > 0.15 * np.ptp(Y, axis=0).max()
    assert measure_recall(X, Y) > 0.5


@pytest.mark.parametrize("n", [500, 3000, 6000])
def test_repeated_ordinal_rows_keep_their_distances(n):
    X = np.random.default_rng(n).integers(1, 6, (n, 3))
    Y = GraphEmbedding().fit_transform(X)
    assert spearmanr(pdist(X[:1000]), pdist(Y[:1000])).statistic > 0.79


@pytest.mark.parametrize(
    "threshold", sorted({10, 384, _MAX_EXACT_ROW_COUNT, *CLUSTER_CONFIG.budget_node_counts[:3]})
)
def test_crossing_a_size_threshold_keeps_the_recall(threshold):
    X = generate_clusters(threshold + 1, 3)[0]
    below, above = (GraphEmbedding().fit(rows).report_.recall for rows in (X[:-1], X))
    assert abs(below - above) < 0.15


def test_separate_clusters_do_not_collapse_to_dots():
    X, labels = make_blobs(900, 20, centers=12, random_state=0)
    Y = GraphEmbedding().fit_transform(X)
    assert np.ptp(Y[labels == 0], axis=0).max() > 0.05 * np.ptp(Y, axis=0).max()


def test_images_of_rotating_objects_are_separated_by_gaps():
    """Their local dimension is low, and their neighbors touch, but they form no manifold."""
    X, labels = render_rotating_objects(5, object_count=12, view_count=48, side=16)
    clusters = HDBSCAN(10, copy=True).fit_predict(GraphEmbedding().fit_transform(X))
    assert adjusted_rand_score(labels, clusters) > 0.45
