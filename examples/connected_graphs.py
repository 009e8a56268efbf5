"""An undersampled Swiss roll, on which 5-NN is disconnected and the other graphs are connected.

After the figures in Li Yang's papers. Each graph is drawn on the unrolled sheet.
"""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_embed as ne

rng = np.random.default_rng(0)
# Sample the roll in four bands, with gaps between them.
bands = rng.integers(4, size=400)
angle = 1.5 * np.pi * np.sqrt(1 + 8 * (bands + 0.84 * rng.random(400)) / 4)
height = 21 * rng.random(400)
X = np.column_stack([angle * np.cos(angle), height, angle * np.sin(angle)])
unrolled_pos = dict(enumerate(np.column_stack([angle**2 / 2, height])))

graphs = {
    "5-NN": ne.knn_graph(X, 5),
    "5-MST": ne.k_mst_graph(X, 5),
    "Min-5-ST": ne.min_k_spanning_trees_graph(X, 5),
    "5-edge-connected": ne.k_edge_connected_graph(X, 5),
    "5-vertex-connected": ne.k_vertex_connected_graph(X, 5),
}
components = list(nx.connected_components(graphs["5-NN"]))
component_index = {node: number for number, piece in enumerate(components) for node in piece}
colors = [f"C{(0, 2, 4, 9, 8, 5)[component_index[node] % 6]}" for node in range(len(X))]

figure = plt.figure(figsize=(13, 7), layout="constrained")
roll_ax = figure.add_subplot(3, 2, 1)
roll_ax.scatter(X[:, 0], X[:, 2], c=colors, s=6)
roll_ax.set(title="400 points of a Swiss roll, seen along its axis", aspect="equal")
roll_ax.set_axis_off()
for subplot_index, (name, H) in enumerate(graphs.items(), start=2):
    axes = figure.add_subplot(3, 2, subplot_index)
    bridges = [(u, v) for u, v in H.edges if component_index[u] != component_index[v]]
    nx.draw(H, unrolled_pos, axes, node_size=6, node_color=colors, edge_color="0.7", width=0.5)
    nx.draw_networkx_edges(H, unrolled_pos, bridges, ax=axes, edge_color="crimson", width=1.1)
    component_count = nx.number_connected_components(H)
    connectivity_text = (
        f"{component_count} pieces"
        if component_count > 1
        else f"connected by {len(bridges)} bridges"
    )
    axes.set(title=f"{name}: {H.number_of_edges()} edges, {connectivity_text}", aspect="equal")
figure.savefig("connected_graphs.png", dpi=80)
