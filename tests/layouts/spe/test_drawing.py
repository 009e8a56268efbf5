"""spe_layout under the knn rule in a fixed dimension."""

import subprocess
import sys
from unittest.mock import Mock

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import nx_embed as ne
from nx_embed.layouts.spe.drawing import cold_start
from nx_embed.layouts.spe.drawing.stages import sequence
from tests.support.drawing_metrics import (
    compute_crowded_fraction,
    compute_edge_lengths,
    compute_node_recalls,
    compute_recall_ignoring_twins,
    compute_stress,
    count_crossings,
    is_exact,
    stack_positions,
)
from tests.support.graph_families import (
    build_caterpillar,
    build_road_network,
    build_torus,
    build_triangulated_funnel,
)
from tests.support.strategies import draw_connected_graph, draw_graph


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("G", "recall"), [(nx.karate_club_graph(), 0.75), (nx.les_miserables_graph(), 0.81)]
)
def test_social_graphs_preserve_neighbors_and_distances_without_overlap(G, recall, seed):
    pos = ne.spe_layout(G, weight=None, seed=seed)
    assert compute_recall_ignoring_twins(G, pos) > recall
    assert ne.stress(G, pos, length=None) < 0.15
    assert compute_crowded_fraction(pos) == 0


@pytest.mark.parametrize(
    ("G", "dim", "published"), [(nx.frucht_graph(), 2, 1.0), (nx.desargues_graph(), 3, 1.0)]
)
def test_gari_reaches_the_best_published(G, dim, published):
    assert ne.gari(G, ne.spe_layout(G, dim=dim)) >= published


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("G", "gari"), [(nx.icosahedral_graph(), 0.62), (nx.desargues_graph(), 0.59)]
)
def test_gari_of_symmetric_drawings(G, gari, seed):
    assert ne.gari(G, ne.spe_layout(G, seed=seed)) >= gari


@pytest.mark.parametrize(
    "G",
    [
        *map(nx.path_graph, [5, 400]),
        *map(nx.cycle_graph, [5, 40, 400]),
        *map(nx.ladder_graph, [2, 20, 400]),
        *(nx.grid_2d_graph(*shape) for shape in [(3, 7), (23, 23), (150, 6)]),
        nx.Graph([*nx.ladder_graph(400).edges, (133, "leaf")]),
        nx.triangular_lattice_graph(5, 30),
        nx.hexagonal_lattice_graph(6, 9),
    ],
    ids=str,
)
def test_regular_shapes_are_exact_with_equal_edges(G):
    pos = ne.spe_layout(G, scale=None)
    assert pos.report.recall == 1
    assert np.allclose(compute_edge_lengths(G.edges, pos), 1, atol=0.05)


@pytest.mark.parametrize(
    "G", [nx.grid_graph([6, 6, 6]), nx.grid_2d_graph(40, 8, periodic=(False, True))], ids=len
)
def test_3d_lattices_and_cylinders_keep_neighbors_and_their_shape(G):
    pos = ne.spe_layout(G)
    assert pos.report.recall > 0.5
    assert compute_stress(G, pos) < 0.14
    assert compute_crowded_fraction(pos) <= 0.01


@pytest.mark.parametrize(
    ("G", "dim", "recall"),
    [
        (nx.hypercube_graph(7), 2, 0.48),
        (nx.hypercube_graph(8), 2, 0.46),
        (build_torus(10, 10), 2, 0.62),
        (build_torus(6, 6, 6), 2, 0.55),
        (nx.cycle_graph(100), 1, 0.28),
    ],
    ids=str,
)
def test_regular_graphs_that_cannot_lie_flat_keep_their_neighbors(G, dim, recall):
    assert ne.spe_layout(G, dim=dim).report.recall > recall


def test_a_long_torus_is_an_untorn_ring():
    G = build_torus(30, 12)
    pos = ne.spe_layout(G, scale=None)
    radii = np.linalg.norm(stack_positions(pos), axis=1)
    assert radii.min() > 0.25 * radii.max()
    assert compute_edge_lengths(G.edges, pos).max() < 0.5 * radii.max()


@pytest.mark.parametrize(
    "G",
    [nx.path_graph(40), nx.path_graph(2000), build_caterpillar(100, 3), nx.lollipop_graph(8, 150)],
    ids=len,
)
def test_long_graphs_are_curved_to_fill_the_frame(G):
    pos = ne.spe_layout(G)
    width, height = np.ptp(stack_positions(pos), axis=0)
    assert height > 0.45 * width
    assert pos.report.recall > 0.9
    assert compute_crowded_fraction(pos) <= 0.05


def test_a_short_path_is_straight():
    assert np.ptp(stack_positions(ne.spe_layout(nx.path_graph(12))), axis=0).min() < 0.01


def test_a_road_network_keeps_its_neighbors():
    assert ne.spe_layout(build_road_network(400)).report.recall > 0.985


def test_a_curved_triangle_mesh_keeps_its_hole_and_has_few_crossings():
    G, rings = build_triangulated_funnel([16, 17, 18, 20, 22, 26, 30, 36, 44, 54, 66, 80])
    pos = ne.spe_layout(G)
    hole = np.array([pos[node] for node in rings[0]])
    assert np.linalg.norm(stack_positions(pos) - hole.mean(axis=0), axis=1).min() > 0.04
    assert pos.report.recall > 0.95
    assert count_crossings(G, pos) < 0.01 * len(G.edges)


def test_a_ladder_has_no_crossing():
    G = nx.ladder_graph(20)
    assert count_crossings(G, ne.spe_layout(G)) == 0


def test_an_irregular_mesh_has_no_long_edges():
    G = nx.grid_2d_graph(25, 25)
    G.add_edges_from(((i, j), (i + 1, j + 1)) for i in range(24) for j in range(24) if i * j % 3)
    pos = ne.spe_layout(G, scale=None)
    assert pos.report.recall > 0.9
    assert compute_edge_lengths(G.edges, pos).max() < 2.5


def test_a_small_world_graph_is_not_classified_as_a_mesh():
    assert ne.spe_layout(nx.watts_strogatz_graph(3000, 6, 0.05, seed=1)).report.recall > 0.88


def test_communities_are_separated():
    G = nx.planted_partition_graph(6, 60, 0.2, 0.005, seed=1)
    Y = stack_positions(ne.spe_layout(G))
    centers = Y.reshape(6, 60, 2).mean(axis=1)
    nearest = np.linalg.norm(Y[:, None] - centers, axis=2).argmin(axis=1)
    assert (nearest == np.arange(360) // 60).mean() > 0.95


@pytest.mark.parametrize(
    "G",
    [nx.star_graph(1500), nx.complete_graph(250), nx.complete_bipartite_graph(20, 1000)],
    ids=str,
)
def test_graphs_with_many_twins_have_little_overlap(G):
    assert compute_crowded_fraction(ne.spe_layout(G)) <= 0.01


@pytest.mark.parametrize("n", [300, 6000])
def test_recall_increases_with_dim(n):
    G = nx.powerlaw_cluster_graph(n, 2, 0.5, seed=0)
    recalls = [
        ne.spe_layout(G, dim=dim).report.recall for dim in ([2, 3, 6] if n < 999 else [2, 3])
    ]
    assert recalls[0] > 0.5
    assert (np.diff(recalls) > 0).all()


def test_heavy_edges_are_drawn_shorter():
    G = nx.random_regular_graph(6, 200, seed=0)
    heavy_subgraph = nx.Graph(list(nx.maximal_matching(G)))
    nx.set_edge_attributes(G, dict.fromkeys(heavy_subgraph.edges, 20), "weight")
    weighted, unweighted = (ne.spe_layout(G, weight=name, scale=None) for name in ["weight", None])
    assert (
        compute_edge_lengths(heavy_subgraph.edges, weighted).mean()
        < 0.5 * compute_edge_lengths(heavy_subgraph.edges, unweighted).mean()
    )


@given(draw_graph())
def test_the_report_has_the_recall_of_the_positions(G):
    pos = ne.spe_layout(G)
    recalls = compute_node_recalls(G, pos)
    assert pos.report.recall == pytest.approx(recalls.mean() if len(recalls) else 1)


EXACT_FAMILIES = [nx.path_graph, nx.cycle_graph, nx.ladder_graph, nx.complete_graph]


@given(
    st.lists(st.tuples(st.sampled_from(EXACT_FAMILIES), st.integers(3, 9)), min_size=2, max_size=4)
)
def test_packing_keeps_exact_components_exact(components):
    G = nx.disjoint_union_all(build_graph(size) for build_graph, size in components)
    assert is_exact(G, ne.spe_layout(G))


def test_small_components_of_a_large_graph_take_fewer_steps_at_the_same_recall(monkeypatch):
    components = [nx.connected_watts_strogatz_graph(15, 4, 0.4, seed=seed) for seed in range(24)]
    step_counts = []
    maximize_soft_recall = sequence.maximize_soft_recall

    def record_step_count(state, step_count):
        step_counts.append(step_count)
        maximize_soft_recall(state, step_count)

    monkeypatch.setattr(sequence, "maximize_soft_recall", record_step_count)
    separate_recall = np.mean([ne.spe_layout(G).report.recall for G in components])
    separate_step_count = sum(step_counts)
    step_counts.clear()
    assert ne.spe_layout(nx.disjoint_union_all(components)).report.recall > separate_recall - 0.05
    assert sum(step_counts) < separate_step_count / 2


@given(draw_graph(), st.data())
def test_fixed_nodes_are_exact_and_missing_positions_are_filled(G, data):
    placed = data.draw(st.lists(st.sampled_from(list(G)), unique=True, min_size=1))
    fixed = data.draw(st.lists(st.sampled_from(placed), unique=True))
    initial_positions = {node: (3.0 * i, 1e-3 * i * i) for i, node in enumerate(placed)}
    pos = ne.spe_layout(G, pos=initial_positions, fixed=fixed)
    assert all(tuple(pos[node]) == initial_positions[node] for node in fixed)
    assert (pdist(stack_positions(pos)) > 1e-6).all()
    if not fixed and len(G) > 1:
        assert np.abs(stack_positions(pos)).max() == pytest.approx(1)


@given(draw_connected_graph(min_nodes=3))
def test_coincident_initial_positions_are_separated(G):
    assert pdist(stack_positions(ne.spe_layout(G, pos=dict.fromkeys(G, (0, 0))))).min() > 0.01


def test_a_near_zero_weight_with_initial_positions():
    G = nx.Graph([(0, 1), (1, 2), (2, 0), (3, 4, {"weight": 1e-30})])
    assert ne.spe_layout(G, pos=nx.circular_layout(G)).report.recall == 1


@pytest.mark.parametrize("fixed", [[0], [0, 33], [0, 33, 16, 25]])
def test_recall_stays_high_with_a_few_fixed_nodes(fixed):
    G = nx.karate_club_graph()
    initial_positions = dict(
        zip([0, 33, 16, 25], [(0, 0), (500, 0), (-300, 100), (500, -300)], strict=True)
    )
    fixed_arguments = {"pos": {v: initial_positions[v] for v in fixed}, "fixed": fixed}
    recalls = [ne.spe_layout(G, seed=seed, **fixed_arguments).report.recall for seed in range(5)]
    assert np.median(recalls) > 0.65  # a single seed's recall depends on the CPU's rounding


def test_a_snapshot_stays_aligned():
    G = nx.karate_club_graph()
    before = {node: -p[::-1] for node, p in ne.spe_layout(G).items()}
    G.add_edge(5, "leaf")
    after = ne.spe_layout(G, pos=before)
    assert np.median([np.linalg.norm(after[node] - before[node]) for node in before]) < 0.2


def test_random_initial_positions_are_discarded():
    G = nx.les_miserables_graph()
    pos = ne.spe_layout(G, weight=None, pos=nx.random_layout(G, seed=0))
    assert compute_recall_ignoring_twins(G, pos) > 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": [0]}, "node 0 is fixed"),
        ({"fixed": [9], "pos": {9: (0, 0)}}, "9, which is not a node"),
        ({"pos": {0: (0, 0, 0)}}, "dim=3"),
        ({"pos": {0: (0, np.nan)}}, "node 0"),
        ({"pos": {"x": (0, 0)}}, "no key of pos"),
    ],
)
def test_invalid_initial_positions_raise(options, message):
    with pytest.raises(ValueError, match=message):
        ne.spe_layout(nx.path_graph(4), **options)


def test_default_layout_imports_no_heavy_library():
    script = (
        "import sys, nx_embed as ne; assert 'numba' not in sys.modules\n"
        "import networkx as nx; ne.spe_layout(nx.karate_club_graph())\n"
        "print(*{'cvxpy', 'matplotlib', 'sklearn', 'scipy.optimize'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_many_small_components_are_drawn_in_one_batch(dim, monkeypatch):
    rng = np.random.default_rng(0)
    components = [nx.cycle_graph(6) for _ in range(30)] + [nx.path_graph(2)]
    components += [nx.random_labeled_tree(9, seed=seed) for seed in range(30)]
    G = nx.disjoint_union_all(components)
    nx.set_edge_attributes(G, {edge: 1 + rng.random() for edge in G.edges}, "weight")
    monkeypatch.setattr(
        cold_start, "generate_candidates", spy := Mock(wraps=cold_start.generate_candidates)
    )
    pos = ne.spe_layout(G, dim=dim)
    assert spy.call_count <= 3
    assert pos.report.strong_recall > (0.6 if dim == 1 else 0.9)
    assert dim != 2 or count_crossings(G, pos) == 0
