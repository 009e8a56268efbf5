"""What the refinement adds to the ranked adjacency: arc lookup, target lengths and rank radii."""

from functools import cached_property

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.pair_index import PairIndex, argsort_pairs
from nx_embed.inputs.twins import find_twin_classes
from nx_embed.layouts.spe.drawing.adjacency import RankedAdjacency
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.refinement.optimizer import RankRadii
from nx_embed.linalg.geometry import ComplexPoints


class ArcTable:
    """The arcs of a `RankedAdjacency` of all `edges`, sorted by tail and then by head."""

    def __init__(self, edges: Edges, max_ranked_twins: int | None = None) -> None:
        config = DEFAULT_CONFIG.refinement
        self.max_ranked_twins = max_ranked_twins or (
            config.max_ranked_twins if edges.is_uniform else config.max_ranked_weighted_twins
        )
        self.edges = edges
        self.n = edges.n
        self.degrees = edges.degrees
        self.u = edges.u.astype(np.int64)
        self.v = edges.v.astype(np.int64)
        adjacency = RankedAdjacency.from_edges(edges, DEFAULT_CONFIG.affinity_exponent)
        self.indptr = adjacency.indptr.astype(np.int64)
        self.tails = adjacency.sources.astype(np.int64)
        order = argsort_pairs(self.n, self.tails, adjacency.indices)
        self.heads = adjacency.indices[order].astype(np.int64)
        self.ranks = adjacency.ranks[order].astype(np.int64)
        self.weights = edges.adjacency[2]
        self._pair_index = PairIndex(self.n, self.tails, self.heads)

    @cached_property
    def lengths(self) -> Floats:
        """Each arc's target length: about 1, and decreasing with the rank of its weight only."""
        if self.edges.is_uniform:
            return np.ones(len(self.heads))
        sorted_weights = np.sort(self.weights)
        lower_ranks, upper_ranks = (
            np.searchsorted(sorted_weights, self.weights, side) for side in ("left", "right")
        )
        return DEFAULT_CONFIG.refinement.length_ratio ** (
            0.5 - (lower_ranks + upper_ranks) / (2 * len(sorted_weights))
        )

    @cached_property
    def twin_labels(self) -> Ints:
        """Node labels, shared within each large twin class and otherwise unique."""
        labels = find_twin_classes(self.edges)
        # higher degree, less space
        max_class_sizes = np.maximum(self.max_ranked_twins - (self.degrees > 2), 1)
        return np.where(
            np.bincount(labels)[labels] > max_class_sizes, labels, self.n + np.arange(self.n)
        )

    def find_arcs(self, rows: Ints, others: Ints) -> Ints:
        """Return the index of the arc from each of `rows` to each of `others`, or -1."""
        return self._pair_index.find_indices(rows, others)

    def get_ranks(self, rows: Ints, others: Ints, arcs: Ints) -> Ints:
        """Return each pair's weight rank: the row's degree for a non-neighbor, -1 for a twin."""
        ranks = np.where(arcs < 0, self.degrees[rows], self.ranks[arcs])
        return np.where(self.twin_labels[rows] == self.twin_labels[others], -1, ranks)

    @cached_property
    def _rank_cutoffs(self) -> tuple[Ints, Ints, Floats]:
        """The (nodes, counts, weights) of the radii: at the degree, and top ranks if weighted."""
        if self.edges.is_uniform:
            nodes = np.flatnonzero(self.degrees)
            return nodes, self.degrees[nodes].astype(np.int64), 1 / self.degrees[nodes]
        config = DEFAULT_CONFIG.refinement
        capped_degrees = np.minimum(self.degrees, config.rank_cutoffs[-1])[:, None]
        cutoffs = np.minimum(config.rank_cutoffs, capped_degrees)
        weights = config.cutoff_weight * np.diff(cutoffs, prepend=0) / np.maximum(capped_degrees, 1)
        counts = np.column_stack([cutoffs, self.degrees])
        weights = np.column_stack(
            [weights, config.degree_weight * (self.degrees > config.rank_cutoffs[-1])]
        )
        nodes, columns = np.nonzero(weights)
        return (
            nodes.copy(),
            counts[nodes, columns],
            weights[nodes, columns] / counts[nodes, columns],
        )

    def compute_arc_lengths(self, points: ComplexPoints) -> Floats:
        return np.abs(points[self.tails] - points[self.heads])

    def build_rank_radii(self, points: ComplexPoints) -> RankRadii:
        nodes, counts, weights = self._rank_cutoffs
        drawn_lengths = self.compute_arc_lengths(points)
        radii = (
            drawn_lengths[np.lexsort((drawn_lengths, self.tails))][self.indptr[nodes] + counts - 1]
            + 1e-9
        )
        return RankRadii(np.searchsorted(nodes, np.arange(self.n + 1)), counts, weights, radii)
