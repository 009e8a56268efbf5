"""The arguments of `explore`, and the content of its file."""

import base64
import inspect
import json
import re
import sys
import zlib
from datetime import date

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import nx_embed as ne
from nx_embed.plot.explore import limits


def decompress_payload(view):
    return zlib.decompress(
        base64.b64decode(re.search(r'id="payload".*?>(.*?)<', view.to_html())[1])
    )


def read_scene(view):
    payload = decompress_payload(view)
    return json.loads(payload[4 : 4 + int.from_bytes(payload[:4], "little")])


def explore_staff(**options):
    G = nx.Graph(name="SECRET graph")
    G.add_node("SECRET id 1", alias="A", team="red team", email="SECRET a", age=np.nan)
    G.add_node("SECRET id 2", alias="B", team="blue team", email="SECRET b", age=40)
    G.add_edge(*G, note="SECRET note")
    return ne.plot.explore(G, nx.circular_layout(G), labels="alias", **options)


def test_the_keywords_are_those_of_draw():
    expected = dict(inspect.signature(ne.plot.draw).parameters)
    parameters = dict(inspect.signature(ne.plot.explore).parameters)
    assert expected.keys() ^ parameters.keys() == {"ax", "rasterized", "node_attributes"}
    assert all(
        parameters[name].default == expected[name].default for name in expected.keys() & parameters
    )


def test_by_default_the_file_has_only_the_data_that_is_drawn():
    view = explore_staff(node_color="team")
    assert read_scene(view)["nodes"]["attributes"] == [["team", ["red team", "blue team"]]]
    assert b"SECRET" not in decompress_payload(view) + view.to_html().encode()
    view = explore_staff(node_color="team", node_attributes=False, legend=False)
    assert b"team" not in decompress_payload(view)


@pytest.mark.parametrize(
    ("node_attributes", "expected"),
    [
        (True, ["alias", "team", "email", "age"]),
        (False, []),
        ([], []),
        ("email", ["email"]),
        (("age", "email"), ["age", "email"]),
    ],
)
def test_node_attributes_selects_the_stored_attributes(node_attributes, expected):
    view = explore_staff(node_color="team", node_attributes=node_attributes)
    attributes = dict(read_scene(view)["nodes"]["attributes"])
    assert list(attributes) == expected
    assert attributes.get("age", [None, "40"]) == [None, "40"]
    assert f"node_attributes={expected}" in repr(view)


def test_invalid_node_attributes():
    with pytest.raises(ValueError, match=r"'mail', but no node has .* \['age', 'alias'"):
        explore_staff(node_attributes=["mail"])
    with pytest.raises(TypeError, match="node_attributes must be"):
        explore_staff(node_attributes={"email": False})
    with pytest.raises(ValueError, match="no attributes"):
        ne.plot.explore(1 - np.eye(2), np.eye(2), node_attributes="age")


def test_save_writes_a_page_whose_policy_forbids_requests(tmp_path):
    view = explore_staff()
    view.save(tmp_path / "view.html")
    page = (tmp_path / "view.html").read_text(encoding="utf-8")
    assert page == view.to_html() == explore_staff().to_html()
    policy = re.search(r'Content-Security-Policy" content="(.*?)"', page)[1]
    assert policy.startswith("default-src 'none';")
    assert set(re.findall(r" (?!'sha256-)(\S+?)(?:;|$)", policy)) == {"'none'", "data:"}
    with pytest.raises(ValueError, match="save writes HTML"):
        view.save(tmp_path / "view.png")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 1500.5], ["10", "100", "1,000"]),
        ([-2.5, 0.1, 0.2, 0.3, 0.4, 0.5, 1.5], ["-2", "-1", "0", "1", "2"]),
        ([date(year, 6, 1) for year in range(2001, 2008)], [*map(str, range(2002, 2008))]),
    ],
)
def test_color_bar_ticks(values, expected):
    G = nx.path_graph(7)
    (section,) = read_scene(ne.plot.explore(G, nx.circular_layout(G), values))["legend"]
    assert [text for _, text in section["ticks"]] == expected


@pytest.mark.parametrize("convert", [nx.MultiGraph, nx.to_numpy_array, nx.to_scipy_sparse_array])
def test_the_edge_limit_counts_an_undirected_edge_once(monkeypatch, convert):
    monkeypatch.setattr(limits, "MAX_EDGE_COUNT", 10)
    assert "10 edges" in repr(ne.plot.explore(convert(nx.cycle_graph(10)), np.eye(10)))
    for G in nx.cycle_graph(11), nx.cycle_graph(11, nx.DiGraph), nx.complete_graph(11):
        with pytest.raises(ValueError, match=r"at most .* 10 edges, but G has 11 nodes"):
            ne.plot.explore(convert(G), np.eye(11))


def test_too_many_nodes_are_rejected_before_the_layout(monkeypatch):
    monkeypatch.setattr("nx_embed.layouts.spe.spe_layout", None)
    with pytest.raises(ValueError, match=r"1,000,001 nodes .* plot\.draw"):
        ne.plot.explore(sparse.csr_array((1_000_001, 1_000_001)))


def test_missing_matplotlib_names_the_extra(monkeypatch):
    for name in [name for name in sys.modules if name.partition(".")[0] == "matplotlib"]:
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[plot\]"'):
        explore_staff()
