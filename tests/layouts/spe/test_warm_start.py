"""spe_layout with initial positions: warm starts, fixed nodes, and one fixed axis."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import nx_embed as ne
from tests.support.drawing_metrics import (
    compute_edge_lengths,
    compute_mean_displacement,
    count_crossings,
    stack_positions,
)
from tests.support.strategies import draw_graph


@given(draw_graph())
def test_an_unchanged_graph_does_not_move(G):
    pos = ne.spe_layout(G)
    assert len(G) < 2 or compute_mean_displacement(pos, ne.spe_layout(G, pos=pos)) < 0.01


@pytest.mark.parametrize(
    "G",
    [
        nx.les_miserables_graph(),
        nx.petersen_graph(),
        nx.grid_graph([5, 5, 5]),
        nx.barabasi_albert_graph(1200, 1, seed=0),
        nx.gnm_random_graph(1500, 2000, seed=0),
    ],
    ids=len,
)
def test_a_larger_unchanged_graph_does_not_move_with_another_seed(G):
    pos = ne.spe_layout(G)
    assert compute_mean_displacement(pos, ne.spe_layout(G, pos=pos, seed=1)) < 0.01


def test_a_grid_is_recovered_from_a_circle():
    G = nx.grid_2d_graph(15, 15)
    assert ne.spe_layout(G, pos=nx.circular_layout(G)).report.recall == 1


def test_valid_initial_positions_are_used_as_a_warm_start():
    G = nx.planted_partition_graph(6, 40, 0.2, 0.003, seed=0)
    angles = 2 * np.pi * np.array([3, 0, 5, 1, 4, 2]) / 6
    rng = np.random.default_rng(0)
    initial_positions = {
        v: rng.normal([np.cos(angles[v // 40]), np.sin(angles[v // 40])], 0.15) for v in G
    }
    pos = ne.spe_layout(G, pos=initial_positions, scale=None)
    assert pos.report.recall > 0.8 * ne.spe_layout(G).report.recall
    centers = stack_positions(pos).reshape(6, 40, 2).mean(axis=1) @ [1, 1j]
    assert np.abs(np.angle(centers / np.exp(1j * angles))).max() < 0.5


def test_free_nodes_stay_within_their_distant_fixed_clusters():
    grid = nx.grid_2d_graph(12, 12)
    G = nx.union(grid, nx.relabel_nodes(grid, lambda v: (v[0] + 5000, v[1])))
    G.add_edge((11, 0), (5000, 0))
    free_nodes = [(3, 3), (7, 8), (5004, 6)]
    initial_positions = {v: np.array(v, float) for v in G if v not in free_nodes}
    pos = ne.spe_layout(G, pos=initial_positions, fixed=initial_positions)
    assert compute_edge_lengths(G.edges(free_nodes), pos).max() < 2


@given(draw_graph(), st.data(), st.sampled_from([0, 1]))
def test_a_nan_leaves_that_axis_free(G, data, axis):
    fixed = data.draw(st.lists(st.sampled_from(list(G)), unique=True, min_size=1))
    levels = {node: data.draw(st.integers(1990, 1993)) for node in fixed}
    initial_positions = {node: np.roll([level, np.nan], axis) for node, level in levels.items()}
    pos = ne.spe_layout(G, pos=initial_positions, fixed=fixed)
    assert all(pos[node][axis] == level for node, level in levels.items())
    assert (pdist(stack_positions(pos)) > 1e-3).all()


def compute_layered_positions(G):
    levels = {v: -level for level, row in enumerate(nx.topological_generations(G)) for v in row}
    return ne.spe_layout(G, pos={v: (np.nan, levels[v]) for v in G}, fixed=G)


def test_a_layered_tree_has_no_crossings_and_uniform_gaps():
    G = nx.balanced_tree(2, 4, create_using=nx.DiGraph)
    pos = compute_layered_positions(G)
    assert count_crossings(G, pos) == 0
    gaps = np.diff(sorted(pos[v][0] for v in range(15, 31)))
    assert gaps.min() > 0.5 * gaps.mean()


def test_layers_of_a_bipartite_graph_have_uniform_gaps():
    G = nx.davis_southern_women_graph()
    sides = dict(G.nodes(data="bipartite"))
    pos = ne.spe_layout(G, pos={v: (sides[v], np.nan) for v in G}, fixed=G)
    gaps = np.diff(sorted(pos[v][1] for v in G if sides[v] == 0))
    assert gaps.min() > 0.75 * gaps.mean()


def test_an_edge_that_skips_a_layer_avoids_its_nodes():
    pos = compute_layered_positions(nx.DiGraph(["ab", "bc", "ac", "cd", "ce", "cf"]))
    clearance = abs(pos["b"][0] - (pos["a"][0] + pos["c"][0]) / 2)
    assert clearance > 0.3 * np.diff(sorted(pos[v][0] for v in "def")).min()
