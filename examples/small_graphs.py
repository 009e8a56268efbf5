"""Twenty-four small graphs by spe_layout (blue), each beside spring_layout (gray)."""

import matplotlib.pyplot as plt
import networkx as nx

import nx_embed as ne

graphs = {
    "Petersen": nx.petersen_graph(),
    "cube": nx.cubical_graph(),
    "tesseract": nx.hypercube_graph(4),
    "octahedron": nx.octahedral_graph(),
    "dodecahedron": nx.dodecahedral_graph(),
    "icosahedron": nx.icosahedral_graph(),
    "truncated cube": nx.truncated_cube_graph(),
    "prism": nx.circular_ladder_graph(7),
    "wheel": nx.wheel_graph(20),
    "K8": nx.complete_graph(8),
    "K3,3": nx.complete_bipartite_graph(3, 3),
    "windmill": nx.windmill_graph(4, 4),
    "Heawood": nx.heawood_graph(),
    "Möbius–Kantor": nx.moebius_kantor_graph(),
    "Desargues": nx.desargues_graph(),
    "Pappus": nx.pappus_graph(),
    "Chvátal": nx.chvatal_graph(),
    "Frucht": nx.frucht_graph(),
    "Tutte": nx.tutte_graph(),
    "Krackhardt kite": nx.krackhardt_kite_graph(),
    "barbell": nx.barbell_graph(5, 2),
    "ternary tree": nx.balanced_tree(3, 3),
    "Florentine families": nx.florentine_families_graph(),
    "karate club": nx.karate_club_graph(),
}

figure = plt.figure(figsize=(16, 13), layout="constrained")
for panel, (name, G) in zip(figure.subfigures(6, 4).flat, graphs.items(), strict=True):
    panel.suptitle(name)
    layouts = {"tab:blue": ne.spe_layout(G), "0.45": nx.spring_layout(G, seed=0)}
    for ax, (color, pos) in zip(panel.subplots(1, 2), layouts.items(), strict=True):
        nx.draw(G, pos, ax=ax, node_size=160 / len(G) ** 0.5, node_color=color, width=0.7)
        ax.set(aspect="equal", xlim=(-1.15, 1.15), ylim=(-1.15, 1.15))
figure.savefig("small_graphs.png", dpi=80)
