"""A small change to the input makes a small change to the drawing's quality."""

from functools import cache

import networkx as nx
import numpy as np
import pytest

import nx_embed as ne
from nx_embed.layouts.spe.drawing.config import DEFAULT_CONFIG
from tests.support.drawing_metrics import compute_bulk_width, compute_node_recalls
from tests.support.graph_families import build_caterpillar, build_torus

SEED = 0
MAX_RECALL_CHANGE = 0.15
MIN_BULK_WIDTH = 0.6

FAMILIES = {
    "balanced tree": lambda: nx.balanced_tree(3, 4),
    "preferential tree": lambda: nx.barabasi_albert_graph(150, 1, seed=0),
    "caterpillar": lambda: build_caterpillar(40, 3),
    "grid": lambda: nx.grid_2d_graph(14, 11),
    "ladder": lambda: nx.ladder_graph(70),
    "solid grid": lambda: nx.grid_graph([5, 5, 5]),
    "torus": lambda: build_torus(10, 10),
    "long torus": lambda: build_torus(30, 12),
    "hypercube": lambda: nx.hypercube_graph(6),
    "small world": lambda: nx.connected_watts_strogatz_graph(200, 6, 0.05, seed=0),
}


@cache
def build_graph(family):
    return nx.convert_node_labels_to_integers(FAMILIES[family]())


def compute_recall(G, pos):
    return compute_node_recalls(G, pos, sample_size=400).mean()


@cache
def compute_cold_start_recall(family):
    return compute_recall(build_graph(family), ne.spe_layout(build_graph(family), seed=SEED))


def add_edge(G, rng):
    u = int(rng.integers(len(G)))
    G.add_edge(u, int(rng.choice(sorted(nx.non_neighbors(G, u)))))


def add_leaf(G, rng):
    G.add_edge(int(rng.integers(len(G))), "leaf")


def add_negative_leaf(G, rng):
    G.add_edge(int(rng.integers(len(G))), "leaf", weight=-1)


def change_weight(G, rng):
    G.edges[rng.choice(list(G.edges)).tolist()]["weight"] = rng.choice([0.01, 100])


def add_singleton_groups(G, rng):
    singletons = rng.choice(len(G), 3, replace=False).tolist()
    return {"groups": {node: node if node in singletons else "bulk" for node in G}}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "apply_change", [add_edge, add_leaf, add_negative_leaf, change_weight, add_singleton_groups]
)
def test_a_small_change_keeps_the_recall_and_the_scale(family, apply_change):
    G = build_graph(family).copy()
    options = apply_change(G, np.random.default_rng(SEED)) or {}
    pos = ne.spe_layout(G, seed=SEED, **options)
    assert abs(compute_recall(G, pos) - compute_cold_start_recall(family)) <= MAX_RECALL_CHANGE
    assert compute_bulk_width(pos) >= MIN_BULK_WIDTH


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("initialize", [nx.circular_layout, nx.spectral_layout, nx.spiral_layout])
def test_any_initial_positions_give_nearly_the_recall_of_a_cold_start(family, initialize):
    G = build_graph(family)
    pos = ne.spe_layout(G, pos=initialize(G))
    assert compute_recall(G, pos) >= 0.9 * compute_cold_start_recall(family)


def build_small_world(n):
    return nx.connected_watts_strogatz_graph(n, 4, 0.1, seed=0)


def build_prism(n):
    return nx.circular_ladder_graph(n // 2)


def build_long_torus(n):
    return build_torus(n // 5, 5)


def build_binary_tree(n):
    return nx.full_rary_tree(2, n)


SMALL_THRESHOLDS = [
    DEFAULT_CONFIG.tree.max_single_level_nodes,
    DEFAULT_CONFIG.max_small_nodes,
    DEFAULT_CONFIG.clearance.max_medium_nodes,
    DEFAULT_CONFIG.pivot_stress.pivot_counts[0],
    DEFAULT_CONFIG.search.max_nodes,
]


@pytest.mark.parametrize(
    ("build", "threshold"),
    [
        *(
            (build, threshold)
            for build in [build_small_world, build_prism, build_long_torus, build_binary_tree]
            for threshold in SMALL_THRESHOLDS
        ),
        (build_small_world, DEFAULT_CONFIG.clearance.max_sparse_edges // 2),
        (build_small_world, DEFAULT_CONFIG.max_cache_resident_nodes),
        (build_binary_tree, DEFAULT_CONFIG.tree.max_nodes),
    ],
)
def test_crossing_a_size_threshold_keeps_the_recall_and_the_scale(build, threshold):
    below, above = (ne.spe_layout(build(n)) for n in (threshold, threshold + 5))
    assert abs(below.report.recall - above.report.recall) <= MAX_RECALL_CHANGE
    assert min(compute_bulk_width(below), compute_bulk_width(above)) >= MIN_BULK_WIDTH
