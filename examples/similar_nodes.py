"""The nodes most similar to three given ones, by nearest_nodes on 16-dimensional features."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_embed as ne

G = nx.les_miserables_graph()
features = ne.spe_layout(G, dim=16, scale=None)
nearest = ne.nearest_nodes(features, ["Cosette", "Fantine", "Enjolras"], k=6)

figure, axes = plt.subplots(1, 3, figsize=(12, 3), sharex=True, layout="constrained")
for ax, (node, neighbors) in zip(axes, nearest.items(), strict=True):
    names, distances = zip(*neighbors, strict=True)
    ax.barh(names, distances)
    ax.invert_yaxis()
    ax.set(title=f"Most similar to {node}", xlabel="distance, in mean edge lengths")
figure.savefig("similar_nodes.png", dpi=90)
