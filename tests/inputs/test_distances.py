"""Builders and mds_layout read a distance matrix in the same way."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from nx_embed.inputs.distances import read_complete_distances, read_distances

X = np.random.default_rng(0).normal(size=(300, 2))  # more than one tile
D = cdist(X, X)
parametrize_readers = pytest.mark.parametrize(
    "read",
    [
        lambda table: read_distances(table)[0],
        lambda table: read_complete_distances(table, "length")[1],
    ],
    ids=["builder", "mds"],
)


@parametrize_readers
def test_every_storage_format_gives_the_same_matrix(read):
    upper = np.triu(D)
    lower = np.where(np.tril(D), D, np.nan)
    diagonals = [
        D + np.diag(np.full(len(D), diagonal_value)) for diagonal_value in (0.01, np.nan, np.inf)
    ]
    for table in D, upper, lower, *diagonals, sparse.csr_array(upper):
        input_table = table.copy()
        assert np.array_equal(read(input_table), D)
        assert sparse.issparse(input_table) or np.array_equal(input_table, table, equal_nan=True)


@parametrize_readers
def test_nan_in_a_triangular_matrix_is_a_missing_distance(read):
    table = np.triu(D)
    table[3, 280] = np.nan
    with pytest.raises(ValueError, match=r"every pair.*\(3, 280\)"):
        read(table)


@parametrize_readers
@pytest.mark.parametrize("table", [np.exp(-D), D < 1], ids=["graded", "boolean"])
def test_similarities_are_rejected_even_with_an_empty_row(read, table):
    table = table.copy()
    table[0] = table[:, 0] = 0
    with pytest.raises(ValueError, match="similarities"):
        read(table)


def test_asymmetry_gives_the_minimum_in_mds_and_raises_in_builders():
    table = D.copy()
    table[280, 3] *= 2
    table[4, 290] *= 2
    assert np.array_equal(read_complete_distances(table, "length")[1], D)
    with pytest.raises(ValueError, match=r"from 3 to 280.*symmetric"):
        read_distances(table)


def test_asymmetry_within_tolerance_is_returned():
    table = D.copy()
    table[280, 3] += 1e-8
    assert read_distances(table)[2] == pytest.approx(1e-8, rel=1e-3)
