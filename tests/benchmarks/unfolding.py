"""MVU and MVE versus the same SDP in cvxpy, and versus scikit-learn's Isomap."""

import warnings
from functools import partial

import networkx as nx
import numpy as np
from scipy.spatial import procrustes

import nx_embed as ne
from tests.benchmarks import data
from tests.benchmarks.harness import print_table, run_sections, time_call
from tests.support.unfolding_cases import (
    FULL_RANK_OPTIONS,
    build_reference_program,
    build_spider_graph,
    compute_actual_and_target_lengths,
    compute_spectrum,
    find_neighbor_sets,
    generate_swiss_roll,
    stack_positions,
)


def _format_length_error(G, pos, isometric):
    embedded_lengths, target_lengths = compute_actual_and_target_lengths(G, pos)
    errors = embedded_lengths / target_lengths - 1
    return f"{(np.abs(errors) if isometric else errors).max(initial=0):.0e}"


def benchmark_direct():
    def generate_rows():
        G = ne.knn_graph(generate_swiss_roll(100)[0], 7)
        for solver in "CLARABEL", "SCS":
            trace, seconds = time_call(
                partial(build_reference_program(G).solve, solver=solver), repeats=1
            )
            yield 100, f"{solver}, direct", seconds, f"{trace:.2f}", "", ""
        for n in 100, 1000:
            G = ne.knn_graph(generate_swiss_roll(n)[0], 7)
            pos, seconds = time_call(partial(ne.mvu_layout, G, **FULL_RANK_OPTIONS))
            trace = f"{compute_spectrum(stack_positions(pos)).sum():.2f}"
            gap = f"{pos.report.gap:.0e}"
            yield (
                n,
                f"mvu_layout, {pos.report.solver}",
                seconds,
                trace,
                gap,
                _format_length_error(G, pos, False),
            )

    print_table(["points", "solver", "seconds", "trace", "gap", "length error"], generate_rows())


def benchmark_large():
    from sklearn.manifold import Isomap

    def generate_rows():
        X, ground_truth = generate_swiss_roll(10_000)
        G = ne.knn_graph(X, 10)
        A = nx.to_scipy_sparse_array(G, weight="length")
        Y, seconds = time_call(lambda: Isomap(n_neighbors=10).fit_transform(X), repeats=1)
        yield "scikit-learn Isomap", seconds, procrustes(ground_truth, Y)[2], ""
        calls = {
            "mvu_layout, from the vectors by knn_graph": lambda: ne.mvu_layout(ne.knn_graph(X, 10)),
            "mvu_layout, from a matrix": lambda: ne.mvu_layout(A),
            "mvu_layout, with vectors=": lambda: ne.mvu_layout(G, vectors=X),
            "mve_layout": lambda: ne.mve_layout(G),
        }
        for name, call in calls.items():
            pos, seconds = time_call(call)
            gap = "" if pos.report.gap is None else f"{pos.report.gap:.2%}"
            yield name, seconds, procrustes(ground_truth, stack_positions(pos))[2], gap

    print_table(["method", "seconds", "disparity", "gap"], generate_rows())


def benchmark_fidelity():
    def generate_cells(G):
        for layout in ne.mve_layout, ne.mvu_layout:
            pos, seconds = time_call(partial(layout, G, isometric=True, **FULL_RANK_OPTIONS))
            eigenvalues = compute_spectrum(stack_positions(pos))
            yield from (
                f"{eigenvalues[:2].sum() / eigenvalues.sum():.1%}",
                _format_length_error(G, pos, True),
                seconds,
            )

    graphs = {"hub and 8 spokes": build_spider_graph()}
    for name, n in ("usps_twos", 200), ("frey_faces", 400), ("frey_faces", 1965):
        title, X = data.load_images(name, n)
        graphs[title] = ne.knn_graph(X, 4, connect=True)
    for name, n in ("usps_twos", 200), ("frey_faces", 400):
        title, X = data.load_images(name, n)
        graphs[f"{title}, k = 3"] = ne.knn_graph(X, 3, connect=True)
    header = ["graph", "MVE", "length error", "seconds", "MVU", "length error", "seconds"]
    print_table(header, ((name, *generate_cells(G)) for name, G in graphs.items()))


def benchmark_structure():
    def generate_rows():
        for name, n in ("usps_twos", 100), ("usps_twos", 200):
            title, X = data.load_images(name, n)
            G = ne.knn_graph(X, 4, connect=True)
            for layout in ne.mvu_layout, ne.mve_layout:
                preserved_fractions = []
                for rule in None, "knn":
                    pos, seconds = time_call(
                        partial(layout, G, rule=rule, **FULL_RANK_OPTIONS), repeats=1
                    )
                    preserved_mask = (
                        find_neighbor_sets(stack_positions(pos), 4) == find_neighbor_sets(X, 4)
                    ).all(axis=1)
                    preserved_fractions.append(f"{preserved_mask.mean():.1%}")
                yield title, layout.__name__, *preserved_fractions, seconds

    print_table(["data", "method", "without the rule", "with it", "seconds"], generate_rows())


def benchmark_networks():
    def generate_rows():
        for name in "lesmis", "netscience", "polblogs", "cora", "power":
            G = data.load_graph(name)
            mvu, mvu_seconds = time_call(partial(ne.mvu_layout, G))
            mve, mve_seconds = time_call(partial(ne.mve_layout, G))
            gap = f"{mvu.report.gap:.2%}"
            error = f"{mve.report.length_error:.0e}"
            yield G.name, len(G), mvu_seconds, gap, mve_seconds, error

    print_table(
        ["graph", "nodes", "MVU seconds", "gap", "MVE seconds", "length error"], generate_rows()
    )


if __name__ == "__main__":
    warnings.simplefilter("always", ne.ConvergenceWarning)
    ne.mvu_layout(nx.path_graph(600))  # compiles the kernels
    ne.mve_layout(nx.path_graph(40))
    run_sections(
        benchmark_direct,
        benchmark_large,
        benchmark_fidelity,
        benchmark_structure,
        benchmark_networks,
    )
