"""Rotation synchronization: the eigenproblem that orients the patches consistently."""

from contextlib import nullcontext

import numpy as np
from scipy import sparse

from nx_embed.arrays import Floats, Ints
from nx_embed.inputs.edges import Edges
from nx_embed.layouts.local_mds.patches import Patches
from nx_embed.linalg.eigen import compute_bottom_eigenpairs
from nx_embed.linalg.procrustes import compute_nearest_rotations
from nx_embed.linalg.sparse_systems import MAX_DIRECT_CUT_SIZE, factorize_matrix
from nx_embed.paths import compute_max_level_width
from nx_embed.runtime.progress import track_progress


def synchronize_rotations(
    patches: Patches, primary_patches: Ints, rng: np.random.Generator
) -> Floats:
    """Return the patch rotations that best align the overlaps (Cucuringu, Lipman and Singer 2012).

    Each patch is compared only with its members' `primary_patches`, so a hub adds no dense block.
    """
    patch_count, patch_size, dim = patches.shapes.shape
    patch_indices = np.repeat(np.arange(patch_count), patch_size)
    patch_edges = Edges.from_pairs(
        patch_count,
        patch_indices,
        primary_patches[patches.members].ravel(),
        np.ones(len(patch_indices)),
    )
    left, singular_values, right = np.linalg.svd(_compute_overlap_covariances(patches, patch_edges))
    weights = np.sqrt(singular_values / np.maximum(singular_values[:, :1], 1e-300))[:, :, None]
    # One row per singular direction of each overlap: collinear shared points constrain only one.
    blocks = np.stack([weights * left.mT, -weights * right], axis=1).reshape(-1, dim, dim)
    block_indices = np.column_stack([patch_edges.u, patch_edges.v]).ravel()
    block_indptr = np.arange(0, len(blocks) + 1, 2)
    residual_matrix = sparse.csr_array(
        sparse.bsr_array(
            (blocks, block_indices, block_indptr), (len(patch_edges) * dim, patch_count * dim)
        )
    )
    matrix = residual_matrix.T @ residual_matrix
    unused = ~patches.shapes.any(axis=1).ravel()
    matrix = matrix + sparse.diags_array(unused + 1e-13)
    diagonal = matrix.diagonal()[:, None]
    jacobi_preconditioner = nullcontext(lambda columns: columns / diagonal)
    with (
        factorize_matrix(matrix)
        if compute_max_level_width(patch_edges) <= MAX_DIRECT_CUT_SIZE
        else jacobi_preconditioner as solve
    ):
        eigenpairs = compute_bottom_eigenpairs(matrix, dim, rng, solve=solve)
    return compute_nearest_rotations(eigenpairs.vectors.reshape(patch_count, dim, dim))


def _compute_overlap_covariances(patches: Patches, patch_edges: Edges) -> Floats:
    """Return, for each of `patch_edges`, the cross-covariance of the two patches' shared nodes."""
    members = patches.members
    shapes = patches.shapes
    covariances = np.empty((len(patch_edges), shapes.shape[2], shapes.shape[2]))
    batch_size = 1 + 500_000 // members.shape[1] ** 2
    for start in track_progress(range(0, len(patch_edges), batch_size), "overlaps"):
        u, v = patch_edges.u[start : start + batch_size], patch_edges.v[start : start + batch_size]
        matches = members[u][:, :, None] == members[v][:, None, :]
        shared_mask = matches.any(axis=2, keepdims=True)
        u_coordinates = shapes[u] - shared_mask.mT @ shapes[u] / shared_mask.sum(
            axis=1, keepdims=True
        )
        v_coordinates = np.take_along_axis(shapes[v], matches.argmax(axis=2, keepdims=True), axis=1)
        covariances[start : start + batch_size] = (u_coordinates * shared_mask).mT @ v_coordinates
    return covariances
