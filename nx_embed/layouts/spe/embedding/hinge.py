"""A squared hinge loss that keeps each node's neighbors inside a radius, and other points outside.

Each node has a pair list: its edges by decreasing weight, then its impostors. A cutoff in that list
requires all entries before it to be nearer than all entries after it. One cutoff follows the last
neighbor. If weights differ, further cutoffs enforce their order. Distances are relative to the
cutoff's radius, so dense and sparse regions of a graph each have their own scale.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Adjacency
from nx_embed.layouts.spe.embedding.projection import NEGATIVE_EDGE_MARGIN
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.threads import run_parallel

DEFAULT_MARGIN = 0.05
# relative to the cutoff at the degree
_ORDER_MARGIN = 0.5
_ORDER_WEIGHT = 1.0
_CUTOFFS_PER_DOUBLING = 7  # of the rank: each of the first ten ranks, then logarithmic spacing
_MAX_ATTRACTION = 0.5  # bounds the influence of an infeasible edge
_MOMENTUM = 0.8
_SECOND_MOMENT_DECAY = 0.95
_GRAIN_SIZE = 400_000  # minimum pair coordinates per thread


class RankCutoffs(NamedTuple):
    """Node i's cutoffs are ``indptr[i]:indptr[i + 1]``, each after `ranks` entries of its list."""

    indptr: Ints
    ranks: Ints
    radii: Floats


class NodeState(NamedTuple):
    """Per-node counts and the latest measurements.

    `degrees` excludes negative edges and `edge_counts` includes them. `neighbor_radii` is the
    distance to the farthest neighbor, and `length_units` scales the steps. `miss_rates` is the
    fraction of neighbors displaced by other points, and `order_errors` the same at the weight
    cutoffs. `weights` scales the forces of the cutoff at the degree.
    """

    degrees: Ints
    edge_counts: Ints
    neighbor_radii: Floats
    length_units: Floats
    miss_rates: Floats
    order_errors: Floats
    weights: Floats


class PairLists(NamedTuple):
    """The pair lists in CSR form, with a stiffness per entry, and their transposed index."""

    indptr: Ints
    others: Ints
    stiffness: Floats
    was_active: Bools
    reverse_indptr: Ints
    reverse_rows: Ints
    reverse_entries: Ints


class AdamState(NamedTuple):
    """Adam's moments. One second moment per node, shared by all axes, keeps steps isotropic."""

    velocity: Floats
    second_moment: Floats
    free_mask: Bools
    axis_scales: Floats


class HingeOptimizer:
    """The points, in float32, and the optimizer state.

    These attributes may be set between steps:

    margin : the required gap between neighbors and other points, as a fraction of the radius.
    uniformity_weight : equalizes a node's edge lengths, so that a hub's leaves cannot diverge.
    robust_scale : the excess beyond which a pair is downweighted as infeasible.
    smoothing : added in quadrature to each edge length, so that shrinking cannot lower the loss.
    axis_scales : the step multiplier of each axis.
    """

    def __init__(self, adjacency: Adjacency, points: Floats, pinned_mask: Bools) -> None:
        n = len(points)
        self.points = np.array(points, dtype=np.float32, order="C")
        self._next_points = self.points.copy()
        self._step_count = 0
        self.axis_scales = np.ones(points.shape[1], np.float32)
        self._adam = AdamState(
            np.zeros_like(self.points), np.zeros(n, np.float32), ~pinned_mask, self.axis_scales
        )
        degrees = np.diff(np.append(0, np.cumsum(adjacency.values >= 0))[adjacency.indptr])
        self.nodes = NodeState(degrees, np.diff(adjacency.indptr), *np.zeros((5, n), np.float32))
        self.nodes.weights[:] = 1
        self.margin = DEFAULT_MARGIN
        self.uniformity_weight = 0.0
        self.robust_scale = np.inf
        self.smoothing = 0.0
        self._sorted_adjacency, self._cutoffs = _build_rank_cutoffs(adjacency, degrees)
        self._build_pair_lists(sparse.csr_array((n, n), dtype=bool))

    def update_impostors(self, impostors: sparse.csr_array) -> None:
        """Replace the impostors by `impostors` plus those active since the last update."""
        pair_lists = self._pair_lists
        active_impostors = sparse.csr_array(
            (pair_lists.was_active, pair_lists.others, pair_lists.indptr), impostors.shape
        )
        active_impostors.eliminate_zeros()
        self._build_pair_lists(impostors + active_impostors)

    def apply_step(self, learning_rate: float) -> None:
        """Move each node by about `learning_rate` times its edge length."""
        self._step_count += 1
        bias_correction = 1 - _SECOND_MOMENT_DECAY**self._step_count
        self._run_kernel(
            _apply_adam_step,
            self._pair_lists,
            self.nodes.length_units,
            self._adam,
            learning_rate,
            bias_correction,
            self._next_points,
        )
        self.points, self._next_points = self._next_points, self.points
        self._run_kernel(
            _compute_stiffness,
            self._pair_lists,
            self._cutoffs,
            self.nodes,
            self._get_loss_parameters(),
        )

    def _get_loss_parameters(self) -> tuple[float, float, float, float]:
        return (
            float(self.margin),
            float(self.uniformity_weight),
            float(self.robust_scale),
            float(self.smoothing),
        )

    def _build_pair_lists(self, impostors: sparse.csr_array) -> None:
        n = len(self.points)
        combined = sparse.hstack([self._sorted_adjacency, impostors], format="csr")
        indptr = combined.indptr.astype(np.int32)
        others = (combined.indices % n).astype(np.int32)
        entries = np.arange(len(others), dtype=np.int32)
        transposed = sparse.csr_array((entries, others, indptr), (n, n)).tocsc()
        stiffness = np.zeros(len(others), np.float32)
        was_active = np.zeros(len(others), bool)
        self._pair_lists = PairLists(
            indptr,
            others,
            stiffness,
            was_active,
            transposed.indptr,
            transposed.indices,
            transposed.data,
        )
        self._run_kernel(
            _compute_stiffness,
            self._pair_lists,
            self._cutoffs,
            self.nodes,
            self._get_loss_parameters(),
        )

    def _run_kernel(self, function: Any, *args: Any) -> None:
        n, dim = self.points.shape
        grain_size = 1 + _GRAIN_SIZE * n // (len(self._pair_lists.others) * (dim + 32))
        run_parallel(function, n, self.points, *args, min_chunk_size=grain_size)


def _build_rank_cutoffs(
    adjacency: Adjacency, degrees: Ints
) -> tuple[sparse.csr_array, RankCutoffs]:
    """Return the adjacency with each row sorted by decreasing weight, and its cutoffs."""
    n = len(degrees)
    (indptr, others, values) = adjacency
    rows = np.repeat(np.arange(n), np.diff(indptr))
    if np.ptp(values):
        order = np.lexsort((-values, rows))
        others = others[order]
        values = values[order]
    ranks = np.arange(1, len(rows) + 1) - indptr[rows]
    weight_changes = np.flatnonzero((values[:-1] > values[1:]) & (rows[:-1] == rows[1:]))
    rank_bins = (
        64 * _CUTOFFS_PER_DOUBLING * rows[weight_changes]
        + _CUTOFFS_PER_DOUBLING * np.log2(ranks[weight_changes]) // 1
    )
    is_cutoff = ranks == degrees[rows]
    is_cutoff[weight_changes[np.diff(rank_bins, prepend=-1) > 0]] = True
    cutoff_indptr = np.append(0, np.cumsum(is_cutoff))[indptr]
    sorted_adjacency = sparse.csr_array((np.ones(len(others), bool), others, indptr), (n, n))
    return sorted_adjacency, RankCutoffs(
        cutoff_indptr, ranks[is_cutoff], np.zeros(cutoff_indptr[-1], np.float32)
    )


@fast_kernel
def _compute_stiffness(
    begin: int,
    end: int,
    points: Floats,
    pair_lists: PairLists,
    cutoffs: RankCutoffs,
    nodes: NodeState,
    loss_parameters: tuple[float, float, float, float],
) -> None:
    """Set each entry's stiffness: positive for attraction, negative for repulsion."""
    (indptr, others, stiffness, was_active, _, _, _) = pair_lists
    (cutoff_indptr, ranks, radii) = cutoffs
    degrees, edge_counts, neighbor_radii, length_units, miss_rates, order_errors, weights = nodes
    margin, uniformity_weight, robust_scale, smoothing = loss_parameters
    padding = np.float32(smoothing**2)
    max_row_size = 0
    for node in range(begin, end):
        max_row_size = max(max_row_size, indptr[node + 1] - indptr[node])
    distances = np.empty(max_row_size, np.float32)
    forces = np.empty(max_row_size, np.float32)
    for node in range(np.uint64(begin), np.uint64(end)):
        row_start = np.uint64(indptr[node])
        row_size = np.uint64(indptr[node + np.uint64(1)] - indptr[node])
        degree = np.uint64(degrees[node])
        edge_count = np.uint64(edge_counts[node])
        for entry in range(row_size):
            other = np.uint64(others[row_start + entry])
            squared_norm = np.float32(1e-12)
            for axis in range(points.shape[1]):
                squared_norm += (points[node, axis] - points[other, axis]) ** 2
            distances[entry] = np.sqrt(squared_norm + padding if entry < degree else squared_norm)
            forces[entry] = 0
        reference_count = degree if degree else edge_count
        total = max_distance = np.float32(1e-6)
        for entry in range(reference_count):
            total = total + distances[entry]
            max_distance = max(max_distance, distances[entry])
        length_units[node], neighbor_radii[node] = (
            total / (reference_count + (reference_count == 0)),
            max_distance * (degree > 0),
        )
        for entry in range(degree, edge_count):
            distances[entry] *= np.float32(
                1 - NEGATIVE_EDGE_MARGIN * (1 - edge_count / len(points)) ** 2
            )
        order_errors[node], radius = 0, length_units[node]
        for cutoff in range(cutoff_indptr[node], cutoff_indptr[node + np.uint64(1)]):
            rank = np.uint64(ranks[cutoff])
            is_degree_cutoff = rank == degree
            # Impostors are compared only with non-negative edges.
            stop = row_size if rank <= degree else edge_count
            cutoff_margin, weight = (
                (margin, float(weights[node]))
                if is_degree_cutoff
                else (_ORDER_MARGIN * margin, _ORDER_WEIGHT / np.sqrt(rank))
            )
            radii[cutoff], miss_count = _accumulate_cutoff_forces(
                distances,
                forces,
                rank,
                stop,
                radii[cutoff],
                cutoff_margin,
                weight / np.sqrt(rank),
                robust_scale,
            )
            if is_degree_cutoff:
                miss_rates[node], radius = miss_count / rank, radii[cutoff]
            else:
                order_errors[node] += miss_count / rank**2
        for entry in range(degree):
            forces[entry] += uniformity_weight * min(distances[entry] / length_units[node] - 1, 1)
        length_units[node] = min(length_units[node], radius)
        for entry in range(row_size):
            stiffness[row_start + entry] = forces[entry] / distances[entry] ** 2
        for entry in range(edge_count, row_size):
            was_active[row_start + entry] |= forces[entry] < 0


@fast_kernel
def _accumulate_cutoff_forces(
    distances: Floats,
    forces: Floats,
    rank: np.uint64,
    stop: np.uint64,
    radius: Any,
    margin: float,
    weight: float,
    robust_scale: float,
) -> tuple[Any, int]:
    """Add the forces of one cutoff. Return its optimal radius and an upper bound on its misses."""
    zero = np.float32(0)
    one = np.float32(1)
    margin_factor = np.float32(1 + margin)
    farthest = zero
    nearest = np.float32(1e30)
    for entry in range(rank):
        farthest = max(farthest, distances[entry])
    for entry in range(rank, stop):
        nearest = min(nearest, distances[entry])
    if farthest * margin_factor <= nearest:
        return farthest * margin_factor, 0
    if not nearest < radius < farthest * margin_factor:
        radius = np.float32(0.5) * (nearest + farthest * margin_factor)
    inverse_scale = np.float32(1 / robust_scale)
    for _ in range(2):  # the optimal radius is a weighted mean of the violating distances
        total = weight_sum = zero
        for entry in range(rank):
            excess = distances[entry] * margin_factor / radius - one
            robust_weight = np.float32(excess >= 0) / (one + (excess * inverse_scale) ** 2)
            total = total + robust_weight * excess
            weight_sum = weight_sum + robust_weight
        for entry in range(rank, stop):
            excess = distances[entry] / radius - one
            robust_weight = np.float32(excess <= 0) / (one + (excess * inverse_scale) ** 2)
            total = total + robust_weight * excess
            weight_sum = weight_sum + robust_weight
        radius *= one + total / (weight_sum + np.float32(1e-20))
    outside_count = inside_count = zero
    for entry in range(rank):
        excess = max(distances[entry] * margin_factor / radius - one, zero)
        forces[entry] += np.float32(weight) * min(
            excess / (one + (excess * inverse_scale) ** 2), np.float32(_MAX_ATTRACTION)
        )
        outside_count += np.float32(distances[entry] * np.float32(1.001) >= nearest)
    for entry in range(rank, stop):
        excess = min(distances[entry] / radius - one, zero)
        forces[entry] += np.float32(weight) * excess / (one + (excess * inverse_scale) ** 2)
        inside_count += np.float32(distances[entry] <= farthest * np.float32(1.001))
    return radius, int(min(outside_count, inside_count))


@fast_kernel
def _apply_adam_step(
    begin: int,
    end: int,
    points: Floats,
    pair_lists: PairLists,
    length_units: Floats,
    adam: AdamState,
    learning_rate: float,
    bias_correction: float,
    out: Floats,
) -> None:
    indptr, others, stiffness, _, reverse_indptr, reverse_rows, reverse_entries = pair_lists
    velocity, second_moment, free_mask, axis_scales = adam
    dim = points.shape[1]
    force = np.empty(dim, np.float32)
    for node in range(np.uint64(begin), np.uint64(end)):
        if not free_mask[node]:
            continue
        next_node = node + np.uint64(1)
        for axis in range(dim):
            force[axis] = 0
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[next_node])):
            coefficient = stiffness[entry]
            if coefficient:
                other = np.uint64(others[entry])
                for axis in range(dim):
                    force[axis] += coefficient * (points[other, axis] - points[node, axis])
        for entry in range(np.uint64(reverse_indptr[node]), np.uint64(reverse_indptr[next_node])):
            coefficient = stiffness[np.uint64(reverse_entries[entry])]
            if coefficient:
                other = np.uint64(reverse_rows[entry])
                for axis in range(dim):
                    force[axis] += coefficient * (points[other, axis] - points[node, axis])
        squared_norm = np.float32(0)
        squared_unit = length_units[node] ** 2
        for axis in range(dim):
            force[axis] *= axis_scales[axis]
            squared_norm += force[axis] ** 2
        second_moment[node] = (
            _SECOND_MOMENT_DECAY * second_moment[node]
            + (1 - _SECOND_MOMENT_DECAY) * squared_norm * squared_unit
        )
        gain = np.float32(
            learning_rate
            * (1 - _MOMENTUM)
            * squared_unit
            / (np.sqrt(second_moment[node] / bias_correction) + 1e-3)
        )
        for axis in range(dim):
            # The offset keeps a decaying velocity from becoming subnormal, which is slow.
            new_velocity = (
                np.float32(_MOMENTUM) * velocity[node, axis]
                + gain * force[axis]
                + np.float32(1e-20)
            )
            velocity[node, axis], out[node, axis] = new_velocity, points[node, axis] + new_velocity
