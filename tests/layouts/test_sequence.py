"""sequence_layout."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nx_embed as ne
from tests.support.drawing_metrics import (
    compute_edge_lengths,
    compute_mean_displacement,
    compute_stress,
    stack_positions,
)
from tests.support.strategies import draw_graph
from tests.support.turnover import generate_snapshots


def generate_turnover_snapshots(G, step_count, fraction=0.05):
    """Yield snapshots that each replace a `fraction` of the nodes, by triadic closure."""
    rng = np.random.default_rng(0)
    node_ids = itertools.count(len(G))
    for _ in range(step_count):
        yield G
        G, count = G.copy(), round(fraction * len(G))
        G.remove_nodes_from(rng.choice(list(G), count, replace=False).tolist())
        for anchor in rng.choice(list(G), count).tolist():
            new_node = next(node_ids)
            G.add_edges_from((new_node, other) for other in [anchor, *list(G[anchor])[:2]])


def test_movement_is_small_and_recall_is_near_cold_start_recall():
    snapshots = list(generate_turnover_snapshots(nx.powerlaw_cluster_graph(400, 3, 0.7, seed=0), 8))
    frames = ne.sequence_layout(snapshots)
    assert max(itertools.starmap(compute_mean_displacement, itertools.pairwise(frames))) < 0.03
    assert frames[-1].report.recall > 0.93 * ne.spe_layout(snapshots[-1]).report.recall


@given(draw_graph(), st.data())
def test_nodes_and_components_can_be_added_and_removed(G, data):
    subgraphs = [G.subgraph(data.draw(st.sets(st.sampled_from(list(G))))) for _ in range(2)]
    snapshots = [G, G, *subgraphs, G]
    frames = ne.sequence_layout(snapshots, scale=2)
    assert np.array_equal(stack_positions(frames[0]), stack_positions(frames[1]))
    for H, pos in zip(snapshots, frames, strict=True):
        assert list(pos) == list(H)
        assert pos.report.recall == ne.neighbor_recall(H, pos)
        assert len({tuple(point) for point in pos.values()}) == len(H)
        assert np.abs(stack_positions(pos)).max(initial=0) <= 2 + 1e-9


def test_unaffected_nodes_stay_and_a_restored_node_regains_its_position():
    G = nx.les_miserables_graph()
    frames = ne.sequence_layout({"a": G, "b": nx.restricted_view(G, ["Favourite"], []), "c": G})
    assert list(frames) == ["a", "b", "c"]
    assert np.array_equal(frames["a"]["Gavroche"], frames["c"]["Gavroche"])
    assert np.linalg.norm(frames["a"]["Favourite"] - frames["c"]["Favourite"]) < 0.15


@pytest.mark.parametrize(
    ("snapshots", "error", "message"),
    [([], ValueError, "empty"), (nx.path_graph(3), TypeError, "list or a dict")],
)
def test_invalid_sequences_raise(snapshots, error, message):
    with pytest.raises(error, match=message):
        ne.sequence_layout(snapshots)


@pytest.mark.parametrize(("snapshot_count", "turnover"), [(10, "edges"), (20, "nodes")])
def test_changing_communities_neither_jump_nor_lose_recall(snapshot_count, turnover):
    series = list(generate_snapshots(500, snapshot_count, turnover))
    frames = ne.sequence_layout(series)
    assert max(itertools.starmap(compute_mean_displacement, itertools.pairwise(frames))) < 0.03
    assert frames[-1].report.recall > 0.93 * ne.spe_layout(series[-1]).report.recall


def test_a_weight_only_change_updates_the_layout():
    G = nx.karate_club_graph()
    H = nx.Graph(G)
    nx.set_edge_attributes(H, {(u, v): 1 / w for u, v, w in G.edges(data="weight")}, "weight")
    first, second = ne.sequence_layout([G, H])
    assert second.report.strong_recall > ne.strong_recall(H, first) + 0.1


def test_a_snapshot_may_lose_its_last_edge():
    G = nx.empty_graph(6)
    first, second = ne.sequence_layout([nx.compose(G, nx.path_graph(2)), G])
    assert np.isfinite(stack_positions(second)).all()
    assert np.array_equal(first[5], second[5])


@pytest.mark.parametrize(("row_count", "column_count"), [(15, 15), (22, 22)])
def test_a_growing_grid_ends_as_a_grid(row_count, column_count):
    snapshots = [nx.grid_2d_graph(k, column_count) for k in range(1, row_count + 1)]
    last_frame = ne.sequence_layout(snapshots)[-1]
    lengths = compute_edge_lengths(snapshots[-1].edges, last_frame)
    assert compute_stress(snapshots[-1], last_frame) < 0.03
    assert lengths.max() < 3 * np.median(lengths)
