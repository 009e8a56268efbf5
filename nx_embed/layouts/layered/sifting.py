"""Sifting for straight edges: each node moves to the cell of its row where it costs least.

Seen from a node's neighbor, another edge or node covers an interval of the node's row. Adding all
intervals to a difference array gives the cost of every cell at once. The unit is one crossing.
"""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.layouts.layered.barycenter import spread_row
from nx_embed.layouts.layered.row_graph import NODE_GAP, RowGraph
from nx_embed.runtime.compilation import fast_kernel, kernel

NOISE_OFFSET_COUNT = 1024
HARD_OVERLAP_COST = 1e7
_OUTER_CLEARANCE_FRACTION = 0.3  # of the cost, for an edge within twice the clearance of a node
_SPACING_COST = 0.1
_CELL_TOLERANCE = 1e-3
_TOUCH_DISTANCE = 0.1  # in cells
_TOP_Y, _BOTTOM_Y, _TOP_X, _BOTTOM_X, _SLOPE = range(5)


class SiftingCosts(NamedTuple):
    """The terms of the cost besides crossings. Lengths are in grid cells.

    Attributes
    ----------
    clearance, clearance_cost : an edge that passes this near a node costs this much.
    spacing : the preferred distance between the nodes of a row.
    attraction : the cost of an edge of weight 1, per squared cell of its extent in x.
    reach : how far beyond its neighbors and its own position a node may move.
    """

    clearance: float
    clearance_cost: float
    spacing: float
    attraction: float
    reach: float


@kernel
def sift_nodes(
    graph: RowGraph,
    costs: SiftingCosts,
    x: Floats,
    order: Ints,
    movable_mask: Bools,
    noise: Floats,
    temperature: float,
    overlap_cost: float,
    ahead_cost: float,
    is_upward: bool,
) -> float:
    """Move each node once, and return the approximate total cost.

    Gumbel `noise` times `temperature` makes each move a Gibbs sample. Below `HARD_OVERLAP_COST`, a
    node may move between two adjacent nodes, which are then pushed apart. `ahead_cost` is the cost
    of a crossing on an edge to a row that the sweep has yet to visit.
    """
    y = graph.y
    indptr = graph.indptr
    indices = graph.indices
    weights = graph.weights
    width = graph.width
    segments = np.empty((5, len(indices) // 2), np.float32)
    bounds = np.empty((2, max(len(indices) // 2, len(x)) + 1), np.float32)
    steps = np.empty(width + 2)
    level_costs = np.empty(width + 2)
    buffer = np.empty(len(x))
    _update_segments(segments, indptr, indices, graph.edge_indices, x, y, indptr[0], len(x))
    row_count = len(graph.row_starts) - 1
    noise_offset = 0
    total_cost = 0.0
    for step in range(row_count):
        row = row_count - 1 - step if is_upward else step
        begin = graph.row_starts[row]
        end = graph.row_starts[row + 1]
        level_end = begin
        for node in range(begin, end):
            if not movable_mask[node]:
                continue
            if node >= level_end:
                level_end = graph.level_ends[node]
                _compute_level_costs(level_costs, graph, costs, segments, x, node, overlap_cost)
            _add_node_costs(level_costs, x[node], costs.spacing, overlap_cost, -1.0)
            left = right = x[node]
            weighted_sum = 1e-9 * x[node]
            total_weight = 1e-9
            for entry in range(indptr[node], indptr[node + 1]):
                left = min(left, x[indices[entry]])
                right = max(right, x[indices[entry]])
                weighted_sum += weights[entry] * x[indices[entry]]
                total_weight += weights[entry]
                segments[_BOTTOM_Y, graph.edge_indices[entry]] = -1.0  # not its own obstacle
            first = int(max(left - costs.reach, 0.0))
            last = int(min(right + costs.reach, width))
            window = float(first), last + 1.0
            for cell in range(np.uint64(first), np.uint64(last + 2)):
                steps[cell] = 0.0
            level_start = graph.level_starts[node]
            for edge in range(graph.edge_starts[level_start], graph.edge_starts[level_end]):
                if segments[_BOTTOM_Y, edge] == y[node]:
                    tail_x = float(segments[_TOP_X, edge])
                    head_x = float(segments[_BOTTOM_X, edge])
                    _add_interval(steps, window, tail_x, head_x, costs.clearance_cost)
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                if y[other] == y[node]:
                    _add_flat_edge_costs(steps, window, graph, costs, segments, x, node, other)
                    continue
                upper = min(node, other)
                lower_start = graph.level_starts[max(node, other)]
                _add_crossing_costs(
                    steps,
                    window,
                    segments,
                    bounds,
                    (graph.scan_starts[upper], graph.edge_starts[lower_start]),
                    (x[other], y[other], y[node]),
                    ahead_cost if (other < node) == is_upward else 1.0,
                )
                if costs.clearance_cost and graph.level_ends[upper] < lower_start:
                    between = graph.level_ends[upper], lower_start
                    _add_clearance_costs(steps, window, costs, x, y, bounds, between, node, other)

            mean = weighted_sum / total_weight
            stiffness = total_weight * costs.attraction
            noise_offset = (5 * noise_offset + 1) % NOISE_OFFSET_COUNT
            cost = best_cost = 0.0
            best_score = np.inf
            best_cell = np.int64(first)
            for cell in range(np.uint64(first), np.uint64(last + 1)):
                cost += steps[cell]
                score = cost + level_costs[cell] + stiffness * (cell - mean) * (cell - mean)
                score -= temperature * noise[np.uint64(noise_offset) + cell]
                if score < best_score:
                    best_score = score
                    best_cost = cost
                    best_cell = np.int64(cell)
            x[node] = best_cell
            # A crossing is counted at four nodes.
            total_cost += best_cost / 4 + level_costs[best_cell] / 2
            for entry in range(indptr[node], indptr[node + 1]):
                offset = x[indices[entry]] - x[node]
                total_cost += costs.attraction * weights[entry] * offset * offset / 2
            _add_node_costs(level_costs, x[node], costs.spacing, overlap_cost, 1.0)
            _update_segments(segments, indptr, indices, graph.edge_indices, x, y, node, node + 1)
        if overlap_cost < HARD_OVERLAP_COST:
            spread_row(x, order, begin, end, width, is_upward, buffer)
            _update_segments(segments, indptr, indices, graph.edge_indices, x, y, begin, end)
    return total_cost


@kernel
def _update_segments(
    segments: Floats,
    indptr: Ints,
    indices: Ints,
    edge_indices: Ints,
    x: Floats,
    y: Floats,
    begin: int,
    end: int,
) -> None:
    """Copy the coordinates of the edges of the nodes `begin`..`end` to `segments`."""
    for node in range(begin, end):
        for entry in range(indptr[node], indptr[node + 1]):
            top = min(node, indices[entry])
            bottom = max(node, indices[entry])
            edge = edge_indices[entry]
            height = y[bottom] - y[top]
            segments[_TOP_Y, edge] = y[top]
            segments[_BOTTOM_Y, edge] = y[bottom]
            segments[_TOP_X, edge] = x[top]
            segments[_BOTTOM_X, edge] = x[bottom]
            segments[_SLOPE, edge] = (x[bottom] - x[top]) / height if height > 1e-9 else 0.0


@fast_kernel
def _add_interval(
    steps: Floats, window: tuple[float, float], a: float, b: float, cost: float
) -> None:
    """Add `cost` to the cells strictly between `a` and `b`, in the difference array `steps`."""
    low = min(max(min(a, b) + 1 + _CELL_TOLERANCE, window[0]), window[1])
    high = min(max(max(a, b) + 1 - _CELL_TOLERANCE, low), window[1])
    steps[np.uint64(np.int64(low))] += cost
    steps[np.uint64(np.int64(high))] -= cost


@fast_kernel
def _add_clearance_intervals(
    steps: Floats, window: tuple[float, float], center: float, margin: float, cost: float
) -> None:
    _add_interval(steps, window, center - margin, center + margin, cost)
    outer_cost = _OUTER_CLEARANCE_FRACTION * cost
    _add_interval(steps, window, center - 2 * margin, center + 2 * margin, outer_cost)


@kernel
def _add_node_costs(
    level_costs: Floats, center: float, spacing: float, overlap_cost: float, sign: float
) -> None:
    """Add or remove the cost of being near a node at `center`."""
    radius = max(spacing, NODE_GAP)
    for cell in range(
        max(int(center - radius), 0), min(int(center + radius) + 1, len(level_costs))
    ):
        distance = abs(cell - center)
        cost = _SPACING_COST * (distance < spacing)
        cost += overlap_cost * ((distance < NODE_GAP) + 3 * (distance < 0.5))
        level_costs[cell] += sign * cost


@kernel
def _compute_level_costs(
    level_costs: Floats,
    graph: RowGraph,
    costs: SiftingCosts,
    segments: Floats,
    x: Floats,
    node: int,
    overlap_cost: float,
) -> None:
    """Compute each cell's cost from the edges that pass the level of `node`, and the near nodes."""
    level_y = graph.y[node]
    window = 0.0, graph.width + 1.0
    for cell in range(len(level_costs)):
        level_costs[cell] = 0.0
    for edge in range(graph.scan_starts[node], graph.edge_starts[graph.level_starts[node]]):
        if segments[_BOTTOM_Y, edge] > level_y:
            slope = segments[_SLOPE, edge]
            center = segments[_TOP_X, edge] + slope * (level_y - segments[_TOP_Y, edge])
            margin = costs.clearance * np.sqrt(1.0 + slope * slope)
            _add_clearance_intervals(level_costs, window, center, margin, costs.clearance_cost)
    for cell in range(1, len(level_costs)):
        level_costs[cell] += level_costs[cell - 1]
    for other in range(graph.near_starts[node], graph.near_ends[node]):
        _add_node_costs(level_costs, x[other], costs.spacing, overlap_cost, 1.0)


@kernel
def _add_flat_edge_costs(
    steps: Floats,
    window: tuple[float, float],
    graph: RowGraph,
    costs: SiftingCosts,
    segments: Floats,
    x: Floats,
    node: int,
    other: int,
) -> None:
    """Add the cost of the nodes and edges on an edge within a level, from `other` to `node`."""
    level_y = graph.y[node]
    for index in range(graph.level_starts[node], graph.level_ends[node]):
        if index != node and index != other:
            limit = window[1] if x[index] > x[other] else -1.0
            _add_interval(steps, window, x[index], limit, costs.clearance_cost)
    for edge in range(graph.scan_starts[node], graph.edge_starts[graph.level_starts[node]]):
        if segments[_BOTTOM_Y, edge] > level_y:
            height = level_y - segments[_TOP_Y, edge]
            center = segments[_TOP_X, edge] + segments[_SLOPE, edge] * height
            _add_interval(steps, window, center, window[1] if center > x[other] else -1.0, 1.0)


@kernel
def _add_crossing_costs(
    steps: Floats,
    window: tuple[float, float],
    segments: Floats,
    bounds: Floats,
    edge_range: tuple[int, int],
    ray: tuple[float, float, float],
    cost: float,
) -> None:
    """Add `cost` for each edge that is crossed. `ray` is (origin x, origin y, the level's y)."""
    origin_x = np.float32(ray[0])
    origin_y = np.float32(ray[1])
    low_y = np.float32(min(ray[1], ray[2]))
    high_y = np.float32(max(ray[1], ray[2]))
    height = np.float32(ray[2] - ray[1])
    epsilon = np.float32(1e-15 * height)
    first = np.float32(window[0])
    last = np.float32(window[1])
    # Touching counts as crossing. Otherwise, drawing edges on top of each other would cost least.
    low_shift = np.float32(ray[0] + 1 - _TOUCH_DISTANCE)
    high_shift = np.float32(ray[0] + 1 + _TOUCH_DISTANCE)
    zero = np.float32(0)
    begin = np.uint64(edge_range[0])
    end = np.uint64(edge_range[1])
    # With unsigned indices, single precision and no branch, this loop is vectorized.
    for edge in range(begin, end):
        top_y = segments[_TOP_Y, edge]
        bottom_y = segments[_BOTTOM_Y, edge]
        upper_y = max(top_y, low_y)
        lower_y = min(bottom_y, high_y)
        upper_x = segments[_TOP_X, edge] - origin_x + segments[_SLOPE, edge] * (upper_y - top_y)
        lower_x = segments[_BOTTOM_X, edge] - origin_x
        lower_x += segments[_SLOPE, edge] * (lower_y - bottom_y)
        a = upper_x * height / (upper_y - origin_y + epsilon)
        b = lower_x * height / (lower_y - origin_y + epsilon)
        is_adjacent = (upper_x == zero) & (upper_y == origin_y)
        is_adjacent |= (lower_x == zero) & (lower_y == origin_y)
        bounds[0, edge] = max(min(a, b) + low_shift, first)
        high = min(max(a, b) + high_shift, last)
        bounds[1, edge] = zero if is_adjacent | (bottom_y <= low_y) else high
    count = np.uint64(0)
    for edge in range(begin, end):
        low = bounds[0, edge]
        high = bounds[1, edge]
        bounds[0, count] = low
        bounds[1, count] = high
        count += np.uint64(low < high)
    for index in range(count):
        steps[np.uint64(np.int64(bounds[0, index]))] += cost
        steps[np.uint64(np.int64(bounds[1, index]))] -= cost


@kernel
def _add_clearance_costs(
    steps: Floats,
    window: tuple[float, float],
    costs: SiftingCosts,
    x: Floats,
    y: Floats,
    bounds: Floats,
    node_range: tuple[int, int],
    node: int,
    other: int,
) -> None:
    """Add the cost of the edge from `other` to `node` passing near the nodes in `node_range`."""
    origin_x = x[other]
    origin_y = y[other]
    height = np.float32(y[node] - origin_y)
    clearance = np.float32(costs.clearance)
    begin = np.uint64(node_range[0])
    end = np.uint64(node_range[1])
    for index in range(begin, end):
        inverse = np.float32(1) / np.float32(y[index] - origin_y)
        slope = np.float32(x[index] - origin_x) * inverse
        bounds[0, index] = np.float32(origin_x) + slope * height
        bounds[1, index] = clearance * np.sqrt(np.float32(1) + slope * slope) * height * inverse
    count = np.uint64(0)
    for index in range(begin, end):
        center = bounds[0, index]
        margin = bounds[1, index]
        bounds[0, count] = center
        bounds[1, count] = margin
        count += np.uint64((center + 2 * margin > window[0]) & (center - 2 * margin < window[1]))
    for index in range(count):
        center = np.float64(bounds[0, index])
        margin = np.float64(bounds[1, index])
        _add_clearance_intervals(steps, window, center, margin, costs.clearance_cost)
