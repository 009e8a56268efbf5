import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import nx_embed as ne
from tests.support.manifolds import stack_positions


@given(st.integers(0, 999), st.integers(1, 4), st.sampled_from([1e-12, 1, 1e12]))
def test_any_similarity_transform_is_inverted(seed, dim, unit):
    rng = np.random.default_rng(seed)
    expected = rng.normal(size=(12, dim))
    rotation = np.linalg.qr(rng.normal(size=(dim, dim)))[0]
    transformed = dict(enumerate((expected @ rotation + 3) * unit))
    reference = {"other": np.ones(dim)} | {node: expected[node] for node in range(7, 0, -1)}
    assert np.allclose(stack_positions(ne.align_layout(transformed, reference)), expected)


def test_snapshots_are_not_flipped():
    G = nx.karate_club_graph()
    before = ne.spectral_layout(G)
    G.add_edge(5, "leaf")
    after = ne.spectral_layout(G)
    for signs in (1, 1), (-1, 1), (1, -1), (-1, -1):
        flipped = ne.Layout(
            ((node, position * signs) for node, position in after.items()), after.report
        )
        aligned = ne.align_layout(flipped, before)
        assert (
            np.linalg.norm(stack_positions(aligned)[:34] - stack_positions(before), axis=1).mean()
            < 0.1
        )
        assert aligned.report == after.report


def test_distances_are_preserved_without_rescaling_or_with_one_shared_node():
    pos = {0: (0, 0), 1: (3, 0), 2: (0, 4)}
    rigid = ne.align_layout(pos, {0: (1, 1), 1: (1, 9)}, rescale=False)
    assert np.allclose(pdist(stack_positions(rigid)), [3, 4, 5])
    assert np.allclose(stack_positions(ne.align_layout(pos, {0: (1, 1)})), stack_positions(pos) + 1)
    assert ne.align_layout({}, pos) == {}


def test_errors_name_the_cause():
    with pytest.raises(ValueError, match="share no node"):
        ne.align_layout({0: (0, 0)}, {"a": (0, 0)})
    with pytest.raises(ValueError, match="same dim"):
        ne.align_layout({0: (0, 0)}, {0: (0, 0, 0)})
    with pytest.raises(TypeError, match="dict"):
        ne.align_layout(3, {0: (0, 0)})
