"""Forces that preserve a layout's nearest neighbors while its nodes are moved."""

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.pair_index import PairIndex
from nx_embed.inputs.twins import find_twin_classes
from nx_embed.neighbors.euclidean import NearestPoints

_MAX_DEGREE = 40  # a small displacement barely affects the recall of a node of higher degree
_MARGIN_FRACTION = 0.06  # of the radius, on each side of it


def accumulate_pair_forces(n: int, u: Ints, v: Ints, forces: Floats) -> Floats:
    """The total on each node when each force acts on u, and its opposite on v."""
    totals = [np.bincount(u, f, n) - np.bincount(v, f, n) for f in forces.T]
    return np.stack(totals, axis=1, dtype=np.float64)


class NeighborForces:
    """Gives each node a radius, and keeps its nearest neighbors inside and non-neighbors outside.

    Only constraints that the initial layout satisfies are imposed, so only overlaps start a
    movement. Twins, which have the same neighbors, should be close together and are excluded.
    """

    def __init__(self, edges: Edges, points: Floats) -> None:
        self._n = edges.n
        degrees = edges.degrees
        self._twin_classes = find_twin_classes(edges.with_values(np.ones(len(edges))))
        self._edge_index = PairIndex.from_csr(*edges.adjacency[:2])
        self._rows = np.flatnonzero((degrees > 0) & (degrees <= _MAX_DEGREE))
        self._degrees = degrees
        u, v, ranks = self._find_nearby_pairs(points)
        nearest_mask = ranks <= degrees[u]
        adjacent_mask = self._is_adjacent(u, v)
        self._preserved_pairs = u[nearest_mask & adjacent_mask], v[nearest_mask & adjacent_mask]
        self._exempt_keys = (u * self._n + v)[nearest_mask & ~adjacent_mask]
        distances = np.hypot(*(points[u] - points[v]).T)
        boundary_mask = (ranks == degrees[u]) | (ranks == degrees[u] + 1)
        self._radii = np.bincount(u[boundary_mask], distances[boundary_mask], self._n) / 2
        self._has_preserved_pair = np.bincount(self._preserved_pairs[0], minlength=self._n) > 0

    def _is_adjacent(self, u: Ints, v: Ints) -> Bools:
        return self._edge_index.find_indices(u, v) >= 0

    def _find_nearby_pairs(self, points: Floats) -> tuple[Ints, Ints, Ints]:
        """Return (node, nearby point, rank of that point) arrays, excluding twins."""
        search = NearestPoints(points)
        degree_buckets = np.ceil(np.log2(self._degrees[self._rows]))
        pairs = [np.zeros((3, 0), dtype=np.int64)]
        for bucket in np.unique(degree_buckets):
            rows = self._rows[degree_buckets == bucket]
            candidates = search.find_neighbors(rows, min(int(2**bucket) + 10, self._n - 1))[0]
            keep_mask = self._twin_classes[candidates] != self._twin_classes[rows, None]
            ranks = keep_mask.cumsum(axis=1)
            keep_mask &= ranks <= self._degrees[rows, None] + 4
            pairs.append(
                np.stack([rows[keep_mask.nonzero()[0]], candidates[keep_mask], ranks[keep_mask]])
            )
        return tuple(np.concatenate(pairs, axis=1))

    def update_pairs(self, points: Floats) -> None:
        """Rebuild the list of nearby non-neighbors."""
        u, v, _ = self._find_nearby_pairs(points)
        repel_mask = (
            self._has_preserved_pair[u]
            & ~self._is_adjacent(u, v)
            & ~np.isin(u * self._n + v, self._exempt_keys)
        )
        self._u, self._v = (
            np.append(self._preserved_pairs[0], u[repel_mask]),
            np.append(self._preserved_pairs[1], v[repel_mask]),
        )
        self._signs = np.repeat([1.0, -1.0], [len(self._preserved_pairs[0]), int(repel_mask.sum())])
        self._signed_weights = self._signs / self._degrees[self._u]

    def compute_forces(self, points: Floats, ramp_width: float) -> Floats:
        """Return forces that saturate at about 1 per pair, `ramp_width` points past a radius."""
        u, v = self._u, self._v
        offsets = points.take(v, axis=0) - points.take(u, axis=0)
        distances = np.hypot(*offsets.T) + 1e-12
        violations = self._signs * (
            distances - self._radii[u] * (1 - _MARGIN_FRACTION * self._signs)
        )
        magnitudes = self._signed_weights * np.clip(violations / ramp_width, 0, 1)
        self._radii += 0.5 * ramp_width * np.bincount(u, magnitudes, self._n)
        return accumulate_pair_forces(self._n, u, v, offsets * (magnitudes / distances)[:, None])
