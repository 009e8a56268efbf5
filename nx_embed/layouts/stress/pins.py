"""Scales edge lengths to the coordinate units of the pinned nodes."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from nx_embed.arrays import Bools, Floats
from nx_embed.driver import Component
from nx_embed.driver.components import split_components
from nx_embed.driver.out_of_sample import interpolate_harmonic
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.stress import WEIGHTINGS, minimize_stress
from nx_embed.paths import compute_path_lengths
from nx_embed.result import Report

_SOURCE_COUNT = 48
_MIN_EXPLAINED_VARIANCE = 0.9  # fraction of the variance of a fixed axis
_MIN_KNOWN_NODES = 12
_MAX_SCALE_MISMATCH = 1.5  # ratio of two scale estimates beyond what layout distortion explains


def scale_lengths_to_pins(
    edges: Edges, initial_positions: Floats, fixed_mask: Bools, weighting: str, geodesic: bool
) -> tuple[Edges, bool]:
    """Return `edges` with lengths scaled to the pins, and whether the scale factor is local.

    Normally one factor applies to all components. If none fits, as for geographic pins in dense,
    distant clusters, each edge is scaled by the factor of the nearby pins.
    """
    pinned_mask = np.all(fixed_mask, axis=1)
    known_mask = ~np.isnan(initial_positions[:, 0])
    if (fixed_mask.any(axis=1) != pinned_mask).any():
        return _scale_lengths_to_fixed_axes(
            edges, np.where(fixed_mask, initial_positions, np.nan)
        ), False
    length_unit = _estimate_length_unit(edges, initial_positions, pinned_mask, weighting, geodesic)
    if (known_mask != pinned_mask).any() and (
        known_unit := _estimate_length_unit(
            edges, initial_positions, known_mask, weighting, geodesic
        )
    ):
        # All known positions give a better estimate than the pins, unless their scale differs.
        length_unit = (
            known_unit
            if length_unit is None or 1 / 3 < known_unit / length_unit < 3
            else length_unit
        )
    if length_unit is None:
        return edges, False
    local_lengths = _compute_local_lengths(edges, initial_positions, pinned_mask, length_unit)
    return edges.with_values(
        edges.values * length_unit if local_lengths is None else local_lengths
    ), local_lengths is not None


def solve_with_local_scale(edges: Edges, component: Component) -> tuple[Floats, Report]:
    """Initialize by geodesic stress, then refine on edges only: distant pins contradict paths."""
    geodesic_result = minimize_stress(
        edges,
        component.dim,
        component.rng,
        initial_positions=component.initial_positions,
        fixed_mask=component.fixed_mask,
    )
    if not component.pinned_mask.any():
        return geodesic_result
    return minimize_stress(
        edges,
        component.dim,
        component.rng,
        geodesic=False,
        initial_positions=geodesic_result[0],
        fixed_mask=component.fixed_mask,
    )


def _sample_pair_distances(
    edges: Edges, initial_positions: Floats, known_mask: Bools
) -> tuple[Floats, Floats]:
    """Return path lengths and Euclidean distances for sampled connected pairs in `known_mask`."""
    from scipy.spatial.distance import cdist

    labels = edges.component_labels
    rng = np.random.default_rng(0)
    sources = rng.permutation(
        np.flatnonzero(known_mask & (np.bincount(labels, known_mask)[labels] > 1))
    )
    path_lengths = compute_path_lengths(edges, sources[:_SOURCE_COUNT])[:, known_mask]
    reachable = (path_lengths > 0) & (path_lengths < np.inf)
    path_lengths = path_lengths[reachable]
    distances = cdist(initial_positions[sources[:_SOURCE_COUNT]], initial_positions[known_mask])[
        reachable
    ]
    # The distance ratio is unreliable for near duplicates.
    non_negligible = (
        path_lengths >= 0.01 * np.median(path_lengths)
        if len(path_lengths)
        else reachable[reachable]
    )
    return path_lengths[non_negligible], distances[non_negligible]


def _estimate_length_unit(
    edges: Edges, initial_positions: Floats, known_mask: Bools, weighting: str, geodesic: bool
) -> float | None:
    """Return the length scale factor that minimizes the stress among the nodes in `known_mask`."""
    known_edges = edges.select_subset(
        known_mask[edges.u] & known_mask[edges.v] & (edges.values > 0)
    )
    if known_mask.sum() < _MIN_KNOWN_NODES if geodesic else not len(known_edges):
        return _estimate_unit_from_layout(edges, initial_positions, known_mask, weighting, geodesic)
    path_lengths, distances = (
        _sample_pair_distances(edges, initial_positions, known_mask)
        if geodesic
        else (known_edges.values, known_edges.compute_lengths(initial_positions))
    )
    if not distances.any():
        return None
    maxima = distances.max(), path_lengths.max()
    distances = distances / maxima[0]
    path_lengths = path_lengths / maxima[1]
    weighted_distances = distances / path_lengths ** WEIGHTINGS[weighting]
    return float(
        (weighted_distances @ distances)
        / (weighted_distances @ path_lengths)
        * maxima[0]
        / maxima[1]
    )


def _estimate_unit_from_layout(
    edges: Edges, initial_positions: Floats, known_mask: Bools, weighting: str, geodesic: bool
) -> float | None:
    """Estimate the scale factor from an unconstrained layout, since a few paths may be biased."""
    rng = np.random.default_rng(0)
    target_variance = 0.0
    layout_variance = 0.0
    for rows, component_edges in split_components(edges):
        if (
            len(known_positions := initial_positions[rows[known_mask[rows]]]) > 1
            and np.ptp(known_positions, axis=0).any()
        ):
            free_positions = minimize_stress(
                component_edges,
                initial_positions.shape[1],
                rng,
                weighting=weighting,
                geodesic=geodesic,
            )[0]
            target_variance += len(known_positions) * float(known_positions.var(axis=0).sum())
            layout_variance += len(known_positions) * float(
                free_positions[known_mask[rows]].var(axis=0).sum()
            )
    return float(np.sqrt(target_variance / layout_variance)) if layout_variance else None


def _compute_local_lengths(
    edges: Edges, initial_positions: Floats, pinned_mask: Bools, length_unit: float
) -> Floats | None:
    """Return lengths scaled to the local pin spacing, or None if that agrees with `length_unit`."""
    pin_distances, _, nearest_pin = dijkstra(
        edges.to_sparse(),
        indices=np.flatnonzero(pinned_mask),
        min_only=True,
        return_predecessors=True,
    )
    # Two pins are adjacent if an edge joins their Voronoi cells.
    boundary_edges = edges.select_subset(nearest_pin[edges.u] != nearest_pin[edges.v])
    path_lengths = (
        pin_distances[boundary_edges.u] + boundary_edges.values + pin_distances[boundary_edges.v]
    )
    pin_edges = Edges.from_pairs(
        edges.n, nearest_pin[boundary_edges.u], nearest_pin[boundary_edges.v], path_lengths
    )
    pin_edges = pin_edges.select_subset(
        (pin_edges.values > 0) & (pin_edges.compute_lengths(initial_positions) > 0)
    )
    if len(pin_edges) < 4:
        return None
    log_ratios = np.log(pin_edges.compute_lengths(initial_positions) / pin_edges.values)
    median_log_ratio = float(np.median(log_ratios))
    sampling_error = 4 * np.median(np.abs(log_ratios - median_log_ratio)) / np.sqrt(len(log_ratios))
    if abs(median_log_ratio - np.log(length_unit)) < np.log(_MAX_SCALE_MISMATCH) + sampling_error:
        return None
    # robust to inter-cluster edges
    node_log_ratios = _compute_node_medians(pin_edges, log_ratios, log_ratios)[:, None]
    labels = edges.component_labels
    has_pin_edge = pin_edges.degrees > 0
    node_log_ratios[~np.isin(labels, labels[has_pin_edge])] = median_log_ratio
    local_units = np.exp(
        interpolate_harmonic(edges, node_log_ratios)[:, 0]
        if np.isnan(node_log_ratios).any()
        else node_log_ratios[:, 0]
    )
    lengths = edges.values * np.sqrt(local_units[edges.u] * local_units[edges.v])
    # An inter-cluster edge must cover the pin separation minus the paths to those pins.
    pin_positions = np.where(
        nearest_pin[:, None] >= 0, initial_positions[nearest_pin.clip(0)], np.nan
    )
    for _ in range(3):  # median filter: a boundary node's nearest pin may be in another cluster
        pin_positions = np.where(
            pinned_mask[:, None],
            initial_positions,
            np.column_stack(
                [_compute_node_medians(edges, x[edges.v], x[edges.u]) for x in pin_positions.T]
            ),
        )
    pin_separations = edges.compute_lengths(pin_positions)
    radii = np.nan_to_num(pin_distances, posinf=0.0) * local_units
    lengths = np.fmax(lengths, pin_separations - radii[edges.u] - radii[edges.v])
    return np.where(
        pinned_mask[edges.u] & pinned_mask[edges.v] & (pin_separations > 0),
        pin_separations,
        lengths,
    )


def _compute_node_medians(edges: Edges, u_values: Floats, v_values: Floats) -> Floats:
    """Return each node's lower median over its incident edges' values, or NaN if it is isolated."""
    endpoints = np.append(edges.u, edges.v)
    values = np.append(u_values, v_values)
    counts = edges.degrees
    median_indices = np.cumsum(counts) - counts // 2 - 1
    return np.where(counts > 0, values[np.lexsort((values, endpoints))][median_indices], np.nan)


def _scale_lengths_to_fixed_axes(edges: Edges, initial_positions: Floats) -> Edges:
    """Scale the lengths for nodes that are fixed on some axes only.

    An edge whose extent on those axes far exceeds its length is lengthened. Otherwise its term
    would dominate the stress and align its endpoints on the free axes.
    """
    unit_estimates = [0.0]
    squared_extents = np.zeros(len(edges))
    for axis in initial_positions.T[~np.isnan(initial_positions).all(axis=0)]:
        extents = np.nan_to_num(edges.compute_lengths(axis[:, None]))
        squared_extents += extents**2
        unit_estimates.append(
            _estimate_unit_by_regression(edges, axis, initial_positions.shape[1])
            or _estimate_unit_by_quantile(edges, axis, extents)
        )
    lengths = edges.values * (max(unit_estimates) or 1.0)
    extents = np.sqrt(squared_extents)
    return edges.with_values(np.where(extents > _MAX_SCALE_MISMATCH * lengths, extents, lengths))


def _estimate_unit_by_regression(edges: Edges, axis: Floats, dim: int) -> float | None:
    """Return the scale factor if `axis` is nearly linear in an unconstrained layout, else None."""
    for rows, component_edges in split_components(edges)[:1]:
        known_mask = ~np.isnan(axis[rows])
        if known_mask.sum() >= _MIN_KNOWN_NODES and np.ptp(
            fixed_coordinates := axis[rows[known_mask]]
        ):
            free_positions = minimize_stress(component_edges, dim, np.random.default_rng(0))[0][
                known_mask
            ]
            slopes = np.linalg.lstsq(
                free_positions - free_positions.mean(axis=0),
                fixed_coordinates - fixed_coordinates.mean(),
                rcond=0.05,
            )[0]
            if (free_positions @ slopes).var() > _MIN_EXPLAINED_VARIANCE * fixed_coordinates.var():
                return float(np.linalg.norm(slopes))
    return None


def _estimate_unit_by_quantile(edges: Edges, axis: Floats, extents: Floats) -> float:
    """Return the scale factor that fits the pairs most nearly parallel to the fixed `axis`."""
    path_lengths, distances = _sample_pair_distances(edges, axis[:, None], ~np.isnan(axis))
    valid_mask = (extents > 0) & (edges.values > 0)
    median_ratio = (
        np.median(extents[valid_mask] / edges.values[valid_mask]) if valid_mask.any() else 0.0
    )
    return float(
        max(median_ratio, np.quantile(distances / path_lengths, 0.95) if len(path_lengths) else 0.0)
    )
