"""The LLE solver: reconstruction weights, and the eigenvectors that preserve them."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from nx_embed.arrays import Floats
from nx_embed.inputs.arguments import check_size_limit
from nx_embed.inputs.edges import Adjacency, Edges
from nx_embed.linalg.approximate_cholesky import ApproximateCholesky
from nx_embed.linalg.barycentric import RIDGE, compute_reconstruction_weights
from nx_embed.linalg.eigen import (
    Eigenpairs,
    compute_bottom_eigenpairs,
    compute_top_eigenpairs,
    normalize_signs,
)
from nx_embed.linalg.eigen.pairs import select_first_pairs, should_use_dense_solver
from nx_embed.linalg.multifrontal import Multifrontal
from nx_embed.linalg.sparse_systems import MAX_DIRECT_CUT_SIZE, factorize_matrix, solve_laplacian_cg
from nx_embed.neighbors.neighborhoods import iter_gram_batches
from nx_embed.paths import compute_max_level_width

_HOP_RIDGE = 0.1  # hop counts are coarse measures of distance
_MAX_ABSOLUTE_WEIGHT_SUM = 1.3  # mean over nodes; above it, the iterative solver stalls
_MAX_UNIFORM_DIRECT_CUT = 500  # cut size limit for factorizing if weights are uniform
_PREFERRED_ITERATIVE_DEPTH = 5  # n / cut_size up to which iterating is faster than factorizing
_MAX_ITERATIVE_DEPTH = 20  # n / cut_size up to which iterating converges in acceptable time
_MULTIFRONTAL_CUT_THRESHOLD = 1500  # cut size above which dense blocks dominate the factors
_MAX_LENGTH_RATIO = 1e14  # longest possible path / shortest edge
_MAX_CUT_SIZE = 10_000


def compute_lle_eigenpairs(
    edges: Edges, arcs: Adjacency, vectors: Floats | None, dim: int, rng: np.random.Generator
) -> Eigenpairs:
    """Return the lowest eigenpairs of (I − W)ᵀ(I − W), for reconstruction weights W on `arcs`."""
    # With a larger length ratio, small weights are lost to rounding and the system is singular.
    max_ratio = np.sqrt(_MAX_LENGTH_RATIO / edges.n)
    median_length = np.median(edges.values)
    if (
        edges.values.min() * max_ratio < median_length
        or edges.values.max() > max_ratio * median_length
    ):
        edges = edges.with_values(
            np.clip(edges.values, median_length / max_ratio, median_length * max_ratio)
        )
    n = edges.n
    (pattern, root) = _connect_to_root(edges, arcs)
    indptr = pattern.indptr
    indices = pattern.indices
    degrees = np.diff(pattern.indptr)
    weights = np.empty(len(indices))
    has_vectors = vectors is not None
    ridge = _HOP_RIDGE if edges.is_uniform and not has_vectors else RIDGE
    for degree in np.unique(degrees):
        nodes = np.flatnonzero(degrees == degree)
        arc_indices = indptr[nodes, None] + np.arange(degree)
        for batch, grams in iter_gram_batches(
            edges, vectors, np.column_stack([nodes, indices[arc_indices]])
        ):
            weights[arc_indices[batch]] = compute_reconstruction_weights(
                grams[:, 1:, 1:], euclidean=has_vectors, ridge=ridge
            )
    residual_matrix = sparse.eye_array(n, format="csr") - sparse.csr_array(
        (weights, indices, indptr), (n, n)
    )
    if should_use_dense_solver(n, dim):
        return _solve_by_svd(residual_matrix.toarray(), dim, rng)
    cut_size = compute_max_level_width(edges)
    has_uniform_weights = len(weights) == 2 * len(edges) and np.allclose(
        weights * degrees.repeat(degrees), 1
    )
    # Non-uniform weights add drift, so a uniform random walk approximates them only at small depth.
    is_shallow = cut_size > max(
        MAX_DIRECT_CUT_SIZE,
        n / (_PREFERRED_ITERATIVE_DEPTH if cut_size <= _MAX_CUT_SIZE else _MAX_ITERATIVE_DEPTH),
    )
    if (is_shallow and np.abs(weights).sum() < _MAX_ABSOLUTE_WEIGHT_SUM * n) or (
        has_uniform_weights and cut_size > _MAX_UNIFORM_DIRECT_CUT
    ):
        tails = np.repeat(np.arange(n), degrees)
        solve = _create_random_walk_preconditioner(
            Edges.from_pairs(n, tails, indices, np.ones(len(tails))), rng
        )
        product = aslinearoperator(residual_matrix.T) @ aslinearoperator(residual_matrix)
        return compute_bottom_eigenpairs(
            product, dim, rng, null_vector=np.ones(n), solve=solve, tolerance=1e-4
        )
    check_size_limit(
        _MAX_CUT_SIZE,
        cut_size,
        operation="lle_layout on data of high dimension",
        alternative="Use local_mds_layout or eigenmap_layout.",
        unit="nodes in a cross-section",
    )
    # Factorizing I − W is much cheaper than factorizing its square, and loses half as many digits.
    # The 1e-15 shift prevents a pivot from canceling to exactly zero.
    grounded_matrix = residual_matrix + sparse.diags_array(np.eye(1, n, root)[0] + 1e-15)
    multifrontal_solver = (
        nullcontext(Multifrontal(grounded_matrix, edges, rng))
        if cut_size > _MULTIFRONTAL_CUT_THRESHOLD and len(edges) > 2 * n
        else None
    )
    with multifrontal_solver or factorize_matrix(
        grounded_matrix, dominant=bool(weights.min() >= 0)
    ) as apply_inverse:
        left_null_vector = apply_inverse(np.eye(1, n, root)[0], "T")
        solve = _create_normal_equations_solver(
            apply_inverse, left_null_vector / np.linalg.norm(left_null_vector)
        )
        # Top eigenpairs of the inverse stay accurate even where the square's are below rounding
        # error.
        operator = LinearOperator((n, n), solve, matmat=solve, dtype=np.float64)
        eigenpairs = compute_top_eigenpairs(operator, dim, rng, centered=True)
    return eigenpairs._replace(values=1 / eigenpairs.values)


def _solve_by_svd(residual_matrix: Floats, dim: int, rng: np.random.Generator) -> Eigenpairs:
    """Solve by dense SVD. An appended row shifts the constant vector out of the null space."""
    augmented = np.vstack(
        [residual_matrix, np.full(len(residual_matrix), np.abs(residual_matrix).sum(axis=0).max())]
    )
    _, singular_values, right_vectors = np.linalg.svd(augmented, full_matrices=False)
    eigenpairs = select_first_pairs(singular_values[:0:-1] ** 2, right_vectors[:0:-1].T, dim, rng)
    return eigenpairs._replace(vectors=normalize_signs(eigenpairs.vectors))


def _connect_to_root(edges: Edges, arcs: Adjacency) -> tuple[Any, int]:
    """Return the sparsity pattern of `arcs`, extended so every node reaches a root, and that root.

    Each additional sink component would add a null vector, and so occupy one axis.
    """
    n = edges.n
    degrees = np.diff(arcs.indptr)
    pattern = sparse.csr_array((np.ones(len(arcs.indices)), arcs.indices, arcs.indptr), (n, n))
    component_count, labels = connected_components(pattern, connection="strong")
    tails = np.repeat(labels, degrees)
    heads = labels[arcs.indices]
    sink_components = np.setdiff1d(np.arange(component_count), tails[tails != heads])
    largest_sink_mask = labels == sink_components[np.bincount(labels)[sink_components].argmax()]
    root = int(
        (largest_sink_mask * np.bincount(arcs.indices, minlength=n) + largest_sink_mask).argmax()
    )
    if len(sink_components) > 1 or not degrees.all():
        parents = breadth_first_order(edges.to_sparse(), root)[1]
        parents[root] = edges.adjacency.indices[edges.adjacency.indptr[root]]
        cannot_reach_root = np.ones(n, dtype=bool)
        cannot_reach_root[breadth_first_order(pattern.T, root, return_predecessors=False)] = False
        nodes = np.flatnonzero(cannot_reach_root | (degrees == 0))
        pattern = pattern + sparse.csr_array((np.ones(len(nodes)), (nodes, parents[nodes])), (n, n))
    return pattern, root


def _create_random_walk_preconditioner(
    edges: Edges, rng: np.random.Generator
) -> Callable[[Floats], Floats]:
    """Create an approximate inverse that assumes uniform weights, so that I − W = D⁻¹L."""
    # Squaring amplifies the error of an approximate inverse, so use iterative refinement.
    solve_laplacian = partial(solve_laplacian_cg, edges, ApproximateCholesky(edges, rng))
    degrees = edges.degrees * 1.0

    def apply_inverse(columns: Floats, trans: str = "N") -> Floats:
        if trans == "T":
            return (solve_laplacian(columns.T) * degrees).T
        return solve_laplacian(columns.T * degrees).T

    return _create_normal_equations_solver(apply_inverse, degrees / np.linalg.norm(degrees))


def _create_normal_equations_solver(
    apply_inverse: Callable[..., Floats], left_null_vector: Floats
) -> Callable[[Floats], Floats]:
    """Create the pseudoinverse of AᵀA from a solver for A, whose null space is the constants."""

    def apply_pseudoinverse(columns: Floats) -> Floats:
        intermediate = apply_inverse(columns - columns.mean(axis=0), "T")
        solution = apply_inverse(
            intermediate - np.outer(left_null_vector, left_null_vector @ intermediate)
        )
        return solution - solution.mean(axis=0)

    return apply_pseudoinverse
