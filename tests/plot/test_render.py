"""What `draw` renders: edges, highlights, backgrounds, file formats, limits, zoom and 3-D."""

import io
import re
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.path import Path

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

pytestmark = pytest.mark.filterwarnings("error")
KARATE = nx.karate_club_graph()
KARATE_POS = nx.kamada_kawai_layout(KARATE, weight=None)


def create_axes(figsize=(5, 4), **options):
    return Figure(figsize).add_subplot(**options)


def get_edge_paths(ax):
    """Return each edge as densely sampled pixel coordinates."""
    paths = (Path(ax.transData.transform(path)) for path in ax.collections[0].get_segments())
    return [path.interpolated(200 // len(path)).vertices for path in paths]


def get_pixel(ax, image, point):
    x, y = ax.transData.transform(point).astype(int)
    return image[y, x]


def get_visible_texts(ax):
    return {text.get_text() for text in ax.texts if text.get_visible()}


def save_as_text(ax, file_format, **options):
    ax.figure.savefig(file := io.BytesIO(), format=file_format, **options)
    return file.getvalue().decode()


def create_large_graph():
    G = nx.grid_2d_graph(75, 75, create_using=nx.DiGraph)
    G.remove_edges_from([(u, v) for u, v in G.edges if u > v])
    return G, {node: node for node in G}


def test_a_category_has_one_color_in_all_panels_of_a_figure():
    colors = {}
    for ax, kinds in zip(Figure().subplots(1, 3), ["abc", "bcd", "da"], strict=True):
        G = nx.path_graph(kinds)
        nx.set_node_attributes(G, {node: node for node in G}, "kind")
        ne.plot.draw(G, nx.circular_layout(G), "kind", ax=ax)
        for node, color in zip(G, get_markers(ax).get_facecolors().tolist(), strict=True):
            assert colors.setdefault(node, color) == color
    assert len(set(map(tuple, colors.values()))) == 4


@pytest.mark.parametrize("graph_type", [nx.MultiGraph, nx.MultiDiGraph])
def test_edges_bend_around_nodes_and_parallel_edges_stay_apart(graph_type):
    G = graph_type([(0, 1), (0, 2), (0, 3), (3, 0), (0, 3), (1, 3)])
    ax = ne.plot.draw(G, {node: (node, 0) for node in G}, ax=create_axes())
    centers, radii = get_marker_circles(ax)
    paths = get_edge_paths(ax)
    assert len(paths) == 6
    for path in paths:
        distances = np.linalg.norm(path[:, None] - centers, axis=2)
        endpoint_rows = distances[[0, -1]].argmin(axis=1)
        assert np.delete(distances.min(axis=0) > radii, endpoint_rows).all()
    heights = [path[len(path) // 2, 1] for path in paths if np.ptp(path[:, 0]) > 280]
    assert len(heights) == 3
    assert np.diff(np.sort(heights)).min() > 10
    assert sum(np.ptp(path[:, 1]) < 1e-6 for path in paths) == 1


def test_loops_show_their_weight_and_sign():
    G = nx.DiGraph()
    G.add_weighted_edges_from([(0, 0, 0.95), (1, 1, 0.02), (2, 2, -0.5)])
    ax = ne.plot.draw(G, {node: (node, 0) for node in G}, ax=create_axes())
    lines = ax.collections[0]
    order = np.argsort([path[0, 0] for path in lines.get_segments()])
    widths = np.array(lines.get_linewidths())[order]
    assert widths[0] > widths[2] > widths[1]
    assert (lines.get_colors()[order, 0] > 0.5).tolist() == [False, False, True]
    assert all(ax.bbox.contains(*point) for path in get_edge_paths(ax) for point in path)


def test_edge_labels_lie_at_their_edges_and_cover_nothing():
    G = nx.florentine_families_graph()
    pos = nx.kamada_kawai_layout(G)
    texts = {edge: f"e{index}" for index, edge in enumerate(G.edges)}
    ax = ne.plot.draw(G, pos, ax=create_axes((7, 6)), edge_labels=texts, font_size=8)
    assert get_visible_texts(ax) == {*G, *texts.values()}
    assert {text.get_fontsize() for text in ax.texts} == {8}
    assert count_label_overlaps(ax) == 0
    centers, radii = get_marker_circles(ax)
    box_by_text = dict(
        zip((text.get_text() for text in ax.texts), get_label_boxes(ax), strict=True)
    )
    for text, path in zip(texts.values(), get_edge_paths(ax), strict=True):
        box = box_by_text[text]
        assert np.linalg.norm(np.clip(path, *box) - path, axis=1).min() < 6
        assert (np.linalg.norm(np.clip(centers, *box) - centers, axis=1) > radii).all()


def test_shapes_and_edge_colors_match_their_legend():
    G = nx.Graph([(0, 1, {"kind": "rail"}), (1, 2, {"kind": "road"})])
    nx.set_node_attributes(G, {0: "city", 1: "town", 2: "city"}, "type")
    pos = {0: (0, 0), 1: (1, 0), 2: (2, 0)}
    options = {"node_shape": "type", "edge_color": "kind", "palette": {"rail": "r", "road": "b"}}
    ax = ne.plot.draw(G, pos, "k", 900, False, create_axes(), **options)
    assert get_legend_labels(ax) == ["type", "city", "town", "kind", "rail", "road"]
    assert [handle.get_marker() for handle in ax.get_legend().legend_handles[1:3]] == ["o", "s"]
    image = render_pixels(ax)
    corners = get_marker_circles(ax)[0].astype(int) + 18
    assert [image[y, x].max() < 0.1 for x, y in corners] == [False, True, False]
    assert [get_pixel(ax, image, (x, 0)).argmax() for x in (0.5, 1.5)] == [0, 2]
    ax = ne.plot.draw(G, pos, [0.5, 1, 2], ax=create_axes(), legend=False, **options)
    assert (ax.get_legend(), ax.figure.axes) == (None, [ax])


@pytest.mark.parametrize("size", [5, 75])
def test_highlight_fades_everything_else(size):
    G = nx.grid_2d_graph(size, size)
    path = [(1, 1), (2, 1), (3, 1)]
    ax = ne.plot.draw(G, {v: v for v in G}, labels=False, ax=create_axes((7, 7)), highlight=path)
    image = render_pixels(ax)
    assert max(get_pixel(ax, image, point).min() for point in [(2, 1), (2.5, 1)]) < 0.5
    assert min(get_pixel(ax, image, point).min() for point in [(2, 3), (2.5, 3)]) > 0.75


def test_sizes_too_small_to_see_are_proportions():
    ranks = nx.pagerank(KARATE)
    ax = ne.plot.draw(KARATE, KARATE_POS, node_size=ranks, ax=create_axes())
    areas = get_markers(ax).get_sizes()
    assert areas.min() > 4
    assert np.allclose(areas / areas.sum(), list(ranks.values()))
    assert f"{max(ranks.values()):.3g}" in get_legend_labels(ax)


@pytest.mark.parametrize(("radius", "is_merged"), [(0.02, True), (0.45, False)])
def test_a_parent_stays_visible_among_its_leaves(radius, is_merged):
    G = nx.star_graph(300)
    G.add_nodes_from(range(10_000))
    rng = np.random.default_rng(0)
    points = rng.random((10_000, 2))
    offsets = radius * np.sqrt(np.arange(301) / 300) * np.exp(2.4j * np.arange(301))
    points[:301] = np.column_stack([offsets.real - 0.5, offsets.imag + 0.5])
    ax = ne.plot.draw(G, points, "red", labels=False, ax=create_axes((6, 6)))
    image = render_pixels(ax)
    assert get_pixel(ax, image, points[0])[1] < 0.4
    leaf_green = np.median([get_pixel(ax, image, point)[1] for point in points[1:301]])
    assert (leaf_green > 0.6) == is_merged


@pytest.mark.parametrize("source", ["style", "figure", "axes", "subfigure", "later"])
def test_text_and_edges_contrast_with_a_dark_background(source):
    G = nx.Graph([("left", "right", {"weight": 1}), ("right", "top", {"weight": 9})])
    pos = {"left": (0, 0), "right": (1, 0), "top": (1, 1)}
    with plt.style.context("dark_background" if source == "style" else "default"):
        figure = Figure((4, 4), facecolor="k" if source == "figure" else None)
        parent = figure.subfigures(facecolor="k") if source == "subfigure" else figure
        ax = parent.add_subplot(facecolor="k" if source == "axes" else None)
        ne.plot.draw(G, pos, node_size=30, ax=ax)
        if source == "later":
            figure.set_facecolor("k")
        image = render_pixels(ax).max(axis=2)
        legend_box = ax.get_legend().get_texts()[0].get_window_extent().get_points()
        boxes = [*get_label_boxes(ax), legend_box]
    assert len(boxes) == 4
    for (x0, y0), (x1, y1) in np.array(boxes, int):
        assert image[y0:y1, x0:x1].max() > 0.7 > 0.3 > np.quantile(image[y0:y1, x0:x1], 0.3)
    x, y = ax.transData.transform((0.5, 0)).astype(int)
    assert image[y - 1 : y + 2, x].max() > 0.15


@pytest.mark.parametrize("style", ["classic", "ggplot", "fivethirtyeight", "seaborn-v0_8-poster"])
def test_labels_and_legend_overlap_nothing_in_other_styles(style):
    G = nx.relabel_nodes(KARATE, "member {}".format)
    with plt.style.context(style):
        ax = ne.plot.draw(G, list(KARATE_POS.values()), "club", ax=create_axes((6, 5)))
        assert len(get_label_boxes(ax)) > 15
        assert count_overlaps(ax) == 0
        assert not ax.get_legend().get_window_extent().overlaps(ax.bbox)


def test_eps_has_the_background_and_needs_no_transparency(caplog):
    ax = ne.plot.draw(*create_large_graph(), labels=False, ax=create_axes((3, 3)))
    hex_digits = save_as_text(ax, "eps", dpi=30).split("colorimage")[1].split("grestore")[0]
    pixels = np.frombuffer(bytes.fromhex(hex_digits), np.uint8).reshape(-1, 3)
    assert pixels[0].tolist() == [255, 255, 255]
    assert 50 < pixels.min() < 240
    ax = ne.plot.draw(KARATE, KARATE_POS, ax=create_axes(), highlight=[0, 1], edge_labels=True)
    save_as_text(ax, "eps")
    assert not caplog.records


def test_rasterized_selects_bitmap_or_vector_edges():
    G, pos = create_large_graph()
    ax = ne.plot.draw(G.to_undirected(as_view=True), pos, ax=create_axes(), rasterized=False)
    assert len(ax.collections[0].get_segments()) == len(G.edges) > 10_000
    for rasterized in None, True:
        ax = ne.plot.draw(KARATE, KARATE_POS, ax=create_axes(), rasterized=rasterized)
        assert ("<image" in save_as_text(ax, "svg")) == bool(rasterized)


def test_svg_is_valid_with_control_characters_and_keeps_labels_as_text():
    G = nx.Graph([("a\x0bb", "<c\x00>", {"w\x01": "x\x1b"})])
    nx.set_node_attributes(G, {node: node + "!" for node in G}, "kind\x02")
    options = {"edge_labels": "w\x01", "edge_color": "w\x01", "ax": create_axes()}
    ax = ne.plot.draw(G, nx.circular_layout(G), "kind\x02", **options)
    with plt.rc_context({"svg.fonttype": "none"}):
        svg = save_as_text(ax, "svg")
    texts = {element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert {r"a\x0bb", r"<c\x00>", r"a\x0bb!", r"x\x1b", r"kind\x02"} <= texts


@pytest.mark.parametrize("limits", [{"xlim": (-3, 3)}, {"ylim": (2, -2)}, {"xlim": (-1.1, 1.1)}])
def test_one_limit_is_kept_and_the_other_fits_the_nodes(limits):
    ax = create_axes((6, 3), **limits)
    ne.plot.draw(KARATE, KARATE_POS, "club", ax=ax)
    render_pixels(ax)
    ((name, expected),) = limits.items()
    assert getattr(ax, f"get_{name}")() == expected
    assert all(ax.bbox.contains(*center) for center in get_marker_circles(ax)[0])


@pytest.mark.parametrize("is_inverted_later", [False, True])
def test_arrowheads_touch_their_targets_on_an_inverted_axis(is_inverted_later):
    ax = create_axes()
    ax.yaxis.set_inverted(not is_inverted_later)
    ne.plot.draw(nx.DiGraph([(0, 1)]), {0: (0, 0), 1: (1, 1)}, ax=ax)
    ax.yaxis.set_inverted(not is_inverted_later or not ax.yaxis_inverted())
    render_pixels(ax)
    (tail, head), radii = get_marker_circles(ax)
    tip = ax.transData.transform(ax.collections[1].get_paths()[0].vertices[0])
    assert head[1] < tail[1]
    assert np.allclose(tip, head + radii[1] * (tail - head) / np.hypot(*(tail - head)), atol=1.5)


def test_markers_labels_edges_and_legend_follow_a_zoom():
    G, pos = create_large_graph()
    halves = ["west" if x < 40 else "east" for x, _ in G]
    ax = ne.plot.draw(G, pos, halves, ax=create_axes((6, 6)))
    initial_radius = get_marker_circles(ax)[1][0]
    initial_image = render_pixels(ax)
    initial_limits = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
    assert get_legend_labels(ax) == ["east", "west", "darker toward the target"]
    ax.set(xlim=(19.5, 23.5), ylim=(29.5, 33.5))
    first_image = render_pixels(ax)
    assert np.array_equal(first_image, render_pixels(ax))
    assert get_visible_texts(ax) == {str((x, y)) for x in range(20, 24) for y in range(30, 34)}
    assert get_marker_circles(ax)[1][0] > 4 * initial_radius
    assert len(ax.collections[1].get_paths()) == len(ax.collections[0].get_segments()) == 40
    assert get_legend_labels(ax) == ["west"]
    assert not ax.get_legend().get_window_extent().overlaps(ax.bbox)
    ax.set(**initial_limits)
    assert abs(render_pixels(ax) - initial_image).mean() < 0.005


@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
def test_the_legend_is_inside_the_saved_figure(layout):
    figure = Figure((7, 3), layout=layout)
    for ax in figure.subplots(1, 2):
        ne.plot.draw(KARATE, KARATE_POS, "club", labels=False, ax=ax)
    figure.draw_without_rendering()
    corners = ax.get_legend().get_window_extent().get_points()
    assert all(figure.bbox.contains(*corner) for corner in corners)
    assert all(figure.get_tightbbox().padded(1e-6).contains(*c / figure.dpi) for c in corners)
    assert re.search("<!-- Officer -->", save_as_text(ax, "svg", bbox_inches="tight"))


def test_a_3d_layout_gets_3d_axes_with_depth_cues_that_follow_a_rotation():
    G = nx.path_graph(["front", "back", "top"])
    pos = {"front": (1, 0.5, 0), "back": (-1, -0.5, 0), "top": (0, 0, 1)}
    ax = ne.plot.draw(G, pos, "red", labels=False)
    assert ax.name == "3d"
    for azimuth in 0, 180:
        ax.view_init(elev=0, azim=azimuth)
        image = render_pixels(ax)
        centers, radii = get_marker_circles(ax)
        # From either side, the nearer node is on the right, and is drawn last.
        assert centers[0, 0] < centers[1, 0] < centers[2, 0]
        assert radii[0] < radii[1] < radii[2]
        greens = [image[y, x, 1] for x, y in centers.astype(int)]
        assert greens[0] > greens[1] > greens[2]
        assert all(ax.bbox.contains(*center) for center in centers)
    plt.close("all")
    flat_ax = plt.subplot()
    assert ne.plot.draw(G, pos) is flat_ax
    assert np.array_equal(get_markers(flat_ax).get_offsets(), np.array([*pos.values()])[:, :2])


@pytest.mark.parametrize("G", [nx.Graph(), nx.DiGraph([(0, 0)]), nx.MultiDiGraph([(0, 1), (1, 0)])])
@pytest.mark.parametrize("projection", [None, "3d"])
def test_every_keyword_accepts_tiny_graphs(G, projection):
    nx.set_node_attributes(G, 2.5, "x")
    nx.set_edge_attributes(G, 1.5, "x")
    options = dict.fromkeys(["node_color", "node_size", "node_shape", "edge_color"], "x")
    ax = create_axes(projection=projection)
    pos = dict.fromkeys(G, (3, 3))
    ne.plot.draw(G, pos, ax=ax, edge_labels="x", highlight=list(G), **options)
    render_pixels(ax, 30)
    assert [ax.bbox.contains(*center) for center in get_marker_circles(ax)[0]] == [True] * len(G)


def test_panels_with_shared_axes_show_all_their_nodes():
    G = nx.path_graph(3)
    axes = Figure().subplots(1, 2, sharex=True, sharey=True)
    for ax, scale in zip(axes, [5, 1], strict=True):
        ne.plot.draw(G, nx.circular_layout(G, scale), ax=ax)
    render_pixels(ax, 30)
    assert all(ax.bbox.contains(*center) for ax in axes for center in get_marker_circles(ax)[0])


def test_saving_as_transparent_keeps_light_text_and_the_users_changes():
    ax = Figure(facecolor="k").add_subplot()
    ne.plot.draw(KARATE, KARATE_POS, "club", 30, ax=ax)
    ax.texts[0].set(color="red", fontsize=20)
    ax.get_legend().set_title("mine")
    ax.figure.set_size_inches(6.2, 4.6)
    svg = save_as_text(ax, "svg", transparent=True)
    assert ("#e8ecef" in svg, "#26323c" in svg, "<!-- mine -->" in svg) == (True, False, True)
    assert (ax.texts[0].get_color(), ax.texts[0].get_fontsize()) == ("red", 20)


@pytest.mark.parametrize("align", ["horizontal", "vertical"])
def test_a_layered_layout_gets_an_axis_of_its_layer_values(align):
    G = nx.path_graph(25, nx.DiGraph)
    pos = ne.layered_layout(G, layers={node: 1900 + node**2 for node in G}, align=align)
    ax = ne.plot.draw(G, pos, labels=False, ax=create_axes())
    render_pixels(ax)
    index = int(align == "horizontal")
    axes = ax.xaxis, ax.yaxis
    assert not axes[1 - index].get_visible()
    texts = axes[index].get_ticklabels()
    assert 5 < len(texts) < 25
    for text in texts:
        assert text.get_position()[index] == pos[(int(text.get_text()) - 1900) ** 0.5][index]
    boxes = [text.get_window_extent() for text in texts]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_a_full_layer_neither_overlaps_nor_hides_the_root():
    G = nx.balanced_tree(3, 5, nx.DiGraph)
    ax = ne.plot.draw(G, ne.layered_layout(G), ax=create_axes((6, 4)))
    assert "0" in get_visible_texts(ax)
    centers = get_marker_circles(ax)[0] * 72 / ax.figure.dpi
    diameters = np.sqrt(get_markers(ax).get_sizes())
    assert diameters[0] >= 4
    assert diameters[-243:].max() < np.diff(np.sort(centers[-243:, 0])).min()


@pytest.mark.parametrize(
    ("options", "width_factor"),
    [({"node_shape": "diamond"}, 2**0.5), ({"node_size": "degree"}, 1)],
)
def test_styled_markers_of_a_full_layer_do_not_overlap(options, width_factor):
    G = nx.balanced_tree(3, 5)
    nx.set_node_attributes(G, dict(G.degree), "degree")
    ax = ne.plot.draw(G, ne.layered_layout(G), labels=False, ax=create_axes((6, 4)), **options)
    centers = get_marker_circles(ax)[0] * 72 / ax.figure.dpi
    widths = width_factor * np.sqrt(get_markers(ax).get_sizes())
    assert widths[-243:].max() < np.diff(np.sort(centers[-243:, 0])).min()


def test_many_labels_are_drawn_where_matplotlib_would_draw_them():
    G = nx.relabel_nodes(nx.empty_graph(210), "n{}".format)
    points = np.column_stack(np.divmod(np.arange(210), 15))
    ax = ne.plot.draw(G, points, "w", labels=True, ax=create_axes((7, 7)))
    first_image = render_pixels(ax)
    boxes = np.array(get_label_boxes(ax), int)
    plt.setp(ax.texts, alpha=1)  # any change restores matplotlib's own layout
    second_image = render_pixels(ax)
    assert len(boxes) == 210
    for (x0, y0), (x1, y1) in boxes:
        first, second = (
            np.argwhere(image[y0 - 3 : y1 + 3, x0 - 3 : x1 + 3, 0] < 0.6).mean(axis=0)
            for image in (first_image, second_image)
        )
        assert abs(first - second).max() < 1.5
