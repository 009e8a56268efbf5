"""Selects a small feedback arc set: the arcs to reverse so that a directed graph is acyclic."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.layouts.layered.sorting import sort_by_key
from nx_embed.runtime.compilation import kernel

_WORK_BUDGET = 100_000  # arc visits
_SWEEP_COUNT_RANGE = 40, 240
_SWEEPS_PER_RUN = 40
_TEMPERATURE_RANGE = 0.5, 0.1  # in arcs
_GREEDY_TEMPERATURES = [1e-12] * 3


def find_feedback_arcs(
    n: int, tails: Ints, heads: Ints, weights: Floats, rng: np.random.Generator
) -> Bools:
    """Return a mask of few arcs whose reversal leaves no cycle. Each of them lies on a cycle.

    Parallel arcs count separately. Among equally many, light arcs are preferred, then arcs that
    return toward the sources, as the last arc of a loop in a flow chart does.
    """
    matrix = sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(n, n))
    label_count, labels = connected_components(matrix, connection="strong")
    if label_count == n:
        return np.zeros(len(tails), dtype=bool)
    sources = np.flatnonzero(np.bincount(heads, minlength=n) == 0)
    depths = dijkstra(
        matrix, indices=sources if len(sources) else 0, min_only=True, unweighted=True
    )
    visit_order = _rank_values(depths)
    mask = labels[tails] == labels[heads]
    tails = tails[mask]
    heads = heads[mask]
    tie_breakers = weights[mask] / weights[mask].max()
    tie_breakers += 1e-3 * (visit_order[tails] < visit_order[heads])
    costs = 1 + tie_breakers / (2 * len(tails))
    nodes, (tails, heads) = np.unique([tails, heads], return_inverse=True)
    keys = _anneal_order(tails, heads, costs, labels[nodes], visit_order[nodes], rng)
    mask[mask] = keys[tails] > keys[heads]
    return mask


def _anneal_order(
    tails: Ints, heads: Ints, costs: Floats, labels: Ints, keys: Floats, rng: np.random.Generator
) -> Floats:
    """Return sort keys under which the backward arcs of each strong component cost little."""
    n = len(keys)
    # Entry (v, u) is the cost of moving v from before u to after u. Opposite arcs cancel.
    matrix = sparse.csr_array((costs, (tails, heads)), shape=(n, n))
    matrix = matrix - matrix.T
    indptr = matrix.indptr.astype(np.int64)
    indices = matrix.indices.astype(np.int64)
    entries = np.arange(len(indices))
    run_count = int(np.clip(_WORK_BUDGET // len(tails), *_SWEEP_COUNT_RANGE)) // _SWEEPS_PER_RUN
    schedule = [*np.geomspace(*_TEMPERATURE_RANGE, _SWEEPS_PER_RUN), *_GREEDY_TEMPERATURES]
    noise = rng.gumbel(size=2 * (len(indices) + n))
    best_keys = keys
    best_costs = np.full(labels.max() + 1, np.inf)
    # The first run only descends from the initial order.
    for temperatures in [_GREEDY_TEMPERATURES, *[schedule] * run_count]:
        offsets = rng.integers(len(noise) // 2, size=len(temperatures))
        for temperature, offset in zip(temperatures, offsets, strict=True):
            _sift_nodes(indptr, indices, matrix.data, entries, keys, noise[offset:], temperature)
            keys = _rank_values(keys)
        run_costs = np.bincount(labels[tails], costs * (keys[tails] > keys[heads]))
        best_keys = np.where((run_costs < best_costs)[labels], keys, best_keys)
        best_costs = np.minimum(best_costs, run_costs)
    return best_keys


def _rank_values(values: Floats) -> Floats:
    ranks = np.empty(len(values))
    ranks[np.argsort(values, kind="stable")] = np.arange(len(values))
    return ranks


@kernel
def _sift_nodes(
    indptr: Ints,
    indices: Ints,
    costs: Floats,
    entries: Ints,
    keys: Floats,
    noise: Floats,
    temperature: float,
) -> None:
    """Move each key into an interval between its neighbors' keys, sampled by the Gumbel-max trick.

    `entries` is a permutation of each CSR row, kept between calls so that it stays nearly sorted.
    """
    neighbor_keys = np.empty(len(indices))
    for node in range(len(keys)):
        begin = indptr[node]
        end = indptr[node + 1]
        if begin == end:
            continue
        for entry in range(begin, end):
            neighbor_keys[entry] = keys[indices[entry]]
        sort_by_key(entries, begin, end, neighbor_keys)
        cost = 0.0
        best_cost = -temperature * noise[begin + node]
        best_key = neighbor_keys[entries[begin]] - 0.7
        for index in range(begin, end):
            cost += costs[entries[index]]
            low = neighbor_keys[entries[index]]
            high = neighbor_keys[entries[index + 1]] if index + 1 < end else low + 1.4
            noisy_cost = cost - temperature * noise[index + node + 1]
            if noisy_cost < best_cost and low < high:
                best_cost = noisy_cost
                best_key = low + (high - low) * (0.25 + 0.5 * (noise[node] % 1.0))
        keys[node] = best_key
