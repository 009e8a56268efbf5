"""A hub with spokes and a spiral, under MVU and MVE, after Shaw and Jebara (2007).

Both methods straighten the spiral. MVU embeds each spoke in a separate dimension, so a 2-D
projection loses most of the variance. MVE preserves the same edge lengths in a plane.
"""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_embed as ne


def make_hub_and_spokes(spoke_count=8, nodes_per_spoke=6):
    G = nx.empty_graph(1)
    points = [(0.0, 0.0)]
    colors = [0.0]
    for spoke in range(spoke_count):
        nx.add_path(G, [0, *range(len(G), len(G) + nodes_per_spoke)])
        angles = 2 * np.pi * spoke / spoke_count + 0.35 * np.arange(nodes_per_spoke)
        points += list(np.cumsum(np.column_stack([np.cos(angles), np.sin(angles)]), axis=0))
        colors += [spoke + 1.0] * nodes_per_spoke
    return G, np.array(points), colors


def make_spiral(node_count=50):
    angle = np.sqrt(np.linspace(3**2, 14**2, node_count))
    points = np.column_stack([angle * np.cos(angle), angle * np.sin(angle)])
    return ne.knn_graph(points, 2), points, angle


figure, rows = plt.subplots(2, 4, figsize=(12, 6), layout="constrained")
for axes, (name, (G, points, colors)) in zip(
    rows, {"Hub and spokes": make_hub_and_spokes(), "Spiral": make_spiral()}.items(), strict=True
):
    layouts = {"MVU": ne.mvu_layout(G, isometric=True), "MVE": ne.mve_layout(G)}
    drawings = {name: dict(enumerate(points))}
    for method_index, (method, pos) in enumerate(layouts.items()):
        drawings[f"{method}: {pos.report.fidelity:.1%} in 2-D"] = pos
        variance_fractions = np.array(pos.report.eigenvalues) / sum(pos.report.eigenvalues)
        axes[3].bar(
            np.arange(len(variance_fractions)) + 0.8 + 0.4 * method_index,
            variance_fractions,
            0.4,
            label=method,
        )
    for ax, (title, pos) in zip(axes[:3], drawings.items(), strict=True):
        nx.draw(G, pos, ax=ax, node_size=22, node_color=colors, edge_color="0.6")
        ax.set_title(title)
        ax.set_aspect("equal", adjustable="datalim")
    axes[3].set(title="Spectrum", xlabel="axis", ylabel="share of the variance", xlim=(0.4, 8.6))
    axes[3].legend(frameon=False)
figure.savefig("unfolding.png", dpi=100)
