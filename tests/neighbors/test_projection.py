import numpy as np
import pytest

from nx_embed.neighbors import projection
from nx_embed.neighbors.queries import find_nearest_pairs
from nx_embed.neighbors.vector_space import VectorSpace


@pytest.fixture(autouse=True)
def projection_for_all_sizes(monkeypatch):
    monkeypatch.setattr(projection, "_MIN_ROW_COUNT", 0)
    monkeypatch.setattr(projection, "_COLUMN_COUNT_RANGE", range(99))


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine"])
@pytest.mark.parametrize("kind", ["flat", "noisy", "ties", "far", "outlier"])
def test_projected_search_matches_unprojected_search(metric, kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2100, 4)) @ rng.normal(size=(4, 40))
    X = {
        "flat": X * 1e-90,
        "noisy": X + 0.4 * rng.normal(size=X.shape),
        "ties": np.round(X)[rng.integers(400, size=2100)] + 0.5,
        "far": X + 1e9,
        "outlier": np.r_[1e12 * X[:1], X],
    }[kind]
    assert projection._build_projected_space(VectorSpace(X, metric)) is not None
    actual = projection.find_exact_pairs(VectorSpace(X, metric), 6)
    expected = find_nearest_pairs(VectorSpace(X, metric), np.arange(len(X)), 6)
    assert np.array_equal(np.sort(actual), np.sort(expected))
    assert np.array_equal(actual[:, 0], expected[:, 0])


def test_noise_is_not_projected():
    noise = np.random.default_rng(0).normal(size=(300, 40))
    assert projection._build_projected_space(VectorSpace(noise)) is None
