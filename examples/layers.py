"""Layered layouts: dependencies, a workflow with cycles, a tree, a bipartite graph, a timeline."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_embed as ne

figure, axes = plt.subplot_mosaic("abc;dee", figsize=(16, 10), layout="constrained")

dependencies = {
    "dateutil": "six",
    "pandas": "numpy dateutil pytz",
    "scipy": "numpy",
    "matplotlib": "numpy pillow cycler dateutil",
    "sklearn": "numpy scipy joblib",
    "numba": "numpy llvmlite",
    "statsmodels": "scipy pandas",
    "seaborn": "pandas matplotlib",
    "umap": "sklearn numba tqdm",
    "scanpy": "umap seaborn statsmodels",
}
G = nx.DiGraph({package: names.split() for package, names in dependencies.items()})
ne.plot.draw(G, ne.layered_layout(G), ax=axes["a"])
axes["a"].set_title("Dependencies")

G = nx.DiGraph()
nx.add_path(G, ["plan", "edit", "build", "unit tests", "review", "merge", "release"])
nx.add_path(G, ["build", "lint", "review", "edit"])
nx.add_path(G, ["plan", "write docs", "merge"])
pos = ne.layered_layout(G)
ne.plot.draw(G, pos, ax=axes["b"])
axes["b"].set_title(f"A cycle: {' → '.join(pos.report.backward_edges[0])} points back")

G = nx.gn_graph(40, seed=2).reverse()
ne.plot.draw(G, ne.layered_layout(G), labels=False, ax=axes["c"])
axes["c"].set_title("A tree")

G = nx.bipartite.random_graph(9, 12, 0.22, seed=3)
pos = ne.layered_layout(G, align="vertical")
ne.plot.draw(G, pos, node_color="bipartite", ax=axes["d"], legend=False)
axes["d"].set_title("A bipartite graph")

rng = np.random.default_rng(1)
G = nx.DiGraph((int(rng.integers(max(0, i - 8), i)), i) for i in [*range(1, 36), 12, 20, 27, 33])
pos = ne.layered_layout(G, layers={paper: 1990 + paper for paper in G}, align="vertical")
ne.plot.draw(G, pos, ax=axes["e"])
axes["e"].set_title("A timeline")
figure.savefig("layers.png", dpi=90)
