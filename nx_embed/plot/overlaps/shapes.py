"""Markers and labels as rounded boxes, measured in points, and the overlaps among them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from nx_embed.arrays import Floats, Ints

_LATERAL_FORCE_FACTOR = 0.3


class Contacts(NamedTuple):
    """Node pairs, and the rounded box around one node that must not contain the other's center."""

    u: Ints
    v: Ints
    half_sizes: Floats
    radii: Floats

    def find_overlaps(
        self, points: Floats, shape_scale: float, gap: float
    ) -> tuple[Ints, Floats, Floats]:
        """Return the pairs that overlap at `shape_scale`, their depths, and contact normals."""
        offsets = points.take(self.u, axis=0) - points.take(self.v, axis=0)
        axis_gaps = np.abs(offsets) - shape_scale * self.half_sizes
        contact_radii = shape_scale * (self.radii + gap)
        candidates = np.flatnonzero(np.maximum(axis_gaps[:, 0], axis_gaps[:, 1]) < contact_radii)
        axis_gaps, normals = axis_gaps[candidates], np.maximum(axis_gaps[candidates], 0)
        distances = np.hypot(*normals.T)
        inside_mask = distances == 0
        depths = contact_radii[candidates] - np.where(
            inside_mask, np.maximum(*axis_gaps.T), distances
        )
        normals[inside_mask, axis_gaps[inside_mask].argmax(axis=1)] = distances[inside_mask] = 1
        # Vertically stacked labels also get a lateral force, or they would stall in columns.
        normals[:, 0] += _LATERAL_FORCE_FACTOR * (axis_gaps[:, 0] < 0) * distances
        directions = np.copysign(normals / distances[:, None], offsets[candidates])
        return candidates[depths > 0], depths[depths > 0], directions[depths > 0]


@dataclass(frozen=True, eq=False)
class Shapes:
    """Each node's marker radius, and half the width and height of the label centered on it."""

    radii: Floats
    label_half_sizes: Floats

    @cached_property
    def half_sizes(self) -> Floats:
        """Half the width and height of the bounding box of marker and label."""
        return np.maximum(self.label_half_sizes, self.radii[:, None])

    @cached_property
    def mean_half_size(self) -> Floats:
        return self.half_sizes.mean(axis=0)

    @cached_property
    def min_total_area(self) -> float:
        return float(
            np.maximum(np.pi * self.radii**2, 4 * self.label_half_sizes.prod(axis=1)).sum()
        )

    def compute_density(self, points: Floats, shape_scale: float) -> float:
        """Return the mean number of other nodes that a shape of the mean size would overlap."""
        tree = KDTree(points / self.mean_half_size)
        return tree.count_neighbors(tree, 2 * shape_scale, p=np.inf) / len(points) - 1

    def find_contacts(self, points: Floats, shape_scale: float, margin: float) -> Contacts:
        """Return the marker and label pairs that could overlap if moved `margin` points closer."""
        scaled = points / self.mean_half_size
        relative_sizes = (self.half_sizes / self.mean_half_size).max(axis=1)
        tree = KDTree(scaled)
        size_buckets = np.ceil(np.log2(np.maximum(relative_sizes, 0.5)))
        pair_blocks = []
        # Search from the larger shape of a pair, so that one large shape does not slow all queries.
        for bucket in np.unique(size_buckets):
            rows = np.flatnonzero(size_buckets == bucket)
            search_radius = shape_scale * (
                2 * relative_sizes[rows].max() + margin / self.mean_half_size.min()
            )
            pairs = KDTree(scaled[rows]).sparse_distance_matrix(
                tree, search_radius, p=np.inf, output_type="ndarray"
            )
            u, v = rows[pairs["i"]], pairs["j"]
            unique_mask = (size_buckets[v] < bucket) | ((size_buckets[v] == bucket) & (u < v))
            pair_blocks.append(np.stack([u[unique_mask], v[unique_mask]]))
        u, v = np.concatenate(pair_blocks, axis=1)
        max_offsets = shape_scale * (self.half_sizes[u] + self.half_sizes[v] + margin)
        close_mask = (np.abs(points[u] - points[v]) < max_offsets).all(axis=1)
        u, v = u[close_mask], v[close_mask]
        # A marker is a zero-size box with a radius, and a label is a box with zero radius.
        primitives = [
            (0 * self.label_half_sizes, self.radii),
            (self.label_half_sizes, 0 * self.radii),
        ]
        contact_blocks = []
        for boxes, radii in primitives:
            for other_boxes, other_radii in primitives:
                nonempty_mask = (boxes[u, 0] + radii[u] > 0) & (
                    other_boxes[v, 0] + other_radii[v] > 0
                )
                a, b = u[nonempty_mask], v[nonempty_mask]
                contact_blocks.append((a, b, boxes[a] + other_boxes[b], radii[a] + other_radii[b]))
        return Contacts(*map(np.concatenate, zip(*contact_blocks, strict=True)))

    def is_overlap_free(self, points: Floats) -> bool:
        return not len(self.find_contacts(points, 1, 0).find_overlaps(points, 1, 0)[0])
