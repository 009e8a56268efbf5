"""Stability of layout sequences, and group separation. See docs/benchmarks/sequences.md."""

import itertools
import time

import networkx as nx
import numpy as np

import nx_embed as ne
from tests.benchmarks.harness import print_table, run_sections
from tests.support.drawing_metrics import (
    compute_mean_displacement,
    compute_nearest_centroid_accuracy,
)
from tests.support.turnover import generate_snapshots


def _measure_sequence(n, snapshot_count, turnover):
    graphs = list(generate_snapshots(n, snapshot_count, turnover))
    ne.sequence_layout(generate_snapshots(200, 2, turnover))  # loads the kernels
    start_time = time.perf_counter()
    frames = ne.sequence_layout(graphs)
    sequence_end_time = time.perf_counter()
    cold_start_recalls = [ne.spe_layout(G).report.recall for G in graphs[9::10]]
    cold_start_seconds = 10 * (time.perf_counter() - sequence_end_time)
    max_movement = max(itertools.starmap(compute_mean_displacement, itertools.pairwise(frames)))
    recall_ratios = np.array([pos.report.recall for pos in frames[9::10]]) / cold_start_recalls
    return (
        n,
        snapshot_count,
        turnover,
        f"{max_movement:.1%}",
        recall_ratios.mean(),
        recall_ratios.min(),
        sequence_end_time - start_time,
        cold_start_seconds,
    )


def _print_sequence_table(n, snapshot_count):
    header = "nodes,snapshots,turnover,largest step,recall kept,least kept,seconds,seconds afresh"
    print_table(
        header.split(","),
        (_measure_sequence(n, snapshot_count, kind) for kind in ("nodes", "edges")),
    )


def benchmark_small():
    _print_sequence_table(500, 20)


def benchmark_large():
    _print_sequence_table(5000, 50)


def _measure_static_graph(name, G):
    pos = ne.spe_layout(G)
    displacement = compute_mean_displacement(pos, ne.spe_layout(G, pos=pos, seed=1))
    groups = dict(zip(G, np.random.default_rng(0).integers(5, size=len(G)), strict=True))
    return (
        name,
        f"{displacement:.1%}",
        f"{compute_nearest_centroid_accuracy(ne.spe_layout(G, groups=groups), groups):.1%}",
    )


def benchmark_still():
    graphs = {
        "Les Misérables": nx.les_miserables_graph(),
        "20 by 20 grid": nx.grid_2d_graph(20, 20),
        "preferential attachment, 1,000": nx.barabasi_albert_graph(1000, 2, seed=0),
        "communities, 2,000": next(generate_snapshots(2000, 1, "nodes")),
    }
    header = "graph", "movement if unchanged", "nearest their own group's center"
    print_table(header, itertools.starmap(_measure_static_graph, graphs.items()))


if __name__ == "__main__":
    run_sections(benchmark_small, benchmark_large, benchmark_still)
