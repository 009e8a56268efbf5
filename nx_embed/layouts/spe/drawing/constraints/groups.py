"""The constraint that confines each group of nodes to its own region."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.inputs.graph import Graph
from nx_embed.inputs.node_keys import is_keyed_by_node, read_node_attribute, read_node_values
from nx_embed.inputs.tables import is_missing
from nx_embed.layouts.spe.drawing.config import GROUPED_CONFIG, GroupConfig, Preset
from nx_embed.layouts.spe.drawing.state import LayoutState, compute_grid_side


def read_groups(graph: Graph, groups: Any) -> Ints | None:
    """Return each node's group label from 0, or -1 for none. None if no node has a group."""
    if groups is None:
        return None
    if is_keyed_by_node(groups):
        values = read_node_values(graph, groups, "groups")
    elif isinstance(groups, Hashable):
        values = read_node_attribute(graph, groups, "groups")
    else:
        raise TypeError(
            "groups must name a node attribute or be a dict from node to group, not a "
            f"{type(groups).__name__}. For sets of nodes, pass "
            "{node: i for i, nodes in enumerate(sets) for node in nodes}."
        )
    label_by_group: dict[Hashable, int] = {}
    labels = np.full(len(graph.nodes), -1)
    for row, (node, value) in enumerate(zip(graph.nodes, values, strict=True)):
        group = frozenset(value) if isinstance(value, set) else value
        if not isinstance(group, Hashable):
            raise TypeError(f"node {node!r} must be in one group, not in {group!r}")
        if not is_missing(group):
            labels[row] = label_by_group.setdefault(group, len(label_by_group))
    return labels if label_by_group else None


class GroupRegions:
    """Keeps each group's nodes in a disc around their centroid, and the discs apart.

    The border between two groups is midway between their centers. Beside a far smaller group, that
    would leave most of the area empty, so there the border moves to the larger disc's boundary.
    """

    def __init__(self, labels: Ints, dim: int, config: GroupConfig) -> None:
        self._members = np.flatnonzero(labels >= 0)
        self._labels = np.unique(labels[self._members], return_inverse=True)[1]
        self._sizes = np.bincount(self._labels)
        self._config = config
        self._max_radius_ratio = config.max_size_ratio ** (1 / min(dim, 2))
        self._outer_radius = np.inf  # of all discs, once they are arranged
        self.radii = (
            config.node_spacing * self._sizes ** (1 / min(dim, 2)) / (2 if dim == 1 else np.pi**0.5)
        )

    def compute_centers(self, points: Floats) -> Floats:
        sums = [np.bincount(self._labels, axis) for axis in points[self._members].T]
        return np.column_stack(sums) / self._sizes[:, None]

    def _find_rival_groups(self, centers: Floats) -> Ints:
        """Return for each group the nearest and the largest groups, which may include itself."""
        from scipy.spatial import KDTree

        count = min(self._config.rival_count, len(centers))
        nearest = KDTree(centers).query(centers, range(1, count + 1))[1]
        largest = np.argsort(-self._sizes, kind="stable")[:count]
        if len(centers) == count:
            return nearest
        return np.column_stack([nearest, np.tile(largest, (len(centers), 1))])

    def _measure_center_distances(self, points: Floats) -> tuple[Floats, Floats]:
        """Return each member's offset to its center, and its distance to the nearest other.

        The second is shifted so that both distances are equal on the border between two groups.
        """
        centers = self.compute_centers(points)
        members = points[self._members]
        center_offsets = centers[self._labels] - members
        radii = self.radii * self._measure_scale(center_offsets)
        ratio = self._max_radius_ratio
        other_distances = np.full(len(members), np.inf)
        for rivals in self._find_rival_groups(centers).T:
            shifts = np.maximum(radii - ratio * radii[rivals], 0)
            shifts -= np.maximum(radii[rivals] - ratio * radii, 0)
            shifts[rivals == np.arange(len(rivals))] = np.inf
            offsets = centers[rivals][self._labels] - members
            distances = np.sqrt(np.vecdot(offsets, offsets)) + shifts[self._labels]
            np.minimum(other_distances, distances, out=other_distances)
        return center_offsets, other_distances

    def _measure_scale(self, center_offsets: Floats) -> float:
        """Return the drawn length of one disc unit. The mean radius in a disc is 2/3."""
        distances = np.sqrt(np.vecdot(center_offsets, center_offsets))
        return float(1.5 * distances.sum() / self.radii[self._labels].sum())

    def estimate_length_unit(self, points: Floats) -> float:
        return self._measure_scale(
            self.compute_centers(points)[self._labels] - points[self._members]
        )

    def compute_purity(self, points: Floats) -> float:
        """Return the fraction of members that are on their own side of every border."""
        center_offsets, other_distances = self._measure_center_distances(points)
        return float((np.linalg.norm(center_offsets, axis=1) < other_distances).mean())

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        center_offsets, other_distances = self._measure_center_distances(points)
        own_distances = np.linalg.norm(center_offsets, axis=1) + 1e-9
        limits = np.clip(
            other_distances / self._config.min_distance_ratio, 0, self.radii[self._labels]
        )
        excess = np.maximum(own_distances - limits, 0)
        disc_shifts = self._compute_disc_shifts(self.compute_centers(points))
        force = np.zeros_like(points)
        force[self._members] = center_offsets * (excess / own_distances)[:, None]
        force[self._members] += disc_shifts[self._labels]
        stiffness = np.zeros(len(points))
        stiffness[self._members] = (excess > 0) | disc_shifts.any(axis=1)[self._labels]
        return self._config.stiffness * force, self._config.stiffness * stiffness

    def _compute_disc_shifts(self, centers: Floats) -> Floats:
        """Return the displacement of each disc that takes it out of the far larger discs.

        It also takes it back inside the outer radius, since all other nodes repel a small group.
        """
        rivals = self._find_rival_groups(centers)
        radii = self.radii[:, None]
        offsets = centers[:, None] - centers[rivals]
        distances = np.linalg.norm(offsets, axis=2) + 1e-9
        overlaps = self._compute_min_distances(self.radii[rivals], radii) - distances
        overlaps *= (overlaps > 0) & (self.radii[rivals] > self._max_radius_ratio * radii)
        counts = np.maximum(np.count_nonzero(overlaps, axis=1), 1)
        shifts = (offsets * (overlaps / distances)[..., None]).sum(axis=1) / counts[:, None]
        norms = np.linalg.norm(centers, axis=1, keepdims=True) + 1e-9
        return shifts - centers / norms * np.maximum(norms + radii - self._outer_radius, 0)

    def separate_groups(self, points: Floats) -> Floats:
        """Shrink and separate groups in place until nodes are nearest their own center."""
        from scipy.spatial import KDTree

        for _ in range(self._config.separation_steps):
            center_offsets, other_distances = self._measure_center_distances(points)
            own_distances = np.linalg.norm(center_offsets, axis=1)
            outlier_mask = own_distances * self._config.min_distance_ratio**0.5 > other_distances
            if not outlier_mask.any():
                break
            centers = self.compute_centers(points)
            outlier_counts = np.bincount(self._labels, outlier_mask)
            center_distances, nearest = (
                result[:, 1] for result in KDTree(centers).query(centers, 2)
            )
            step_sizes = np.bincount(self._labels, outlier_mask * own_distances) / np.maximum(
                outlier_counts, 1
            )
            separation_steps = (centers - centers[nearest]) * (
                step_sizes / (center_distances + 1e-300)
            )[:, None]
            points[self._members] += (
                self._config.shrink_rate
                * (center_offsets + separation_steps[self._labels])
                * (outlier_counts > 0)[self._labels, None]
            )
        return points

    def relocate_outliers(self, points: Floats, rng: np.random.Generator) -> Floats:
        """Move nodes that are nearer another center to random points near their own."""
        center_offsets, other_distances = self._measure_center_distances(points)
        outlier_mask = np.linalg.norm(center_offsets, axis=1) > other_distances
        points = points.copy()
        median_distance = np.median(np.linalg.norm(center_offsets, axis=1))
        noise_scale = median_distance / self._config.relocation_noise_divisor
        points[self._members[outlier_mask]] += rng.normal(center_offsets[outlier_mask], noise_scale)
        return points

    def arrange_groups(self, points: Floats, rng: np.random.Generator) -> Floats:
        """Scale each group to its disc, and move the discs until they do not overlap."""
        centers = self.compute_centers(points)
        offsets = points[self._members] - centers[self._labels]
        offsets += self._config.jitter * rng.standard_normal(offsets.shape)
        rms_radii = np.sqrt(np.bincount(self._labels, np.vecdot(offsets, offsets)) / self._sizes)
        offsets *= (self._config.initial_rms_fraction * self.radii / rms_radii)[self._labels, None]
        centers = self._separate_discs(
            centers + 2 * self._config.jitter * rng.standard_normal(centers.shape)
        )
        points = points.copy()
        points[self._members] = centers[self._labels] + offsets
        points -= points.mean(axis=0)
        extents = np.linalg.norm(self.compute_centers(points), axis=1) + self.radii
        if len(self._members) == len(points):
            self._outer_radius = float(extents.max())
        return points

    def _compute_min_distances(self, larger_radii: Floats, smaller_radii: Floats) -> Floats:
        """Return the center distance at which the border between two discs is outside of both."""
        gap_radii = np.minimum(larger_radii, self._max_radius_ratio * smaller_radii)
        gaps = (2 * self._config.center_separation - 1) * gap_radii
        return larger_radii + gaps + self._config.node_spacing * np.sqrt(gap_radii / larger_radii)

    def _separate_discs(self, centers: Floats) -> Floats:
        """Return compact, separated disc centers, by repulsion under decaying gravity."""
        from scipy.spatial import KDTree

        config = self._config
        radii = self.radii
        disc_count = len(centers)
        min_distances = self._compute_min_distances(radii, radii)
        rms_radius = np.sqrt(centers.var(axis=0).sum()) or 1.0
        centers = (
            (centers - centers.mean(axis=0))
            / rms_radius
            * config.initial_compression
            * min_distances.mean()
            * compute_grid_side(disc_count, centers.shape[1])
        )
        for gravity in np.geomspace(*config.gravity, config.separation_steps):
            centers *= 1 - gravity
            neighbor_lists = KDTree(centers).query_ball_point(centers, min_distances)
            sources = np.repeat(
                np.arange(disc_count), [len(neighbors) for neighbors in neighbor_lists]
            )
            pairs = Edges.from_pairs(
                disc_count, sources, np.concatenate(neighbor_lists), np.zeros(len(sources))
            )
            smaller_radii, larger_radii = np.sort([radii[pairs.u], radii[pairs.v]], axis=0)
            targets = self._compute_min_distances(larger_radii, smaller_radii)
            repulsions = np.maximum(targets / (pairs.compute_lengths(centers) + 1e-9) - 1, 0)
            # The smaller disc of a pair moves more.
            u_fractions = radii[pairs.v] / (radii[pairs.u] + radii[pairs.v])
            contact_counts = pairs.sum_per_node(1.0 * (repulsions > 0), 1.0 * (repulsions > 0))
            for axis in centers.T:
                displacements = repulsions * (axis[pairs.u] - axis[pairs.v])
                shifts = pairs.sum_per_node(
                    u_fractions * displacements, (u_fractions - 1) * displacements
                )
                axis += config.separation_rate * shifts / np.sqrt(np.maximum(contact_counts, 2))
        return centers


def add_group_constraint(state: LayoutState, labels: Ints) -> tuple[LayoutState, GroupRegions]:
    """Return the state with down-weighted inter-group edges and a region constraint."""
    config = GROUPED_CONFIG
    if state.config.preset is Preset.MESH:  # keep the springs that prevent tears
        config = config._replace(
            tsne=config.tsne._replace(
                spring_weight=state.config.tsne.spring_weight,
                final_width=state.config.tsne.final_width,
            ),
            soft_recall=config.soft_recall._replace(
                spring_weight=state.config.soft_recall.spring_weight
            ),
        )
    adjacency = state.adjacency
    source_labels = labels[adjacency.sources]
    target_labels = labels[adjacency.indices]
    inter_group_mask = (source_labels != target_labels) & (
        np.minimum(source_labels, target_labels) >= 0
    )
    affinities = adjacency.affinities * np.where(
        inter_group_mask, config.groups.inter_group_weight, 1
    ).astype(np.float32)
    twins = np.unique(state.twins * np.int64(len(labels) + 1) + labels, return_inverse=True)[1]
    adjacency = adjacency._replace(affinities=affinities)
    regions = GroupRegions(labels, state.dim, config.groups)
    # A leaf in a different group than its parent cannot be part of the parent's leaf ring.
    external_only_mask = (
        np.bincount(adjacency.sources[inter_group_mask], minlength=len(labels)) == adjacency.degrees
    )
    twins = np.where(external_only_mask, len(labels) + np.arange(len(labels)), twins).astype(
        np.int32
    )
    return replace(state, config=config, adjacency=adjacency, twins=twins).add_constraint(
        regions
    ), regions
