"""The tetrahedral mapping solver."""

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.local_mds.solver import (
    compute_local_mds,
    fit_edge_lengths,
    has_rigid_edge_count,
)
from nx_embed.linalg.stress import minimize_stress
from nx_embed.linalg.trilateration.simplices import build_simplex_layout

_EDGE_SAMPLE_SIZE = 20_000
_MAX_STRESS_NODES = 2000  # stress minimization is quadratic in the node count
_FLATNESS_TOLERANCE = 1e-3  # RMS relative edge error below which no reference layout is needed


def compute_tetrahedral_map(
    edges: Edges, vectors: Floats | None, dim: int, rng: np.random.Generator
) -> tuple[Floats, Edges]:
    """Return the coordinates, and the pairs whose distances they are meant to preserve."""
    if vectors is None:  # a global layout resolves what the edge lengths leave ambiguous
        reference = _compute_reference_layout(edges, dim, rng)
        return build_simplex_layout(edges, dim, reference, exact_distances=False, guide=reference)
    unguided_result = build_simplex_layout(edges, dim, vectors, exact_distances=True)
    sampled_edges = edges.select_subset(rng.random(len(edges)) < _EDGE_SAMPLE_SIZE / len(edges))
    true_lengths = sampled_edges.compute_lengths(vectors)
    if np.linalg.norm(
        sampled_edges.compute_lengths(unguided_result[0]) - true_lengths
    ) <= _FLATNESS_TOLERANCE * np.linalg.norm(true_lengths):
        return unguided_result
    # The data is not flat, so errors accumulate. A reference layout limits them.
    reference = compute_local_mds(edges, vectors, dim, rng)[0]
    return build_simplex_layout(edges, dim, vectors, exact_distances=True, guide=reference)


def _compute_reference_layout(edges: Edges, dim: int, rng: np.random.Generator) -> Floats:
    """Return a layout scaled to the edge lengths, as trilateration cannot match another scale."""
    if not has_rigid_edge_count(edges, dim) and edges.n <= _MAX_STRESS_NODES:
        reference = minimize_stress(edges, dim, rng)[0]
    else:
        reference = compute_local_mds(edges, None, dim, rng)[0]
    layout_lengths = edges.compute_lengths(reference)
    reference *= edges.values.sum() / (layout_lengths.sum() or 1.0)
    # Only near-uniform layout lengths can be a lattice, and fitting the other cases is slow.
    may_be_lattice = edges.is_uniform and layout_lengths.std() < 0.25 * layout_lengths.mean()
    fitted_points = fit_edge_lengths(edges, reference, rng) if may_be_lattice else None
    return reference if fitted_points is None else fitted_points
