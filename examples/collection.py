"""Two hundred random graphs of five kinds and many sizes, each drawn as one point."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_embed as ne

MODELS = {
    "tree": lambda n: nx.random_labeled_tree(n, seed=n),
    "small world": lambda n: nx.watts_strogatz_graph(n, 4, 0.1, seed=n),
    "random": lambda n: nx.gnm_random_graph(n, 2 * n, seed=n),
    "preferential attachment": lambda n: nx.barabasi_albert_graph(n, 2, seed=n),
    "cubic": lambda n: nx.random_regular_graph(3, n + n % 2, seed=n),
}
SIZES = range(40, 80)

graphs = {(name, n): model(n) for name, model in MODELS.items() for n in SIZES}
pos = ne.graph_space_layout(graphs)

figure, ax = plt.subplots(figsize=(7, 5), layout="constrained")
for name in MODELS:
    ax.scatter(*np.array([pos[name, n] for n in SIZES]).T, s=np.array(SIZES) - 30, label=name)
ax.set(title="One point for each graph; larger graphs have larger dots", xticks=[], yticks=[])
figure.legend(loc="outside lower center", ncols=5, frameon=False, columnspacing=0.6)
figure.savefig("collection.png", dpi=90)
