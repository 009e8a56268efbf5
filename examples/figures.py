"""How plot.draw shows direction, signs, weights, numeric attributes and large edge counts."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_embed as ne

food_web = nx.DiGraph()
nx.add_path(food_web, ["grass", "grasshopper", "frog", "snake", "hawk"])
nx.add_path(food_web, ["grass", "rabbit", "fox"])
nx.add_path(food_web, ["seeds", "mouse", "snake"])
nx.add_path(food_web, ["seeds", "sparrow", "hawk"])
food_web.add_edges_from([("mouse", "fox"), ("grasshopper", "sparrow"), ("rabbit", "hawk")])

rng = np.random.default_rng(0)
factors = rng.normal(size=(3, 200))
series = np.repeat(factors - factors.mean(axis=0), 8, axis=0) + 0.8 * rng.normal(size=(24, 200))
correlations = np.corrcoef(series)

families = nx.florentine_families_graph()
nx.set_node_attributes(families, dict(families.degree), "marriages")
nx.set_node_attributes(families, nx.betweenness_centrality(families), "betweenness")

large_graph = nx.random_partition_graph([900, 700, 500, 400, 300, 200], 0.02, 0.0002, seed=0)

figure, axes = plt.subplots(2, 2, figsize=(11, 9.5), layout="constrained")
titles = (
    "A food web",
    "A correlation matrix",
    "Florentine families",
    f"{large_graph.size():,} edges",
)
for ax, title in zip(axes.flat, titles, strict=True):
    ax.set_title(title)
ne.plot.draw(food_web, ax=axes[0, 0])
ne.plot.draw(correlations, ax=axes[0, 1])
ne.plot.draw(families, node_color="betweenness", node_size="marriages", ax=axes[1, 0])
ne.plot.draw(large_graph, node_color="block", labels=False, ax=axes[1, 1])
figure.savefig("figures.png", dpi=90)
