"""Edge clearance, symmetry and crossing-free trees, checked by independent geometry code."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import nx_embed as ne
from nx_embed.inputs.edge_weights import read_ranking_weights
from nx_embed.layouts.spe.drawing.problem import DrawingProblem
from nx_embed.layouts.spe.drawing.stages.edge_clearance import clear_edges
from tests.support.drawing_metrics import compute_node_recalls, count_crossings, find_nodes_on_edges


def strip_labels_and_weights(G):
    G = nx.convert_node_labels_to_integers(G)
    return nx.compose(nx.empty_graph(len(G)), nx.Graph(list(G.edges)))


def compute_positions(G, seed=0):
    return np.array(list(ne.spe_layout(G, seed=seed).values()))


def run_edge_clearance(G, points, free_mask=None):
    free_mask = np.ones(points.shape, bool) if free_mask is None else free_mask
    edges = read_ranking_weights(G, "weight", None)[0].edges
    problem = DrawingProblem(edges, np.arange(len(G)), 2, 0, points, ~free_mask)
    return clear_edges(problem, points, free_mask)


def count_symmetries(G, points):
    """Count the rotations and reflections that map the weighted drawing onto itself within 1e-3."""
    z = (points - points.mean(axis=0)) @ [1, 1j]
    A = nx.to_numpy_array(G)
    farthest_index = np.argmax(abs(z))
    count = 0
    for source in z, z.conj():
        for target in z[np.isclose(abs(z), abs(z[farthest_index]), atol=1e-3)]:
            distances = abs((source * target / source[farthest_index])[:, None] - z)
            image = distances.argmin(axis=1)
            count += distances.min(axis=1).max() < 1e-3 and (A[np.ix_(image, image)] == A).all()
    return count


def add_random_weights(G):
    weights = np.random.default_rng(0).lognormal(size=len(G.edges))
    nx.set_edge_attributes(G, dict(zip(G.edges, weights, strict=True)), "weight")
    return G


@pytest.mark.parametrize(
    ("G", "least"),
    [
        (nx.petersen_graph(), 6),
        (nx.complete_graph(8), 16),
        (nx.cubical_graph(), 8),
        (nx.hypercube_graph(4), 4),
        (nx.circular_ladder_graph(7), 14),
        (nx.circular_ladder_graph(50), 50),
        (nx.complete_bipartite_graph(4, 4), 16),
        (nx.complete_bipartite_graph(2, 7), 2),
        (nx.chvatal_graph(), 2),  # its automorphisms are found only by backtracking
        (nx.krackhardt_kite_graph(), 2),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_symmetric_graphs_are_drawn_symmetric_without_edge_overlaps(G, least, seed):
    G = strip_labels_and_weights(G)
    points = compute_positions(G, seed)
    assert count_symmetries(G, points) >= least
    assert not find_nodes_on_edges(G, points)


@pytest.mark.parametrize("n", [4, 5, 9, 14, 20, 33, 50, 65, 120, 400])
def test_a_wheel_has_no_crossing(n):
    G = nx.wheel_graph(n)
    points = compute_positions(G)
    assert count_crossings(G, points) == 0
    assert count_symmetries(G, points) >= n - 1


def test_symmetry_respects_weights():
    G = nx.cycle_graph(8)
    nx.set_edge_attributes(G, {(i, (i + 1) % 8): 1 + 4 * (i % 2) for i in G}, "weight")
    points = compute_positions(G)
    lengths = np.linalg.norm(points - np.roll(points, -1, axis=0), axis=1)
    assert lengths[1::2].max() < 0.8 * lengths[::2].min()
    assert count_symmetries(G, points) >= 4


def test_atlas_graphs_have_high_recall_and_few_edge_overlaps():
    graphs = [G for G in nx.graph_atlas_g()[20::16] if nx.is_connected(G)]
    drawings = [(G, compute_positions(G)) for G in graphs]
    assert sum(bool(find_nodes_on_edges(G, points)) for G, points in drawings) <= 1
    assert np.mean([ne.neighbor_recall(G, dict(enumerate(p))) for G, p in drawings]) > 0.96


@pytest.mark.parametrize(
    ("G", "share"),
    [(nx.karate_club_graph(), 0), (nx.tutte_graph(), 0), (nx.les_miserables_graph(), 0.15)],
)
def test_few_nodes_overlap_edges_in_larger_graphs(G, share):
    G = strip_labels_and_weights(G)
    assert len(find_nodes_on_edges(G, compute_positions(G))) <= share * len(G)


@pytest.mark.parametrize(
    "G",
    [
        nx.path_graph(2),
        nx.path_graph(30),
        nx.star_graph(200),
        nx.balanced_tree(3, 5),
        nx.balanced_tree(65, 2),
        nx.random_labeled_tree(600, seed=0),
        nx.barabasi_albert_graph(3000, 1, seed=0),
        add_random_weights(nx.barabasi_albert_graph(400, 1, seed=1)),
        nx.Graph([(0, i) for i in range(1, 300)] + [(i, i + 299) for i in range(1, 300)]),
    ],
    ids=len,
)
def test_no_edges_of_a_tree_cross(G):
    points = compute_positions(G)
    assert count_crossings(G, points) == 0
    assert pdist(points).min() > 1e-5 * np.ptp(points)


@pytest.mark.parametrize(
    ("branching", "depth", "dim"), [(3, 3, 2), (4, 4, 2), (3, 5, 2), (5, 3, 2), (4, 3, 3)]
)
def test_up_to_five_leaves_are_nearest_to_their_parent(branching, depth, dim):
    G = nx.balanced_tree(branching, depth)
    pos = ne.spe_layout(G, dim=dim)
    assert pos.report.recall > 0.9
    assert dim == 3 or count_crossings(G, pos) == 0


def test_no_edges_of_a_packed_forest_cross():
    G = nx.disjoint_union_all(nx.barabasi_albert_graph(n, 1, seed=n) for n in [200, *range(2, 25)])
    assert count_crossings(G, compute_positions(G)) == 0


def test_a_tree_has_high_recall_and_uniform_leaf_distances():
    G = nx.barabasi_albert_graph(500, 1, seed=2)
    points = compute_positions(G)
    distances = cdist(points, points)
    recalls = []
    assert pdist(points).min() > 0.08 * np.ptp(points, axis=0).max() / len(G) ** 0.5
    for node in G:
        others = [
            other for other in np.argsort(distances[node]) if G[other].keys() != G[node].keys()
        ]
        recalls.append(np.isin(others[: len(G[node])], list(G[node])).mean())
        leaves = distances[node, [other for other in G[node] if len(G[other]) == 1]]
        assert not len(leaves) or leaves.max() < 1.5 * leaves.min()
    assert np.mean(recalls) > 0.92
    assert compute_node_recalls(G, points).mean() > 0.74  # counting twins as non-neighbors


def test_higher_weight_edges_of_a_tree_are_shorter():
    G = add_random_weights(nx.random_labeled_tree(150, seed=3))
    points = compute_positions(G)
    distances = cdist(points, points)
    order_matches = [
        (G[node][a]["weight"] > G[node][b]["weight"]) == (distances[node, a] < distances[node, b])
        for node in G
        for a, b in combinations(G[node], 2)
    ]
    assert np.mean(order_matches) > 0.9


def test_a_warm_start_without_overlaps_is_unchanged():
    G = nx.petersen_graph()
    points = np.array(list(nx.shell_layout(G, [range(5, 10), range(5)], rotate=1e-9).values()))
    assert (run_edge_clearance(G, points) == points).all()


@pytest.mark.parametrize("axes", [(True, True), (False, True)])
def test_edge_clearance_moves_only_free_coordinates_of_overlapping_nodes(axes):
    G = nx.empty_graph(6)
    G.add_edges_from([(0, 1), (2, 3)])
    points = np.array([[0, 0], [2, 0], [1, 0], [1, 1], [3, 3], [0, 3]], dtype=float)
    free_mask = np.tile(axes, (6, 1))
    free_mask[0] = False
    refined_points = run_edge_clearance(G, points, free_mask)
    assert find_nodes_on_edges(G, points) == {2}
    assert not find_nodes_on_edges(G, refined_points)
    assert (refined_points[~free_mask] == points[~free_mask]).all()
    assert (refined_points[3:] == points[3:]).all()
    assert abs(refined_points - points).max() < 0.7


def test_a_dense_graph_is_returned_unchanged():
    G = nx.gnm_random_graph(200, 3000, seed=0)
    points = np.random.default_rng(0).random((200, 2))
    assert run_edge_clearance(G, points) is points


def test_edge_clearance_keeps_highest_weight_neighbors_nearest():
    G = nx.convert_node_labels_to_integers(nx.les_miserables_graph())
    points = compute_positions(G)
    distances = cdist(points, points) + np.diag(np.full(len(G), np.inf))
    weights = nx.to_numpy_array(G)
    assert len(find_nodes_on_edges(G, points)) <= 0.15 * len(G)
    assert np.mean(weights[list(G), distances.argmin(axis=1)] == weights.max(axis=1)) > 0.55


def test_a_regular_projection_of_a_3d_grid_is_unchanged():
    G = nx.grid_graph([5, 5, 5])
    points = np.array(G) @ np.array([[1, 0], [-0.52, 0.85], [-0.47, -0.88]])
    assert (run_edge_clearance(G, points) == points).all()


def test_edge_clearance_accepts_weights_with_isolated_and_coincident_nodes():
    G = add_random_weights(nx.gnm_random_graph(30, 30, seed=1))
    assert nx.number_of_isolates(G)
    rng = np.random.default_rng(0)
    points = 1e6 * rng.integers(3, size=(30, 2))
    free_mask = rng.random((30, 2)) < 0.7
    refined_points = run_edge_clearance(G, points, free_mask)
    assert np.isfinite(refined_points).all()
    assert (refined_points[~free_mask] == points[~free_mask]).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_pinned_layout_with_isolated_nodes_has_edge_clearance(is_weighted, seed):
    G = strip_labels_and_weights(nx.karate_club_graph())
    G = add_random_weights(G) if is_weighted else G
    initial_pos = nx.kamada_kawai_layout(G, weight=None) | {34: (1.2, 1.2), 35: (1.2, 1.2)}
    G.add_nodes_from([34, 35])
    fixed = [0, 33, 35]
    pos = ne.spe_layout(G, pos=initial_pos, fixed=fixed, seed=seed)
    assert all(np.array_equal(pos[node], initial_pos[node]) for node in fixed)
    assert len(find_nodes_on_edges(G, pos.to_numpy())) <= 1  # 8 to 10 without edge clearance


@pytest.mark.parametrize("seed", range(3))
def test_a_pinned_layout_accepts_weights_with_isolated_and_coincident_nodes(seed):
    G = add_random_weights(nx.gnm_random_graph(30, 30, seed=1))
    G.add_node(30)
    initial_points = 1e6 * np.random.default_rng(seed).integers(3, size=(31, 2))
    fixed = list(range(0, 31, 3))  # 11 pins on 9 distinct points, so some coincide
    pos = ne.spe_layout(G, pos=dict(enumerate(initial_points)), fixed=fixed, seed=seed)
    points = pos.to_numpy()
    assert np.isfinite(points).all()
    assert (points[fixed] == initial_points[fixed]).all()
    assert pdist(np.delete(points, fixed, axis=0)).min() > 1e-3 * np.ptp(points)
