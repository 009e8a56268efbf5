"""Multifrontal LU in nested-dissection order (George 1973; Duff and Reid 1983).

On a 3D mesh nearly all the work is in a few dense blocks. SuperLU processes them in narrow panels,
whereas this module passes each whole block to LAPACK.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lu_factor, lu_solve
from scipy.sparse.csgraph import breadth_first_order, maximum_bipartite_matching

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.classical_mds import compute_coarse_embedding
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress

_MAX_LEAF_SIZE = 200  # nodes
_EMBEDDING_DIM = 4


class _Front(NamedTuple):
    """The elimination of the unknowns `eliminated`, coupled to the later ones in `boundary`."""

    eliminated: slice
    boundary: Ints
    pivot: Any  # the LU factors of the diagonal block of `eliminated`
    lower: Floats  # the rows of `boundary`
    upper: Floats  # the columns of `boundary`, divided by the pivot


class Multifrontal:
    """Solves systems of a matrix whose off-diagonal entries lie on `edges`, a connected graph.

    Pivots are chosen within each block only, so the diagonal entries should be large.
    """

    def __init__(self, matrix: Any, edges: Edges, rng: np.random.Generator) -> None:
        unweighted = edges.with_values(np.ones(len(edges)))
        blocks = _dissect_graph(
            np.arange(edges.n),
            edges.u,
            edges.v,
            compute_coarse_embedding(unweighted, _EMBEDDING_DIM, rng),
        )
        self._order = np.concatenate([nodes for nodes, _ in blocks])
        rows = sparse.csr_array(matrix)[self._order][:, self._order]
        columns = rows.T.tocsr()
        self._fronts: list[_Front] = []
        updates: list[tuple[Ints, Floats]] = []
        offset = 0
        for nodes, child_count in track_progress(blocks, "factorizing"):
            eliminated = slice(offset, offset + len(nodes))
            offset = offset + len(nodes)
            child_updates = [updates.pop() for _ in range(child_count)]
            boundary, front = _assemble_front(rows, columns, eliminated, child_updates)
            size = len(nodes)
            update = front[size:, size:]
            if size:
                pivot = lu_factor(front[:size, :size], check_finite=False)
                lower = front[size:, :size].copy()
                upper = lu_solve(pivot, front[:size, size:], check_finite=False)
                for start in range(0, len(boundary), 1024):  # batched so that Ctrl-C is handled
                    update[start : start + 1024] -= lower[start : start + 1024] @ upper
                self._fronts.append(_Front(eliminated, boundary, pivot, lower, upper))
            updates.append((boundary, update))

    def __call__(self, columns: Floats, trans: str = "N") -> Floats:
        """Solve for each of `columns`; with ``trans="T"``, solve the transposed system."""
        x = columns[self._order]
        for eliminated, boundary, pivot, lower, upper in self._fronts:
            if trans == "N":
                x[eliminated] = lu_solve(pivot, x[eliminated], check_finite=False)
            x[boundary] -= (lower if trans == "N" else upper.T) @ x[eliminated]
        for eliminated, boundary, pivot, lower, upper in reversed(self._fronts):
            x[eliminated] -= (upper if trans == "N" else lower.T) @ x[boundary]
            if trans == "T":
                x[eliminated] = lu_solve(pivot, x[eliminated], trans=1, check_finite=False)
        solution = np.empty_like(x)
        solution[self._order] = x
        return solution


def _dissect_graph(nodes: Ints, u: Ints, v: Ints, points: Floats) -> list[tuple[Ints, int]]:
    """Return blocks of `nodes` in elimination order, each with its number of child blocks.

    `u` and `v` are the edge endpoints, as indices into `nodes`. The embedding `points` is bisected
    along the principal axis that cuts the fewest edges.
    """
    if len(nodes) <= _MAX_LEAF_SIZE:
        return [(nodes, 0)]
    offsets = points[nodes] - points[nodes].mean(axis=0)
    projections = offsets @ np.linalg.eigh(offsets.T @ offsets)[1]
    halves = projections.T.argsort(axis=1).argsort(axis=1) < len(nodes) // 2
    side = min(halves, key=lambda half: np.count_nonzero(half[u] != half[v]))
    separator = _find_vertex_cover(side, u, v)
    blocks = []
    for subset in side & ~separator, ~side & ~separator:
        new_indices = np.cumsum(subset) - 1
        edge_mask = subset[u] & subset[v]
        blocks += _dissect_graph(
            nodes[subset], new_indices[u[edge_mask]], new_indices[v[edge_mask]], points
        )
    return [*blocks, (nodes[separator], 2)]


def _find_vertex_cover(side: Bools, u: Ints, v: Ints) -> Bools:
    """Return a minimum vertex cover of the edges between the two sides (König's theorem)."""
    n = len(side)
    cut = side[u] != side[v]
    left = np.where(side[u], u, v)[cut]
    right = np.where(side[u], v, u)[cut]
    biadjacency = sparse.csr_array((np.ones(len(left)), (left, right)), (n, n))
    mate = maximum_bipartite_matching(biadjacency)  # of each right node
    matched = np.flatnonzero(mate >= 0)
    unmatched = np.setdiff1d(left, mate)
    # Alternating paths, from one extra node that leads to every unmatched left one.
    tails = np.concatenate([left, matched, np.full(len(unmatched), n)])
    heads = np.concatenate([right, mate[matched], unmatched])
    paths = sparse.csr_array((np.ones(len(tails)), (tails, heads)), (n + 1, n + 1))
    reached = np.zeros(n + 1, dtype=bool)
    reached[breadth_first_order(paths, n, return_predecessors=False)] = True
    cover = np.zeros(n, dtype=bool)
    cover[left], cover[right] = ~reached[left], reached[right]
    return cover


def _assemble_front(
    rows: Any, columns: Any, eliminated: slice, updates: list[tuple[Ints, Floats]]
) -> tuple[Ints, Floats]:
    """Return the boundary of `eliminated` and the frontal matrix: its entries plus `updates`."""
    row_entries = rows[eliminated].tocoo()
    column_entries = columns[eliminated].tocoo()
    size = eliminated.stop - eliminated.start
    coupled = np.unique(
        np.concatenate(
            [
                row_entries.col,
                column_entries.col,
                *(update_indices for update_indices, _ in updates),
            ]
        )
    )
    boundary = coupled[coupled >= eliminated.stop]
    front_indices = np.concatenate([np.arange(eliminated.start, eliminated.stop), boundary])
    front = np.zeros((size + len(boundary), size + len(boundary)))
    for entries, target in (row_entries, front), (column_entries, front.T):
        entry_mask = entries.col >= eliminated.start
        target[entries.row[entry_mask], np.searchsorted(front_indices, entries.col[entry_mask])] = (
            entries.data[entry_mask]
        )
    for update_indices, update in updates:
        _extend_add(front, np.searchsorted(front_indices, update_indices), update)
    return boundary, front


@kernel
def _extend_add(front: Floats, indices: Ints, update: Floats) -> None:
    for row in range(len(indices)):
        target = front[indices[row]]
        source = update[row]
        for column in range(len(indices)):
            target[indices[column]] += source[column]
