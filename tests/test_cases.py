"""Input formats and edge cases for the functions that tests/driver/test_contract.py omits."""

import multiprocessing
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

import nx_embed as ne
from tests.driver.test_contract import LAYOUTS, NONUNIFORM_VALUES, make_kite_graph, to_array
from tests.support.drawing_metrics import count_crossings

X = np.random.default_rng(0).normal(size=(30, 3)) * (3, 2, 1)
LABELS = np.digitize(X[:, 0] + X[:, 1], (-1, 1))
H = ne.knn_graph(X, 6, connect=True)
POS = dict(enumerate(X[:7, :2]))
# The layouts that take `dim`, and in which distance reflects the graph.
METRIC_LAYOUTS = [name for name in LAYOUTS if name != "layered"]
LENGTH_LAYOUTS = [name for name in LAYOUTS if LAYOUTS[name] == "length"]
SCALE_PRESERVING_LAYOUTS = ["isomap", "stress", "local_mds", "tetrahedral", "mvu", "mve"]


def get_layout(name):
    return getattr(ne, f"{name}_layout")


def parametrize_functions(**functions):
    return pytest.mark.parametrize("f", functions.values(), ids=functions)


def is_congruent(pos, other_pos, tolerance=1e-6):
    return np.allclose(pdist(to_array(pos)), pdist(to_array(other_pos)), atol=tolerance)


def make_read_only(array):
    array = array.copy()
    for buffer in (array.data, array.indices, array.indptr) if sparse.issparse(array) else (array,):
        buffer.flags.writeable = False
    return array


# Scores, and the other functions that read a graph without laying it out.

LENGTH_FUNCTIONS = {
    "stress": lambda G, pos=POS, **o: ne.stress(G, pos, **o),
    "residual_variance": lambda G, pos=POS, **o: ne.residual_variance(G, pos, **o),
    "trustworthiness": lambda G, pos=POS, **o: ne.trustworthiness(G, pos, **o),
    "intrinsic_dimension": lambda G, pos=POS, **o: ne.intrinsic_dimension(G, **o).dimension,
}
GRAPH_FUNCTIONS = LENGTH_FUNCTIONS | {
    "neighbor_recall": lambda G, pos=POS: ne.neighbor_recall(G, pos),
    "gari": lambda G, pos=POS: ne.gari(G, pos),
    "is_structure_preserving": lambda G, pos=POS: ne.is_structure_preserving(G, pos),
    "reconstruct": lambda G, pos=POS: [d for _, d in ne.reconstruct(G, pos).degree],
    "extend_layout": lambda G, pos=POS: to_array(ne.extend_layout(G, dict(list(pos.items())[:6]))),
    "spectral_features": lambda G, pos=POS: ne.spectral_features([G]),
}
EDGE_ATTRIBUTE_FUNCTIONS = {
    name: lambda G, a, f=f: f(G, length=a) for name, f in LENGTH_FUNCTIONS.items()
} | {
    "spectral_features": lambda G, a: ne.spectral_features([G], weight=a),
    "graph_distances": lambda G, a: ne.graph_distances([G, G], weight=a),
    "graph_space_layout": lambda G, a: to_array(ne.graph_space_layout([G, G], weight=a)),
}


@parametrize_functions(**GRAPH_FUNCTIONS)
def test_result_is_independent_of_graph_type_and_storage(f):
    A = nx.to_numpy_array(make_kite_graph())
    with_self_loop = nx.MultiDiGraph(make_kite_graph())
    supergraph = make_kite_graph()
    with_self_loop.add_edge(3, 3)
    supergraph.add_edge(0, "other")
    rows, columns = np.tile(np.nonzero(A), 2)
    duplicate_entries = sparse.coo_array((np.full(len(rows), 0.5), (rows, columns)))
    matrices = (
        make_read_only(A),
        A > 0,
        sparse.csr_matrix(A).todense(),
        duplicate_entries,
        pd.DataFrame(A),
    )
    for G in (
        with_self_loop,
        supergraph.subgraph(range(7)),
        make_read_only(sparse.csr_array(A)),
        *matrices,
    ):
        assert np.allclose(f(G), f(make_kite_graph()))
    names = [(0, 1), "a", frozenset([1]), 2.5, True, b"x", -1]
    mixed_type_graph = nx.relabel_nodes(make_kite_graph(), dict(enumerate(names)))
    assert np.allclose(
        f(mixed_type_graph, dict(zip(names, POS.values(), strict=True))), f(make_kite_graph())
    )


@parametrize_functions(**GRAPH_FUNCTIONS, mds_layout=ne.mds_layout)
def test_vectors_are_not_a_graph(f):
    with pytest.raises(ValueError, match="knn_graph"):
        f(np.ones((100, 3)))


@parametrize_functions(
    **EDGE_ATTRIBUTE_FUNCTIONS, mds_layout=lambda G, a: ne.mds_layout(G, length=a)
)
def test_misspelled_attributes_and_invalid_values_raise(f):
    with pytest.raises(ValueError, match=r"'wieght'.*\['x'\]"):
        f(make_kite_graph(NONUNIFORM_VALUES), "wieght")
    for invalid_value in -1, np.nan, np.inf, "heavy":
        with pytest.raises(ValueError, match=r"edge \(0, 2\)"):
            f(make_kite_graph([1, invalid_value, *NONUNIFORM_VALUES[2:]]), "x")


@parametrize_functions(**EDGE_ATTRIBUTE_FUNCTIONS)
def test_edge_values_are_coerced_to_float(f):
    mixed_type_graph = make_kite_graph(
        [True, "1.25", Decimal("1.5"), 1, np.float32(1.75), "2", 1, 1.5]
    )
    assert np.array_equal(f(mixed_type_graph, "x"), f(make_kite_graph(NONUNIFORM_VALUES), "x"))


@parametrize_functions(**LENGTH_FUNCTIONS, mds_layout=ne.mds_layout)
def test_distances_under_weight_are_ambiguous(f):
    with pytest.raises(ValueError, match='length="weight"'):
        f(nx.from_numpy_array(cdist(X[:7], X[:7])))


@parametrize_functions(**LENGTH_FUNCTIONS)
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_scores_ignore_units(f, unit):
    pos = {node: point / unit for node, point in POS.items()}
    score = f(make_kite_graph(np.multiply(NONUNIFORM_VALUES, unit)), pos, length="x")
    assert score == pytest.approx(f(make_kite_graph(NONUNIFORM_VALUES), length="x"))


# Layouts of graphs.


@pytest.mark.parametrize("name", METRIC_LAYOUTS)
def test_numpy_scalars_and_read_only_arrays(name):
    A = nx.to_numpy_array(make_kite_graph())
    expected = to_array(get_layout(name)(make_kite_graph()))
    options = {"dim": np.uint8(2), "scale": np.float32(1), "seed": np.int8(0)}
    for matrix in make_read_only(A), make_read_only(sparse.csr_array(A)), np.triu(A):
        assert np.array_equal(to_array(get_layout(name)(matrix, **options)), expected)


@pytest.mark.parametrize("name", METRIC_LAYOUTS)
def test_disjoint_edges_are_structure_preserving(name):
    G = nx.Graph([(0, 1), (2, 3), (4, 5)])
    assert ne.is_structure_preserving(G, get_layout(name)(G))


@pytest.mark.parametrize("name", METRIC_LAYOUTS)
def test_three_equal_pentagons(name):
    Y = to_array(get_layout(name)(nx.disjoint_union_all([nx.cycle_graph(5)] * 3)))[:5]
    side_lengths = np.linalg.norm(Y - np.roll(Y, 1, axis=0), axis=1)
    assert np.ptp(side_lengths) < 0.02 * side_lengths.mean()


@pytest.mark.parametrize("name", [*SCALE_PRESERVING_LAYOUTS, "mds"])
def test_scale_none_preserves_distances(name):
    pos = get_layout(name)([[0, 3, 4], [3, 0, 5], [4, 5, 0]], scale=None)
    assert pdist(to_array(pos)) == pytest.approx([3, 4, 5], rel=1e-3)


@pytest.mark.parametrize("name", LENGTH_LAYOUTS)
def test_duplicate_rows_share_a_position(name):
    Y = to_array(get_layout(name)(ne.knn_graph(np.repeat(X[:6], 5, axis=0), 4))).reshape(6, 5, 2)
    assert np.ptp(Y, axis=1).max() < 1e-6
    assert pdist(Y[:, 0]).min() > 0.1


@pytest.mark.parametrize("name", LENGTH_LAYOUTS)
def test_disconnected_knn_graph_has_distinct_positions(name):
    rows = [(x, y) for y in (0, 50) for x in range(6)]
    assert pdist(to_array(get_layout(name)(ne.knn_graph(rows, 2)))).min() > 1e-3


@pytest.mark.parametrize("name", METRIC_LAYOUTS)
def test_excess_dimensions_of_non_euclidean_graph_are_zero(name):
    Y = to_array(get_layout(name)(nx.complete_bipartite_graph(2, 3), dim=5))
    assert np.isfinite(Y).all()
    assert not Y[:, 4].any()


@pytest.mark.parametrize(
    "name", [name for name in LAYOUTS if name not in ("spe_sdp", "mvu", "mve")]
)
def test_repeated_eigenvalues_give_deterministic_results(name):
    G = nx.grid_2d_graph(23, 23)
    assert np.array_equal(to_array(get_layout(name)(G)), to_array(get_layout(name)(G)))


@pytest.mark.parametrize("name", ["spe", "spectral", "eigenmap", "isomap", "lle", "local_mds"])
def test_star_graph_allocates_no_dense_matrix(name):
    n = 10_000
    star = sparse.coo_array((np.ones(n - 1), (np.zeros(n - 1, int), np.arange(1, n))), (n, n))
    get_layout(name)(nx.star_graph(300))  # compiling is slow while memory is traced
    tracemalloc.start()
    try:
        pos = get_layout(name)(star)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(np.unique(to_array(pos), axis=0)) == n
    assert peak_bytes < n * n


@pytest.mark.parametrize("name", [*LENGTH_LAYOUTS, "mds"])
@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_lengths_whose_squares_overflow_or_underflow_raise(name, unit):
    with pytest.raises(ValueError, match="rescale"):
        get_layout(name)(cdist(X[:4], X[:4]) * unit)


def test_duplicate_uint8_entries_do_not_overflow():
    duplicate_entries = sparse.coo_array(
        (np.array([200, 100], np.uint8), ([0, 0], [1, 1])), shape=(2, 2)
    )
    assert pdist(to_array(ne.isomap_layout(duplicate_entries, scale=None))) == pytest.approx([300])
    assert pdist(to_array(ne.pca_layout(vectors=duplicate_entries, scale=None))) == pytest.approx(
        [300]
    )


def test_mds_rejects_masked_entries_and_similarities():
    with pytest.raises(nx.NetworkXError, match="stress_layout"):
        ne.mds_layout(np.ma.masked_greater(cdist(X, X), 8))
    with pytest.raises(ValueError, match="similarities"):
        ne.mds_layout(np.abs(np.corrcoef(X)))


@pytest.mark.parametrize("name", METRIC_LAYOUTS)
@pytest.mark.parametrize("seed", [None, 0, 1])
def test_a_ladder_has_no_crossing(name, seed):
    G = nx.empty_graph(40 if seed is None else np.random.default_rng(seed).permutation(40).tolist())
    G.add_edges_from(nx.ladder_graph(20).edges)
    assert count_crossings(G, get_layout(name)(G)) == 0


@pytest.mark.parametrize("name", ["spectral", "eigenmap", "isomap", "lle"])
@pytest.mark.parametrize("leaves", [30, 60])
def test_no_leaf_of_a_star_dominates_an_axis(name, leaves):
    squares = to_array(get_layout(name)(nx.star_graph(leaves), scale=None)) ** 2
    assert (squares.max(axis=0) < 0.4 * squares.sum(axis=0)).all()


@pytest.mark.parametrize("name", METRIC_LAYOUTS)
def test_new_node_is_placed_beyond_the_end_of_a_path(name):
    old_pos = get_layout(name)(nx.path_graph(6))
    pos = ne.extend_layout(nx.path_graph(7), old_pos)
    assert np.array_equal(to_array(pos)[:6], to_array(old_pos))
    assert (pos[6] - pos[5]) @ (pos[5] - pos[4]) > 0


@parametrize_functions(spe=ne.spe_layout, stress=ne.stress_layout)
def test_pins(f):
    assert f(make_kite_graph(), pos={0: (0, 0)}, fixed=[0], center=(5, 5))[0].tolist() == [0, 0]
    assert f(make_kite_graph(), pos={0: (7, 0), 1: (8, 1)}, fixed=iter([0, 1]))[1].tolist() == [
        8,
        1,
    ]
    assert np.abs(to_array(f(make_kite_graph(), pos={0: (7, 0)}, fixed=[]))).max() == pytest.approx(
        1
    )
    with pytest.raises(TypeError, match=r"such as \[0\]"):
        f(make_kite_graph(), pos={0: (0, 0)}, fixed=0)


# Layouts of vectors.

VECTOR_LAYOUTS = {
    "pca": lambda X, **o: ne.pca_layout(vectors=X, **o),
    "rbf": lambda X, **o: ne.pca_layout(vectors=X, kernel="rbf", **o),
    "lda": lambda X, **o: ne.lda_layout(vectors=X, labels=LABELS, **o),
    "lle": lambda X, **o: ne.lle_layout(H, vectors=X, **o),
    "local_mds": lambda X, **o: ne.local_mds_layout(H, vectors=X, **o),
    "tetrahedral": lambda X, **o: ne.tetrahedral_layout(H, vectors=X, **o),
    "builder": lambda X, **o: ne.isomap_layout(ne.knn_graph(X, 6), **o),
}


@parametrize_functions(**VECTOR_LAYOUTS)
def test_vectors_in_any_storage_unit_and_origin(f):
    storage_variants = (
        make_read_only(X),
        np.asfortranarray(X),
        X.astype(str),
        pd.DataFrame(X),
        pd.Series(list(X)),
    )
    transformed_variants = X * 1e-12, X * 1e12, X + 1e7, make_read_only(sparse.csr_array(X + 1e7))
    for vectors in *storage_variants, *transformed_variants:
        assert is_congruent(f(vectors), f(X), 1e-5)


@parametrize_functions(
    **VECTOR_LAYOUTS,
    mvu=lambda X: ne.mvu_layout(H, vectors=X),
    mve=lambda X: ne.mve_layout(H, vectors=X),
    trustworthiness=lambda X: ne.trustworthiness(H, dict.fromkeys(H, (0, 0)), vectors=X),
    intrinsic_dimension=lambda X: ne.intrinsic_dimension(H, vectors=X),
)
def test_bad_vectors(f):
    for vectors, message in [
        (np.where(X[4, 1] == X, np.nan, X), "row 4, column 1"),
        (pd.DataFrame(X).assign(name="text"), "column 'name'"),
        (pd.DataFrame(X, index=[*range(29), 0]), "more than one"),
        (X * 1e-170, "rescale"),
        (X * 1e170, "rescale"),
    ]:
        with pytest.raises(ValueError, match=message):
            f(vectors)


def test_large_scale_column_preserves_other_principal_axes():
    Y = to_array(ne.pca_layout(vectors=X * (1e10, 1, 1), dim=3, scale=None))
    design = np.column_stack([np.ones(len(X)), X[:, 0]])
    residuals = X[:, 1:] - design @ np.linalg.lstsq(design, X[:, 1:])[0]
    assert np.allclose(pdist(Y[:, 1:]), pdist(residuals), atol=1e-4)


def test_labels_as_one_column():
    for labels in LABELS[:, None], pd.DataFrame({"kind": LABELS}):
        assert is_congruent(ne.lda_layout(vectors=X, labels=labels), VECTOR_LAYOUTS["lda"](X))


def test_unindexed_labels_with_shuffled_rows_are_ambiguous():
    shuffled = pd.DataFrame(X).sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match="ambiguous"):
        ne.lda_layout(H, vectors=shuffled, labels=LABELS[shuffled.index])
    pos = ne.lda_layout(H, vectors=shuffled, labels=pd.Series(LABELS))
    assert is_congruent(pos, VECTOR_LAYOUTS["lda"](X))


# The contract of the layouts whose input is vectors, distances or a graph collection.


def run_pca(n, **options):
    return ne.pca_layout(vectors=X[:n], **options)


def run_lda(n, **options):
    return ne.lda_layout(vectors=X[:n], labels=np.arange(n) % 3, **options)


def run_mds(n, **options):
    return ne.mds_layout(cdist(X[:n], X[:n]), **options)


def run_graph_space(n, **options):
    return ne.graph_space_layout([nx.path_graph(size + 2) for size in range(n)], **options)


parametrize_non_graph_layouts = parametrize_functions(
    pca=run_pca, lda=run_lda, mds=run_mds, graph_space=run_graph_space
)


@parametrize_non_graph_layouts
@pytest.mark.parametrize("n", range(4))
@pytest.mark.parametrize("dim", [1, 5])
def test_tiny_input(f, n, dim):
    Y = to_array(f(n, dim=dim)).reshape(n, dim)
    assert (pdist(Y) > 1e-3).all()
    assert not Y[:, max(n - 1, 0) :].any()


@parametrize_non_graph_layouts
def test_scale_center_and_report(f):
    pos = f(12)
    assert (list(pos), pos.report.method) == (list(range(12)), f.__name__.removeprefix("run_"))
    assert np.allclose(to_array(pos).mean(axis=0), 0)
    assert np.abs(to_array(pos)).max() == pytest.approx(1)
    assert np.allclose(to_array(f(12, scale=3, center=(10, -5))), 3 * to_array(pos) + (10, -5))
    with pytest.raises(ValueError, match="dim"):
        f(12, dim=0)


@parametrize_non_graph_layouts
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forks_give_the_same_result(f):
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(f, [12, 12]))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        results.append(pool.apply_async(f, (12,)).get(timeout=120))
    assert all(np.array_equal(to_array(pos), to_array(f(12))) for pos in results)
