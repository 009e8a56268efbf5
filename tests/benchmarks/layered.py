"""`layered_layout` beside Graphviz's dot with straight edges. See docs/benchmarks/layered.md."""

import re
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_embed as ne
from tests.benchmarks import harness
from tests.benchmarks.data import DATA_DIRECTORY
from tests.support.drawing_metrics import find_nodes_on_edges


def run_dot(G):
    """Return dot's positions. Its time includes starting the process."""
    nodes = list(G)
    indices = {node: index for index, node in enumerate(nodes)}
    lines = ['digraph { splines=line; node [shape=circle, label="", width=0.3];']
    lines += [f"{index};" for index in indices.values()]
    lines += [f"{indices[u]} -> {indices[v]};" for u, v in G.edges]
    output = subprocess.check_output(["dot", "-Tplain"], input="\n".join([*lines, "}"]), text=True)
    rows = [line.split() for line in output.splitlines() if line.startswith("node")]
    return {nodes[int(row[1])]: np.array(row[2:4], float) for row in rows}


def load_debian_dependencies():
    G = nx.DiGraph()
    for record in Path("/var/lib/dpkg/status").read_text().strip().split("\n\n"):
        package = re.search(r"^Package: (.*)", record, re.M)[1]
        for line in re.findall(r"^(?:Pre-)?Depends: (.*)", record, re.M):
            G.add_edges_from((package, re.match(r"[^ :]+", name)[0]) for name in line.split(", "))
    return G


def load_python_dependencies():
    def normalize_name(requirement):
        return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()

    return nx.DiGraph(
        sorted(
            (normalize_name(package.name), normalize_name(requirement))
            for package in metadata.distributions()
            for requirement in package.requires or ()
            if "extra" not in requirement
        )
    )


def select_subgraph(G, nodes):
    """Return the subgraph without loops, in an order that does not depend on hashing."""
    return nx.DiGraph((u, v) for u, v in G.edges if u != v and u in nodes and v in nodes)


def select_descendants(G, node_count):
    root = min(G, key=lambda node: abs(len(nx.descendants(G, node)) + 1 - node_count))
    return select_subgraph(G, {root, *nx.descendants(G, root)})


def select_neighborhood(G, node_count):
    root = list(G)[np.random.default_rng(node_count).integers(len(G))]
    return select_subgraph(G, set(list(nx.bfs_tree(G.to_undirected(), root))[:node_count]))


def generate_random_dag(n, edges_per_node=1.5):
    return nx.DiGraph(map(sorted, nx.gnm_random_graph(n, int(edges_per_node * n), seed=n).edges))


def generate_citations(n, edges_per_node=1.3):
    """Each node is the head of edges from the last n / 5 nodes before it."""
    rng = np.random.default_rng(n)
    heads = [*range(1, n), *rng.integers(1, n, int((edges_per_node - 1) * n)).tolist()]
    return nx.DiGraph((int(rng.integers(max(head - n // 5, 0), head)), head) for head in heads)


def generate_hubs(n):
    return nx.DiGraph(map(sorted, nx.barabasi_albert_graph(n, 2, seed=n).edges))


def generate_cyclic_graph(n):
    return nx.DiGraph(nx.gnm_random_graph(n, int(1.5 * n), seed=n, directed=True).edges)


GENERATORS = {
    "random acyclic": generate_random_dag,
    "random cyclic": generate_cyclic_graph,
    "citations": generate_citations,
    "hubs": generate_hubs,
}


@cache
def load_families():
    """Return lists of graphs of 30 to 500 nodes by family. Missing data sets are left out."""
    debian = load_debian_dependencies()
    families = {
        "Debian packages": [select_descendants(debian, n) for n in (36, 48, 80, 140)],
        "Python packages": [load_python_dependencies()],
    }
    sizes = {"cpan": (45, 120, 400), "cora": (35, 90, 200, 450), "celegans": (32, 50)}
    for name, node_counts in {**sizes, "polblogs": (30, 45)}.items():
        if (path := DATA_DIRECTORY / f"{name}.arcs").exists():
            G = nx.read_edgelist(path, create_using=nx.DiGraph, data=False)
            families[name] = [select_neighborhood(G, n) for n in node_counts]
    for name, generate in GENERATORS.items():
        families[f"generated: {name}"] = [generate(n) for n in (36, 120, 450)]
    return families


def count_crossings(G, pos):
    """Count the pairs of edges that cross. Edges that only touch, up to rounding, do not."""
    tails, heads = np.array([[complex(*pos[node]) for node in edge] for edge in G.edges]).T
    directions = np.conj(heads - tails)[:, None]
    sides = [(directions * (ends - tails[:, None])).imag for ends in (tails, heads)]
    separates = (np.minimum(*sides) < -1e-9) & (np.maximum(*sides) > 1e-9)
    return int((separates & separates.T).sum()) // 2


def measure_drawing(G, pos):
    """Return the crossings, backward edges and fraction of nodes on an edge, in a 10:7 frame."""
    points = np.array([pos[node] for node in G])
    framed = dict(zip(G, points / np.ptp(points, axis=0) * [1, 0.7], strict=True))
    return (
        count_crossings(nx.Graph(G), framed),
        sum(pos[u][1] < pos[v][1] for u, v in G.edges),
        len(find_nodes_on_edges(G, framed)) / len(G),
    )


def benchmark_quality():
    results = {
        name: [[measure_drawing(G, f(G)) for f in (ne.layered_layout, run_dot)] for G in graphs]
        for name, graphs in load_families().items()
    }
    results["all"] = [row for rows in results.values() for row in rows]

    def summarize_family(name):
        crossings, backward_counts, fractions = np.array(results[name]).T
        ratios = (crossings[0] + 1) / (crossings[1] + 1)
        return (
            name,
            len(ratios),
            f"{harness.compute_geometric_mean(ratios):.2f}",
            f"{ratios.max():.2f}",
            "{:.0f} / {:.0f}".format(*backward_counts.sum(axis=1)),
            int((backward_counts[0] > backward_counts[1]).sum()),
            "{:.0%} / {:.0%}".format(*fractions.mean(axis=1)),
        )

    header = ["family", "graphs", "crossings over dot's", "worst", "backward edges, ours / dot"]
    header += ["graphs with more", "nodes on an edge, ours / dot"]
    harness.print_table(header, map(summarize_family, results))


def benchmark_speed():
    def measure_row(name, G):
        ours = harness.time_call(lambda: ne.layered_layout(G), repeats=5)[1]
        theirs = harness.time_call(lambda: run_dot(G))[1]
        return name, len(G), G.number_of_edges(), ours, theirs, theirs / ours

    ne.layered_layout(generate_cyclic_graph(40))
    graphs = [(name, generate(530)) for name, generate in GENERATORS.items()]
    # dot needs over a minute for the cyclic graph of this size.
    graphs += [(name, GENERATORS[name](1000)) for name in GENERATORS if name != "random cyclic"]
    graphs += [("tree", nx.gn_graph(n, seed=0).reverse()) for n in (530, 3000)]
    graphs += [("Debian packages", select_neighborhood(load_debian_dependencies(), 500))]
    header = ["graph", "nodes", "edges", "ours, s", "dot, s", "ratio"]
    harness.print_table(header, (measure_row(name, G) for name, G in graphs))


def measure_large_graph(name):
    ne.layered_layout(generate_cyclic_graph(40))
    G = generate_citations(50_000, 2) if name != "random cyclic" else generate_cyclic_graph(66_667)
    layers = {node: node for node in G} if name == "timeline" else None
    pos, seconds, peak = harness.measure_time_and_memory(
        lambda: ne.layered_layout(G, layers=layers)
    )
    layer_count = len(np.unique(pos.to_numpy()[:, 1]))
    return name, len(G), G.number_of_edges(), layer_count, seconds, round(peak / 2**20)


def benchmark_scale():
    names = "citations", "timeline", "random cyclic"
    rows = (harness.run_in_subprocess(measure_large_graph, name) for name in names)
    harness.print_table(["graph", "nodes", "edges", "layers", "seconds", "added MB"], rows)


def benchmark_pictures():
    """Save ten pairs of drawings as layered_and_dot.png."""
    families = load_families()
    graphs = [("Debian packages", G) for G in families["Debian packages"][:2]]
    graphs += [("Python packages", families["Python packages"][0])]
    graphs += [(name, generate(36)) for name, generate in GENERATORS.items()]
    graphs += [("citations", generate_citations(120)), ("tree", nx.gn_graph(60, seed=1).reverse())]
    graphs += [("grid", nx.DiGraph(map(sorted, nx.grid_2d_graph(5, 7).edges)))]
    figure, axes = plt.subplots(5, 4, figsize=(18, 18), layout="constrained")
    for (name, G), pair in zip(graphs, axes.reshape(-1, 2), strict=True):
        for ax, title, layout in zip(
            pair, ("layered_layout", "dot"), (ne.layered_layout, run_dot), strict=True
        ):
            pos = layout(G)
            nx.draw(G, pos, ax, node_size=1800 / len(G), arrowsize=6, edge_color="0.5", width=0.7)
            ax.set_title(f"{name}, {title}: {measure_drawing(G, pos)[0]} crossings")
    figure.savefig("layered_and_dot.png", dpi=80)


if __name__ == "__main__":
    harness.run_sections(benchmark_quality, benchmark_speed, benchmark_scale, benchmark_pictures)
