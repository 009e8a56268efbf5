"""`spe_layout` with nodes pinned on one axis."""

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist

import nx_embed as ne
from tests.support.drawing_metrics import compute_crowded_fraction, count_crossings

TIMELINE = nx.barabasi_albert_graph(40, 2, seed=0)
YEARS = {node: 1990 + node // 2 for node in TIMELINE}


def draw_pinned(G, levels, axis, **options):
    pins = {node: np.roll([level, np.nan], axis) for node, level in levels.items()}
    pos = ne.spe_layout(G, pos=pins, fixed=pins, **options)
    assert {node: pos[node][axis] for node in levels} == levels
    return pos


def compute_aspect_ratio(pos):
    extents = np.ptp(pos.to_numpy(), axis=0)
    return extents.max() / extents.min()


@pytest.mark.parametrize("height", [5, 6])
@pytest.mark.parametrize("sign", [-1, 1])
def test_a_tree_pinned_by_depth_has_no_crossing(height, sign):
    G = nx.balanced_tree(3, height)
    pos = draw_pinned(G, {v: sign * d for v, d in nx.shortest_path_length(G, 0).items()}, 1)
    assert count_crossings(G, pos) == 0
    assert compute_aspect_ratio(pos) < 1.7


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_timeline_fills_a_figure(axis, unit):
    pos = draw_pinned(TIMELINE, {node: unit * year for node, year in YEARS.items()}, axis)
    assert compute_aspect_ratio(pos) < 1.7
    assert compute_crowded_fraction(pos) == 0


def test_two_columns_fill_a_figure():
    G = nx.davis_southern_women_graph()
    assert compute_aspect_ratio(draw_pinned(G, dict(G.nodes(data="bipartite")), 0)) < 1.7


def test_a_timeline_with_undated_nodes_fills_a_figure():
    pos = draw_pinned(TIMELINE, {node: YEARS[node] for node in TIMELINE if node % 4}, 0)
    assert compute_aspect_ratio(pos) < 1.7
    assert compute_crowded_fraction(pos) == 0


def test_a_timeline_with_groups_or_a_negative_edge_fills_a_figure():
    groups = {node: node % 2 for node in TIMELINE}
    assert compute_aspect_ratio(draw_pinned(TIMELINE, YEARS, 0, groups=groups)) < 1.8
    G = TIMELINE.copy()
    G.add_edge(20, 21, weight=-1)
    assert compute_aspect_ratio(draw_pinned(G, YEARS, 0)) < 1.8


def test_a_few_pins_on_one_axis_leave_an_spe_drawing():
    G = nx.grid_2d_graph(8, 8)
    assert ne.neighbor_recall(G, draw_pinned(G, {(0, 0): 0, (7, 7): 10}, 0)) > 0.8


def test_the_rows_are_those_of_layered_layout():
    pinned = draw_pinned(TIMELINE, YEARS, 0).to_numpy()
    layered = ne.layered_layout(TIMELINE, layers=YEARS, align="vertical", scale=None).to_numpy()
    assert np.allclose(pdist(pinned), pdist(layered))


@pytest.mark.parametrize("pinned_fraction", [1, 0.8])
def test_many_components_fill_a_figure(pinned_fraction):
    G = nx.Graph((node, node + 1) for node in range(0, 200, 2))
    rng = np.random.default_rng(0)
    years = {node: int(rng.integers(1990, 2010)) for node in G if rng.random() < pinned_fraction}
    pos = draw_pinned(G, years, 0)
    assert compute_aspect_ratio(pos) < 1.7
    assert pdist(pos.to_numpy()).min() > 1e-3 * np.ptp(pos.to_numpy(), axis=0).max()
