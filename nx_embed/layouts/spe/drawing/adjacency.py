"""The adjacency that the stages and the refinement read: each node's edges, sorted by weight.

Only the order matters, so the scale and distribution of weights or lengths have no effect.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.neighbors.ranking import compute_arc_ranks

if TYPE_CHECKING:
    from nx_embed.layouts.spe.drawing.config import DrawingConfig

MAX_RANK = 250  # ranks are stored as uint8


class RankedAdjacency(NamedTuple):
    """Node i's positive edges are the slots ``indptr[i]:indptr[i + 1]``, by descending weight.

    An edge's rank is the number of heavier edges at its node. Affinities are symmetric.
    """

    indptr: Ints
    indices: Ints
    ranks: Ints
    affinities: Floats

    @classmethod
    def from_edges(cls, edges: Edges, affinity_exponent: float) -> RankedAdjacency:
        """Rank all `edges`. An arc's affinity is proportional to rank ** -affinity_exponent."""
        if edges.is_uniform:
            indptr, indices, _ = edges.adjacency
            fractions = (0.5 / np.maximum(edges.degrees, 1)).astype(np.float32)
            affinities = np.repeat(fractions, edges.degrees) + fractions[indices]
            return cls(indptr, indices, np.zeros(len(indices), np.uint8), affinities)
        ranks, tie_counts, order = compute_arc_ranks(edges)
        sources = np.append(edges.u, edges.v)
        rank_weights = (ranks + (tie_counts + 1) / 2) ** -affinity_exponent
        arc_fractions = rank_weights / np.bincount(sources, rank_weights)[sources]
        return cls(
            np.append(0, np.cumsum(edges.degrees)).astype(np.int32),
            np.append(edges.v, edges.u)[order],
            np.minimum(ranks[order], MAX_RANK).astype(np.uint8),
            np.tile(arc_fractions.reshape(2, -1).mean(axis=0), 2)[order].astype(np.float32),
        )

    @property
    def degrees(self) -> Ints:
        return np.diff(self.indptr)

    @property
    def sources(self) -> Ints:
        return np.repeat(np.arange(len(self.indptr) - 1, dtype=np.int32), self.degrees)

    def to_edges(self) -> Edges:
        """Return each undirected edge once, with value 1."""
        upper_mask = (sources := self.sources) < self.indices
        return Edges.from_pairs(
            len(self.degrees),
            sources[upper_mask],
            self.indices[upper_mask],
            np.ones(upper_mask.sum()),
        )

    def permute_nodes(self, order: Ints, inverse_order: Ints) -> RankedAdjacency:
        degrees = self.degrees[order]
        indptr = np.append(0, np.cumsum(degrees)).astype(np.int32)
        slots = np.repeat(self.indptr[order] - indptr[:-1], degrees)
        slots += np.arange(len(slots), dtype=np.int32)
        return RankedAdjacency(
            indptr, inverse_order[self.indices[slots]], self.ranks[slots], self.affinities[slots]
        )


def build_ranked_adjacency(edges: Edges, config: DrawingConfig) -> tuple[RankedAdjacency, Edges]:
    """Return the strongest of the positive `edges`, and a table of rank-based lengths."""
    if edges.is_uniform:
        has_unit_weights = not len(edges) or edges.values[0] == 1
        path_edges = edges if has_unit_weights else edges.with_values(np.ones(len(edges)))
    else:
        ranks = compute_edge_ranks(edges)
        if ranks.max() >= config.max_edges_per_node:
            edges = edges.select_subset(
                (ranks < config.max_edges_per_node) | _mark_maximum_spanning_forest(edges)
            )
            ranks = compute_edge_ranks(edges)
        path_edges = edges.with_values((1.0 + ranks) ** config.rank_exponent)
    return RankedAdjacency.from_edges(edges, config.affinity_exponent), path_edges


def compute_edge_ranks(edges: Edges) -> Ints:
    """Return the lower of each edge's ranks at its two nodes."""
    return compute_arc_ranks(edges)[0].reshape(2, -1).min(axis=0)


def _mark_maximum_spanning_forest(edges: Edges) -> Bools:
    """Return a mask of a maximum spanning forest, which preserves connectivity."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    order = np.argsort(-edges.values, kind="stable")
    ranks = np.empty(len(edges))
    ranks[order] = np.arange(1, len(edges) + 1)
    forest = minimum_spanning_tree(sparse.csr_array((ranks, (edges.u, edges.v)), (edges.n,) * 2))
    return np.isin(ranks, forest.data)
