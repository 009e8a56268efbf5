"""Pricing step of the b-matching: finds non-candidate pairs that could lower the cost."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.connectivity.matching.perfect import Matching
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress

RELATIVE_TOLERANCE = 1e-13  # relative to the potentials; a smaller gain is rounding error
_PAIRS_PER_VIOLATION = 10  # pairs returned per dual violation, including near violations
_NEAR_VIOLATION_FRACTION = 0.5  # of the median |cost − endpoint potentials| of the candidates


class PairCosts(NamedTuple):
    """The non-negative costs of all pairs, evaluated by block or by pair.

    `chunks` partition the nodes, and ``lower_bounds[i, j]`` bounds the costs between chunks i and j
    from below.
    """

    block: Callable[[Ints, Ints], Floats]
    pairs: Callable[[Ints, Ints], Floats]
    chunks: Sequence[Ints]
    lower_bounds: Floats


class _Duals(NamedTuple):
    """The potential and index of each copy vertex, and their extremes over each node's copies."""

    range_minima: Floats
    potentials: Floats
    vertex_indices: Ints
    copy_indptr: Ints
    max_potentials: Floats
    min_indices: Ints
    max_indices: Ints


def find_violating_pairs(
    costs: PairCosts, matching: Matching, copy_indptr: Ints, candidate_keys: Ints, max_per_node: int
) -> tuple[Ints, Ints]:
    """Return up to `max_per_node` pairs per node that violate or nearly violate dual feasibility.

    The result is empty unless there is a true violation. Near violations are included because each
    would otherwise cost another round. Node u is the vertices ``copy_indptr[u]:copy_indptr[u +
    1]``. `candidate_keys` contains u·n + v for u < v, sorted.
    """
    n = len(copy_indptr) - 1
    copy_count = copy_indptr[-1]
    potentials = matching.potentials[:copy_count]
    order = np.argsort(matching.vertex_indices[:copy_count])
    vertex_indices = np.empty(copy_count, np.int64)
    vertex_indices[order] = np.arange(copy_count)
    levels = [np.minimum.reduceat(matching.shared_duals, matching.vertex_indices[order])]
    while 1 << len(levels) < copy_count:  # sparse table for range-minimum queries
        levels.append(np.minimum(levels[-1], np.roll(levels[-1], -(1 << len(levels) - 1))))
    range_minima = np.array(levels)
    max_potentials = np.full(n, -np.inf)
    min_indices = np.full(n, copy_count)
    max_indices = np.zeros(n, np.int64)
    owners = np.repeat(np.arange(n), np.diff(copy_indptr))
    np.maximum.at(max_potentials, owners, potentials)
    np.minimum.at(min_indices, owners, vertex_indices)
    np.maximum.at(max_indices, owners, vertex_indices)
    tolerance = RELATIVE_TOLERANCE * np.abs(potentials).max()
    u, v = np.divmod(candidate_keys, n)
    near_margin = _NEAR_VIOLATION_FRACTION * float(
        np.median(np.abs(costs.pairs(u, v) - max_potentials[u] - max_potentials[v]))
    )
    min_gain = tolerance if near_margin <= tolerance else -near_margin
    gains = np.full((n, max_per_node), min_gain)
    partners = np.full((n, max_per_node), -1)
    candidate_indptr = np.searchsorted(candidate_keys, np.arange(n + 1) * n)
    duals = _Duals(
        range_minima,
        potentials,
        vertex_indices,
        copy_indptr,
        max_potentials,
        min_indices,
        max_indices,
    )

    chunk_potentials = np.array([max_potentials[chunk].max() for chunk in costs.chunks])
    spans = [
        (int(min_indices[chunk].min()), int(max_indices[chunk].max())) for chunk in costs.chunks
    ]
    for i, rows in enumerate(track_progress(costs.chunks, "pricing pairs")):
        slack = chunk_potentials[i] + chunk_potentials[i:] - min_gain - costs.lower_bounds[i, i:]
        for j in (i + np.flatnonzero(slack > 0)).tolist():
            low = min(spans[i][0], spans[j][0])
            high = max(spans[i][1], spans[j][1])
            if slack[j - i] > 2 * _query_shared_dual(range_minima, low, high):
                block = np.ascontiguousarray(costs.block(rows, costs.chunks[j]))
                _price_block(
                    block,
                    rows,
                    costs.chunks[j],
                    duals,
                    candidate_keys,
                    candidate_indptr,
                    min_gain,
                    gains,
                    partners,
                )
    count = min(
        _PAIRS_PER_VIOLATION * np.count_nonzero(gains > tolerance), np.count_nonzero(partners >= 0)
    )
    top_indices = np.argsort(-gains.ravel(), kind="stable")[:count]
    return top_indices // max_per_node, partners.ravel()[top_indices]


@kernel
def _query_shared_dual(range_minima: Floats, low: int, high: int) -> float:
    """Return the sum of the duals of the blossoms that contain all of the indices low..high."""
    if low >= high:
        return 0.0
    level = 0
    while 2 << level <= high - low:
        level += 1
    return min(range_minima[level, low], range_minima[level, high - (1 << level)])


@kernel
def _price_block(
    block: Floats,
    rows: Ints,
    columns: Ints,
    duals: _Duals,
    candidate_keys: Ints,
    candidate_indptr: Ints,
    min_gain: float,
    gains: Floats,
    partners: Ints,
) -> None:
    (
        range_minima,
        potentials,
        vertex_indices,
        copy_indptr,
        max_potentials,
        min_indices,
        max_indices,
    ) = duals
    n, max_per_node = gains.shape
    for i in range(len(rows)):
        for j in range(i + 1 if rows[0] == columns[0] else 0, len(columns)):
            gain = max_potentials[rows[i]] + max_potentials[columns[j]] - block[i, j]
            if gain <= min_gain:
                continue
            u = min(rows[i], columns[j])
            v = max(rows[i], columns[j])
            gain_threshold = min(gains[u, max_per_node - 1], gains[v, max_per_node - 1])
            if (
                gain
                - 2
                * _query_shared_dual(
                    range_minima,
                    min(min_indices[u], min_indices[v]),
                    max(max_indices[u], max_indices[v]),
                )
                <= gain_threshold
            ):
                continue
            is_candidate = False
            for slot in range(candidate_indptr[u], candidate_indptr[u + 1]):
                is_candidate |= candidate_keys[slot] == u * n + v
            if is_candidate:
                continue
            gain = -np.inf
            for a in range(copy_indptr[u], copy_indptr[u + 1]):
                for b in range(copy_indptr[v], copy_indptr[v + 1]):
                    shared_dual = _query_shared_dual(
                        range_minima,
                        min(vertex_indices[a], vertex_indices[b]),
                        max(vertex_indices[a], vertex_indices[b]),
                    )
                    gain = max(gain, potentials[a] + potentials[b] - 2 * shared_dual - block[i, j])
            for _ in range(2):
                slot = max_per_node - 1
                if gain > gains[u, slot]:
                    while slot and gains[u, slot - 1] < gain:
                        gains[u, slot] = gains[u, slot - 1]
                        partners[u, slot] = partners[u, slot - 1]
                        slot -= 1
                    gains[u, slot] = gain
                    partners[u, slot] = v
                u, v = v, u
