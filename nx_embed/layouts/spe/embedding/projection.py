"""Minimizes the hinge loss by successive projections (a nonlinear Kaczmarz method).

A sweep visits each node, picks a radius between its neighbors and its impostors, and moves both
ends of each pair that is on the wrong side of that radius. In many dimensions these constraints are
nearly orthogonal, so about ten sweeps satisfy them all. If `dim` is too small, the sweeps stall.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Adjacency
from nx_embed.layouts.spe.embedding.impostors import (
    MAX_ALL_PAIRS_NODES,
    compute_squared_distance,
    find_local_impostors,
    find_nearest_impostors,
)
from nx_embed.runtime.compilation import fast_kernel
from nx_embed.runtime.progress import track_progress
from nx_embed.runtime.threads import run_parallel

EXTRA_IMPOSTORS = 10  # listed per node, in addition to its degree
NEGATIVE_EDGE_MARGIN = 0.45  # negative edges count as this much shorter, given non-adjacent nodes
_MAX_EXACT_NODES = 1000  # up to here, every miss is removed
_MAX_ROUNDS = 50
_SWEEPS_PER_ROUND = 3  # between two impostor searches
_SEARCH_RADIUS_FACTOR = 1.12  # times the distance to the farthest neighbor
_PROBE_COUNT = 4  # doubles while a sample shows that the global search was too narrow
_MAX_PROBE_COUNT = 16
_SAMPLE_SIZE = 1000
_MAX_SAMPLE_MISS_RATE = 0.006
_GLOBAL_SEARCH_MISS_RATE = 0.05  # below this, the impostors that are not two hops away matter
_FINAL_SEARCH_MISS_RATE = 0.15  # a global search that finds less is the last one
_TOLERANCE = 0.01  # miss rate before the last round, which removes about nine tenths of it
_HIGH_MISS_RATE = 0.7
_SLOW_RATIO = 0.4  # of the misses that one round leaves
# The sweeps end if so many rounds leave more than this fraction of the misses.
_STALL_ROUNDS = 4
_STALL_RATIO = 0.8
_RELAXATION = 1.3
_MARGIN = 0.12  # at degree 1, relative to the radius
_MARGIN_DEGREE_EXPONENT = -0.35  # a hub's many constraints leave room only for a small margin
_MARGIN_DECAY = 0.9  # per slow round
_NEGATIVE_MARGIN_DECAY = 0.95  # per slow round
_NEIGHBOR_WEIGHT = 0.5  # relative to an impostor, in the choice of the radius
# A hub's radius shrinks toward the mean edge length, or else dense regions would inflate.
_RADIUS_SHRINKAGE = 0.2
_HUB_DEGREE = 40
_ATTRACTION_SCALE_EXPONENT = 0.5
_AXIS_SCALE_GROWTH = 1.5  # per slow round


class Projection(NamedTuple):
    """The points of `project_points`, with an upper bound on the miss rate that it measured."""

    points: Floats
    miss_rate: float
    converged: bool


class _Nodes(NamedTuple):
    """Per-node arrays. `mobilities` splits a pair's displacement, and is zero for pinned nodes."""

    mobilities: Floats
    margins: Floats
    active_mask: Bools
    miss_rates: Floats


def project_points(
    adjacency: Adjacency,
    points: Floats,
    pinned_mask: Bools,
    axis_scales: Floats,
    rng: np.random.Generator,
    *,
    warm_start: bool,
) -> Projection:
    """Move a copy of `points`, whose edges are about 1 long, until no node has an impostor.

    `axis_scales` multiplies the steps along each axis. It grows toward 1 if convergence is slow.
    """
    projector = _Projector(adjacency, points, pinned_mask, axis_scales, rng, warm_start)
    is_exact = len(points) <= _MAX_EXACT_NODES or warm_start
    is_finishing = False
    history = [np.inf] * _STALL_ROUNDS
    for _ in track_progress(iter(range(_MAX_ROUNDS)), "embedding"):
        projector.search_locally()
        is_first_round = len(history) == _STALL_ROUNDS
        if not is_finishing and (
            history[-1] < _GLOBAL_SEARCH_MISS_RATE or (warm_start and is_first_round)
        ):
            miss_rate = projector.search_globally()
            if not miss_rate:
                return Projection(projector.points, miss_rate, True)
            if miss_rate > 2 * history[-1]:  # new impostors, not a stall
                history.append(np.inf)
            is_finishing = miss_rate < _FINAL_SEARCH_MISS_RATE and not is_exact
        miss_rate = projector.run_sweeps()
        if is_finishing and miss_rate < _TOLERANCE:
            if projector.verify_sample():
                return Projection(projector.points, miss_rate, True)
            is_finishing = False
            history = [np.inf] * _STALL_ROUNDS
        if miss_rate > max(_STALL_RATIO * max(history[-_STALL_ROUNDS:]), _TOLERANCE):
            if not projector.release_axes():
                break
            history = [np.inf] * _STALL_ROUNDS
        if miss_rate > _SLOW_RATIO * history[-1] or miss_rate > _HIGH_MISS_RATE:
            projector.relax_constraints()
        history.append(miss_rate)
    return Projection(projector.points, miss_rate, False)


class _Projector:
    def __init__(
        self,
        adjacency: Adjacency,
        points: Floats,
        pinned_mask: Bools,
        axis_scales: Floats,
        rng: np.random.Generator,
        warm_start: bool,
    ) -> None:
        n = len(points)
        self.points = np.array(points, dtype=np.float32, order="C")
        self._adjacency = adjacency
        self._rng = rng
        self._neighbors = _select_entries(adjacency, adjacency.values >= 0)
        self._negative_edges = _select_entries(adjacency, adjacency.values < 0)
        self._impostors = sparse.csr_array((n, n), dtype=bool)
        degrees = np.diff(self._neighbors[0])
        self._counts = (EXTRA_IMPOSTORS + degrees) * (degrees > 0)
        degrees = np.maximum(degrees, 1).astype(np.float32)
        self._nodes = _Nodes(
            ~pinned_mask / np.sqrt(degrees),
            _MARGIN * degrees**_MARGIN_DEGREE_EXPONENT,
            np.ones(n, bool),
            np.zeros(n, np.float32),
        )
        self._negative_margin = NEGATIVE_EDGE_MARGIN
        self._probe_count = _PROBE_COUNT
        self._search_radii = np.zeros(n, np.float32)
        self._axis_scales = axis_scales.astype(np.float32)
        # A warm start moves only for a miss, not for a margin.
        self._trigger_fraction = 0.02 if warm_start else 0.5

    def _update_search_radii(self) -> None:
        arguments = self.points, self._neighbors, self._search_radii
        run_parallel(_compute_search_radii, len(self.points), *arguments, min_chunk_size=2000)

    def search_locally(self) -> None:
        self._update_search_radii()
        self._impostors = find_local_impostors(
            self._adjacency,
            self.points,
            self._search_radii,
            self._counts,
            self._impostors,
            self._rng,
        )

    def search_globally(self) -> float:
        """Add the impostors that the last local search did not find, and return the miss rate."""
        self._impostors += find_nearest_impostors(
            self._adjacency,
            self.points,
            self._search_radii,
            self._counts,
            self._rng,
            self._probe_count,
        )
        self._nodes.active_mask[:] = True
        return self._run_sweep(relaxation=0.0)

    def verify_sample(self) -> bool:
        """Return whether few sampled nodes have impostors. If not, widen the global search."""
        n = len(self.points)
        if n <= MAX_ALL_PAIRS_NODES or self._probe_count >= _MAX_PROBE_COUNT:
            return True
        self._update_search_radii()
        sample_mask = self._rng.permutation(n) < _SAMPLE_SIZE
        self._impostors += find_nearest_impostors(
            self._adjacency, self.points, self._search_radii, self._counts * sample_mask, self._rng
        )
        self._nodes.active_mask[:] = sample_mask
        self._run_sweep(relaxation=0.0)
        self._probe_count *= 2
        return bool(self._nodes.miss_rates[sample_mask].mean() < _MAX_SAMPLE_MISS_RATE)

    def run_sweeps(self) -> float:
        """Run one round, and return the miss rate that its first sweep met."""
        self._nodes.active_mask[:] = True
        miss_rates = [self._run_sweep(_RELAXATION) for _ in range(_SWEEPS_PER_ROUND)]
        return miss_rates[0]

    def relax_constraints(self) -> None:
        """Lower the margins and increase the axis scales."""
        self._nodes.margins[:] = np.maximum(_MARGIN_DECAY * self._nodes.margins, 0.005)
        self._negative_margin *= _NEGATIVE_MARGIN_DECAY
        self._axis_scales = np.minimum(_AXIS_SCALE_GROWTH * self._axis_scales, 1)

    def release_axes(self) -> bool:
        """Raise the non-zero axis scales to 1. Return whether that changed any."""
        previous_scales = self._axis_scales
        self._axis_scales = np.ceil(previous_scales)
        return bool((self._axis_scales > previous_scales).any())

    def _run_sweep(self, relaxation: float) -> float:
        _project_pairs(
            self.points,
            self._neighbors,
            self._negative_edges,
            (self._impostors.indptr, self._impostors.indices),
            self._nodes,
            # Attraction smooths the coordinates. It is repulsion that adds noise to them.
            np.stack([self._axis_scales**_ATTRACTION_SCALE_EXPONENT, self._axis_scales]),
            (relaxation, self._trigger_fraction, _RADIUS_SHRINKAGE, self._negative_margin),
        )
        return float(self._nodes.miss_rates.mean())


def _select_entries(adjacency: Adjacency, mask: Bools) -> tuple[Ints, Ints]:
    indptr = np.append(0, np.cumsum(mask))[adjacency.indptr]
    return indptr.astype(np.int32), adjacency.indices[mask]


@fast_kernel
def _compute_search_radii(
    begin: int, end: int, points: Floats, neighbors: tuple[Ints, Ints], out: Floats
) -> None:
    indptr, indices = neighbors
    for node in range(begin, end):
        squared_radius = np.float32(0)
        for slot in range(indptr[node], indptr[node + 1]):
            squared_length = compute_squared_distance(
                points, np.uint64(node), np.uint64(indices[slot])
            )
            if squared_length > squared_radius:
                squared_radius = squared_length
        out[node] = _SEARCH_RADIUS_FACTOR * squared_radius**0.5


@fast_kernel
def _project_pairs(
    points: Floats,
    neighbors: tuple[Ints, Ints],
    negative_edges: tuple[Ints, Ints],
    impostors: tuple[Ints, Ints],
    nodes: _Nodes,
    axis_scales: Floats,
    parameters: tuple[float, float, float, float],
) -> None:
    """Run one sweep over the active nodes, in place, and record their miss rates."""
    mobilities, margins, active_mask, miss_rates = nodes
    relaxation, trigger_fraction, shrinkage, negative_margin = parameters
    n, dim = points.shape
    others = np.empty(n, np.int32)  # a node's neighbors, impostors and negative edges
    distances = np.empty(n, np.float32)
    direction = np.empty(dim, np.float32)
    for node in range(n):
        if not active_mask[node]:
            continue
        active_mask[node] = False
        miss_rates[node] = 0
        degree = neighbors[0][node + 1] - neighbors[0][node]
        impostor_end = degree + impostors[0][node + 1] - impostors[0][node]
        count = 0
        for indptr, indices in (neighbors, impostors, negative_edges):
            for slot in range(indptr[node], indptr[node + 1]):
                others[count] = indices[slot]
                count += 1
        if count == degree:
            continue
        row = np.uint64(node)
        farthest = 0.0 if degree else 1.0
        nearest = 1e30
        for entry in range(count):
            distance = np.sqrt(compute_squared_distance(points, row, np.uint64(others[entry])))
            distances[entry] = distance
            if entry < degree and distance > farthest:
                farthest = distance
            if entry >= degree and distance < nearest:
                nearest = distance
        outside_count = 0
        inside_count = 0
        for entry in range(count):
            outside_count += entry < degree and 1.001 * distances[entry] >= nearest
            inside_count += entry >= degree and distances[entry] <= 1.001 * farthest
        if outside_count:
            miss_rates[node] = min(outside_count, inside_count) / degree
        margin_factor = 1.0 + margins[node]
        is_violated = degree > 0 and farthest * (1.001 + trigger_fraction * margins[node]) > nearest
        if not relaxation or not (is_violated or count > impostor_end):
            continue

        radius = farthest * margin_factor
        if is_violated:
            radius = (radius + nearest) / 2
            for _ in range(3):  # the optimal radius is a weighted mean of the violating distances
                total = 1e-9 * radius
                weight_sum = 1e-9
                for entry in range(degree):
                    if distances[entry] * margin_factor >= radius:
                        total += _NEIGHBOR_WEIGHT * distances[entry] * margin_factor
                        weight_sum += _NEIGHBOR_WEIGHT
                for entry in range(degree, count):
                    if distances[entry] <= radius:
                        total += distances[entry]
                        weight_sum += 1
                radius = total / weight_sum
            if radius > 1:
                radius -= shrinkage * degree / (degree + _HUB_DEGREE) * (radius - 1)

        negative_factor = 1 - negative_margin * (1 - (degree + count - impostor_end) / n) ** 2
        for entry in range(0 if is_violated else impostor_end, count):
            other = np.uint64(others[entry])
            sign = 1.0 if entry < degree else -1.0
            target = radius / margin_factor if entry < degree else radius
            step = relaxation
            if entry >= impostor_end:  # a soft constraint, with a tolerance
                target = radius / negative_factor
                step = 1.0 * (distances[entry] < 0.97 * target)
            mobility = mobilities[node] + mobilities[other]
            if sign * (distances[entry] - target) * step * mobility <= 0:
                continue
            # The node has moved since `distances` was computed.
            scale_row = np.uint64(entry >= degree)
            squared_distance = np.float32(1e-12)
            slope = np.float32(1e-12)
            for axis in range(np.uint64(dim)):
                difference = points[other, axis] - points[row, axis]
                direction[axis] = difference * axis_scales[scale_row, axis]
                squared_distance += difference * difference
                slope += difference * direction[axis]
            distance = np.sqrt(squared_distance)
            if sign * (distance - target) <= 0:
                continue
            step = max(min(step * (distance - target) * distance / slope, 0.8), -1.0) / mobility
            node_step = np.float32(step * mobilities[node])
            other_step = np.float32(step * mobilities[other])
            for axis in range(np.uint64(dim)):
                points[row, axis] += node_step * direction[axis]
            for axis in range(np.uint64(dim)):
                points[other, axis] -= other_step * direction[axis]
            active_mask[node] = True
            active_mask[other] = True
