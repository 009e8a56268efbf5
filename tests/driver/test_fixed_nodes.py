"""Fixed nodes: their length unit, geographic coordinates, and nodes fixed on one axis."""

import itertools

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist

import nx_embed as ne
from tests.support.manifolds import stack_positions

nan = np.nan


def compute_edge_lengths(G, pos):
    return np.array([np.linalg.norm(pos[u] - pos[v]) for u, v in G.edges])


@pytest.mark.parametrize("geodesic", [True, False])
def test_all_components_share_one_length_unit(geodesic):
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(5, 5))
    G = nx.disjoint_union_all([grid] * 3)
    fixed_positions = {0: (0, 0), 4: (400, 0), 25: (0, 2000)}
    pos = ne.stress_layout(G, pos=fixed_positions, fixed=fixed_positions, geodesic=geodesic)
    means = compute_edge_lengths(G, pos).reshape(3, -1).mean(axis=1)
    assert means == pytest.approx([means[0]] * 3, rel=0.05)
    assert 90 < means[0] < 130


@pytest.mark.parametrize("weighting", ["kamada_kawai", "uniform"])
@pytest.mark.parametrize(("apart", "spacing"), [(60, 1), (1e4, 1), (1e4, 30)])
@pytest.mark.parametrize("share", [0.03, 0.4])
def test_free_nodes_stay_in_their_own_grid(apart, spacing, weighting, share):
    grid = nx.grid_2d_graph(10, 10)
    G = nx.disjoint_union(grid, grid)
    G.add_edge(95, 105)
    expected = np.vstack([list(grid), spacing * np.array(list(grid)) + (apart, 0)])
    free_mask = np.random.default_rng(0).random(200) < share
    free_mask[95] = True  # an endpoint of the bridge between the grids
    fixed_positions = {node: expected[node] for node in G if not free_mask[node]}
    pos = ne.stress_layout(G, pos=fixed_positions, fixed=fixed_positions, weighting=weighting)
    errors = np.linalg.norm(stack_positions(pos) - expected, axis=1) / np.repeat([1, spacing], 100)
    assert errors.max() < 2  # a free corner has a mirror image that fits as well
    assert errors[free_mask].mean() < 0.5


@pytest.mark.parametrize("unit", [1e-6, 1, 300])
def test_nan_leaves_an_axis_free(unit):
    G = nx.grid_2d_graph(6, 9)
    pos = ne.stress_layout(G, pos={v: (nan, unit * v[1]) for v in G}, fixed=G)
    assert [pos[v][1] for v in G] == [unit * v[1] for v in G]
    assert abs(np.corrcoef(stack_positions(pos)[:, 0], [v[0] for v in G])[0, 1]) > 0.99
    assert compute_edge_lengths(G, pos) == pytest.approx(unit, rel=0.4)


def test_a_tree_in_layers_has_no_crossing():
    G = nx.balanced_tree(2, 4)
    depth = nx.shortest_path_length(G, 0)
    pos = ne.stress_layout(G, pos={v: (nan, -depth[v]) for v in G}, fixed=G)
    for (a, b), (c, d) in itertools.combinations(G.edges, 2):
        if depth[a] == depth[c]:
            assert (pos[a][0] - pos[c][0]) * (pos[b][0] - pos[d][0]) >= 0
    assert pdist(stack_positions(pos)).min() > 0.1


@pytest.mark.parametrize("options", [{}, {"geodesic": False}, {"weighting": "curvilinear"}])
@pytest.mark.parametrize("dim", [2, 3])
def test_components_on_one_timeline_do_not_overlap(options, dim):
    G = nx.disjoint_union_all([nx.cycle_graph(6), *[nx.path_graph(3)] * 4, nx.empty_graph(5)])
    years = np.random.default_rng(0).integers(1990, 1994, len(G))
    fixed_positions = {v: (*[nan] * (dim - 1), years[v]) for v in G}
    fixed_positions[6] = (*[0.5] * (dim - 1), years[6])
    G.add_edge("free", "too")
    pos = ne.stress_layout(G, pos=fixed_positions, fixed=fixed_positions, dim=dim, **options)
    assert [pos[v][-1] for v in fixed_positions] == list(years)
    assert tuple(pos[6]) == fixed_positions[6]
    boxes = [
        stack_positions({v: pos[v] for v in component}) for component in nx.connected_components(G)
    ]
    for a, b in itertools.combinations(boxes, 2):
        assert (a.max(axis=0) < b.min(axis=0)).any() or (b.max(axis=0) < a.min(axis=0)).any()


def test_nodes_may_be_fixed_on_different_axes_or_none():
    G = nx.cycle_graph(8)
    fixed_positions = {0: (0, nan), 2: (nan, 5), 4: (10, nan), 6: (nan, nan)}
    pos = ne.stress_layout(G, pos=fixed_positions, fixed=fixed_positions)
    assert (pos[0][0], pos[2][1], pos[4][0]) == (0, 5, 10)
    assert pos.report.stress < 3 * ne.stress_layout(G).report.stress
    free = ne.stress_layout(G, pos={6: (nan, nan)}, fixed=[6])
    assert np.array_equal(stack_positions(free), stack_positions(ne.stress_layout(G)))


@pytest.mark.parametrize(("place", "fixed"), [((nan, 0), [0]), ((np.inf, nan), [0, 1])])
def test_only_a_fixed_node_may_have_nan_and_none_infinity(place, fixed):
    with pytest.raises(ValueError, match="node 1"):
        ne.stress_layout(nx.path_graph(3), pos={0: (nan, 1), 1: place}, fixed=fixed)


def test_fixing_one_axis_of_a_result_recovers_the_other():
    G = nx.grid_2d_graph(8, 11)
    unconstrained = ne.stress_layout(G, scale=40)
    pos = ne.stress_layout(G, pos={v: (nan, unconstrained[v][1]) for v in G}, fixed=G)
    assert pdist(stack_positions(pos)) == pytest.approx(
        pdist(stack_positions(unconstrained)), rel=0.03
    )
