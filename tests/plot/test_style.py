from datetime import date, timedelta

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib import colormaps
from matplotlib.colors import to_hex

import nx_embed as ne
from nx_embed.plot.style import resolve_style


def resolve(G, **options):
    return resolve_style(G, np.random.default_rng(0).random((len(G), 2)), **options)


def get_hex_colors(colors):
    return [to_hex(color) for color in colors.palette[colors.indices]]


def get_color_by_text(colors):
    return {text: to_hex(colors.palette[row]) for row, text in colors.legend.items()}


def resolve_node_colors(G, node_color, **options):
    return resolve(G, node_color=node_color, **options).node_style.colors


def list_drawn_edges(style):
    edges = style.edge_style
    return [
        (style.nodes[tail], style.nodes[head], weight)
        for tail, head, weight in zip(edges.tails, edges.heads, edges.weights, strict=True)
    ]


KINDS = list("aabbcc")
DECLARED_KINDS = pd.Series(KINDS, dtype=pd.CategoricalDtype(list("cab")))


@pytest.mark.parametrize(
    ("select", "legend"),
    [
        (lambda H, rows: (H.copy(), DECLARED_KINDS[rows], {}), "cb"),
        (lambda H, rows: (H.copy(), pl.Series(KINDS, dtype=pl.Enum(list("cab")))[rows], {}), "cb"),
        (lambda H, rows: (H.copy(), "kind", {"palette": {"c": "r", "a": "g", "b": "b"}}), "cb"),
        (lambda H, rows: (H.copy(), dict(enumerate(KINDS)), {}), "bc"),
        (lambda H, rows: (H.copy(), pd.Series(KINDS), {}), "bc"),
        (lambda H, rows: (H.copy(), [row // 2 for row in rows], {}), "12"),
        (lambda H, rows: (H.copy(), [row // 2 for row in rows], {"palette": "tab10"}), "12"),
        (lambda H, rows: (H, "kind", {}), "bc"),
    ],
)
def test_a_subgraph_keeps_the_colors_of_its_categories(select, legend):
    G = nx.path_graph(6)
    nx.set_node_attributes(G, dict(enumerate(KINDS)), "kind")
    whole, part = (
        resolve_node_colors(H, node_color, **options)
        for H, node_color, options in (
            select(G.subgraph(rows), rows) for rows in ([0, 1, 2, 3, 4, 5], [2, 3, 4, 5])
        )
    )
    assert get_hex_colors(part) == get_hex_colors(whole)[2:]
    assert len(set(get_hex_colors(whole))) == 3
    assert list(part.legend.values()) == list(legend)


@pytest.mark.parametrize("codes", [range(24), range(1, 43), [0, 3, 4, 7, 9, 11, 15], range(-1, 9)])
@pytest.mark.parametrize("G", [nx.path_graph(300), nx.gnm_random_graph(300, 900, seed=0)])
def test_class_codes_are_categories(G, codes):
    colors = resolve_node_colors(G, np.resize(codes, 300))
    assert colors.color_bar is None
    assert len(colors.legend) == min(len(codes), 20)


def test_categories_that_are_partly_color_names_stay_categories():
    colors = resolve_node_colors(nx.path_graph(3), ["gold", "silver", "bronze"])
    assert list(colors.legend.values()) == ["bronze", "gold", "silver"]


def test_categorical_dtypes_and_community_ids_are_categories():
    texts = ["0.5", "1.5", "7"]
    for series in pl.Series(texts, dtype=pl.Categorical), pd.Categorical([0.5, 1.5, 7]):
        assert len(resolve_node_colors(nx.path_graph(3), series).legend) == 3
    G = nx.connected_caveman_graph(90, 5)
    assert resolve_node_colors(G, [1000 + 7 * (node // 5) for node in G]).color_bar is None


def test_integer_amounts_get_a_color_bar():
    rng = np.random.default_rng(0)
    G = nx.barabasi_albert_graph(300, 1, seed=0)
    depths = nx.shortest_path_length(G, 299)
    ages = rng.integers(18, 60, 300)
    counts = rng.binomial(12, 0.35, 300)
    for values in dict(G.degree), depths, ages, 1990 + ages % 10, rng.integers(0, 101, 300), counts:
        assert resolve_node_colors(G, values).color_bar is not None
    for options in {"palette": "magma"}, {"vmax": 4}:
        assert resolve_node_colors(G, ages % 3, **options).color_bar is not None


def test_the_largest_classes_get_the_most_distinct_colors():
    classes = np.repeat(np.arange(18), np.arange(2, 20))
    color_by_text = get_color_by_text(resolve_node_colors(nx.empty_graph(len(classes)), classes))
    assert list(color_by_text) == list(map(str, range(18)))
    assert [color_by_text[text] for text in ("17", "16", "15")] == ["#0072b2", "#e69f00", "#009e73"]


def test_vmin_and_vmax_fix_the_colors_of_numbers():
    options = {"palette": "magma", "vmin": 0, "vmax": 10}
    colors = resolve_node_colors(nx.path_graph(3), [2.5, 5, 500], **options)
    assert get_hex_colors(colors) == [to_hex(colormaps["magma"](x)) for x in (0.25, 0.5, 1.0)]
    assert colors.color_bar == (0, 10, "linear", "max")
    constant = resolve_node_colors(nx.path_graph(2), [5, 5], **options)
    assert set(get_hex_colors(constant)) == {to_hex(colormaps["magma"](0.5))}
    days = [date(1970, 1, 3), date(1970, 1, 5)]
    colors = resolve_node_colors(nx.path_graph(2), days, vmin=date(1970, 1, 1))
    assert colors.color_bar[:3] == (0, 4, "date")


def test_a_palette_colors_node_and_edge_categories():
    G = nx.Graph([(0, 1, {"kind": "road"}), (1, 2, {"kind": "rail"})])
    palette = {"1": "red", "rail": "blue", "road": "lime"}
    style = resolve(G, node_color=[1, 2, 3], edge_color="kind", palette=palette)
    assert get_color_by_text(style.node_style.colors) == {"1": "#ff0000", "2 others": "#8d979f"}
    assert get_hex_colors(style.edge_style.colors) == ["#00ff00", "#0000ff"]
    colors = resolve_node_colors(G, list("bab"), palette=["red", "blue"])
    assert get_hex_colors(colors) == ["#0000ff", "#ff0000", "#0000ff"]


@pytest.mark.parametrize("graph_type", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_every_form_of_an_edge_argument_gives_the_same_labels(graph_type):
    G = graph_type([(2, 2, {"x": "loop"}), (2, 1, {"x": "b"}), (0, 1, {"x": 1 / 3})])
    by_edge = nx.get_edge_attributes(G, "x")
    by_text = {(str(edge[0]), str(edge[1])): value for edge, value in by_edge.items()}
    for edge_labels in "x", by_edge, by_text, pd.Series(by_edge), list(by_edge.values()):
        style = resolve(G, edge_labels=edge_labels)
        edges = list_drawn_edges(style)
        texts = {sum(edges[index][:2]): text for index, text in style.edge_style.labels.items()}
        assert texts == {4: "loop", 3: "b", 1: "0.333"}


def test_widths_follow_the_attribute_that_the_layout_read_as_weights():
    G = nx.Graph([(0, 1, {"weight": 1, "value": 9}), (1, 2, {"weight": 5, "value": 2})])
    pos = ne.spectral_layout(G, weight="value")
    assert resolve_style(G, pos).edge_style.weights.tolist() == [9, 2]
    assert resolve_style(G, pos).edge_style.widths.title == "value"
    assert resolve_style(G, pos, weight="weight").edge_style.weights.tolist() == [1, 5]
    assert resolve_style(G, pos, weight=None).edge_style.widths is None
    pos = ne.isomap_layout(G, length="value")
    assert resolve_style(G, pos).edge_style.weights.tolist() == [1, 5]


def test_parallel_edges_are_separate_while_few_and_zero_edges_are_dropped():
    G = nx.MultiGraph()
    G.add_weighted_edges_from([(0, 1, 1), (0, 1, -1), (1, 2, 0), *[(2, 3, 1)] * 9, (2, 3, -2)])
    style = resolve(G)
    assert sorted(list_drawn_edges(style)) == [(0, 1, -1), (0, 1, 1), (2, 3, -2), (2, 3, 9)]
    assert style.edge_style.curvatures.tolist() == [0.1, -0.1, 0.1, -0.1]
    assert resolve(G, edge_color="k").edge_style.dashed_mask.sum() == 2


def test_the_diagonal_is_drawn_unless_it_is_self_similarity():
    for chain in [[0.9, 0.1], [0.5, 0.5]], [[0.9, 0.1], [0.1, 0.9]]:
        assert (0, 0, 0.9) in list_drawn_edges(resolve(np.array(chain)))
    assert list_drawn_edges(resolve(np.array([[1, 0.3], [0.3, 1]]))) == [(0, 1, 0.3)]


@pytest.mark.parametrize(
    ("highlight", "nodes", "edges"),
    [
        ([0, 1, 2], [0, 1, 2], [(0, 1), (1, 2)]),
        ({0, 1, 2}, [0, 1, 2], [(0, 1), (0, 2), (1, 2)]),
        ([(2, 0), 3], [0, 2, 3], [(0, 2)]),
        (nx.Graph([(3, 1)]), [1, 3], [(1, 3)]),
        ("2", [2], []),
        (np.array([[0, 3]]), [0, 3], [(0, 3)]),
        (np.arange(4) > 0, [1, 2, 3], [(1, 2), (1, 3), (2, 3)]),
        (pd.Series([True, False], index=[3, 0]), [3], []),
        ({(0, 1): False, (2, 3): True}, [2, 3], [(2, 3)]),
        ("is_hub", [2], []),
        ("is_bridge", [1, 3], [(1, 3)]),
        ([], [], []),
    ],
)
def test_highlight_takes_nodes_paths_and_edges(highlight, nodes, edges):
    G = nx.complete_graph(4)
    nx.set_node_attributes(G, {1: False, 2: True}, "is_hub")
    G.edges[1, 3]["is_bridge"] = True
    style = resolve(G, highlight=highlight)
    assert np.flatnonzero(style.node_style.highlight_mask).tolist() == nodes
    assert sorted(style.node_style.labels.rows[: len(nodes)]) == nodes
    drawn_edges = list_drawn_edges(style)
    assert [drawn_edges[i][:2] for i in np.flatnonzero(style.edge_style.highlight_mask)] == edges


@pytest.mark.parametrize(
    ("attributes", "texts"),
    [
        ({"label": "xyz"}, "xyz"),
        ({"label": "012", "name": "xyz"}, "xyz"),
        ({"label": "xxy"}, "012"),
        ({"label": [5, 6, 7]}, "012"),
    ],
)
def test_labels_default_to_an_attribute_that_holds_names(attributes, texts):
    G = nx.path_graph(3)
    for name, values in attributes.items():
        nx.set_node_attributes(G, dict(enumerate(values)), name)
    assert resolve(G).node_style.labels.texts == list(texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"node_color": "gren"}, r"node_color is 'gren'.*\['club'\].*'green'"),
        ({"edge_color": "kind"}, r"edge_color is 'kind'.*\['weight'\]"),
        ({"node_color": ["red", "gren"] * 17}, "node_color contains 'gren'.*'green'"),
        ({"edge_color": ["r"] * 5}, "edge_color has 5 values for 78 edges"),
        ({"edge_labels": "kind"}, r"edge_labels is 'kind'.*\['weight'\]"),
        ({"edge_labels": {(0, 99): "x"}}, r"no key of edge_labels, such as \(0, 99\)"),
        ({"node_shape": "blob"}, r"node_shape is 'blob'.*\['club'\].*'square'"),
        ({"node_shape": ["o", "sqare"] * 17}, "node_shape contains 'sqare'.*'square'"),
        ({"node_shape": range(34)}, "node_shape has 34 categories"),
        ({"node_color": "club", "palette": "virdis"}, "palette is 'virdis'.*'viridis'"),
        ({"node_color": "club", "palette": {"Officer": "gren"}}, "palette contains 'gren'"),
        ({"node_color": "club", "palette": {"Mr Hi": "r"}}, "no key of palette.*'Mr. Hi'"),
        ({"node_color": "club", "palette": ["r"]}, "palette has 1 colors"),
        ({"palette": "magma"}, "palette requires"),
        ({"node_color": "club", "vmin": 0}, "vmin and vmax require"),
        ({"node_color": range(34), "vmin": 50}, "vmin must be less than vmax"),
        ({"highlight": [99]}, "highlight contains 99"),
        ({"highlight": [(0, 9)]}, r"highlight contains \(0, 9\)"),
        ({"weight": "value"}, "no edge has the attribute 'value'"),
        ({"font_size": 0}, "font_size must be"),
    ],
)
def test_errors_name_the_value_and_the_choices(options, message):
    with pytest.raises(ValueError, match=message):
        resolve(nx.karate_club_graph(), **options)


@pytest.mark.parametrize(
    ("values", "text", "fraction"),
    [
        (np.linspace(0.137, 9.137, 13).tolist(), "5", 4.863 / 9),
        ([date(2020, 1, 3) + timedelta(11 * k) for k in range(13)], "2020-03", 58 / 132),
    ],
)
def test_many_layer_values_get_ticks_at_round_values(values, text, fraction):
    G = nx.path_graph(13, nx.DiGraph)
    pos = ne.layered_layout(G, layers=dict(enumerate(values)))
    axis = resolve_style(G, pos).layer_axis
    expected = pos[0][1] + fraction * (pos[12][1] - pos[0][1])
    assert axis.coordinates[axis.texts.index(text)] == pytest.approx(expected)


def create_timeline(years):
    G = nx.DiGraph([(0, 1), (0, 2), (1, 3), (1, 4)])
    nx.set_node_attributes(G, dict(enumerate(years)), "year")
    return G, ne.layered_layout(G, layers="year")


def test_the_layer_axis_of_an_extended_layout_includes_the_new_layers():
    G, pos = create_timeline([1972, 1985, 1991, 1995, 2015])
    G.add_node(5, year=2040)
    G.add_edge(2, 5)
    pos = ne.extend_layout(G, pos)
    axis = resolve_style(G, pos).layer_axis
    assert (axis.texts[-1], axis.coordinates[-1]) == ("2040", pytest.approx(pos[5][1]))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.7e9 + 60 * k for k in range(5)], ["1700000000", "1700000060"]),
        ([1 + 1e-7 * k for k in range(5)], ["1", "1.0000001"]),
        ([k / 3 for k in range(5)], ["0", "0.333333"]),
        (
            pd.date_range("2020", periods=5, freq="ms"),
            ["2020-01-01 00:00:00.000000", "2020-01-01 00:00:00.001000"],
        ),
    ],
)
def test_layer_ticks_have_enough_digits_to_differ(values, expected):
    assert resolve_style(*create_timeline(values)).layer_axis.texts[:2] == expected


def test_a_layer_axis_is_shown_only_while_the_layers_are_to_scale():
    G, pos = create_timeline([1972, 1985, 1991, 1995, 2015])
    points = pos.to_numpy()
    scaled = ne.align_layout(pos, 3 * points + 1)
    assert resolve_style(G, scaled).layer_axis.texts == ["1972", "1985", "1991", "1995", "2015"]
    rotated = ne.align_layout(pos, points @ [[0.8, 0.6], [-0.6, 0.8]])
    assert resolve_style(G, rotated).layer_axis is None
