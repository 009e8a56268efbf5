"""Stable layouts of a dynamic graph, as an animation. The newest nodes are orange."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from matplotlib.animation import FuncAnimation

import nx_embed as ne

rng = np.random.default_rng(0)
graphs = [nx.random_partition_graph([20] * 5, 0.25, 0.004, seed=1)]
for step in range(11):
    G = graphs[-1].copy()
    G.remove_nodes_from(rng.choice(list(G), 3, replace=False))
    for node in range(100 + 3 * step, 103 + 3 * step):
        neighbor = rng.choice(list(G))
        G.add_edges_from((node, other) for other in [neighbor, *list(G[neighbor])[:3]])
    graphs.append(G)
layouts = ne.sequence_layout(graphs)

figure, ax = plt.subplots(figsize=(5, 5), layout="constrained")


def draw_frame(step):
    G = graphs[step]
    previous_graph = graphs[max(step - 1, 0)]
    colors = ["tab:blue" if node in previous_graph else "tab:orange" for node in G]
    ax.clear()
    nx.draw(G, layouts[step], ax, node_size=30, node_color=colors, edge_color="0.7")
    ax.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), title=f"step {step}")


FuncAnimation(figure, draw_frame, len(graphs)).save("sequence.gif", writer="pillow", fps=2, dpi=80)
figure.savefig("sequence.png", dpi=80)
