"""Drives the page in Chromium. Every test also fails on a console message or a request."""

import base64
import io
import os
from itertools import combinations, pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from playwright.sync_api import expect

import nx_embed as ne
from tests.support.browser import CHROMIUM_PATH, block_network, launch_chromium, wait_until_rendered

POSITIONS = {"Ada": (0, 0), "Bob": (2, 0), "Zoë Straße": (0, 1), "Adam": (2, 1), "Nadal": (1, 0.3)}
COLORS = dict(zip(POSITIONS, ["#ff0000", "#00ff00", "#0000ff", "#ff00ff", "#00ffff"], strict=True))
EDGES = [("Ada", "Bob", 1), ("Ada", "Zoë Straße", 5), ("Nadal", "Ada", 2.5), ("Bob", "Adam", 3)]


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM_PATH is None:
        if os.environ.get("NX_EMBED_REQUIRE_BROWSER"):
            pytest.fail("NX_EMBED_REQUIRE_BROWSER is set, but chromium is not on PATH")
        pytest.skip("chromium is not on PATH")
    with launch_chromium("--disable-gpu") as browser:
        yield browser


@pytest.fixture(scope="module")
def desktop_page(browser):
    """One page for most tests, since a new renderer process costs more than a test."""
    return create_page(browser, viewport={"width": 800, "height": 500}, reduced_motion="reduce")


def create_page(browser, **options):
    page = browser.new_page(**options)
    page.add_init_script(path=Path(__file__).with_name("record_labels.js"))
    block_network(page)
    return page


@pytest.fixture
def open_html(desktop_page, tmp_path):
    path = tmp_path / "view.html"
    events = []
    listeners = []

    def open_html(text, page=desktop_page):
        def record_event(event):
            if getattr(event, "url", None) != path.as_uri():
                events.append(event)

        for event_name in "console", "pageerror", "request":
            page.on(event_name, record_event)
            listeners.append((page, event_name, record_event))
        path.write_text(text, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_html
    for page, *listener in listeners:
        page.remove_listener(*listener)
    assert not events


@pytest.fixture
def open_view(open_html, desktop_page):
    def open_view(view, page=desktop_page):
        wait_until_rendered(open_html(view.to_html(), page))
        return page

    return open_view


def create_people_view(graph_class=nx.Graph, **options):
    G = graph_class()
    G.add_nodes_from((name, {"person": name, "age": 30 + len(name)}) for name in POSITIONS)
    G.add_weighted_edges_from(EDGES)
    return ne.plot.explore(G, POSITIONS, "person", palette=COLORS, **options)


def read_pixels(page):
    wait_until_rendered(page)
    url = page.locator("#graph").evaluate("canvas => canvas.toDataURL()")
    return decode_png(base64.b64decode(url.partition(",")[2]))


def decode_png(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB")).astype(int)


def match_color(pixels, color):
    return (abs(pixels - 255 * np.array(to_rgb(color))) < 8).all(axis=2)


def locate_markers(page):
    """Return the center, in canvas pixels, of each person whose marker has its full color."""
    pixels = read_pixels(page)
    coordinates = {name: np.argwhere(match_color(pixels, color)) for name, color in COLORS.items()}
    return {name: yx.mean(axis=0)[::-1] + 0.5 for name, yx in coordinates.items() if len(yx)}


def to_page_point(page, point):
    box = page.locator("#graph").bounding_box()
    return float(box["x"] + point[0]), float(box["y"] + point[1])


def read_labels(page):
    wait_until_rendered(page)
    return dict(page.locator("#graph").evaluate("() => window.labels"))


def search_node(page, query):
    page.locator("#search").fill(query)
    page.locator("#search").press("Enter")


def list_neighbors(page, title):
    return [text.split("\n") for text in page.get_by_label(title).locator("li").all_inner_texts()]


def test_the_layout_keeps_its_orientation_and_aspect_ratio(open_view):
    markers = locate_markers(open_view(create_people_view()))
    scale = (markers["Bob"][0] - markers["Ada"][0]) / 2
    assert scale > 200
    for name, (x, y) in POSITIONS.items():
        assert markers[name] - markers["Ada"] == pytest.approx([scale * x, -scale * y], abs=1)


def test_an_edge_bends_around_a_node_that_is_not_its_end(open_view):
    G = nx.empty_graph(3, nx.DiGraph)
    G.add_edge(0, 2)
    pos = {0: (-1, 0), 1: (0, -0.01), 2: (1, 0)}
    view = ne.plot.explore(G, pos, ["red", "blue", "red"], labels=False, edge_color="lime")
    pixels = read_pixels(open_view(view))
    center_column = pixels[:, [pixels.shape[1] // 2]]
    edge_rows = np.flatnonzero(center_column[..., 1] > center_column[..., 0] + 50)
    marker_rows = np.flatnonzero(match_color(center_column, "blue"))
    assert 0 < marker_rows.min() - edge_rows.max() < 20


def test_long_parallel_edges_are_apart_and_inside_the_view(open_view):
    G = nx.MultiGraph([(0, 1)] * 3)
    G.add_node(2)
    pos = {0: (-1, 0), 1: (1, 0), 2: (-1, 1.4)}
    pixels = read_pixels(open_view(ne.plot.explore(G, pos, labels=False, edge_color="lime")))
    center_column = pixels[:, pixels.shape[1] // 2]
    edge_mask = center_column[:, 1] > center_column[:, 0] + 50
    assert (edge_mask[1:] & ~edge_mask[:-1]).sum() == 3


def test_wheel_zooms_about_the_pointer_and_drag_pans_and_reset_restores(open_view):
    page = open_view(create_people_view())
    initial = locate_markers(page)
    page.mouse.move(*to_page_point(page, initial["Ada"]))
    page.mouse.wheel(0, -150)
    page.wait_for_timeout(100)  # Playwright does not wait for the wheel event
    zoomed = locate_markers(page)
    assert zoomed["Ada"] == pytest.approx(initial["Ada"], abs=1.5)
    assert zoomed["Nadal"][0] > initial["Nadal"][0] + 50
    page.mouse.down()
    page.mouse.move(*to_page_point(page, initial["Ada"] + [40, -30]), steps=3)
    page.mouse.up()
    assert locate_markers(page)["Nadal"] - zoomed["Nadal"] == pytest.approx([40, -30], abs=1)
    expect(page.locator("#details")).to_be_hidden()
    page.get_by_role("button", name="Reset").click()
    assert locate_markers(page)["Nadal"] == pytest.approx(initial["Nadal"], abs=0.5)


def test_keyboard_pans_zooms_and_resets(open_view):
    page = open_view(create_people_view())
    initial = locate_markers(page)
    page.keyboard.press("ArrowRight")
    assert locate_markers(page)["Nadal"] - initial["Nadal"] == pytest.approx([-60, 0], abs=1)
    page.keyboard.press("-")
    markers = locate_markers(page)
    assert (markers["Bob"] - markers["Ada"])[0] < 0.8 * (initial["Bob"] - initial["Ada"])[0]
    page.keyboard.press("0")
    assert locate_markers(page)["Bob"] == pytest.approx(initial["Bob"], abs=0.5)
    page.keyboard.type("/bob-0\n")
    expect(page.locator("#search")).to_have_value("bob-0")


def test_hover_shows_the_name_and_click_fades_the_non_neighbors(open_view):
    page = open_view(create_people_view(labels=False, node_attributes=["age"]))
    assert not read_labels(page)
    point = to_page_point(page, locate_markers(page)["Ada"])
    page.mouse.move(*point)
    expect(page.get_by_role("tooltip")).to_have_text("Ada")
    page.mouse.click(*point)
    assert locate_markers(page).keys() == read_labels(page).keys() == POSITIONS.keys() - {"Adam"}
    assert page.locator("#details dl > *").all_inner_texts() == ["age", "33", "person", "Ada"]
    assert list_neighbors(page, "Neighbors") == [
        ["Zoë Straße", "5"],
        ["Nadal", "2.5"],
        ["Bob", "1"],
    ]
    page.mouse.click(*to_page_point(page, (5, 5)))
    expect(page.get_by_role("tooltip")).to_be_hidden()
    assert locate_markers(page).keys() == POSITIONS.keys()


def test_incoming_and_outgoing_neighbors_are_separate_links(open_view):
    page = open_view(create_people_view(nx.DiGraph))
    search_node(page, "ada")
    assert list_neighbors(page, "Outgoing") == [["Zoë Straße", "5"], ["Bob", "1"]]
    assert list_neighbors(page, "Incoming") == [["Nadal", "2.5"]]
    page.get_by_role("link", name="Bob").click()
    expect(page.locator("h2")).to_have_text("Bob")
    height, width, _ = read_pixels(page).shape
    assert locate_markers(page)["Bob"] == pytest.approx([width / 2, height / 2], abs=1)
    page.keyboard.press("Escape")
    expect(page.locator("#details")).to_be_hidden()


def test_parallel_edges_are_summed_and_negative_ones_rank_by_magnitude(open_view):
    G = nx.MultiGraph()
    G.add_weighted_edges_from([(0, 1, 2), (1, 0, 2), (0, 2, 3), (0, 3, -7), (0, 0, 1)])
    page = open_view(ne.plot.explore(G, nx.circular_layout(G)))
    search_node(page, "0")
    assert list_neighbors(page, "Neighbors") == [["3", "-7"], ["1", "4"], ["2", "3"], ["0", "1"]]


def test_search_ignores_case_and_accents_and_ranks_whole_names_first(open_view):
    page = open_view(create_people_view())
    for query, expected in {
        "aDA": ["Ada", "Adam", "Nadal"],
        "oe STRASS": ["Zoë Straße"],
        ".*": [],
    }.items():
        page.locator("#search").fill(query)
        assert page.get_by_role("option").all_inner_texts() == expected
    expect(page.get_by_role("status")).to_have_text("0 matches")
    page.locator("#search").fill("ada")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_have_text("Adam")
    page.locator("#search").fill("ada")
    page.get_by_role("option", name="Nadal").click()
    expect(page.locator("h2")).to_have_text("Nadal")


def test_the_legend_hides_a_class_with_its_edges_and_search_shows_it_again(open_view):
    page = open_view(create_people_view())
    markers = locate_markers(page)
    x, y = ((markers["Bob"] + markers["Adam"]) / 2).astype(int)
    assert read_pixels(page)[y, x].max() < 200
    button = page.get_by_role("button", name="Bob")
    button.click()
    assert locate_markers(page).keys() == read_labels(page).keys() == POSITIONS.keys() - {"Bob"}
    assert read_pixels(page)[y, x].min() == 255
    page.mouse.move(*to_page_point(page, markers["Bob"]))
    expect(page.get_by_role("tooltip")).to_be_hidden()
    button.click()
    assert "Bob" in locate_markers(page)
    button.click()
    search_node(page, "bob")
    expect(button).to_have_attribute("aria-pressed", "true")
    assert "Bob" in locate_markers(page)


def test_color_bar_and_edge_labels(open_view):
    G = nx.path_graph(3)
    view = ne.plot.explore(
        G, nx.circular_layout(G), [0.5, 20.5, 39.5], vmin=0, vmax=40, edge_labels={(0, 1): "owns"}
    )
    page = open_view(view)
    expect(page.get_by_role("img")).to_have_accessible_name("Color bar: 0, 10, 20, 30, 40")
    assert "owns" in read_labels(page)


def test_a_layered_layout_has_ticks_level_with_its_layers(open_view):
    G = nx.DiGraph([("Ada", "Bob"), ("Ada", "Adam")])
    pos = ne.layered_layout(G, layers={"Ada": 1990, "Bob": 2000, "Adam": 2020})
    page = open_view(ne.plot.explore(G, pos, COLORS, labels=False))
    ticks = read_labels(page)
    markers = locate_markers(page)
    for name, year in ("Ada", "1990"), ("Bob", "2000"), ("Adam", "2020"):
        _, top, right, bottom = ticks[year]
        assert top < markers[name][1] < bottom
        assert right < markers[name][0] - 14


def test_a_full_layer_does_not_hide_the_root(open_view):
    G = nx.star_graph(400)
    colors = ["red"] + ["blue"] * 400
    page = open_view(ne.plot.explore(G, ne.layered_layout(G), colors, labels=False))
    assert match_color(read_pixels(page), "red").sum() >= 9


def test_the_png_has_the_current_view_and_the_legend(open_view):
    page = open_view(create_people_view())
    page.get_by_role("button", name="Bob").click()
    page.keyboard.press("+")
    pixels = read_pixels(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save PNG").click()
    saved = decode_png(download.value.path().read_bytes())
    width = pixels.shape[1]
    assert (saved[:, :width] == pixels).all()
    in_legend = {name for name in COLORS if match_color(saved[:, width:], COLORS[name]).any()}
    assert in_legend == POSITIONS.keys() - {"Bob"}


def test_the_theme_follows_the_system_and_the_button(open_view):
    page = open_view(create_people_view())
    assert read_pixels(page)[0, 0].min() == 255
    page.emulate_media(color_scheme="dark")
    expect(page.locator("#theme")).to_have_text("Light")
    assert read_pixels(page)[0, 0].max() < 40
    page.locator("#theme").click()
    assert read_pixels(page)[0, 0].min() == 255
    page.emulate_media(color_scheme="light")


@pytest.mark.parametrize("labels", [None, True])
def test_labels_never_overlap_and_more_appear_when_zoomed_in(open_view, labels):
    G = nx.relabel_nodes(nx.barabasi_albert_graph(400, 1, seed=0), "node {}".format)
    page = open_view(ne.plot.explore(G, nx.random_layout(G, seed=0), labels=labels))
    overview = read_labels(page)
    assert next(iter(overview)) == max(G, key=G.degree)
    assert 20 < len(overview) < len(G)
    page.keyboard.type("+++")
    zoomed = read_labels(page)
    assert len(zoomed.keys() - overview.keys()) > 10
    for boxes in overview, zoomed:
        for a, b in combinations(boxes.values(), 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_text_stays_text(open_view):
    names = [
        "</script><b>x</b>",
        "<img src=x onerror=alert(1)>",
        "\"'&amp; $script ${x} \\",
        "<!-- 👩‍👩‍👧 שלום مرحبا",
        "__proto__",
    ]
    key = "<i>dtype</i>"
    G = nx.star_graph(["hub", *names])
    nx.set_node_attributes(G, {name: name for name in names} | {"hub": names[0]}, key)
    page = open_view(ne.plot.explore(G, nx.circular_layout(G), key))
    assert read_labels(page).keys() == set(G)
    assert set(page.locator("#legend :is(h3, span)").all_text_contents()) == {key, *names}
    page.locator("#search").fill("<")
    assert set(page.get_by_role("option").all_text_contents()) == {*names[:2], names[3]}
    search_node(page, "hub")
    assert set(page.get_by_role("link").all_text_contents()) == set(names)
    assert page.locator("#details dl > *").all_text_contents() == [key, names[0]]
    assert page.locator("b, i, img").count() == 0


@pytest.mark.parametrize("node_count", [0, 1, 2])
def test_empty_and_coincident_layouts_open(open_view, node_count):
    G = nx.path_graph(node_count)
    page = open_view(ne.plot.explore(G, dict.fromkeys(G, (3, 3)), "#ff0000"))
    expect(page.locator("#counts")).to_contain_text(f"{node_count} node")
    assert match_color(read_pixels(page), "#ff0000").any() == bool(node_count)


def test_a_large_graph_is_rasterized_in_place_and_stays_selectable(open_view):
    """Two paths, in opposite corners, exceed the limits of vector edges and of vector markers."""
    count = 6000
    G = nx.disjoint_union(nx.path_graph(count), nx.path_graph(count))
    G.add_edges_from((0, node) for node in range(2, 120))
    side = np.arange(2 * count) // count
    points = np.random.default_rng(0).random((2 * count, 2)) + 1.5 * side[:, None]
    palette = {"low": "#ff0000", "high": "#0000ff"}
    groups = np.array(list(palette))[side]
    view = ne.plot.explore(G, points, groups, labels=False, palette=palette, edge_color="#00ff00")
    page = open_view(view)

    def count_by_quadrant(channel):
        pixels = read_pixels(page)
        mask = 2 * pixels[..., channel] > pixels.sum(axis=2) - pixels[..., channel] + 100
        halves = np.array_split(mask, 2)
        return [part.sum() > 100 for half in halves for part in np.array_split(half, 2, axis=1)]

    assert count_by_quadrant(0) == [False, False, True, False]
    assert count_by_quadrant(2) == [False, True, False, False]
    assert count_by_quadrant(1) == [False, True, True, False]
    page.get_by_role("button", name="high").click()
    assert count_by_quadrant(1) == [False, False, True, False]
    search_node(page, "0")
    expect(page.get_by_role("link")).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_role("link")).to_have_count(G.degree[0])
    assert "0" in read_labels(page)


def test_two_views_in_a_notebook_are_independent(open_html):
    output = create_people_view()._repr_html_()
    page = open_html(f"<!doctype html><meta charset=utf-8><title>Notebook</title>{output}{output}")
    first, second = (frame.content_frame() for frame in page.query_selector_all("iframe"))
    page.locator("iframe").last.scroll_into_view_if_needed()
    before = read_pixels(second)
    first.get_by_role("button", name="Bob").click()
    search_node(first, "nadal")
    expect(first.locator("h2")).to_have_text("Nadal")
    with page.expect_download():
        first.get_by_role("button", name="Save PNG").click()
    expect(second.locator("#details")).to_be_hidden()
    assert (read_pixels(second) == before).all()


def test_tap_and_pinch_on_a_phone(browser, open_view):
    page = create_page(browser, viewport={"width": 360, "height": 640}, has_touch=True)
    open_view(create_people_view(), page)
    assert page.locator("#graph").bounding_box()["width"] == 360
    expect(page.get_by_role("button", name="Save PNG")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Bob")).to_be_in_viewport(ratio=1)
    initial = locate_markers(page)
    session = page.context.new_cdp_session(page)
    x, y = to_page_point(page, initial["Nadal"])
    for event_type, offset in ("touchStart", 120), ("touchMove", 90), ("touchMove", 60):
        points = [{"x": x - offset, "y": y}, {"x": x + offset, "y": y}]
        session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    markers = locate_markers(page)
    for a, b in pairwise(POSITIONS):
        assert markers[a] - markers[b] == pytest.approx((initial[a] - initial[b]) / 2, abs=2)
    page.touchscreen.tap(*to_page_point(page, markers["Bob"] + [12, 0]))
    expect(page.locator("h2")).to_have_text("Bob")
    page.close()
