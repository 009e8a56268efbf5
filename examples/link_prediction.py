"""Hide a tenth of a graph's edges, and find them again with predict_links."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_embed as ne

G = nx.les_miserables_graph()
edges = list(G.edges)
hidden_indices = np.random.default_rng(0).permutation(len(edges))[: len(edges) // 10]
observed = G.copy()
observed.remove_edges_from(edges[index] for index in hidden_indices)

links = ne.predict_links(observed, k=20)

figure, (graph_ax, rank_ax) = plt.subplots(
    1, 2, figsize=(12, 6), width_ratios=(3, 2), layout="constrained"
)
pos = ne.spe_layout(observed, weight=None)
nx.draw(observed, pos, graph_ax, node_size=18, node_color="0.3", edge_color="0.85")
pairs = [(source, target) for source, target, _ in links]
colors = ["tab:blue" if G.has_edge(*pair) else "tab:orange" for pair in pairs]
nx.draw_networkx_edges(observed, pos, pairs, width=2, edge_color=colors, ax=graph_ax)
graph_ax.set(title=f"Les Misérables, without {len(hidden_indices)} of its edges", aspect="equal")

names = [f"{source} – {target}" for source, target in pairs]
rank_ax.barh(names, [probability for *_, probability in links], color=colors)
rank_ax.invert_yaxis()
rank_ax.set(title="Top 20: hidden edge (blue) or not (orange)", xlabel="probability", xlim=(0, 1))
figure.savefig("link_prediction.png", dpi=90)
