"""`predict_links` beside the textbook heuristics. See docs/benchmarks/link_prediction.md."""

import time
from functools import cache
from itertools import pairwise

import networkx as nx
import numpy as np
from scipy import sparse

import nx_embed as ne
from tests.benchmarks.data import DATA_DIRECTORY, generate_community_edges, load_graph
from tests.benchmarks.harness import (
    compute_geometric_mean,
    measure_time_and_memory,
    print_table,
    run_in_subprocess,
    run_sections,
)
from tests.support.link_metrics import (
    compute_heuristic_recalls,
    compute_recall,
    group_by_source,
    split_edges,
)

GRAPH_NAMES = "polblogs", "wiki", "cora", "facebook", "ca_grqc", "power", "pubmed"
SOURCE_COUNT = 700
TOP_PAIR_COUNT = 500
PROBABILITY_BOUNDS = 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0


@cache
def load_graphs():
    """Load `GRAPH_NAMES`, the bipartite graph "listeners" if present, and all directed graphs."""
    names = [*GRAPH_NAMES, *(file.stem for file in DATA_DIRECTORY.glob("listeners.edges"))]
    graphs = list(map(load_graph, names))
    for file in sorted(DATA_DIRECTORY.glob("*.arcs")):
        G = nx.read_edgelist(file, create_using=nx.DiGraph, data=False)
        graphs.append(nx.convert_node_labels_to_integers(G))
        graphs[-1].name = f"{file.stem}, directed"
    return graphs


def rank_by_resource_allocation(G):
    """Return the `TOP_PAIR_COUNT` best non-edges of the whole graph, with ties in random order."""
    arcs = nx.to_scipy_sparse_array(G, weight=None, dtype=float)
    adjacency = (arcs + arcs.T).sign()
    scores = adjacency @ sparse.diags_array(1 / np.maximum(adjacency.sum(axis=1), 1)) @ adjacency
    scores -= scores.multiply(arcs + sparse.eye_array(len(G)))
    scores = (scores if G.is_directed() else sparse.triu(scores)).tocoo()
    order = np.lexsort((np.random.default_rng(0).random(scores.nnz), -scores.data))
    return np.column_stack(scores.coords)[order[:TOP_PAIR_COUNT]].tolist()


def benchmark_ranking():
    ratios = []

    def measure_graph(G):
        observed, expected = split_edges(G, seed=0, keep_connected=True)
        sources = np.random.default_rng(0).permutation(list(expected))[:SOURCE_COUNT].tolist()
        expected = {source: expected[source] for source in sources}
        links = ne.predict_links(observed, sources)
        recall = compute_recall(group_by_source(observed, links), expected)
        baselines = compute_heuristic_recalls(observed, expected)
        best = max(baselines, key=baselines.get)
        ratios.append(recall / baselines[best])
        tops = ne.predict_links(observed, k=TOP_PAIR_COUNT), rank_by_resource_allocation(observed)
        precisions = (np.mean([G.has_edge(*link[:2]) for link in top]) for top in tops)
        return G.name, recall, f"{baselines[best]:.3g} {best}", f"{ratios[-1]:.2f}", *precisions

    header = "graph", "recall@10", "best heuristic", "ratio", "precision@500", "resource allocation"
    print_table(header, map(measure_graph, load_graphs()))
    print(f"geometric mean of the ratios: {compute_geometric_mean(ratios):.3f}")


def benchmark_calibration():
    records = []
    for G in load_graphs():
        observed, _ = split_edges(G, seed=1)
        links = ne.predict_links(observed, k=G.number_of_edges() // 2)
        records += [(probability, G.has_edge(u, v)) for u, v, probability in links]
    probabilities, hits = np.array(records).T
    rows = []
    for low, high in pairwise(PROBABILITY_BOUNDS):
        mask = (low < probabilities) & (probabilities <= high)
        means = probabilities[mask].mean(), hits[mask].mean()
        rows.append((f"{low} to {high}", f"{mask.sum():,}", *means))
    print_table(("probability", "pairs", "mean probability", "fraction that are edges"), rows)


def generate_graph(n):
    G = nx.empty_graph(n)
    G.add_edges_from(zip(*(ends.tolist() for ends in generate_community_edges(n)), strict=True))
    G.name = f"generated, {n:,}"
    return G


def generate_hub_graph(leaf_count):
    G = nx.star_graph(leaf_count)
    G.name = f"a hub of {leaf_count:,} leaves"
    return G


def measure_all_nodes(create_graph, argument):
    ne.predict_links(nx.les_miserables_graph())  # loads the kernels
    G = create_graph(argument)
    start_time = time.process_time()
    _, seconds, byte_count = measure_time_and_memory(lambda: ne.predict_links(G, G))
    cpu_seconds = time.process_time() - start_time
    return G.name, f"{G.number_of_edges():,}", seconds, cpu_seconds, byte_count / 1e9


def print_times(*cases):
    rows = (run_in_subprocess(measure_all_nodes, *case) for case in cases)
    print_table(("graph", "edges", "seconds", "CPU seconds", "added GB"), rows)


def benchmark_speed():
    print_times(
        (load_graph, "cora"),
        (load_graph, "fb_pages"),
        (generate_graph, 100_000),
        (generate_hub_graph, 100_000),
    )


def benchmark_million():
    print_times((generate_graph, 1_000_000))


if __name__ == "__main__":
    run_sections(benchmark_ranking, benchmark_calibration, benchmark_speed, benchmark_million)
