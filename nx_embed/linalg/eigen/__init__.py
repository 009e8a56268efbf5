"""The eigensolver: block Davidson iteration with a problem-specific correction step."""

from nx_embed.linalg.eigen.graphs import compute_adjacency_eigenpairs, compute_laplacian_eigenpairs
from nx_embed.linalg.eigen.matrices import compute_bottom_eigenpairs, compute_top_eigenpairs
from nx_embed.linalg.eigen.pairs import Eigenpairs, normalize_signs

__all__ = [
    "Eigenpairs",
    "compute_adjacency_eigenpairs",
    "compute_bottom_eigenpairs",
    "compute_laplacian_eigenpairs",
    "compute_top_eigenpairs",
    "normalize_signs",
]
