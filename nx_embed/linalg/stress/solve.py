"""Selects the stress terms, the initialization and the schedule for a graph."""

import numpy as np

from nx_embed.arrays import Bools, Floats
from nx_embed.inputs.contraction import contract_zero_edges
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.classical_mds import Landmarks, rotate_to_principal_axes
from nx_embed.linalg.stress.search import StressSearch
from nx_embed.linalg.stress.sweeps import DistanceRows
from nx_embed.linalg.stress.terms import Stress
from nx_embed.paths import compute_all_path_lengths, compute_path_lengths
from nx_embed.result import Report

WEIGHTINGS = {"kamada_kawai": 2, "sammon": 1, "uniform": 0, "curvilinear": 0}  # powers of 1 / δ
MAX_ALL_PAIRS_NODES = 10_000
_SAMPLED_TERM_COUNT = 20_000_000
_INITIAL_LANDMARK_COUNT = 50


def minimize_stress(
    edges: Edges,
    dim: int,
    rng: np.random.Generator,
    *,
    weighting: str = "kamada_kawai",
    geodesic: bool = True,
    initial_positions: Floats | None = None,
    fixed_mask: Bools | None = None,
) -> tuple[Floats, Report]:
    """Return positions for a connected graph, in the units of its edge lengths, and a report.

    `initial_positions` is NaN where unknown; its coordinates in `fixed_mask` do not change.
    """
    contraction = contract_zero_edges(edges)
    n = contraction.edges.n
    contracted_fixed_mask = np.zeros((contraction.edges.n, dim), dtype=bool)
    known_positions = None
    if initial_positions is not None and fixed_mask is not None:
        known_positions = np.full((n, dim), np.nan)
        for rows, columns in np.nonzero(~np.isnan(initial_positions)), np.nonzero(fixed_mask):
            known_positions[contraction.labels[rows], columns] = initial_positions[rows, columns]
        contracted_fixed_mask[contraction.labels[rows], columns] = True
    if n == 1:
        return (np.zeros((1, dim)) if known_positions is None else np.nan_to_num(known_positions))[
            contraction.labels
        ], Report(objective=0.0)

    length_unit = float(np.median(contraction.edges.values))
    lengths = contraction.edges.with_values(contraction.edges.values / length_unit)
    stress, landmarks = _build_stress_terms(
        lengths, WEIGHTINGS[weighting], contraction.counts, geodesic, rng
    )
    axes = np.zeros((min(dim, n - 1) if known_positions is None else dim, n))
    classical_axes = landmarks.compute_mds(len(axes), rng).vectors.T
    axes[: len(classical_axes)] = classical_axes
    search = StressSearch(stress, landmarks, weighting == "curvilinear", rng)
    if known_positions is None:
        best = search.solve_cold_start(axes)
        points = rotate_to_principal_axes(best.axes.T) * length_unit
    else:
        origin = np.nansum(known_positions, axis=0) / np.maximum(
            (~np.isnan(known_positions)).sum(axis=0), 1
        )
        best = search.solve_warm_start(
            ((known_positions - origin) / length_unit).T.copy(),
            contracted_fixed_mask.T.copy(),
            axes,
        )
        points = best.axes.T * length_unit + origin
    approximate = stress.sampled
    return points[contraction.labels], Report(
        converged=best.converged,
        approximate=approximate,
        solver="sampled pairs" if approximate else "all pairs" if stress.rows else "given pairs",
        iterations=best.iterations,
        objective=None
        if approximate or search.decays_weights
        else best.value * length_unit ** (2 - stress.power),
    )


def _build_stress_terms(
    edges: Edges, power: int, masses: Floats, geodesic: bool, rng: np.random.Generator
) -> tuple[Stress, Landmarks]:
    n = edges.n
    if geodesic and n > MAX_ALL_PAIRS_NODES:
        source_count = int(np.clip(_SAMPLED_TERM_COUNT // n, 100, 1000))
        sources = rng.choice(n, source_count, replace=False, p=masses / masses.sum())
        distances = compute_path_lengths(edges, sources)
        landmarks = Landmarks.from_rows(
            sources[:_INITIAL_LANDMARK_COUNT], distances[:_INITIAL_LANDMARK_COUNT]
        )
        min_distance = float(np.quantile(landmarks.distances, 1 / source_count))
        rows = DistanceRows(
            sources, distances, np.full(source_count, masses.sum() / source_count), min_distance
        )
        return Stress(edges, power, masses, rows), landmarks
    if not geodesic and len(edges) < n * (n - 1) // 2:
        return Stress(edges, power, masses), Landmarks.sample_from_graph(
            edges, _INITIAL_LANDMARK_COUNT, rng
        )
    distances = compute_all_path_lengths(edges) if geodesic else edges.to_dense()
    landmark_nodes = rng.permutation(n)[:_INITIAL_LANDMARK_COUNT]
    rows = DistanceRows(np.arange(n), distances, masses)
    return Stress(edges, power, masses, rows), Landmarks.from_rows(
        landmark_nodes, distances[landmark_nodes]
    )
