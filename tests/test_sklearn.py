import pickle
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import nx_embed as ne
from nx_embed.sklearn import GraphEmbedding
from tests.support.manifolds import compute_disparity, generate_swiss_roll

if TYPE_CHECKING:
    from collections.abc import Mapping


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "options",
    [
        *({"layout": layout} for layout in ("isomap", "spe", "lle", "pca", "lda")),
        *({"metric": metric} for metric in ("precomputed", "nan_euclidean")),
    ],
    ids=str,
)
def test_check_estimator(options):
    results = check_estimator(GraphEmbedding(**options), on_fail=None)
    assert len(results) > 40
    assert not [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix, lambda X: X + 1e7])
def test_transform_embeds_new_rows_on_the_swiss_roll(storage):
    X, ground_truth = generate_swiss_roll(1100)
    model = GraphEmbedding(ne.k_edge_connected_graph, ne.local_mds_layout, n_neighbors=8)
    train_embedding = model.fit_transform(storage(X[:1000]))
    embedding = model.transform(storage(X))
    assert np.array_equal(embedding[:1000], train_embedding)
    assert compute_disparity(ground_truth[1000:], embedding[1000:]) < 1e-3


def test_precomputed_distances_and_other_metrics():
    X, _ = generate_swiss_roll(300)
    D = cdist(X, X[:250], "cityblock")
    precomputed_embedding = (
        GraphEmbedding(layout="isomap", metric="precomputed").fit(D[:250]).transform(D)
    )
    model = GraphEmbedding(layout="isomap", metric="cityblock")
    assert np.allclose(precomputed_embedding, model.fit(X[:250]).transform(X))


def compute_log_sum_ratio(a, b):
    return abs(np.log(a[:20].sum() / b[:20].sum()))


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    "metric",
    [
        *("sqeuclidean", "cosine", "correlation", "chebyshev", "braycurtis", "canberra"),
        *(
            "seuclidean",
            "mahalanobis",
            "jensenshannon",
            "hamming",
            "dice",
            "yule",
            compute_log_sum_ratio,
        ),
    ],
)
def test_new_rows_are_placed_by_the_builders_metric(metric, storage):
    rng = np.random.default_rng(0)
    X = rng.random((130, 70)) * (rng.random((130, 70)) < 0.5) + np.eye(70)[0]
    X_train = X[:120]
    X_test = X[120:]
    metric_params = {"seuclidean": {"V": X_train.var(axis=0, ddof=1)}}
    metric_params["mahalanobis"] = {"VI": np.linalg.inv(np.cov(X_train.T))}
    metric_inputs = (X_test != 0, X_train != 0) if metric in ("dice", "yule") else (X_test, X_train)
    D = cdist(*metric_inputs, metric, **metric_params.get(metric, {}))
    neighbor_indices = np.argsort(D, kind="stable")[:, :10]
    weights = np.take_along_axis(D, neighbor_indices, 1)[:, :, None] ** -2
    model = GraphEmbedding(layout=nx.random_layout, metric=metric).fit(storage(X_train))
    expected = (weights * model.embedding_[neighbor_indices]).sum(axis=1) / weights.sum(axis=1)
    assert np.allclose(model.transform(storage(X_test)), expected)


def test_default_is_spe_and_transform_preserves_clusters():
    X, y = load_digits(return_X_y=True)
    model = GraphEmbedding().fit(X[::2])
    assert model.report_.method == "spe"
    assert np.array_equal(model.transform(X[::2]), model.embedding_)
    classifier = KNeighborsClassifier(10).fit(model.embedding_, y[::2])
    train_accuracy = (classifier.predict(None) == y[::2]).mean()
    assert classifier.score(model.transform(X[1::2]), y[1::2]) > max(train_accuracy - 0.02, 0.9)


def test_graph_attribute_is_built_lazily():
    X = generate_swiss_roll(90)[0]
    model = GraphEmbedding(n_neighbors=4)
    for rows in (X[:50], X):
        assert "embedding_" in model.fit(rows)._repr_html_()
        pickled = pickle.dumps(model)
        assert b"networkx" not in pickled
        for estimator in (model, pickle.loads(pickled)):
            assert nx.utils.graphs_equal(estimator.graph_, ne.knn_graph(rows, 4, connect=True))
            assert estimator.graph_ is estimator.graph_
    assert not hasattr(GraphEmbedding(), "graph_")


@pytest.mark.parametrize(
    ("n", "options", "approximate"),
    [
        (30, {}, False),
        (31, {}, True),
        (31, {"metric": "cityblock"}, False),
        (31, {"builder_params": {"approximate": False}}, False),
    ],
)
def test_row_count_selects_exact_or_approximate_search(n, options, approximate, monkeypatch):
    monkeypatch.setattr("nx_embed.sklearn._MAX_EXACT_ROW_COUNT", 30)
    model = GraphEmbedding(layout=nx.random_layout, **options).fit(np.eye(n))
    assert model.graph_.graph["nx_embed_approximate"] == approximate


def test_pca_projects():
    X = load_iris().data
    embedding = GraphEmbedding(layout="pca").fit(X[::2]).transform(X)
    assert compute_disparity(PCA(2).fit(X[::2]).transform(X), embedding) < 1e-12


def test_custom_builder_and_layout():
    model = GraphEmbedding(lambda rows: kneighbors_graph(rows, 1), nx.circular_layout)
    assert np.allclose(np.linalg.norm(model.fit_transform([[0], [1], [3], [7]]), axis=1), 1)
    assert list(model.graph_.edges(data="length")) == [(0, 1, 1), (1, 2, 2), (2, 3, 4)]


def test_grid_search_over_a_pipeline():
    X, y = load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), GraphEmbedding(), KNeighborsClassifier())
    grid = {
        "graphembedding__builder": ["knn", "k_mst"],
        "graphembedding__layout": ["isomap", "spe"],
    }
    search = GridSearchCV(pipeline.set_output(transform="pandas"), grid, cv=3, error_score="raise")
    assert search.fit(X, y).cv_results_["mean_test_score"].min() > 0.85
    assert list(search.best_estimator_[:2].transform(X)) == ["graphembedding0", "graphembedding1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "isomop"}, "'isomap'"),
        ({"builder": "nn"}, "'knn'"),
        ({"builder": "epsilon", "n_neighbors": 2}, "builder_params"),
        ({"layout": "pca", "metric": "cosine"}, "no metric"),
    ],
)
def test_errors_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        GraphEmbedding(**options).fit(np.eye(5))


def test_mutating_the_result_does_not_modify_the_model():
    X = load_iris().data
    model = GraphEmbedding()
    model.fit_transform(X)[:] = 0
    assert model.transform(X[:3]).all()


def test_a_layout_may_have_a_deferred_annotation():
    def compute_layout(G, dim) -> Mapping:
        return nx.circular_layout(G, dim=dim)

    assert GraphEmbedding(layout=compute_layout).fit_transform(np.eye(4)).shape == (4, 2)


@pytest.mark.parametrize(("layout", "min_accuracy"), [("spe", 0.93), ("isomap", 0.6)])
def test_a_sparse_neighbor_matrix_is_embedded_and_transformed(layout, min_accuracy):
    X, y = load_digits(return_X_y=True)
    model = GraphEmbedding(layout=layout, metric="precomputed")
    pipeline = make_pipeline(KNeighborsTransformer(n_neighbors=15), model)
    embedding = pipeline.fit_transform(X[::2])
    assert np.array_equal(pipeline.transform(X[::2]), embedding)
    classifier = KNeighborsClassifier().fit(embedding, y[::2])
    assert classifier.score(pipeline.transform(X[1::2]), y[1::2]) > min_accuracy
    assert min(degree for _, degree in model.graph_.degree) == 10


def test_a_row_without_stored_distances_cannot_be_transformed():
    distances = kneighbors_graph(load_iris().data, 3, mode="distance")
    model = GraphEmbedding(metric="precomputed").fit(distances)
    with pytest.raises(ValueError, match="row 0 of the sparse matrix stores no distance"):
        model.transform(sparse.csr_array((1, 150)))


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
@pytest.mark.parametrize("metric", ["cosine", "nan_euclidean"])
def test_empty_rows_and_missing_values_are_embedded(metric, storage):
    X, y = (array[:500] for array in load_digits(return_X_y=True))
    if metric == "nan_euclidean":
        X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    X[[3, 30]] = 0 if metric == "cosine" else np.nan
    model = GraphEmbedding(metric=metric).fit(storage(X))
    assert (KNeighborsClassifier().fit(model.embedding_, y).predict(None) == y).mean() > 0.9
    rows = np.arange(500) if metric == "cosine" else np.setdiff1d(np.arange(500), [3, 30])
    assert np.array_equal(model.transform(storage(X[rows])), model.embedding_[rows])


@pytest.mark.parametrize("layout", ["spe", "isomap"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
def test_repeated_rows_do_not_change_the_embedding(metric, layout):
    X = np.random.default_rng(0).normal(size=(40, 3))
    rows = np.tile(np.arange(40), 12)
    repeated = X[rows]
    if metric == "precomputed":
        repeated = cdist(repeated, repeated)
        X = cdist(X, X)
    model = GraphEmbedding(layout=layout, metric=metric, n_neighbors=8)
    assert np.allclose(model.fit_transform(repeated), model.fit_transform(X)[rows])


def test_fewer_distinct_rows_than_neighbors():
    embedding = GraphEmbedding(n_neighbors=10).fit_transform(np.tile([[0], [1], [5]], (20, 1)))
    assert len(np.unique(embedding, axis=0)) == 3
