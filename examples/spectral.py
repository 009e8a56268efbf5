"""spectral_layout on a mesh, a graph with localized eigenvectors, and a signed graph."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_embed as ne

mesh = nx.grid_2d_graph(24, 18)
mesh.remove_nodes_from([(i, j) for i in range(9, 15) for j in range(6, 12)])

groups = nx.planted_partition_graph(3, 80, 0.12, 0.005, seed=0)
for tail in range(3):
    nx.add_path(groups, [80 * tail, *((tail, step) for step in range(8 + tail))])

signed_graph = nx.gnp_random_graph(60, 0.2, seed=0)
for u, v, data in signed_graph.edges(data=True):
    data["weight"] = 1 if u // 20 == v // 20 else -1

graphs = {"mesh": mesh, "groups with tails": groups, "three camps": signed_graph}
figure, axes = plt.subplots(3, 4, figsize=(12, 9), layout="constrained")
for row, (name, G) in zip(axes, graphs.items(), strict=True):
    colors = ["salmon" if w < 0 else "0.55" for *_, w in G.edges(data="weight", default=1)]
    for ax, matrix in zip(row, ["auto", "normalized", "laplacian", "adjacency"], strict=True):
        pos = ne.spectral_layout(G, matrix=matrix)
        nx.draw(G, pos, ax=ax, node_size=200 / len(G) ** 0.5, width=0.4, edge_color=colors)
        ax.set(title=f"{name}, {matrix}", aspect="equal")
figure.savefig("spectral.png", dpi=80)
