"""Approximate nearest neighbors from an inverted file: k-means cells, searched by matrix products.

Each point searches its own cell, which gives it a radius. It then probes each cell whose boundary
is within a fraction of that radius. A fraction of 1 would be exact. The fraction is calibrated on
the exact neighbors of a sample, so difficult data increases run time instead of reducing recall.
"""

from typing import Any

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.neighbors.order import (
    Heaps,
    Pairs,
    is_pair_less,
    pack_pair,
    replace_heap_max,
    unpack_endpoints,
)
from nx_embed.neighbors.queries import find_nearest_pairs
from nx_embed.neighbors.scan import scan_into_heaps
from nx_embed.neighbors.vector_space import VectorSpace
from nx_embed.runtime.compilation import kernel
from nx_embed.runtime.progress import track_progress

# Recall on the sample. Its sampling error is about 0.005, and the documented minimum is 0.95.
_TARGET_RECALL = 0.98
_MIN_RECALL = 0.97
_SAMPLE_PAIR_COUNT = 4000
_MIN_MEAN_CELL_SIZE = 256  # points
_TRAINING_POINTS_PER_CENTER = 24
_LLOYD_STEPS = 3
_HASH_BUCKET_COUNT = 1 << 15  # sparse columns are hashed to this many, for the centers only
_TILE_ENTRY_COUNT = 1 << 19  # fits in the CPU cache
_LANE_COUNT = 32  # entries per vectorized comparison


def find_approximate_pairs(space: VectorSpace, k: int) -> Pairs:
    """Like `find_nearest_pairs` on all points. Lengths are exact, but recall may be below 1."""
    n = space.n
    rng = np.random.default_rng(0)
    all_rows = np.arange(n)
    if n < 8 * max(_MIN_MEAN_CELL_SIZE, k) or space.is_low_dimensional:
        return find_nearest_pairs(space, all_rows, k)
    sample = np.sort(rng.choice(n, np.clip(_SAMPLE_PAIR_COUNT // k, 200, 2000), replace=False))
    exact_heaps = Heaps.create_per_row(n, sample, k)
    scan_into_heaps(space, exact_heaps, all_rows, sample)
    true_pairs = exact_heaps.pairs.reshape(-1, k)
    while True:
        nearest = _search_cells(space, _VoronoiCells(space, rng), true_pairs)
        recall = (nearest[sample].real <= true_pairs[:, :1].real).mean()
        if recall >= _MIN_RECALL:
            return nearest
        if not space.tighten_bounds():  # otherwise retry: float32 rounding may be the cause
            return find_nearest_pairs(space, all_rows, k)


class _VoronoiCells:
    """The Voronoi cells of k-means centers. An oversized cell is split into subcells that share its
    center.
    """

    def __init__(self, space: VectorSpace, rng: np.random.Generator) -> None:
        n = space.n
        rows = space.points
        if sparse.issparse(rows):
            columns = np.cumsum(np.bincount(rows.indices) > 0)[rows.indices] % _HASH_BUCKET_COUNT
            shape = (n, columns.max(initial=0) + 1)
            rows = sparse.csr_array((rows.data, columns, rows.indptr), shape)
        self._space = space
        self._rows = rows
        self._scales = 1 / space.norms
        cell_size = max(_MIN_MEAN_CELL_SIZE, int(n**0.5 / 2))
        training_rows = rng.choice(n, n // cell_size * _TRAINING_POINTS_PER_CENTER, replace=False)
        self._update_centers(training_rows[: n // cell_size], np.arange(n // cell_size))
        for _ in range(_LLOYD_STEPS):
            self._update_centers(training_rows, self._find_nearest_centers(training_rows))
        labels = self._find_nearest_centers(np.arange(n))
        cells = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
        split_cells = [
            np.array_split(cell, 1 + len(cell) // (4 * cell_size)) for cell in cells if len(cell)
        ]
        self.members = [subcell for cell in split_cells for subcell in cell]
        self.labels = np.empty(n, np.int64)
        for label, members in enumerate(self.members):
            self.labels[members] = label
        self._set_centers(self._centers[[labels[members[0]] for members in self.members]])
        offsets = (self._centers - np.median(self._centers[:15], axis=0)) * space.distance_scale
        products = offsets @ offsets.T
        squared_distances = products.diagonal()[:, None] + products.diagonal() - 2 * products
        # A row's score for a cell exceeds that for its own cell by slope × distance to their
        # boundary.
        self.score_slopes = 2 * np.sqrt(np.maximum(squared_distances, 1e-300))

    def split_into_batches(self, rows: Ints) -> list[Ints]:
        batch_size = 1 + _TILE_ENTRY_COUNT // max(len(self._centers), _MIN_MEAN_CELL_SIZE)
        return [rows[start : start + batch_size] for start in range(0, len(rows), batch_size)]

    def _update_centers(self, rows: Ints, labels: Ints) -> None:
        _, labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
        weighted_entries = (self._scales[rows] / counts[labels], (labels, rows))
        means = sparse.csr_array(weighted_entries, (len(counts), len(self._scales))) @ self._rows
        self._set_centers(means.toarray() if sparse.issparse(means) else means)

    def _set_centers(self, centers: Floats) -> None:
        """Set `compute_scores`: the squared distances to `centers`, minus a per-row constant."""
        self._centers = centers
        if not sparse.issparse(self._rows):
            self.compute_scores = self._space.make_vector_distance_function(centers)
            return
        axes = np.ascontiguousarray(-2 * centers.T)
        bias = (centers**2).sum(axis=1)
        self.compute_scores = lambda rows: self._rows[rows] @ axes * self._scales[rows, None] + bias

    def _find_nearest_centers(self, rows: Ints) -> Ints:
        batches = track_progress(self.split_into_batches(rows), "sorting into cells")
        return np.concatenate([self.compute_scores(batch).argmin(axis=1) for batch in batches])


def _search_cells(space: VectorSpace, cells: _VoronoiCells, true_pairs: Pairs) -> Pairs:
    n = space.n
    k = true_pairs.shape[1]
    all_rows = np.arange(n)
    heaps = Heaps.create_per_row(n, all_rows, k)
    for members in track_progress(cells.members, "searching within cells"):
        _push_tile(
            heaps, space.make_squared_distance_function(members)(members), members, members, True
        )
    full_mask = heaps.get_max_pairs(all_rows).real < np.inf
    lengths = np.full(n, np.inf)
    lengths[full_mask] = space.compute_lengths(
        *unpack_endpoints(heaps.get_max_pairs(all_rows[full_mask]))
    )
    radii = space.distance_scale * space.convert_to_euclidean(lengths)
    probe_radii = np.where(
        full_mask, _calibrate_radius_fraction(cells, radii, true_pairs) * radii, np.inf
    )
    probe_radii[lengths == 0] = -np.inf  # the point has k duplicates
    probe_bits = np.zeros((len(cells.members), (n + 7) // 8), np.uint8)
    for rows in track_progress(
        cells.split_into_batches(np.concatenate(cells.members)), "choosing cells"
    ):
        _mark_probed_cells(
            cells.compute_scores(rows),
            rows,
            cells.labels,
            cells.score_slopes,
            probe_radii,
            probe_bits,
        )
    for members, bits in zip(
        track_progress(cells.members, "searching neighbors"), probe_bits, strict=True
    ):
        query_rows = np.flatnonzero(np.unpackbits(bits).view(bool))
        compute_squared_distances = space.make_squared_distance_function(members)
        for start in range(
            0,
            len(query_rows),
            batch_size := _TILE_ENTRY_COUNT // max(len(members), _MIN_MEAN_CELL_SIZE),
        ):
            rows = query_rows[start : start + batch_size]
            _push_tile(heaps, compute_squared_distances(rows), rows, members, False)
    heaps.pairs.real = space.compute_lengths(*unpack_endpoints(heaps.pairs))
    return np.sort(heaps.pairs.reshape(n, k), axis=1)[:, ::-1].copy()


def _calibrate_radius_fraction(cells: _VoronoiCells, radii: Floats, true_pairs: Pairs) -> float:
    """Return the fraction of `radii` that finds `_TARGET_RECALL` of `true_pairs`, from either
    endpoint.
    """
    u, v = unpack_endpoints(true_pairs.ravel())
    fractions = np.where(
        (cells.labels[u] == cells.labels[v]) | (true_pairs.ravel().real == 0), 0, np.inf
    )
    for rows, other_rows in ((u, v), (v, u)):
        for batch in cells.split_into_batches(np.flatnonzero(fractions)):
            own_cells = cells.labels[rows[batch]]
            other_cells = cells.labels[other_rows[batch]]
            scores = cells.compute_scores(rows[batch])
            batch_indices = np.arange(len(batch))
            boundary_distances = (
                scores[batch_indices, other_cells] - scores[batch_indices, own_cells]
            ) / cells.score_slopes[own_cells, other_cells]
            fractions[batch] = np.minimum(
                fractions[batch], boundary_distances / np.maximum(radii[rows[batch]], 1e-150)
            )
    return float(np.clip(np.quantile(fractions, _TARGET_RECALL, method="higher"), 1e-9, 1))


@kernel
def _mark_probed_cells(
    scores: Floats,
    rows: Ints,
    labels: Ints,
    score_slopes: Floats,
    probe_radii: Floats,
    probe_bits: Ints,
) -> None:
    """Set a row's bit for each other cell whose boundary is within its probe radius."""
    for i, row in enumerate(rows):
        own_cell = labels[row]
        probe_radius = probe_radii[row]
        own_score = scores[i, own_cell]
        for cell in range(len(score_slopes)):
            if (
                scores[i, cell] - own_score < probe_radius * score_slopes[own_cell, cell]
                and cell != own_cell
            ):
                probe_bits[cell, row >> 3] |= 128 >> (row & 7)


@kernel
def _push_tile(heaps: Heaps, tile: Any, rows: Ints, columns: Ints, is_diagonal: bool) -> None:
    """Push each entry of `tile` onto the heaps of both endpoints, skipping duplicates."""
    _, starts, heap = heaps
    limits = np.empty(len(columns) + 1, tile.dtype)
    width = len(columns)
    for j in range(width):
        limits[j] = heap[starts[columns[j]]].real
    for i in range(len(rows)):
        limits[width] = heap[starts[rows[i]]].real
        for start in range(i + 1 if is_diagonal else 0, width, _LANE_COUNT):
            limit = limits[width]
            has_candidate = start + _LANE_COUNT > width
            if not has_candidate:
                for lane in range(_LANE_COUNT):
                    # unsigned, to skip the negative-index check
                    column_index = np.uint64(start + lane)
                    has_candidate |= (tile[i, column_index] < limit) | (
                        tile[i, column_index] < limits[column_index]
                    )
            for j in range(start, min(start + _LANE_COUNT, width) if has_candidate else start):
                if tile[i, j] >= max(limits[width], limits[j]):
                    continue
                pair = pack_pair(rows[i], columns[j], tile[i, j])
                for point, limit_index in ((rows[i], width), (columns[j], j)):
                    heap_start = starts[point]
                    heap_end = starts[point + 1]
                    if is_pair_less(pair, heap[heap_start]):
                        is_duplicate = False
                        for slot in range(heap_start, heap_end):
                            is_duplicate |= heap[slot].imag == pair.imag
                        if not is_duplicate:
                            replace_heap_max(heap, heap_start, heap_end, pair)
                            limits[limit_index] = heap[heap_start].real
