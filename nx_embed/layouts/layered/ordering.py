"""Orders and spaces the nodes of each row, for few crossings of straight edges.

There are no dummy nodes: crossings and clearances are computed from the coordinates. Barycenter
sweeps give several initial orders, and sifting anneals the best of them.
"""

from typing import NamedTuple

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.layered.barycenter import order_by_spanning_tree, run_barycenter_sweeps
from nx_embed.layouts.layered.crossings import count_crossings
from nx_embed.layouts.layered.row_graph import (
    NODE_GAP,
    RowGraph,
    build_row_graph,
    find_row_starts,
    sort_nodes,
)
from nx_embed.layouts.layered.sifting import (
    HARD_OVERLAP_COST,
    NOISE_OFFSET_COUNT,
    SiftingCosts,
    sift_nodes,
)
from nx_embed.runtime.progress import track_progress


class OrderingConfig(NamedTuple):
    """Costs are in crossings. The mean spacing is the width over √n. Work is in crossing tests."""

    width_per_row_node: float = 1.35  # in node gaps, for the largest row
    min_width: float = 2.0  # in node gaps, times √n
    clearance: float = 0.14  # of the mean spacing
    max_clearance: float = 0.45  # of the node gap, so that an edge fits between adjacent nodes
    clearance_cost: float = 1.0
    spacing: float = 0.7  # of the mean spacing
    max_spacing: float = 3.0  # in node gaps
    attraction: float = 2.0  # the cost of an edge whose extent in x is √(width × mean spacing)
    reach: float = 3.0  # in spacings
    overlap_cost: float = 0.7
    barycenter_sweep_count: int = 24
    barycenter_ahead_weights: tuple[float, float] = 0.01, 0.4
    # In a small graph each crossing is visible, so it gets many more sweeps.
    node_counts: tuple[int, ...] = 60, 150, 500
    sweep_counts: tuple[int, ...] = 240, 90, 4
    sweeps_per_run: int = 30
    sweeps_per_start: int = 4
    min_start_count: int = 2
    temperatures: tuple[float, float] = 1.4, 0.12
    ahead_cost: float = 0.3
    ahead_fraction: float = 0.3  # of a run, in which `ahead_cost` applies
    clearance_start: float = 0.5  # the fraction of a run that ignores clearance, for speed
    hard_fraction: float = 0.1  # of a run, in which nodes move only to free cells
    min_sweep_count: int = 4
    work_budget: float = 3e8  # only `min_sweep_count` may exceed it
    max_work: float = 5e9


CONFIG = OrderingConfig()
_NODE_WORK = 4  # a clearance test, in crossing tests


def order_rows(
    edges: Edges,
    levels: Floats,
    row_height: float,
    aspect_ratio: float,
    total_node_count: int,
    rng: np.random.Generator,
) -> Floats:
    """Return x, in node gaps, for a connected graph whose nodes have y = `levels`.

    Nodes within `row_height` in y share a row. `aspect_ratio` is the drawing's extent in y over its
    extent in x. `total_node_count` includes the other components, and sets the effort.
    """
    n = edges.n
    nodes, edges = sort_nodes(edges, levels)
    y = levels[nodes]
    max_row_size = np.diff(find_row_starts(y, row_height)).max()
    width = int(NODE_GAP * max(CONFIG.width_per_row_node * max_row_size, CONFIG.min_width * n**0.5))
    y_factor = width * aspect_ratio / (float(np.ptp(y)) or np.inf)
    graph = build_row_graph(edges, (y - y[0]) * y_factor, row_height * y_factor, width)
    movable_mask = np.ones(n, dtype=bool)
    sweep_count = _choose_sweep_count(graph, movable_mask, total_node_count)
    start_count = max(sweep_count // CONFIG.sweeps_per_start, CONFIG.min_start_count)
    starts = [_compute_start(graph, rng) for _ in range(start_count if sweep_count else 1)]
    best_x = starts[0][0]
    if sweep_count:
        starts.sort(key=lambda start: count_crossings(edges, np.column_stack([start[0], graph.y])))
        run_count = max(sweep_count // CONFIG.sweeps_per_run, 1)
        costs = _compute_costs(width, n)
        runs = [(x, order, sweep_count // run_count) for x, order in starts[:run_count]]
        if sweep_count > CONFIG.min_sweep_count:
            # Annealing would make the regular barycenter drawing of a grid irregular.
            runs.append((starts[0][0].copy(), starts[0][1].copy(), 1))
        run_costs = [
            _anneal_order(graph, costs, x, order, movable_mask, count, rng)
            for x, order, count in runs
        ]
        best_x = runs[np.argmin(run_costs)][0]
    result = np.empty(n)
    result[nodes] = best_x / NODE_GAP
    return result


def insert_nodes(
    edges: Edges, points: Floats, movable_mask: Bools, row_height: float, rng: np.random.Generator
) -> Floats:
    """Return x with the movable nodes at free positions. All lengths are in node gaps."""
    nodes, edges = sort_nodes(edges, points[:, 1])
    x, y = NODE_GAP * np.ascontiguousarray(points[nodes].T)
    movable_mask = movable_mask[nodes]
    row_starts = find_row_starts(y, NODE_GAP * row_height)
    # The margins have a free cell for each new node of a row, even if the row is full.
    margin = NODE_GAP * (np.add.reduceat(movable_mask, row_starts[:-1], dtype=int).max() + 2)
    origin = x[~movable_mask].min() - margin
    width = int(x[~movable_mask].max() - origin) + int(margin)
    x = np.clip(x - origin, 0, width)
    graph = build_row_graph(edges, y, NODE_GAP * row_height, width)
    sweep_count = _choose_sweep_count(graph, movable_mask, edges.n)
    if not sweep_count:  # ignore crossings
        graph = graph._replace(edge_starts=np.zeros_like(graph.edge_starts))
    costs = _compute_costs(width, edges.n)._replace(reach=float(width))
    sweep_count = min(max(sweep_count, 1), CONFIG.sweeps_per_run)
    _anneal_order(graph, costs, x, np.arange(edges.n), movable_mask, sweep_count, rng)
    result = np.empty(edges.n)
    result[nodes] = (x + origin) / NODE_GAP
    return result


def _choose_sweep_count(graph: RowGraph, movable_mask: Bools, total_node_count: int) -> int:
    """Return the number of sifting sweeps, which is 0 if even one would take too long."""
    nodes = np.repeat(np.arange(len(graph.y)), np.diff(graph.indptr))
    upper = np.minimum(nodes, graph.indices)
    lower = np.maximum(nodes, graph.indices)
    scan_lengths = graph.edge_starts[graph.level_starts[lower]] - graph.scan_starts[upper]
    is_flat = graph.y[upper] == graph.y[lower]
    node_counts = np.where(
        is_flat, graph.level_ends[upper] - graph.level_starts[upper], lower - upper
    )
    work = (scan_lengths.clip(min=0) + _NODE_WORK * node_counts).sum(where=movable_mask[nodes])
    levels = np.unique(graph.level_starts[movable_mask])
    level_counts = (graph.edge_starts[levels] - graph.scan_starts[levels]).clip(min=0)
    level_counts += graph.near_ends[levels] - graph.near_starts[levels] + graph.width // 4
    work += 2 * _NODE_WORK * level_counts.sum() + np.count_nonzero(movable_mask) * graph.width
    log_count = np.interp(
        np.log(total_node_count), np.log(CONFIG.node_counts), np.log(CONFIG.sweep_counts)
    )
    affordable_count = max(CONFIG.work_budget / work, CONFIG.min_sweep_count)
    return int(min(round(np.exp(log_count)), affordable_count, CONFIG.max_work / work))


def _compute_costs(width: int, n: int) -> SiftingCosts:
    mean_spacing = width / n**0.5
    # Whole gaps leave a cell midway between two nodes.
    spacing = NODE_GAP * min(CONFIG.spacing * mean_spacing // NODE_GAP, CONFIG.max_spacing)
    return SiftingCosts(
        clearance=min(CONFIG.clearance * mean_spacing, CONFIG.max_clearance * NODE_GAP),
        clearance_cost=CONFIG.clearance_cost,
        spacing=spacing,
        attraction=CONFIG.attraction / (mean_spacing * width),
        reach=CONFIG.reach * (spacing + NODE_GAP),
    )


def _compute_start(graph: RowGraph, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """Return x, and the nodes sorted by row and x."""
    n = len(graph.y)
    x = np.empty(n)
    order = np.arange(n)
    root, parity = divmod(int(rng.integers(2 * n)), 2)
    order_by_spanning_tree(graph, root, rng.random(n), x)
    ahead_weights = np.linspace(*CONFIG.barycenter_ahead_weights, CONFIG.barycenter_sweep_count)
    run_barycenter_sweeps(graph, x, order, ahead_weights, parity)
    return x, order


def _anneal_order(
    graph: RowGraph,
    costs: SiftingCosts,
    x: Floats,
    order: Ints,
    movable_mask: Bools,
    sweep_count: int,
    rng: np.random.Generator,
) -> float:
    """Improve `x` in place, and return its cost. Nodes are pushed aside only if all may move."""
    first, last = CONFIG.temperatures
    # A short run has no time to recover from a high temperature.
    first_temperature = first * min(sweep_count / CONFIG.sweeps_per_run, 1) ** 1.5
    greedy_start = sweep_count - 1 - int(CONFIG.hard_fraction * sweep_count)
    hard_start = greedy_start if movable_mask.all() else 0
    noise = rng.gumbel(size=graph.width + 2 * NOISE_OFFSET_COUNT)
    offsets = rng.integers(NOISE_OFFSET_COUNT, size=sweep_count).tolist()
    early_costs = costs._replace(clearance_cost=0.0)
    cost = 0.0
    for sweep in track_progress(range(sweep_count), "reducing crossings"):
        temperature = first_temperature * (last / first) ** (sweep / sweep_count)
        cost = sift_nodes(
            graph,
            costs if sweep >= int(CONFIG.clearance_start * sweep_count) else early_costs,
            x,
            order,
            movable_mask,
            noise[offsets[sweep] :],
            temperature if sweep < greedy_start else 0.0,
            CONFIG.overlap_cost if sweep < hard_start else HARD_OVERLAP_COST,
            CONFIG.ahead_cost if sweep < int(CONFIG.ahead_fraction * sweep_count) else 1.0,
            sweep % 2 == 1,
        )
    return cost
