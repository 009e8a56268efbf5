"""groups= in spe_layout."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull, Delaunay

import nx_embed as ne
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from nx_embed.layouts.spe.drawing.constraints.groups import GroupRegions
from tests.support.drawing_metrics import (
    compute_crowded_fraction,
    compute_mean_displacement,
    compute_nearest_centroid_accuracy,
    stack_positions,
)
from tests.support.strategies import draw_graph


@given(draw_graph(), st.data(), st.sampled_from([1, 2, 2, 3]))
def test_nodes_are_nearest_to_their_own_groups_center(G, data, dim):
    groups = {node: data.draw(st.sampled_from("abc")) for node in G}
    pos = ne.spe_layout(G, groups=groups, dim=dim)
    assert compute_nearest_centroid_accuracy(pos, groups) >= 0.95
    assert len(np.unique(stack_positions(pos), axis=0)) == len(G)


def test_unequal_groups_independent_of_the_edges_are_separated():
    G = nx.disjoint_union(nx.barabasi_albert_graph(400, 2, seed=0), nx.empty_graph(20))
    groups = dict(enumerate(np.random.default_rng(0).choice(4, 420, p=[0.7, 0.2, 0.07, 0.03])))
    pos = ne.spe_layout(G, groups=groups)
    assert compute_nearest_centroid_accuracy(pos, groups) >= 0.95
    assert compute_crowded_fraction(pos) <= 0.01


def test_structure_is_kept_inside_a_group():
    G = nx.disjoint_union(nx.grid_2d_graph(8, 8), nx.cycle_graph(40))
    G.add_edge(0, 70)
    assert ne.spe_layout(G, groups={node: node < 64 for node in G}).report.recall > 0.9


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_node_with_no_group_is_placed_near_its_neighbors(missing):
    G = nx.planted_partition_graph(3, 20, 0.5, 0.01, seed=0)
    true_groups = {node: node // 20 for node in G}
    groups = pd.Series(
        {node: true_groups[node] if node % 5 else missing for node in G}, dtype=object
    )
    assert compute_nearest_centroid_accuracy(ne.spe_layout(G, groups=groups), true_groups) >= 0.95


def test_groups_combine_with_weight_fixed_pos_rule_and_new_nodes():
    G = nx.karate_club_graph()
    clubs = dict(G.nodes(data="club"))
    pos = ne.spe_layout(G, groups="club")
    assert pos.report.strong_recall > 0.65
    assert compute_mean_displacement(pos, ne.spe_layout(G, groups="club", pos=pos)) < 0.01
    pinned = ne.spe_layout(G, groups="club", pos={0: (0, 0), 33: (0, 9)}, fixed=[0, 33])
    assert tuple(pinned[33]) == (0, 9)
    for other in pinned, ne.spe_layout(G, groups="club", rule="epsilon"):
        assert compute_nearest_centroid_accuracy(other, clubs) >= 0.95
    G.add_node("spy", club="Officer")
    G.add_edge("spy", 5)
    extended = ne.extend_layout(G, pos)
    assert np.array_equal(extended[5], pos[5])
    assert compute_nearest_centroid_accuracy(extended, dict(G.nodes(data="club"))) == 1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"groups": "clubs"}, ValueError, "'clubs', but no node has"),
        ({"groups": {"x": 1}}, ValueError, "no key of groups"),
        ({"groups": [{0, 1}, {2}]}, TypeError, "dict from node to group"),
        ({"groups": {0: [1, 2]}}, TypeError, "node 0"),
        ({"groups": "club", "dim": 8}, ValueError, "groups requires dim <= 3"),
    ],
)
def test_invalid_groups_raise(options, error, message):
    with pytest.raises(error, match=message):
        ne.spe_layout(nx.karate_club_graph(), **options)


def test_a_group_between_the_members_of_another_moves_out():
    labels = np.array([0, 1, 0])
    Y = np.array([[-1.0], [1e-4], [1.0]])
    Y = GroupRegions(labels, 1, DEFAULT_CONFIG.groups).separate_groups(Y)
    assert compute_nearest_centroid_accuracy(dict(enumerate(Y)), dict(enumerate(labels))) == 1
    assert abs(Y[0, 0] - Y[2, 0]) > 0.5


def test_a_rule_does_not_cause_group_overlap():
    G = nx.cycle_graph(12)
    groups = {node: node % 2 for node in range(12)}
    assert (
        compute_nearest_centroid_accuracy(ne.spe_layout(G, groups=groups, rule="epsilon"), groups)
        == 1
    )


def test_singleton_groups_lie_around_a_large_group_without_shrinking_it():
    G = nx.barabasi_albert_graph(500, 2, seed=0)
    pos = ne.spe_layout(G, groups={node: max(node - 479, 0) for node in G})
    bulk, singletons = np.split(stack_positions(pos), [480])
    assert np.ptp(bulk, axis=0).max() > 0.65 * np.ptp(stack_positions(pos), axis=0).max()
    assert (Delaunay(bulk).find_simplex(singletons) < 0).all()
    assert pos.report.recall > 0.55


def test_the_area_of_a_group_follows_its_size():
    sizes = np.array([400 // rank for rank in range(1, 16)])
    labels = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    G = nx.barabasi_albert_graph(len(labels), 2, seed=0)
    Y = stack_positions(ne.spe_layout(G, groups=dict(enumerate(labels))))
    areas = np.array([ConvexHull(Y[labels == label]).volume for label in range(len(sizes))])
    assert (areas / sizes).max() < 3 * (areas / sizes).min()
    for label in range(len(sizes)):
        assert (Delaunay(Y[labels == label]).find_simplex(Y[labels != label]) < 0).all()


def test_keys_of_groups_match_nodes_as_text():
    G = nx.karate_club_graph()
    clubs = {str(node): club for node, club in G.nodes(data="club")}
    expected = stack_positions(ne.spe_layout(G, groups="club"))
    assert np.array_equal(stack_positions(ne.spe_layout(G, groups=clubs)), expected)
