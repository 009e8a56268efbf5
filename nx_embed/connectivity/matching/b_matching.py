"""Solves a b-matching by column generation: adds candidate pairs until the duals are feasible."""

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.connectivity.matching.perfect import Matching, solve_perfect_matching
from nx_embed.connectivity.matching.pricing import PairCosts, find_violating_pairs
from nx_embed.connectivity.matching.warm_start import estimate_prices, select_initial_pairs

MAX_NEW_PAIRS_PER_NODE = 4  # in one pricing round
_OCTAVES_PER_PHASE = 4  # log2 range of the prices whose nodes are matched in one phase


def solve_b_matching(costs: PairCosts, degrees: Ints, u: Ints, v: Ints) -> tuple[Ints, Ints]:
    """Return the exact optimum over all pairs. The candidates (u, v) must contain a solution."""
    n = len(degrees)
    copy_indptr = np.concatenate([[0], np.cumsum(degrees)])
    candidate_keys = np.zeros(0, np.int64)
    if not copy_indptr[-1]:
        return candidate_keys, candidate_keys
    while True:
        usable_mask = (degrees[u] > 0) & (degrees[v] > 0)
        keys = np.minimum(u, v).astype(np.int64) * n + np.maximum(u, v)
        candidate_keys = np.sort(np.append(candidate_keys, keys[usable_mask]))
        candidate_keys = candidate_keys[np.diff(candidate_keys, prepend=-1) > 0]
        low, high = np.divmod(candidate_keys, n)
        matched_mask, matching = _solve_on_candidates(
            copy_indptr, low, high, costs.pairs(low, high)
        )
        u, v = find_violating_pairs(
            costs, matching, copy_indptr, candidate_keys, MAX_NEW_PAIRS_PER_NODE
        )
        if not len(u):
            return low[matched_mask], high[matched_mask]


def _solve_on_candidates(
    copy_indptr: Ints, u: Ints, v: Ints, costs: Floats
) -> tuple[Bools, Matching]:
    """Solve the b-matching on the pairs (u, v), by Tutte's reduction to a perfect matching.

    A node becomes one copy vertex per unit of degree. A pair becomes two port vertices, which are
    matched to each other if the pair is unused, and otherwise each to a copy of its own node.

    Subtracting a node's price from all its pairs changes every solution's cost by the same amount.
    A pair with a negative reduced cost is instead charged for being unused.
    """
    copy_count = copy_indptr[-1]
    m = len(u)
    degrees = np.diff(copy_indptr)
    prices = estimate_prices(degrees, u, v, costs)
    reduced_costs = costs - prices[u] - prices[v]
    owners = np.column_stack([u, v]).ravel()
    ports = copy_count + np.arange(2 * m)
    port_degrees = degrees[owners]
    copy_vertices = np.arange(port_degrees.sum()) + np.repeat(
        copy_indptr[owners] - (np.cumsum(port_degrees) - port_degrees), port_degrees
    )
    endpoints = np.empty((m + len(copy_vertices), 2), np.int32)
    endpoints[:m], endpoints[m:, 0], endpoints[m:, 1] = (
        ports.reshape(m, 2),
        copy_vertices,
        np.repeat(ports, port_degrees),
    )
    edge_costs = np.r_[
        np.maximum(-reduced_costs, 0),
        np.maximum(reduced_costs / 2, 0).repeat(2).repeat(port_degrees),
    ]
    initial_mask = select_initial_pairs(degrees, u, v, reduced_costs)
    mates = np.r_[
        np.full(copy_count, -1), np.where(initial_mask.repeat(2), -1, np.arange(2 * m) ^ 1)
    ]
    # The ports of pairs in `initial_mask` have zero-cost edges to their node's copies: match them
    # in order.
    unmatched_ports = np.flatnonzero(mates[copy_count:] < 0)
    unmatched_ports = unmatched_ports[
        np.lexsort((reduced_costs[unmatched_ports // 2], owners[unmatched_ports]))
    ]
    ranks = np.arange(len(unmatched_ports)) - np.searchsorted(
        owners[unmatched_ports], owners[unmatched_ports]
    )
    initial_edges = (
        m + np.cumsum(port_degrees)[unmatched_ports] - port_degrees[unmatched_ports] + ranks
    )[ranks < port_degrees[unmatched_ports]]
    mates[endpoints[initial_edges, 0]], mates[endpoints[initial_edges, 1]] = (
        2 * initial_edges + 1,
        2 * initial_edges,
    )
    # Match high-price nodes first. Matched last, each would search an entire dense matched region.
    typical_price = np.median(np.abs(prices)) or np.abs(prices).max() or 1.0
    phases = -np.round(np.log2(np.abs(prices) / typical_price + 1e-30) / _OCTAVES_PER_PHASE)
    matching = solve_perfect_matching(
        endpoints, edge_costs, mates, np.r_[phases.repeat(degrees), phases[owners]]
    )
    matching.potentials[:copy_count] += prices.repeat(degrees)
    return matching.edges[copy_count::2] >= m, matching
