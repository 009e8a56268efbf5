import io

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from matplotlib.figure import Figure

import nx_embed as ne
from tests.support.strategies import draw_graph_with_positions

G = nx.relabel_nodes(nx.wheel_graph(8), lambda node: (7 - node, "a"))
POS = ne.Layout(zip(G, np.random.default_rng(0).integers(99, size=(8, 2)) / 8, strict=True))


def round_trip_csv(pos, read=pd.read_csv, **options):
    return read(io.StringIO(pos.to_frame().to_csv()), **options)


def read_coordinates(G, table):
    H = G.copy()
    ne.store_coordinates(H, table)
    return [[data[axis] for axis in "xyz" if axis in data] for _, data in H.nodes(data=True)]


@given(draw_graph_with_positions())
def test_a_layout_is_unchanged_by_a_csv_round_trip(placed):
    G = placed[0]
    pos = ne.Layout(placed[1].items())
    for table in (
        pos.to_numpy(),
        pos.to_numpy().tolist(),
        pos.to_frame()[::-1],
        pd.Series(list(pos.values()), pos.to_frame().index)[::-1],
        round_trip_csv(pos)[::-1].reset_index(drop=True),
        round_trip_csv(pos, index_col=0).assign(group="a", degree=3),
        round_trip_csv(pos, pl.read_csv, infer_schema_length=None).reverse(),
    ):
        assert np.allclose(read_coordinates(G, table), read_coordinates(G, pos), rtol=1e-12, atol=0)


@pytest.mark.parametrize(
    "names",
    [["007", "1", "2.50"], ["NA", "a", "A"], [2**60 + 1, 2**60 + 2, 5], [2, 0, 1], [True, False]],
)
@pytest.mark.parametrize("index_col", [None, 0])
def test_labels_changed_by_a_csv_round_trip_are_matched(names, index_col):
    H = nx.path_graph(names)
    pos = ne.Layout(zip(names, POS.values(), strict=False))
    assert read_coordinates(H, round_trip_csv(pos, index_col=index_col)) == read_coordinates(H, pos)


def extend_by_one_node(pos):
    return ne.extend_layout(nx.compose(G, nx.Graph([((0, "a"), "new")])), pos).to_numpy()


def create_axes():
    return Figure().subplots()


CALLS = {
    "recall": lambda pos: ne.neighbor_recall(G, pos),
    "stress": lambda pos: ne.stress(G, pos),
    "reconstruct": lambda pos: nx.to_numpy_array(ne.reconstruct(G, pos)),
    "pins": lambda pos: ne.stress_layout(G, pos=pos, fixed=list(G)[:5]).to_numpy(),
    "extend": extend_by_one_node,
    "align": lambda pos: ne.align_layout(pos, nx.circular_layout(G))[7, "a"],
    "reference": lambda pos: ne.align_layout(nx.circular_layout(G), pos).to_numpy(),
    "overlaps": lambda pos: ne.plot.remove_overlaps(G, pos, 2000).to_numpy(),
    "compare": lambda pos: (
        ne.plot.compare(G, [pos], ax=create_axes())[0].collections[1].get_offsets()
    ),
    "spectrum": lambda pos: ne.plot.spectrum(pos, ax=create_axes()).patches[0].get_height(),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_function_that_accepts_positions_accepts_a_table(call):
    expected = call(dict(POS))
    assert np.array_equal(call(POS.to_numpy()), expected)
    assert np.array_equal(call(round_trip_csv(POS)), expected)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.zeros((2, 3)), "2 rows for 3 nodes"),
        (np.zeros((3, 2, 2)), r"shape is \(3, 2, 2\)"),
        ([[0, 0], [1], [2, 2]], "same number of coordinates"),
        (pd.DataFrame(np.eye(3)), "numbered from 0, and so are the nodes, but in another order"),
        (pd.DataFrame({"node": [0, 1, 1], "x": 0.5}), "more than one row for 1"),
        (pd.DataFrame({"node": [0, 1], "x": 0.5}), "no position for node 2"),
        (
            pd.DataFrame({"node": [0, 1, 2], "x": [0, "far", 1]}),
            "row 1, column 'x' of pos is 'far'",
        ),
        (pd.DataFrame({"node": [0, 1, 2], "x": [0, None, 1]}), "position of node 1"),
    ],
)
def test_an_invalid_table_raises_a_specific_error(table, message):
    with pytest.raises(ValueError, match=message):
        ne.neighbor_recall(nx.path_graph([2, 0, 1]), table)
