"""The crossing test, on arrays and in kernels."""

import numpy as np
import pytest

from nx_embed.linalg.geometry import find_crossings, is_crossing


@pytest.mark.parametrize(
    ("other_tail", "other_head", "expected"),
    [
        (1 - 1j, 1 + 1j, True),
        (1 + 1j, 1 - 1j, True),
        (3 - 1j, 3 + 1j, False),  # only the lines cross
        (1 + 1j, 1 + 2j, False),
        (1 + 0j, 1 + 1j, False),  # an endpoint touches the interior
        (2 + 0j, 1 + 1j, False),  # a shared endpoint
        (1 + 0j, 3 + 0j, False),  # collinear
    ],
)
def test_segments_cross_only_at_interior_points(other_tail, other_head, expected):
    assert is_crossing(0j, 2 + 0j, other_tail, other_head) == expected
    assert find_crossings(*np.array([[other_tail], [other_head], [0], [2]])).tolist() == [expected]
