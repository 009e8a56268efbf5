"""Crossing-free multilevel tree layout, expanded from the root outward.

At each level, small subtrees are collapsed into discs that reserve their area. A subtree is
expanded within the clearance of its root, and after that no node may cross an edge.
"""

import heapq
from cmath import rect
from math import pi

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.refinement.arc_table import ArcTable
from nx_embed.layouts.spe.drawing.refinement.optimizer import (
    ClearanceTerms,
    Parameterization,
    build_schedule,
    optimize_positions,
)
from nx_embed.layouts.spe.drawing.spatial.geometry import compute_segment_distances
from nx_embed.layouts.spe.drawing.spatial.proximity import (
    build_local_pair_terms,
    find_edge_node_pairs,
)
from nx_embed.linalg.geometry import ComplexPoints
from nx_embed.runtime.progress import track_progress

_CONFIG = DEFAULT_CONFIG.tree


class _RootedTree:
    """A tree rooted at its centroid, with the nodes renumbered in expansion order."""

    def __init__(self, edges: Edges) -> None:
        n = edges.n
        root = 0
        for _ in range(2):
            order, parents = breadth_first_order(edges.to_sparse(), root)
            subtree_sizes = [1] * n
            heights = [1] * n
            parent_list = parents.tolist()
            for node in order[:0:-1].tolist():
                subtree_sizes[parent_list[node]] += subtree_sizes[node]
                heights[parent_list[node]] = max(heights[parent_list[node]], heights[node] + 1)
            root = order[np.flatnonzero(2 * np.array(subtree_sizes)[order] > n)[-1]]
        parents[root], arc_table = root, ArcTable(edges)
        is_leaf = (edges.degrees == 1) & (np.arange(n) != root)
        leaf_counts = np.bincount(parents[is_leaf], minlength=n)
        # A deep subtree needs more area than its node count implies, so it is expanded earlier.
        priorities = np.maximum(subtree_sizes, np.square(heights) // _CONFIG.height_divisor)
        # Expand a hub's subtrees together: later ones would be trapped between the hub's edges.
        priorities = np.where(
            is_leaf,
            priorities,
            np.maximum(priorities, edges.degrees[parents] // _CONFIG.degree_divisor),
        )
        priorities[is_leaf & (leaf_counts[parents] > _CONFIG.max_ring_leaves)] = 0
        self.rows = rows = order[np.argsort(-priorities[order], kind="stable")]
        self.parents = np.argsort(rows)[parents[rows]]
        self.priorities = priorities[rows]
        self.subtree_sizes = np.array(subtree_sizes)[rows]
        self.is_leaf = is_leaf[rows]
        arcs = arc_table.find_arcs(np.arange(n), parents)[rows]
        self.weights = arc_table.weights[arcs]
        self.length_factors = arc_table.lengths[arcs] / arc_table.lengths.min()
        # The radius, in marker radii, of a ring with one slot for each of a hub's edges.
        self.ring_radii = np.where(
            (leaf_counts > 0) & (leaf_counts <= _CONFIG.max_ring_leaves),
            _CONFIG.ring_slot * edges.degrees / pi,
            0,
        )[rows]

    def compute_marker_radius(self, width: float) -> float:
        """Return the node radius in a drawing of this `width`. Large trees get smaller markers."""
        n = len(self.rows)
        min_fraction, extra_fraction, node_count = _CONFIG.marker_area
        area_fraction = min_fraction + extra_fraction / (1 + (n / node_count) ** 2)
        return float(width * np.sqrt(area_fraction / pi / n))

    def compute_level_geometry(
        self, active_count: int, marker_radius: float
    ) -> tuple[Floats, Floats]:
        """Return the exclusion radius and parent edge length of the first `active_count` nodes."""
        parents = self.parents[:active_count]
        is_leaf = self.is_leaf[:active_count]
        ring_radii = self.ring_radii[:active_count]
        collapsed_sizes = np.bincount(
            self.parents[active_count:], self.subtree_sizes[active_count:], active_count
        )[:active_count]
        # A leaf's nearest node is its hub only if other nodes are twice as far from the hub.
        spiral_leaf_counts = np.bincount(self.parents, self.priorities == 0, len(self.rows))
        exclusion_radii = np.maximum(
            _CONFIG.ring_exclusion * (ring_radii - _CONFIG.ring_exclusion_offset),
            _CONFIG.spiral_exclusion * np.sqrt(spiral_leaf_counts[:active_count]),
        )
        radii = np.maximum(
            marker_radius + np.sqrt(collapsed_sizes), marker_radius * exclusion_radii
        )
        leaf_edge_lengths = (
            marker_radius * np.maximum(ring_radii, _CONFIG.leaf_length) * (ring_radii > 0)
        )
        lengths = np.where(
            is_leaf,
            leaf_edge_lengths[parents],
            np.maximum(_CONFIG.min_edge_length, leaf_edge_lengths + leaf_edge_lengths[parents]),
        )
        # The subtrees of one hub need a circumference that fits their total width.
        widths = np.where(
            is_leaf,
            0,
            np.maximum(
                radii,
                marker_radius + _CONFIG.subtree_width * np.sqrt(self.subtree_sizes[:active_count]),
            ),
        )
        widths[0] = 0
        half_circumferences = (
            np.bincount(parents, widths)[parents],
            np.bincount(parents, ~is_leaf)[parents] * widths,
        )
        min_lengths = np.maximum(radii + radii[parents], np.minimum(*half_circumferences) / pi)
        min_lengths[is_leaf] = 2 * marker_radius
        return radii, np.maximum(lengths * self.length_factors[:active_count], min_lengths)


def compute_tree_layout(edges: Edges) -> ComplexPoints:
    """Return positions for a tree such that no two edges cross."""
    tree = _RootedTree(edges)
    n = edges.n
    points = np.zeros(1, complex)
    clearances = np.full(1, np.inf)
    marker_radius = _CONFIG.initial_marker_radius
    if edges.degrees.max() <= 2:  # a path needs no optimization
        return _expand_subtrees(tree, points, clearances, tree.length_factors)[
            np.argsort(tree.rows)
        ]
    radii = tree.compute_level_geometry(1, marker_radius)[0]
    level_count = (
        int(np.log(n / _CONFIG.coarsest_node_count) / np.log(_CONFIG.coarsening_factor))
        if n > _CONFIG.max_single_level_nodes
        else 0
    )
    for level in track_progress(range(level_count, -1, -1), "expanding subtrees"):
        active_count = int((tree.priorities >= _CONFIG.coarsening_factor**level).sum())
        if active_count > len(points):
            radii, lengths = tree.compute_level_geometry(active_count, marker_radius)
            points = _optimize_level(
                tree, _expand_subtrees(tree, points, clearances, lengths), lengths, radii
            )
            clearances = _compute_clearances(tree, points, _CONFIG.max_clearance * radii)
            width = max(np.ptp(points.real), np.ptp(points.imag)) + 2 * np.median(radii)
            marker_radius = min(
                tree.compute_marker_radius(float(width)), _CONFIG.min_edge_length / 2
            )
    leaf_positions = _place_spiral_leaves(
        tree,
        points,
        np.minimum(_CONFIG.spiral_clearance * clearances, _CONFIG.spiral_radius * radii),
    )
    return np.append(points, leaf_positions)[np.argsort(tree.rows)]


def _expand_subtrees(
    tree: _RootedTree, placed_points: ComplexPoints, clearances: Floats, lengths: Floats
) -> ComplexPoints:
    """Add nodes by the equal-angle algorithm: each subtree stays in its own wedge."""
    placed_count = len(placed_points)
    active_count = len(lengths)
    parents = tree.parents.tolist()
    weights = np.sqrt(tree.subtree_sizes).tolist()
    edge_lengths = lengths.tolist()
    children: dict[int, list[int]] = {}
    for node in range(placed_count, active_count):
        children.setdefault(parents[node], []).append(node)
    occupied_angles: list[list[float]] = [[] for _ in placed_points]
    for node, angle in enumerate(
        np.angle(placed_points[1:] - placed_points[parents[1:placed_count]]).tolist(), 1
    ):
        occupied_angles[parents[node]].append(angle % (2 * pi))
        occupied_angles[node].append((angle + pi) % (2 * pi))
    offsets = [0j] * active_count
    subtree_roots = list(range(active_count))
    wedges = [(0.0, 0.0)] * active_count
    for parent in sorted(children):
        if parent >= placed_count:
            sectors = [(*wedges[parent], children[parent], 0.0)]
        elif not occupied_angles[parent]:
            sectors = [(0.0, 2 * pi, children[parent], 0.0)]
        else:
            sectors = _assign_angular_gaps(
                sorted(occupied_angles[parent]), children[parent], weights
            )
        for start_angle, width, nodes, margin in sectors:
            angle_per_weight = width / (sum(weights[node] for node in nodes) + 2 * margin)
            start_angle += margin * angle_per_weight
            for node in nodes[1::2][::-1] + nodes[::2]:  # the largest in the middle
                wedge = angle_per_weight * weights[node]
                center_angle = start_angle + wedge / 2
                start_angle = start_angle + wedge
                wedges[node] = center_angle - min(wedge, pi) / 2, min(wedge, pi)
                offsets[node] = offsets[parent] + rect(edge_lengths[node], center_angle)
                subtree_roots[node] = subtree_roots[parent]
    offset_array = np.array(offsets)
    root_indices = np.array(subtree_roots)
    extents = np.full(placed_count, 1e-300)
    np.maximum.at(extents, root_indices, np.abs(offset_array))
    return (
        placed_points[root_indices]
        + offset_array
        * (np.minimum(_CONFIG.safe_fraction * clearances, extents) / extents)[root_indices]
    )


def _assign_angular_gaps(
    angles: list[float], nodes: list[int], weights: list[float]
) -> list[tuple[float, float, list[int], float]]:
    """Distribute `nodes` over the gaps between `angles`, as (start, width, nodes, margin)."""
    widths = [b - a for a, b in zip(angles, [*angles[1:], angles[0] + 2 * pi], strict=True)]
    margin = weights[nodes[0]] / 2
    heap = [(4 * margin / width, gap) for gap, width in enumerate(widths) if width > 0]
    heapq.heapify(heap)
    nodes_by_gap: dict[int, list[int]] = {}
    for node in nodes:
        load, gap = heap[0]
        nodes_by_gap.setdefault(gap, []).append(node)
        heapq.heapreplace(heap, (load + weights[node] / widths[gap], gap))
    return [
        (angles[gap], widths[gap], gap_nodes, margin) for gap, gap_nodes in nodes_by_gap.items()
    ]


def _optimize_level(
    tree: _RootedTree, points: ComplexPoints, lengths: Floats, radii: Floats
) -> ComplexPoints:
    """Optimize the positions of the expanded nodes without introducing a crossing."""
    n = len(points)
    is_final_level = len(points) == np.count_nonzero(tree.priorities)
    edges = Edges.from_pairs(n, np.arange(n), tree.parents[:n], tree.weights[:n])
    arc_table = ArcTable(edges, DEFAULT_CONFIG.max_exact_leaves[1] if is_final_level else 1)
    child = np.maximum(arc_table.tails, arc_table.heads)
    hub = np.where(tree.is_leaf, tree.parents, -1)
    stiffness = (
        np.where(tree.is_leaf[child], _CONFIG.leaf_stiffness, _CONFIG.edge_stiffness)
        / lengths[child] ** 2
    )
    median_radius = np.median(radii)
    marker_radius = float(radii.min())
    step_scales = np.sqrt(np.maximum(radii, median_radius) * median_radius) + _CONFIG.min_step_scale
    schedule = build_schedule(
        *(_CONFIG.final_schedule if is_final_level else _CONFIG.coarse_schedule)
    )
    is_spiral_hub = is_final_level & np.isin(np.arange(n), tree.parents[n:])
    is_highly_branched = np.mean(arc_table.degrees == 2) < _CONFIG.max_chain_fraction
    for first_step in range(0, len(schedule), _CONFIG.steps_per_epoch):
        if is_final_level and is_highly_branched and first_step < len(schedule) / 2:
            points = _compress_major_axis(tree, points, marker_radius)
        epoch = schedule[first_step : first_step + _CONFIG.steps_per_epoch]
        max_displacements = _CONFIG.max_epoch_steps * epoch[0, 0] * step_scales
        rank_radii = arc_table.build_rank_radii(points)
        search_radii = (
            np.clip(
                _CONFIG.search_radius_factor * rank_radii.outer_radii,
                _CONFIG.search_radius_range[0] * radii,
                _CONFIG.search_radius_range[1] * radii + _CONFIG.search_margin,
            )
            + max_displacements
        )
        pairs = build_local_pair_terms(
            arc_table, points, search_radii, lengths[child], stiffness, radii
        )
        rows = np.repeat(np.arange(n), np.diff(pairs.indptr))
        pairs.min_distances[(hub[rows] == pairs.others) | (hub[pairs.others] == rows)] = (
            2 * marker_radius
        )
        is_sibling = (hub[rows] == hub[pairs.others]) & (hub[rows] >= 0) & (pairs.ranks >= 0)
        pairs.min_distances[is_sibling] = _CONFIG.leaf_separation * lengths[rows[is_sibling]]
        # offsets the recall term's attraction
        pairs.min_distances[is_spiral_hub[pairs.others]] *= _CONFIG.spiral_hub_separation
        # Include every node-edge pair that could meet within `max_displacements`.
        edge_displacements = np.maximum(
            max_displacements[arc_table.u], max_displacements[arc_table.v]
        )
        edge_indices, nodes = find_edge_node_pairs(
            points,
            arc_table.u,
            arc_table.v,
            np.maximum(max_displacements, radii),
            edge_displacements,
        )
        clearance_terms = ClearanceTerms(
            nodes, arc_table.u[edge_indices], arc_table.v[edge_indices], radii
        )
        points = optimize_positions(
            pairs,
            rank_radii,
            clearance_terms,
            Parameterization.create_unconstrained(points, step_scales, max_displacements),
            epoch,
            prevent_crossings=True,
        )
    return points


def _compress_major_axis(
    tree: _RootedTree, points: ComplexPoints, marker_radius: float
) -> ComplexPoints:
    """Compress a drawing slightly too long for its markers. A linear map adds no crossing."""
    points = points - points.mean()
    points *= np.exp(-0.5j * np.angle(points @ points))
    scale_factor = marker_radius / (
        _CONFIG.compression_target * tree.compute_marker_radius(np.ptp(points.real))
    )
    return (
        points.real
        * (
            max(scale_factor, _CONFIG.compression_step)
            if _CONFIG.min_compression < scale_factor < 1
            else 1
        )
        + 1j * points.imag
    )


def _compute_clearances(tree: _RootedTree, points: ComplexPoints, max_clearances: Floats) -> Floats:
    """Return each node's distance to the nearest other node or non-incident edge.

    The result is capped by `max_clearances`, which is overwritten.
    """
    tails = np.arange(1, len(points))
    heads = tree.parents[1 : len(points)]
    edge_indices, nodes = find_edge_node_pairs(
        points, tails, heads, max_clearances, np.zeros(len(tails))
    )
    np.minimum.at(
        max_clearances,
        nodes,
        compute_segment_distances(
            points[nodes], points[tails[edge_indices]], points[heads[edge_indices]]
        ),
    )
    for endpoints in tails, heads:
        np.minimum.at(max_clearances, endpoints, np.abs(points[tails] - points[heads]))
    return max_clearances


def _place_spiral_leaves(
    tree: _RootedTree, points: ComplexPoints, clearances: Floats
) -> ComplexPoints:
    """Place the leaves of large hubs on Fermat spirals, with the highest weight innermost."""
    hubs: Ints = tree.parents[len(points) :]
    order = np.lexsort((-tree.weights[len(points) :], hubs))
    spiral_indices = np.empty(len(hubs))
    spiral_indices[order] = np.arange(len(hubs)) - np.searchsorted(hubs[order], hubs[order])
    counts = np.bincount(hubs)[hubs]
    centers = np.unique(hubs)
    hub_distances = np.abs(points[centers, None] - points[centers]) + np.diag(
        np.full(len(centers), np.inf)
    )
    clearances[centers] = np.minimum(
        clearances[centers], _CONFIG.safe_fraction * hub_distances.min(axis=1, initial=np.inf)
    )
    offset = _CONFIG.spiral_offset
    radii = clearances[hubs] * np.sqrt((spiral_indices + offset) / (counts + offset - 1))
    return points[hubs] + radii * np.exp(1j * pi * (3 - 5**0.5) * spiral_indices)
