"""Node-edge overlaps in small graphs, and crossings in trees and wheels, versus other layouts.

python -m tests.benchmarks.readable [atlas] [named] [trees] [wheels]
"""

import networkx as nx
import numpy as np

import nx_embed as ne
from tests.benchmarks import data
from tests.benchmarks.drawing import run_graph_tsne
from tests.benchmarks.harness import print_table, run_sections, time_call
from tests.support import drawing_metrics

LAYOUTS = {
    "spe_layout": ne.spe_layout,
    "spring_layout": lambda G: nx.spring_layout(G, seed=0),
    "kamada_kawai_layout": nx.kamada_kawai_layout,
}
GRAPH_NAMES = """bull chvatal cubical davis_southern_women desargues diamond dodecahedral
florentine_families frucht heawood house house_x icosahedral karate_club krackhardt_kite
moebius_kantor octahedral pappus petersen sedgewick_maze tetrahedral truncated_cube
truncated_tetrahedron tutte"""


def _compare_layouts(graphs):
    def compute_row(name, layout):
        layout(nx.karate_club_graph())
        drawings, seconds = time_call(lambda: [(G, layout(G)) for G in graphs], repeats=1)
        overlap_graph_count = sum(
            bool(drawing_metrics.find_nodes_on_edges(G, pos)) for G, pos in drawings
        )
        recall = np.mean(
            [drawing_metrics.compute_node_recalls(G, pos).mean() for G, pos in drawings]
        )
        return name, f"{overlap_graph_count} of {len(graphs)}", recall, 1000 * seconds / len(graphs)

    header = ["layout", "graphs with a pierced node", "mean recall", "ms a graph"]
    print_table(header, (compute_row(*item) for item in LAYOUTS.items()))


def benchmark_atlas():
    _compare_layouts([G for G in nx.graph_atlas_g() if len(G) >= 4 and nx.is_connected(G)])


def benchmark_named():
    _compare_layouts([getattr(nx, f"{name}_graph")() for name in GRAPH_NAMES.split()])
    graphs = {"weighted": nx.les_miserables_graph(), "plain": data.load_graph("lesmis")}
    rows = (
        [
            name,
            *(
                len(drawing_metrics.find_nodes_on_edges(G, layout(G))) / len(G)
                for layout in LAYOUTS.values()
            ),
        ]
        for name, G in graphs.items()
    )
    print_table(["share pierced in lesmis", *LAYOUTS], rows)


def benchmark_trees():
    def compute_row(kind, G):
        pos, seconds = time_call(lambda: ne.spe_layout(G), repeats=2)
        our_recall, tsne_recall = (
            drawing_metrics.compute_recall_ignoring_twins(G, p) for p in (pos, run_graph_tsne(G))
        )
        readability_scores = (
            drawing_metrics.compute_leaf_length_ratio(G, pos),
            drawing_metrics.compute_crowded_fraction(pos),
        )
        return (
            kind,
            len(G),
            drawing_metrics.count_crossings(G, pos),
            our_recall,
            tsne_recall,
            *readability_scores,
            seconds,
        )

    graphs = [("preferential", nx.barabasi_albert_graph(n, 1, seed=7)) for n in (100, 1000, 10_000)]
    graphs.append(("uniform", nx.random_labeled_tree(1000, seed=7)))
    header = ["tree", "nodes", "crossings", "twin-blind recall", "graph t-SNE's"]
    print_table(
        [*header, "leaf spread", "crowding", "seconds"], (compute_row(*item) for item in graphs)
    )


def benchmark_wheels():
    graphs = [nx.wheel_graph(n) for n in [*range(4, 101), 200, 500, 1000]]
    rows = (
        (name, f"{sum(drawing_metrics.count_crossings(G, layout(G)) > 0 for G in graphs)} of 100")
        for name, layout in list(LAYOUTS.items())[:2]
    )
    print_table(["layout", "wheels with a crossing"], rows)


if __name__ == "__main__":
    run_sections(benchmark_atlas, benchmark_named, benchmark_trees, benchmark_wheels)
