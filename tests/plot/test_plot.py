import io
from functools import partial

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from matplotlib.colors import to_hex

import nx_embed as ne
from tests.support.strategies import draw_graph


def render_figure(ax):
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)


@given(draw_graph())
def test_errors_plot_marks_preserved_lost_and_false_edges(G):
    pos = dict(zip(G, np.random.default_rng(0).random((len(G), 2)), strict=True))
    nearest_nodes = {
        u: sorted(G, key=lambda v: np.linalg.norm(pos[u] - pos[v]))[1 : 1 + len(G[u])] for u in G
    }
    preserved_edges = {
        frozenset((u, v)) for u, v in G.edges if u in nearest_nodes[v] and v in nearest_nodes[u]
    }
    false_edges = {frozenset((u, v)) for u in G for v in nearest_nodes[u] if v not in G[u]}
    plt.gca().clear()
    node_by_position = {tuple(point): node for node, point in pos.items()}
    drawn_edges = {}
    ax = ne.plot.errors(G, pos, labels=False)
    lines = ax.collections[0]
    legend = ax.get_legend()
    for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=True):
        count, name = text.get_text().split()
        drawn_edges[name] = {
            frozenset(node_by_position[tuple(point)] for point in endpoints)
            for endpoints, color in zip(lines.get_segments(), lines.get_colors(), strict=True)
            if to_hex(color) == handle.get_color()
        }
        assert len(drawn_edges[name]) == int(count)
    assert drawn_edges == {
        "kept": preserved_edges,
        "lost": set(map(frozenset, G.edges)) - preserved_edges,
        "false": false_edges,
    }


def test_names_and_titles_are_not_parsed_as_mathtext():
    G = nx.path_graph([r"$\nope$", "$5_$"])
    pos = ne.spe_layout(G)
    render_figure(ax := ne.plot.errors(G, pos))
    assert [text.get_text() for text in ax.texts] == list(G)
    render_figure(panel := ne.plot.compare(G, {"$^$": pos})[0])
    assert panel.get_title().startswith("$^$\n")


def test_compare_shows_the_scores_on_any_axes():
    G = nx.karate_club_graph()
    layouts = [ne.spe_layout(G), nx.circular_layout(G)]
    stress = partial(ne.stress, G, length=None)
    expected = [
        f"{name}\nrecall {ne.neighbor_recall(G, pos):.2f}, stress {stress(pos):.2f}"
        for name, pos in zip(["spe", "layout 2"], layouts, strict=True)
    ]
    for ax in None, plt.subplots()[1], plt.subplots(2)[1]:
        assert [panel.get_title() for panel in ne.plot.compare(G, layouts, ax=ax)] == expected
    with pytest.raises(TypeError, match="position dicts"):
        ne.plot.compare(G, layouts[0])
    with pytest.raises(ValueError, match="only 2 axes"):
        ne.plot.compare(G, layouts * 2, ax=plt.subplots(2)[1])


def test_spectrum_of_variances_or_eigenvalues():
    def get_bar_heights(pos):
        return [bar.get_height() for bar in ne.plot.spectrum(pos, ax=plt.subplots()[1]).patches]

    ring = nx.cycle_graph(6)
    assert np.allclose(get_bar_heights(nx.circular_layout(ring, dim=3)), [0.5, 0.5, 0])
    assert np.allclose(
        get_bar_heights(ne.spectral_layout(ring, matrix="laplacian", dim=3)), [1, 1, 3]
    )
    assert get_bar_heights([3, -1]) == [3, -1]
    with pytest.raises(TypeError, match="spectral_layout"):
        ne.plot.spectrum(ring)


@pytest.mark.parametrize(("n", "title"), [(300, "44,850 pairs"), (900, "sampled pairs")])
def test_shepard_counts_each_pair_once(n, title):
    ax = ne.plot.shepard(nx.path_graph(n), {node: [7 * node] for node in range(n)})
    legend_title = ax.get_legend().get_title().get_text()
    counts = ax.collections[0].get_array()
    assert legend_title.endswith(title)
    assert legend_title.startswith(f"{int(counts.sum()):,} ")
    rows, columns = np.nonzero(counts)
    assert np.abs(rows - columns).max() <= 1


@pytest.mark.parametrize("G", [nx.Graph(), nx.empty_graph(1), nx.empty_graph(3), nx.path_graph(2)])
@pytest.mark.parametrize("dim", [1, 3])
def test_tiny_graphs_render(G, dim):
    pos = ne.spectral_layout(G, dim=dim)
    axes = plt.subplots(4)[1]
    assert ne.plot.errors(G, pos, ax=axes[0]) is axes[0]
    assert ne.plot.shepard(G, pos, ax=axes[1]) is axes[1]
    assert ne.plot.spectrum(pos, ax=axes[2]) is axes[2]
    assert ne.plot.compare(G, [pos], ax=axes[3])[0] is axes[3]
    render_figure(axes[0])
