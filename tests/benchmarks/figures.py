"""remove_overlaps versus Graphviz's prism, and the plots versus nx.draw. Requires ``neato``."""

import io
import subprocess
from functools import partial

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from matplotlib.path import Path

import nx_embed as ne
from tests.benchmarks import data
from tests.benchmarks.harness import print_table, run_sections, time_call
from tests.support.drawing_metrics import compute_recall_ignoring_twins
from tests.support.figures import count_overlaps, get_label_boxes, get_marker_circles


def draw_with_networkx(G, pos, inches, **sizes):
    ax = Figure((inches, inches), dpi=72).subplots()
    nx.draw(G, pos, ax, with_labels=True, **sizes)
    return ax


def format_prism_input(ax):
    """Return DOT source with one bounding box for each marker and its label."""
    centers, radii = get_marker_circles(ax)
    box_sizes = np.maximum(np.ptp(get_label_boxes(ax), axis=1), 2 * radii[:, None]) / 72
    boxes = (
        f'{row} [pos="{x},{y}" width={width} height={height}];'
        for row, ((x, y), (width, height)) in enumerate(zip(centers, box_sizes, strict=True))
    )
    return 'graph { node [shape=box fixedsize=true label=""];' + "".join(boxes) + "}"


def run_prism(G, source):
    command = ["neato", "-n", "-Tplain", "-Goverlap=prism", "-Goverlap_scaling=0", "-Gsep=+1"]
    output = subprocess.run(command, input=source, text=True, capture_output=True, check=True)
    rows = (line.split() for line in output.stdout.splitlines() if line.startswith("node"))
    return {node: np.array(row[2:4], float) for node, row in zip(G, rows, strict=True)}


def benchmark_labels():
    """Print the fraction of twin-blind recall retained / remaining overlaps / seconds."""
    lesmis = nx.les_miserables_graph()
    named_graph = nx.relabel_nodes(nx.random_geometric_graph(1000, 0.05, seed=0), "gene {}".format)
    books = data.load_graph("polbooks")
    mesh = data.load_graph("dwt_1005")
    cases = [
        ("lesmis", lesmis, 9.5, 300, 9),
        ("lesmis, unweighted", nx.Graph(lesmis.edges), 9.5, 300, 9),
        ("lesmis", lesmis, 7, 300, 9),
        (books.name, books, 7, 300, 9),
        (mesh.name, mesh, 20, 100, 8),
        ("geometric, 1,000 names", named_graph, 24, 50, 8),
    ]

    def generate_rows():
        for name, G, inches, node_size, font_size in cases:
            pos = ne.spe_layout(G)
            sizes = {"node_size": node_size, "font_size": font_size}
            initial_ax = draw_with_networkx(G, pos, inches, **sizes)
            ax = Figure((inches, inches)).subplots()
            recall = compute_recall_ignoring_twins(G, pos)
            cells = []
            for call in (
                partial(ne.plot.remove_overlaps, G, pos, labels=True, ax=ax, **sizes),
                partial(run_prism, G, format_prism_input(initial_ax)),
            ):
                adjusted_pos, seconds = time_call(call, time_budget=1)
                recall_ratio = compute_recall_ignoring_twins(G, adjusted_pos) / recall
                overlap_count = count_overlaps(draw_with_networkx(G, adjusted_pos, inches, **sizes))
                cells.append(f"{recall_ratio:.2f} / {overlap_count} / {seconds:.2f} s")
            yield name, f"{inches:g}", node_size, font_size, count_overlaps(initial_ax), *cells

    header = ["graph", "inches", "node_size", "font_size", "overlaps before"]
    print_table([*header, "`remove_overlaps`", "prism"], generate_rows())


def render_png(draw, G, pos):
    draw(G, pos)
    plt.savefig(io.BytesIO(), format="png")
    plt.close("all")


def benchmark_plots():
    """Print the seconds to compute, draw and save a PNG of a million edges."""
    calls = {
        "`draw`": ne.plot.draw,
        "`errors`": ne.plot.errors,
        "`compare`": lambda G, pos: ne.plot.compare(G, [pos]),
        "`nx.draw`": partial(nx.draw, node_size=1),
    }

    G = nx.watts_strogatz_graph(200_000, 10, 0.05, seed=0)
    layouts = {"`spe_layout`": ne.spe_layout, "random": partial(nx.random_layout, seed=0)}

    def generate_rows():
        for name, layout in layouts.items():
            pos, seconds = time_call(partial(layout, G), repeats=1)
            yield (
                name,
                seconds,
                *(time_call(partial(render_png, f, G, pos), repeats=1)[1] for f in calls.values()),
            )

    print_table(["positions", "finding them", *calls], generate_rows())


def render_on_new_axes(draw, G, pos):
    ax = Figure().subplots()
    draw(G, pos, ax=ax)
    ax.figure.savefig(io.BytesIO(), format="png")


def benchmark_text():
    """Print the seconds to draw and save a PNG with a label on each of 2,000 nodes."""
    G = nx.random_geometric_graph(2000, 0.03, seed=0)
    pos = dict(G.nodes(data="pos"))
    calls = {
        "`draw`": partial(ne.plot.draw, labels=True),
        "`nx.draw`": partial(nx.draw, with_labels=True),
    }
    rows = [
        (name, *(time_call(partial(render, f, G, pos), time_budget=8)[1] for f in calls.values()))
        for name, render in [("given", render_on_new_axes), ("pyplot's default", render_png)]
    ]
    print_table(["axes", *calls], rows)


def count_crossed_markers(ax, *, straighten):
    """Count the pairs of an edge and a marker that it passes through."""
    centers, radii = get_marker_circles(ax)
    count = 0
    for path in map(ax.transData.transform, ax.collections[0].get_segments()):
        path = path[[0, -1]] if straighten else path
        points = Path(path).interpolated(600 // len(path)).vertices
        inside_mask = np.linalg.norm(points[:, None] - centers, axis=2) < radii
        count += (inside_mask.any(axis=0) & ~inside_mask[0] & ~inside_mask[-1]).sum()
    return int(count)


def benchmark_curves():
    """Print how often an edge passes through a marker, if straight and as drawn."""
    books = data.load_graph("polbooks")
    graphs = {
        "karate": nx.karate_club_graph(),
        "Davis": nx.davis_southern_women_graph(),
        "lesmis": nx.les_miserables_graph(),
        books.name: books,
    }
    rows = []
    for name, G in graphs.items():
        ax = ne.plot.draw(G, ax=Figure((6.4, 6.4), layout="constrained").subplots())
        counts = (count_crossed_markers(ax, straighten=flag) for flag in (True, False))
        rows.append((name, G.size(), *counts))
    print_table(["graph", "edges", "straight", "as drawn"], rows)


if __name__ == "__main__":
    run_sections(benchmark_labels, benchmark_plots, benchmark_text, benchmark_curves)
