"""The graphs of Shaw and Jebara's paper, under a spectral embedding and under SPE, with spectra."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_embed as ne

BALABAN_SHIFTS = """-9 -25 -19 29 13 35 -13 -29 19 25 9 -29 29 17 33 21 9 -13 -31 -9 25 17 9 -31
27 -9 17 -19 -29 27 -17 -9 -29 33 -25 25 -21 17 -17 29 35 -29 17 -17 21 -25 25 -33 29 9 17 -27
29 19 -17 9 -27 31 -9 -17 -25 9 31 13 -9 -21 -33 -17 -29 29"""
GRAPHS = {
    "Möbius ladder": nx.circulant_graph(20, [1, 10]),
    "Tesseract": nx.hypercube_graph(4),
    "Balaban 10-cage": nx.LCF_graph(70, list(map(int, BALABAN_SHIFTS.split())), 1),
}
# Projects four axes to 2-D, so that the third and fourth are visible too.
OBLIQUE_PROJECTION = np.array([[1, 0], [0, 0.75], [0.25, 1], [0.45, -0.3]])


def draw_projection(ax, G, pos, title):
    projected_pos = {
        node: np.append(point, np.zeros(4))[:4] @ OBLIQUE_PROJECTION for node, point in pos.items()
    }
    nx.draw(G, projected_pos, ax=ax, node_size=22, width=0.7, edge_color="gray")
    ax.set(title=f"{title}\nrecall {ne.neighbor_recall(G, pos):.2f}", aspect="equal")


def plot_spectrum(ax, eigenvalues, title):
    ax.bar(np.arange(1, len(eigenvalues) + 1), eigenvalues)
    ax.set_title(title)
    ax.xaxis.get_major_locator().set_params(integer=True)


figure, rows = plt.subplots(3, 4, figsize=(13, 9.5), layout="constrained")
for axes, (name, G) in zip(rows, GRAPHS.items(), strict=True):
    spectral = ne.spectral_layout(G, matrix="adjacency", scale=None)
    draw_projection(axes[0], G, spectral, f"{name}: spectral, 2-D")
    plot_spectrum(axes[1], np.linalg.eigvalsh(nx.to_numpy_array(G))[-2::-1], "Adjacency spectrum")

    pos = ne.spe_sdp_layout(G, dim=None, scale=None)
    report = pos.report
    draw_projection(axes[2], G, pos, f"SPE, {len(report.eigenvalues)}-D")
    plot_spectrum(axes[3], report.eigenvalues, f"SPE spectrum\nobjective {report.objective:.3f}")
    print(f"{name}: exact {ne.is_structure_preserving(G, pos)}, gap {report.gap:.3%}")
figure.savefig("exact_spe.png", dpi=80)
