"""Styling with plot.draw: a highlighted path, edge labels, shapes, a dark panel, zoom and 3-D."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_embed as ne

figure = plt.figure(figsize=(13, 8.8), layout="constrained")
axes = [figure.add_subplot(2, 3, index) for index in range(1, 6)]
axes.append(figure.add_subplot(2, 3, 6, projection="3d"))
titles = "A shortest path", "A Markov chain", "Parallel edges", "Shapes", "Zoomed in", "3-D"
for ax, title in zip(axes, titles, strict=True):
    ax.set_title(title)

club = nx.karate_club_graph()
ne.plot.draw(club, node_color="club", highlight=nx.shortest_path(club, 16, 26), ax=axes[0])

weather = nx.DiGraph()
weather.add_weighted_edges_from([("sun", "sun", 0.9), ("sun", "rain", 0.1)])
weather.add_weighted_edges_from(
    [("rain", "sun", 0.5), ("rain", "rain", 0.3), ("rain", "snow", 0.2)]
)
weather.add_weighted_edges_from(
    [("snow", "rain", 0.35), ("snow", "snow", 0.6), ("snow", "sun", 0.05)]
)
ne.plot.draw(
    weather, nx.circular_layout(weather), "#a6cee3", 1100, edge_labels="weight", ax=axes[1]
)

routes = nx.MultiGraph()
nx.add_path(routes, ["Oslo", "Gothenburg", "Malmö", "Hamburg", "Berlin"], mode="rail")
nx.add_cycle(routes, ["Oslo", "Gothenburg", "Malmö", "Stockholm"], mode="bus")
nx.add_star(routes, ["Oslo", "Stockholm", "Berlin", "Hamburg"], mode="air")
routes.add_edge("Malmö", "Stockholm", mode="rail")
palette = {"rail": "#b2182b", "bus": "#009e73", "air": "#56b4e9"}
ne.plot.draw(routes, edge_color="mode", palette=palette, ax=axes[2])

women = nx.davis_southern_women_graph()
kinds = {node: "event" if side else "woman" for node, side in women.nodes(data="bipartite")}
nx.set_node_attributes(women, kinds, "kind")
axes[3].set_facecolor("#14181c")
ne.plot.draw(women, node_color="kind", node_shape="kind", ax=axes[3])

sensors = nx.random_geometric_graph(5000, 0.025, seed=3)
ne.plot.draw(sensors, dict(sensors.nodes(data="pos")), sensors.degree, ax=axes[4])
axes[4].set(xlim=(0.45, 0.56), ylim=(0.45, 0.56))

dodecahedron = nx.dodecahedral_graph()
ne.plot.draw(dodecahedron, ne.spe_layout(dodecahedron, dim=3), ax=axes[5])
figure.savefig("styling.png", dpi=100)
