"""Pin one axis for layers and timelines, or both axes to position free nodes on a map."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_embed as ne

rng = np.random.default_rng(0)
figure, axes = plt.subplots(1, 3, figsize=(13, 4.5), layout="constrained")
style = {"node_size": 30, "edge_color": "0.6"}

tree = nx.random_labeled_tree(45, seed=1)
depths = nx.shortest_path_length(tree, nx.center(tree)[0])
layers = {node: (np.nan, -depth) for node, depth in depths.items()}
nx.draw(tree, ne.stress_layout(tree, pos=layers, fixed=tree), ax=axes[0], **style)

# Three fields, in which each paper cites one or two recent ones.
papers = nx.Graph()
years = {}
for field, (first_year, paper_count) in enumerate([(1990, 40), (1996, 21), (1988, 12)]):
    for paper in range(paper_count):
        years[field, paper] = (first_year + paper // 3, np.nan)
        recent_papers = np.arange(paper // 3 * 3)[-5:]
        papers.add_edges_from(
            ((field, paper), (field, int(old))) for old in rng.permutation(recent_papers)[:2]
        )
pos = ne.stress_layout(papers, pos=years, fixed=papers)
nx.draw(papers, pos, ax=axes[1], node_color=[field for field, _ in papers], cmap="Dark2", **style)

coordinates = np.vstack([rng.random((70, 2)), 0.6 * rng.random((40, 2)) + (2, 1.5)])
roads = nx.Graph(ne.knn_graph(coordinates, 4, connect=True).edges)  # with no lengths
pinned_pos = {node: coordinates[node] for node in roads if node % 6}
colors = ["C0" if node in pinned_pos else "C3" for node in roads]
nx.draw(
    roads,
    ne.stress_layout(roads, pos=pinned_pos, fixed=pinned_pos),
    ax=axes[2],
    node_color=colors,
    **style,
)

titles = "Depth pinned", "Year pinned", "Blue pinned, red placed"
for ax, title in zip(axes, titles, strict=True):
    ax.set_title(title)
figure.savefig("pins.png", dpi=90)
