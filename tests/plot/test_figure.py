import io
import pickle

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import nx_embed as ne
from tests.support.figures import (
    count_label_overlaps,
    count_overlaps,
    get_label_boxes,
    get_legend_labels,
    get_marker_circles,
    get_markers,
    render_pixels,
)
from tests.support.strategies import draw_graph


def draw_on_new_figure(G, pos=None, figsize=(5, 5), **options):
    pos = nx.circular_layout(G) if pos is None else pos
    return ne.plot.draw(G, pos, ax=Figure(figsize).subplots(), **options)


def get_node_colors(ax):
    get_markers(ax).update_scalarmappable()
    return [to_hex(color) for color in get_markers(ax).get_facecolors()]


@given(draw_graph(), st.integers(0, 999))
def test_every_node_and_edge_is_shown_and_no_label_is_covered(G, seed):
    rng = np.random.default_rng(seed)
    for _, _, data in G.edges(data=True):
        data["weight"] = rng.normal()
    pos = dict(zip(G, rng.normal(size=(len(G), 2)) * 10.0 ** rng.integers(-5, 5), strict=True))
    ax = draw_on_new_figure(
        G, pos, rng.uniform(3, 7, 2), node_color=rng.choice(["a", "bb"], len(G))
    )
    lines = ax.collections[0]
    node_by_position = {tuple(point): node for node, point in pos.items()}
    edges = [
        tuple(node_by_position[tuple(point)] for point in path[[0, -1]])
        for path in lines.get_segments()
    ]
    assert nx.utils.edges_equal(edges, G.edges)
    if edges:
        weights = np.array([G.edges[edge]["weight"] for edge in edges])
        assert np.array_equal(np.argsort(abs(weights)), np.argsort(lines.get_linewidths()))
        assert np.array_equal(weights < 0, lines.get_colors()[:, 0] > 0.5)
    assert count_label_overlaps(ax) == 0
    assert np.array_equal(get_markers(ax).get_offsets(), list(pos.values()))
    legend = ax.get_legend().get_window_extent()
    assert all(
        ax.bbox.contains(*point) and not legend.contains(*point)
        for point in get_marker_circles(ax)[0]
    )


def test_draw_computes_a_layout_and_labels_the_most_important_nodes():
    G = nx.les_miserables_graph()
    ax = ne.plot.draw(G)
    assert np.array_equal(get_markers(ax).get_offsets(), ne.spe_layout(G).to_numpy())
    assert [text.get_text() for text in ax.texts][:3] == ["Valjean", "Marius", "Enjolras"]
    assert get_legend_labels(ax)[:2] == ["weight", "31"]
    assert count_overlaps(ax) == 0
    initial_label_count = len(get_label_boxes(ax))
    ax = pickle.loads(pickle.dumps(ax))
    ax.figure.set_size_inches(3.5, 3.5)
    assert 5 < len(get_label_boxes(ax)) < initial_label_count
    assert initial_label_count > 50
    assert count_label_overlaps(ax) == 0


def test_names_and_categories_are_not_parsed_as_mathtext():
    names = ["$x_1$", "_a", r"$\nope$", "5$ & 6$_"]
    G = nx.path_graph(names)
    nx.set_node_attributes(G, dict(zip(names, names, strict=True)), "_$^$")
    nx.set_node_attributes(G, dict(zip(names, [0.5, 1, 2, 3], strict=True)), "$^$")
    ax = draw_on_new_figure(G, node_color="_$^$", node_size="$^$")
    assert {text.get_text() for text in ax.texts} == set(names)
    assert get_legend_labels(ax)[:6] == ["_$^$", *sorted(names), "$^$"]
    assert not any(text.get_parse_math() for text in [*ax.texts, *ax.get_legend().get_texts()])
    render_pixels(ax, 30)
    render_pixels(draw_on_new_figure(G, node_color="$^$"), 30)


@pytest.mark.parametrize(
    ("values", "legend"),
    [
        (["m", "w"] * 3, ["m", "w"]),
        ([True, False, None] * 2, ["False", "True", "missing"]),
        ([2, 1, 0] * 2, ["0", "1", "2"]),
        (["10", "9", "11"] * 2, ["9", "10", "11"]),
        (["b", np.nan, pd.NA, 1, (1, 2), "b"], ["1", "(1, 2)", "b", "missing"]),
        (["gold", "silver"] * 3, ["gold", "silver"]),
    ],
)
def test_categories_get_a_legend(values, legend):
    G = nx.path_graph(6)
    nx.set_node_attributes(G, dict(enumerate(values)), "kind")
    ax = draw_on_new_figure(G, node_color="kind")
    assert get_legend_labels(ax) == ["kind", *legend]
    legend_colors = [to_hex(handle.get_color()) for handle in ax.get_legend().legend_handles[1:]]
    assert len(set(legend_colors)) == len(legend)
    color_by_label = dict(zip(legend, legend_colors, strict=True))
    assert get_node_colors(ax) == [
        color_by_label.get(str(value), legend_colors[-1]) for value in values
    ]


def test_rare_categories_share_a_color():
    ax = draw_on_new_figure(
        nx.empty_graph(90), node_color=[f"k{min(node, 40)}" for node in range(90)]
    )
    assert "k40" in get_legend_labels(ax)
    assert get_legend_labels(ax)[-1] == "22 others"


@pytest.mark.parametrize("values", [[0.5, 2, 1, None], ["0.5", "2", "1", None], [17, 80, 33, None]])
def test_numbers_get_a_color_bar(values):
    G = nx.path_graph("abcd")
    ax = draw_on_new_figure(G, node_color=pd.Series(values, list(G), name="age")[::-1])
    assert ax.figure.axes[1].get_ylabel() == "age"
    assert ax.figure.axes[1].get_ylim() == (float(values[0]), float(values[1]))
    assert get_node_colors(ax)[:2] == ["#440154", "#fde725"]
    assert get_legend_labels(ax) == ["missing"]


def test_networkx_views_and_partitions_are_read_by_node():
    G = nx.star_graph(["hub", *"abcdefg"])
    ax = draw_on_new_figure(G, node_color=[{"a", "b"}, {"hub"}], node_size=G.degree, labels=G.nodes)
    assert get_legend_labels(ax) == ["group 0", "group 1", "missing"]
    assert get_markers(ax).get_sizes().tolist() == [7] + [1] * 7
    assert [text.get_text() for text in ax.texts] == list(G)
    ax = draw_on_new_figure(G, node_color=pd.date_range("2001", periods=8, freq="YS"))
    render_pixels(ax, 30)
    assert "2004" in [tick.get_text() for tick in ax.figure.axes[1].get_yticklabels()]


def test_a_long_legend_and_large_markers_cover_no_text():
    G = nx.path_graph(36)
    kinds = [f"a department with a very long name, number {node % 18}" for node in G]
    ax = draw_on_new_figure(G, figsize=(4, 3), node_color=kinds, node_size=400)
    assert len(set(get_legend_labels(ax))) == 18
    assert count_label_overlaps(ax) == 0
    assert ax.get_legend().get_window_extent().x0 > get_marker_circles(ax)[0][:, 0].max()


def test_colors_are_used_as_given():
    G = nx.path_graph(3)
    assert (
        get_node_colors(draw_on_new_figure(G, node_color="red"))
        == get_node_colors(draw_on_new_figure(G, node_color=(1, 0, 0)))
        == ["#ff0000"]
    )
    for node_color in ["r", "lime", "#0000ff"], np.eye(3):
        ax = draw_on_new_figure(G, node_color=node_color)
        assert (get_node_colors(ax), get_legend_labels(ax)) == (
            ["#ff0000", "#00ff00", "#0000ff"],
            [],
        )


def test_node_size_and_labels_arguments():
    G = nx.path_graph(["first", "second", "third"])
    nx.set_node_attributes(G, {"first": 1e6, "second": 4e6, "third": 2e6}, "people")
    assert get_markers(draw_on_new_figure(G, node_size=[10, 20, 30])).get_sizes().tolist() == [
        10,
        20,
        30,
    ]
    areas = get_markers(draw_on_new_figure(G, node_size="people")).get_sizes()
    assert np.allclose(areas / areas[0], [1, 4, 2])
    for labels, texts in (False, []), (["third"], ["third"]), ({"first": "one"}, ["one"]):
        assert [text.get_text() for text in draw_on_new_figure(G, labels=labels).texts] == texts
    crowded_graph = nx.empty_graph(range(1000, 1060))
    assert len(draw_on_new_figure(crowded_graph, figsize=(1.5, 1.5)).texts) < 60
    assert len(draw_on_new_figure(crowded_graph, figsize=(1.5, 1.5), labels=True).texts) == 60


def test_arrowheads_loops_and_reverse_arcs_can_be_seen():
    G = nx.DiGraph([(0, 1), (2, 3), (3, 2), (3, 3)])
    ax = draw_on_new_figure(G, {0: (0, 0), 1: (1, 0), 2: (0, 0.6), 3: (1, 0.6)}, labels=False)
    dark_mask = render_pixels(ax).min(axis=2) < 0.8
    (centers, radii) = get_marker_circles(ax)

    def measure_thickness(node, x_offset, y_offset=0):
        x, y = (centers[node] + [x_offset, y_offset]).astype(int)
        return dark_mask[y - 8 : y + 8, x].sum()

    assert measure_thickness(1, -radii[1] - 7) > 1.5 * measure_thickness(0, radii[0] + 7) > 0
    assert (
        measure_thickness(2, 150)
        == 0
        < min(measure_thickness(2, 150, 17), measure_thickness(2, 150, -17))
    )
    assert measure_thickness(3, 0, radii[3] + 12) > 0 == measure_thickness(2, 0, radii[2] + 12)


@pytest.mark.parametrize(("skew", "lines"), [(1e-12, 3), (0.1, 9)])
def test_rounding_error_does_not_make_a_matrix_directed(skew, lines):
    ax = draw_on_new_figure(1 + skew * np.tri(3), nx.circular_layout(range(3)))
    assert len(ax.collections[0].get_segments()) == lines


@pytest.mark.parametrize("dpi", [50, 150])
def test_rasterized_edges_and_nodes_have_correct_positions_and_colors(dpi):
    G = nx.empty_graph(50_001, nx.DiGraph)
    G.add_edges_from((node, node + 1) for node in range(10, 10_100))
    G.add_weighted_edges_from([(0, 1, 1), (2, 3, -1)])
    points = np.zeros((len(G), 2))
    points[:5] = (0, 1), (4, 2), (3, -1), (4, 1.2), (1, -1)
    ax = draw_on_new_figure(G, dict(enumerate(points)), labels=False, node_color="red")
    image = render_pixels(ax, dpi)

    def get_darkest_pixel(point):
        x, y = (ax.transData.transform(point) * dpi / 100).astype(int)
        patch = image[y - 1 : y + 2, x - 1 : x + 2].reshape(-1, 3)
        return patch[patch.sum(axis=1).argmin()]

    assert get_darkest_pixel((2, 1.5)).argmax() == 2  # blue
    assert get_darkest_pixel((3.5, 0.1)).argmin() == 2  # orange
    assert get_darkest_pixel((0.4, 1.1)).sum() > get_darkest_pixel((3.6, 1.9)).sum()
    assert get_darkest_pixel((1, -1))[0] > 0.95 > 0.8 > get_darkest_pixel((1, -1))[1]
    assert get_darkest_pixel((2, 0.5)).min() == 1
    ax.set(xlim=(1.9, 2.1), ylim=(1.42, 1.62))
    image = render_pixels(ax, dpi)
    assert get_darkest_pixel((2.04, 1.51)).min() < 1 == get_darkest_pixel((2.04, 1.53)).min()
    ax.figure.savefig(file := io.BytesIO(), format="svg", dpi=dpi)
    assert file.tell() < 100_000


@pytest.mark.parametrize("G", [nx.DiGraph(), nx.empty_graph(1), np.ones((3, 3)), nx.path_graph(2)])
@pytest.mark.parametrize("dim", [1, 3])
def test_tiny_graphs_and_coincident_nodes(G, dim):
    ax = draw_on_new_figure(G, dict.fromkeys(range(3), [7] * dim))
    render_pixels(ax, 30)
    assert [ax.bbox.contains(*point) for point in get_marker_circles(ax)[0]] == [True] * len(G)


def test_explicit_axis_limits_are_preserved():
    ax = Figure().subplots()
    G = nx.path_graph(3)
    ax.set(xlim=(-5, 5), ylim=(-2, 9))
    ne.plot.draw(G, nx.circular_layout(G), ax=ax)
    assert (ax.get_xlim(), ax.get_ylim()) == ((-5, 5), (-2, 9))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"node_color": "clubs"}, r"node_color is 'clubs'.*\['club'\]"),
        ({"node_color": [1, 2]}, "node_color has 2 values for 34 nodes"),
        ({"node_color": {"x": 1}}, "no key of node_color, such as 'x'"),
        ({"node_size": -5}, "node_size is -5"),
        ({"node_size": "club"}, "node_size of node 0 is 'Mr. Hi'"),
        ({"node_size": {0: 5}}, "node_size of node 1 is missing"),
        ({"labels": "name"}, "labels is 'name'"),
    ],
)
def test_invalid_input_raises_before_a_figure_is_created(options, message):
    with pytest.raises(ValueError, match=message):
        ne.plot.draw(nx.karate_club_graph(), **options)
    assert not plt.get_fignums()
