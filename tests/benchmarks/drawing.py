"""spe_layout versus graph t-SNE and sfdp. Requires Graphviz's ``sfdp``."""

import os
import subprocess
import sys
import tempfile
from functools import partial

import networkx as nx
import numpy as np
from scipy import sparse

import nx_embed as ne
from tests.benchmarks import data, harness
from tests.benchmarks.harness import compute_geometric_mean, print_table, time_call
from tests.support import drawing_metrics


def run_graph_tsne(G):
    """Böhm et al. 2025: openTSNE's defaults, with the row-normalized adjacency as affinities."""
    from openTSNE import TSNE
    from openTSNE.affinity import PrecomputedAffinities

    A = nx.to_scipy_sparse_array(G, dtype=float)
    P = sparse.csr_matrix(A / A.sum(axis=1)[:, None])
    affinities = PrecomputedAffinities((P + P.T) / (2 * len(G)), normalize=False)
    tsne = TSNE(initialization="spectral", n_jobs=-1, random_state=0)
    return dict(zip(G, np.asarray(tsne.fit(affinities=affinities)), strict=True))


def run_sfdp(G):
    source = "graph {" + "".join(f"{u}--{v};" for u, v in G.edges) + "}"
    command = ["sfdp", "-Tplain", "-Nshape=point", "-Goverlap=true", "-Gsplines=none"]
    output = subprocess.run(command, input=source, text=True, capture_output=True, check=True)
    rows = (line.split() for line in output.stdout.splitlines() if line.startswith("node"))
    return {int(row[1]): (float(row[2]), float(row[3])) for row in rows}


def _score_layout(G, layout):
    pos, seconds = time_call(partial(layout, G), time_budget=1)
    return {
        "recall": drawing_metrics.compute_node_recalls(G, pos).mean(),
        "twin_blind": drawing_metrics.compute_recall_ignoring_twins(G, pos),
        "stress": drawing_metrics.compute_stress(G, pos),
        "crowding": drawing_metrics.compute_crowded_fraction(pos),
        "time": seconds,
        "leaves": drawing_metrics.compute_leaf_length_ratio(G, pos)
        if layout is ne.spe_layout
        else None,
    }


def compare_layouts(graphs, layouts):
    """Print recall / twin-blind recall / stress / crowding / time, then the summary ratios."""
    results = []

    def generate_rows():
        for name, G in graphs:
            scores = {label: _score_layout(G, layout) for label, layout in layouts.items()}
            results.append((len(G), scores))
            cell_format = (
                "{recall:.3f} / {twin_blind:.3f} / {stress:.3f} / {crowding:.1%} / {time:.2f} s"
            )
            cells = [cell_format.format(**scores[key]) for key in layouts]
            speedup = scores["graph t-SNE"]["time"] / scores["spe_layout"]["time"]
            yield name, f"{len(G):,}", *cells, f"{speedup:.1f}"

    for layout in layouts.values():
        layout(data.load_graph("lesmis"))  # compiles and imports
    print_table(["graph", "nodes", *layouts, "times as fast as t-SNE"], generate_rows())
    miss_ratio = compute_geometric_mean(
        (1 - s["spe_layout"]["twin_blind"]) / (1 - s["graph t-SNE"]["twin_blind"])
        for n, s in results
        if n >= 1000
    )
    stress_ratio = compute_geometric_mean(
        s["spe_layout"]["stress"] / s["sfdp"]["stress"] for _, s in results
    )
    print(f"twin-blind misses against t-SNE's, from 1,000 nodes: {miss_ratio:.3f}")
    print(f"largest leaf spread: {max(s['spe_layout']['leaves'] for _, s in results):.2f}")
    print(f"stress against sfdp's: {stress_ratio:.2f}")


LAYOUTS = {"spe_layout": ne.spe_layout, "graph t-SNE": run_graph_tsne, "sfdp": run_sfdp}


def benchmark_real():
    compare_layouts(((G.name, G) for G in data.load_all_graphs()), LAYOUTS)


def benchmark_synthetic():
    graphs = {
        "preferential attachment": nx.barabasi_albert_graph(3000, 2, seed=1),
        "planted partition": nx.planted_partition_graph(20, 100, 0.1, 0.001, seed=1),
        "small world": nx.connected_watts_strogatz_graph(3000, 6, 0.05, seed=1),
        "preferential tree": nx.barabasi_albert_graph(3000, 1, seed=1),
        "random tree": nx.random_labeled_tree(3000, seed=1),
        "geometric": nx.random_geometric_graph(3000, 0.04, seed=1),
        "3-D grid": nx.convert_node_labels_to_integers(nx.grid_graph([12, 12, 12])),
        "4-regular": nx.random_regular_graph(4, 2000, seed=1),
    }
    compare_layouts(graphs.items(), LAYOUTS)


def benchmark_weighted():
    from sklearn.datasets import load_digits
    from sklearn.metrics.pairwise import cosine_similarity

    weight_matrices = {
        "stock correlations": data.load_table("stock_correlations"),
        "the same, less the market": data.load_table("stock_residuals"),
        "similarities of 400 digits": cosine_similarity(load_digits().data[:400]),
    }
    graphs = {"karate": nx.karate_club_graph(), "lesmis": nx.les_miserables_graph()}
    for name, W in weight_matrices.items():
        if W is not None:
            graphs[name] = nx.from_numpy_array(W - np.diag(W.diagonal()))

    def generate_rows():
        for name, G in graphs.items():
            W = np.maximum(nx.to_numpy_array(G), 0)
            ranks = (W[:, None, :] > W[:, :, None]).sum(axis=2) + 1
            rank_graph = nx.from_numpy_array(
                (W > 0) * (ranks <= 10) / ranks, create_using=nx.DiGraph
            )
            peer_layouts = (
                run_graph_tsne(rank_graph),
                nx.spring_layout(nx.from_numpy_array(W), seed=0),
            )
            layouts = [
                ne.spe_layout(G),
                *(dict(zip(G, p.values(), strict=True)) for p in peer_layouts),
            ]
            yield (
                name,
                *(f"{drawing_metrics.compute_weighted_recall(G, pos):.2f}" for pos in layouts),
            )

    print_table(["graph", "spe_layout", "graph t-SNE on ranks", "spring_layout"], generate_rows())


def benchmark_gari():
    cases = [
        ("Frucht", nx.frucht_graph(), 2, 1.0),
        ("icosahedral", nx.icosahedral_graph(), 2, 0.69),
        ("Chvátal", nx.chvatal_graph(), 2, 0.48),
        ("Desargues", nx.desargues_graph(), 2, 0.68),
        ("Desargues", nx.desargues_graph(), 3, 1.0),
    ]
    rows = (
        (name, dim, f"{scores[0]:.2f}", f"{min(scores):.2f}", f"{best_published:.2f}")
        for name, G, dim, best_published in cases
        for scores in [[ne.gari(G, ne.spe_layout(G, dim=dim, seed=seed)) for seed in range(20)]]
    )
    print_table(["graph", "dim", "GARI", "worst of 20 seeds", "best published"], rows)


def benchmark_seeds():
    def compute_row(G):
        layouts = [ne.spe_layout(G, seed=seed) for seed in range(5)]
        recalls = [drawing_metrics.compute_recall_ignoring_twins(G, pos) for pos in layouts]
        stresses = [drawing_metrics.compute_stress(G, pos) for pos in layouts]
        return G.name, f"{np.mean(recalls):.3f}", f"{min(recalls):.3f}", f"{np.mean(stresses):.3f}"

    header = ["graph", "twin-blind recall", "its minimum", "stress"]
    print_table(header, map(compute_row, data.load_all_graphs()))


def benchmark_components():
    G = nx.disjoint_union_all([nx.cycle_graph(6)] * 1667)
    weights = 1 + np.random.default_rng(0).random(len(G.edges))
    nx.set_edge_attributes(G, dict(zip(G.edges, weights, strict=True)), "weight")
    graphs = {"weighted 6-cycles": G, "one small world": nx.watts_strogatz_graph(len(G), 4, 0.1, 0)}
    rows = ((name, time_call(partial(ne.spe_layout, G))[1]) for name, G in graphs.items())
    print_table(["10,002 nodes in", "seconds"], rows)


def _measure_scaling(n):
    G = nx.powerlaw_cluster_graph(n, 2, 0.5, seed=0)
    ne.spe_layout(nx.les_miserables_graph())
    pos, seconds, peak_bytes = harness.measure_time_and_memory(partial(ne.spe_layout, G))
    score_seconds = [
        time_call(partial(score, G, pos), repeats=1)[1] for score in (ne.neighbor_recall, ne.stress)
    ]
    return f"{n:,}", pos.report.recall, seconds, round(peak_bytes / 1e6), *score_seconds


def benchmark_growth():
    header = [
        "nodes",
        "recall",
        "seconds",
        "MB beyond the input",
        "neighbor_recall, s",
        "stress, s",
    ]
    print_table(
        header, (harness.run_in_subprocess(_measure_scaling, 10**power) for power in range(3, 7))
    )


def benchmark_start_up():
    spe_script = "import networkx as nx, nx_embed as ne; ne.spe_layout(nx.karate_club_graph())"
    baseline_script = (
        "import networkx as nx, scipy.sparse.linalg, numba\n"
        "nx.spring_layout(nx.karate_club_graph())"
    )
    with tempfile.TemporaryDirectory() as cache_directory:

        def time_script(script, repeats):
            environment = {**os.environ, "NUMBA_CACHE_DIR": cache_directory}
            run = partial(
                subprocess.run, [sys.executable, "-c", script], env=environment, check=True
            )
            return time_call(run, repeats=repeats, time_budget=10)[1]

        row = (
            time_script(spe_script, 1),
            time_script(spe_script, 7),
            time_script(baseline_script, 7),
        )
    print_table(["first run, s", "later runs, s", "the plain script, s"], [row])


if __name__ == "__main__":
    harness.run_sections(
        benchmark_real,
        benchmark_weighted,
        benchmark_synthetic,
        benchmark_gari,
        benchmark_seeds,
        benchmark_components,
        benchmark_growth,
        benchmark_start_up,
    )
