import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nx_embed as ne
from nx_embed.inputs.graph import read_pattern
from nx_embed.inputs.node_keys import find_node_rows, match_nodes, read_node_values

KARATE = nx.karate_club_graph()
TEXT_KARATE = nx.parse_edgelist(nx.generate_edgelist(KARATE, data=False))  # in another order
POS = nx.spring_layout(KARATE, seed=0)


def round_trip_csv(table):
    return pd.read_csv(io.StringIO(table.to_csv()), index_col=0)


@pytest.mark.parametrize(
    ("keys", "nodes", "expected"),
    [
        ([0, 1, 7], ["1", "0"], ["0", "1", 7]),
        (["0", "0", "1.0"], [0, 1], [0, 0, 1]),
        ([0], [0, "0"], [0]),
        (["0", 0], [0], ["0", 0]),
        ([7], ["07", "007"], [7]),
        ([7], ["07", "7"], ["7"]),
        (["ANN", "ann"], ["Ann"], ["ANN", "ann"]),
        ([" ann"], ["Ann"], ["Ann"]),
    ],
)
def test_keys_match_nodes_only_one_to_one(keys, nodes, expected):
    assert match_nodes(keys, nodes) == expected


def test_every_form_of_node_values_gives_the_same_list():
    G = nx.path_graph(["2", "0", "1"])
    nx.set_node_attributes(G, dict(G.degree), "degree")
    series = pd.Series([2, 1, 1])
    for argument in (
        "degree",
        G.degree,
        G.nodes(data="degree"),
        {0: 2, 1: 1, 2: 1, 3: 9},
        series,
        series.to_frame(),
        pd.concat([series, series]),
        np.array([1, 2, 1]),
    ):
        assert read_node_values(read_pattern(G), argument, "sizes") == [1, 2, 1]


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("size", "no node has that attribute"),
        ({"a": 1}, "no key of sizes, such as 'a'"),
        (pd.Series([1, 2], [0, 0]), "gives node 0 two values, 1 and 2"),
        (pd.DataFrame(np.eye(2)), "must be one column"),
        ([1], "1 values for 2 nodes"),
    ],
)
def test_invalid_node_values_raise_a_specific_error(argument, message):
    with pytest.raises(ValueError, match=message):
        read_node_values(read_pattern(nx.path_graph(2)), argument, "sizes")


def test_a_collection_of_nodes_is_matched():
    graph = read_pattern(nx.path_graph(["2", "0", "1"]))
    assert find_node_rows(graph, np.array([0, 2, 0]), "nodes") == [1, 0, 1]
    with pytest.raises(ValueError, match="nodes contains 3"):
        find_node_rows(graph, [0, 3], "nodes")


def test_integer_keys_match_text_nodes_in_every_argument():
    text_pos = {str(node): point for node, point in POS.items()}
    clubs = round_trip_csv(pd.Series(dict(KARATE.nodes(data="club")), name="club"))["club"]
    assert ne.stress(TEXT_KARATE, POS) == ne.stress(TEXT_KARATE, text_pos)
    actual = ne.lda_layout(TEXT_KARATE, vectors=POS, labels=clubs)
    expected = ne.lda_layout(TEXT_KARATE, vectors=text_pos, labels=clubs.rename(str))
    assert np.array_equal(actual.to_numpy(), expected.to_numpy())
    assert np.array_equal(ne.stress_layout(TEXT_KARATE, pos=POS, fixed=[9])["9"], POS[9])


@pytest.mark.parametrize("G", [TEXT_KARATE, nx.relabel_nodes(TEXT_KARATE, int)], ids=["str", "int"])
def test_a_default_index_is_ambiguous_for_numbered_nodes_in_another_order(G):
    table = round_trip_csv(pd.DataFrame(POS).T)
    with pytest.raises(ValueError, match="in another order"):
        ne.neighbor_recall(G, table)
    assert ne.neighbor_recall(G, table.rename_axis("node")) == ne.neighbor_recall(G, POS)
