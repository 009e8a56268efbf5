"""An approximate inverse of any graph Laplacian, in near-linear time and memory.

Gaussian elimination of a node joins all its neighbors. Here that clique is replaced by a random
tree with the same expectation, so the graph never gains edges (Kyng and Sachdeva 2016; Gao, Kyng
and Spielman 2023). Nodes of degree 1 and 2 are eliminated exactly, and with them all trees.
"""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.panels import apply_to_panels
from nx_embed.runtime.compilation import fast_kernel, kernel


class _AdjacencyLists(NamedTuple):
    """Edge e is the half-edges 2e and 2e + 1, each in the linked list of the node it leaves."""

    targets: Ints
    heads: Ints
    next_edges: Ints
    weights: Floats
    degrees: Ints


class ApproximateCholesky:
    """Solves L x = b approximately, up to a constant, for the Laplacian of a connected graph."""

    def __init__(self, edges: Edges, rng: np.random.Generator) -> None:
        n = edges.n
        targets = np.column_stack([edges.v, edges.u]).ravel()
        heads = np.full(n, -1, dtype=np.int32)
        next_edges = np.empty_like(targets)
        _link_half_edges(targets, heads, next_edges)
        lists = _AdjacencyLists(
            targets, heads, next_edges, edges.values.copy(), edges.degrees.astype(np.int32)
        )
        slots = np.full(n, -1, dtype=np.int32)
        self._pivots = np.zeros(n)
        self._column_counts = np.zeros(n, dtype=np.int32)
        remaining = np.arange(n, dtype=np.int32)
        rounds = []
        while len(remaining) > 1:
            remaining_degrees = lists.degrees[remaining]
            max_degree = max(
                int(
                    np.partition(remaining_degrees, len(remaining_degrees) // 3)[
                        len(remaining_degrees) // 3
                    ]
                ),
                2,
            )
            candidates = remaining[remaining_degrees <= max_degree][: len(remaining) - 1]
            random_values = rng.random(max_degree * len(candidates))
            entries = _eliminate_nodes(
                candidates, lists, slots, random_values, self._pivots, self._column_counts
            )
            rounds.append((candidates[self._column_counts[candidates] > 0], *entries))
            remaining = remaining[self._column_counts[remaining] == 0]
        self._order, self._row_indices, self._multipliers = map(
            np.concatenate, zip(*rounds, strict=True)
        )
        self._root = int(remaining[0])

    def __call__(self, rows: Floats, scaling: Floats) -> Floats:
        """Return ``scaling * solve(scaling * row)`` for each of `rows`."""

        def solve_panel(panel: Floats) -> Floats:
            factor = (
                self._order,
                self._column_counts,
                self._pivots,
                self._row_indices,
                self._multipliers,
            )
            _solve_triangular_factors(*factor, self._root, panel)
            return panel

        return apply_to_panels(solve_panel, rows, scaling, threaded=True)


class GroundedInverse:
    """Solves (L + diag(extra_diagonal)) x = b approximately.

    Every component needs a positive entry in `extra_diagonal`.
    """

    def __init__(self, edges: Edges, extra_diagonal: Floats, rng: np.random.Generator) -> None:
        # Represent the diagonal as edges to an extra ground node, which is fixed at zero.
        grounded_nodes = np.flatnonzero(extra_diagonal > 0)
        endpoints = (
            np.append(edges.u, grounded_nodes),
            np.append(edges.v, np.full(len(grounded_nodes), edges.n)),
        )
        grounded = Edges.from_pairs(
            edges.n + 1, *endpoints, np.append(edges.values, extra_diagonal[grounded_nodes])
        )
        self._inverse = ApproximateCholesky(grounded, rng)

    def __call__(self, rows: Floats, scaling: Floats) -> Floats:
        """Return ``scaling * solve(scaling * row)`` for each of `rows`."""
        rows = rows * scaling
        solution = self._inverse(np.column_stack([rows, -rows.sum(axis=1)]), np.ones(1))
        return (solution[:, :-1] - solution[:, -1:]) * scaling


class SignedInverse:
    """`GroundedInverse` for the signed Laplacian, using the graph's double cover.

    Negative edges join the two copies. On vectors (f, −f), the cover's ordinary Laplacian acts as
    the signed Laplacian does on f.
    """

    def __init__(self, edges: Edges, extra_diagonal: Floats, rng: np.random.Generator) -> None:
        n = edges.n
        copy_offsets = np.where(edges.values < 0, edges.n, 0)
        endpoints = (
            np.append(edges.u, edges.u + n),
            np.append(edges.v + copy_offsets, edges.v + n - copy_offsets),
        )
        double_cover = Edges.from_pairs(2 * n, *endpoints, np.tile(np.abs(edges.values), 2))
        self._inverse = GroundedInverse(double_cover, np.tile(extra_diagonal, 2), rng)

    def __call__(self, rows: Floats, scaling: Floats) -> Floats:
        first, second = np.hsplit(self._inverse(np.hstack([rows, -rows]), np.tile(scaling, 2)), 2)
        return (first - second) / 2


@kernel
def _link_half_edges(targets: Ints, heads: Ints, next_edges: Ints) -> None:
    for half_edge in range(len(targets)):
        next_edges[half_edge] = heads[targets[half_edge ^ 1]]
        heads[targets[half_edge ^ 1]] = half_edge


@kernel
def _eliminate_nodes(
    candidates: Ints,
    lists: _AdjacencyLists,
    slots: Ints,
    random_values: Floats,
    pivots: Floats,
    column_counts: Ints,
) -> tuple[Ints, Floats]:
    """Eliminate the `candidates` of low enough degree, and return their factor columns.

    The maximum degree is the number of `random_values` per candidate.
    """
    max_degree = len(random_values) // len(candidates)
    targets, heads, next_edges, weights, degrees = lists
    row_indices = np.empty(len(random_values), np.int32)
    multipliers = np.empty(len(random_values))
    incident = np.empty(max_degree, np.int32)
    suffix_sums = np.empty(max_degree + 1)
    entry_count = 0
    for node in candidates:
        if degrees[node] > max_degree:
            continue
        degree = 0
        half_edge = heads[node]
        while half_edge >= 0:
            if weights[half_edge >> 1] > 0:
                parallel_edge = slots[targets[half_edge]]
                if parallel_edge < 0:
                    slots[targets[half_edge]] = incident[degree] = half_edge
                    degree += 1
                else:
                    weights[parallel_edge >> 1] += weights[half_edge >> 1]
                    weights[half_edge >> 1] = 0.0
                    degrees[targets[half_edge]] -= 1
            half_edge = next_edges[half_edge]
        gap = degree
        while gap > 1:  # Shell sort, lightest first
            gap = max(gap // 3, 1)
            for i in range(gap, degree):
                half_edge = incident[i]
                j = i
                while j >= gap and weights[incident[j - gap] >> 1] > weights[half_edge >> 1]:
                    incident[j] = incident[j - gap]
                    j -= gap
                incident[j] = half_edge
        suffix_sums[degree] = 0.0
        for i in range(degree - 1, -1, -1):
            suffix_sums[i] = suffix_sums[i + 1] + weights[incident[i] >> 1]
        pivots[node] = suffix_sums[0]
        column_counts[node] = degree
        for i in range(degree):
            half_edge = incident[i]
            slots[targets[half_edge]] = -1
            row_indices[entry_count], multipliers[entry_count] = (
                targets[half_edge],
                weights[half_edge >> 1] / suffix_sums[0],
            )
            if i == degree - 1:
                weights[half_edge >> 1] = 0.0
                degrees[targets[half_edge]] -= 1
            else:  # reattach the edge from `node` to a heavier neighbor, sampled by weight
                threshold = random_values[entry_count] * suffix_sums[i + 1]
                low = i + 1
                high = degree - 1
                while low < high:
                    middle = (low + high + 1) >> 1
                    if suffix_sums[middle] > threshold:
                        low = middle
                    else:
                        high = middle - 1
                partner = targets[incident[low]]
                weights[half_edge >> 1] *= suffix_sums[i + 1] / suffix_sums[0]
                targets[half_edge ^ 1] = partner
                next_edges[half_edge] = heads[partner]
                heads[partner] = half_edge
                degrees[partner] += 1
            entry_count += 1
    return row_indices[:entry_count], multipliers[:entry_count]


@fast_kernel
def _solve_triangular_factors(
    order: Ints,
    column_counts: Ints,
    pivots: Floats,
    row_indices: Ints,
    multipliers: Floats,
    root: int,
    x: Floats,
) -> None:
    offset = 0
    for node in order:
        a, b, c, d = x[node, 0], x[node, 1], x[node, 2], x[node, 3]
        for slot in range(offset, offset + column_counts[node]):
            row = np.uint32(row_indices[slot])
            multiplier = multipliers[slot]
            x[row, 0] += multiplier * a
            x[row, 1] += multiplier * b
            x[row, 2] += multiplier * c
            x[row, 3] += multiplier * d
        offset += column_counts[node]
    x[root, 0] = x[root, 1] = x[root, 2] = x[root, 3] = 0.0
    for node in order[::-1]:
        scale = 1 / pivots[node]
        a, b, c, d = x[node, 0] * scale, x[node, 1] * scale, x[node, 2] * scale, x[node, 3] * scale
        offset -= column_counts[node]
        for slot in range(offset, offset + column_counts[node]):
            row = np.uint32(row_indices[slot])
            multiplier = multipliers[slot]
            a += multiplier * x[row, 0]
            b += multiplier * x[row, 1]
            c += multiplier * x[row, 2]
            d += multiplier * x[row, 3]
        x[node, 0] = a
        x[node, 1] = b
        x[node, 2] = c
        x[node, 3] = d
