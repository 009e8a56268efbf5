"""Exact SPE versus the same SDP in cvxpy: python -m tests.benchmarks.exact_spe [section]."""

import itertools
import warnings
from functools import partial

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import Delaunay

import nx_embed as ne
from tests.benchmarks import data
from tests.benchmarks.harness import measure_time_and_memory, print_table, run_sections, time_call
from tests.support.drawing_metrics import compute_node_recalls, is_exact
from tests.support.naive_rules import RULES, adapt_to_rule

SCS_TIMEOUT_SECONDS = 20


def solve_with_cvxpy(G, solver, *, constrain_centering=False, **options):
    """Solve the knn SDP in cvxpy. Return the optimum and whether the embedding reconstructs `G`.

    The paper's constraint K1 = 0 (`constrain_centering=True`) leaves the feasible set with no
    interior. By default A is centered instead, which greatly helps the solvers.
    """
    import cvxpy as cp

    A = nx.to_numpy_array(G, weight=None)
    n = len(G)
    margin = 0.2 / (n * -np.linalg.eigvalsh(A)[0])
    K = cp.Variable((n, n), PSD=True)
    radii = cp.Variable(n)

    def compute_radius_excess(i, j):
        return cp.diag(K)[i] + cp.diag(K)[j] - 2 * K[i, j] - radii[i]

    constraints = [
        cp.trace(K) == 1,
        compute_radius_excess(*np.nonzero(A)) <= 0,
        compute_radius_excess(*np.nonzero(A + np.eye(n) == 0)) >= margin,
    ]
    centering_matrix = np.eye(n) - (0 if constrain_centering else 1 / n)
    constraints += [cp.sum(K, axis=1) == 0] if constrain_centering else []
    problem = cp.Problem(
        cp.Maximize(cp.trace(centering_matrix @ A @ centering_matrix @ K)), constraints
    )
    with warnings.catch_warnings(action="ignore"):
        problem.solve(solver=solver, **options)
    eigenvalues, eigenvectors = np.linalg.eigh(K.value)
    points = eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))
    return problem.value, is_exact(G, dict(zip(G, points, strict=True)))


def solve_full_rank(G, **options):
    return ne.spe_sdp_layout(G, dim=None, scale=None, **options)


def benchmark_peers(names=("lesmis", "polbooks"), solvers=("CLARABEL", "SCS")):
    def generate_rows():
        for name in names:
            G = data.load_graph(name)
            pos, our_seconds = time_call(partial(solve_full_rank, G))
            yield G.name, "ours", f"{pos.report.objective:.4f}", is_exact(G, pos), our_seconds, ""
            for solver, constrain_centering in itertools.product(solvers, (False, True)):
                # may fail: no strictly feasible point
                if solver == "CLARABEL" and constrain_centering:
                    continue
                timeout_options = (
                    {"time_limit_secs": SCS_TIMEOUT_SECONDS} if solver == "SCS" else {}
                )
                call = partial(
                    solve_with_cvxpy,
                    G,
                    solver,
                    constrain_centering=constrain_centering,
                    **timeout_options,
                )
                (objective, exact), seconds = time_call(call, repeats=1)
                label = f"{solver}, {'K1 = 0' if constrain_centering else 'A centered'}"
                label += ", stopped" if timeout_options and seconds >= SCS_TIMEOUT_SECONDS else ""
                yield (
                    G.name,
                    label,
                    f"{objective:.4f}",
                    exact,
                    seconds,
                    f"{seconds / our_seconds:.0f}",
                )

    solve_full_rank(nx.petersen_graph())
    solve_with_cvxpy(nx.petersen_graph(), "SCS")
    print_table(["graph", "solver", "objective", "exact", "s", "times ours"], generate_rows())


def benchmark_large(names=("netscience", "dwt_1005", "polblogs", "cora")):
    def compute_row(name):
        G = data.load_graph(name)
        pos, seconds, peak_bytes = measure_time_and_memory(lambda: solve_full_rank(G))
        report = pos.report
        exact = is_exact(G, pos)
        metrics = f"{report.objective:.4f}", f"{report.gap:.2%}", len(report.eigenvalues)
        return G.name, len(G), *metrics, exact, seconds, peak_bytes >> 20

    solve_full_rank(nx.random_regular_graph(3, 400, seed=0))
    header = ["graph", "nodes", "objective", "gap", "rank", "exact", "s", "MiB"]
    print_table(header, map(compute_row, names))


def benchmark_rules():
    def compute_row(name, rule):
        G = adapt_to_rule(data.load_graph(name), rule)
        pos, seconds = time_call(lambda: solve_full_rank(G, rule=rule), repeats=1)
        min_dim_pos, search_seconds = time_call(
            lambda: ne.spe_layout(G, rule=rule, dim=None), repeats=1
        )
        drawings = ne.spe_layout(G), ne.spe_layout(G, rule=rule)
        reconstructions = (ne.reconstruct(G, drawing, rule=rule) for drawing in drawings)
        recovered_fractions = (
            f"{len(nx.intersection(G, H).edges) / len(G.edges):.2f}" for H in reconstructions
        )
        metrics = f"{pos.report.objective:.4f}", f"{pos.report.gap:.3%}", seconds
        return (
            name,
            rule,
            *metrics,
            len(min_dim_pos[0]),
            search_seconds,
            " → ".join(recovered_fractions),
        )

    # to load the kernels
    compute_row("karate", "spanning_tree"), compute_row("karate", "b_matching")
    header = ["graph", "rule", "objective", "gap", "program, s", "fewest dim", "search, s"]
    rows = (compute_row(name, rule) for name in ("karate", "lesmis") for rule in RULES)
    print_table([*header, "edges recovered in 2-D"], rows)


def benchmark_dimensions(
    names=("karate", "lesmis", "netscience", "polbooks", "football", "cora", "polblogs"),
):
    def compute_row(name):
        G = data.load_graph(name)
        pos, seconds = time_call(lambda: ne.spe_layout(G, dim=None), repeats=1)
        return G.name, len(G), len(pos[0]), is_exact(G, pos), seconds

    ne.spe_layout(nx.hypercube_graph(4), dim=None)
    print_table(["graph", "nodes", "dimensions", "exact", "s"], map(compute_row, names))


def benchmark_pubmed():
    benchmark_dimensions(["pubmed"])


def generate_road_network(n):
    """Join random points by their minimum spanning tree and 22% of the short Delaunay edges."""
    rng = np.random.default_rng(0)
    X = rng.random((n, 2))
    triangles = Delaunay(X).simplices.astype(np.int64)
    endpoints = np.sort([triangles.T.ravel(), np.roll(triangles, -1, axis=1).T.ravel()], axis=0)
    u, v = np.array(np.divmod(np.unique(endpoints[0] * n + endpoints[1]), n), dtype=np.int32)
    lengths = np.linalg.norm(X[u] - X[v], axis=1)
    extra_mask = (rng.random(len(u)) < 0.22) & (lengths < 3 / n**0.5)
    adjacency = minimum_spanning_tree(sparse.csr_array((lengths, (u, v)), (n, n)))
    adjacency = adjacency + sparse.csr_array(
        (lengths[extra_mask], (u[extra_mask], v[extra_mask])), (n, n)
    )
    return sparse.csr_array((adjacency + adjacency.T > 0) * 1.0)


def generate_subdivided_road_network(junction_count):
    """Replace each road by a chain of degree-2 nodes, mostly short but with a heavy tail."""
    rng = np.random.default_rng(0)
    G = nx.empty_graph(junction_count)
    for u, v in np.column_stack(sparse.triu(generate_road_network(junction_count)).coords).tolist():
        length = int(rng.exponential(22 if rng.random() < 0.05 else 2.2))
        nx.add_path(G, [u, *range(len(G), len(G) + length), v])
    return G


def _print_min_dim_table(graphs):
    def compute_row(name, G):
        pos, seconds, peak_bytes = measure_time_and_memory(partial(ne.spe_layout, G, dim=None))
        return (
            name,
            len(pos),
            len(pos[0]),
            compute_node_recalls(nx.Graph(G), pos, sample_size=300).min(),
            seconds,
            peak_bytes >> 20,
        )

    ne.spe_layout(nx.star_graph(400), dim=None)
    header = ["graph", "nodes", "dimensions", "least recall of 300 nodes", "s", "MiB"]
    print_table(header, itertools.starmap(compute_row, graphs.items()))


def benchmark_families():
    rings = {f"ring of {k}-cliques": nx.ring_of_cliques(3000 // k, k) for k in (3, 10, 100, 1000)}
    _print_min_dim_table({"star": nx.star_graph(2000), **rings})


def benchmark_scale_free():
    _print_min_dim_table({"scale-free": nx.barabasi_albert_graph(100_000, 3, seed=0)})


def benchmark_roads():
    _print_min_dim_table({"road-like": generate_road_network(1_000_000)})


def benchmark_chains():
    _print_min_dim_table({"roads with chains": generate_subdivided_road_network(23_500)})


def benchmark_checks():
    def compute_row(rule):
        G = adapt_to_rule(grid, rule)
        calls = ne.is_structure_preserving, ne.reconstruct
        return rule, *(time_call(lambda f=f: f(G, pos, rule=rule), repeats=1)[1] for f in calls)

    grid = nx.grid_2d_graph(316, 316)
    rng = np.random.default_rng(0)
    pos = {node: rng.normal(node, 0.05) for node in grid}
    print_table(["rule", "is_structure_preserving, s", "reconstruct, s"], map(compute_row, RULES))


if __name__ == "__main__":
    run_sections(
        benchmark_peers,
        benchmark_large,
        benchmark_rules,
        benchmark_dimensions,
        benchmark_pubmed,
        benchmark_families,
        benchmark_scale_free,
        benchmark_roads,
        benchmark_chains,
        benchmark_checks,
    )
