"""Greedy placement of text boxes among markers and lines, in order of importance."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.plot.render.view import View

# Right, above, left, below, and then the intermediate directions, in order of preference.
_ANGLES = np.pi / 8 * np.array([0, 4, 8, 12, 2, 6, 14, 10, 1, 3, 5, 7, 9, 11, 13, 15])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(9)
_LABEL_PADDING = np.array([2.0, 0.5])
_LEADER_LENGTHS = 9, 18, 30  # for a label that does not fit next to its node
_LEADER_SAMPLE_FRACTIONS = np.linspace(0.3, 1, 6)[:, None, None]  # tested for overlap with labels
# Indices of an edge's samples, from its midpoint outward.
_EDGE_SAMPLE_INDICES = np.array([12, 11, 13, 10, 14, 9, 15, 8, 16, 7, 17, 6, 18, 5, 19])
_CELL_SIZE = 2  # of the grid that counts the lines under a box
_MAX_PAIR_COUNT = 100_000  # of labels and nearby markers; past it, each label checks fewer markers


class Placement(NamedTuple):
    """Each label's center, and whether it is free of overlaps or needs a leader line."""

    centers: Floats
    free_mask: Bools
    leader_mask: Bools


class LabelPlacer:
    """Places boxes that cover no obstacle and no earlier box, and few of `background_points`.

    An obstacle is a circle, given by `obstacle_centers` and `obstacle_radii`.
    """

    def __init__(
        self,
        view: View,
        obstacle_centers: Floats,
        obstacle_radii: Floats,
        background_points: Floats,
    ) -> None:
        self._low = view.low
        self._high = view.high
        self._obstacle_tree = KDTree(obstacle_centers)
        self._obstacle_radii = obstacle_radii
        self._boxes = np.zeros((0, 4))  # center and half size of everything placed so far
        self._bin_counts = np.ceil((view.high - view.low) / _CELL_SIZE).clip(1, 1000).astype(int)
        bounds = list(zip(view.low, view.high, strict=True))
        counts = np.histogramdd(background_points, self._bin_counts, bounds)[0]
        self._summed_counts = np.pad(counts.cumsum(axis=0).cumsum(axis=1), (1, 0))

    def place_beside_obstacles(
        self, indices: Ints, half_sizes: Floats, *, has_leaders: bool, forced: bool
    ) -> Placement:
        """Place a box beside each of the obstacles `indices`."""
        anchors = self._obstacle_tree.data[indices]
        lengths = np.repeat((0, *_LEADER_LENGTHS) if has_leaders else 0, len(_DIRECTIONS))
        directions = np.resize(_DIRECTIONS, (len(lengths), 2))
        gaps = self._obstacle_radii[indices, None] + 1.5 + lengths
        candidates = anchors[:, None] + directions * gaps[..., None]
        candidates += np.clip(2 * directions, -1, 1) ** 3 * half_sizes[:, None]
        clearances = self._measure_clearances(anchors, candidates, half_sizes, indices)
        # A label that is nearly as close to another marker would be ambiguous.
        violations = (clearances < np.where(lengths, 4, 2.5)[:, None]).sum(axis=2)
        costs = lengths + np.maximum(6 - clearances, 0).sum(axis=2) + np.arange(len(lengths)) / 16
        leader_anchors = anchors if has_leaders else None
        return self._select_placements(
            candidates, half_sizes, violations, costs, leader_anchors, forced=forced
        )

    def place_on_edges(self, samples: Floats, half_sizes: Floats, loop_mask: Bools) -> Placement:
        """Place a box on each polyline of `samples`, or else beside it. Loops prefer beside."""
        points = samples[:, _EDGE_SAMPLE_INDICES]
        tangents = samples[:, _EDGE_SAMPLE_INDICES + 1] - samples[:, _EDGE_SAMPLE_INDICES - 1]
        normals = tangents[..., ::-1] * [-1, 1] / (np.hypot(*tangents.T).T[..., None] + 1e-9)
        offsets = normals * ((abs(normals) * half_sizes[:, None]).sum(axis=2, keepdims=True) + 2.5)
        candidates = np.concatenate([points, points + offsets, points - offsets], axis=1)
        clearances = self._measure_clearances(points[:, 0], candidates, half_sizes, None)
        side_costs = np.where(loop_mask[:, None], [20, 0, 40], [0, 9, 9])
        costs = (side_costs[..., None] + 0.4 * np.arange(points.shape[1])).reshape(len(points), -1)
        costs += np.maximum(4 - clearances, 0).sum(axis=2)
        return self._select_placements(
            candidates, half_sizes, (clearances < 1).sum(axis=2), costs, None
        )

    def _measure_clearances(
        self, anchors: Floats, candidates: Floats, half_sizes: Floats, own_indices: Ints | None
    ) -> Floats:
        """Return the gap from each candidate box to the obstacles near its anchor."""
        tree = self._obstacle_tree
        if not tree.n:
            return np.zeros((*candidates.shape[:2], 0))
        reaches = np.hypot(*(abs(candidates - anchors[:, None]).max(axis=1) + half_sizes).T)
        reaches += self._obstacle_radii.max() + 4
        count = tree.query_ball_point(anchors, reaches, return_length=True).max()
        count = int(np.clip(count, 1, max(_MAX_PAIR_COUNT // len(anchors) // 4, 6)))
        nearby = tree.query(anchors, range(1, count + 1))[1]
        x, y = (
            abs(candidates[..., axis, None] - tree.data[nearby, axis][:, None])
            - half_sizes[:, axis, None, None]
            for axis in range(2)
        )
        radii = self._obstacle_radii[nearby]
        if own_indices is not None:
            radii[nearby == own_indices[:, None]] = -np.inf
        return np.sqrt(x.clip(min=0) ** 2 + y.clip(min=0) ** 2) - radii[:, None]

    def _count_covered_points(self, lows: Floats, highs: Floats) -> Floats:
        cells = (np.stack([lows, highs]) - self._low) / (self._high - self._low) * self._bin_counts
        (x0, x1), (y0, y1) = np.moveaxis(cells.round().clip(0, self._bin_counts).astype(int), -1, 0)
        table = self._summed_counts
        return table[x1, y1] - table[x0, y1] - table[x1, y0] + table[x0, y0]

    def _select_placements(
        self,
        candidates: Floats,
        half_sizes: Floats,
        violations: Ints,
        costs: Floats,
        leader_anchors: Floats | None,
        *,
        forced: bool = False,
    ) -> Placement:
        """Choose for each label in turn the candidate with fewest violations, then least cost."""
        lows = candidates - half_sizes[:, None]
        highs = candidates + half_sizes[:, None]
        violations = violations + 2 * ((lows < self._low) | (highs > self._high)).any(axis=2)
        covered_counts = self._count_covered_points(lows, highs)
        costs = costs + 8 * np.sqrt(
            covered_counts / (covered_counts.max(axis=1, keepdims=True) + 3)
        )
        costs /= costs.max() + 1  # below 1, so that a cost never outweighs a violation
        region_centers = (lows.min(axis=1) + highs.max(axis=1)) / 2
        region_sizes = highs.max(axis=1) - region_centers + _LABEL_PADDING
        count = len(self._boxes)
        boxes = np.vstack([self._boxes, np.zeros((7 * len(candidates), 4))]).T.copy()
        choices = np.zeros(len(candidates), int)
        free_mask = np.zeros(len(candidates), bool)
        for index, centers in enumerate(candidates):
            if not forced and violations[index].all():
                continue
            nearby = boxes[:, :count]
            nearby = nearby[:, _find_overlaps(region_centers[index], region_sizes[index], nearby)]
            overlaps = _find_overlaps(centers, half_sizes[index] + _LABEL_PADDING, nearby)
            totals = violations[index] + 3 * overlaps.sum(axis=1)
            if leader_anchors is not None:
                anchor = leader_anchors[index]
                ends = np.clip(anchor, lows[index], highs[index])
                leader_samples = anchor + _LEADER_SAMPLE_FRACTIONS * (ends - anchor)
                crossings = _find_overlaps(leader_samples, np.zeros(2), nearby).sum(axis=(0, 2))
                totals[len(_DIRECTIONS) :] += crossings[len(_DIRECTIONS) :]
            choice = choices[index] = (totals + costs[index]).argmin()
            free_mask[index] = not totals[choice]
            if free_mask[index] or forced:
                boxes[:, count] = *centers[choice], *half_sizes[index]
                count += 1
                if leader_anchors is not None and choice >= len(_DIRECTIONS):
                    boxes[:2, count : count + len(leader_samples)] = leader_samples[:, choice].T
                    count += len(leader_samples)
        self._boxes = boxes[:, :count].T
        leader_mask = (choices >= len(_DIRECTIONS)) & (leader_anchors is not None)
        return Placement(candidates[np.arange(len(choices)), choices], free_mask, leader_mask)


def _find_overlaps(centers: Floats, half_size: Floats, boxes: Floats) -> Bools:
    """Return which columns of `boxes` intersect the box of `half_size` at each of `centers`."""
    x_mask = abs(centers[..., :1] - boxes[0]) < half_size[0] + boxes[2]
    return x_mask & (abs(centers[..., 1:] - boxes[1]) < half_size[1] + boxes[3])
