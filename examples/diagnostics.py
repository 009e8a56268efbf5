"""Quality diagnostics for three layouts of the karate club graph."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_embed as ne

G = nx.karate_club_graph()
pos = ne.spe_layout(G)
other_layouts = {"spring": nx.spring_layout(G, seed=0), "spectral": ne.spectral_layout(G)}
layouts = {"SPE": pos} | {
    name: ne.align_layout(other, pos) for name, other in other_layouts.items()
}

figure, (top_axes, bottom_axes) = plt.subplots(2, 3, figsize=(12, 7.5), layout="constrained")
ne.plot.compare(G, layouts, ax=top_axes)
ne.plot.errors(G, pos, labels=False, ax=bottom_axes[0]).set_title("What SPE gets wrong in 2-D")
ne.plot.shepard(G, pos, length=None, ax=bottom_axes[1]).set_title("Its distances")
ne.plot.spectrum(ne.isomap_layout(G, length=None, dim=10), ax=bottom_axes[2]).set_title(
    "Isomap's axes"
)
figure.savefig("diagnostics.png", dpi=80)
