import re

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import nx_embed as ne
from tests.support import drawing_metrics
from tests.support.figures import count_overlaps, get_label_boxes
from tests.support.strategies import draw_graph

LESMIS = nx.les_miserables_graph()


def parse_suggested_figsize(error):
    return tuple(map(float, re.search(r"figsize=\((.*), (.*)\)", str(error)).groups()))


@given(draw_graph(), st.integers(0, 999), st.sampled_from([0, 1, 3, 1000]), st.booleans())
def test_no_overlaps_at_the_given_or_suggested_figsize(G, seed, places, labeled):
    rng = np.random.default_rng(seed)
    points = rng.integers(places + 1, size=(len(G), 2)) * 10.0 ** rng.integers(-3, 4, size=2)
    pos = dict(zip(G, points, strict=True))
    sizes = rng.choice([20, 300, 1500], len(G))
    labels = {node: str(node) for node in G if labeled and rng.random() < 0.8}
    ax = Figure(rng.uniform(1.5, 5, 2)).subplots()
    try:
        adjusted_pos = ne.plot.remove_overlaps(G, pos, sizes, labels, 9, ax)
    except ValueError as error:
        ax = Figure(parse_suggested_figsize(error)).subplots()
        adjusted_pos = ne.plot.remove_overlaps(G, pos, sizes, labels, 9, ax)
    nx.draw(G, adjusted_pos, ax, node_size=sizes, labels=labels, font_size=9)
    # matplotlib pads a zero-range axis
    if seed % 2 and np.ptp(adjusted_pos.to_numpy(), axis=0).all():
        ax.set_aspect("equal")
    assert list(adjusted_pos) == list(G)
    assert count_overlaps(ax) == 0


def test_recall_is_preserved_and_reported():
    pos = ne.spe_layout(LESMIS)
    plt.figure(figsize=(9.5, 9.5))
    adjusted_pos = ne.plot.remove_overlaps(LESMIS, pos, labels=True, font_size=9)
    assert not plt.gcf().axes
    assert adjusted_pos.report.recall == ne.neighbor_recall(LESMIS, adjusted_pos)
    assert drawing_metrics.compute_recall_ignoring_twins(
        LESMIS, adjusted_pos
    ) > 0.95 * drawing_metrics.compute_recall_ignoring_twins(LESMIS, pos)
    nx.draw_networkx(LESMIS, adjusted_pos, font_size=9)
    for dpi in 72, 100, 300:
        plt.gcf().set_dpi(dpi)
        assert count_overlaps(plt.gca()) == 0


def test_the_default_figure_is_measured_but_not_opened():
    pos = nx.spring_layout(LESMIS, seed=0)
    adjusted_pos = ne.plot.remove_overlaps(LESMIS, pos)
    assert not plt.get_fignums()
    for positions, overlap_free in (pos, False), (adjusted_pos, True):
        plt.figure()
        nx.draw(LESMIS, positions)
        assert (count_overlaps(plt.gca()) == 0) == overlap_free


def test_only_overlapping_nodes_move():
    G = nx.grid_2d_graph(6, 6)
    pos = {node: np.array(node, float) for node in G}
    assert np.array_equal(ne.plot.remove_overlaps(G, pos).to_numpy(), list(pos.values()))
    pos[1, 1] = np.array([1.0, 1.9])
    adjusted_pos = ne.plot.remove_overlaps(G, pos)
    assert np.linalg.norm(adjusted_pos[1, 1] - adjusted_pos[1, 2]) > 0.4
    assert max(np.linalg.norm(adjusted_pos[v] - pos[v]) for v in G if max(v) > 3) < 0.02


def test_no_overlaps_with_loops_arrows_mathtext_and_font_sizes():
    G = nx.gnm_random_graph(40, 50, seed=0, directed=True)
    G.add_edges_from((node, node) for node in G)
    labels = {node: rf"$\frac{{x_{node % 9}}}{{y}}$" if node % 2 else "two\nlines" for node in G}
    font_sizes = {node: 8 + node % 7 for node in G}
    ax = Figure((4.5, 4)).subplots()
    adjusted_pos = ne.plot.remove_overlaps(
        G, nx.random_layout(G, seed=0), 100, labels, font_sizes, ax
    )
    nx.draw(G, adjusted_pos, ax, node_size=100, labels=labels, font_size=font_sizes)
    assert count_overlaps(ax) == 0


def test_result_is_within_explicit_axis_limits():
    G = nx.path_graph(30)
    ax = Figure().subplots()
    ax.set(xlim=(-500, 1500), ylim=(3, 0))
    adjusted_pos = ne.plot.remove_overlaps(G, dict.fromkeys(G, (1490, 0.1)), labels=True, ax=ax)
    nx.draw(G, adjusted_pos, ax, with_labels=True)
    assert count_overlaps(ax) == 0
    assert all(ax.bbox.contains(*corner) for box in get_label_boxes(ax) for corner in box)


def test_undersized_figure_error_suggests_a_sufficient_figsize():
    pos = nx.circular_layout(LESMIS)
    with pytest.raises(ValueError, match="77 markers and labels do not fit") as exc_info:
        ne.plot.remove_overlaps(LESMIS, pos, labels=True, ax=Figure((3, 3)).subplots())
    assert max(parse_suggested_figsize(exc_info.value)) < 10
    ax = Figure(parse_suggested_figsize(exc_info.value)).subplots()
    nx.draw(LESMIS, ne.plot.remove_overlaps(LESMIS, pos, labels=True, ax=ax), ax, with_labels=True)
    assert count_overlaps(ax) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"node_size": -1}, "node_size is -1"),
        ({"node_size": None}, "node_size is missing"),
        ({"node_size": np.nan}, "node_size is nan"),
        ({"node_size": [1, -2, 3]}, "node_size of node 'b' is -2"),
        ({"node_size": {"a": 1, "b": 1}}, "node_size of node 'c' is missing"),
        ({"node_size": [1, 2]}, "node_size has 2 values for 3 nodes"),
        ({"node_size": "area"}, "no node has that attribute"),
        ({"font_size": -3, "labels": True}, "font_size is -3"),
        ({"font_size": {"a": 3}, "labels": True}, "font_size of node 'b' is missing"),
        ({"labels": ["z"]}, "labels contains 'z'"),
        ({"pos": dict.fromkeys("abc", (0, 0, 0))}, "dim=2, got dim=3"),
    ],
)
def test_errors_name_the_invalid_argument(arguments, message):
    G = nx.path_graph("abc")
    with pytest.raises(ValueError, match=message):
        ne.plot.remove_overlaps(G, **{"pos": nx.circular_layout(G)} | arguments)


@pytest.mark.parametrize(("keyword", "power"), [("weight", 1), ("length", -1)])
def test_strong_recall_is_recomputed_from_the_layout_edge_attribute(keyword, power):
    G = nx.karate_club_graph()
    H = nx.Graph((u, v, {"value": w**power}) for u, v, w in G.edges(data="weight"))
    pos = ne.spe_layout(H, **{keyword: "value"})
    adjusted_pos = ne.plot.remove_overlaps(H, pos, 900, ax=Figure((6, 6)).subplots())
    assert adjusted_pos.report.strong_recall == pytest.approx(
        drawing_metrics.compute_weighted_recall(G, adjusted_pos)
    )
    assert adjusted_pos.report.strong_recall != pytest.approx(pos.report.strong_recall)
