"""Arranges twin leaves evenly around their parent."""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.runtime.compilation import fast_kernel

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


class LeafRings(NamedTuple):
    """Sets of twin leaves, each a rigid pattern around its parent that may only rotate and scale.

    Set i is ``leaves[offsets[i]:offsets[i + 1]]``. In `pattern`, leaves are at least 1 apart.
    """

    parents: Ints
    offsets: Ints
    leaves: Ints
    pattern: Floats

    @classmethod
    def from_leaves(
        cls, leaves: Ints, parents: Ints, classes: Ints, points: Floats, ring_sizes: tuple[int, int]
    ) -> LeafRings:
        """Build the rings from each leaf's parent and twin class.

        A ring has at least ``ring_sizes[0]`` positions, so a few leaves form an arc and leave
        space for the parent's other edges. More than ``ring_sizes[1]`` leaves fill a spiral.
        """
        min_slots, max_ring_size = ring_sizes
        x, y = (points[leaves] - points[parents]).T[:2]
        mean_direction = np.bincount(classes, x)[classes] + 1j * np.bincount(classes, y)[classes]
        order = np.lexsort((np.angle((x + 1j * y) * mean_direction.conj()), classes))
        order = order[np.bincount(classes)[classes[order]] > 1]
        _, first_indices, sizes = np.unique(classes[order], return_index=True, return_counts=True)
        leaf_counts = np.repeat(sizes, sizes)
        indices = np.arange(len(order)) - np.repeat(first_indices, sizes)
        ring_mask = leaf_counts <= max_ring_size
        angles = indices * np.where(
            ring_mask, 2 * np.pi / np.maximum(leaf_counts, min_slots), _GOLDEN_ANGLE
        )
        # Each spiral point has an area of 1.2, and the center reserves the area of a ring.
        spiral_radii = np.sqrt(2 + 1.2 * indices / np.pi)
        radii = np.where(ring_mask, np.maximum(0.5 / np.sin(np.pi / leaf_counts), 1), spiral_radii)
        pattern = (radii * [np.cos(angles), np.sin(angles)]).T.astype(np.float32, order="C")
        offsets = np.append(first_indices, len(order)).astype(np.int32)
        return cls(parents[order][first_indices], offsets, leaves[order].astype(np.int32), pattern)


@fast_kernel
def project_ring_forces(rings: LeafRings, forces: Floats) -> None:
    """Transfer leaf forces to the parents, keeping only their rotation and scaling components.

    A node's force is the sum along the first axis of `forces`.
    """
    parents, offsets, leaves, pattern = rings
    for ring in range(len(parents)):
        radial = 0.0
        tangential = 0.0
        squared_norm = 0.0
        for slot in range(offsets[ring], offsets[ring + 1]):
            squared_norm += pattern[slot, 0] ** 2 + pattern[slot, 1] ** 2
            for partition in range(len(forces)):
                x, y = forces[partition, leaves[slot], 0], forces[partition, leaves[slot], 1]
                radial += pattern[slot, 0] * x + pattern[slot, 1] * y
                tangential += pattern[slot, 0] * y - pattern[slot, 1] * x
                forces[partition, leaves[slot], 0] = forces[partition, leaves[slot], 1] = 0
                forces[0, parents[ring], 0] += x
                forces[0, parents[ring], 1] += y
        for slot in range(offsets[ring], offsets[ring + 1]):
            x, y = pattern[slot, 0] / squared_norm, pattern[slot, 1] / squared_norm
            forces[0, leaves[slot], 0] = radial * x - tangential * y
            forces[0, leaves[slot], 1] = tangential * x + radial * y


@fast_kernel
def project_ring_positions(
    rings: LeafRings, points: Floats, previous_centers: Floats, min_spacing: float
) -> None:
    """Reset leaves to `pattern`, with rotation and scale fitted at `previous_centers`."""
    parents, offsets, leaves, pattern = rings
    for ring in range(len(parents)):
        radial = 1e-9
        tangential = 0.0
        squared_norm = 0.0
        for slot in range(offsets[ring], offsets[ring + 1]):
            x = points[leaves[slot], 0] - previous_centers[ring, 0]
            y = points[leaves[slot], 1] - previous_centers[ring, 1]
            radial += pattern[slot, 0] * x + pattern[slot, 1] * y
            tangential += pattern[slot, 0] * y - pattern[slot, 1] * x
            squared_norm += pattern[slot, 0] ** 2 + pattern[slot, 1] ** 2
        factor = max(1 / squared_norm, min_spacing / np.sqrt(radial**2 + tangential**2))
        for slot in range(offsets[ring], offsets[ring + 1]):
            x, y = factor * pattern[slot, 0], factor * pattern[slot, 1]
            points[leaves[slot], 0] = points[parents[ring], 0] + radial * x - tangential * y
            points[leaves[slot], 1] = points[parents[ring], 1] + tangential * x + radial * y
