"""plot.explore versus pyvis, Bokeh and sigma.js in headless Chromium. Requires ``chromium``."""

import json
import runpy
import time
from contextlib import chdir, contextmanager
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError

import nx_embed as ne
from tests.benchmarks import data
from tests.benchmarks.harness import print_table, run_sections, time_call
from tests.support.browser import block_network, launch_chromium, wait_until_rendered

ROOT = Path(__file__).parents[2]
TIMEOUT_SECONDS = 30
MAX_DRAG_STEP_COUNT = 30
DRAG_SECONDS = 3
# The size of our canvas in a window of 1100 by 750 pixels.
WIDTH = 860
HEIGHT = 702
HEADER = ["tool", "write, s", "file, MB", "first picture, s", "drag step, s", "redraw, s"]
AWAIT_FRAME = "new Promise(requestAnimationFrame)"


def write_explore(G, points):
    return ne.plot.explore(G, points).to_html()


def write_pyvis(G, points):
    from pyvis.network import Network

    network = Network(height=f"{HEIGHT}px", width=f"{WIDTH}px", cdn_resources="in_line")
    # The lists are assigned directly, since `from_nx` takes quadratic time.
    network.nodes = [
        {"id": node, "label": str(node), "x": x, "y": y, "shape": "dot", "size": 10}
        for node, (x, y) in enumerate((5000 * points).round().tolist())
    ]
    network.edges = [{"from": u, "to": v} for u, v in G.edges]
    network.toggle_physics(False)
    network.toggle_hide_edges_on_drag(True)
    network.options.edges.smooth.enabled = False
    return network.generate_html()


def write_bokeh(G, points):
    """Use segments, which load faster than Bokeh's graph renderer but have no selection."""
    from bokeh.embed import file_html
    from bokeh.plotting import figure
    from bokeh.resources import INLINE

    plot = figure(width=WIDTH, height=HEIGHT, output_backend="webgl", tools="pan")
    x, y = points.T.astype(np.float32, order="C")
    tails, heads = np.array(G.edges).T
    plot.segment(x[tails], y[tails], x[heads], y[heads], line_alpha=0.05)
    plot.scatter(x, y, size=2, line_color=None)
    return file_html(plot, INLINE)


def write_sigma(G, points):
    """Use the bundle of sigma.js in the wheel of anywidget-graph."""
    bundle = "anywidget_graph/ui/vendor/graph-libs.min.js"
    return f"""<div id="view" style="width: {WIDTH}px; height: {HEIGHT}px"></div>
<script>{distribution("anywidget-graph").locate_file(bundle).read_text()}</script>
<script>
const graph = new anywidgetGraphVendor.Graph();
{json.dumps(points.round(4).tolist())}.forEach(([x, y], node) =>
  graph.addNode(node, {{x, y, size: 1, label: String(node)}}));
for (const [u, v] of {json.dumps(list(G.edges), separators=(",", ":"))}) graph.addEdge(u, v);
window.sigma = new anywidgetGraphVendor.Sigma(graph, view, {{hideEdgesOnMove: true}});
</script>"""


# Each tool's writer, and the function that waits until its page has drawn the graph.
TOOLS = {
    "`explore`": (write_explore, wait_until_rendered),
    "pyvis": (write_pyvis, lambda page: page.wait_for_function("Boolean(window.network)")),
    "Bokeh": (write_bokeh, lambda page: page.wait_for_function("Bokeh.documents[0]?.is_idle")),
    "sigma.js": (write_sigma, lambda page: page.wait_for_function("Boolean(window.sigma)")),
}


@contextmanager
def open_page(**options):
    with launch_chromium() as browser:
        page = browser.new_page(**{"viewport": {"width": 1100, "height": 750}} | options)
        page.set_default_timeout(1000 * TIMEOUT_SECONDS)
        block_network(page)
        page.screenshot()  # starts the renderer process
        yield page


def drag_view(page):
    """Move the pressed mouse once per frame, and return the number of steps."""
    start_time = time.perf_counter()
    for step_count in range(1, MAX_DRAG_STEP_COUNT + 1):
        page.mouse.move(410 + 2 * step_count, 400)
        page.evaluate(AWAIT_FRAME)
        if time.perf_counter() - start_time > DRAG_SECONDS:
            break
    page.screenshot()
    return step_count


def measure_tool(name, G, points):
    """Return a row of `HEADER`. Each browser time ends with a screenshot, which awaits the GPU."""
    write_page, wait_until_drawn = TOOLS[name]
    text, write_seconds = time_call(partial(write_page, G, points), repeats=1)
    row = [name, write_seconds, len(text.encode()) / 1e6]
    with TemporaryDirectory() as directory, open_page() as page:
        path = Path(directory, "view.html")
        path.write_text(text, encoding="utf-8")

        def time_picture(action):
            start_time = time.perf_counter()
            action()
            wait_until_drawn(page)
            page.screenshot()
            return time.perf_counter() - start_time

        def release_mouse():
            page.mouse.up()
            page.evaluate(AWAIT_FRAME)

        try:
            row.append(time_picture(partial(page.goto, path.as_uri())))
            page.mouse.move(400, 400)
            page.mouse.down()
            step_count, seconds = time_call(partial(drag_view, page), repeats=1)
            row.append(seconds / step_count)
            row.append(time_picture(release_mouse))
        except PlaywrightTimeoutError:
            row.append(f"> {TIMEOUT_SECONDS}")
    return row + [""] * (len(HEADER) - len(row))


def compare_tools(G, names):
    pos, seconds = time_call(partial(ne.spe_layout, G), repeats=2)
    print(f"{G}; spe_layout takes {seconds:.3g} s")
    print_table(HEADER, (measure_tool(name, G, pos.to_numpy()) for name in names))


def benchmark_github():
    compare_tools(data.load_graph("github"), TOOLS)


def benchmark_million():
    G = nx.watts_strogatz_graph(200_000, 10, 0.05, seed=0)
    compare_tools(G, [name for name in TOOLS if name != "pyvis"])


def benchmark_limit():
    """The largest accepted graph, at random positions: the worst case for the edges' length."""
    G = nx.circulant_graph(1_000_000, [1, 2])
    points = np.random.default_rng(0).random((len(G), 2))
    print_table(HEADER, [measure_tool("`explore`", G, points)])


def benchmark_screenshot():
    """Write docs/gallery/explore.png from examples/explore.py."""
    viewport = {"width": 1000, "height": 620}
    with (
        TemporaryDirectory() as directory,
        chdir(directory),
        open_page(viewport=viewport, device_scale_factor=1.5) as page,
    ):
        runpy.run_path(str(ROOT / "examples" / "explore.py"))
        page.goto(Path("explore.html").resolve().as_uri())
        wait_until_rendered(page)
        page.locator("#search").fill("valj")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Reset").click()
        page.mouse.move(0, 0)
        wait_until_rendered(page)
        page.screenshot(path=ROOT / "docs" / "gallery" / "explore.png")


if __name__ == "__main__":
    run_sections(benchmark_github, benchmark_million, benchmark_limit, benchmark_screenshot)
