import json

import networkx as nx
import numpy as np
import pytest
from networkx.readwrite.gml import literal_destringizer, literal_stringizer

import nx_embed as ne
from tests.stored import write_format_1 as format_1
from tests.support.builder_cases import BUILDERS, assert_same_graph

X = np.random.default_rng(0).normal(size=(40, 3))
ROUND_TRIPS = {
    "literal GML": lambda H: nx.parse_gml(nx.generate_gml(H), destringizer=literal_destringizer),
    "literal GML both ways": lambda H: nx.parse_gml(
        nx.generate_gml(H, literal_stringizer), destringizer=literal_destringizer
    ),
    "JSON": lambda H: nx.node_link_graph(json.loads(json.dumps(nx.node_link_data(H)))),
}


@pytest.mark.parametrize("build", BUILDERS.values(), ids=BUILDERS)
@pytest.mark.parametrize("way", ROUND_TRIPS)
def test_settings_are_prefixed_and_round_trip_through_files(build, way):
    H = ROUND_TRIPS[way](build(X[:30]))
    assert all(key.startswith("nx_embed_") for key in H.graph)
    ne.add_points(H, X[:30], X[30:])
    assert_same_graph(H, build(X))


@pytest.mark.parametrize("name", ["knn_mutual", "epsilon", "k_mst"])
def test_format_1_is_migrated_only_when_add_points_succeeds(name):
    H = nx.read_gml(format_1.OUTPUT_DIRECTORY / f"{name}.gml", destringizer=literal_destringizer)
    H.graph["b"] = "the user's own"
    X = format_1.create_sheet()
    before = dict(H.graph)
    with pytest.raises(ValueError, match="not the data"):
        ne.add_points(H, 2 * X[: len(H)], X[len(H) :])
    assert H.graph == before
    ne.add_points(H, X[: len(H)], X[len(H) :])
    assert H.graph == format_1.BUILDERS[name](X).graph | {"b": "the user's own"}


def test_the_users_attributes_are_not_settings():
    H = ne.epsilon_graph(X[:30], 1.0)
    user_attributes = {
        "builder": "epsilon_graph",
        "epsilon": 9,
        "automatic": 1,
        "metric": "",
        "checksum": "",
    }
    H.graph |= user_attributes
    ne.add_points(H, X[:30], X[30:])
    assert H.graph == ne.epsilon_graph(X, 1.0).graph | user_attributes


def test_a_later_format_is_rejected():
    H = ne.knn_graph(X[:30])
    H.graph["nx_embed_format"] = 3
    with pytest.raises(nx.NetworkXError, match="later release"):
        ne.add_points(H, X[:30], X[30:])
