"""Three graphs, each laid out and drawn by one call to plot.draw."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_embed as ne

characters = nx.les_miserables_graph()
for community_id, members in enumerate(nx.community.louvain_communities(characters, seed=1)):
    nx.set_node_attributes(characters, dict.fromkeys(members, community_id), "community")
groups = nx.planted_partition_graph(10, 30, 0.3, 0.004, seed=2)
sensors = nx.random_geometric_graph(2000, 0.045, seed=3)

figure, axes = plt.subplot_mosaic("AAB;AAC", figsize=(11, 7.4), layout="constrained")
axes["A"].set_title("Les Misérables")
axes["B"].set_title("Ten planted groups")
axes["C"].set_title("2,000 points, from who is near whom")
ne.plot.draw(characters, node_color="community", ax=axes["A"])
colors = [f"C{block}" for _, block in groups.nodes(data="block")]
ne.plot.draw(groups, node_color=colors, labels=False, ax=axes["B"])
colors = [(x, 0.45, y) for _, (x, y) in sensors.nodes(data="pos")]  # by true position
ne.plot.draw(sensors, node_color=colors, labels=False, ax=axes["C"])
figure.savefig("draw.png", dpi=110)
print("Saved draw.png")
