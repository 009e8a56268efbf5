import numpy as np
import pytest

from nx_embed.linalg.eigen import compute_top_eigenpairs


def test_starting_on_a_non_dominant_eigenvector_does_not_stop_the_iteration():
    """The first Ritz pair is exact immediately, before the dominant pair has converged."""
    n = 300
    rng = np.random.default_rng(0)
    initial_vector = np.random.default_rng(1).random(n) - 0.5
    eigenvectors = np.linalg.qr(np.column_stack([initial_vector, rng.normal(size=(n, n - 1))]))[0]
    matrix = eigenvectors * [9, 12, *np.resize([0, 11], n - 2)] @ eigenvectors.T
    pairs = compute_top_eigenpairs(matrix, 1, np.random.default_rng(1))
    assert pairs.converged
    assert pairs.values == pytest.approx([12])


def test_the_largest_entry_of_each_vector_is_positive():
    rng = np.random.default_rng(0)
    vectors = compute_top_eigenpairs(np.cov(rng.normal(size=(20, 40))), 10, rng).vectors
    assert np.array_equal(vectors.max(axis=0), np.abs(vectors).max(axis=0))
