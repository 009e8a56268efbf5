"""A reduced program, in which every axis is a linear combination of landmark MDS axes."""

import numpy as np

from nx_embed.arrays import Floats
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.unfolding.basis import solve_in_basis
from nx_embed.linalg.classical_mds import Landmarks
from nx_embed.sdp.constraints import Constraints
from nx_embed.sdp.program import GramProgram, Objective

_LANDMARK_COUNT = 100
_BASIS_SIZE = 12
_EDGES_PER_ROUND = 100
_ROUND_COUNT = 4


def solve_reduced_program(edges: Edges, rng: np.random.Generator) -> Floats:
    """Return points of large variance that approximately satisfy the upper bounds on edge lengths.

    With so few unknowns few constraints are active, so each round adds only the most violated
    edges.
    """
    basis = (
        Landmarks.sample_from_graph(edges, _LANDMARK_COUNT, rng)
        .compute_mds(_BASIS_SIZE, rng)
        .vectors
    )
    norms = np.linalg.norm(basis, axis=0)
    basis = basis[:, norms > 1e-4 * norms.max()]
    scaled_differences = (basis[edges.u] - basis[edges.v]) / edges.values[:, None]
    active_mask = np.zeros(len(edges), dtype=bool)
    # These edges constrain every axis, so the program is bounded from the first round.
    for _ in range(basis.shape[1]):  # pivoted QR; LAPACK's version would block Ctrl-C
        edge = np.einsum("ij,ij->i", scaled_differences, scaled_differences).argmax()
        active_mask[edge], pivot_direction = (
            True,
            scaled_differences[edge] / np.linalg.norm(scaled_differences[edge]),
        )
        scaled_differences -= np.outer(scaled_differences @ pivot_direction, pivot_direction)
    points = basis
    for _ in range(_ROUND_COUNT):
        length_ratios = np.where(active_mask, 0.0, edges.compute_lengths(points) / edges.values)
        active_mask[np.argsort(-length_ratios)[:_EDGES_PER_ROUND]] = True
        program = GramProgram(edges.n, Objective(identity=1.0), edges.select_subset(active_mask))
        points = solve_in_basis(program, basis, Constraints.create_empty(), 1e-2).points
    return points
