"""The same graph without and with groups=."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_embed as ne

teams = ["design", "sales", "support", "research"]
edge_probabilities = [[0.11 if a == b else 0.02 for b in teams] for a in teams]
G = nx.stochastic_block_model([45, 35, 30, 25], edge_probabilities, seed=1)
nx.set_node_attributes(G, {node: teams[block] for node, block in G.nodes(data="block")}, "team")

figure, axes = plt.subplots(1, 2, figsize=(13, 6), layout="constrained")
for ax, groups in zip(axes, [None, "team"], strict=True):
    ne.plot.draw(G, ne.spe_layout(G, groups=groups), node_color="team", labels=False, ax=ax)
    ax.set_title(f"groups={groups!r}")
figure.savefig("groups.png", dpi=90)
