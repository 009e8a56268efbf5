"""Nearly optimal duals of a b-matching, so the blossom algorithm makes only local corrections."""

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.runtime.compilation import kernel

SWEEP_COUNT = 40


def estimate_prices(degrees: Ints, u: Ints, v: Ints, costs: Floats) -> Floats:
    """Return node prices such that about `degrees` of each node's pairs have negative reduced cost.

    This is coordinate ascent on the dual of the linear relaxation.
    """
    tails = np.r_[u, v]
    neighbors = np.r_[v, u]
    costs = np.tile(costs, 2)
    order = np.lexsort((costs, tails))
    indptr = np.searchsorted(tails[order], np.arange(len(degrees) + 1))
    neighbors = neighbors[order]
    costs = costs[order]
    prices = np.zeros(len(degrees))
    for _ in range(SWEEP_COUNT):
        _update_prices(indptr, neighbors, costs, degrees, prices, np.empty(degrees.max() + 1))
    return prices


@kernel
def select_initial_pairs(degrees: Ints, u: Ints, v: Ints, reduced_costs: Floats) -> Bools:
    """Select the pairs with negative reduced cost, then zero-cost pairs while `degrees` allow."""
    selected_mask = reduced_costs < 0
    remaining_degrees = degrees.copy()
    for is_tie_pass in (False, True):
        for pair in range(len(reduced_costs)):
            if (
                (
                    reduced_costs[pair] == 0
                    and min(remaining_degrees[u[pair]], remaining_degrees[v[pair]]) > 0
                )
                if is_tie_pass
                else selected_mask[pair]
            ):
                selected_mask[pair] = True
                remaining_degrees[u[pair]] -= 1
                remaining_degrees[v[pair]] -= 1
    return selected_mask


@kernel
def _update_prices(
    indptr: Ints,
    neighbors: Ints,
    costs: Floats,
    degrees: Ints,
    prices: Floats,
    smallest_costs: Floats,
) -> None:
    """Set each node's price between its b-th and (b + 1)-th smallest reduced cost."""
    for node in range(len(prices)):
        b = degrees[node]
        if not 0 < b <= indptr[node + 1] - indptr[node]:
            continue
        for index in range(b + 1):
            smallest_costs[index] = np.inf
        for slot in range(indptr[node], indptr[node + 1]):
            reduced_cost = costs[slot] - prices[neighbors[slot]]
            index = b
            if reduced_cost < smallest_costs[b]:
                while index and smallest_costs[index - 1] > reduced_cost:
                    smallest_costs[index] = smallest_costs[index - 1]
                    index -= 1
                smallest_costs[index] = reduced_cost
        # Cap the margin: the midpoint of a huge gap would lose the precision of the small costs.
        margin = min((smallest_costs[b] - smallest_costs[b - 1]) / 2, costs[indptr[node] + b - 1])
        prices[node] = smallest_costs[b - 1] + margin
