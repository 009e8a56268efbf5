"""Benchmarks of layout extension, graph collections, the backend and the transformer."""

import subprocess
import sys
from functools import partial

import networkx as nx
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.manifold import Isomap

import nx_embed as ne
from nx_embed.graph_space.features import FEATURE_FAMILIES
from nx_embed.sklearn import GraphEmbedding
from tests.benchmarks import data
from tests.benchmarks.harness import print_table, run_sections, time_call
from tests.support.drawing_metrics import compute_node_recalls
from tests.support.manifolds import compute_disparity, generate_swiss_roll, stack_positions


def benchmark_held_out():
    """Hold out a random 5% of the nodes and add them with `extend_layout`, for five seeds."""

    def generate_rows():
        for name in "cora", "netscience", "dwt_1005", "ca_grqc", "power":
            G = data.load_graph(name)
            full_pos, full_seconds = time_call(partial(ne.spe_layout, G))
            full_recalls = compute_node_recalls(G, full_pos)
            ratios = []
            times = []
            for seed in range(5):
                new_nodes = np.random.default_rng(seed).permutation(len(G))[: len(G) // 20]
                old_pos = ne.spe_layout(G.subgraph(set(G) - set(new_nodes.tolist())))
                pos, seconds = time_call(partial(ne.extend_layout, G, old_pos))
                ratios.append(
                    compute_node_recalls(G, pos)[new_nodes].mean() / full_recalls[new_nodes].mean()
                )
                times.append(seconds)
            ratio_range = f"{min(ratios):.2f}–{max(ratios):.2f}"
            seconds = np.median(times)
            yield (
                G.name,
                np.mean(ratios),
                ratio_range,
                seconds,
                full_seconds,
                seconds / full_seconds,
            )

    print_table(
        ["graph", "recall / full", "range", "extend, s", "full, s", "time / full"], generate_rows()
    )


def benchmark_roll():
    """Add 5% more points to a Swiss roll, and compare with a full Isomap aligned to `old_pos`."""

    def generate_rows():
        for n in 1000, 2000, 20_000:
            X, ground_truth = generate_swiss_roll(n + n // 20)
            H = ne.knn_graph(X[:n], 10)
            old_pos = ne.isomap_layout(H, scale=None)
            ne.add_points(H, X[:n], X[n:])
            pos, seconds = time_call(partial(ne.extend_layout, H, old_pos))
            full_pos, full_seconds = time_call(partial(ne.isomap_layout, H, scale=None))
            errors = np.linalg.norm(
                stack_positions(pos) - stack_positions(ne.align_layout(full_pos, old_pos)), axis=1
            )
            errors *= 100 / np.ptp(ground_truth[:, 0])
            yield (
                f"{n:,}",
                errors[n:].mean(),
                errors[n:].max(),
                errors[:n].max(),
                seconds,
                full_seconds,
            )

    errors = ["mean error, %", "worst, %", "worst old point, %"]
    print_table(["old points", *errors, "extend, s", "full, s"], generate_rows())


def benchmark_mutag():
    """Print the leave-one-out 5-NN accuracy in 3-D, in percent."""
    title, graphs, labels = data.load_molecules()

    def format_accuracy(**options):
        Y = stack_positions(ne.graph_space_layout(graphs, dim=3, **options))
        nearest = np.argsort(cdist(Y, Y) + np.diag(np.full(len(Y), np.inf)), kind="stable")[:, :5]
        return f"{100 * ((labels[nearest] == labels[:, None]).sum(axis=1) >= 3).mean():.1f}"

    settings = [{}, {"method": "ica"}, {"method": "mds"}, {"standardize": False}]
    settings += [{"features": name} for name in (*FEATURE_FAMILIES[1:], "all")]
    print_table(
        [f"setting, on {title}", "6 modes", "10 modes (default)", "20 modes"],
        (
            [", ".join(f"`{key}={value!r}`" for key, value in options.items()) or "defaults"]
            + [format_accuracy(modes=modes, **options) for modes in (6, 10, 20)]
            for options in settings
        ),
    )


def benchmark_spectra():
    """Time the computation of ten eigenvalues per graph."""

    def generate_rows():
        for graph_count, min_nodes, max_nodes in (10_000, 10, 30), (200, 100, 200):
            sizes = (
                np.random.default_rng(0).integers(min_nodes, max_nodes + 1, graph_count).tolist()
            )
            graphs = [nx.gnm_random_graph(n, 2 * n, seed=seed) for seed, n in enumerate(sizes)]
            networkx_seconds = time_call(
                partial(lambda graph_list: list(map(nx.adjacency_spectrum, graph_list)), graphs)
            )[1]
            matrices = [nx.to_numpy_array(G) for G in graphs]
            our_seconds, dense_seconds = (
                time_call(partial(ne.spectral_features, c))[1] for c in (graphs, matrices)
            )
            yield (
                f"{graph_count:,} of {min_nodes}–{max_nodes} nodes",
                networkx_seconds,
                our_seconds,
                networkx_seconds / our_seconds,
                dense_seconds,
            )

    print_table(
        ["graphs", "NetworkX loop, s", "ours, s", "speed-up", "from arrays, s"], generate_rows()
    )


def benchmark_backend():
    """Time `fiedler_vector`. NetworkX's default method has a timeout of 15 seconds."""
    script = (
        "import signal, networkx as nx\n"
        "from tests.benchmarks.data import load_graph;"
        "from tests.benchmarks.harness import time_call\n"
        "G = load_graph({!r}); nx.fiedler_vector(nx.path_graph(9)); signal.alarm(15)\n"
        "print(time_call(lambda: nx.fiedler_vector(G, seed=0))[1])"
    )

    def generate_rows():
        for name in "karate", "power", "pubmed":
            G = data.load_graph(name)
            seconds = time_call(partial(nx.fiedler_vector, G, backend="embed"), time_budget=20)[1]
            process = subprocess.run(
                [sys.executable, "-c", script.format(name)], stdout=subprocess.PIPE
            )
            assert process.returncode in (0, -14)
            networkx_seconds = float(process.stdout or 15)
            timeout_prefix = "" if process.stdout else "over "
            yield (
                G.name,
                f"{timeout_prefix}{networkx_seconds:.3g}",
                seconds,
                f"{timeout_prefix}{networkx_seconds / seconds:.0f}",
            )

    print_table(["graph", "NetworkX, s", "embed, s", "speed-up"], generate_rows())


def benchmark_transformer():
    """Fit 3,000 points of a Swiss roll with k = 10, and transform 1,000 more."""
    X, ground_truth = generate_swiss_roll(4000)

    def generate_rows():
        for model in Isomap(n_neighbors=10), GraphEmbedding(layout="isomap", n_neighbors=10):
            fit_seconds = time_call(partial(model.fit, X[:3000]))[1]
            embedding, transform_seconds = time_call(partial(model.transform, X[3000:]))
            yield (
                type(model).__name__,
                fit_seconds,
                transform_seconds,
                compute_disparity(ground_truth[3000:], embedding),
            )

    print_table(
        ["model", "fit, s", "transform, s", "disparity from the flat roll"], generate_rows()
    )


if __name__ == "__main__":
    run_sections(
        benchmark_held_out,
        benchmark_roll,
        benchmark_mutag,
        benchmark_spectra,
        benchmark_backend,
        benchmark_transformer,
    )
