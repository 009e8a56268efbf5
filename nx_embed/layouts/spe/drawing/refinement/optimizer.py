"""Gradient descent on stress, soft recall and clearance. Points are complex numbers."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.linalg.geometry import ComplexPoints, project_onto_segment
from nx_embed.runtime.compilation import disable_refcounts, fast_kernel


class PairTerms(NamedTuple):
    """Spring terms in CSR form: node i is paired with ``others[indptr[i]:indptr[i + 1]]``.

    A pair's rank is the number of i's edges with a higher weight; for a non-neighbor it is i's
    degree. A twin has rank -1 and is ignored by the recall term. Distances below `min_distances`
    are penalized.
    """

    indptr: Ints
    others: Ints
    ranks: Ints
    lengths: Floats
    stiffness: Floats
    min_distances: Floats


class RankRadii(NamedTuple):
    """Radii of node i, from ``indptr[i]`` on, each to enclose its top `counts` neighbors by weight.

    The optimizer updates `radii` in place.
    """

    indptr: Ints
    counts: Ints
    weights: Floats
    radii: Floats

    @property
    def outer_radii(self) -> Floats:
        return np.where(np.diff(self.indptr) > 0, self.radii[self.indptr[1:] - 1], 0)


class ClearanceTerms(NamedTuple):
    """Penalties for each of `nodes` that is within its `clearance` of the edge (tail, head)."""

    nodes: Ints
    tails: Ints
    heads: Ints
    clearance: Floats


class Parameterization(NamedTuple):
    """Node i is at ``base[i] + direct[i] * w + mirrored[i] * conj(w)``, for its orbit's shift w.

    This enforces a symmetry or a pinned axis exactly. Only nodes with nonzero `multiplicities` are
    evaluated, each weighted by that count. `step_scales` and `max_displacements` have one entry per
    orbit.
    """

    base: ComplexPoints
    orbits: Ints
    direct: ComplexPoints
    mirrored: ComplexPoints
    multiplicities: Floats
    step_scales: Floats
    max_displacements: Floats

    @classmethod
    def create_unconstrained(
        cls, base: ComplexPoints, step_scales: Floats, max_displacements: Floats
    ) -> Parameterization:
        n = len(base)
        ones = np.ones(n)
        return cls(
            base,
            np.arange(n),
            ones + 0j,
            np.zeros(n, complex),
            ones,
            step_scales,
            max_displacements,
        )

    def project_points(self, points: ComplexPoints) -> ComplexPoints:
        """Return each orbit's least-squares shift w to `points`. Requires ``base == 0``."""
        shifts = np.zeros(len(self.step_scales), complex)
        np.add.at(shifts, self.orbits, self.direct.conj() * points + self.mirrored * points.conj())
        shifts /= np.bincount(self.orbits)
        return shifts


def sample_complex_noise(count: int, rng: np.random.Generator) -> ComplexPoints:
    return rng.standard_normal(2 * count).view(complex)


def build_schedule(step_count: int, *keyframes: tuple[float, ...]) -> Floats:
    """Return one row of parameters per step. The arguments are the fields of a `Keyframes`."""
    progress = np.linspace(0, 1, step_count)
    return np.column_stack(
        [np.interp(progress, np.linspace(0, 1, len(values)), values) for values in keyframes]
    )


def optimize_positions(
    pairs: PairTerms,
    rank_radii: RankRadii,
    clearance_terms: ClearanceTerms,
    parameterization: Parameterization,
    schedule: Floats,
    initial_shifts: ComplexPoints | None = None,
    *,
    prevent_crossings: bool = False,
) -> ComplexPoints:
    """Run one Adam step per row of `schedule`, from `initial_shifts` or 0, and return the points.

    With `prevent_crossings`, no node crosses an edge that `clearance_terms` pairs it with.
    """
    shifts = (
        np.zeros(len(parameterization.step_scales), complex)
        if initial_shifts is None
        else initial_shifts.copy()
    )
    points, force, step = np.zeros((3, len(parameterization.base)), complex)
    workspace = _Workspace(
        points,
        force,
        step,
        np.zeros_like(shifts),
        np.zeros(len(shifts)),
        np.zeros(len(shifts)),
        np.empty((2, len(points))),
        np.empty(len(clearance_terms.nodes), np.int64),
        np.empty(len(clearance_terms.nodes), complex),
    )
    _run_adam(
        pairs,
        rank_radii,
        clearance_terms,
        parameterization,
        schedule,
        shifts,
        workspace,
        prevent_crossings,
    )
    return points


class _Workspace(NamedTuple):
    """Scratch arrays. Allocating them outside the kernel greatly reduces compilation time."""

    points: ComplexPoints
    force: ComplexPoints
    step: ComplexPoints
    velocity: ComplexPoints
    second_moment: Floats
    step_fractions: Floats
    pair_buffer: Floats
    active_terms: Ints
    inverse_normals: ComplexPoints


@fast_kernel
@disable_refcounts
def _run_adam(
    pairs: PairTerms,
    rank_radii: RankRadii,
    clearance_terms: ClearanceTerms,
    parameterization: Parameterization,
    schedule: Floats,
    shifts: ComplexPoints,
    workspace: _Workspace,
    prevent_crossings: bool,
) -> None:
    (
        points,
        force,
        step,
        velocity,
        second_moment,
        step_fractions,
        pair_buffer,
        active_terms,
        inverse_normals,
    ) = workspace
    indptr, others, ranks, lengths, stiffness, min_distances = pairs
    base, orbits, direct, mirrored, multiplicities, step_scales, max_displacements = (
        parameterization
    )
    radius_indptr = rank_radii.indptr
    nodes, tails, heads, clearance = clearance_terms
    bias_correction = 0.0
    for iteration in range(len(schedule) + 1):
        for node in range(len(points)):
            shift = shifts[orbits[node]]
            points[node] = base[node] + direct[node] * shift + mirrored[node] * shift.conjugate()
            force[node] = step[node] = 0j
        if iteration == len(schedule):
            break
        step_size = schedule[iteration, 0]
        sharpness = schedule[iteration, 1]
        recall_weight = schedule[iteration, 2]
        clearance_weight = schedule[iteration, 3]
        anchor_weight = schedule[iteration, 4]

        for node in range(len(points)):
            if multiplicities[node] == 0:
                continue
            row_start = indptr[node]
            row_size = indptr[node + 1] - indptr[node]
            # Row 0 is each pair's distance, and row 1 its attraction times that distance.
            for k in range(row_size):
                other = others[row_start + k]
                delta = points[other] - points[node]
                distance = np.sqrt(delta.real * delta.real + delta.imag * delta.imag + 1e-18)
                overlap = 1 - distance / min_distances[row_start + k]
                attraction = (
                    stiffness[row_start + k] * (distance - lengths[row_start + k]) * distance
                )
                pair_buffer[0, k], pair_buffer[1, k] = (
                    distance,
                    attraction - (6 * overlap if overlap > 0 else 0.0),
                )
            for radius_index in range(
                radius_indptr[node], radius_indptr[node + 1] if recall_weight > 0 else 0
            ):
                _accumulate_recall_forces(
                    ranks[row_start:],
                    row_size,
                    pair_buffer,
                    rank_radii,
                    radius_index,
                    sharpness,
                    recall_weight,
                )
            for k in range(row_size):
                other = others[row_start + k]
                coefficient = (
                    multiplicities[node]
                    * pair_buffer[1, k]
                    / (pair_buffer[0, k] * pair_buffer[0, k])
                )
                force[node] += coefficient * (points[other] - points[node])
                force[other] -= coefficient * (points[other] - points[node])

        active_count = 0
        for term in range(len(nodes) if clearance_weight > 0 else 0):
            node = nodes[term]
            if multiplicities[node] == 0:
                continue
            tail = tails[term]
            head = heads[term]
            offset = points[node] - points[tail]
            delta = points[head] - points[tail]
            area = offset.real * delta.imag - offset.imag * delta.real
            squared_norm = delta.real * delta.real + delta.imag * delta.imag
            if (
                not prevent_crossings
                and area * area > clearance[node] * clearance[node] * squared_norm
            ):
                continue
            fraction, normal = project_onto_segment(offset, delta)
            squared_norm = normal.real * normal.real + normal.imag * normal.imag + 1e-30
            if squared_norm < clearance[node] * clearance[node]:
                excess = 1 / np.sqrt(squared_norm) - 1 / clearance[node]
                if prevent_crossings:  # barrier term: keeps the distance above rounding error
                    excess *= 1 + 0.05 * clearance[node] * excess
                force_vector = (
                    multiplicities[node]
                    * clearance_weight
                    * (1 / clearance[node] + 0.3)
                    * excess
                    * normal
                )
                force[node] += force_vector
                force[tail] -= (1 - fraction) * force_vector
                force[head] -= fraction * force_vector
            if prevent_crossings:
                active_terms[active_count], inverse_normals[active_count] = (
                    term,
                    normal * (1 / squared_norm),
                )
                active_count += 1

        for node in range(len(points)):
            force_vector = force[node]
            step[orbits[node]] += (
                direct[node].conjugate() * force_vector + mirrored[node] * force_vector.conjugate()
            )
        bias_correction += 0.1 * (1 - bias_correction)
        for orbit in range(len(shifts)):
            force_vector = step[orbit] - anchor_weight * shifts[orbit]
            squared_norm = (
                force_vector.real * force_vector.real + force_vector.imag * force_vector.imag
            )
            velocity[orbit] += 0.3 * (force_vector - velocity[orbit])
            second_moment[orbit] += 0.1 * (squared_norm - second_moment[orbit])
            rate = (
                step_size
                * step_scales[orbit]
                / np.sqrt(second_moment[orbit] / bias_correction + 1e-4)
            )
            step[orbit] = rate * velocity[orbit]
            new_shift = shifts[orbit] + step[orbit]
            squared_norm = new_shift.real * new_shift.real + new_shift.imag * new_shift.imag
            step_fractions[orbit] = (
                1.0 if squared_norm < max_displacements[orbit] * max_displacements[orbit] else 0.0
            )
        # Limit the steps so that neither a node nor an edge reaches the line midway between them.
        for k in range(3 * active_count):
            term = active_terms[k // 3]
            role = k % 3
            node = nodes[term] if role == 0 else tails[term] if role == 1 else heads[term]
            approach_fraction = (
                step[node].real * inverse_normals[k // 3].real
                + step[node].imag * inverse_normals[k // 3].imag
            )
            approach_fraction = -approach_fraction if role == 0 else approach_fraction
            if approach_fraction * step_fractions[node] > 0.3:
                step_fractions[node] = 0.3 / approach_fraction if approach_fraction < 1e5 else 0.0
        for orbit in range(len(shifts)):
            shifts[orbit] += step_fractions[orbit] * step[orbit]


@fast_kernel
@disable_refcounts
def _accumulate_recall_forces(
    ranks: Ints,
    row_size: int,
    pair_buffer: Floats,
    rank_radii: RankRadii,
    radius_index: int,
    sharpness: float,
    recall_weight: float,
) -> None:
    """Add the forces of one rank radius to `pair_buffer`, and take a Newton step on that radius.

    The attraction of neighbors outside the radius is balanced by a repulsion of all points near it.
    """
    count = rank_radii.counts[radius_index]
    radius = rank_radii.radii[radius_index]
    cutoff = radius * (1 + 8 / sharpness)
    soft_count = 0.0
    slope_sum = 1e-9
    attraction_sum = 0.0
    for pass_index in range(2):
        reaction = attraction_sum / (slope_sum + 0.05)
        for k in range(row_size):
            if ranks[k] < 0 or (ranks[k] >= count and pair_buffer[0, k] > cutoff):
                continue
            ratio = pair_buffer[0, k] / radius
            scaled_excess = sharpness * 0.5 * (ratio - 1 / ratio)
            damping = 1 / np.sqrt(1 + scaled_excess * scaled_excess)
            outside_fraction = 0.5 + 0.5 * scaled_excess * damping
            slope = 0.25 * damping * damping * damping * sharpness * (ratio + 1 / ratio)
            attraction = slope + 0.15 * outside_fraction if ranks[k] < count else 0.0
            if pass_index:
                pair_buffer[1, k] += (
                    recall_weight
                    * rank_radii.weights[radius_index]
                    * (attraction - reaction * slope)
                )
            else:
                soft_count = soft_count + 1 - outside_fraction
                slope_sum = slope_sum + slope
                attraction_sum = attraction_sum + attraction
    newton_step = (count - soft_count) / slope_sum
    rank_radii.radii[radius_index] *= 1 + newton_step / (
        1 + 0.3 * (sharpness + 5) * abs(newton_step)
    )
