import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from nx_embed.neighbors.euclidean import NearestPoints


@pytest.mark.parametrize(("n", "dim"), [(30, 2), (900, 3), (1500, 20), (3200, 70)])
@pytest.mark.parametrize("kind", ["scatter", "repeats", "far", "tiny"])
def test_query_returns_the_k_smallest_distances(n, dim, kind):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, dim))
    X = {
        "scatter": X,
        "repeats": X[rng.integers(n // 10, size=n)],
        "far": X + 1e4 * rng.integers(3, size=(n, 1)),
        "tiny": X * 1e-30,
    }[kind]
    search = NearestPoints(X)
    for rows, k in [(rng.integers(n, size=400), 7), (np.array([3]), n - 1)]:
        D = cdist(X[rows], X)
        D[np.arange(len(rows)), rows] = np.inf
        neighbor_indices, distances = search.find_neighbors(rows, k)
        np.testing.assert_allclose(distances, np.sort(D)[:, :k], rtol=1e-12)
        np.testing.assert_allclose(
            np.take_along_axis(D, neighbor_indices, 1), distances, rtol=1e-12
        )
        assert all(len(set(row_neighbors)) == k for row_neighbors in neighbor_indices)


def test_a_small_query_imports_no_tree_or_kernel_module():
    script = """
import sys, numpy as np
from nx_embed.neighbors.euclidean import NearestPoints
NearestPoints(np.arange(600.0).reshape(-1, 2)).find_neighbors(np.arange(300), 4)
assert not {"scipy.spatial", "nx_embed.neighbors.queries"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
