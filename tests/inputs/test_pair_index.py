import numpy as np

from nx_embed.inputs.pair_index import PairIndex, argsort_pairs


def test_pairs_are_found_beyond_the_range_of_int32_keys():
    tails = np.array([0, 0, 99_998], np.int32)
    heads = np.array([1, 5, 99_999], np.int32)
    index = PairIndex(100_000, tails, heads)
    assert index.find_indices(tails, heads).tolist() == [0, 1, 2]
    assert index.find_indices(heads, tails).tolist() == [-1, -1, -1]


def test_an_empty_index_finds_nothing():
    index = PairIndex.from_csr(np.zeros(4, int), np.zeros(0, int))
    assert index.find_indices(np.array([2]), np.array([0, 2])).tolist() == [-1, -1]


def test_argsort_pairs_sorts_by_tail_and_head_without_int32_overflow():
    tails, heads = np.array([[99_999, 5, 30_000, 5], [0, 7, 1, 2]], np.int32)
    assert argsort_pairs(100_000, tails, heads).tolist() == [3, 1, 2, 0]
