import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from nx_embed.neighbors.vector_space import VectorSpace


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine", "cityblock"])
@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize("unit", [1e-60, 7, 1e60])
def test_approximate_block_is_within_tolerance(metric, store, unit):
    X = unit * (5 + np.random.default_rng(0).normal(size=(50, 30)))
    rows = np.array([9, 2, 40])
    D = cdist(X[rows], X, metric)
    approximate_block = VectorSpace(store(X), metric).compute_approximate_block(rows, np.arange(50))
    assert np.abs(approximate_block - D).max() < 1e-3 * D.max()
