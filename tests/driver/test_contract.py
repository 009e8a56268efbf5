"""The contract that every layout satisfies. To test a new method, add it to LAYOUTS."""

import copy
import itertools
import multiprocessing
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse
from scipy.spatial.distance import pdist

import nx_embed as ne
from tests.support.strategies import draw_graph

# Each method, with the keyword for the edge attribute that it reads.
LAYOUTS = {
    "spe": "weight",
    "spe_sdp": None,
    "spectral": "weight",
    "eigenmap": "length",
    "isomap": "length",
    "stress": "length",
    "lle": "length",
    "local_mds": "length",
    "tetrahedral": "length",
    "mvu": "length",
    "mve": "length",
    "layered": "weight",
}


@pytest.fixture(params=LAYOUTS, scope="module")
def method(request):
    return request.param


@pytest.fixture(scope="module")
def layout(method):
    return getattr(ne, f"{method}_layout")


@pytest.fixture(params=[name for name in LAYOUTS if LAYOUTS[name]])
def reader(request):
    """A layout that reads edge values from "x", and the keyword that selects the attribute."""
    keyword = LAYOUTS[request.param]
    layout = getattr(ne, f"{request.param}_layout")
    return lambda G, name="x", **options: layout(G, **{keyword: name}, **options), keyword


def to_array(pos):
    return np.array(list(pos.values()))


def make_kite_graph(values=None):
    G = nx.Graph([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (2, 6)])
    if values is not None:
        nx.set_edge_attributes(G, dict(zip(G.edges, values, strict=True)), "x")
    return G


NONUNIFORM_VALUES = [1.0, 1.25, 1.5, 1.0, 1.75, 2.0, 1.0, 1.5]


def test_result_is_a_dict_with_a_frozen_report_and_pickles(layout, method):
    pos = layout(make_kite_graph())
    assert isinstance(pos, dict)
    assert pos.report.method == method
    with pytest.raises(FrozenInstanceError):
        pos.report.converged = False
    for duplicate in pickle.loads(pickle.dumps(pos)), pos.copy():
        assert duplicate.report == pos.report
        assert np.array_equal(to_array(duplicate), to_array(pos))


@given(G=draw_graph(max_nodes=7))
def test_any_graph_gets_distinct_centered_points_in_node_order(layout, G):
    before = copy.deepcopy(G)
    pos = layout(G)
    assert list(pos) == list(G)
    assert all(p.shape == (2,) and p.dtype == np.float64 for p in pos.values())
    assert np.allclose(to_array(pos).mean(axis=0), 0)
    if len(G) > 1:
        assert np.abs(to_array(pos)).max() == pytest.approx(1)
        assert pdist(to_array(pos)).min() > 1e-7
    assert nx.utils.graphs_equal(G, before)
    boxes = [to_array({v: pos[v] for v in component}) for component in nx.connected_components(G)]
    for a, b in itertools.combinations(boxes, 2):
        assert (a.max(axis=0) < b.min(axis=0)).any() or (b.max(axis=0) < a.min(axis=0)).any()


def test_scale_and_center(layout):
    moved = layout(make_kite_graph(), scale=3, center=(10, -5))
    assert np.allclose(to_array(moved), 3 * to_array(layout(make_kite_graph())) + (10, -5))


@pytest.mark.parametrize("n", range(4))
@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("name", [name for name in LAYOUTS if name != "layered"])  # it has no dim
def test_tiny_graphs(name, n, dim):
    Y = to_array(getattr(ne, f"{name}_layout")(nx.path_graph(n), dim=dim)).reshape(n, dim)
    assert np.isfinite(Y).all()
    assert (pdist(Y) > 0.01).all()
    assert not Y[:, max(n - 1, 0) :].any()


def test_equal_components_get_equal_drawings(layout):
    Y = to_array(layout(nx.disjoint_union_all([nx.cycle_graph(5)] * 3))).reshape(3, 5, 2)
    assert np.allclose(pdist(Y[0]), pdist(Y[1]))
    assert np.allclose(pdist(Y[0]), pdist(Y[2]))


def test_isolated_nodes_take_less_than_half_of_the_layout_width(layout):
    Y = to_array(layout(nx.disjoint_union(nx.complete_graph(10), nx.empty_graph(2))))
    assert np.ptp(Y[:10], axis=0).max() > 0.5 * np.ptp(Y, axis=0).max()


def test_twins_are_separated(layout):
    assert pdist(to_array(layout(nx.balanced_tree(3, 2)))).min() > 0.02


def test_thousands_of_components(layout, method):
    G = nx.Graph((i, i + 1) for i in range(6000) if i % 3 != 2)
    Y = to_array(layout(G))
    assert len(np.unique(Y, axis=0)) == len(G)
    assert np.ptp(Y, axis=0).min() > (1.15 if method == "layered" else 1.5)  # 5:3, or square


def test_direction_loops_and_views_change_nothing(layout, method):
    expected = to_array(layout(make_kite_graph()))
    # Only the layered layout draws direction.
    looped = (nx.MultiGraph if method == "layered" else nx.MultiDiGraph)(make_kite_graph())
    looped.add_edge(3, 3)
    larger = make_kite_graph()
    larger.add_edge(0, "other")
    for G in looped, larger.subgraph(range(7)), nx.freeze(make_kite_graph()):
        assert np.allclose(to_array(layout(G)), expected)


def test_every_matrix_format_matches_the_graph(layout):
    expected = to_array(layout(make_kite_graph()))
    A = nx.to_numpy_array(make_kite_graph())
    int64_matrix = sparse.csr_array(A)
    int64_matrix.indices, int64_matrix.indptr = (
        int64_matrix.indices.astype(np.int64),
        int64_matrix.indptr.astype(np.int64),
    )
    rows, columns = np.tile(np.nonzero(A), 2)
    duplicate_entries = sparse.coo_array((np.full(len(rows), 0.5), (rows, columns)))
    frame = pd.DataFrame(A, index=list("abcdefg"), columns=list("abcdefg"))
    for matrix in (
        A,
        A.astype(bool),
        sparse.csr_matrix(A).todense(),
        int64_matrix,
        duplicate_entries,
        frame,
    ):
        assert np.allclose(to_array(layout(matrix)), expected)
    assert list(layout(frame)) == list("abcdefg")


def test_is_deterministic_and_preserves_global_random_state(layout):
    state = random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002
    G = nx.grid_2d_graph(4, 4)
    assert np.array_equal(to_array(layout(G)), to_array(layout(G)))
    for rng_factory in np.random.default_rng, np.random.RandomState:
        assert np.array_equal(
            to_array(layout(G, seed=rng_factory(1))), to_array(layout(G, seed=rng_factory(1)))
        )
    assert np.isfinite(to_array(layout(G, seed=None))).all()
    assert state == (random.getstate(), pickle.dumps(np.random.get_state()))  # noqa: NPY002


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forks_give_the_same_result(layout):
    G = nx.grid_2d_graph(4, 5)
    expected = to_array(layout(G))
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(layout, [G, G]))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        results.append(pool.apply_async(layout, (G,)).get(timeout=120))
    assert all(np.array_equal(to_array(pos), expected) for pos in results)


def test_store_pos_as(layout):
    G = make_kite_graph()
    pos = layout(G, store_pos_as="xy")
    assert np.array_equal(to_array(nx.get_node_attributes(G, "xy")), to_array(pos))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"dim": 0}, ValueError, "dim"),
        ({"dim": 2.5}, TypeError, "dim"),
        ({"scale": np.nan}, ValueError, "scale"),
        ({"center": (0, 0, 0)}, ValueError, "center"),
        ({"seed": "x"}, TypeError, "seed"),
    ],
)
def test_invalid_arguments_are_rejected(layout, method, options, error, message):
    if method == "layered" and "dim" in options:
        error = TypeError  # an unexpected keyword
    with pytest.raises(error, match=message):
        layout(make_kite_graph(), **options)


def test_vectors_are_not_a_graph(layout):
    with pytest.raises(ValueError, match="knn_graph"):
        layout(np.ones((100, 3)))


def test_a_misspelled_attribute_is_rejected(reader):
    with pytest.raises(ValueError, match=r"'wieght'.*\['x'\]"):
        reader[0](make_kite_graph(NONUNIFORM_VALUES), "wieght")


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, "heavy"])
def test_the_error_for_an_invalid_value_names_its_edge(reader, bad):
    if bad == -1 and reader[1] == "weight":  # a negative weight is valid
        bad = -np.inf
    with pytest.raises(ValueError, match=r"edge \(0, 2\)"):
        reader[0](make_kite_graph([1, bad, *NONUNIFORM_VALUES[2:]]))


def test_numbers_as_read_from_a_file(reader):
    pos = reader[0](
        make_kite_graph([True, "1.25", Decimal("1.5"), 1, np.float32(1.75), "2", 1, 1.5])
    )
    assert pos.report.attribute == "x"
    assert np.array_equal(to_array(pos), to_array(reader[0](make_kite_graph(NONUNIFORM_VALUES))))


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_extreme_units(reader, unit):
    expected = pdist(to_array(reader[0](make_kite_graph(NONUNIFORM_VALUES))))
    assert np.allclose(
        pdist(to_array(reader[0](make_kite_graph(np.multiply(NONUNIFORM_VALUES, unit))))),
        expected,
        atol=0.01,
    )


@pytest.mark.parametrize("name", [name for name in LAYOUTS if LAYOUTS[name] == "length"])
def test_distances_under_weight_are_ambiguous(name):
    with pytest.raises(ValueError, match=r'length="weight".*length=None'):
        getattr(ne, f"{name}_layout")(nx.karate_club_graph())
