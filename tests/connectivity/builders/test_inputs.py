import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import pairwise_distances

import nx_embed as ne
from tests.support import builder_oracles as oracles

BUILDERS = [
    ne.knn_graph,
    ne.epsilon_graph,
    ne.b_matching_graph,
    ne.k_mst_graph,
    ne.min_k_spanning_trees_graph,
    ne.k_edge_connected_graph,
    ne.k_vertex_connected_graph,
]
PARAMETRIZE_BUILDERS = pytest.mark.parametrize("builder", BUILDERS, ids=lambda f: f.__name__)
X = np.random.default_rng(0).normal(size=(40, 3))
COUNTS = np.random.default_rng(1).poisson(0.4, size=(90, 70))


def get_lengths(H):
    return {(u, v): length for u, v, length in H.edges(data="length")}


@pytest.mark.parametrize(
    "metric",
    [
        "euclidean",
        "sqeuclidean",
        "cityblock",
        "chebyshev",
        "minkowski",
        "seuclidean",
        "mahalanobis",
        "braycurtis",
        "canberra",
        "jensenshannon",
        "hamming",
        "jaccard",
        "dice",
        "rogerstanimoto",
        "russellrao",
        "sokalsneath",
        "yule",
    ],
)
@pytest.mark.parametrize("form", ["narrow", "wide", "sparse"])
def test_metrics_match_scipy_including_ties(metric, form):
    rows = COUNTS[:, :5] + np.arange(5) % 2 * 3.0 if form == "narrow" else COUNTS
    if metric in ("dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"):
        rows = rows > 0
    D = squareform(pdist(rows, metric))
    H = ne.k_mst_graph(sparse.csr_array(rows) if form == "sparse" else rows, 2, metric=metric)
    assert get_lengths(H) == {edge: D[edge] for edge in oracles.build_k_mst(D, 2)}


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
@pytest.mark.parametrize("form", ["narrow", "wide", "sparse"])
def test_angular_metrics_match_scipy_up_to_rounding(metric, form):
    """SciPy's last bit varies with the processor, so ties follow the builder's own lengths."""
    rows = COUNTS[:, :5] + np.arange(5) % 2 * 3.0 if form == "narrow" else COUNTS
    input_rows = sparse.csr_array(rows) if form == "sparse" else rows
    D = nx.to_numpy_array(
        ne.from_vectors(input_rows, lambda _: 1 - np.eye(90), metric=metric), weight="length"
    )
    np.testing.assert_allclose(D, squareform(pdist(rows, metric)), rtol=0, atol=1e-14)
    H = ne.k_mst_graph(input_rows, 2, metric=metric)
    assert get_lengths(H) == {edge: D[edge] for edge in oracles.build_k_mst(D, 2)}


@pytest.mark.parametrize(
    "metric", ["dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]
)
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_boolean_metrics_take_any_non_zero_as_true(metric, store):
    counts = np.r_[COUNTS * (-1) ** np.arange(70), np.zeros((2, 70))]
    H = ne.knn_graph(store(counts), 3, metric=metric)
    assert get_lengths(H) == get_lengths(ne.knn_graph(counts != 0, 3, metric=metric))
    assert metric in ("russellrao", "yule") or H[90][91]["length"] == 0


@pytest.mark.parametrize("metric", ["jensenshannon", "cosine", "correlation"])
def test_multiples_of_a_row_are_at_distance_zero(metric):
    rows = np.random.default_rng(0).random((60, 9))
    H = ne.knn_graph(np.r_[rows, 3 * rows], 1, metric=metric)
    assert get_lengths(H) == {(row, row + 60): 0 for row in range(60)}


def test_negative_rounding_error_of_a_callable_metric_is_clipped():
    rows = np.tile(X / np.linalg.norm(X, axis=1, keepdims=True), (2, 1))
    actual_lengths = get_lengths(ne.knn_graph(rows, 1, metric=lambda a, b: 1 - a @ b))
    assert set(actual_lengths) == {(row, row + 40) for row in range(40)}
    assert min(actual_lengths.values()) == 0


@PARAMETRIZE_BUILDERS
def test_callable_and_precomputed_metrics_match_the_named_metric(builder):
    expected = get_lengths(builder(X, metric="manhattan"))
    assert get_lengths(builder(X, metric=lambda a, b: abs(a - b).sum())) == expected
    assert get_lengths(builder(squareform(pdist(X, "cityblock")), metric="precomputed")) == expected


def test_rounding_in_a_distance_matrix_is_not_asymmetry():
    D = pairwise_distances(X.astype(np.float32))
    D *= 1 + np.float32(2e-7) * np.tri(40, dtype=np.float32)
    assert set(ne.knn_graph(D, metric="precomputed").edges) == set(ne.knn_graph(X).edges)


def test_the_upper_triangle_decides_between_entries_that_differ_by_rounding():
    upper = np.triu(1 + 1e-7 * np.random.default_rng(0).random((90, 90)), 1)
    graphs = (ne.knn_graph(upper + f * upper.T, 3, metric="precomputed") for f in (1, 1 + 5e-7))
    assert get_lengths(next(graphs)) == get_lengths(next(graphs))


def make_coo_with_duplicates(rows):
    half = sparse.coo_array(rows / 2)
    return sparse.coo_array((np.tile(half.data, 2), (np.tile(half.row, 2), np.tile(half.col, 2))))


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(
    "store",
    [
        np.asfortranarray,
        np.asmatrix,
        np.ndarray.tolist,
        pd.DataFrame,
        sparse.csc_matrix,
        sparse.lil_array,
        make_coo_with_duplicates,
        lambda rows: rows.astype(np.uint8),
        lambda rows: rows.astype(">f4"),
        lambda rows: rows.astype(str),
        lambda rows: np.broadcast_to(rows * 1.0, rows.shape),
        lambda rows: pd.DataFrame(rows).astype("Int64"),
        lambda rows: dict(enumerate(rows)),
        lambda rows: [[Decimal(cell) for cell in row] for row in rows.tolist()],
    ],
)
def test_result_is_independent_of_the_input_container(store):
    assert get_lengths(ne.knn_graph(store(COUNTS), 4)) == get_lengths(ne.knn_graph(COUNTS * 1.0, 4))


@PARAMETRIZE_BUILDERS
def test_node_labels_and_file_round_trips(builder, tmp_path):
    names = [f"<{i}>" for i in range(40)]
    H = builder(pd.DataFrame(X, index=names))
    assert get_lengths(H) == get_lengths(builder(X, nodes=np.array(names)))
    assert get_lengths(H) == get_lengths(nx.relabel_nodes(builder(X), dict(enumerate(names))))
    for kind in ("graphml", "gml", "gexf"):
        getattr(nx, f"write_{kind}")(H, tmp_path / kind)
        assert get_lengths(getattr(nx, f"read_{kind}")(tmp_path / kind)) == get_lengths(H)


@PARAMETRIZE_BUILDERS
def test_tiny_inputs_and_extreme_scales(builder):
    assert [(len(H), H.size()) for H in (builder(X[:n]) for n in range(3))] == [
        (0, 0),
        (1, 0),
        (2, 1),
    ]
    for rows in (X, np.random.default_rng(2).normal(size=(40, 100))):
        for scale in (1e-100, 1e-12, 1e12, 1e100):
            assert set(builder(rows * scale).edges) == set(builder(rows).edges)


def test_two_components_are_connected_by_the_shortest_pair():
    rows = [(x, y) for y in (0, 50) for x in range(6)]
    disconnected = ne.knn_graph(rows, 2)
    connected = ne.knn_graph(rows, 2, connect=True)
    assert nx.number_connected_components(disconnected) == 2
    assert get_lengths(connected) == get_lengths(disconnected) | {(0, 6): 50}


@PARAMETRIZE_BUILDERS
def test_repeated_rows_keep_their_zero_lengths(builder):
    H = builder(np.repeat(X[:6], 5, axis=0), 4)
    zeros = nx.Graph(edge for edge, length in get_lengths(H).items() if length == 0)
    assert sorted(map(len, nx.connected_components(zeros))) == [5] * 6


@pytest.mark.parametrize("dim", [12, 100])
@pytest.mark.parametrize("offset", [0, 1e3, 1e9])
def test_tiled_search_is_exact_despite_cancellation(dim, offset):
    rng = np.random.default_rng(3)
    rows = rng.integers(3, size=(2300, dim)) + offset * rng.integers(2, size=(2300, 1))
    D = squareform(pdist(rows)) + np.diag(np.full(2300, np.inf))
    H = ne.knn_graph(rows, 4, directed=True)
    assert [list(H[u]) for u in H] == np.sort(np.argsort(D, kind="stable")[:, :4]).tolist()


@pytest.mark.parametrize("builder", BUILDERS[:1] + BUILDERS[3:], ids=lambda f: f.__name__)
def test_memory_is_far_below_all_pairs(builder):
    rng = np.random.default_rng(4)
    rows = rng.normal(size=(6000, 3)) + 1e3 * rng.integers(3, size=(6000, 1))
    builder(rows[:50], 2)
    tracemalloc.start()
    builder(rows, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(rows) ** 2


@PARAMETRIZE_BUILDERS
def test_concurrent_threads_give_equal_graphs(builder):
    rows = np.random.default_rng(5).normal(size=(300, 3))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(builder, [rows, rows])
    assert get_lengths(first) == get_lengths(second)


def copy_with_value(array, index, value):
    array = array.copy()
    array[index] = value
    return array


D = squareform(pdist(X))
PRECOMPUTED = {"metric": "precomputed"}


@PARAMETRIZE_BUILDERS
@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (copy_with_value(X, (7, 2), np.nan), {}, "row 7, column 2"),
        (sparse.csr_array(copy_with_value(X, (7, 2), np.inf)), {}, "row 7, column 2"),
        (np.ma.masked_equal(X, X[7, 2]), {}, "row 7, column 2"),
        (pd.DataFrame(X).assign(city="Oslo"), {}, "column 'city'.*'Oslo'"),
        (X.astype("M8[ns]"), {}, "not a number"),
        (pd.DataFrame(X, index=["a"] * 40), {}, "more than one row is named 'a'"),
        ([[1, 2], [3]], {}, "row 1 has 1 numbers"),
        (X[:, 0], {}, r"reshape\(-1, 1\)"),
        (X[:, :0], {}, "no columns"),
        (X * 1e200, {}, "rescale"),
        (X, {"nodes": "abc"}, "3 names.*40 rows"),
        (X, {"metric": "euclid"}, "one of braycurtis"),
        (X, {"metric": lambda a, b: a @ b}, "gives -.* for rows"),
        (copy_with_value(X, 5, 0.1), {"metric": "correlation"}, "row 5 is constant"),
        (copy_with_value(X**2, 5, 0), {"metric": "jensenshannon"}, "row 5 is all zeros"),
        (copy_with_value(X**2, (5, 1), -1), {"metric": "jensenshannon"}, "row 5 .* negative"),
        (np.c_[X, np.ones(40)], {"metric": "seuclidean"}, "column 3 is constant"),
        (np.c_[X, X], {"metric": "mahalanobis"}, "linearly dependent"),
        (X, PRECOMPUTED, "square"),
        (copy_with_value(D, (3, 9), 99), PRECOMPUTED, "from 3 to 9 is 99.*symmetric"),
        (copy_with_value(D, (3, 9), np.nan), PRECOMPUTED, "from 3 to 9 is nan"),
        (np.exp(-D), PRECOMPUTED, "Similarities"),
        (sparse.csr_array(D * (D < 1)), PRECOMPUTED, "every pair"),
    ],
)
def test_invalid_input_raises_a_descriptive_error(builder, rows, options, message):
    with pytest.raises(ValueError, match=message):
        builder(rows, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ne.knn_graph(X, 40), "between 1 and 39"),
        (lambda: ne.k_mst_graph(X, 0), "at least 1"),
        (lambda: ne.k_mst_graph(X, 2.5), "must be an integer"),
        (lambda: ne.min_k_spanning_trees_graph(X, 21), "between 1 and 20"),
        (lambda: ne.b_matching_graph(X[:39], 3), "even"),
        (lambda: ne.b_matching_graph(np.zeros((10_000, 1)), 100), "at most 20,000,000"),
        (lambda: ne.epsilon_graph(X, -1), "positive"),
        (lambda: ne.epsilon_graph(np.arange(2e5)[:, None], 1e5), "25,000,000 edges.*estimate"),
        (lambda: ne.knn_graph(np.arange(2e5)[:, None], 1000), "25,000,000 edges.*Lower k"),
        (lambda: ne.knn_graph(np.ones((30_000, 1)), metric=min), "20,000 points.*from_vectors"),
        (lambda: ne.knn_graph(X, mutual=True, directed=True), "not both"),
        (lambda: ne.knn_graph(nx.path_graph(3)), "not a graph"),
        (lambda: ne.knn_graph(X * 1j), "complex"),
    ],
)
def test_infeasible_arguments_are_rejected(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_datetime_node_labels_keep_their_type():
    days = np.arange("2020-01-01", "2020-02-10", dtype="M8[D]").astype("M8[ns]")
    assert list(ne.knn_graph(X, nodes=days)) == list(pd.to_datetime(days))
