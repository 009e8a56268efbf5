"""Places new nodes in an existing layered layout. x runs along a layer, and y across the layers."""

from dataclasses import replace

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.arcs import Arcs
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.layered.coordinates import compute_coordinates
from nx_embed.layouts.layered.network_simplex import minimize_arc_lengths
from nx_embed.layouts.layered.ordering import insert_nodes
from nx_embed.layouts.layered.ranking import count_hops, find_component_minima, orient_arcs

_MAX_GAPS_PER_NODE = 4  # bounds the grid's width
_SNAP_TOLERANCE = 1e-6  # of the layer step


def estimate_layer_step(y: Floats) -> float:
    """Return the median distance between consecutive layers of the known nodes, or 1."""
    steps = np.diff(np.unique(y[~np.isnan(y)]))
    return float(np.median(steps)) if len(steps) else 1.0


def interpolate_levels(y: Floats, levels: Floats) -> Floats:
    """Fill the NaN entries of `y` from each node's layer value, on the scale of the known nodes."""
    from scipy.interpolate import make_interp_spline

    known_mask = ~np.isnan(y)
    known_levels, rows = np.unique(levels[known_mask], return_index=True)
    known_y = y[known_mask][rows]
    if len(rows) == 1:
        return np.where(known_mask, y, known_y + (levels - known_levels) / (np.ptp(levels) or 1.0))
    estimate = make_interp_spline(known_levels, known_y, k=1)(levels)
    return _snap_to_known_layers(y, estimate)


def choose_sides(edges: Edges, y: Floats) -> Floats:
    """Fill the NaN entries of `y` with the layer opposite to the nearest known node's."""
    top = np.nanmin(y)
    bottom = max(np.nanmax(y), top + estimate_layer_step(y))
    # A component with no known node starts in the top layer.
    first_nodes = find_component_minima(edges, np.isnan(y))
    top_hops = count_hops(
        edges, np.r_[np.flatnonzero(y == top), first_nodes[np.isnan(y[first_nodes])]]
    )
    bottom_hops = count_hops(edges, np.flatnonzero(y > top)) if (y > top).any() else top_hops + 1
    is_bottom = np.minimum(top_hops, bottom_hops) % 2 == (top_hops <= bottom_hops)
    return np.where(np.isnan(y), np.where(is_bottom, bottom, top), y)


def choose_levels(edges: Edges, arcs: Arcs, y: Floats, rng: np.random.Generator) -> Floats:
    """Fill the NaN entries of `y`, so that arcs point forward wherever the known nodes allow.

    An undirected edge points away from the known nodes.
    """
    new_mask = np.isnan(y)
    step = estimate_layer_step(y)
    tails = arcs.tails
    heads = arcs.heads
    if not arcs.directed:
        hops = count_hops(edges, np.flatnonzero(~new_mask))
        tails, heads = np.where(hops[tails] <= hops[heads], [tails, heads], [heads, tails])
        arcs = _select_arcs(replace(arcs, tails=tails, heads=heads), hops[tails] < hops[heads])
    inner_mask = new_mask[arcs.tails] & new_mask[arcs.heads]
    tails = arcs.tails.copy()
    heads = arcs.heads.copy()
    ranks: Ints = np.zeros(edges.n, dtype=np.int64)
    if inner_mask.any():
        inner_arcs = _select_arcs(arcs, inner_mask)
        tails[inner_mask], heads[inner_mask] = orient_arcs(inner_arcs, rng)
        ranks = minimize_arc_lengths(
            edges.n, tails[inner_mask], heads[inner_mask], inner_arcs.values
        )

    # For each new node: the first known layer among its descendants, the number of new nodes on the
    # way there, and the last layer that leaves a whole step for each of them.
    limits = np.where(new_mask, np.inf, y)
    latest = limits.copy()
    depths = np.zeros(edges.n)
    for tail, head in _sort_arcs(tails, heads, new_mask[tails], -ranks[tails]):
        limits[tail] = min(limits[tail], limits[head])
        latest[tail] = min(latest[tail], latest[head] - step)
        depths[tail] = max(depths[tail], depths[head] + 1 if limits[head] < np.inf else 0)
    estimate = np.where(latest < np.inf, latest, np.nanmin(y))
    lower_bounds = np.full(edges.n, -np.inf)
    for tail, head in _sort_arcs(tails, heads, new_mask[heads], ranks[heads]):
        lower_bounds[head] = max(lower_bounds[head], estimate[tail])
        max_step = (limits[head] - lower_bounds[head]) / (depths[head] + 1)
        is_feasible = max_step > _SNAP_TOLERANCE * step
        estimate[head] = lower_bounds[head] + (min(step, max_step) if is_feasible else step)
    return _snap_to_known_layers(y, estimate)


def _select_arcs(arcs: Arcs, mask: Bools) -> Arcs:
    return replace(arcs, tails=arcs.tails[mask], heads=arcs.heads[mask], values=arcs.values[mask])


def _sort_arcs(tails: Ints, heads: Ints, mask: Bools, keys: Ints) -> list[list[int]]:
    order = np.flatnonzero(mask)[np.argsort(keys[mask], kind="stable")]
    return np.column_stack([tails[order], heads[order]]).tolist()


def _snap_to_known_layers(y: Floats, estimate: Floats) -> Floats:
    """Fill the NaN entries of `y` from `estimate`, removing its rounding errors."""
    known = np.unique(y[~np.isnan(y)])
    nearest = known[np.searchsorted((known[:-1] + known[1:]) / 2, estimate)]
    is_close = np.abs(nearest - estimate) < 1e-3 * _SNAP_TOLERANCE * estimate_layer_step(y)
    return np.where(np.isnan(y), np.where(is_close, nearest, estimate), y)


def choose_offsets(edges: Edges, x: Floats, y: Floats, rng: np.random.Generator) -> Floats:
    """Fill the NaN entries of `x`. Components with no known node are appended after the others."""
    new_mask = np.isnan(x)
    gap = _estimate_node_gap(x[~new_mask], y[~new_mask])
    hops = count_hops(edges, np.flatnonzero(~new_mask))
    x = x.copy()
    attached_mask = hops < np.inf
    if (new_mask & attached_mask).any():
        x[new_mask] = np.nanmean(x)
        points = np.column_stack([x, y])[attached_mask] / gap
        subgraph = _select_nodes(edges, attached_mask)
        estimate = gap * insert_nodes(subgraph, points, new_mask[attached_mask], 0.99, rng)
        x[attached_mask] = np.where(new_mask[attached_mask], estimate, x[attached_mask])
    if not attached_mask.all():
        levels = y[~attached_mask]
        offsets, _ = compute_coordinates(
            _select_nodes(edges, ~attached_mask), levels, rng, is_vertical=False, keeps_levels=True
        )
        offsets = (offsets - offsets.min()) / _estimate_node_gap(offsets, levels)
        x[~attached_mask] = x[attached_mask].max() + gap * (1 + offsets)
    return x


def _select_nodes(edges: Edges, mask: Bools) -> Edges:
    """Return the subgraph of `mask`, which is a union of components."""
    indices = np.cumsum(mask, dtype=np.int32) - 1
    subset = edges.select_subset(mask[edges.u])
    return Edges(int(mask.sum()), indices[subset.u], indices[subset.v], subset.values)


def _estimate_node_gap(x: Floats, y: Floats) -> float:
    """Return the least distance within a layer, at most half the spacing of an even grid."""
    order = np.lexsort([x, y])
    gaps = np.diff(x[order])[np.diff(y[order]) == 0]
    gap = gaps.min(initial=0.5 * (max(np.ptp(x), np.ptp(y)) or 1.0) / len(x) ** 0.5)
    return float(max(gap, np.ptp(x) / (_MAX_GAPS_PER_NODE * len(x))) or 1.0)
