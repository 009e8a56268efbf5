"""Degenerate point sets, and each builder's definition applied naively to all pairs."""

import itertools

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import coo_array


@st.composite
def draw_point_set(draw, min_points=2, max_points=30):
    """Draw points that are Gaussian, duplicated, on a lattice or line, multiscale, or clustered."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n = int(rng.integers(min_points, max_points + 1))
    dim = draw(st.sampled_from([1, 2, 2, 3, 3, 40]))
    X = rng.normal(size=(n, dim))
    kind = draw(st.sampled_from(["clusters", "lattice", "repeats", "line", "scales", "scatter"]))
    if kind == "lattice":
        return rng.integers(4, size=(n, dim)).astype(float)
    if kind == "repeats":
        return X[rng.integers(1 + n // rng.integers(2, 20), size=n)]
    if kind == "line":
        return np.outer(rng.integers(3 * n, size=n), np.arange(1.0, dim + 1))
    if kind == "clusters":
        return X + 100 * rng.normal(size=(6, dim))[rng.integers(rng.integers(2, 7), size=n)]
    return X * np.exp(2 * rng.normal(size=(n, 1))) if kind == "scales" else X


def sort_pairs(D):
    return sorted(itertools.combinations(range(len(D)), 2), key=lambda pair: (D[pair], pair))


def find_nearest_arcs(D, k):
    return {
        (u, v)
        for u in range(len(D))
        for v in sorted(set(range(len(D))) - {u}, key=lambda v: (D[u, v], v))[:k]
    }


def build_spanning_forest(pairs, existing_edges=()):
    sets = nx.utils.UnionFind()
    selected = set()
    for pair in existing_edges:
        sets.union(*pair)
    for u, v in pairs:
        if sets[u] != sets[v]:
            sets.union(u, v)
            selected.add((u, v))
    return selected


def build_k_mst(D, k):
    pairs = sort_pairs(D)
    selected = set()
    for _ in range(k):
        selected |= build_spanning_forest([pair for pair in pairs if pair not in selected])
    return selected


def build_greedy_k_connected(D, k, connectivity):
    G = nx.empty_graph(len(D))
    for u, v in sort_pairs(D):
        if min(G.degree[u], G.degree[v]) < k or connectivity(G, u, v, cutoff=k) < k:
            G.add_edge(u, v)
    return set(G.edges)


def build_min_k_spanning_trees(D, k):
    """The matroid greedy algorithm, with exchanges between explicit forests."""
    forests = [nx.empty_graph(len(D)) for _ in range(k)]
    forest_by_edge = {}

    def insert_pair(pair):
        displaced_by = {pair: None}
        queue = [pair]
        for edge in queue:
            for forest_index, forest in enumerate(forests):
                if not nx.has_path(forest, *edge):
                    while edge:
                        forests[forest_index].add_edge(*edge)
                        forest_index, forest_by_edge[edge] = forest_by_edge.get(edge), forest_index
                        if forest_index is not None:
                            forests[forest_index].remove_edge(*edge)
                        edge = displaced_by[edge]
                    return
                for path_edge in itertools.pairwise(nx.shortest_path(forest, *edge)):
                    if (path_edge := tuple(sorted(path_edge))) not in displaced_by:
                        displaced_by[path_edge] = edge
                        queue.append(path_edge)

    for pair in sort_pairs(D):
        if len(forest_by_edge) < k * (len(D) - 1):
            insert_pair(pair)
    return set(forest_by_edge)


def solve_binary_program(costs, matrix, low, high):
    result = milp(
        costs,
        constraints=LinearConstraint(matrix, low, high),
        integrality=1,
        bounds=(0, 1),
        options={"mip_rel_gap": 0},
    )
    return costs[result.x > 0.5].sum()


def compute_min_b_matching_cost(costs, degrees):
    u, v = np.triu_indices(len(costs), 1)
    incidence = coo_array((np.ones(2 * len(u)), (np.r_[u, v], np.tile(np.arange(len(u)), 2))))
    return solve_binary_program(costs[u, v], incidence, degrees, degrees)


def compute_min_spanning_trees_length(D, k):
    """By Nash-Williams' theorem: k(n − 1) edges, and at most k(|S| − 1) within any set S."""
    n = len(D)
    u, v = np.triu_indices(n, 1)
    sets = np.array(list(itertools.product([False, True], repeat=n))[1:])
    high = k * (sets.sum(axis=1) - 1)
    return solve_binary_program(
        D[u, v], 1.0 * (sets[:, u] & sets[:, v]), high * sets.all(axis=1), high
    )
