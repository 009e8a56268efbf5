"""The leading modes of an adjacency matrix, in a form that is invariant to node relabeling."""

import warnings
from collections.abc import Sequence

import numpy as np

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.arguments import check_size_limit
from nx_embed.inputs.edges import Edges
from nx_embed.linalg.eigen import Eigenpairs, compute_adjacency_eigenpairs
from nx_embed.paths import iter_distance_batches
from nx_embed.result import ConvergenceWarning

MAX_DENSE_NODES = 600
_MAX_DENSE_FALLBACK_NODES = 2000
_MULTIPLICITY_TOLERANCE = 1e-7  # eigenvalues within this fraction of the largest count as equal
_MAX_MULTIPLICITY = 200


def compute_leading_eigenvalues(graphs: Sequence[Edges], mode_count: int) -> Floats:
    """Return the largest eigenvalues of equally sized `graphs`, padded with zeros."""
    n = graphs[0].n
    values = np.zeros((len(graphs), mode_count))
    if n <= max(MAX_DENSE_NODES, mode_count):
        stack = np.zeros((len(graphs), n, n))
        for matrix, edges in zip(stack, graphs, strict=True):
            matrix[edges.v, edges.u] = edges.values
        values[:, :n] = np.linalg.eigvalsh(stack)[:, ::-1][:, :mode_count]
    else:
        values[:] = [
            _compute_leading_eigenpairs(edges, mode_count, 1e-7).values for edges in graphs
        ]
    return values


def compute_memberships(edges: Edges, mode_count: int) -> tuple[Floats, Floats]:
    """Return the largest eigenvalues, and each node's membership in each mode.

    A membership is a squared eigenvector entry, so each column sums to 1. The modes of a repeated
    eigenvalue all get the mean over its eigenspace, which does not depend on the basis.
    """
    values = np.zeros(mode_count)
    memberships_by_mode = np.zeros((edges.n, mode_count))
    if not len(edges):
        memberships_by_mode[:, : edges.n] = 1 / max(edges.n, 1)
        return values, memberships_by_mode
    eigenpairs = _compute_complete_eigenspaces(edges, mode_count)
    labels = _label_eigenspaces(eigenpairs.values)
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    multiplicities = np.bincount(labels)
    means = np.add.reduceat(eigenpairs.vectors**2, starts, axis=1) / multiplicities
    values[: edges.n], memberships_by_mode[:, : edges.n] = (
        eigenpairs.values[:mode_count],
        means[:, labels[:mode_count]],
    )
    return values, memberships_by_mode


def compute_mode_distances(edges: Edges, memberships_by_mode: Floats) -> Floats:
    """Return mean hop counts between modes. Unreachable pairs count as the maximum plus 1."""
    unit_edges = edges.with_values(np.ones(len(edges)))
    reachable_sum, unreachable_weight = np.zeros(
        (2, memberships_by_mode.shape[1], memberships_by_mode.shape[1])
    )
    max_distance = 0.0
    for rows, distances in iter_distance_batches(unit_edges, np.arange(edges.n), "mode distances"):
        if (unreachable_mask := np.isinf(distances)).any():
            distances[unreachable_mask] = 0.0
            unreachable_weight += memberships_by_mode[rows].T @ (
                unreachable_mask @ memberships_by_mode
            )
        reachable_sum += memberships_by_mode[rows].T @ (distances @ memberships_by_mode)
        max_distance = max(max_distance, float(distances.max()))
    return reachable_sum + (max_distance + 1) * unreachable_weight


def _label_eigenspaces(values: Floats) -> Ints:
    return np.cumsum(np.diff(values, prepend=values[0]) < -_MULTIPLICITY_TOLERANCE * values[0])


def _compute_complete_eigenspaces(edges: Edges, mode_count: int) -> Eigenpairs:
    """Return at least `mode_count` eigenpairs, including the whole eigenspace of the last one."""
    if edges.n > max(MAX_DENSE_NODES, mode_count):
        for extra_count in (2, 24, _MAX_MULTIPLICITY)[
            : 1 if edges.n <= _MAX_DENSE_FALLBACK_NODES else 3
        ]:
            eigenpairs = _compute_leading_eigenpairs(edges, mode_count + extra_count, 1e-11)
            labels = _label_eigenspaces(eigenpairs.values)
            if labels[-1] > labels[mode_count - 1]:
                return eigenpairs
        check_size_limit(
            _MAX_DENSE_FALLBACK_NODES,
            edges.n,
            operation=f"a mode whose eigenvalue repeats over {_MAX_MULTIPLICITY} times",
            alternative='Use fewer modes, or features="eigenvalues".',
        )
    values, vectors = np.linalg.eigh(edges.to_dense())
    return Eigenpairs(values[::-1], vectors[:, ::-1])


def _compute_leading_eigenpairs(edges: Edges, mode_count: int, tolerance: float) -> Eigenpairs:
    if not len(edges):
        return Eigenpairs(np.zeros(mode_count), np.eye(edges.n, mode_count))
    rng = np.random.default_rng(0)
    eigenpairs = compute_adjacency_eigenpairs(
        edges, mode_count, rng, centered=False, tolerance=tolerance
    )
    if not eigenpairs.converged:
        message = f"the eigensolver did not converge on a graph of {edges.n:,} nodes"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return eigenpairs
