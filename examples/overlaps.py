"""The same nx.draw call, before and after remove_overlaps."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_embed as ne

G = nx.les_miserables_graph()
pos = ne.spe_layout(G)

figure, (left_ax, right_ax) = plt.subplots(1, 2, figsize=(14, 7.2), layout="constrained")
left_ax.set_title("spe_layout")
right_ax.set_title("after remove_overlaps")
adjusted_pos = ne.plot.remove_overlaps(G, pos, node_size=200, labels=True, font_size=8, ax=right_ax)
for ax, positions in (left_ax, pos), (right_ax, adjusted_pos):
    style = {"node_color": "#a6cee3", "edge_color": "0.75", "width": 0.7}
    nx.draw(G, positions, ax, node_size=200, with_labels=True, font_size=8, **style)
figure.savefig("overlaps.png", dpi=90)
