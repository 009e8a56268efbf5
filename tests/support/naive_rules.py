"""Naive implementations of the connectivity rules, as test oracles, and a user-defined rule."""

import itertools

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp

RULES = ["knn", "epsilon", "spanning_tree", "b_matching"]


def get_edge_set(G):
    return {frozenset(edge) for edge in G.edges}


def adapt_to_rule(G, rule):
    """Return G, or a spanning forest of G if `rule` is "spanning_tree"."""
    return nx.minimum_spanning_tree(G) if rule == "spanning_tree" else G


def draw_rule_name():
    return st.sampled_from(RULES)


def compute_tie_broken_lengths(G, pos):
    """Return the length of every pair, with the tie tolerance added to G's edges."""
    tie_tolerance = 1e-9 * (np.ptp(np.array([pos[node] for node in G]), axis=0).max() or 1)
    return {
        frozenset((u, v)): np.linalg.norm(pos[u] - pos[v]) + tie_tolerance * G.has_edge(u, v)
        for u, v in itertools.combinations(G, 2)
    }


def reconstruct_edges(G, pos, rule):
    """Return the edges that `rule` reconstructs from `pos`."""
    lengths = compute_tie_broken_lengths(G, pos)
    sorted_pairs = sorted(lengths, key=lengths.get)
    if rule == "knn":
        nearest_pairs = (
            [pair for pair in sorted_pairs if node in pair][: G.degree(node)] for node in G
        )
        return set(itertools.chain.from_iterable(nearest_pairs))
    if rule == "epsilon":
        return set(sorted_pairs[: len(G.edges)])
    if rule == "spanning_tree":
        forest = nx.empty_graph(G)
        for u, v in sorted_pairs:
            if len(forest.edges) < len(G.edges) and not nx.has_path(forest, u, v):
                forest.add_edge(u, v)
        return get_edge_set(forest)
    alternative = find_best_alternative_graph(G, pos)
    is_alternative_optimal = alternative is not None and sum_squared_lengths(
        alternative, pos
    ) <= sum_squared_lengths(get_edge_set(G), pos) * (1 + 1e-9)
    return alternative if is_alternative_optimal else get_edge_set(G)


def sum_squared_lengths(pairs, pos):
    return sum(((pos[u] - pos[v]) ** 2).sum() for u, v in pairs)


def find_best_alternative_graph(G, pos):
    """Return the minimum-cost graph other than G with G's degrees, or None. Solved as a MILP."""
    if not len(G.edges):
        return None
    pairs = [frozenset(pair) for pair in itertools.combinations(G, 2)]
    costs = np.array([sum_squared_lengths([pair], pos) for pair in pairs])
    degrees = [G.degree(node) for node in G]
    constraints = [
        LinearConstraint([[node in pair for pair in pairs] for node in G], degrees, degrees),
        LinearConstraint([[G.has_edge(*pair) for pair in pairs]], 0, len(G.edges) - 1),
    ]
    costs *= 1e6 / (costs.max() or 1)
    options = {"mip_rel_gap": 0}
    result = milp(
        costs, constraints=constraints, integrality=1, bounds=Bounds(0, 1), options=options
    )
    return None if result.x is None else set(itertools.compress(pairs, result.x > 0.5))


class UserKnnRule:
    """The knn rule, implemented with the user-defined rule protocol."""

    def connect(self, G, pos):
        return [tuple(pair) for pair in reconstruct_edges(G, pos, "knn")]

    def comparisons(self, G, pos):
        for node in G:
            for near, far in itertools.product(G[node], nx.non_neighbors(G, node)):
                yield [(node, near)], [(node, far)]
