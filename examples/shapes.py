"""Meshes, long graphs, trees and signed graphs, by spe_layout with default arguments."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_embed as ne

caterpillar = nx.path_graph(60)
caterpillar.add_edges_from((node, (node, leaf)) for node in range(60) for leaf in range(3))
signed_cycle = nx.cycle_graph(5)
signed_cycle.add_edge(0, 1, weight=-1)
signed_grid = nx.triangular_lattice_graph(10, 18)
signed_grid.add_edges_from([((3, 3), "a"), ((6, 6), "b")], weight=-1)
graphs = {
    "30 × 12 torus": nx.grid_2d_graph(30, 12, periodic=True),
    "10 × 10 torus": nx.grid_2d_graph(10, 10, periodic=True),
    "6 × 6 × 6 grid": nx.grid_graph([6, 6, 6]),
    "tree": nx.balanced_tree(4, 4),
    "ladder": nx.ladder_graph(150),
    "caterpillar": caterpillar,
    "cycle with a negative edge": signed_cycle,
    "lattice with two negative leaves": signed_grid,
}

figure, axes = plt.subplots(2, 4, figsize=(16, 8), layout="constrained")
for ax, (name, G) in zip(axes.flat, graphs.items(), strict=True):
    colors = [
        "tab:red" if weight < 0 else "0.5" for *_, weight in G.edges(data="weight", default=1)
    ]
    nx.draw(G, ne.spe_layout(G), ax=ax, node_size=160 / len(G) ** 0.5, edge_color=colors, width=0.7)
    ax.set(title=name, aspect="equal", xlim=(-1.1, 1.1), ylim=(-1.1, 1.1))
figure.savefig("shapes.png", dpi=80)
