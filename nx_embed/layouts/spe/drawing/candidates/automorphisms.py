"""Automorphisms that a 2D drawing can realize, found by individualization and refinement."""

from collections.abc import Callable
from math import gcd
from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.refinement.arc_table import ArcTable
from nx_embed.layouts.spe.drawing.refinement.optimizer import Parameterization
from nx_embed.linalg.geometry import ComplexPoints

_CONFIG = DEFAULT_CONFIG.symmetry


class Symmetry(NamedTuple):
    """A cyclic or dihedral group: a `rotation` of some `order` >= 1, and an optional `mirror`."""

    order: int
    rotation: Ints
    mirror: Ints | None

    @property
    def size(self) -> int:
        return self.order * (1 if self.mirror is None else 2)

    @property
    def weighted_size(self) -> int:
        """`size`, with extra weight on mirrors if order > 2: a drawing without looks skewed."""
        return self.size + self.order * (self.mirror is not None and self.order > 2)

    def align_points(self, points: ComplexPoints) -> ComplexPoints | None:
        """Rotate the centered `points` so the mirror axis is vertical; None if asymmetric."""
        min_correlation = _CONFIG.min_correlation * np.vdot(points, points).real
        if (
            np.vdot(points, points[self.rotation]) * np.exp(-2j * np.pi / self.order)
        ).real < min_correlation:
            return None
        if self.mirror is None:
            return points
        correlation = points @ points[self.mirror]
        return (
            points * np.exp(-0.5j * np.angle(-correlation))
            if abs(correlation) > min_correlation
            else None
        )

    def build_parameterization(
        self, get_distances: Callable[[Ints], Floats], angle_index: int
    ) -> Parameterization:
        """Parameterize the symmetric drawings. `angle_index` 0 is the best-fitting angle."""
        n = len(self.rotation)
        labels = _label_cycles(self.rotation[None])[0]
        if self.mirror is not None:
            labels = np.minimum(labels, labels[self.mirror])
        representatives = np.flatnonzero(labels == np.arange(n))
        orbits = np.searchsorted(representatives, labels)
        images = np.empty((self.order, len(representatives)), int)
        images[0] = representatives
        for step in range(1, self.order):
            images[step] = self.rotation[images[step - 1]]
        winding_numbers = [
            winding_number
            for winding_number in range(1, self.order // 2 + 1)
            if gcd(winding_number, self.order) == 1
        ]
        if len(winding_numbers) > 1:  # classical scaling, within each orbit
            squared_distances = (
                get_distances(representatives)[np.arange(len(representatives)), images] ** 2
            )
            spectrum = np.fft.rfft(squared_distances.sum(axis=1)).real
            winding_numbers.sort(key=lambda winding_number: spectrum[winding_number])
        winding_number = (
            winding_numbers[angle_index % len(winding_numbers)] if winding_numbers else 0
        )
        phases = np.exp(2j * np.pi * winding_number / self.order * np.arange(self.order))[:, None]
        direct, mirrored = np.zeros((2, n), complex)
        np.add.at(direct, images, phases)
        if self.mirror is not None:  # reflection in the vertical axis
            np.add.at(mirrored, self.mirror[images], -phases.conj())
        orbit_sizes = np.bincount(orbits)
        multiplicities = np.zeros(n)
        stabilizer_sizes = self.size / orbit_sizes[orbits]
        multiplicities[representatives] = orbit_sizes
        step_scales = np.ones(len(representatives))
        max_displacements = np.full(len(representatives), np.inf)
        return Parameterization(
            0 * direct,
            orbits,
            direct / stabilizer_sizes,
            mirrored / stabilizer_sizes,
            multiplicities,
            step_scales,
            max_displacements,
        )


def _hash_integers(numbers: Ints) -> Ints:
    """Hash each integer, so that the sums of different multisets differ."""
    numbers = (numbers + 0x632BE59BD9B4E019) * 0x2545F4914F6CDD1D
    return (numbers ^ (numbers >> 29)) * 0x5851F42D4C957F2D


def refine_colors(
    arc_table: ArcTable, colors: Ints, round_count: int | None = None
) -> tuple[Ints, int]:
    """Run color refinement on neighbor colors and edge weights until no class splits.

    Also returns the number of rounds, which another coloring must pass as `round_count` to be
    comparable.
    """
    weight_hashes = _hash_integers(arc_table.weights.view(np.int64)) | 1
    completed_rounds = 0
    class_count = len(set(colors.tolist())) if round_count is None else 0
    while completed_rounds != round_count:
        refined_colors = (
            np.add.reduceat(
                _hash_integers(colors)[arc_table.heads] * weight_hashes, arc_table.indptr[:-1]
            )
            + colors
        )
        if round_count is None:
            previous_class_count = class_count
            class_count = len(set(refined_colors.tolist()))
            if class_count == previous_class_count:
                break
        colors = refined_colors
        completed_rounds = completed_rounds + 1
    return colors, completed_rounds


def sample_automorphisms(
    arc_table: ArcTable,
    colors: Ints,
    get_distances: Callable[[Ints], Floats],
    rng: np.random.Generator,
) -> Ints:
    """Random automorphisms, one in each row. The search is bounded, so it may miss some."""

    def individualize_node(colors: Ints, node: Ints) -> Ints:
        return _hash_integers(colors + get_distances(node)[0].astype(np.float32).view(np.int32))

    path: list[tuple[int, int, int]] = []
    leaf_colors = colors
    while len(path) < _CONFIG.max_search_depth:
        sorted_colors = np.sort(leaf_colors)
        repeated_colors = sorted_colors[1:][sorted_colors[1:] == sorted_colors[:-1]]
        if not len(repeated_colors):
            break
        leaf_colors, round_count = refine_colors(
            arc_table,
            individualize_node(leaf_colors, np.flatnonzero(leaf_colors == repeated_colors[0])[:1]),
        )
        path.append((repeated_colors[0], round_count, int(leaf_colors.sum())))
    budget = _CONFIG.generator_count * (len(path) + _CONFIG.backtracking_steps)

    def search_automorphism(other_colors: Ints, depth: int) -> Ints | None:
        nonlocal budget
        if depth == len(path):
            image = np.empty(arc_table.n, np.int64)
            image[np.argsort(leaf_colors)] = np.argsort(other_colors)
            arcs = arc_table.find_arcs(image[arc_table.tails], image[arc_table.heads])
            return (
                image
                if (arcs >= 0).all() and (arc_table.weights[arcs] == arc_table.weights).all()
                else None
            )
        color, round_count, checksum = path[depth]
        for node in rng.permutation(np.flatnonzero(other_colors == color))[:, None]:
            if (budget := budget - 1) < 0:
                break
            refined_colors = refine_colors(
                arc_table, individualize_node(other_colors, node), round_count
            )[0]
            if (
                refined_colors.sum() == checksum
                and (result := search_automorphism(refined_colors, depth + 1)) is not None
            ):
                return result
        return None

    searches = (
        search_automorphism(colors, 0) for _ in range(_CONFIG.generator_count if path else 0)
    )
    result = [image for image in searches if image is not None]
    if not result:
        return np.empty((0, arc_table.n), np.int64)
    permutations = np.array(result)
    while (
        len(permutations) < _CONFIG.min_product_count or permutations.size < _CONFIG.product_entries
    ):
        permutations = np.vstack(
            [
                permutations,
                _compose_permutations(
                    permutations, permutations[rng.permutation(len(permutations))]
                ),
            ]
        )
    return permutations


def find_symmetries(
    arc_table: ArcTable, permutations: Ints, points: ComplexPoints
) -> list[Symmetry]:
    """Return, for each symmetry type in `permutations`, the best fit to the centered `points`.

    The result is sorted by decreasing group size.
    """
    identity = np.arange(arc_table.n)
    permutations = _deduplicate_permutations(permutations)
    square = _compose_permutations(permutations, permutations)
    cube = _compose_permutations(square, permutations)
    permutations = _deduplicate_permutations(
        np.vstack(
            [
                permutations,
                square,
                cube,
                _compose_permutations(square, square),
                _compose_permutations(cube, cube),
            ]
        )
    )
    labels = _label_cycles(permutations)
    flat_labels = labels + arc_table.n * np.arange(len(permutations))[:, None]
    cycle_lengths = np.bincount(flat_labels.ravel())[flat_labels]
    orders = cycle_lengths.max(axis=1)
    fixed_mask = cycle_lengths == 1
    fixed_counts = fixed_mask.sum(axis=1)
    intra_cycle_edge_counts = (labels[:, arc_table.u] == labels[:, arc_table.v]).sum(axis=1)
    type_hashes = _hash_integers(_hash_integers(orders) + intra_cycle_edge_counts) + (
        fixed_mask * _hash_integers(arc_table.degrees)
    ).sum(axis=1)
    # A mirror's fixed nodes are collinear, so they must induce a set of paths.
    axis_degrees = (
        np.add.reduceat(fixed_mask[:, arc_table.heads], arc_table.indptr[:-1], axis=1, dtype=int)
        * fixed_mask
    )
    is_mirror = (orders == 2) & (axis_degrees.max(axis=1) <= 2)
    is_mirror &= axis_degrees.sum(axis=1) <= 2 * np.maximum(fixed_counts - 1, 0)
    mirrors = np.flatnonzero(is_mirror)
    mirrors = mirrors[np.argsort(np.abs(points[permutations[mirrors]] @ points))]
    is_rotation = (
        (orders > 1)
        & (fixed_counts <= 1)
        & (fixed_mask | (cycle_lengths == orders[:, None])).all(axis=1)
    )

    rotations = np.flatnonzero(is_rotation)
    correlations = points[permutations[rotations]] @ points.conj()
    rotations = rotations[np.argsort((correlations * np.exp(-2j * np.pi / orders[rotations])).real)]

    symmetry_groups = [
        Symmetry(1, identity, permutations[row])
        for row in _select_last_per_type(mirrors, type_hashes[mirrors])
    ]
    # Prefer rotations whose cycles contain edges, because those edges are drawn short.
    for row in sorted(
        _select_last_per_type(rotations, type_hashes[rotations]),
        key=lambda row: -intra_cycle_edge_counts[row],
    ):
        rotation = permutations[row]
        order = int(orders[row])
        products = rotation[permutations[mirrors]]
        reverses = (_compose_permutations(products, products) == identity).all(axis=1) & (
            mirrors != row
        )
        # The rotation times a mirror is also a mirror; the two mirror types identify the group.
        group_hashes = _hash_mirror_types(arc_table, products) + _hash_mirror_types(
            arc_table, permutations[mirrors]
        )
        for mirror in _select_last_per_type(mirrors[reverses], group_hashes[reverses])[
            : _CONFIG.max_mirror_types
        ]:
            symmetry_groups.append(Symmetry(order, rotation, permutations[mirror]))
        symmetry_groups.append(Symmetry(order, rotation, None))
    return sorted(symmetry_groups, key=lambda symmetry: -symmetry.size)


def _select_last_per_type(rows: Ints, type_hashes: Ints) -> list[int]:
    return list(dict(zip(type_hashes.tolist(), rows.tolist(), strict=True)).values())


def _hash_mirror_types(arc_table: ArcTable, mirrors: Ints) -> Ints:
    fixed_mask = mirrors == np.arange(arc_table.n)
    swapped_mask = mirrors[:, arc_table.u] == arc_table.v
    return _hash_integers(arc_table.n * swapped_mask.sum(axis=1) + fixed_mask.sum(axis=1))


def _compose_permutations(second: Ints, first: Ints) -> Ints:
    """Compose row by row: apply the permutation `first`, then `second`."""
    return second[np.arange(len(first))[:, None], first]


def _deduplicate_permutations(permutations: Ints) -> Ints:
    return permutations[
        np.unique(
            permutations @ _hash_integers(np.arange(permutations.shape[1])), return_index=True
        )[1]
    ]


def _label_cycles(permutations: Ints) -> Ints:
    """For each permutation, label each node with the minimum of its cycle, by pointer doubling."""
    labels = np.minimum(permutations, np.arange(permutations.shape[1]))
    for _ in range((permutations.shape[1] - 1).bit_length()):
        labels = np.minimum(labels, _compose_permutations(labels, permutations))
        permutations = _compose_permutations(permutations, permutations)
    return labels
