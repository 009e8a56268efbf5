"""Stress optimizers: annealed SGD for global search, and L-BFGS for local refinement.

`fixed_mask` has the shape of `axes`, and marks the coordinates that must not change.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from nx_embed.arrays import Bools, Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.approximate_cholesky import GroundedInverse
from nx_embed.linalg.lbfgs import Minimum, minimize_sum_of_squares
from nx_embed.linalg.procrustes import align_rigidly
from nx_embed.linalg.stress.sweeps import DistanceRows
from nx_embed.linalg.stress.terms import Stress
from nx_embed.runtime.progress import track_progress

EXACT_STRESS_RATIO = 1e-22  # relative to `collapsed_value`: distances match to 11 digits
NEARLY_EXACT_STRESS_RATIO = 1e-6
_PRECONDITIONER_EDGES_PER_NODE = 16


def anneal_positions(
    stress: Stress,
    axes: Floats,
    fixed_mask: Bools,
    rng: np.random.Generator,
    learning_rates: Floats,
    weight_decays: Floats,
) -> Floats:
    """Run row-wise SGD with decreasing `learning_rates` (Zheng, Pawar and Goodman 2019)."""
    initial_axes = axes
    axes = axes.copy()
    free_mask = 1.0 - fixed_mask
    free_nodes = np.all(~fixed_mask, axis=0)
    # One-sided updates translate and rotate the layout, which a few pinned nodes cannot prevent.
    needs_realignment = 0.5 < free_nodes.mean() < 1 and fixed_mask[:, ~free_nodes].all()
    batch_size = 1 if needs_realignment else stress.epochs_per_batch
    for start_epoch in track_progress(range(0, len(learning_rates), batch_size), "annealing"):
        # separates twins and escapes saddle points
        axes += rng.normal(0, 1e-3, axes.shape) * free_mask
        stress.run_epochs(
            axes,
            learning_rates[start_epoch : start_epoch + batch_size],
            weight_decays[start_epoch : start_epoch + batch_size],
            free_mask,
            rng,
        )
        if needs_realignment:
            axes[:, free_nodes] = align_rigidly(axes.T, initial_axes.T, free_nodes)[free_nodes].T
    return axes


def refine_positions(
    stress: Stress,
    axes: Floats,
    fixed_mask: Bools,
    rng: np.random.Generator,
    tolerance: float,
) -> Minimum:
    """Find a local minimum; stop when five steps reduce stress by under `tolerance` (relative)."""
    target_value = EXACT_STRESS_RATIO * stress.collapsed_value
    value = stress.compute_value(axes)
    if value <= target_value or fixed_mask.all():
        return Minimum(axes, value)
    masks = fixed_mask[:1] if (fixed_mask == fixed_mask[0]).all() else fixed_mask
    inverses = [_build_preconditioner(stress, mask, rng) for mask in masks]

    def precondition_per_axis(rows: Floats) -> Floats:
        return np.vstack([inverse(rows[[axis]]) for axis, inverse in enumerate(inverses)])

    minimum = minimize_sum_of_squares(
        stress.compute_value_and_gradient,
        inverses[0] if len(masks) == 1 else precondition_per_axis,
        axes,
        target_value=target_value,
        tolerance=tolerance,
        max_iterations=3000,
    )
    # Stress is non-negative, so a value near zero also counts as converged.
    return minimum._replace(
        converged=minimum.converged
        or minimum.value <= NEARLY_EXACT_STRESS_RATIO * stress.collapsed_value
    )


def refine_free_nodes(path_lengths: Floats, free_nodes: Ints, power: int, axes: Floats) -> Minimum:
    """Find a local minimum over `free_nodes` only, given their rows of `path_lengths`."""
    n = axes.shape[1]
    no_nodes = np.zeros(0, dtype=np.int32)
    masses = np.ones(n)
    inverse_diagonal = np.zeros(n)
    masses[free_nodes] = 0.5  # a pair of free nodes appears in two rows
    stress = Stress(
        Edges(n, no_nodes, no_nodes, np.zeros(0)),
        power,
        masses,
        DistanceRows(free_nodes, path_lengths, np.ones(len(free_nodes))),
    )
    inverse_diagonal[free_nodes] = [
        1 / ((row[row > 0] ** -power).sum() or np.inf) for row in path_lengths
    ]
    return minimize_sum_of_squares(
        stress.compute_value_and_gradient,
        inverse_diagonal.__mul__,
        axes,
        target_value=0.0,
        tolerance=1e-4,
        max_iterations=500,
    )


def _build_preconditioner(
    stress: Stress, fixed_mask: Bools, rng: np.random.Generator
) -> Callable[[Floats], Floats]:
    """Approximately invert the weighted Laplacian, using its heaviest edges plus a diagonal."""
    if fixed_mask.all():
        return np.zeros_like
    edges = stress.edges
    weights = stress.edge_weights
    n = stress.edges.n
    weighted_edges = edges.with_values(weights)
    total_weights = stress.compute_row_weights() + (
        weighted_edges.weighted_degrees if stress.has_edge_terms else 0.0
    )
    edge_mask = ~(fixed_mask[edges.u] | fixed_mask[edges.v])
    if len(edges) > (max_edge_count := _PRECONDITIONER_EDGES_PER_NODE * n):
        edge_mask &= weights > np.partition(weights, -max_edge_count)[-max_edge_count]
    weighted_edges = weighted_edges.select_subset(edge_mask)
    extra_diagonal = np.maximum(
        total_weights - weighted_edges.weighted_degrees,
        np.minimum(1e-9 * np.median(total_weights), total_weights),
    )
    if (extra_diagonal > 0.1 * total_weights).all():
        return lambda rows: rows * (~fixed_mask / total_weights)
    return partial(GroundedInverse(weighted_edges, extra_diagonal, rng), scaling=1.0 - fixed_mask)
