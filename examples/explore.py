"""Saves explore.html: an interactive view of Les Misérables, which opens offline in a browser."""

import networkx as nx

import nx_embed as ne

G = nx.les_miserables_graph()
for index, community in enumerate(nx.community.louvain_communities(G, seed=0), start=1):
    nx.set_node_attributes(G, dict.fromkeys(community, index), "community")
betweenness = {node: round(value, 3) for node, value in nx.betweenness_centrality(G).items()}
nx.set_node_attributes(G, betweenness, "betweenness")

view = ne.plot.explore(G, node_color="community", node_attributes=["community", "betweenness"])
view.save("explore.html")
