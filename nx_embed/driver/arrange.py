"""Combines the solutions of the components into one layout."""

from dataclasses import replace

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.driver.coincident import separate_coincident
from nx_embed.driver.method import Solution
from nx_embed.driver.packing import pack_along_free_axes, pack_components
from nx_embed.inputs.edges import Edges


def separate_solution(
    edges: Edges, solution: Solution, *, preserves_lengths: bool = False
) -> Solution:
    """Separate coincident nodes, except those joined by zero-length edges."""
    if not solution.max_displacement:
        return solution
    resolution = solution.resolution
    if preserves_lengths:  # nodes over 1e-3 of the shortest edge apart are distinct at any width
        resolution = min(
            resolution, 1e-3 * float(edges.values.min(where=edges.values > 0, initial=np.inf))
        )
    points = separate_coincident(
        edges, solution.coordinates, solution.max_displacement, resolution=resolution
    )
    if points is solution.coordinates or solution.neighbor_radii is None:
        return replace(solution, coordinates=points)
    max_shift = np.linalg.norm(points - solution.coordinates, axis=1).max()
    return replace(
        solution, coordinates=points, neighbor_radii=solution.neighbor_radii + 2 * max_shift
    )


def arrange_components(
    edges: Edges,
    points: Floats,
    solutions: list[tuple[Ints, Solution]],
    fixed_mask: Bools,
    *,
    resize: bool,
) -> tuple[Floats, Floats]:
    """Return the per-node scale factors and shifts that pack the components.

    They are packed around those with fixed nodes, or else around the largest. With `resize`, each
    is scaled so that its mean edge length is about that of the largest.
    """
    n = len(points)
    labels = np.arange(n) + len(solutions)  # isolated nodes come last
    radii = np.zeros(n)
    for label, (rows, solution) in enumerate(solutions):
        labels[rows] = label
        if solution.neighbor_radii is not None:
            radii[rows] = solution.neighbor_radii
    anchored_mask = np.isin(labels, labels[fixed_mask.any(axis=1)])
    scale_factors = np.ones(n)
    shifts = np.zeros(points.shape)
    if (fixed_mask.any(axis=1) != fixed_mask.all(axis=1)).any():
        edge_lengths = edges.compute_lengths(points)[anchored_mask[edges.u]]
        gap = float(np.median(edge_lengths[edge_lengths > 0])) if edge_lengths.any() else 1.0
        shifts[anchored_mask] = pack_along_free_axes(
            points[anchored_mask], labels[anchored_mask], fixed_mask[anchored_mask], gap
        )
        points = points + shifts
    labels[anchored_mask] = -1
    unique_labels, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return scale_factors, shifts
    order = np.argsort(labels, kind="stable")
    starts = np.cumsum(sizes) - sizes
    extents = np.maximum.reduceat(points[order], starts) - np.minimum.reduceat(
        points[order], starts
    )
    length_units = _estimate_length_units(edges, points, labels, extents, sizes)
    for index, label in enumerate(unique_labels.tolist()):
        if 0 <= label < len(solutions) and (length_unit := solutions[label][1].length_unit):
            length_units[index] = length_unit
    spacings = np.where(
        length_units > 0, extents.max(axis=1) / np.maximum(np.sqrt(sizes) - 1, 0.5), 0
    )
    reference_index = int(np.argmax(length_units > 0))
    has_shared_threshold = any(solution.length_unit for _, solution in solutions)
    gap = (
        min(
            1.2 * length_units[reference_index],
            np.inf if has_shared_threshold else 0.8 * spacings[reference_index],
        )
        or 1.0
    )
    if resize or has_shared_threshold:
        scale_factors = np.divide(
            length_units[reference_index],
            length_units,
            out=np.ones(len(length_units)),
            where=length_units > 0,
        )[labels]
        points = points * scale_factors[:, None]
        radii = radii * scale_factors
    return scale_factors, shifts + pack_components(points[order], starts, radii[order], gap)[labels]


def _estimate_length_units(
    edges: Edges, points: Floats, labels: Ints, extents: Floats, sizes: Ints
) -> Floats:
    """Return each component's mean edge length, clipped so that area scales with node count."""
    edge_labels = labels[edges.u]
    component_count = len(sizes)
    total_lengths = np.bincount(
        edge_labels, edges.compute_lengths(points), minlength=component_count
    )
    mean_lengths = total_lengths / np.maximum(
        np.bincount(edge_labels, minlength=component_count), 1
    )
    if points.shape[1] == 1:
        return mean_lengths
    sorted_extents = np.sort(extents, axis=1)
    min_lengths = 0.5 * np.sqrt(sorted_extents[:, -1]) * np.sqrt(sorted_extents[:, -2] / sizes)
    max_lengths = sorted_extents[:, -1] * (0.8 / np.sqrt(sizes) + 2 / sizes)
    return np.clip(mean_lengths, min_lengths, max_lengths)
