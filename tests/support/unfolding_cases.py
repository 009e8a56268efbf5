"""Inputs and reference implementations for MVU and MVE."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tests.support.strategies import draw_connected_graph

FULL_RANK_OPTIONS = {"dim": None, "scale": None}


def stack_positions(pos):
    return np.array(list(pos.values()))


def generate_swiss_roll(n, seed=0):
    """Return points on the Swiss roll, and their intrinsic coordinates."""
    rng = np.random.default_rng(seed)
    angle = 1.5 * np.pi * (1 + 2 * rng.random(n))
    height = 21 * rng.random(n)
    arc_length = (angle * np.hypot(1, angle) + np.arcsinh(angle)) / 2
    return np.c_[angle * np.cos(angle), height, angle * np.sin(angle)], np.c_[arc_length, height]


def build_spider_graph(spoke_count=8, spoke_length=6):
    G = nx.empty_graph(1)
    for spoke in range(spoke_count):
        nx.add_path(G, [0, *range(1 + spoke * spoke_length, 1 + (spoke + 1) * spoke_length)])
    return G


def copy_with_lengths(G, X):
    G = G.copy()
    for u, v, data in G.edges(data=True):
        data["length"] = float(np.linalg.norm(X[u] - X[v]))
    return G


def build_graph_from_triples(*triples):
    G = nx.Graph()
    G.add_weighted_edges_from(triples, "length")
    return G


def compute_actual_and_target_lengths(G, pos):
    edges = G.edges(data="length", default=1)
    return np.array(
        [(np.linalg.norm(pos[u] - pos[v]), target_length) for u, v, target_length in edges]
    ).T


def find_neighbor_sets(X, k):
    return np.sort(np.argsort(cdist(X, X), axis=1)[:, : k + 1], axis=1)


def compute_spectrum(Y):
    return np.linalg.svd(Y - Y.mean(axis=0), compute_uv=False) ** 2


def build_reference_program(G, *, isometric=False):
    """Return the textbook MVU program in cvxpy, for a graph on nodes 0..n-1."""
    import cvxpy as cp

    u, v, lengths = np.array(list(G.edges(data="length", default=1))).T
    u = u.astype(int)
    v = v.astype(int)
    K = cp.Variable((len(G), len(G)), PSD=True)
    squared_distances = K[u, u] + K[v, v] - 2 * K[u, v]
    length_constraints = (
        squared_distances == lengths**2 if isometric else squared_distances <= lengths**2
    )
    return cp.Problem(cp.Maximize(cp.trace(K)), [cp.sum(K) == 0, length_constraints])


@st.composite
def generate_graphs_with_vectors(draw):
    """Draw a graph and the vectors that define its lengths, with optional (near) duplicates."""
    G = draw(draw_connected_graph(2, 10))
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    X = rng.normal(size=(len(G), draw(st.sampled_from([1, 2, 3, 12]))))
    for _ in range(draw(st.integers(0, 2))):
        u, v = draw(st.sampled_from(list(G.edges)))
        X[u] = X[v] + draw(st.sampled_from([0, 1e-4])) * rng.normal(size=X.shape[1])
    return copy_with_lengths(G, X), X
