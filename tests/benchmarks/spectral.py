"""spectral_layout versus the solvers of scikit-learn and scikit-network."""

import warnings
from functools import partial

import networkx as nx
import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh
from sklearn.manifold import spectral_embedding
from sknetwork.embedding import Spectral

import nx_embed as ne
from tests.benchmarks import data, harness
from tests.benchmarks.harness import compute_geometric_mean, print_table, time_call
from tests.support.drawing_metrics import compute_collapsed_fraction

PEERS = {
    **{
        solver: partial(spectral_embedding, n_components=2, eigen_solver=solver, random_state=0)
        for solver in ("arpack", "amg", "lobpcg")
    },
    "scikit-network": lambda A: Spectral(2, normalized=False).fit_transform(A),
}
normalized_layout = partial(ne.spectral_layout, matrix="normalized")
SMALL_WORLD_GRAPHS = "pubmed", "fb_pages", "github"  # too large to factorize
# These take over 20 s.
SKIPPED_CASES = {("github", "arpack"), ("github", "amg"), ("400 × 250 grid", "scikit-network")}


def convert_to_csr(G):
    A = nx.to_scipy_sparse_array(G, dtype=float)
    return sparse.csr_matrix((A.data, A.indices.astype(np.int32), A.indptr.astype(np.int32)))


def compute_reference_eigenvalues(A, factorize):
    inverse_sqrt_degrees = sparse.diags_array(np.ravel(A.sum(axis=1)) ** -0.5)
    L = sparse.eye_array(A.shape[0]) - inverse_sqrt_degrees @ A @ inverse_sqrt_degrees
    options = {"sigma": -1e-6} if factorize else {"which": "SA", "ncv": 60}
    return np.sort(eigsh(L, 4, return_eigenvectors=False, **options))[1:3]


def compute_ritz_error(A, Y, reference_eigenvalues):
    """Return the maximum relative error of the Ritz values in the subspace spanned by `Y`."""
    degrees = np.ravel(A.sum(axis=1))
    Y = Y - np.average(Y, axis=0, weights=degrees)
    mass = Y.T @ (degrees[:, None] * Y)
    return np.abs(linalg.eigvalsh(mass - Y.T @ (A @ Y), mass) / reference_eigenvalues - 1).max()


def benchmark_real():
    warnings.simplefilter("ignore")
    graphs = {name: partial(data.load_graph, name) for name in data.GRAPH_NAMES}
    graphs["400 × 250 grid"] = partial(nx.grid_2d_graph, 400, 250)
    speedups = []

    def generate_rows():
        for name, make_graph in graphs.items():
            G = make_graph()
            A, conversion_seconds = time_call(partial(convert_to_csr, G))
            reference_eigenvalues = compute_reference_eigenvalues(
                A, factorize=name not in SMALL_WORLD_GRAPHS
            )
            peer_seconds = {}
            for label, peer in PEERS.items():
                if (name, label) not in SKIPPED_CASES:
                    Y, seconds = time_call(partial(peer, A), repeats=5, time_budget=1)
                    if compute_ritz_error(A, Y, reference_eigenvalues) <= 1e-4:
                        peer_seconds[label] = seconds
            fastest_peer = min(peer_seconds, key=peer_seconds.get)
            pos, graph_seconds = time_call(partial(normalized_layout, G), repeats=5)
            matrix_seconds = time_call(partial(normalized_layout, A), repeats=5)[1]
            speedups.append((conversion_seconds + peer_seconds[fastest_peer]) / graph_seconds)
            relative_error = np.abs(pos.report.eigenvalues / reference_eigenvalues - 1).max()
            times = (
                f"{1e3 * t:.1f}"
                for t in (
                    graph_seconds,
                    conversion_seconds + peer_seconds[fastest_peer],
                    matrix_seconds,
                    peer_seconds[fastest_peer],
                )
            )
            yield G.name or name, pos.report.solver, f"{relative_error:.0e}", fastest_peer, *times

    header = ["graph", "our solver", "our error", "fastest right peer"]
    print_table(
        [*header, "ours from a graph, ms", "peer", "ours from a matrix, ms", "peer"],
        generate_rows(),
    )
    print(f"from a graph: {compute_geometric_mean(speedups):.1f} times as fast")


def benchmark_dots():
    """Print the fraction of nodes collapsed at the center, and the time cost of avoiding that."""

    def generate_rows():
        for G in data.load_all_graphs():
            (normalized_pos, normalized_seconds), (pos, seconds) = (
                time_call(partial(layout, G)) for layout in (normalized_layout, ne.spectral_layout)
            )
            collapsed_fractions = (
                f"{compute_collapsed_fraction(drawing):.1%}" for drawing in (normalized_pos, pos)
            )
            times = (f"{1e3 * t:.1f}" for t in (normalized_seconds, seconds))
            yield G.name, dict(pos.report.options)["matrix"], *collapsed_fractions, *times

    header = [
        "graph",
        "default",
        "dot, normalized",
        "dot, default",
        "normalized, ms",
        "default, ms",
    ]
    print_table(header, generate_rows())


if __name__ == "__main__":
    harness.run_sections(benchmark_real, benchmark_dots)
