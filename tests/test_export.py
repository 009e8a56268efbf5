from xml.etree import ElementTree

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest

import nx_embed as ne


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("kind", ["graphml", "gml", "gexf"])
def test_coordinates_round_trip_through_a_file(kind, dim, tmp_path):
    G = nx.florentine_families_graph()
    ne.store_coordinates(G, nx.random_layout(G, dim=3, seed=0))
    pos = ne.spectral_layout(G, dim=dim)
    ne.store_coordinates(G, pos)
    getattr(nx, f"write_{kind}")(G, tmp_path / "graph")
    for node, data in getattr(nx, f"read_{kind}")(tmp_path / "graph").nodes(data=True):
        coordinates = [data[axis] for axis in "xyz" if axis in data]
        assert coordinates == pos[node].tolist() + [0.0] * (dim == 1)
        assert {type(value) for value in coordinates} == {float}


def test_gexf_gets_its_position_element(tmp_path):
    G = nx.path_graph(1)
    G.nodes[0]["viz"] = {"size": 3.0}
    H = nx.path_graph(1)
    for graph, viz in (G, False), (H, True):
        ne.store_coordinates(graph, {0: np.float32([1, 2])}, factor=10, viz=viz)
        nx.write_gexf(graph, tmp_path / "graph")
        element = ElementTree.parse(tmp_path / "graph").find(".//{*}position")
        assert element.attrib == {"x": "10.0", "y": "20.0", "z": "0.0"}
    assert G.nodes[0]["viz"]["size"] == 3.0


def test_invalid_layout_does_not_modify_the_graph():
    G = nx.path_graph(2)
    with pytest.raises(ValueError, match="node 1"):
        ne.store_coordinates(G, {0: (0, 0)})
    with pytest.raises(ValueError, match="at most 3 axes"):
        ne.store_coordinates(G, dict(enumerate(np.ones((2, 4)))))
    assert not G.nodes[0]


EXCLUDED_LAYOUTS = ("sequence_layout", "align_layout", "extend_layout", "graph_space_layout")


@pytest.mark.parametrize(
    "name", [name for name in ne.__all__ if "_layout" in name and name not in EXCLUDED_LAYOUTS]
)
def test_every_layout_works_in_draw_and_display(name):
    G = nx.complete_graph(4) if name == "mds_layout" else nx.wheel_graph(6)
    options = (
        {"vectors": np.eye(6) ** 2 + np.arange(6)[:, None]} if name[:3] in ("pca", "lda") else {}
    )
    options |= {"labels": list("aabbcc")} if name == "lda_layout" else {}
    pos = getattr(ne, name)(G, store_pos_as="at", **options)
    figure, axes = plt.subplots(3)
    nx.draw(G, pos, ax=axes[0])
    nx.display(G, canvas=axes[1], node_pos="at")
    nx.display(G, canvas=axes[2], node_pos=lambda G: getattr(ne, name)(G, **options))
    for ax in axes:
        marker_offsets = np.vstack(
            [c.get_offsets() for c in ax.collections if "Path" in type(c).__name__]
        )
        assert np.allclose(marker_offsets, list(pos.values()))
    plt.close(figure)


def test_a_position_read_from_gml_is_replaced():
    G = nx.parse_gml(
        'graph [node [id 0 label "a" graphics [x 77 y 77 z 77 w 5]] node [id 1 label "b"]'
        " edge [source 0 target 1 graphics [width 2 Line [point [x 77 y 77]]]]]"
    )
    H = G.copy()
    ne.store_coordinates(H, {"a": (1, 2), "b": (3, 4)})
    assert H.nodes["a"]["graphics"] == {"x": 1, "y": 2, "w": 5}
    assert "77" not in "".join(nx.generate_gml(H))
    assert G.nodes["a"]["graphics"]["x"] == 77
