"""Invariants of every layout, on seeded ill-conditioned inputs."""

import inspect
from functools import cache

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform

import nx_embed as ne
from tests.support.manifolds import stack_positions

pytestmark = pytest.mark.filterwarnings("ignore::nx_embed.ConvergenceWarning")

GRAPH_METHODS = ["spe", "spe_sdp", "spectral", "eigenmap", "isomap", "stress", "lle", "local_mds"]
GRAPH_METHODS += ["tetrahedral", "mvu", "mve", "layered"]
METHODS = [*GRAPH_METHODS, "mds", "pca", "lda"]
LENGTH_PRESERVING_METHODS = ["isomap", "stress", "local_mds", "tetrahedral", "mvu", "mve"]
SLOW_METHODS = ("spe_sdp", "mvu", "mve")

POINT_GENERATORS = {
    "outlier": lambda rng, n: np.vstack([rng.normal(size=(n - 1, 2)), [[99999, 0]]]),
    "far outlier": lambda rng, n: np.vstack([rng.normal(size=(n - 1, 2)), [[1e10, 0]]]),
    "heavy tails": lambda rng, n: rng.lognormal(0, 4, size=(n, 2)),
    "far clusters": lambda rng, n: rng.normal(size=(n, 2)) + 1e7 * (np.arange(n) % 3)[:, None],
    "dense line": lambda rng, n: rng.random((n, 1)) ** 4 * [0.6, 0.8],
}
NETWORKS = {
    "karate": nx.Graph(nx.karate_club_graph().edges),
    "grid": nx.convert_node_labels_to_integers(nx.grid_2d_graph(5, 8)),
    "tree": nx.random_labeled_tree(40, seed=0),
    "forest": nx.disjoint_union_all(
        [
            nx.triangular_lattice_graph(4, 8),
            nx.cycle_graph(12),
            nx.balanced_tree(2, 3),
            nx.path_graph(1),
        ]
    ),
}


def run_layout(method, G, X=None, **options):
    """Run `method` on the input that it accepts: `G`, the distance matrix of `X`, or `X`."""
    if method == "spectral":
        options["matrix"] = "normalized"
    if method == "lda":
        options["labels"] = {node: node % 3 for node in G}
    if method in ("pca", "lda"):
        options["vectors"] = dict(enumerate(X))
    return getattr(ne, f"{method}_layout")(cdist(X, X) if method == "mds" else G, **options)


@cache
def get_cached_layout(method, network):
    return run_layout(method, NETWORKS[network])


def assert_similar_except_coincident_nodes(scaled, unscaled):
    width = np.ptp(unscaled, axis=0).max()
    distances = squareform(pdist(unscaled))
    coincident_mask = distances <= 1e-8 * width
    distinct_mask = coincident_mask.sum(axis=1) == 1
    # Use non-coincident nodes if there are two or more. Otherwise the medians ignore the few moved
    # ones.
    rows = distinct_mask if distinct_mask.sum() > 1 else slice(None)
    outermost = np.linalg.norm(unscaled - np.median(unscaled, axis=0), axis=1).argmax()
    unscaled_size, scaled_size = (
        np.ptp(points[rows], axis=0).max()
        if distinct_mask.sum() > 1
        else np.median(np.linalg.norm(points - points[outermost], axis=1))
        for points in (unscaled, scaled)
    )
    factor = unscaled_size / scaled_size
    rescaled = scaled * factor
    displacements = np.linalg.norm(
        rescaled - unscaled - np.median((rescaled - unscaled)[rows], axis=0), axis=1
    )
    assert displacements[distinct_mask].max(initial=0) < 1e-12 * width
    assert (
        displacements
        < 0.5 * np.where(coincident_mask, np.inf, distances).min(axis=1) + 1e-8 * width
    ).all()


def test_methods_lists_every_layout():
    layouts = {name for name in ne.__all__ if name.endswith("_layout")}
    scalable_layouts = {
        n for n in layouts if "scale" in inspect.signature(getattr(ne, n)).parameters
    }
    collection_layouts = {"graph_space_layout", "sequence_layout"}
    assert scalable_layouts - collection_layouts == {f"{method}_layout" for method in METHODS}


@pytest.mark.parametrize("cloud", POINT_GENERATORS)
@pytest.mark.parametrize("method", METHODS)
def test_the_default_is_the_unscaled_result_shifted_and_scaled(method, cloud):
    X = POINT_GENERATORS[cloud](np.random.default_rng(0), 18 if method in SLOW_METHODS else 90)
    G = ne.knn_graph(X, 5, connect=True)
    scaled, unscaled = (run_layout(method, G, X, scale=scale) for scale in (1, None))
    assert_similar_except_coincident_nodes(stack_positions(scaled), stack_positions(unscaled))
    if method in ("isomap", "stress", "local_mds", "tetrahedral", "mds"):
        assert ne.stress(G, scaled) <= ne.stress(G, unscaled) + 0.02


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_scaling_preserves_component_shapes_and_relative_lengths(method):
    G = NETWORKS["forest"]
    scaled = stack_positions(get_cached_layout(method, "forest"))
    unscaled = stack_positions(run_layout(method, G, scale=None))
    for component in [G] if method in LENGTH_PRESERVING_METHODS else nx.connected_components(G):
        if len(component) > 1:
            assert_similar_except_coincident_nodes(
                scaled[list(component)], unscaled[list(component)]
            )


@pytest.mark.parametrize("network", ["karate", "forest"])
@pytest.mark.parametrize("method", ["spe", "spe_sdp", "stress"])
def test_reported_scores_match_the_public_functions(method, network):
    G = NETWORKS[network]
    pos = get_cached_layout(method, network)
    scores = {"recall": "neighbor_recall", "stress": "stress", "strong_recall": "strong_recall"}
    reported = {name: getattr(pos.report, name) for name in scores}
    reported = {name: value for name, value in reported.items() if value is not None}
    assert reported
    assert reported == pytest.approx({name: getattr(ne, scores[name])(G, pos) for name in reported})


@pytest.mark.parametrize("method", sorted(set(GRAPH_METHODS) - {"spe", "spe_sdp", "stress"}))
def test_other_methods_report_no_score(method):
    report = get_cached_layout(method, "forest").report
    assert (report.recall, report.strong_recall, report.stress) == (None, None, None)


@pytest.mark.parametrize("start", ["pins", "all"])
@pytest.mark.parametrize("share", [0.2, 0.6])
@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("method", ["spe", "stress"])
def test_pinning_part_of_a_result_keeps_its_scale_and_quality(method, network, share, start):
    G = NETWORKS[network]
    reference_pos = {
        node: 70 * point + 5 for node, point in get_cached_layout(method, network).items()
    }
    fixed = np.random.default_rng(1).permutation(len(G))[: int(share * len(G))].tolist()
    pos = run_layout(
        method,
        G,
        pos=reference_pos if start == "all" else {v: reference_pos[v] for v in fixed},
        fixed=fixed,
    )
    assert all(np.array_equal(pos[node], reference_pos[node]) for node in fixed)
    for component in nx.connected_components(G):
        if edges := list(G.edges(component)):
            old_length, new_length = (
                sum(np.linalg.norm(p[u] - p[v]) for u, v in edges) for p in (reference_pos, pos)
            )
            assert new_length == pytest.approx(old_length, rel=0.15 if method == "stress" else 0.35)
    if method == "stress":
        assert ne.stress(G, pos) < 1.2 * ne.stress(G, reference_pos) + 0.01
    else:
        assert ne.neighbor_recall(G, pos) > ne.neighbor_recall(G, reference_pos) - 0.1


# Stress and recall do not measure a layered drawing.
@pytest.mark.parametrize("method", [method for method in METHODS if method != "layered"])
def test_shuffling_the_nodes_gives_no_worse_a_score(method):
    rng = np.random.default_rng(0)
    X = rng.random((24 if method in SLOW_METHODS else 120, 3)) * [3, 1.5, 0.3]
    G = ne.knn_graph(X, 6, connect=True)
    order = rng.permutation(len(X)).tolist()
    shuffled = nx.Graph()
    shuffled.add_nodes_from(order)
    shuffled.add_edges_from(reversed(list(G.edges(data=True))))
    before = run_layout(method, G, X)
    after = run_layout(method, shuffled, X[order] if method == "mds" else X)
    after = dict(zip(order, after.values(), strict=True))
    assert ne.stress(G, after) < 1.2 * ne.stress(G, before) + 0.01
    assert ne.neighbor_recall(G, after) > ne.neighbor_recall(G, before) - 0.03
