"""`layered_layout`: the `layers` argument, weights, the picture's shape, and limits."""

from datetime import UTC, date, datetime
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

import nx_embed as ne
from tests.support.drawing_metrics import (
    compute_crowded_fraction,
    count_crossings,
    find_nodes_on_edges,
)

PATH = nx.path_graph("abc", nx.DiGraph)


def get_ticks(pos):
    return dict(pos.report.options)["layer_ticks"]


def compute_relative_levels(pos):
    y = -pos.to_numpy()[:, 1]
    return (y - y.min()) / np.ptp(y)


def make_random_dag(n, m, seed=0):
    return nx.DiGraph(map(sorted, nx.gnm_random_graph(n, m, seed=seed).edges))


@pytest.mark.parametrize("n", range(4))
@pytest.mark.parametrize("graph_type", [nx.Graph, nx.DiGraph])
def test_tiny_graphs(n, graph_type):
    for G in nx.path_graph(n, graph_type), nx.empty_graph(n, graph_type):
        for layers in None, dict.fromkeys(G, 5):
            pos = ne.layered_layout(G, layers=layers)
            assert list(pos) == list(G)
            assert (pdist(pos.to_numpy()) > 0.5).all()
            assert (pos.report.crossings, pos.report.backward_edges) == (0, ())


@pytest.mark.parametrize(
    ("values", "tick_values"),
    [
        ([2000, 2001, 2004], [2000, 2001, 2004]),
        (np.array([0, 1, 4], np.uint8), [0, 1, 4]),
        ([Decimal("0.5"), np.float32(1), 2.5], [0.5, 1.0, 2.5]),
        (["9", " 10", "13"], [9, 10, 13]),
        ([date(2024, 1, day) for day in (1, 2, 5)], [date(2024, 1, day) for day in (1, 2, 5)]),
        (["2024-01-01", "2024-01-02", "2024-01-05"], [date(2024, 1, day) for day in (1, 2, 5)]),
        (
            np.array(["2024-01-01", "2024-01-02", "2024-01-05"], "M8[ns]"),
            [datetime(2024, 1, day) for day in (1, 2, 5)],
        ),
        (
            pd.to_datetime(["2024-01-01 00:00", "2024-01-01 01:00", "2024-01-01 04:00"], utc=True),
            [datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in (0, 1, 4)],
        ),
    ],
)
def test_numbers_and_dates_are_spaced_to_scale(values, tick_values):
    G = PATH.copy()
    mapping = dict(zip(G, values, strict=True))
    nx.set_node_attributes(G, mapping, "when")
    inverse = {value: [node] for node, value in mapping.items()}
    for layers in "when", mapping, pd.Series(mapping)[::-1], inverse, values:
        pos = ne.layered_layout(G, layers=layers)
        assert compute_relative_levels(pos) == pytest.approx([0, 0.25, 1])
        assert get_ticks(pos) == tuple(zip("abc", tick_values, strict=True))
        assert [type(value) for _, value in get_ticks(pos)] == list(map(type, tick_values))


@pytest.mark.parametrize(
    "layers",
    [
        {"a": "alpha", "b": "beta", "c": "gamma"},
        {"a": (2023, 4), "b": (2024, 1), "c": (2024, 9)},
        {"x": ("a",), "y": ("b",), "z": ("c",)},
        [{"a"}, ["b"], ("c", "not a node")],
        pd.Series(
            pd.Categorical(["low", "mid", "high"], ["low", "mid", "high"], True), list("abc")
        ),
    ],
)
def test_other_layers_are_evenly_spaced_in_order(layers):
    pos = ne.layered_layout(PATH, layers=layers)
    assert compute_relative_levels(pos) == pytest.approx([0, 0.5, 1])
    assert get_ticks(pos) is None


def test_layers_may_be_a_generator_and_override_direction():
    pos = ne.layered_layout(PATH, layers=nx.topological_generations(PATH.reverse()))
    assert compute_relative_levels(pos) == pytest.approx([1, 0.5, 0])
    assert pos.report.backward_edges == (("a", "b"), ("b", "c"))


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ({"a": 1, "c": 2}, "no value for node 'b'"),
        ({"a": 1, "b": np.nan, "c": 2}, "no value for node 'b'"),
        ({"a": date(2024, 1, 1), "b": pd.NaT, "c": date(2024, 1, 2)}, "no value for node 'b'"),
        (pd.Series([1, pd.NA, 2], list("abc"), "Int64"), "no value for node 'b'"),
        ([["a"], ["c"]], "no value for node 'b'"),
        ([["a", "b"], ["b", "c"]], "node 'b' is in two layers"),
        ({"a": 1, "b": np.inf, "c": 2}, "node 'b' is inf"),
        ({"a": 1, "b": "unknown", "c": 2}, "cannot be ordered.*node 'b' has 'unknown'"),
        ({"a": "1990", "b": "n/a", "c": "200"}, "cannot be ordered.*node 'b' has 'n/a'"),
        ({"a": 1, "b": date(2024, 1, 1), "c": 2}, "cannot be ordered.*node 'b'"),
        ({"a": 1, "b": 2j, "c": 2}, "cannot be ordered.*node 'b'"),
        ("year", "no node has that attribute"),
    ],
)
def test_an_invalid_layer_names_its_node(layers, message):
    with pytest.raises(ValueError, match=message):
        ne.layered_layout(PATH, layers=layers)


def test_adjacent_nodes_with_nearly_equal_values_do_not_overlap():
    G = nx.DiGraph(["ab"])
    G.add_node("c")
    pos = ne.layered_layout(G, layers={"a": 1990, "b": 1990.001, "c": 1991})
    assert pdist(pos.to_numpy()).min() > 0.3


def test_align_is_validated():
    with pytest.raises(ValueError, match="align must be one of"):
        ne.layered_layout(PATH, align="left")


def test_an_asymmetric_matrix_is_directed():
    G = nx.DiGraph([(0, 1), (0, 2), (1, 3), (2, 3), (3, 4), (4, 1)])
    A = nx.to_numpy_array(G)
    for matrix in A, sparse.csr_array(A):
        assert np.array_equal(ne.layered_layout(matrix).to_numpy(), ne.layered_layout(G).to_numpy())


def test_the_edge_that_closes_a_loop_points_back_in_any_node_order():
    G = nx.DiGraph()
    G.add_nodes_from(["test", "ship", "build", "edit", "start"])
    nx.add_path(G, ["start", "edit", "build", "test", "ship"])
    G.add_edge("test", "edit")
    assert ne.layered_layout(G).report.backward_edges == (("test", "edit"),)


def test_the_lightest_edge_of_a_cycle_points_back():
    G = nx.cycle_graph(6, nx.DiGraph)
    G[2][3]["weight"] = 0.5
    assert ne.layered_layout(G).report.backward_edges == ((2, 3),)


@pytest.mark.parametrize(("heavy_edge", "expected_level"), [((0, "x"), 1), (("x", 5), 4)])
@pytest.mark.parametrize("is_parallel", [False, True])
def test_a_heavier_edge_is_shorter(heavy_edge, expected_level, is_parallel):
    G = nx.path_graph(6, nx.MultiDiGraph)
    G.add_edges_from([(0, "x"), ("x", 5)])
    if is_parallel:
        G.add_edge(*heavy_edge)
    else:
        G.edges[*heavy_edge, 0]["weight"] = 3
    assert ne.layered_layout(G, scale=None)["x"][1] == -expected_level


@pytest.mark.parametrize("middle", "abcde")
@pytest.mark.parametrize("has_sink", [False, True])
def test_a_heavier_edge_is_straighter(middle, has_sink):
    G = nx.DiGraph(("source", node) for node in "abcde")
    G.add_edges_from((node, "sink") for node in "abcde" * has_sink)
    G["source"][middle]["weight"] = 10
    pos = ne.layered_layout(G)
    assert pos[middle][0] == pytest.approx(pos["source"][0])


def test_the_bipartite_attribute_selects_the_sides_in_every_component():
    G = nx.disjoint_union(nx.davis_southern_women_graph(), nx.path_graph(2))
    nx.set_node_attributes(G, {32: 1, 33: 0}, "bipartite")
    pos = ne.layered_layout(G, scale=None)
    assert {node: -y for node, (_, y) in pos.items()} == dict(G.nodes(data="bipartite"))


def test_the_roots_of_a_small_forest_share_a_layer():
    G = nx.disjoint_union_all(nx.balanced_tree(2, h, nx.DiGraph) for h in (1, 3, 4, 0))
    pos = ne.layered_layout(G)
    assert len({pos[node][1] for node in G if not G.in_degree(node)}) == 1


SHAPE_CASES = {
    "wide": (nx.balanced_tree(4, 2, nx.DiGraph), None),
    "deep": (nx.DiGraph(map(sorted, nx.grid_2d_graph(3, 25).edges)), None),
    "two layers": (nx.davis_southern_women_graph(), None),
    "random": (make_random_dag(80, 120), None),
    "timeline": (nx.barabasi_albert_graph(40, 2, seed=0), [1990 + i // 2 for i in range(40)]),
    "continuous": (make_random_dag(90, 400), np.random.default_rng(0).random(90)),
    "isolated": (nx.empty_graph(100, nx.DiGraph), None),
    "pairs": (nx.DiGraph((i, i + 1) for i in range(0, 400, 2)), None),
}


@pytest.mark.parametrize("align", ["horizontal", "vertical"])
@pytest.mark.parametrize("name", SHAPE_CASES)
def test_the_drawing_fills_a_figure_and_is_not_crowded(name, align):
    G, layers = SHAPE_CASES[name]
    pos = ne.layered_layout(G, layers=layers, align=align)
    width, height = np.ptp(pos.to_numpy(), axis=0)
    assert 0.59 < height / width < 1.01
    assert compute_crowded_fraction(pos) == 0


@pytest.mark.parametrize("seed", range(5))
def test_edges_that_skip_layers_avoid_the_nodes(seed):
    for G in (
        nx.DiGraph(["ab", "bc", "ac"]),
        nx.DiGraph(["ab", "bc", "cd", "de", "ac", "ce", "ae", "bd"]),
        nx.cycle_graph(7, nx.DiGraph),
        make_random_dag(16, 22, seed),
    ):
        assert not find_nodes_on_edges(G, ne.layered_layout(G, seed=seed))


@pytest.mark.parametrize("seed", range(3))
def test_a_shuffled_grid_has_no_crossing(seed):
    grid = nx.grid_2d_graph(9, 12)
    edges = list(map(sorted, grid.edges))
    G = nx.DiGraph(edges[i] for i in np.random.default_rng(seed).permutation(len(edges)))
    assert count_crossings(G, ne.layered_layout(G, seed=seed)) == 0


def test_a_deep_tree_needs_no_recursion():
    G = nx.path_graph(5000, nx.DiGraph)
    G.add_edges_from((node, -1 - node) for node in range(5000))
    pos = ne.layered_layout(G)
    assert pos.report.crossings == 0
    assert len(np.unique(pos.to_numpy(), axis=0)) == len(G)


def test_barycenter_sweeps_alone_give_a_valid_drawing(monkeypatch):
    from nx_embed.layouts.layered import ordering

    G = make_random_dag(100, 150)
    sifted = ne.layered_layout(G)
    monkeypatch.setattr(ordering, "CONFIG", ordering.CONFIG._replace(max_work=1))
    pos = ne.layered_layout(G)
    assert compute_crowded_fraction(pos) == 0
    assert sifted.report.crossings < pos.report.crossings < 2 * sifted.report.crossings


def test_a_graph_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="at most 250,000 nodes"):
        ne.layered_layout(sparse.csr_array((250_001, 250_001)))
    with pytest.raises(ValueError, match="at most 250,000 edges"):
        ne.layered_layout(sparse.csr_array(np.triu(np.ones((710, 710)), 1)))


def test_text_layers_are_in_natural_order():
    pos = ne.layered_layout(PATH, layers={"a": "stage 2", "b": "stage 10", "c": "stage 11"})
    assert pos["a"][1] > pos["b"][1] > pos["c"][1]


@pytest.mark.parametrize(
    "values", [("1.1", "1.9", "1.10"), ("1.10", "1.15", "1.90"), ("1.1", "1.15", "1.9")]
)
def test_version_numbers_and_decimals_are_each_in_their_own_order(values):
    pos = ne.layered_layout(PATH, layers=dict(zip("abc", values, strict=True)))
    assert pos["a"][1] > pos["b"][1] > pos["c"][1]
